package dataset

// Subset gives a view of some rows of d. It is no method, so that users don't see it.
func Subset(d *Dataset, rows []int) *Dataset {
	part := *d
	part.X = pickedRows{d.X, rows}
	part.Labels, part.IDs, part.Groups = Pick(d.Labels, rows), Pick(d.IDs, rows), Pick(d.Groups, rows)
	samples, _ := d.X.Dims()
	switch origin := &part.origin; {
	case len(origin.Paths) == samples:
		origin.Paths = Pick(origin.Paths, rows)
	case len(origin.Numbers) == samples:
		origin.Numbers = Pick(origin.Numbers, rows)
	default:
		origin.Unit, origin.Paths, origin.Numbers = "row", nil, make([]int, len(rows))
		for i, row := range rows {
			origin.Numbers[i] = row + 1
		}
	}
	return &part
}

// Pick gives the items at some rows, or nil if either is nil.
func Pick[E any](items []E, rows []int) []E {
	if items == nil || rows == nil {
		return nil
	}
	picked := make([]E, len(rows))
	for i, row := range rows {
		picked[i] = items[row]
	}
	return picked
}

type pickedRows struct {
	source Rows
	rows   []int
}

func (p pickedRows) Dims() (rows, cols int) {
	_, cols = p.source.Dims()
	return len(p.rows), cols
}

func (p pickedRows) Row(dst []float64, i int) { p.source.Row(dst, p.rows[i]) }
