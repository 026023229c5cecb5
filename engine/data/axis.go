package data

import (
	"cmp"
	"math"
	"slices"
	"strings"

	"github.com/lvqgpu/lvqgpu/internal/decimal"
)

// position splits a name such as "X3999.64" or "1100 nm" into its number and what surrounds that.
func position(name string) (value float64, prefix, suffix string, ok bool) {
	if v, ok := decimal.ParseEither(name); ok {
		return v, "", "", true
	}
	start := strings.IndexAny(name, "0123456789")
	if start < 0 {
		return 0, "", "", false
	}
	value, end := decimal.Scan(name, start, '.')
	if v, later := decimal.Scan(name, start, ','); later > end {
		value, end = v, later
	}
	if end < 0 {
		return 0, "", "", false
	}
	if prefix = name[:start]; prefix == "X." { // how R spells a negative number as a name
		value, prefix = -value, "X"
	}
	return value, prefix, name[end:], true
}

// findAxis gives those of the numeric columns whose names are positions on an axis, in rising
// order, or nil. If an axis is expected, less evidence will do.
func findAxis(numeric []*column, expected bool) ([]*column, []float64) {
	type form struct{ prefix, suffix string }
	members, values := map[form][]int{}, make([]float64, len(numeric))
	var commonest form
	for j, c := range numeric {
		v, prefix, suffix, ok := position(c.name)
		if f := (form{prefix, suffix}); ok {
			values[j], members[f] = v, append(members[f], j)
			if len(members[f]) > len(members[commonest]) {
				commonest = f
			}
		}
	}
	family := members[commonest]
	if len(family) < 3 || 2*len(family) <= len(numeric) && len(family) < 20 {
		return nil, nil
	}
	// np.savetxt has only numbers, so a 0 fills the corner above the labels.
	if first := pick(values, family[:3]); first[0] == 0 && first[1] > 10*math.Abs(first[2]-first[1]) {
		family = family[1:]
	}
	if !arePositions(pick(values, family), commonest.prefix, commonest.suffix, expected) {
		return nil, nil
	}
	slices.SortStableFunc(family, func(a, b int) int { return cmp.Compare(values[a], values[b]) })
	return pick(numeric, family), pick(values, family)
}

// arePositions tells positions from the numbers in V1, V2, … and from numeric codes of genes.
func arePositions(values []float64, prefix, suffix string, expected bool) bool {
	whole, lowest := countFunc(values, decimal.IsWhole) == len(values), slices.Min(values)
	affix := strings.Trim(prefix+suffix, " _.-()[]")
	usual := affix == "" || isAxisName(affix) || among(" x w da cm.1 nir ", affix)
	switch {
	case expected && affix == "":
		return true
	case whole && (lowest <= 1 || lowest < 30 && !isAxisName(affix) && affix != ""):
		return expected && isAxisName(affix)
	case whole && usual:
		return expected || turns(values) <= 4 || isRegular(values)
	case whole:
		return len(values) >= 20 && lowest >= 100 && isRegular(values)
	}
	// V1.1 to V9.9 are names of repeated measurements more often than positions.
	return usual || len(values) >= 20 && (lowest >= 30 || isRegular(values))
}

// turns counts how often a sequence changes direction or stands still.
func turns(values []float64) int {
	n := 0
	for i := 1; i < len(values); i++ {
		if values[i] == values[i-1] || i > 1 && values[i] > values[i-1] != (values[i-1] > values[i-2]) {
			n++
		}
	}
	return n
}

// isRegular reports whether values, once sorted, are spaced like the points of an instrument's axis.
func isRegular(values []float64) bool {
	return len(values) >= 5 && steadySteps(slices.Sorted(slices.Values(values)), 1.15) >= 0.9
}

// steadySteps gives the share of the steps of a rising sequence that are within a factor of the one before.
func steadySteps(rising []float64, factor float64) float64 {
	steady := 0
	for i := 2; i < len(rising); i++ {
		a, b := rising[i-1]-rising[i-2], rising[i]-rising[i-1]
		if min(a, b) > 0 && max(a, b) <= factor*min(a, b) {
			steady++
		}
	}
	return float64(steady) / float64(max(len(rising)-2, 1))
}

// isCounter reports whether values count up from 0 or 1.
func isCounter(values []float64) bool {
	for i, v := range values {
		if v != values[0]+float64(i) {
			return false
		}
	}
	return len(values) > 1 && (values[0] == 0 || values[0] == 1)
}

// isSmooth reports whether neighbours differ far less than independent values would, as in a spectrum.
func isSmooth(values []float64) bool {
	var near, far float64
	for i := 1; i < len(values); i++ {
		near += math.Abs(values[i] - values[i-1])
		far += math.Abs(values[i] - values[(i+len(values)/3)%len(values)])
	}
	return near < 0.3*far
}
