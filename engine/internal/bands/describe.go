package bands

import (
	"cmp"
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
		First: span[0], Last: span[1] - 1, From: m.Columns.Position(span[0]), To: m.Columns.Position(span[1] - 1),
		Alone: c.accuracy, Recurrence: c.recurrence(max(place+1, c.placeInLine+1, fewestRivals)),
		P: c.p, Supported: c.supported(),
	}
	if b.First == b.Last && m.Columns.Axis == nil && m.Columns.Names != nil {
		b.Feature = m.Columns.Names[b.First]
	}
	var contrasts []contrast
	greatest := 0.0
	for j := b.First; j <= b.Last; j++ {
		contrasts = append(contrasts, s.contrast(j))
		greatest = max(greatest, contrasts[j-b.First].effect)
	}
	// As on a hill, the top is where the difference is largest, of the places where it is nearly the clearest.
	contrasts = slices.DeleteFunc(contrasts, func(c contrast) bool { return c.effect < 0.8*greatest })
	top := slices.MaxFunc(contrasts, func(a, b contrast) int { return cmp.Compare(a.difference, b.difference) })
	b.Peak, b.Effect = m.Columns.Position(top.feature), top.effect
	b.Higher, b.Lower = m.Classes[top.higher], m.Classes[top.lower]
	return b
}

// contrast is between the classes with the highest and the lowest mean of a feature.
type contrast struct {
	feature, higher, lower int
	// effect is the difference in standard deviations within the classes.
	difference, effect float64
}

func (s *search) contrast(feature int) contrast {
	const greatest = 1000 // where no class varies
	within := slices.Clone(s.features.Row(feature))
	means := s.centreInClasses(within)
	c := contrast{feature: feature, higher: floats.MaxIdx(means), lower: floats.MinIdx(means)}
	c.difference = means[c.higher] - means[c.lower]
	if c.difference > 0 {
		deviation := math.Sqrt(floats.Dot(within, within) / float64(len(within)-len(means)))
		c.effect = min(c.difference/deviation, greatest)
	}
	return c
}
