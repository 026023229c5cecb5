package study

import "slices"

// What is read from a folder is checked here, so that no index in it can be out of range.

func within(limit int, indices ...int) bool {
	return !slices.ContainsFunc(indices, func(i int) bool { return i < 0 || i >= limit })
}

// sized reports whether an optional list has n entries.
func sized[T any](list []T, n int) bool { return list == nil || len(list) == n }

func (d *Design) sound() bool {
	classes := len(d.Data.Classes)
	return len(d.Settings) > 0 && within(mostSplits, d.Splits.Count-1, d.Permutations) && slices.Contains(criteria, d.SelectBy) &&
		within(classes, d.Data.Positive) && within(classes, d.Data.ClassOf...) &&
		len(d.Data.ClassOf) == d.Data.Samples && sized(d.Data.IDs, d.Data.Samples) &&
		!slices.ContainsFunc(d.Columns, func(c Columns) bool { return !sized(c.Names, c.Count) || !sized(c.Axis, c.Count) })
}

func (d *Design) soundOutcome(o *Outcome) bool {
	classes, r := len(d.Data.Classes), o.Relevances
	return len(o.PerSplit) == d.Splits.Count && sized(o.Tested, d.Data.Samples) && len(o.Wrong) == len(o.Tested) &&
		sized(o.Confusion, classes) && !slices.ContainsFunc(o.Confusion, func(row []int) bool { return len(row) != classes }) &&
		!slices.ContainsFunc(o.ROC, func(c ClassROC) bool { return !within(classes, c.Class) }) &&
		(r == nil || within(len(d.Columns), r.Columns) && len(r.Mean) == d.Columns[r.Columns].Count && sized(r.SD, len(r.Mean)))
}

func (r *Result) sound() bool {
	cells, n := len(r.Settings), r.Nested
	return r.Design.sound() && len(r.Configs) == cells && within(cells, r.Best) &&
		!slices.ContainsFunc(r.Configs, func(c Cell) bool { return !r.soundOutcome(&c.Outcome) }) &&
		!slices.ContainsFunc(r.Pairs, func(p Pair) bool { return !within(cells, p.First, p.Second) }) &&
		(n == nil || r.soundOutcome(&n.Outcome) && within(cells, n.Chosen) && within(cells, n.Choices...)) &&
		(r.Model == nil || within(cells, r.Model.Cell))
}
