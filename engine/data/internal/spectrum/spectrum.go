// Package spectrum holds samples that each have an axis of their own, and brings them onto one.
package spectrum

import (
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"gonum.org/v1/gonum/floats"

	"github.com/lvqgpu/lvqgpu/engine/data/internal/seq"
	"github.com/lvqgpu/lvqgpu/internal/dataset"
)

// Spectrum is a sample on an axis of its own.
type Spectrum struct {
	// X has the position of each value in Y. It is nil for a bare list of values.
	X, Y []float64
	// Calibration gives X[i] where the axis is a formula of its own for each spectrum. It is optional.
	Calibration func(i int) float64
	// Units, Mode and the Window that was scanned are set where the format states them.
	Units  dataset.Units
	Mode   Mode
	Window Range
	// Conditions are those that all spectra of a dataset must share, such as "polarity": "positive".
	Conditions map[string]string

	ID, Label, Group string
	// Specimen names what was measured, where the name of a file suggests that. It may be wider than the Group.
	Specimen string
	// Place names it in messages, and Aliases are what a sample sheet may call it. A folder sets both.
	Place   string
	Aliases []string
	// fell is set where Order has reversed the points.
	fell bool
	// A Packer has put these in the place of X and Y.
	axis   *positions
	values numbers
	count  int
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
		s.fell, s.Calibration = true, nil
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
	if kept < len(s.X) {
		s.Calibration = nil
	}
	if kept < max(cap(s.X), cap(s.Y)) {
		s.X, s.Y = slices.Clone(s.X[:kept]), slices.Clone(s.Y[:kept])
	}
	return nil
}

// Finish checks the positions that a reader has given a spectrum, and orders them unless they are those of peaks.
func (s *Spectrum) Finish() error {
	switch {
	case !seq.AllFinite(s.X):
		return errors.New("a position is not finite")
	case s.Mode == Peaks || s.X == nil:
		return nil
	}
	return s.Order()
}

// Even makes a curve of values that lie at even steps from one position to another.
func Even(first, last float64, values []float64) (*Spectrum, error) {
	s := &Spectrum{X: make([]float64, len(values)), Y: values, Mode: Curve}
	switch {
	case len(values) == 0:
		return nil, errors.New("the spectrum has no points")
	case len(values) == 1:
		s.X[0] = first
	case first == last:
		return nil, fmt.Errorf("the axis starts and ends at %g", first)
	default:
		floats.Span(s.X, first, last)
		s.X[len(values)-1] = last
	}
	return s, nil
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

func (s *Spectrum) first() float64 { return s.axis.at(0) }
func (s *Spectrum) last() float64  { return s.axis.at(s.count - 1) }
