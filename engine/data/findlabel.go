package data

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/lvqgpu/lvqgpu/internal/decimal"
)

var errNoLabel = errors.New("found no labels; name their column with --label, or their file with --labels")

// findLabel picks the label where one column alone can be it. Otherwise the error names the candidates.
func (r *roles) findLabel() error {
	candidates := r.where(func(c *column) bool {
		named := isLabelName(c.name) || among(" y ", c.name) && !slices.ContainsFunc(r.columns, func(x *column) bool { return among(" x ", x.name) })
		return c.role == undecided && named && r.mayBeNamedLabel(c)
	})
	if candidates == nil && r.usualLabel != nil && r.usualLabel.role == undecided {
		candidates = []*column{r.usualLabel}
	}
	sure := true
	if candidates == nil {
		candidates, sure = r.labelsByValue()
	}
	// Of several spellings of the same classes, take the one in words.
	slices.SortStableFunc(candidates, func(a, b *column) int { return r.numberedClasses(a) - r.numberedClasses(b) })
	if len(candidates) > 1 {
		first := r.texts(candidates[0])
		candidates = append(candidates[:1], slices.DeleteFunc(candidates[1:], func(c *column) bool { return samePartition(first, r.texts(c)) })...)
	}
	switch {
	case len(candidates) == 0:
		return errNoLabel
	case len(candidates) > 1 || !sure:
		return fmt.Errorf("the label is unclear, with the candidates %s; choose with --label, as in --label %s", r.titles(candidates), candidates[0].spec())
	}
	r.label, candidates[0].role = candidates[0], taken
	return nil
}

func (r *roles) numberedClasses(c *column) int {
	if c.numeric() || decimal.IsNumber(c.texts[0]) {
		return 1
	}
	return 0
}

// mayBeNamedLabel rules out a "label" that names each sample, and a "target" that is a measurement.
func (r *roles) mayBeNamedLabel(c *column) bool {
	if among(" y ", c.name) {
		return r.hasFewClasses(c) || r.classCount(c) > 0 && r.isWhole(c) && !r.mostlyDistinct(c)
	}
	return r.classCount(c) > 0 && (len(r.places) < 20 || !r.mostlyDistinct(c))
}

// classCount counts a column's different labels, or gives 0 if it has none.
func (r *roles) classCount(c *column) int {
	spellings, keys := map[string]bool{}, map[string]bool{}
	for _, text := range r.texts(c) {
		if !spellings[text] && !isUnknown(text) {
			spellings[text], keys[labelKey(text)] = true, true
		}
	}
	return len(keys)
}

func (r *roles) hasFewClasses(c *column) bool {
	n := r.classCount(c)
	return n > 1 && n <= max(2, len(r.places)/5) && r.isWhole(c)
}

// labelsByValue finds the columns that look like classes. A single one is sure to be the label if it
// holds words, has a fitting name, or stands where labels do.
func (r *roles) labelsByValue() (candidates []*column, sure bool) {
	rows := len(r.places)
	var words, lone []*column
	for _, c := range r.open() {
		if c.numeric() && !isGroupName(c.name) {
			continue
		}
		n, known := r.classCount(c), rows-countFunc(r.texts(c), isUnknown)
		switch {
		case isGroupName(c.name):
			if r.hasFewClasses(c) {
				words = append(words, c)
			}
		case 2*known <= rows || isDate(c.texts[0]) || !r.isWhole(c):
		case n > 1 && (2*n <= known || n < known && rows < 10):
			words = append(words, c)
		case n == 1 && rows > 1 && (r.partial || r.o.modelWidth() > 0) || rows <= 4 && !r.o.Unlabelled:
			lone = append(lone, c)
		}
	}
	open := r.where(func(c *column) bool { return c.role != taken })
	atEnd := func(c *column) bool { return c == open[0] || c == open[len(open)-1] }
	placed := func(c *column) bool { return atEnd(c) || r.axis != nil || r.pinned || mayBeLabelName(c.name) }
	codes := r.codeColumns()
	if slices.ContainsFunc(words, atEnd) {
		codes = slices.DeleteFunc(codes, func(c *column) bool { return !placed(c) })
	}
	if words == nil && codes == nil {
		return lone, true
	}
	return slices.Concat(words, codes), words != nil || placed(codes[0])
}

func isDate(text string) bool {
	return text != "" && text[0]-'0' <= 9 && strings.Count(text, "-")+strings.Count(text, "/")+strings.Count(text, ":")+strings.Count(text, ".") >= 2
}

// codeColumns finds the numeric columns that hold a few small whole numbers, each several times.
func (r *roles) codeColumns() []*column {
	numeric := slices.DeleteFunc(r.openNumeric(), func(c *column) bool { return isGroupName(c.name) })
	if r.labelApart || r.axis == nil && !r.pinned && (len(numeric) < 2 || len(numeric) <= r.o.modelWidth()) && !slices.ContainsFunc(r.columns, func(c *column) bool { return c.role == kept }) {
		return nil
	}
	var codes []*column
	var sizes []int
	var even []bool
	for k, c := range numeric {
		counts := r.codeCounts(c)
		rare := countFunc(counts, func(n int) bool { return n == 1 })
		// A tail of rare values marks a count of something, except where labels usually stand.
		tailed := rare > 0 && (len(counts) > 10 || rare > 1 && k > 0) && k < len(numeric)-1
		if len(counts) > 1 && !tailed {
			codes, sizes = append(codes, c), append(sizes, len(counts))
			even = append(even, 2*slices.Min(counts) > slices.Max(counts))
		}
	}
	if 2*len(codes) <= len(numeric) || len(codes) < 3 || r.axis != nil {
		return codes
	}
	// Among scores on a common scale, only far fewer values stand out, or equal shares at the end.
	usual := slices.Sorted(slices.Values(sizes))[len(sizes)/2]
	var few []*column
	for k, c := range codes {
		if 2*sizes[k] <= usual || c == numeric[len(numeric)-1] && slices.Index(even, true) == k {
			few = append(few, c)
		}
	}
	return few
}

// codeCounts gives the sizes of the classes that a column's numbers could stand for, or nil.
func (r *roles) codeCounts(c *column) []int {
	const lowest, highest = -1, 200
	var counts [highest - lowest + 1]int
	if !r.all(c, func(v float64) bool {
		if decimal.IsWhole(v) && v >= lowest && v <= highest {
			counts[int(v)-lowest]++
			return true
		}
		return math.IsNaN(v)
	}) {
		return nil
	}
	used := slices.DeleteFunc(indices(len(counts)), func(k int) bool { return counts[k] == 0 })
	n, rows := len(used), len(r.places)
	if n == 0 || used[n-1]-used[0] > 2*n || used[0]+lowest > 3 || 2*n > rows || 4*n > rows && rows > 12 || 50*slices.Max(counts[:]) > 49*rows {
		return nil
	}
	return pick(counts[:], used)
}
