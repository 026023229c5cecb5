package journal

import "slices"

// Shape is the sizes that a study calls for in one of its units.
type Shape struct {
	// Splits is 0 for a unit that is no block of splits.
	Splits                             int
	Cells, Baselines, Samples, Classes int
	// Figures counts a run's figures, and Scores a test row's scores.
	Figures, Scores int
	// Columns has the length of each list of features.
	Columns []int
}

// Within reports whether all indices lie in [0, limit).
func Within[I int | int32](limit int, indices ...I) bool {
	return !slices.ContainsFunc(indices, func(i I) bool { return i < 0 || int(i) >= limit })
}

// Fits reports whether a unit has the shape, so that no index in it is out of range.
func (s Shape) Fits(u *Unit) bool {
	if s.Splits == 0 {
		sameCell := u.Model == nil || u.Model.Cell == u.Chosen
		return u.Splits == nil && u.Relevances == nil && Within(s.Cells, u.Chosen) && sameCell
	}
	for cell, r := range u.Relevances {
		if !Within(s.Cells+s.Baselines+1, cell) || !s.fitsRelevances(r) {
			return false
		}
	}
	misfit := func(split Split) bool { return !s.fitsSplit(split) }
	return len(u.Splits) == s.Splits && !slices.ContainsFunc(u.Splits, misfit)
}

func (s Shape) fitsRelevances(r *Relevances) bool {
	return r != nil && r.Runs >= 1 && Within(len(s.Columns), r.Columns) &&
		len(r.Mean) == s.Columns[r.Columns] && (r.Squares == nil || len(r.Squares) == len(r.Mean))
}

func (s Shape) fitsSplit(split Split) bool {
	for _, r := range split.Runs {
		if r.Failure == "" && !s.fitsRun(r, len(split.Test)) {
			return false
		}
	}
	return len(split.Runs) == s.Cells+s.Baselines && Within(s.Cells, split.Choice) && Within(s.Samples, split.Test...)
}

func (s Shape) fitsRun(r Run, tested int) bool {
	return len(r.Figures) == s.Figures && len(r.Curve)%CurveWidth == 0 &&
		len(r.Predicted) == tested && Within(s.Classes, r.Predicted...) && len(r.Scores) == tested*s.Scores &&
		(r.Placements == nil || len(r.Placements) == tested) && (r.Confidence == nil || len(r.Confidence) == tested)
}
