package roles

import (
	"math"
	"slices"

	"github.com/lvqgpu/lvqgpu/engine/data/internal/lexicon"
	"github.com/lvqgpu/lvqgpu/engine/data/internal/seq"
	"github.com/lvqgpu/lvqgpu/engine/data/internal/table"
	"github.com/lvqgpu/lvqgpu/internal/decimal"
	"github.com/lvqgpu/lvqgpu/internal/usage"
)

// How well a column serves as the samples' id, from worst to best.
const (
	rowNumber = iota + 1
	uniqueText
	namedID
)

// offerID makes a column the id unless there is one as good. The lesser one is left out.
func (r *Roles) offerID(c *table.Column, rank int) {
	r.offered[c] = rank
	if rank <= r.idRank {
		r.leave(c, "an id")
		return
	}
	if r.ID != nil {
		r.leave(r.ID, "an id")
	}
	r.ID = take(c)
	r.idRank = rank
}

// markIDs finds the columns that identify samples or describe the run, by name and by value.
func (r *Roles) markIDs() error {
	for _, c := range r.undecided() {
		// A fraction makes "NO" a gas and "index" a measurement.
		whole := func() bool { return !c.Numeric() || r.isWhole(c) }
		inCorner := c.Numeric() && r.Named && c.Name == "" && c == r.Columns[0] // where R and pandas put row names
		switch name := c.Name; {
		case lexicon.IsLabelName(name) || lexicon.IsGroupName(name) || c.Numeric() && r.isEmpty(c):
		case lexicon.IsOneOf(name, "name") && r.hasFewClasses(c):
		case lexicon.IsIDName(name) && (whole() || lexicon.IsOneOf(name, "id", "sampleid")):
			r.offerID(c, namedID)
		case lexicon.IsNumberName(name) && whole() && r.Rows() >= 10 && 10*seq.Distinct(r.Texts(c)) >= 9*r.Rows():
			r.offerID(c, uniqueText)
		case lexicon.IsRowName(name) && whole() && r.mostlyDistinct(c):
			r.offerID(c, rowNumber)
		case lexicon.IsRunName(name) && (whole() || lexicon.IsOneOf(name, "date", "timestamp")):
			r.leave(c, "describes the run")
		case inCorner && (!whole() || r.mostlyDistinct(c) || !r.hasFewClasses(c)):
			r.offerID(c, rowNumber)
		case c.Numeric() && r.Rows() >= 10 && (r.countsFrom(0, c) || r.countsFrom(1, c)):
			r.offerID(c, rowNumber)
		}
	}
	if r.featuresKnown() || r.LabelApart {
		return nil
	}
	return r.markNumericID()
}

// isWhole reports whether no number in a column has a fraction.
func (r *Roles) isWhole(c *table.Column) bool {
	return r.All(c, func(v float64) bool { return math.IsNaN(v) || decimal.IsWhole(v) })
}

// countsFrom reports whether a column numbers the rows, with at most a tenth of the numbers missing.
func (r *Roles) countsFrom(first int, c *table.Column) bool {
	gaps := 0
	for i := range r.Rows() {
		if v := r.Value(i, c); math.IsNaN(v) {
			gaps++
		} else if v != float64(first+i) {
			return false
		}
		if 10*gaps > r.Rows() {
			return false
		}
	}
	return true
}

func (r *Roles) mostlyDistinct(c *table.Column) bool {
	texts := seq.Head(r.Texts(c), 10*table.MaxHead)
	return 5*seq.Distinct(texts) >= 4*len(texts)
}

// markNumericID judges a first column of whole numbers that hardly repeat, and has no telling name.
func (r *Roles) markNumericID() error {
	numeric := r.undecidedNumeric()
	moreThanModel := r.o.ModelWidth() > 0 && len(numeric) > r.o.ModelWidth()
	if len(numeric) < 2 || r.Rows() < 10 && !moreThanModel {
		return nil
	}
	c := numeric[0]
	isCount := func(v float64) bool { return math.IsNaN(v) || v >= 0 && decimal.IsWhole(v) }
	if lexicon.IsLabelName(c.Name) || !r.All(c, isCount) || !r.mostlyDistinct(c) {
		return nil
	}
	var values []float64
	for i := range min(r.Rows(), table.MaxHead) {
		if v := r.Value(i, c); !math.IsNaN(v) {
			values = append(values, v)
		}
	}
	n := len(values)
	if n == 0 {
		return nil
	}
	rising := seq.IsOrdered(values) && values[0] < values[n-1] && n >= 5
	slices.Sort(values)
	others := seq.Head(numeric, 100)[1:]
	likeOthers := slices.ContainsFunc(others, func(c *table.Column) bool { return r.isWhole(c) && r.mostlyDistinct(c) })
	median := values[n/2]
	huge := median >= 1000 && median >= 10*r.largest(others, n)
	unique := seq.IsOrdered(values) && n >= 20
	// So many different numbers from so small a range were not measured.
	dense := unique && values[n-1]-values[0] < 1.5*float64(r.Rows())
	switch {
	case likeOthers && !huge:
	case dense || !r.Named && (huge || rising):
		r.offerID(c, uniqueText)
	case unique:
		return usage.Errorf("%s has a different whole number in each %s, as an id would; "+
			"use {id} %s if it is one, or {keep} %[3]s if it is a feature", r.Title(c), r.RowUnit, c.Spec())
	}
	return nil
}

// largest gives the greatest magnitude in the first rows of some columns.
func (r *Roles) largest(columns []*table.Column, rows int) float64 {
	largest := 0.0
	for _, c := range columns {
		for i := range rows {
			if v := math.Abs(r.Value(i, c)); v > largest { // unlike max, this passes over NaN
				largest = v
			}
		}
	}
	return largest
}

// MarkRest finds the group, and an id among the columns of text, once the labels are known. They may be nil.
func (r *Roles) MarkRest(labels []string) {
	for _, c := range r.undecided() {
		switch isGroup := lexicon.IsGroupName(c.Name); {
		case isGroup && sameClasses(labels, r.Texts(c)):
			r.leave(c, "a copy of the label")
		case isGroup && r.Group == nil:
			r.Group = take(c)
		case isGroup:
			r.leave(c, "another group")
		case r.idRank < uniqueText && r.holdsNames(c):
			r.offerID(c, uniqueText)
		}
	}
}

// holdsNames reports whether a column is text that hardly recurs, and no badly written feature.
func (r *Roles) holdsNames(c *table.Column) bool {
	if c.Numeric() || !r.mostlyDistinct(c) {
		return false
	}
	return r.featuresKnown() || !holdsMeasurements(c.Texts) || c == r.Columns[0] && c.Name == ""
}
