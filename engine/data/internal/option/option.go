// Package option carries the caller's options to the readers.
package option

import (
	"io"

	"github.com/lvqgpu/lvqgpu/engine/data/internal/lexicon"
	"github.com/lvqgpu/lvqgpu/internal/dataset"
	"github.com/lvqgpu/lvqgpu/internal/decimal"
	"github.com/lvqgpu/lvqgpu/internal/usage"
)

// Options is data.Options, which explains the fields. One is converted to the other, so the
// compiler keeps them alike.
type Options struct {
	Label, Group, ID string
	Ignore, Keep     []string
	LabelsFile       string

	Sheet, Layout, Header, Decimal, Encoding, LabelCase string
	AxisColumn, ValueColumn, AxisTitle, Quantity        string

	Unlabelled bool
	Features   []string
	Axis       []float64
	Count      int
	LabelName  string
	Units      dataset.Units

	Float64 bool
	Stdin   io.Reader
	Spell   func(setting string) string
}

// ModelWidth is the number of features of the model that the samples are for, or 0.
func (o Options) ModelWidth() int { return max(o.Count, len(o.Features), len(o.Axis)) }

// Predicting reports whether the samples are for a model to classify, so that each row counts, whatever it holds.
func (o Options) Predicting() bool { return o.Unlabelled && o.ModelWidth() > 0 }

// NamesLabel reports whether a name is a usual one for a label, or the one that the user or the model gave.
func (o Options) NamesLabel(name string) bool {
	given := name != "" && (name == o.Label || name == o.LabelName)
	return lexicon.IsLabelName(name) || given && !decimal.IsNumber(name)
}

// Sprintf formats a part of the summary that mentions options, in the caller's spelling.
func (o Options) Sprintf(format string, args ...any) string {
	return usage.Sprintf(o.Spell, format, args...)
}
