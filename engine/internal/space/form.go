package space

// Form is all that a run's program depends on in its space.
type Form struct {
	// Columns are the table's. Rank and Drifts are as in a Space.
	Columns, Rank, Drifts int
	// Reduced is as in a Space. HasReference and Defers say that its Reference and its Deferred are set.
	Reduced, HasReference, Defers bool
}

// Form describes a space that has its table.
func (s *Space) Form() Form {
	return Form{s.Table.Cols, s.Rank, s.Drifts, s.Reduced(), s.Reference != nil, s.Deferred != nil}
}

// LikelyForm guesses the Form of a space without drifts from its size alone.
func (r Recipe) LikelyForm(fitted, features int) Form {
	f := Form{
		Columns: features, Rank: r.MostRank(fitted, features),
		Reduced: r.Reduce && r.InSpan(fitted, features), Defers: r.Defers(fitted, features),
	}
	if f.Reduced {
		f.Columns = paddedWidth(f.Rank)
	}
	return f
}
