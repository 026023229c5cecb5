package prep

import (
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/lvqgpu/lvqgpu/internal/dataset"
)

// RowError is an error about one row of the data.
type RowError struct {
	// Row counts from 0.
	Row int
	Err error
}

func (e *RowError) Error() string { return fmt.Sprintf("sample %d: %v", e.Row+1, e.Err) }

func (e *RowError) Unwrap() error { return e.Err }

// Cut parts steps into the leading ones that need no fitting, which can run once for all splits,
// and the rest, which must be fitted on each split's training rows.
func Cut(steps []Step) (fixed, fitted []Step) {
	for i, s := range steps {
		if k := kindNamed(s.Name); k != nil && k.fit != nil {
			return slices.Clip(steps[:i]), slices.Clip(steps[i:])
		}
	}
	return slices.Clip(steps), nil
}

// Fit is New, but learns each step's Fitted afresh from the training rows of x. It reads no other
// row, and leaves steps as they are. An error about a row is a *RowError.
func Fit(steps []Step, in Columns, x dataset.Rows, trainingRows []int) (*Pipeline, error) {
	rows, cols := x.Dims()
	if cols != in.Count {
		return nil, fmt.Errorf("expected data of %d features, got %d", in.Count, cols)
	}
	for _, i := range trainingRows {
		if i < 0 || i >= rows {
			return nil, fmt.Errorf("training row %d is not among the %d rows", i, rows)
		}
	}
	return assemble(steps, in, func(before *Pipeline, s Step) ([]float64, error) {
		if len(trainingRows) == 0 {
			return nil, fmt.Errorf("%s: no training rows to fit on", s.Name)
		}
		return kindNamed(s.Name).fit(training{x, trainingRows, before, s.Name, s.Args})
	})
}

// training is the training rows as they reach a step.
type training struct {
	x      dataset.Rows
	rows   []int
	before *Pipeline
	step   string
	args   []float64
}

// named puts the step's name before an error, if there is one.
func (t training) named(err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("%s: %w", t.step, err)
}

func (t training) columns() Columns { return t.before.out }

// each calls do with each row, which it may change or refuse.
func (t training) each(do func(row []float64) error) error {
	raw := make([]float64, t.before.in.Count)
	row := raw[:t.columns().Count]
	for _, i := range t.rows {
		t.x.Row(raw, i)
		if err := t.before.Apply(row, raw); err != nil {
			return &RowError{Row: i, Err: err}
		}
		if err := do(row); err != nil {
			return &RowError{Row: i, Err: t.named(err)}
		}
	}
	return nil
}

// eachComplete is each for a step that takes no missing value.
func (t training) eachComplete(do func(row []float64)) error {
	return t.each(func(row []float64) error {
		if err := t.columns().requireFinite(row); err != nil {
			return err
		}
		do(row)
		return nil
	})
}

// meanRow averages rows that must be complete.
func meanRow(t training) ([]float64, error) {
	means := make([]float64, t.columns().Count)
	err := t.eachComplete(func(row []float64) { floats.Add(means, row) })
	for j := range means {
		means[j] /= float64(len(t.rows))
	}
	return means, err
}

func fitImpute(t training) ([]float64, error) {
	means, _, err := meansOfPresent(t)
	return means, err
}

// meansOfPresent leaves each column's missing values out, and counts them. A column without any value gets 0.
func meansOfPresent(t training) (means []float64, lacking []int, err error) {
	means, lacking = make([]float64, t.columns().Count), make([]int, t.columns().Count)
	err = t.each(func(row []float64) error {
		if firstNotFinite(row) >= 0 {
			for j, v := range row {
				if math.IsNaN(v) {
					row[j] = 0
					lacking[j]++
				}
			}
			if err := t.columns().requireFinite(row); err != nil {
				return err
			}
		}
		floats.Add(means, row)
		return nil
	})
	for j := range means {
		means[j] /= float64(max(len(t.rows)-lacking[j], 1))
	}
	return means, lacking, err
}
