package jcamp

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"gonum.org/v1/gonum/floats"

	"github.com/lvqgpu/lvqgpu/engine/data/internal/lexicon"
	"github.com/lvqgpu/lvqgpu/engine/data/internal/limit"
	"github.com/lvqgpu/lvqgpu/engine/data/internal/spectrum"
	"github.com/lvqgpu/lvqgpu/internal/dataset"
	"github.com/lvqgpu/lvqgpu/internal/decimal"
	"github.com/lvqgpu/lvqgpu/internal/phrase"
)

// table collects the points of one spectrum.
type table struct {
	rank  rank
	units dataset.Units
	// isEven is set where the axis runs evenly from first to last. Otherwise each point is so many cells.
	isEven           bool
	first, last      float64
	width            int
	xFactor, yFactor float64
	// count is the number of points that the header states, or -1.
	count float64

	x []float64
	ordinates
}

func (t *table) add(line string) error {
	if t.isEven {
		return t.addLine(line, float64(len(t.y)) == t.count)
	}
	cells := strings.FieldsFunc(line, func(r rune) bool { return strings.ContainsRune(separators+"()", r) })
	if len(cells)%t.width != 0 {
		return errors.New("a position lacks its value")
	}
	for point := range slices.Chunk(cells, t.width) {
		x, isPosition := decimal.Parse(point[0], '.')
		y, isValue := lexicon.Plain.Value(point[1])
		if !isPosition || !isValue {
			return fmt.Errorf("%s is no pair of numbers", phrase.Quote(strings.Join(point, ",")))
		}
		t.x, t.y = append(t.x, x), append(t.y, y)
	}
	if len(t.x) > limit.Columns {
		return limit.ErrManyColumns
	}
	return nil
}

// spectrum checks that all points have come, and scales them.
func (t *table) spectrum() (s *spectrum.Spectrum, err error) {
	if t.count >= 0 && t.count != float64(len(t.y)) {
		return nil, fmt.Errorf("NPOINTS is %g, but there are %d points", t.count, len(t.y))
	}
	floats.Scale(t.xFactor, t.x)
	floats.Scale(t.yFactor, t.y)
	s = &spectrum.Spectrum{X: t.x, Y: t.y}
	if t.rank == peakTable {
		s.Mode = spectrum.Peaks
	}
	if t.isEven && len(t.y) > 0 {
		s, err = spectrum.Even(t.first, t.last, t.y)
		if err != nil {
			return nil, err
		}
	}
	s.Units = t.units
	return s, nil
}
