package cudac

import (
	"cmp"
	"math/bits"

	"github.com/lvqgpu/lvqgpu/graph/op"
	"github.com/lvqgpu/lvqgpu/graph/program"
)

// Region is one allocation on the device. It holds all copies of its first matrix, then all of the next.
type Region uint8

// The regions: one copy, a copy for each set, a copy for each run, and what each stage uses anew.
const (
	SharedRegion Region = iota
	SetRegion
	StateRegion
	ScratchRegion
	RegionCount
)

// Matrix is a buffer's place. Its lengths count values of the module's precision.
type Matrix struct {
	op.Shape
	Region Region
	// Stride is the distance between rows, and Size that between copies.
	Stride, Size int
	// before is the sum of the earlier matrices' sizes.
	before int
	name   string
	// doubles is set if the values are float64 whatever the precision.
	doubles bool
	// gathered is set if mini-batches are drawn from it, so that a step reads little of it.
	gathered bool
	// inStrip is set if it lies in the shared memory of a block that works on a strip of samples.
	inStrip bool
	// of is set if this is another matrix's memory, seen in a new shape.
	of *Matrix
}

func (m *Matrix) whole() *Matrix { return cmp.Or(m.of, m) }

// common reports whether all runs of a set have the same.
func (m *Matrix) common() bool { return m.Region == SharedRegion || m.Region == SetRegion }

// Layout says where the buffers are.
type Layout struct {
	// ValueBytes is the size of one value.
	ValueBytes int
	// Matrices has the buffers that outlive a stage.
	Matrices map[*program.Buffer]*Matrix
	// sizes holds what one copy takes of each region, and setupScratch what a set takes of the scratch.
	sizes        [RegionCount]int
	setupScratch int
}

// Bytes gives the size of each region for a batch.
func (l *Layout) Bytes(runs, sets int) [RegionCount]int64 {
	bytes := [RegionCount]int64{
		SharedRegion:  int64(l.sizes[SharedRegion]),
		SetRegion:     int64(sets * l.sizes[SetRegion]),
		StateRegion:   int64(runs * l.sizes[StateRegion]),
		ScratchRegion: int64(max(runs*l.sizes[ScratchRegion], sets*l.setupScratch)),
	}
	for region := range bytes {
		bytes[region] *= int64(l.ValueBytes)
	}
	return bytes
}

// Offset gives the byte in its region at which one of a matrix's copies begins.
func (l *Layout) Offset(m *Matrix, index, copies int) uint64 {
	return uint64((m.before*copies + index*m.Size) * l.ValueBytes)
}

// pack is the number of values in 16 bytes.
func (l *Layout) pack() int { return 16 / l.ValueBytes }

func (g *generator) layOut() {
	g.ValueBytes = 4
	if g.Float64 {
		g.ValueBytes = 8
	}
	g.Matrices = map[*program.Buffer]*Matrix{}
	regions := map[program.Storage]Region{
		program.Shared: SharedRegion, program.PerSet: SetRegion, program.PerRun: StateRegion,
	}
	for _, b := range g.program.Buffers {
		if region, ok := regions[b.Storage]; ok {
			m := g.newMatrix(b, region)
			place(m, &g.sizes[region])
			g.Matrices[b] = m
		}
	}
}

// newMatrix starts every row of more than one value on 16 bytes, and every copy on a cache line.
func (g *generator) newMatrix(b *program.Buffer, region Region) *Matrix {
	const cacheLine = 128
	m := &Matrix{Shape: b.Shape.With(g.Samples), Region: region, name: g.name("m")}
	switch {
	case b.Name != "" && (region == SetRegion || region == SharedRegion && m.Cols > 1):
		m.Stride = program.Stride(m.Cols, 16) // that of a Table, which is then uploaded as it is
	case m.Cols == 1:
		m.Stride = 1
	default:
		m.Stride = roundUp(m.Cols, g.pack())
	}
	m.Size = roundUp(m.Rows*m.Stride, cacheLine/g.ValueBytes)
	g.largest = max(g.largest, m.Size)
	return m
}

func place(m *Matrix, used *int) {
	m.before = *used
	*used += m.Size
}

func ceilDiv(a, b int) int { return (a + b - 1) / b }
func roundUp(a, b int) int { return ceilDiv(a, b) * b }

// powerAbove and powerBelow round to a power of two that is at least 1.
func powerAbove(n int) int { return 1 << bits.Len(uint(max(n, 1)-1)) }
func powerBelow(n int) int { return 1 << (bits.Len(uint(max(n, 1))) - 1) }

func clamp(n, low, high int) int { return min(max(n, low), high) }
