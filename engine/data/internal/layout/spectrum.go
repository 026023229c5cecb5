package layout

import (
	"cmp"
	"math"
	"slices"

	"github.com/lvqgpu/lvqgpu/engine/data/internal/lexicon"
	"github.com/lvqgpu/lvqgpu/engine/data/internal/limit"
	"github.com/lvqgpu/lvqgpu/engine/data/internal/spectrum"
	"github.com/lvqgpu/lvqgpu/engine/data/internal/table"
	"github.com/lvqgpu/lvqgpu/internal/usage"
)

// IsSpectrum reports whether the grid is a column of values, with or without one of positions before it.
func (g *Grid) IsSpectrum() bool {
	key := g.keyColumn()
	hasOneMore := key+1 < g.width && g.numeric[key+1] && !slices.Contains(g.numeric[key+2:], true)
	return g.numeric[key] && (g.width == 1 || hasOneMore)
}

// ReadSpectrum reads the run of rows that start with a number. Instruments write text above and below it.
func (g *Grid) ReadSpectrum(each table.Records, n lexicon.Notation) (*spectrum.Spectrum, error) {
	s := &spectrum.Spectrum{}
	firstLine, key := g.records[g.start].Line, g.keyColumn()
	valueAt := min(key+1, g.width-1)
	hasAxis := valueAt > key
	// interruption is about the first row after the run. That is a fault only if the run resumes.
	var interruption error
	err := each(func(r table.Record) error {
		if r.Line < firstLine || g.isComment(r.Cells) && !lexicon.IsUnknown(r.Cells[0]) {
			return nil
		}
		position := r.Cells[min(key, len(r.Cells)-1)]
		x, ok := n.Value(position)
		if !ok || math.IsNaN(x) && hasAxis {
			if interruption == nil {
				interruption = usage.Errorf("%s %d: %v", g.unit, r.Line, lexicon.WhyNotNumber(position, n.Mark))
			}
			return nil
		}
		if interruption != nil {
			return interruption
		}
		if len(r.Cells) <= valueAt {
			return table.CutShort(g.unit, r, valueAt+1)
		}
		y, ok := n.Value(r.Cells[valueAt])
		switch {
		case !ok:
			why := lexicon.WhyNotNumber(r.Cells[valueAt], n.Mark)
			return usage.Errorf("%s %d, column %d: %v", g.unit, r.Line, valueAt+1, why)
		case len(table.Filled(r.Cells)) > g.width:
			return table.RunsOn(g.unit, r, g.width)
		case len(s.Y) == limit.Columns:
			return limit.ErrManyColumns
		}
		s.X, s.Y = append(s.X, x), append(s.Y, y)
		return nil
	})
	if err != nil || len(s.Y) == 0 {
		return nil, cmp.Or(err, interruption, table.ErrNoNumbers)
	}
	if !hasAxis {
		s.X = nil
		return s, nil
	}
	return s, s.Order()
}
