package roles

import (
	"cmp"
	"math"
	"slices"

	"github.com/lvqgpu/lvqgpu/engine/data/internal/lexicon"
	"github.com/lvqgpu/lvqgpu/engine/data/internal/seq"
	"github.com/lvqgpu/lvqgpu/engine/data/internal/table"
	"github.com/lvqgpu/lvqgpu/internal/dataset"
	"github.com/lvqgpu/lvqgpu/internal/decimal"
	"github.com/lvqgpu/lvqgpu/internal/usage"
)

// ChooseFeatures decides on the columns that are left once the labels are known. They may be nil.
func (r *Roles) ChooseFeatures(labels []string) error {
	copies := r.copiesOf(labels)
	for _, c := range r.Columns {
		if err := r.choose(c, copies); err != nil {
			return err
		}
	}
	if r.Features == nil {
		leftOut := r.LeftOut()
		if leftOut != "" {
			leftOut = "; " + leftOut
		}
		return usage.Errorf("no numeric features remain%s; a numeric column comes back with {keep}", leftOut)
	}
	if err := r.refuseLongForm(); err != nil {
		return err
	}
	if r.Axis == nil || slices.ContainsFunc(r.Features, func(c *table.Column) bool { return c.Role != table.OnAxis }) {
		return nil
	}
	slices.SortStableFunc(r.Features, func(a, b *table.Column) int { return cmp.Compare(r.Axis[a.Slot], r.Axis[b.Slot]) })
	var numbers []int
	for _, c := range r.Features {
		r.Positions = append(r.Positions, r.Axis[c.Slot])
		numbers = append(numbers, c.Number)
	}
	r.Order = dataset.OrderOf(numbers)
	return nil
}

// choose makes a column a feature, or leaves it out.
func (r *Roles) choose(c *table.Column, copiesOfLabel []*table.Column) error {
	switch {
	case c.Role == table.Taken:
	case c.Role == table.Kept && !c.Numeric():
		return r.notNumeric(c)
	case c.Role != table.Kept && c.Numeric() && r.isEmpty(c):
		if r.isMargin(c) {
			take(c)
		} else {
			r.leave(c, "empty")
		}
	case c.Role != table.Undecided:
		r.Features = append(r.Features, c)
	case !c.Numeric():
		if !r.featuresKnown() && !c.Categorical && holdsMeasurements(c.Texts) && !lexicon.IsMetadataName(c.Name) {
			return r.notNumeric(c)
		}
		r.leave(c, "text")
	case slices.Contains(copiesOfLabel, c):
		r.leave(c, "a copy of the label")
	case r.byModel:
		r.leave(c, "not in the model")
	case r.Axis != nil:
		r.leave(c, "not on the axis")
	case lexicon.IsLabelName(c.Name):
		r.leave(c, "named like a label")
	default:
		r.Features = append(r.Features, c)
	}
	return nil
}

// refuseLongForm refuses a table that has a row for each point of each spectrum.
func (r *Roles) refuseLongForm() error {
	if len(r.Features) > 3 || r.Rows() <= 50 {
		return nil
	}
	k := slices.IndexFunc(r.Features, func(c *table.Column) bool { return lexicon.IsAxisName(c.Name) })
	if k < 0 || r.Features[k].Role == table.Kept {
		return nil
	}
	return usage.Errorf("%s holds positions, so this seems to be a row for each point of each spectrum; "+
		"give each spectrum one row or column, or use {keep} %s", r.Title(r.Features[k]), r.Features[k].Spec())
}

// CheckFeatures gives the error of the first cell of a feature that is no number.
func (r *Roles) CheckFeatures() error {
	var first *table.Column
	for _, c := range r.Features {
		if c.Fault != nil && (first == nil || c.Fault.Place < first.Fault.Place) {
			first = c
		}
	}
	if first == nil {
		return nil
	}
	return r.faultIn(first, *first.Fault)
}

// notNumeric is the error of a column of text that should be a feature.
func (r *Roles) notNumeric(c *table.Column) error {
	isWord := func(cell string) bool { return !lexicon.IsMissing(cell) && !decimal.IsNumber(cell) }
	i := max(slices.IndexFunc(c.Texts, isWord), 0)
	return r.faultIn(c, table.Fault{Place: r.Places[i], Why: lexicon.WhyNotNumber(c.Texts[i], '.')})
}

func (r *Roles) faultIn(c *table.Column, f table.Fault) error {
	return usage.Errorf("%s: %v; correct it, or leave the %s out with {ignore} %s",
		r.CellPlace(f.Place, c), f.Why, r.ColumnUnit, c.Spec())
}

// isMargin reports whether a column, if it is empty, is just space around the table: it has no name
// where the others have, or comes first.
func (r *Roles) isMargin(c *table.Column) bool { return c.Name == "" && (r.Named || c == r.Columns[0]) }

// isEmpty reports whether a numeric column has no value at all, and no model or later row may need it.
func (r *Roles) isEmpty(c *table.Column) bool {
	if c.Fault != nil || r.Partial || r.o.ModelWidth() > 0 && !r.isMargin(c) {
		return false
	}
	for i := range r.Rows() {
		if !math.IsNaN(r.Values.At(i, c.Slot)) {
			return false
		}
	}
	return true
}

// holdsMeasurements reports whether a column of text is rather one of numbers that are badly written.
func holdsMeasurements(cells []string) bool {
	cells = seq.Head(cells, table.MaxHead)
	numbers := seq.Count(cells, func(cell string) bool {
		isWord := cell == "" || 'A' <= cell[0] && cell[0] <= 'z' // which spares most cells the regular expression
		return !isWord && (decimal.IsNumber(cell) || lexicon.IsDressedNumber(cell))
	})
	return numbers > 0 && 10*numbers >= len(cells)-seq.Count(cells, lexicon.IsMissing)
}
