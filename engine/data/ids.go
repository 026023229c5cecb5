package data

import (
	"fmt"
	"math"
	"slices"

	"github.com/lvqgpu/lvqgpu/internal/decimal"
)

// How well a column serves as the samples' id.
const (
	rowNumber = iota + 1
	uniqueText
	namedID
)

func (r *roles) offerID(c *column, rank int) {
	c.role = taken
	if rank > r.idRank {
		c, r.id, r.idRank = r.id, c, rank
	}
	if c != nil {
		r.leave(c, "an id")
	}
}

func (r *roles) isWhole(c *column) bool {
	return r.all(c, func(v float64) bool { return math.IsNaN(v) || decimal.IsWhole(v) })
}

// markIDs finds the columns that identify samples or describe the run, by name and by value.
func (r *roles) markIDs() error {
	for _, c := range r.open() {
		// A fraction makes "NO" a gas and "index" a measurement.
		whole := func() bool { return !c.numeric() || r.isWhole(c) }
		switch {
		case isLabelName(c.name) || isGroupName(c.name) || c.numeric() && r.isEmpty(c):
		case among(" name ", c.name) && r.hasFewClasses(c):
		case isIDName(c.name) && (whole() || among(" id sampleid ", c.name)):
			r.offerID(c, namedID)
		case isNumberName(c.name) && whole() && len(r.places) >= 10 && 10*distinct(r.texts(c)) >= 9*len(r.places):
			r.offerID(c, uniqueText)
		case isRowName(c.name) && whole() && r.mostlyDistinct(c):
			r.offerID(c, rowNumber)
		case isRunName(c.name) && (whole() || among(" date timestamp ", c.name)):
			r.leave(c, "describes the run")
		case c.numeric() && r.named && c.name == "" && c == r.columns[0] && (!whole() || r.mostlyDistinct(c) || !r.hasFewClasses(c)):
			r.offerID(c, rowNumber)
		case c.numeric() && len(r.places) >= 10 && r.counts(c):
			r.offerID(c, rowNumber)
		}
	}
	if r.pinned || r.axis != nil || r.labelApart {
		return nil
	}
	return r.markNumericID()
}

// counts reports whether a column numbers the rows from 0 or 1.
func (r *roles) counts(c *column) bool {
	for first := range 2 {
		next, gaps := float64(first), 0
		if r.all(c, func(v float64) bool {
			if next++; math.IsNaN(v) {
				gaps++
				return 10*gaps <= len(r.places)
			}
			return v == next-1
		}) {
			return true
		}
	}
	return false
}

func (r *roles) mostlyDistinct(c *column) bool {
	texts := r.texts(c)
	texts = texts[:min(len(texts), 10*maxHead)]
	return 5*distinct(texts) >= 4*len(texts)
}

// markNumericID judges a first column of whole numbers that hardly repeat, and has no telling name.
func (r *roles) markNumericID() error {
	numeric := r.openNumeric()
	surplus := r.o.modelWidth() > 0 && len(numeric) > r.o.modelWidth()
	if len(numeric) < 2 || len(r.places) < 10 && !surplus {
		return nil
	}
	c := numeric[0]
	if isLabelName(c.name) || !r.all(c, func(v float64) bool { return math.IsNaN(v) || v >= 0 && decimal.IsWhole(v) }) || !r.mostlyDistinct(c) {
		return nil
	}
	var values []float64
	for i := range min(len(r.places), maxHead) {
		if v := r.value(i, c); !math.IsNaN(v) {
			values = append(values, v)
		}
	}
	rows := len(values)
	if rows == 0 {
		return nil
	}
	rising := turns(values) == 0 && values[0] < values[rows-1] && rows >= 5
	slices.Sort(values)
	largest, alike := 0.0, false
	for _, other := range numeric[1:min(len(numeric), 100)] {
		for i := range rows {
			if v := math.Abs(r.value(i, other)); v > largest {
				largest = v
			}
		}
		alike = alike || r.isWhole(other) && r.mostlyDistinct(other)
	}
	huge := values[rows/2] >= 1000 && values[rows/2] >= 10*largest
	unique := turns(values) == 0 && rows >= 20
	// So many different numbers from so small a range were not measured.
	dense := unique && values[rows-1]-values[0] < 1.5*float64(len(r.places))
	switch {
	case alike && !huge:
	case dense || !r.named && (huge || rising):
		r.offerID(c, uniqueText)
	case unique:
		return fmt.Errorf("%s has a different whole number in each %s, as an id would; use --id %s if it is one, or --keep %[3]s if it is a feature", r.title(c), r.unit, c.spec())
	}
	return nil
}

// markRest finds the group, and an id among the columns of text, once the label is known.
func (r *roles) markRest(labels []string) {
	for _, c := range r.open() {
		switch {
		case isGroupName(c.name) && samePartition(labels, r.texts(c)):
			r.leave(c, "a copy of the label")
		case isGroupName(c.name) && r.group == nil:
			r.group, c.role = c, taken
		case isGroupName(c.name):
			r.leave(c, "another group")
		case !c.numeric() && r.idRank < uniqueText && r.mostlyDistinct(c) && (r.pinned || r.axis != nil || !holdsMeasurements(c.texts) || c == r.columns[0] && c.name == ""):
			r.offerID(c, uniqueText)
		}
	}
}

func samePartition(a, b []string) bool {
	return a != nil && pairsUp(len(a), func(i int) (string, string, bool) {
		return labelKey(a[i]), labelKey(b[i]), !isUnknown(a[i]) && !isUnknown(b[i])
	})
}
