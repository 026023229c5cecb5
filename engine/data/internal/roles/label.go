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

// ErrNoLabel is the error of a table in which no column can be the label.
var ErrNoLabel = usage.Errorf("found no labels; name their column with {label}, or their file with {labels}")

// FindLabel picks the label where one column alone can be it. Otherwise the error names the candidates.
func (r *Roles) FindLabel() error {
	candidates, sure := r.Where(r.isNamedLabel), true
	if candidates == nil && r.UsualLabel != nil && r.UsualLabel.Role == table.Undecided {
		candidates = []*table.Column{r.UsualLabel}
	}
	if candidates == nil {
		candidates, sure = r.labelsByValue()
	}
	if len(candidates) == 0 {
		return ErrNoLabel
	}
	candidates = r.withoutRespellings(candidates)
	if len(candidates) > 1 || !sure {
		return usage.Errorf("the label is unclear, with the candidates %s; choose with {label}, as in {label} %s",
			r.Titles(candidates), candidates[0].Spec())
	}
	r.Label = take(candidates[0])
	return nil
}

// withoutRespellings puts words before numbers, and drops the columns that have the classes of the first.
func (r *Roles) withoutRespellings(candidates []*table.Column) []*table.Column {
	if len(candidates) == 1 {
		return candidates
	}
	var words, numbers []*table.Column
	for _, c := range candidates {
		if c.Numeric() || decimal.IsNumber(c.Texts[0]) {
			numbers = append(numbers, c)
		} else {
			words = append(words, c)
		}
	}
	ordered := slices.Concat(words, numbers)
	first := r.Texts(ordered[0])
	others := slices.DeleteFunc(ordered[1:], func(c *table.Column) bool { return sameClasses(first, r.Texts(c)) })
	return append(ordered[:1], others...)
}

// isNamedLabel goes by a column's name, but rules out a "label" that names each sample, a "target"
// that is a measurement, and a "y" beside an "x".
func (r *Roles) isNamedLabel(c *table.Column) bool {
	isX := func(c *table.Column) bool { return lexicon.IsOneOf(c.Name, "x") }
	switch {
	case c.Role != table.Undecided:
		return false
	case lexicon.IsLabelName(c.Name):
		return r.classCount(c) > 0 && (r.Rows() < 20 || !r.mostlyDistinct(c))
	case lexicon.IsOneOf(c.Name, "y") && !slices.ContainsFunc(r.Columns, isX):
		return r.hasFewClasses(c) || r.classCount(c) > 0 && r.isWhole(c) && !r.mostlyDistinct(c)
	}
	return false
}

// classCount counts a column's different labels.
func (r *Roles) classCount(c *table.Column) int {
	spellings, keys := map[string]bool{}, map[string]bool{}
	for _, text := range r.Texts(c) {
		if !spellings[text] && !lexicon.IsUnknown(text) {
			spellings[text] = true
			keys[lexicon.LabelKey(text)] = true
		}
	}
	return len(keys)
}

func (r *Roles) hasFewClasses(c *table.Column) bool {
	n := r.classCount(c)
	return n > 1 && n <= max(2, r.Rows()/5) && r.isWhole(c)
}

// labelsByValue finds the columns that look like classes. A single one is sure to be the label if it
// holds words, has a fitting name, or stands where labels do.
func (r *Roles) labelsByValue() (candidates []*table.Column, sure bool) {
	words, lastResort := r.wordColumns()
	codes := r.codeColumns()
	free := r.Where(func(c *table.Column) bool { return c.Role != table.Taken })
	atEnd := func(c *table.Column) bool { return c == free[0] || c == free[len(free)-1] }
	likely := func(c *table.Column) bool { return atEnd(c) || r.featuresKnown() || lexicon.MayBeLabelName(c.Name) }
	if slices.ContainsFunc(words, atEnd) {
		codes = slices.DeleteFunc(codes, func(c *table.Column) bool { return !likely(c) })
	}
	if words == nil && codes == nil {
		return lastResort, true
	}
	return slices.Concat(words, codes), words != nil || likely(codes[0])
}

// wordColumns finds the columns of words that recur. As a last resort it gives those that could be
// the labels of very few samples, or of some that are all of one class.
func (r *Roles) wordColumns() (recurring, lastResort []*table.Column) {
	rows := r.Rows()
	oneClassWillDo := rows > 1 && (r.Partial || r.o.ModelWidth() > 0)
	for _, c := range r.undecided() {
		if lexicon.IsGroupName(c.Name) {
			if r.hasFewClasses(c) {
				recurring = append(recurring, c)
			}
			continue
		}
		if c.Numeric() {
			continue
		}
		classes, known := r.classCount(c), rows-seq.Count(c.Texts, lexicon.IsUnknown)
		switch {
		case 2*known <= rows || lexicon.IsDate(c.Texts[0]) || !r.isWhole(c):
		case classes > 1 && (2*classes <= known || classes < known && rows < 10):
			recurring = append(recurring, c)
		case classes == 1 && oneClassWillDo || rows <= 4 && !r.o.Unlabelled:
			lastResort = append(lastResort, c)
		}
	}
	return recurring, lastResort
}

// codeColumns finds the numeric columns that hold a few small whole numbers, each several times.
func (r *Roles) codeColumns() []*table.Column {
	numeric := slices.DeleteFunc(r.undecidedNumeric(), func(c *table.Column) bool { return lexicon.IsGroupName(c.Name) })
	anyKept := slices.ContainsFunc(r.Columns, func(c *table.Column) bool { return c.Role == table.Kept })
	allAreFeatures := !r.featuresKnown() && !anyKept && (len(numeric) < 2 || len(numeric) <= r.o.ModelWidth())
	if r.LabelApart || allAreFeatures {
		return nil
	}
	var codes []*table.Column
	var classes []int
	var balanced []bool
	for k, c := range numeric {
		sizes := r.classSizes(c)
		rare := seq.Count(sizes, func(n int) bool { return n == 1 })
		// A tail of rare values marks a count of something, except where labels usually stand.
		hasTail := rare > 0 && (len(sizes) > 10 || rare > 1 && k > 0) && k < len(numeric)-1
		if len(sizes) > 1 && !hasTail {
			codes = append(codes, c)
			classes = append(classes, len(sizes))
			balanced = append(balanced, 2*slices.Min(sizes) > slices.Max(sizes))
		}
	}
	if 2*len(codes) <= len(numeric) || len(codes) < 3 || r.Axis != nil {
		return codes
	}
	// Among scores on a common scale, only far fewer values stand out, or equal shares at the end.
	usual := slices.Sorted(slices.Values(classes))[len(classes)/2]
	var outstanding []*table.Column
	for k, c := range codes {
		if 2*classes[k] <= usual || c == numeric[len(numeric)-1] && slices.Index(balanced, true) == k {
			outstanding = append(outstanding, c)
		}
	}
	return outstanding
}

// classSizes gives the sizes of the classes that a column's numbers could stand for, or nil.
func (r *Roles) classSizes(c *table.Column) []int {
	const lowest, highest = -1, 200
	var counts [highest - lowest + 1]int
	rows := r.Rows()
	for i := range rows {
		if v := r.Value(i, c); decimal.IsWhole(v) && v >= lowest && v <= highest {
			counts[int(v)-lowest]++
		} else if !math.IsNaN(v) {
			return nil
		}
	}
	used := slices.DeleteFunc(seq.From(0, len(counts)), func(k int) bool { return counts[k] == 0 })
	n := len(used)
	if n == 0 {
		return nil
	}
	scattered := used[n-1]-used[0] > 2*n || used[0]+lowest > 3
	tooMany := 2*n > rows || 4*n > rows && rows > 12
	nearlyConstant := 50*slices.Max(counts[:]) > 49*rows
	if scattered || tooMany || nearlyConstant {
		return nil
	}
	return seq.Pick(counts[:], used)
}
