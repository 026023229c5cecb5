package study

import (
	"slices"

	"github.com/lvqgpu/lvqgpu/engine/study/internal/journal"
)

// What is read from a folder is checked here, so that no index in it can be out of range.

// sized reports whether an optional list has n entries.
func sized[T any](list []T, n int) bool { return list == nil || len(list) == n }

// all reports whether every entry of a list passes a test.
func all[T any](list []T, passes func(T) bool) bool {
	return !slices.ContainsFunc(list, func(entry T) bool { return !passes(entry) })
}

func (d Data) sound() bool {
	return (d.Positive == NoClass || journal.Within(len(d.Classes), int(d.Positive))) &&
		journal.Within(len(d.Classes), d.ClassOf...) && len(d.ClassOf) == d.Samples && sized(d.IDs, d.Samples) &&
		sized(d.GroupOf, d.Samples) && journal.Within(d.Samples, d.GroupOf...)
}

func (d *Design) sound() bool {
	return len(d.Settings) > 0 && d.Data.sound() && slices.Contains(criteria, d.SelectBy) &&
		journal.Within(mostSplits, d.Splits.Count-1, d.Permutations) &&
		all(d.Columns, func(c Columns) bool { return sized(c.Names, c.Count) && sized(c.Axis, c.Count) })
}

func (d *Design) soundRelevances(r *Relevances) bool {
	return r == nil ||
		journal.Within(len(d.Columns), r.Columns) && len(r.Mean) == d.Columns[r.Columns].Count && sized(r.SD, len(r.Mean))
}

func (d *Design) soundOutcome(o *Outcome) bool {
	classes := len(d.Data.Classes)
	return len(o.PerSplit) == d.Splits.Count && d.soundRelevances(o.Relevances) &&
		sized(o.Tested, d.Data.Samples) && len(o.Wrong) == len(o.Tested) &&
		sized(o.TakenFor, d.Data.Samples) &&
		all(o.TakenFor, func(c Class) bool { return c == NoClass || journal.Within(classes, int(c)) }) &&
		sized(o.Confusion, classes) && (o.Calibration == nil || journal.Within(classes+1, o.Calibration.Class+1)) &&
		all(o.ROC, func(c ClassROC) bool { return journal.Within(classes, c.Class) })
}

func (r *Result) sound() bool {
	n := r.Nested
	areCells := func(cells ...int) bool { return journal.Within(r.cells(), cells...) }
	return r.Design.sound() && len(r.Configs) == r.cells() && areCells(r.Best) &&
		all(r.Configs, func(c Cell) bool { return r.soundOutcome(&c.Outcome) }) &&
		len(r.Baselines) == len(r.BaselineNames) &&
		all(r.Baselines, func(b Baseline) bool { return r.soundOutcome(&b.Outcome) }) &&
		all(r.Pairs, func(p Pair) bool { return areCells(p.First, p.Second) }) &&
		(n == nil || r.soundOutcome(&n.Outcome) && areCells(n.Chosen) && areCells(n.Choices...)) &&
		(r.Model == nil || areCells(r.Model.Cell))
}
