// Package split parts samples into training and test rows, for validation.
//
// Everything works on whole groups, so that replicates never straddle a split; a row without a
// group is a group of its own. A random result depends on the samples, the seed and its own index
// alone, not on how many results are asked for.
package split

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"github.com/lvqgpu/lvqgpu/internal/memory"
)

// Split holds row numbers, from 0 and sorted. Neither side is empty.
type Split struct{ Train, Test []int }

// TestToTrain gives the ratio of test rows to training rows over all splits, by which a paired
// comparison corrects for their overlap.
func TestToTrain(splits []Split) float64 {
	var test, train int
	for _, s := range splits {
		test += len(s.Test)
		train += len(s.Train)
	}
	return float64(test) / float64(train)
}

// Samples holds the classes and groups of the rows to split. It is safe for concurrent use. Nil and
// the zero value have no rows, and give an error for any split.
type Samples struct {
	class   []int
	groupOf []int
	groups  []group
	// classRows and classGroups count the rows and the groups that each class has.
	classRows, classGroups []int
}

type group struct {
	name string
	rows []int
	// shares has an entry per class in the group, the largest first.
	shares []share
}

type share struct{ class, rows int }

// mostClasses bounds a class index, by which counts are allocated.
const mostClasses = 1 << 24

var errNoSamples = errors.New("there are no samples to split")

// New takes each row's class index and, unless groups is nil, its group ("" for none).
func New(classes []int, groups []string) (*Samples, error) {
	switch {
	case len(classes) == 0:
		return nil, errNoSamples
	case groups != nil && len(groups) != len(classes):
		return nil, fmt.Errorf("%d groups for %d samples", len(groups), len(classes))
	case slices.Min(classes) < 0:
		return nil, fmt.Errorf("the class index %d is negative", slices.Min(classes))
	case slices.Max(classes) >= mostClasses:
		return nil, fmt.Errorf("the class index %d is too large; classes count from 0", slices.Max(classes))
	}
	count := slices.Max(classes) + 1
	s := &Samples{
		class: slices.Clone(classes), groupOf: make([]int, len(classes)),
		classRows: make([]int, count), classGroups: make([]int, count),
	}
	index := map[string]int{}
	for row := range classes {
		name := ""
		if groups != nil {
			name = groups[row]
		}
		g, known := index[name]
		if !known || name == "" {
			g = len(s.groups)
			index[name] = g
			s.groups = append(s.groups, group{name: name})
		}
		s.join(row, g)
	}
	for _, g := range s.groups {
		slices.SortFunc(g.shares, func(a, b share) int { return cmp.Or(b.rows-a.rows, a.class-b.class) })
	}
	return s, nil
}

func (s *Samples) join(row, index int) {
	g, class := &s.groups[index], s.class[row]
	s.groupOf[row] = index
	g.rows = append(g.rows, row)
	i := slices.IndexFunc(g.shares, func(sh share) bool { return sh.class == class })
	if i < 0 {
		i = len(g.shares)
		g.shares = append(g.shares, share{class: class})
		s.classGroups[class]++
	}
	g.shares[i].rows++
	s.classRows[class]++
}

// Groups counts the groups, with each row that has none.
func (s *Samples) Groups() int {
	if s == nil {
		return 0
	}
	return len(s.groups)
}

// GroupOf numbers each row's group, from 0. It gives nil where no group has two rows.
func (s *Samples) GroupOf() []int {
	if s.isEmpty() || !s.grouped() {
		return nil
	}
	return slices.Clone(s.groupOf)
}

func (s *Samples) isEmpty() bool { return s.Groups() == 0 }

func (s *Samples) grouped() bool { return len(s.groups) < len(s.class) }

// units names what is being split, for messages.
func (s *Samples) units() string {
	if s.grouped() {
		return fmt.Sprintf("%d groups", len(s.groups))
	}
	return fmt.Sprintf("%d samples", len(s.groups))
}

// maxEntries bounds the row numbers in one list of splits, to 8 GiB of them. Above fewEntries, so does the memory.
const maxEntries, fewEntries = 1 << 30, 1 << 22

// admit refuses samples that can't be split, and more splits than memory is likely to hold.
func (s *Samples) admit(splits float64) error {
	switch {
	case s.isEmpty():
		return errNoSamples
	case len(s.class) == 1:
		return errors.New("a single sample can't be split into training and test rows")
	case len(s.groups) == 1:
		return fmt.Errorf("all samples are in the group %.60q, which can't be split into training and test rows",
			s.groups[0].name)
	}
	// A split's own slices weigh about as much as 8 rows.
	each, entries := int64(len(s.class)+8), int64(maxEntries)
	if splits*float64(each) > fewEntries {
		entries = min(entries, memory.Budget(0)/16) // half of it
	}
	if most := entries / each; splits > float64(most) {
		return fmt.Errorf("%.0f splits of %d samples are too many to hold; the most is %d", splits, len(s.class), most)
	}
	return nil
}

// cut tests on the groups that are in the given fold, and trains on all others.
func (s *Samples) cut(foldOf []int, fold int) Split {
	tested := 0
	for g, f := range foldOf {
		if f == fold {
			tested += len(s.groups[g].rows)
		}
	}
	out := Split{Train: make([]int, 0, len(s.class)-tested), Test: make([]int, 0, tested)}
	for row, g := range s.groupOf {
		if foldOf[g] == fold {
			out.Test = append(out.Test, row)
		} else {
			out.Train = append(out.Train, row)
		}
	}
	return out
}

// cutAll gives a split for each of the folds 0 … folds-1.
func (s *Samples) cutAll(foldOf []int, folds int) []Split {
	splits := make([]Split, folds)
	for f := range splits {
		splits[f] = s.cut(foldOf, f)
	}
	return splits
}
