package spectrum

import (
	"math"
	"slices"
	"sync"

	"github.com/lvqgpu/lvqgpu/engine/data/internal/table"
	"github.com/lvqgpu/lvqgpu/internal/simd"
)

// Packer shrinks spectra while they wait for the others, so that they take about the memory of their table.
// Equal axes are held once, a calibration stands in for its positions, and values go into float32 if they lose
// nothing there. The zero value is ready for use, by several goroutines too.
type Packer struct {
	// Files is the number of files that are read together, unless their table must stay in float64. Values are
	// rounded at once if it shows that the table will round them.
	Files int

	// axes has the first *positions that was seen with each outline.
	axes sync.Map
}

// positions is a packed axis, which is not empty.
type positions struct {
	count int
	at    func(i int) float64
}

// outline tells most axes apart.
type outline struct {
	count               int
	first, middle, last float64
}

func (p *positions) equal(other *positions) bool {
	if p == other || p == nil || other == nil || p.count != other.count {
		return p == other
	}
	for i := range p.count {
		if p.at(i) != other.at(i) {
			return false
		}
	}
	return true
}

// Pack replaces a spectrum's X and Y, unless that was done before. It gives the bytes that it has left it with.
func (p *Packer) Pack(s *Spectrum) (bytes int) {
	const overhead = 512
	if len(s.Y) == 0 {
		return 0
	}
	if s.X != nil {
		bytes = p.packAxis(s)
	}
	tolerance := 0.0
	if p.Files*len(s.Y) > 2*table.Large {
		tolerance = 0x1p-24
	}
	var size int
	s.values, size = packed(s.Y, tolerance)
	s.count, s.X, s.Y = len(s.Y), nil, nil
	return overhead + bytes + size
}

func (p *Packer) packAxis(s *Spectrum) (bytes int) {
	x := s.X
	key := outline{len(x), x[0], x[len(x)/2], x[len(x)-1]}
	if known, ok := p.axes.Load(key); ok {
		s.axis = known.(*positions)
		if s.axis.equal(&positions{len(x), func(i int) float64 { return x[i] }}) {
			return 0
		}
	}
	s.axis = &positions{len(x), s.Calibration}
	if s.Calibration == nil {
		var held numbers
		held, bytes = packed(x, 0)
		s.axis.at = held.at
	}
	p.axes.LoadOrStore(key, s.axis)
	return bytes
}

// numbers are held in one of two precisions.
type numbers struct {
	singles []float32
	doubles []float64
}

// packed holds values in float32 if none changes by more than a share of itself.
func packed(values []float64, tolerance float64) (held numbers, bytes int) {
	changes := func(v float64) bool { return math.Abs(float64(float32(v))-v) > tolerance*math.Abs(v) }
	if slices.ContainsFunc(values, changes) {
		return numbers{doubles: values}, 8 * len(values)
	}
	held.singles = make([]float32, len(values))
	simd.Convert(held.singles, values)
	return held, 4 * len(values)
}

func (n numbers) at(i int) float64 {
	if n.singles != nil {
		return float64(n.singles[i])
	}
	return n.doubles[i]
}

// Points counts those of a spectrum, packed or not.
func (s *Spectrum) Points() int { return max(len(s.Y), s.count) }

// unpack makes a spare spectrum a copy of a packed one, with X and Y. It reuses the spare one's memory.
func (s *Spectrum) unpack(spare *Spectrum) *Spectrum {
	x, y := spare.X, slices.Grow(spare.Y[:0], s.count)[:s.count]
	switch {
	case s.axis == nil:
		x = nil
	case s.axis != spare.axis:
		x = slices.Grow(x[:0], s.count)[:s.count]
		for i := range x {
			x[i] = s.axis.at(i)
		}
	}
	if s.values.singles != nil {
		simd.Convert(y, s.values.singles)
	} else {
		copy(y, s.values.doubles)
	}
	*spare = *s
	spare.X, spare.Y = x, y
	return spare
}

// positions gives the axis of a packed spectrum, or nil if it has none.
func (s *Spectrum) positions() []float64 { return s.unpack(&Spectrum{}).X }
