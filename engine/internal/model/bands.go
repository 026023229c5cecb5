package model

import "slices"

// Band is a stretch of a spectrum, or one feature of a table, with the evidence that it tells the classes apart.
// All of that is of the model's Columns, so after its Steps.
type Band struct {
	// First and Last are the columns that it reaches from and to, counted from 0.
	First int `json:"first"`
	Last  int `json:"last"`
	// From and To are their places on the axis, or without one their numbers from 1.
	From float64 `json:"from"`
	To   float64 `json:"to"`
	// Feature is the column's name, if the band is one column that has a name and no axis.
	Feature string `json:"feature,omitempty"`
	// Alone is its balanced accuracy on held-out rows. As the best of many it is optimistic, the more so if
	// it is not Supported.
	Alone float64 `json:"alone"`
	// Recurrence is the share of the folds whose training rows found it again.
	Recurrence float64 `json:"recurrence"`
	// Peak is the place in it where the classes' means differ most. There the class Higher lies above the class
	// Lower by Effect standard deviations within the classes.
	Peak   float64 `json:"peak"`
	Higher string  `json:"higher"`
	Lower  string  `json:"lower"`
	Effect float64 `json:"effect"`
	// P is the share of shuffles of the labels in which any band stood out as much. Supported says that it is at
	// most 0.01.
	P         float64 `json:"p"`
	Supported bool    `json:"supported"`
}

// bandsFit requires bands within the columns that don't overlap.
func (m *Model) bandsFit() bool {
	taken := make([]bool, m.Columns.Count)
	for _, b := range m.Bands {
		if b.First < 0 || b.Last < b.First || b.Last >= len(taken) || slices.Contains(taken[b.First:b.Last+1], true) {
			return false
		}
		for j := b.First; j <= b.Last; j++ {
			taken[j] = true
		}
	}
	return true
}
