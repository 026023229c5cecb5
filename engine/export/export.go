// Package export writes a model for other software: its numbers as CSV or as NumPy's .npz, and the
// whole classifier as ONNX. docs/export.md describes the files.
package export

import (
	"cmp"
	"context"
	"encoding/csv"
	"errors"
	"fmt"
	"io"
	"slices"
	"strconv"

	"codeberg.org/sbinet/npyio/npz"

	"github.com/lvqgpu/lvqgpu/engine"
	"github.com/lvqgpu/lvqgpu/engine/data"
	"github.com/lvqgpu/lvqgpu/engine/internal/explain"
	"github.com/lvqgpu/lvqgpu/engine/internal/model"
	"github.com/lvqgpu/lvqgpu/internal/phrase"
	"github.com/lvqgpu/lvqgpu/internal/usage"
)

// The parts that can be exported.
const (
	Prototypes  = "prototypes"
	Relevances  = "relevances"
	Eigenvalues = "eigenvalues"
	Omega       = "omega"
	RawOmega    = "omega-raw"
	Projection  = "projection"
	Bands       = "bands"
)

// Parts lists the values of Options.What.
func Parts() []string {
	return []string{Prototypes, Relevances, Eigenvalues, Omega, RawOmega, Projection, Bands}
}

// Options says what to write as CSV or .npz.
type Options struct {
	// What names the parts. By default NPZ writes all that the model has, and CSV the projection if
	// there is Data, and else the prototypes.
	What []string
	// Data holds the samples to project.
	Data *data.Dataset
	// Dims is the most axes of the projection, by default DefaultDims.
	Dims int
}

// DefaultDims is the default of Options.Dims.
const DefaultDims = 2

// trained checks the arguments that every format takes, and gives the model behind m.
func trained(w io.Writer, m *engine.Model) (*model.Model, error) {
	if w == nil {
		return nil, errors.New("the writer is nil")
	}
	return model.Behind(m)
}

func (o Options) check(w io.Writer, m *engine.Model) error {
	if _, err := trained(w, m); err != nil {
		return err
	}
	for _, name := range o.What {
		if err := usage.OneOf("what", name, Parts()...); err != nil {
			return err
		}
	}
	switch asked := slices.Contains(o.What, Projection); {
	case o.Dims < 0:
		return usage.Mistakef("{dims}: expected 1 or more, got %d", o.Dims)
	case asked && o.Data == nil:
		return usage.Mistakef("{what} projection needs samples: name a file with {data}")
	case !asked && o.Data != nil && len(o.What) > 0:
		return usage.Mistakef("{data} has no effect unless {what} includes projection")
	}
	return nil
}

// errLacking is wrapped by the error for a part that the model doesn't have.
var errLacking = errors.New("the model has no")

func (o Options) part(ctx context.Context, m *engine.Model, name string) (part, error) {
	switch name {
	case Prototypes:
		return prototypes(m), nil
	case Projection:
		p, err := m.Project(ctx, o.Data, cmp.Or(o.Dims, DefaultDims))
		if err != nil {
			return part{}, err
		}
		return projection(m, o.Data, p), nil
	case Bands:
		if m.Bands == nil {
			return part{}, fmt.Errorf("%w bands: no rows were held out in its training", errLacking)
		}
		return bands(m), nil
	case Relevances:
		if weights := m.Relevances(); weights != nil {
			return relevances(m, weights), nil
		}
		return part{}, fmt.Errorf("%w relevances: %s learns no metric", errLacking, m.Config.Model)
	}
	switch {
	case m.Omega.Rows == 0:
		return part{}, fmt.Errorf("%w %s: %s learns no matrix", errLacking, name, m.Config.Model)
	case name == Eigenvalues:
		return eigenvalues(m), nil
	}
	behind, err := model.Behind(m)
	if err != nil {
		return part{}, err
	}
	if behind, err = explain.ToPassOn(behind); err != nil {
		return part{}, err
	}
	if name == Omega {
		return matrices(m, "omega", explain.StandardOmega(behind)), nil
	}
	return matrices(m, "omega_raw", behind.RawOmega()), nil
}

// CSV writes one part as a table with a header. Its numbers read back exactly.
func CSV(ctx context.Context, w io.Writer, m *engine.Model, o Options) error {
	if err := o.check(w, m); err != nil {
		return err
	}
	name := Prototypes
	switch {
	case len(o.What) > 1:
		return usage.Mistakef("{what}: a CSV file holds one part, but an .npz file holds several")
	case len(o.What) == 1:
		name = o.What[0]
	case o.Data != nil:
		name = Projection
	}
	p, err := o.part(ctx, m, name)
	if err != nil {
		return err
	}
	out := csv.NewWriter(w)
	write := func(texts []string, numbers []float64) error {
		record := make([]string, 0, len(texts)+len(numbers))
		for _, text := range texts {
			record = append(record, phrase.Cell(text))
		}
		for _, v := range numbers {
			record = append(record, formatNumber(v))
		}
		return cmp.Or(ctx.Err(), out.Write(record))
	}
	err = write(p.header, nil)
	for i := 0; i < p.rows && err == nil; i++ {
		err = write(p.row(i))
	}
	out.Flush()
	return cmp.Or(err, out.Error())
}

func formatNumber(v float64) string { return strconv.FormatFloat(v, 'g', -1, 64) }

// NPZ writes parts as arrays that NumPy loads without pickle.
func NPZ(ctx context.Context, w io.Writer, m *engine.Model, o Options) error {
	if err := o.check(w, m); err != nil {
		return err
	}
	arrays := legend(m)
	for _, name := range Parts() {
		asked := slices.Contains(o.What, name)
		if !asked && (len(o.What) > 0 || name == Projection && o.Data == nil) {
			continue
		}
		p, err := o.part(ctx, m, name)
		if err != nil && (asked || !errors.Is(err, errLacking)) {
			return err
		}
		arrays = append(arrays, p.arrays...)
	}
	archive := npz.NewWriter(w)
	for _, a := range arrays {
		if err := cmp.Or(ctx.Err(), archive.Write(a.name+".npy", a.values)); err != nil {
			return err
		}
	}
	return archive.Close()
}
