// Package dataset holds samples in memory, and matches their columns to a model's. It reads no
// files: engine/data does, and offers these types to users under its own name.
package dataset

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/lvqgpu/lvqgpu/internal/decimal"
	"github.com/lvqgpu/lvqgpu/internal/phrase"
)

// Dataset is a table of samples. Optional fields are nil where the source has no such thing.
type Dataset struct {
	// X holds the features, a row per sample.
	X Rows
	// Features names the columns of X. Optional.
	Features []string
	// Axis is the rising position (m/z, wavenumber) of each column of X. Optional.
	Axis []float64
	// Units says what the axis and the values are, as far as that is known.
	Units Units
	// Labels, IDs and Groups have an entry per sample. Each is optional. An empty label means unknown.
	Labels, IDs, Groups []string
	// Independent takes the samples as unrelated, although groups, ids or rows repeat.
	Independent bool
	// LabelName is the name of the column that Labels came from, if it had one.
	LabelName string
	// Source names the file, for messages.
	Source string
	// Files lists every file that was read, so that no output replaces one of them.
	Files []string
	// Summary says in one line how the source was read, and what was left out.
	Summary string

	origin Origin
}

// Origin says where each sample of a dataset stands in its source.
type Origin struct {
	// Numbers has each sample's number in the file, counted in Unit, such as "line".
	Unit    string
	Numbers []int
	// Paths has each sample's own file instead, where the source is a folder.
	Paths []string
	// Read is set where a reader made the dataset, and not the caller.
	Read bool
	// Order is that of the axis in the source.
	Order Order
	// GroupsFound is set where the groups are a column that repeats, and that nobody named as the group.
	// GroupsInDoubt asks which column names the specimens, where the reader can't tell, and HadGroups says
	// whether it gave some all the same.
	GroupsFound, HadGroups bool
	GroupsInDoubt          error
}

// OriginOf gives a dataset's origin for a reader to fill. It is no method, so that users don't see it.
func OriginOf(d *Dataset) *Origin { return &d.origin }

// NamedGroups gives the groups that the user has called so, or nil.
func NamedGroups(d *Dataset) []string {
	if d.Independent || d.origin.GroupsFound {
		return nil
	}
	return d.Groups
}

// Of says where in its source sample i stands: its own file, or its line or row.
func (o *Origin) Of(i int) string {
	switch {
	case i < len(o.Paths):
		return o.Paths[i]
	case i < len(o.Numbers):
		return fmt.Sprintf("%s %d", o.Unit, o.Numbers[i])
	}
	return fmt.Sprintf("row %d", i+1)
}

// Place names sample i for a message: the file, the line or row, and the id where there is one.
func (d *Dataset) Place(i int) string {
	if d == nil || i < 0 {
		return fmt.Sprintf("row %d", i+1)
	}
	place := d.origin.Of(i)
	if i < len(d.origin.Paths) {
		return place
	}
	if d.Source != "" {
		place = d.Source + ", " + place
	}
	if i < len(d.IDs) && d.IDs[i] != "" {
		place += fmt.Sprintf(" (id %s)", phrase.Printable(d.IDs[i]))
	}
	return place
}

// Classes gives the sorted class names, in numeric order where all are numbers, and each sample's
// index among them. A sample whose label is unknown has index -1.
func (d *Dataset) Classes() (names []string, of []int) {
	if d == nil || d.Labels == nil {
		return nil, nil
	}
	values := map[string]float64{}
	allNumbers := true
	for _, label := range d.Labels {
		if _, seen := values[label]; seen || label == "" {
			continue
		}
		value, isNumber := decimal.Parse(label, '.')
		values[label] = value
		allNumbers = allNumbers && isNumber
		names = append(names, label)
	}
	slices.Sort(names)
	if allNumbers {
		slices.SortStableFunc(names, func(a, b string) int { return cmp.Compare(values[a], values[b]) })
	}
	index := map[string]int{"": -1}
	for k, name := range names {
		index[name] = k
	}
	of = make([]int, len(d.Labels))
	for i, label := range d.Labels {
		of[i] = index[label]
	}
	return names, of
}
