package data

import (
	"fmt"
	"io"

	"github.com/lvqgpu/lvqgpu/internal/phrase"
)

// Options settles what a file leaves open. The zero value reads a labelled file that is not
// ambiguous. Columns go by name or 1-based number; where samples are in columns, these are rows.
type Options struct {
	// Label (--label) holds the classes. In a .npz or .mat file it names an array.
	Label string
	// Group (--group) ties replicates together. By default it is a column named "group".
	Group string
	// ID (--id) names the samples.
	ID string
	// Ignore (--ignore) lists columns to leave out. A range of numbers such as 2-5 works too.
	Ignore []string
	// Keep (--keep) lists columns that are features although they look like an id or metadata.
	Keep []string
	// LabelsFile (--labels) holds the labels where they stand apart: a list or a sample sheet.
	LabelsFile string

	// Sheet (--sheet) picks a workbook's sheet, or the array of samples in a .npz or .mat file.
	Sheet string
	// Layout (--layout) is "rows" or "columns": where the samples are. By default it is detected.
	Layout string
	// Header (--header) is "yes" or "no": whether the columns have names. By default it is detected.
	Header string
	// Decimal (--decimal) is "point" or "comma". By default it is detected.
	Decimal string
	// Encoding (--encoding) names the character set of text without a byte-order mark, such as
	// "windows-1252". The default is UTF-8.
	Encoding string
	// LabelCase (--label-case) is "merge" or "keep": what to do with labels that differ only by case
	// or the like. By default they are an error.
	LabelCase string

	// Unlabelled makes labels optional, and keeps samples that lack one.
	Unlabelled bool
	// Features, Axis, Count and LabelName describe the model that the samples are for: its columns'
	// names, positions and number, and the label column that it learnt from. They are hints for
	// finding columns. Dataset.Align does the matching.
	Features  []string
	Axis      []float64
	Count     int
	LabelName string

	// Float64 keeps a large table in float64. By default one of over 4M values is held in float32.
	Float64 bool
	// Stdin is what the source "-" reads. By default it is os.Stdin.
	Stdin io.Reader
	// Spell, if set, says how a summary writes a setting's name, such as label-case. By default it writes its field.
	Spell func(setting string) string
}

func (o Options) check() error {
	for _, choice := range [][4]string{
		{"--layout", o.Layout, "rows", "columns"},
		{"--header", o.Header, "yes", "no"},
		{"--decimal", o.Decimal, "point", "comma"},
		{"--label-case", o.LabelCase, "merge", "keep"},
	} {
		if given := choice[1]; given != "" && given != "auto" && given != choice[2] && given != choice[3] {
			return fmt.Errorf("%s is %s or %s, not %s", choice[0], choice[2], choice[3], phrase.Quote(given))
		}
	}
	return nil
}

// modelWidth is the number of features of the model that the samples are for, or 0.
func (o Options) modelWidth() int { return max(o.Count, len(o.Features), len(o.Axis)) }
