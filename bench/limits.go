package bench

import (
	"time"

	"github.com/lvqgpu/lvqgpu/graph/program"
	"github.com/lvqgpu/lvqgpu/internal/parallel"
	"github.com/lvqgpu/lvqgpu/internal/simd"
)

// Limits is what the CPU can do in a second.
type Limits struct {
	// Flops counts float32 operations, two to a fused multiply-add, with operands in the cache.
	Flops float64 `json:"flops"`
	// Bytes counts what is read from memory.
	Bytes float64 `json:"bytes"`
}

// MeasureLimits takes about a second. 0 stands for all cores.
func MeasureLimits(cores int) Limits {
	threads := parallel.Threads(cores)
	const rows, depth, cols, products, streamed = 48, 64, 64, 4000, 64 << 20
	n := threads.Count()
	matrix := func(rows, cols int) simd.Matrix[float32] {
		return simd.Matrix[float32]{Data: program.Aligned[float32](rows * cols), Rows: rows, Cols: cols, Stride: cols}
	}
	memory := matrix(n, streamed/n/64*64)
	for i := range memory.Data {
		memory.Data[i] = 1
	}
	best := func(work func(thread int)) float64 {
		return fastest(20, func() { threads.Blocks(n, 1, func(_, thread, _ int) { work(thread) }) })
	}
	return Limits{
		Flops: float64(2*rows*depth*cols*products*n) / best(func(int) {
			c, a, b := matrix(rows, cols), matrix(rows, depth), matrix(depth, cols)
			for range products {
				simd.Product(c, a, b, simd.AB, simd.Set)
			}
		}),
		Bytes: float64(4*len(memory.Data)) / best(func(thread int) {
			simd.NewChain([]simd.Instr[float32]{{Op: simd.Load, A: simd.Operand[float32]{Data: memory.Row(thread)}}},
				simd.Extent{Outer: 1, Inner: 1, Lanes: memory.Cols}).Run()
		}),
	}
}

func fastest(times int, work func()) (seconds float64) {
	for i := range times {
		began := time.Now()
		work()
		if took := time.Since(began).Seconds(); i == 0 || took < seconds {
			seconds = took
		}
	}
	return seconds
}

// work is the least that a task must do.
type work struct {
	// products counts the operations of matrix products in float32, and entries the element-wise
	// ones, which go at a quarter of that rate: half the units, and no fusing. A float64 counts twice.
	products, entries float64
	// bytes counts what must come from memory because no cache holds it.
	bytes float64
}

func (w work) times(n float64) work { return work{w.products * n, w.entries * n, w.bytes * n} }

func (l Limits) floor(phases ...work) (seconds float64) {
	for _, w := range phases {
		seconds += max((w.products+4*w.entries)/l.Flops, w.bytes/l.Bytes)
	}
	return seconds
}
