package export

import (
	"context"
	"errors"
	"fmt"
	"io"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/lvqgpu/lvqgpu/engine/data"
	"github.com/lvqgpu/lvqgpu/engine/internal/screen"
	"github.com/lvqgpu/lvqgpu/engine/internal/source"
	"github.com/lvqgpu/lvqgpu/engine/prep"
	"github.com/lvqgpu/lvqgpu/internal/dataset"
	"github.com/lvqgpu/lvqgpu/internal/decimal"
	"github.com/lvqgpu/lvqgpu/internal/parallel"
	"github.com/lvqgpu/lvqgpu/internal/phrase"
	"github.com/lvqgpu/lvqgpu/internal/usage"
)

// Table is a dataset's samples, after any steps, as CSV that data.Read gives back. It has a row for each sample:
// the id, the group, the exact values under their positions or names, and the class.
type Table struct {
	// Fitted names the steps that have learnt from all samples, and Features counts what the steps leave.
	Fitted   []string
	Features int

	data    *data.Dataset
	samples source.Prepared
	sieve   *screen.Sieve
	header  []string
	// before has the columns of text that precede the values.
	before [][]string
}

// NewTable fits the steps of preprocess, which may be empty, to all samples. Before those it fills in missing
// values, as training does.
func NewTable(ctx context.Context, d *data.Dataset, preprocess string) (_ *Table, err error) {
	defer parallel.Recover(&err)
	if err := d.Check(); err != nil {
		return nil, err
	}
	steps, err := RowSteps(preprocess)
	if err != nil {
		return nil, err
	}
	// The table would lack the column in doubt, and a study of it would part the replicates.
	if doubt := dataset.OriginOf(d).GroupsInDoubt; doubt != nil {
		return nil, fmt.Errorf("%s: %w", d.Source, doubt)
	}
	t := &Table{data: d, samples: source.Raw(d)}
	t.sieve = screen.NewSieve(t.samples.Count, 0)
	if err := t.apply(ctx, steps); err != nil {
		return nil, source.Located(d, err)
	}
	t.Features = t.samples.Features
	return t, t.nameColumns()
}

// RowSteps reads the steps that a Table takes, which are those that work on one row at a time.
func RowSteps(preprocess string) ([]prep.Step, error) {
	if preprocess == "" {
		return nil, nil
	}
	plan, err := prep.Parse(preprocess)
	if preprocess == "auto" || err == nil && (plan.ZScore || plan.Whiten) {
		return nil, usage.Mistakef("{preprocess}: auto, zscore and the whitenings are part of a model, " +
			"and a table takes only the steps before those")
	}
	if err != nil {
		return nil, usage.Error{Setting: "preprocess", Err: err}
	}
	return plan.Steps, nil
}

func (t *Table) apply(ctx context.Context, steps []prep.Step) (err error) {
	if len(steps) == 0 {
		return nil
	}
	t.samples.Samples = t.samples.Then(func(values []float64) error {
		_, err := source.Inspect(values)
		return err
	})
	if !steps[0].Fills() && t.lacksValues() {
		steps = slices.Concat(screen.Filling(t.samples.Samples, t.sieve.Kept), steps)
	}
	for {
		fixed, later := prep.Cut(steps)
		if t.samples, err = t.samples.Fit(fixed, nil); err != nil || len(later) == 0 {
			return err
		}
		if err := t.sieve.Read(ctx, t.samples.Samples); err != nil {
			return err
		}
		if len(t.sieve.Kept) == 0 {
			return t.noneLeft(t.sieve.Refusals)
		}
		if t.samples, err = t.samples.Fit(later[:1], t.sieve.Kept); err != nil {
			return err
		}
		if later[0].Name != prep.Interpolate { // which learns only for rows that have no value at all
			t.Fitted = append(t.Fitted, later[0].Name)
		}
		steps = later[1:]
	}
}

func (t *Table) lacksValues() bool {
	values := make([]float64, t.samples.Features)
	return slices.ContainsFunc(t.sieve.Kept, func(row int) bool {
		return t.samples.Read(values, row) == nil && !source.Finite(values...)
	})
}

func (t *Table) noneLeft(refusals []error) error {
	return fmt.Errorf("no sample can be processed: %w", source.Located(t.data, refusals[0]))
}

func (t *Table) nameColumns() error {
	d, columns := t.data, t.samples.Columns
	units := d.Units
	if slices.ContainsFunc(t.samples.Steps, func(s prep.Step) bool { return !s.Fills() && s.Name != prep.Crop }) {
		units.Quantity = ""
	}
	// A time or an energy alone would be read as something that describes the samples.
	titled := dataset.UnitsInTitle(units.String()) == units && units.AxisTitle() != "" &&
		(units.Quantity != "" || units.Axis != "time" && units.Axis != "energy")
	switch {
	case columns.Axis != nil && titled:
		t.addColumn(phrase.Cell(units.String()), orNumbers(d.IDs, t.samples.Count, ""))
	case d.IDs != nil:
		t.addColumn("id", d.IDs)
	case d.Labels == nil && (columns.Axis != nil || d.Groups != nil):
		// A header of numbers alone would be taken for a sample, and specimens for the ids.
		t.addColumn("id", orNumbers(nil, t.samples.Count, ""))
	}
	if d.Groups != nil {
		title := "group"
		if d.Labels == nil { // "group" would be taken for the class
			title = "specimen"
		}
		t.addColumn(title, orNumbers(d.Groups, t.samples.Count, "sample "))
	}
	ours := slices.Clone(t.header)
	if d.Labels != nil {
		ours = append(ours, "class")
	}
	for j := range columns.Count {
		name := fmt.Sprint("V", j+1)
		if columns.Axis != nil {
			name = decimal.Format(columns.Axis[j])
		} else if columns.Names != nil {
			name = columns.Names[j]
		}
		if slices.Contains(ours, dataset.LooseName(name)) {
			return usage.Errorf("the feature %s has the name of one of the table's own columns: rename it, or leave it "+
				"out with {ignore}", phrase.Quote(name))
		}
		t.header = append(t.header, phrase.Cell(name))
	}
	if d.Labels != nil {
		t.header = append(t.header, "class")
	}
	return nil
}

func (t *Table) addColumn(title string, cells []string) {
	t.header = append(t.header, title)
	t.before = append(t.before, cells)
}

// orNumbers gives each sample that has no name its number, after a prefix.
func orNumbers(names []string, count int, prefix string) []string {
	filled := make([]string, count)
	copy(filled, names)
	for i, name := range filled {
		if name == "" {
			filled[i] = prefix + strconv.Itoa(i+1)
		}
	}
	return filled
}

// Write writes the table, but for the samples that can't be processed. It gives an error for each of those, which
// names it, and fails if that is all of them.
func (t *Table) Write(ctx context.Context, w io.Writer) (leftOut []error, err error) {
	defer parallel.Recover(&err)
	if _, err := w.Write(append(appendCells(nil, t.header...), '\n')); err != nil {
		return nil, err
	}
	const valuesInPiece, piecesAtOnce = 1 << 15, 64
	pieces := make([]piece, piecesAtOnce)
	all := slices.Collect(slices.Chunk(t.sieve.Kept, max(valuesInPiece/t.Features, 1)))
	refusals := slices.Clone(t.sieve.Refusals)
	for some := range slices.Chunk(all, piecesAtOnce) {
		err := parallel.Threads(0).Try(len(some), func(_, k int) error {
			return errors.Join(ctx.Err(), t.format(&pieces[k], some[k]))
		})
		if err != nil {
			return nil, err
		}
		for _, p := range pieces[:len(some)] {
			refusals = append(refusals, p.refusals...)
			if _, err := w.Write(p.text); err != nil {
				return nil, err
			}
		}
	}
	if len(refusals) == t.samples.Count {
		return nil, t.noneLeft(refusals)
	}
	for _, refusal := range refusals {
		leftOut = append(leftOut, source.Located(t.data, refusal))
	}
	return leftOut, nil
}

// piece is the lines of some rows. Its memory serves again.
type piece struct {
	text     []byte
	refusals []error
}

func (t *Table) format(p *piece, rows []int) error {
	text, values := p.text[:0], make([]float64, t.Features)
	p.refusals = nil
	for _, row := range rows {
		if err := t.samples.Read(values, row); source.IsAboutRow(err) {
			p.refusals = append(p.refusals, err)
			continue
		} else if err != nil {
			return err
		}
		for _, column := range t.before {
			text = append(appendCells(text, phrase.Cell(column[row])), ',')
		}
		for _, v := range values {
			text = append(appendValue(text, v), ',')
		}
		text = text[:len(text)-1]
		if t.data.Labels != nil {
			text = appendCells(append(text, ','), phrase.Cell(t.data.Labels[row]))
		}
		text = append(text, '\n')
	}
	p.text = text
	return nil
}

// appendValue gives the fewest digits that read back as v.
func appendValue(text []byte, v float64) []byte {
	switch {
	case math.IsNaN(v):
		return append(text, "NaN"...)
	case decimal.IsWhole(v) && math.Abs(v) < 1e15:
		return strconv.AppendInt(text, int64(v), 10)
	}
	return strconv.AppendFloat(text, v, 'g', -1, 64)
}

// appendCells quotes what needs it, and ends no line.
func appendCells(text []byte, cells ...string) []byte {
	for i, cell := range cells {
		if i > 0 {
			text = append(text, ',')
		}
		// The other marks could be taken for the file's separator, or for the start of a comment.
		if strings.ContainsAny(cell, ",\"\r\n;\t|#") {
			cell = `"` + strings.ReplaceAll(cell, `"`, `""`) + `"`
		}
		text = append(text, cell...)
	}
	return text
}
