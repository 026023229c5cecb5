// Package data reads labelled samples from the files that people have.
//
// A reading is either right or refused: where a file can be read in two ways, the error names the
// candidates and the option that settles it. docs/data.md has the rules.
package data

import (
	"gonum.org/v1/gonum/mat"

	"github.com/lvqgpu/lvqgpu/internal/dataset"
)

// Dataset is a table of samples. Read and FromMatrix make one, and so does a literal. Only X is
// needed: the other fields are nil or empty where the source has no such thing.
//
//	X         Rows      // the features, a row per sample
//	Features  []string  // the name of each column of X
//	Axis      []float64 // the rising position (m/z, wavenumber) of each column of X
//	Units     Units     // what the axis and the values are, as far as the source says
//	Labels    []string  // each sample's class; empty, which means unknown, only under Options.Unlabelled
//	IDs       []string  // each sample's name
//	Groups    []string  // each sample's group of replicates
//	LabelName string    // the name of the column that Labels came from
//	Source    string    // the file, for messages
//	Files     []string  // every file that was read, so that no output replaces one of them
//	Summary   string    // one line on how the source was read, and what was left out
//
// A study keeps together the rows of a group, those of one id if a literal has no Groups, and exact copies among
// wide rows. The field Independent, a bool, turns all that off.
//
// Its methods:
//
//	// Check returns an error for a nil, empty or ragged dataset, and for a field of the wrong length.
//	Check() error
//	// Classes gives the sorted class names, and each sample's index among them, or -1 if it has none.
//	Classes() (names []string, of []int)
//	// Place names sample i for a message: the file, the line or row, and the id where there is one.
//	Place(i int) string
//	// Align gives a view in the columns of a model, matched by axis, else by name, else by position.
//	Align(features []string, axis []float64, count int) (*Dataset, error)
type Dataset = dataset.Dataset

// Units says what the numbers of spectra are, in one vocabulary for all formats. What is not known is empty.
// Spectra whose units differ are refused, in one source and against a model.
//
//	Axis     string // such as "wavenumber", "Raman shift", "wavelength" or "m/z"
//	AxisUnit string // such as "cm-1" or "nm"
//	Quantity string // such as "absorbance", "transmittance", "reflectance" or "intensity"
type Units = dataset.Units

// Rows is a matrix that is read one row at a time, from any number of goroutines:
//
//	// Dims gives the number of samples and of features.
//	Dims() (rows, cols int)
//	// Row copies row i into dst, whose length is the number of features. A missing value is NaN.
//	Row(dst []float64, i int)
type Rows = dataset.Rows

// Matrix is a [][]T with a slice for each sample. It implements Rows.
type Matrix[T float32 | float64] = dataset.Matrix[T]

// FromMatrix makes a dataset of the rows of x, without copying them. The labels may be nil. A nil
// matrix or a wrong number of labels is an error of Check, and so of whatever takes the dataset.
func FromMatrix(x mat.Matrix, labels []string) *Dataset { return dataset.FromMatrix(x, labels) }
