package roles

import (
	"cmp"
	"math"
	"slices"
	"strings"

	"github.com/lvqgpu/lvqgpu/engine/data/internal/lexicon"
	"github.com/lvqgpu/lvqgpu/engine/data/internal/seq"
	"github.com/lvqgpu/lvqgpu/engine/data/internal/table"
	"github.com/lvqgpu/lvqgpu/internal/dataset"
	"github.com/lvqgpu/lvqgpu/internal/decimal"
	"github.com/lvqgpu/lvqgpu/internal/usage"
)

// markAxis marks the columns that are points of a spectrum.
func (r *Roles) markAxis() error {
	if r.byModel {
		return nil
	}
	if r.Axis != nil {
		for _, c := range r.Where(func(c *table.Column) bool { return c.Numeric() && c.Role != table.Taken }) {
			c.Role = table.OnAxis
		}
		return nil
	}
	// A column whose name is a position stays on the axis if its cells are faulty.
	candidates := r.Where(func(c *table.Column) bool {
		return c.Role != table.Taken && (c.Numeric() || decimal.IsNumber(c.Name))
	})
	columns, positions := findAxis(candidates, r.o.Axis != nil || lexicon.IsConvertedCorner(r.Columns[0].Name))
	if columns == nil {
		return nil
	}
	_, around, _ := position(columns[0].Name)
	r.Units = r.Units.Or(dataset.StatedUnits(around.prefix+around.suffix, ""))
	r.readCorner()
	r.Axis = make([]float64, len(r.Columns))
	for k, c := range columns {
		atEnd := c == r.Columns[0] || c == r.Columns[len(r.Columns)-1]
		switch {
		case !c.Numeric() && c.Role == table.Undecided && atEnd: // a label under a name that pandas gave
		case k > 0 && positions[k] == positions[k-1]:
			return usage.Errorf("%ss %d and %d have the same position, %g; leave one out with {ignore}",
				r.ColumnUnit, columns[k-1].Number, c.Number, positions[k])
		case !c.Numeric():
			return r.notNumeric(c)
		default:
			c.Role = table.OnAxis
			r.Axis[c.Slot] = positions[k]
		}
	}
	return nil
}

// readCorner takes the units from the name of the first column, where convert writes them above the ids.
func (r *Roles) readCorner() {
	corner := r.Columns[0]
	if !lexicon.NamesUnits(corner.Name) { // a "time (min)" may well describe the samples
		return
	}
	units := dataset.UnitsInTitle(corner.Name)
	r.Units = r.Units.Or(units)
	hasLabel := slices.ContainsFunc(r.Columns, func(c *table.Column) bool { return lexicon.IsLabelName(c.Name) })
	switch {
	case corner.Role != table.Undecided || units.Quantity == "" && !hasLabel && !r.mostlyDistinct(corner):
	case lexicon.IsConvertedCorner(corner.Name):
		r.offerID(corner, namedID)
	default:
		r.offerID(corner, uniqueText)
	}
}

// affixes are what surrounds the number in a name such as "X3999.64" or "1100 nm".
type affixes struct{ prefix, suffix string }

// position splits a name into its number and what surrounds that.
func position(name string) (value float64, around affixes, ok bool) {
	if v, ok := decimal.ParseEither(name); ok {
		return v, affixes{}, true
	}
	start := strings.IndexAny(name, "0123456789")
	if start < 0 {
		return 0, affixes{}, false
	}
	value, end := decimal.Scan(name, start, '.')
	if withComma, later := decimal.Scan(name, start, ','); later > end {
		value, end = withComma, later
	}
	if end < 0 {
		return 0, affixes{}, false
	}
	if name[:start] == "X." { // how R spells a negative number as a name
		return -value, affixes{"X", name[end:]}, true
	}
	return value, affixes{name[:start], name[end:]}, true
}

// findAxis gives those of the columns whose names are positions on an axis, in rising order, or
// nil. If an axis is expected, less evidence will do.
func findAxis(columns []*table.Column, expected bool) ([]*table.Column, []float64) {
	families, values := map[affixes][]int{}, make([]float64, len(columns))
	var commonest affixes
	for j, c := range columns {
		v, around, ok := position(c.Name)
		if !ok {
			continue
		}
		values[j] = v
		families[around] = append(families[around], j)
		if len(families[around]) > len(families[commonest]) {
			commonest = around
		}
	}
	family := families[commonest]
	if len(family) < 3 || 2*len(family) <= len(columns) && len(family) < 20 {
		return nil, nil
	}
	// np.savetxt has only numbers, so a 0 fills the corner above the labels.
	if first := seq.Pick(values, family[:3]); first[0] == 0 && first[1] > 10*math.Abs(first[2]-first[1]) {
		family = family[1:]
	}
	if !arePositions(seq.Pick(values, family), commonest, expected) {
		return nil, nil
	}
	slices.SortStableFunc(family, func(a, b int) int { return cmp.Compare(values[a], values[b]) })
	return seq.Pick(columns, family), seq.Pick(values, family)
}

// arePositions tells positions from the numbers in V1, V2, … and from numeric codes of genes.
func arePositions(values []float64, around affixes, expected bool) bool {
	whole, lowest := seq.AllWhole(values), slices.Min(values)
	affix := strings.Trim(around.prefix+around.suffix, " _.-()[]")
	bare, namesAxis := affix == "", lexicon.IsAxisName(affix)
	usual := bare || namesAxis || lexicon.IsOneOf(affix, "x", "w", "da", "cm.1", "nir")
	switch {
	case expected && bare:
		return true
	case whole && (lowest <= 1 || lowest < 30 && !namesAxis && !bare):
		return expected && namesAxis
	case whole && usual:
		return expected || seq.Turns(values) <= 4 || seq.IsRegular(values)
	case whole:
		return len(values) >= 20 && lowest >= 100 && seq.IsRegular(values)
	}
	// V1.1 to V9.9 are names of repeated measurements more often than positions.
	return usual || len(values) >= 20 && (lowest >= 30 || seq.IsRegular(values))
}
