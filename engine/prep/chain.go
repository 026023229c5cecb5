package prep

import (
	"sync"

	"github.com/lvqgpu/lvqgpu/internal/simd"
)

type (
	instr   = simd.Instr[float64]
	operand = simd.Operand[float64]
)

// chained is a loop in vector instructions that works in place on a row. A chain is bound to its memory, so
// each caller borrows one from a pool.
type chained struct {
	row []float64
	*simd.Chain[float64]
}

// poolOfChains gives *chained for rows of so many features. The loop runs over the first lanes of them.
func poolOfChains(features, lanes int, loop func(row []float64) []instr) *sync.Pool {
	return &sync.Pool{New: func() any {
		row := padded(features)
		return &chained{row, simd.NewChain(loop(row), simd.Extent{Outer: 1, Inner: 1, Lanes: lanes})}
	}}
}

// padded has room for a chain to read or write a whole vector at its end.
func padded(n int) []float64 { return make([]float64, n+simd.Lanes[float64]()) }

func vector(values []float64) operand { return operand{Data: values} }

func scalar(v float64) operand { return operand{Data: []float64{v}, Walk: simd.Scalar} }

func temporary() operand { return operand{Data: make([]float64, simd.StripLength), Walk: simd.Strip} }
