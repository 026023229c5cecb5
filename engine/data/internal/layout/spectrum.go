package layout

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"github.com/lvqgpu/lvqgpu/engine/data/internal/lexicon"
	"github.com/lvqgpu/lvqgpu/engine/data/internal/limit"
	"github.com/lvqgpu/lvqgpu/engine/data/internal/seq"
	"github.com/lvqgpu/lvqgpu/engine/data/internal/spectrum"
	"github.com/lvqgpu/lvqgpu/engine/data/internal/table"
	"github.com/lvqgpu/lvqgpu/internal/usage"
)

// ReadSpectra reads the curves of a grid, and gives notes for the summary. A single one has no id.
func (g *Grid) ReadSpectra(curves []Curve, each table.Records, n lexicon.Notation) (
	all []*spectrum.Spectrum, notes []string, err error,
) {
	firstLine := g.records[g.start].Line
	readers := make([]curveReader, len(curves))
	if len(curves) > 1 {
		firstLine = g.records[g.firstPoint(curves[0].axis)].Line
	}
	for k, c := range curves {
		readers[k] = curveReader{Grid: g, Curve: c, notation: n, read: &spectrum.Spectrum{Units: g.units(c)}}
		all = append(all, readers[k].read)
	}
	var budget limit.Budget
	err = each(func(r table.Record) error {
		if r.Line < firstLine || g.isComment(r.Cells) && !lexicon.IsUnknown(r.Cells[0]) {
			return nil
		}
		for k := range readers {
			if err := readers[k].add(r); err != nil {
				return err
			}
		}
		if len(readers) == 1 { // the limit on its points bounds a single one
			return nil
		}
		return budget.Take(2*len(readers), limit.NumberBytes)
	})
	for k := 0; k < len(readers) && err == nil; k++ {
		err = readers[k].finish()
	}
	switch {
	case err != nil:
		return nil, nil, err
	case len(all) > 1:
		g.nameSpectra(curves, all)
		notes = []string{"an axis for each spectrum"}
	case g.numericColumns() > 2:
		t := g.heading()
		notes = []string{t.Title(t.Columns[curves[0].value]) + " against " + t.Title(t.Columns[curves[0].axis])}
	}
	return all, notes, nil
}

// nameSpectra takes ids and classes from the rows above the points. They stand above either column of a curve.
func (g *Grid) nameSpectra(curves []Curve, all []*spectrum.Spectrum) {
	var ids, labels []string
	for _, r := range g.records[:g.firstPoint(curves[0].axis)] {
		if len(r.Cells) < g.width-1 {
			continue
		}
		cells := append(slices.Clone(r.Cells), "")
		var aboveValues, aboveAxes []string
		for _, c := range curves {
			aboveValues, aboveAxes = append(aboveValues, cells[c.value]), append(aboveAxes, cells[c.axis])
		}
		for _, names := range [][]string{aboveValues, aboveAxes} {
			if ids == nil && seq.Distinct(names) == len(names) {
				ids = names
			} else if labels == nil && areClassNames(names) {
				labels = names
			}
		}
	}
	for k, s := range all {
		s.ID = fmt.Sprint("column ", curves[k].value+1)
		if ids != nil {
			s.ID = ids[k]
		}
		if labels != nil {
			s.Label = labels[k]
		}
	}
}

// curveReader reads the run of rows that have a position. Instruments write text above and below it.
type curveReader struct {
	*Grid
	Curve
	notation lexicon.Notation
	read     *spectrum.Spectrum
	// interruption is about the first row after the run. That is a fault only if the run resumes.
	interruption error
}

func (c *curveReader) add(r table.Record) error {
	s, n := c.read, c.notation
	position := ""
	if at := max(c.axis, 0); at < len(r.Cells) {
		position = r.Cells[at]
	} else if c.axis == c.keyColumn() {
		position = r.Cells[len(r.Cells)-1]
	}
	x, ok := n.Value(position)
	if !ok || math.IsNaN(x) && c.axis != noColumn {
		// The first pixels of a detector may lie outside its calibration, and have no position.
		if c.interruption == nil && (position != "" || len(s.Y) > 0) {
			c.interruption = usage.Errorf("%s %d: %v", c.unit, r.Line, lexicon.WhyNotNumber(position, n.Mark))
		}
		return nil
	}
	switch {
	case c.interruption != nil && len(s.X) > 1 && (x < s.X[len(s.X)-1]) == (s.X[0] < s.X[1]):
		return fmt.Errorf("%s %d starts the axis anew, so the file holds several spectra; "+
			"save each as a file, and give the folder", c.unit, r.Line)
	case c.interruption != nil:
		return c.interruption
	case len(r.Cells) <= max(c.axis, c.value):
		return table.CutShort(c.unit, r, max(c.axis, c.value)+1)
	}
	y, ok := n.Value(r.Cells[c.value])
	switch {
	case !ok:
		why := lexicon.WhyNotNumber(r.Cells[c.value], n.Mark)
		return usage.Errorf("%s %d, column %d: %v", c.unit, r.Line, c.value+1, why)
	case len(table.Filled(r.Cells)) > c.width:
		return table.RunsOn(c.unit, r, c.width)
	case len(s.Y) == limit.Columns:
		return limit.ErrManyColumns
	}
	if c.axis != noColumn {
		s.X = append(s.X, x)
	}
	s.Y = append(s.Y, y)
	return nil
}

func (c *curveReader) finish() error {
	switch {
	case len(c.read.Y) == 0:
		return cmp.Or(c.interruption, table.ErrNoNumbers)
	case c.axis == noColumn:
		return nil
	}
	return c.read.Order()
}
