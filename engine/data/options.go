package data

import (
	"io"

	"github.com/lvqgpu/lvqgpu/internal/dataset"
	"github.com/lvqgpu/lvqgpu/internal/phrase"
	"github.com/lvqgpu/lvqgpu/internal/usage"
)

// Options settles what a file leaves open. The zero value reads a labelled file that is not
// ambiguous. Columns go by name or 1-based number; where samples are in columns, these are rows.
type Options struct {
	// Label is the column of classes. In a .npz or .mat file it names an array, and in a folder a
	// level of subfolders.
	Label string
	// Group is the column that ties replicates together. By default it is one named "group", or one that
	// names the specimen and repeats. NoGroups takes the samples as independent.
	Group string
	// ID is the column that names the samples.
	ID string
	// Ignore lists columns to leave out. A range of numbers such as 2-5 works too. In a folder it
	// lists names or patterns of files.
	Ignore []string
	// Keep lists columns that are features although they look like an id or metadata.
	Keep []string
	// LabelsFile holds the labels where they stand apart: a list or a sample sheet.
	LabelsFile string

	// Sheet picks a workbook's sheet, the array of samples in a .npz or .mat file, the "positive" or
	// "negative" scans of an mzML or mzXML file, or a block of an OPUS file, such as "absorbance".
	Sheet string
	// Layout is "rows" or "columns": where the samples are. By default it is detected.
	Layout string
	// Header is "yes" or "no": whether the columns have names. By default it is detected.
	Header string
	// Decimal is "point" or "comma". By default it is detected.
	Decimal string
	// Encoding names the character set of text without a byte-order mark, such as "windows-1252".
	// The default is UTF-8.
	Encoding string
	// LabelCase is "merge" or "keep": what to do with labels that differ only by case or the like.
	// By default they are an error.
	LabelCase string
	// AxisColumn and ValueColumn hold the positions and the values of a spectrum, where an instrument's
	// text or sheet has more columns than these two.
	AxisColumn, ValueColumn string
	// AxisTitle, such as "m/z" or "wavelength (nm)", and Quantity, such as "absorbance", name the dataset's
	// Units. They replace what the source says.
	AxisTitle, Quantity string

	// Unlabelled makes labels optional, and keeps samples that lack one.
	Unlabelled bool
	// Features, Axis, Count and LabelName describe the model that the samples are for: its columns'
	// names, positions and number, and the label column that it learnt from. They are hints for
	// finding columns. Dataset.Align does the matching.
	Features  []string
	Axis      []float64
	Count     int
	LabelName string
	// Units are that model's. Spectra in others are refused before they are brought onto its axis.
	Units Units

	// Float64 keeps a large table in float64. By default one of over 4M values is held in float32.
	Float64 bool
	// Stdin is what the source "-" reads. By default it is os.Stdin.
	Stdin io.Reader
	// Spell says how a summary spells an option that it mentions, such as "label-case". By default it
	// is the name of the field.
	Spell func(setting string) string
}

// NoGroups is the Group of samples that are independent, although their ids or values repeat.
const NoGroups = "none"

func (o Options) check() error {
	for _, choice := range []struct {
		setting           usage.Name
		given, either, or string
	}{
		{"layout", o.Layout, "rows", "columns"},
		{"header", o.Header, "yes", "no"},
		{"decimal", o.Decimal, "point", "comma"},
		{"label-case", o.LabelCase, "merge", "keep"},
	} {
		switch choice.given {
		case "", "auto", choice.either, choice.or:
		default:
			return usage.Mistakef("%s is %s or %s, not %s", choice.setting, choice.either, choice.or, phrase.Quote(choice.given))
		}
	}
	if o.Axis != nil && (len(o.Axis) == 0 || !dataset.Rises(o.Axis)) {
		return usage.Mistakef("{axis} must be nil, or have finite positions that rise")
	}
	return nil
}
