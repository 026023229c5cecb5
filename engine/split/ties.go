package split

import (
	"fmt"
	"math"
	"slices"
	"strconv"

	"github.com/lvqgpu/lvqgpu/internal/dataset"
)

// Ties says which rows of a dataset are replicates, and must stay on one side of a split.
type Ties struct {
	// Groups is for New. It has the dataset's groups, joined wherever a row is a copy of another.
	Groups []string
	// Duplicates counts the rows that equal an earlier one. Copies counts those of them that chance doesn't
	// explain, and that no group had tied to it.
	Duplicates, Copies int
}

// TiesOf finds the replicates of a dataset: its Groups, or for want of those the rows that share an id, and the
// exact copies among wide rows. An Independent dataset has none. It is an error if a reader could not tell which
// column names the specimens.
func TiesOf(d *dataset.Dataset) (Ties, error) {
	if err := d.Check(); err != nil {
		return Ties{}, err
	}
	first := firstEqual(d.X)
	ties := Ties{Duplicates: countRepeats(first)}
	if d.Independent {
		return ties, nil
	}
	origin := dataset.OriginOf(d)
	ties.Groups = d.Groups
	answered := d.Groups != nil && !origin.HadGroups // by a caller who has set them since
	if origin.GroupsInDoubt != nil && !answered {
		return Ties{}, fmt.Errorf("%s: %w", d.Source, origin.GroupsInDoubt)
	}
	if d.Groups == nil && !origin.Read && nameSpecimens(d) { // a reader has judged its ids
		ties.Groups = d.IDs
	}
	if ties.Duplicates > 0 {
		ties.joinCopies(d.X, first)
	}
	return ties, nil
}

// nameSpecimens reports whether a dataset has more different ids than classes, so that they are no labels.
func nameSpecimens(d *dataset.Dataset) bool {
	classes, _ := d.Classes()
	return len(slices.Compact(slices.Sorted(slices.Values(d.IDs)))) > max(len(classes), 1)
}

// joinCopies puts each copy in the group of the first row that it equals.
func (t *Ties) joinCopies(x dataset.Rows, first []int) {
	sets, firstOf := newForest(len(first)), map[string]int{}
	for row, name := range t.Groups {
		if earlier, seen := firstOf[name]; seen && name != "" {
			sets.join(earlier, row)
		} else {
			firstOf[name] = row
		}
	}
	chance := newCoincidence(x, first)
	for row, earlier := range first {
		if sets.root(row) != sets.root(earlier) && !chance.explains(earlier) {
			sets.join(earlier, row)
			t.Copies++
		}
	}
	if t.Copies == 0 {
		return
	}
	t.Groups = make([]string, len(first))
	for row := range t.Groups {
		t.Groups[row] = "of sample " + strconv.Itoa(sets.root(row)+1)
	}
}

// forest has each row's parent. Rows with one root are a set.
type forest []int

func newForest(rows int) forest {
	f := make(forest, rows)
	for row := range f {
		f[row] = row
	}
	return f
}

func (f forest) root(row int) int {
	for f[row] != row {
		f[row] = f[f[row]]
		row = f[row]
	}
	return row
}

func (f forest) join(a, b int) {
	a, b = f.root(a), f.root(b)
	f[max(a, b)] = min(a, b)
}

// coincidence tells whether different samples could have a row's values, by how common each is in its column.
type coincidence struct {
	x dataset.Rows
	// others are some rows that all differ.
	others dataset.Matrix[float64]
	values []float64
}

func newCoincidence(x dataset.Rows, first []int) coincidence {
	const mostOthers = 64
	distinct := slices.Compact(slices.Sorted(slices.Values(first)))
	_, cols := x.Dims()
	c := coincidence{x, dataset.NewMatrix[float64](min(len(distinct), mostOthers), cols), make([]float64, cols)}
	for k, other := range c.others {
		x.Row(other, distinct[k*len(distinct)/len(c.others)])
	}
	return c
}

func (c coincidence) explains(row int) bool {
	// Columns are far from independent, so the odds must be long, and a narrow table never gives them.
	const fewestColumns, unlikely = 10, 1e-6
	rows, cols := c.x.Dims()
	if cols < fewestColumns {
		return true
	}
	c.x.Row(c.values, row)
	expected := float64(rows) // rows that agree with it so far
	for j, v := range c.values {
		alike := 0
		for _, other := range c.others {
			if other[j] == v || math.IsNaN(v) {
				alike++
			}
		}
		expected *= float64(max(alike, 1)) / float64(len(c.others))
		if expected < unlikely {
			return false
		}
	}
	return true
}

// Separate takes out of a split's training rows those that share a group with one of its test rows.
func (s *Samples) Separate(given Split) Split {
	tested := make([]bool, len(s.groups))
	for _, row := range given.Test {
		tested[s.groupOf[row]] = true
	}
	train := slices.DeleteFunc(slices.Clone(given.Train), func(row int) bool { return tested[s.groupOf[row]] })
	return Split{train, given.Test}
}
