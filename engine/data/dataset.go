// Package data reads labelled samples from the files that people have.
package data

// Dataset is a table of samples. Optional fields are nil where the source has no such thing.
type Dataset struct {
	// X holds the features, a row per sample.
	X Rows
	// Features names the columns of X. Optional.
	Features []string
	// Axis is the rising position (m/z, wavenumber) of each column of X. Optional.
	Axis []float64
	// Labels, IDs and Groups have an entry per sample. Each is optional.
	Labels, IDs, Groups []string
	// Source names the file, for messages.
	Source string
	// Summary says in one line how the source was read, and what was left out.
	Summary string
}
