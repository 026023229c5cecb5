// Package spectrum holds samples that each have an axis of their own, and brings them onto one.
package spectrum

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/lvqgpu/lvqgpu/engine/data/internal/seq"
	"github.com/lvqgpu/lvqgpu/internal/dataset"
)

// Spectrum is a sample on an axis of its own.
type Spectrum struct {
	// X has the position of each value in Y. It is nil for a bare list of values.
	X, Y []float64
	// Units, Mode and the Window that was scanned are set where the format states them.
	Units  dataset.Units
	Mode   Mode
	Window Range
	// Conditions are those that all spectra of a dataset must share, such as "polarity": "positive".
	Conditions map[string]string

	ID, Label, Group string
	// Place names it in messages, and Aliases are what a sample sheet may call it. A folder sets both.
	Place   string
	Aliases []string
	// fell is set where Order has reversed the points.
	fell bool
}

// MassSpectrum has the units of one.
var MassSpectrum = dataset.StatedUnits("m/z", "intensity")

// Stem gives a file's name without folder and extension, which is the id of a spectrum that has no other.
func Stem(path string) string {
	name := strings.TrimSuffix(filepath.Base(path), ".gz")
	return strings.TrimSuffix(name, filepath.Ext(name))
}

// Order makes the axis rise, and averages points that rounding has put at one position.
func (s *Spectrum) Order() error {
	if len(s.X) > 1 && s.X[0] > s.X[len(s.X)-1] {
		slices.Reverse(s.X)
		slices.Reverse(s.Y)
		s.fell = true
	}
	kept, averaged := 0, 0
	for i, x := range s.X {
		switch {
		case i > 0 && x < s.X[kept-1]:
			return fmt.Errorf("the axis turns back at %g, as in a file of several spectra; "+
				"a file must hold one, with its positions in order", x)
		case i > 0 && x == s.X[kept-1]:
			averaged++
			s.Y[kept-1] += (s.Y[i] - s.Y[kept-1]) / float64(averaged)
		default:
			s.X[kept], s.Y[kept] = x, s.Y[i]
			kept++
			averaged = 1
		}
	}
	s.X, s.Y = slices.Clone(s.X[:kept]), slices.Clone(s.Y[:kept])
	return nil
}

// OrderOf gives the order that the files of some spectra agree on, if they do.
func OrderOf(all []*Spectrum) dataset.Order {
	switch seq.Count(all, func(s *Spectrum) bool { return s.fell }) {
	case 0:
		return dataset.Order{Direction: dataset.Rising}
	case len(all):
		return dataset.Order{Direction: dataset.Falling}
	}
	return dataset.Order{}
}

func (s *Spectrum) first() float64 { return s.X[0] }
func (s *Spectrum) last() float64  { return s.X[len(s.X)-1] }
