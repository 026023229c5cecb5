package main

import (
	"github.com/spf13/cobra"
	"gonum.org/v1/gonum/mat"

	"github.com/lvqgpu/lvqgpu/engine"
	"github.com/lvqgpu/lvqgpu/engine/data"
	"github.com/lvqgpu/lvqgpu/internal/dataset"
	"github.com/lvqgpu/lvqgpu/internal/usage"
)

// startFiles name where a training begins.
type startFiles struct{ from, omega string }

func startFlags(c *cobra.Command) *startFiles {
	s, f := &startFiles{}, c.Flags()
	f.StringVar(&s.from, "from", "", "start from this model, or from this `file` of labelled prototypes")
	f.StringVar(&s.omega, "from-omega", "", "start from the Ω in this `file`, as export --what omega-raw writes it")
	return s
}

func (s startFiles) given() bool { return s != startFiles{} }

// readWith reads the training data, and any start.
func (s startFiles) readWith(c *cobra.Command, source string, o data.Options) (*data.Dataset, *engine.Start, error) {
	m, err := s.model(c)
	if err != nil {
		return nil, nil, err
	}
	if m != nil {
		d, err := read(c, source, m.ReadOptions(o))
		return d, &engine.Start{Model: m}, err
	}
	d, err := read(c, source, o)
	if err != nil || !s.given() {
		return d, nil, err
	}
	start, err := s.arrays(c, d)
	return d, start, err
}

// model gives the model to start from, or nil if there is none.
func (s startFiles) model(c *cobra.Command) (*engine.Model, error) {
	if err := refuseZero(c, "from", "from-omega"); err != nil || !engine.IsModel(s.from) {
		return nil, err
	}
	if s.omega != "" {
		return nil, usage.Mistakef("{from-omega} can't stand beside a model, which has its own: " +
			"give {from} the prototypes that export writes")
	}
	return engine.Load(s.from)
}

// arrays reads the prototypes and Ω for some training data.
func (s startFiles) arrays(c *cobra.Command, training *data.Dataset) (_ *engine.Start, err error) {
	start := &engine.Start{}
	if s.from != "" {
		start.Prototypes, start.Classes, err = readStartPart(c, s.from, training, true)
	}
	if s.omega != "" && err == nil {
		start.Omega, _, err = readStartPart(c, s.omega, training, false)
	}
	return start, err
}

// readStartPart matches a file's columns to the training data's, unless they are those after steps that change them.
func readStartPart(c *cobra.Command, path string, training *data.Dataset, labelled bool) (mat.Matrix, []string, error) {
	_, features := training.X.Dims()
	d, err := readQuietly(c, path, data.Options{
		Layout: "rows", Group: data.NoGroups, Float64: true, Unlabelled: !labelled,
		Features: training.Features, Axis: training.Axis, Count: features, LabelName: training.LabelName,
	})
	if err != nil {
		return nil, nil, err
	}
	if _, cols := d.X.Dims(); cols == features || cols > features && d.Features != nil {
		d, err = dataset.Match(d, dataset.Input{
			Count: features, Names: training.Features, Axis: training.Axis, Order: dataset.AxisOrder(training),
		})
		if err != nil {
			return nil, nil, err
		}
	}
	rows, cols := d.X.Dims()
	values := mat.NewDense(rows, cols, nil)
	for i := range rows {
		d.X.Row(values.RawRowView(i), i)
	}
	return values, d.Labels, nil
}
