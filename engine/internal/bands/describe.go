package bands

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/lvqgpu/lvqgpu/engine/internal/model"
)

// describe gives the band that has a place in the list, from 0.
func (s *search) describe(c *candidate, place int) model.Band {
	const fewestRivals = 3
	m, span := s.model, c.span()
	b := model.Band{
		First: span[0], Last: span[1] - 1, From: m.Position(span[0]), To: m.Position(span[1] - 1),
		Alone: c.accuracy, Recurrence: c.recurrence(max(place+1, c.placeInLine+1, fewestRivals)), P: c.p, Supported: c.supported(),
		Effect: -1,
	}
	if b.First == b.Last && m.Columns.Axis == nil && m.Columns.Names != nil {
		b.Feature = m.Columns.Names[b.First]
	}
	for j := b.First; j <= b.Last; j++ {
		if higher, lower, effect := s.contrast(s.features.Row(j)); effect > b.Effect {
			b.Peak, b.Higher, b.Lower, b.Effect = m.Position(j), m.Classes[higher], m.Classes[lower], effect
		}
	}
	return b
}

// contrast gives the classes with the highest and the lowest mean of some values, and their difference in standard
// deviations within the classes.
func (s *search) contrast(values []float64) (higher, lower int, effect float64) {
	const greatest = 1000 // where no class varies
	within := slices.Clone(values)
	means := s.centreInClasses(within)
	higher, lower = floats.MaxIdx(means), floats.MinIdx(means)
	if higher == lower {
		return higher, lower, 0
	}
	deviation := math.Sqrt(floats.Dot(within, within) / float64(len(values)-len(means)))
	return higher, lower, min((means[higher]-means[lower])/deviation, greatest)
}
