package roles

import (
	"hash/maphash"
	"slices"
	"strings"

	"github.com/lvqgpu/lvqgpu/engine/data/internal/lexicon"
	"github.com/lvqgpu/lvqgpu/engine/data/internal/seq"
	"github.com/lvqgpu/lvqgpu/engine/data/internal/table"
	"github.com/lvqgpu/lvqgpu/internal/phrase"
	"github.com/lvqgpu/lvqgpu/internal/usage"
)

// Description is a column that says something of each sample, and so may name its specimen.
type Description struct {
	Column *table.Column
	Title  string
	// Cells has each sample's.
	Cells []string
	// isID is set for a column that the user has named as the id, or that is one but for a few repeats.
	isID bool
	// mayBeFeature is set for numbers that are a feature unless they name specimens.
	mayBeFeature bool
}

// Descriptions gives the table's columns that may name specimens. It comes between MarkRest and ChooseFeatures.
func (r *Roles) Descriptions() (all []Description) {
	outliers := r.wholeAmongFractions()
	for _, c := range r.Columns {
		rank, offered := r.offered[c]
		mayBeFeature := c.Role == table.Undecided && c.Numeric() && !r.featuresKnown()
		switch {
		case c != r.ID && !offered && c.Role != table.Undecided:
		case mayBeFeature && !slices.Contains(outliers, c) && hintOf(c.Name) <= circumstance:
		case c.Numeric() && c.Role == table.Undecided && !r.isWhole(c) && hintOf(c.Name) < sample:
		default:
			isID := c == r.ID && !offered || rank > rowNumber && r.mostlyDistinct(c)
			all = append(all, Description{c, r.Title(c), r.Texts(c), isID, mayBeFeature})
		}
	}
	return all
}

// wholeAmongFractions gives the columns of whole numbers at the ends of many that have fractions.
func (r *Roles) wholeAmongFractions() []*table.Column {
	const atEnd, fewest = 3, 10
	numeric := r.undecidedNumeric()
	if len(numeric) < fewest {
		return nil
	}
	inner := seq.Head(numeric[atEnd:len(numeric)-atEnd], 100)
	if 10*seq.Count(inner, r.isWhole) > len(inner) {
		return nil
	}
	return slices.Concat(numeric[:atEnd], numeric[len(numeric)-atEnd:])
}

// TakeAsGroup makes a column that was found to name specimens the group.
func (r *Roles) TakeAsGroup(c *table.Column) {
	r.Group = take(c)
	for k := range r.leftOut {
		r.leftOut[k].titles = slices.DeleteFunc(r.leftOut[k].titles, func(title string) bool { return title == r.Title(c) })
	}
	r.leftOut = slices.DeleteFunc(r.leftOut, func(l leftOut) bool { return len(l.titles) == 0 })
}

// SpecimensIn gives each cell in the first spelling of its name, or empty if it has none.
func SpecimensIn(cells []string) []string {
	names, firstSpelling := make([]string, len(cells)), map[string]string{}
	for i, cell := range cells {
		if lexicon.IsMissing(cell) {
			continue
		}
		key := lexicon.LabelKey(cell)
		if firstSpelling[key] == "" {
			firstSpelling[key] = lexicon.Unescaped(cell)
		}
		names[i] = firstSpelling[key]
	}
	return names
}

// FindSpecimens gives the description that names a specimen in several rows, or nil. Where that is in doubt,
// the error asks. The labels may be nil, and so may the groups that are known already.
func FindSpecimens(all []Description, labels, groups []string) (*Description, error) {
	var sure, doubtful []candidate
	for _, d := range all {
		if hintOf(d.Column.Name) == circumstance || !mayRepeat(d.Cells) {
			continue
		}
		c := newCandidate(d)
		if groups != nil && c.liesWithin(groups) {
			continue
		}
		switch c.judge(labels) {
		case surely:
			sure = append(sure, c)
		case perhaps:
			doubtful = append(doubtful, c)
		}
	}
	// What else repeats with a specimen, such as its weight, is no rival.
	if groups == nil && !slices.ContainsFunc(sure, candidate.repeatsOften) {
		sure = append(sure, doubtful...)
	}
	rivals := withoutEchoes(sure)
	switch {
	case len(rivals) == 0:
		return nil, nil
	case len(rivals) == 1 && groups == nil && rivals[0].judge(labels) == surely:
		return &rivals[0].Description, nil
	}
	var titles []string
	for _, c := range rivals {
		titles = append(titles, c.Title)
	}
	across := ""
	if groups != nil {
		across = " across the groups"
	}
	return nil, usage.Errorf("rows may be replicates, since values repeat%s in %s; name the specimen's column, "+
		"as in {group} %s, or use {group} none", across, phrase.List(titles), rivals[0].Column.Spec())
}

// mayRepeat is a quick test, which spares a long column of ids the rest.
func mayRepeat(cells []string) bool {
	seed, hashes := maphash.MakeSeed(), make([]uint64, len(cells))
	for i, cell := range cells {
		hashes[i] = maphash.String(seed, strings.ToLower(cell))
	}
	slices.Sort(hashes)
	return len(slices.Compact(hashes)) < len(cells)
}

// withoutEchoes drops each candidate that adds nothing to another: it ties the same rows, or just a few of them.
func withoutEchoes(all []candidate) (rivals []candidate) {
	slices.SortStableFunc(all, func(a, b candidate) int { return b.repeats - a.repeats })
	for _, c := range all {
		echoes := func(other candidate) bool {
			return (c.repeats == other.repeats || !c.repeatsOften()) && c.liesWithin(other.names)
		}
		if !slices.ContainsFunc(rivals, echoes) {
			rivals = append(rivals, c)
		}
	}
	return rivals
}

// candidate is a description with what its cells show.
type candidate struct {
	Description
	// names is empty for a sample that has none.
	names []string
	// distinct counts the names, and repeats the samples that have an earlier one's.
	distinct, repeats int
}

func newCandidate(d Description) candidate {
	c := candidate{Description: d, names: SpecimensIn(d.Cells)}
	c.distinct = seq.Distinct(c.names)
	c.repeats = seq.Count(c.names, func(name string) bool { return name != "" }) - c.distinct
	return c
}

func (c candidate) repeatsOften() bool { return 5*c.repeats > len(c.names) }

// liesWithin reports whether samples of one name always have one group.
func (c candidate) liesWithin(groups []string) bool {
	groupOf := map[string]string{}
	for i, name := range c.names {
		if group, seen := groupOf[name]; seen && name != "" && (group != groups[i] || group == "") {
			return false
		}
		groupOf[name] = groups[i]
	}
	return true
}

// certainty is how sure it is that a column names specimens.
type certainty int

const (
	hardly certainty = iota
	perhaps
	surely
)

func (c candidate) judge(labels []string) certainty {
	const fewestSpecimens = 4
	hint := hintOf(c.Column.Name)
	if c.repeats == 0 || c.distinct < 2 || sameClasses(labels, c.names) {
		return hardly
	}
	if c.mayBeFeature {
		hint = min(hint, thing)
	}
	several := c.distinct >= fewestSpecimens
	smallSets := c.distinct*c.distinct >= c.distinct+c.repeats
	nested := several && c.distinct > seq.Distinct(labels) && c.liesWithinClasses(labels)
	switch {
	case hint == individual && several, hint >= thing && nested, hint == sample && several && smallSets:
		return surely
	case hint == noHint && lexicon.IsDate(c.names[0]):
		return hardly
	case c.isID && several:
		return surely
	case hint >= sample, nested && c.repeatsOften() && c.distinct >= 3*seq.Distinct(labels):
		return perhaps
	}
	return hardly
}

// liesWithinClasses reports whether samples of one name are of one class, far more often than by chance.
func (c candidate) liesWithinClasses(labels []string) bool {
	sizes, classOf := map[string]int{}, map[string]string{}
	labelled, largest, repeats, strays := 0, 0, 0, 0
	for i, label := range labels {
		name := c.names[i]
		if name == "" || label == "" {
			continue
		}
		labelled++
		sizes[label]++
		largest = max(largest, sizes[label])
		class, seen := classOf[name]
		classOf[name] = label
		if seen {
			repeats++
		}
		if seen && class != label {
			strays++
		}
	}
	// In a file that is sorted by class, a name that is in every class strays only once in each.
	byChance := float64(min(repeats, 2*len(classOf))) * (1 - float64(largest)/float64(labelled))
	return byChance >= 3 && 4*float64(strays) <= byChance
}
