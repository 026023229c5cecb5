package engine

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"sync"

	"gonum.org/v1/gonum/floats"

	"github.com/lvqgpu/lvqgpu/engine/data"
	"github.com/lvqgpu/lvqgpu/engine/internal/space"
	"github.com/lvqgpu/lvqgpu/engine/prep"
	"github.com/lvqgpu/lvqgpu/internal/dense"
	"github.com/lvqgpu/lvqgpu/internal/parallel"
)

// features is a dataset's rows after some row-by-row steps.
type features struct {
	space.Source
	steps   []prep.Step
	columns prep.Columns
}

func rawFeatures(d *data.Dataset) features {
	_, count := d.X.Dims()
	return features{columns: prep.Columns{Count: count, Names: d.Features, Axis: d.Axis}, Source: space.Source{
		Features: count,
		Row: func(dst []float64, sample int) error {
			d.X.Row(dst, sample)
			return nil
		},
	}}
}

// through applies a pipeline whenever a row is read.
func (f features) through(p *prep.Pipeline) features {
	if len(p.Steps()) == 0 {
		return f
	}
	rows := sync.Pool{New: func() any { return new(make([]float64, f.Features)) }}
	return features{steps: slices.Concat(f.steps, p.Steps()), columns: p.Out(), Source: space.Source{
		Features: p.Out().Count,
		Row: func(dst []float64, sample int) error {
			row := dst
			if len(dst) != f.Features {
				borrowed := rows.Get().(*[]float64)
				defer rows.Put(borrowed)
				row = *borrowed
			}
			if err := f.Row(row, sample); err != nil {
				return err
			}
			if err := p.Apply(dst, row); err != nil {
				return &prep.RowError{Row: sample, Err: err}
			}
			return nil
		},
	}}
}

// stored computes each row once, unless that would take much memory to save little time.
func (f features) stored(threads parallel.Threads, samples int) (features, error) {
	const small = 4 << 20 // values
	costly := slices.ContainsFunc(f.steps, func(s prep.Step) bool { return slices.Contains([]string{"snip", "als", "savgol", "log"}, s.Name) })
	if len(f.steps) == 0 || samples*f.Features > small && !costly {
		return f, nil
	}
	rows, compute := dense.New(samples, f.Features), f.Row
	f.Row = func(dst []float64, sample int) error {
		copy(dst, rows.Row(sample))
		return nil
	}
	return f, threads.Try(samples, func(_, i int) error { return compute(rows.Row(i), i) })
}

// fitted applies steps that learn from the training rows.
func (f features) fitted(steps []prep.Step, samples int, train []int) (features, error) {
	if len(steps) == 0 {
		return f, nil
	}
	rows := &fallibleRows{Source: f.Source, samples: samples}
	p, err := prep.Fit(steps, f.columns, rows, train)
	if rows.err != nil || err != nil {
		return f, errors.Join(rows.err, err)
	}
	return f.through(p), nil
}

// fallibleRows is a source as data.Rows, which keeps its first error.
type fallibleRows struct {
	space.Source
	samples int
	once    sync.Once
	err     error
}

func (r *fallibleRows) Dims() (rows, cols int) { return r.samples, r.Features }

func (r *fallibleRows) Row(dst []float64, i int) {
	if err := r.Source.Row(dst, i); err != nil {
		r.once.Do(func() { r.err = err })
	}
}

// located puts the file and line in an error about a row.
func located(d *data.Dataset, err error) error {
	if bad, ok := errors.AsType[*prep.RowError](err); ok {
		return fmt.Errorf("%s: %w", d.Place(bad.Row), bad.Err)
	}
	return err
}

// inspectRow reports whether a row lacks a value, and refuses one that is infinite or lacks all.
func inspectRow(row []float64, sample int) (missing bool, err error) {
	if sum := floats.Sum(row); sum-sum == 0 {
		return false, nil
	}
	lacking := 0
	for j, v := range row {
		if math.IsInf(v, 0) {
			return false, &prep.RowError{Row: sample, Err: fmt.Errorf("feature %d is infinite", j+1)}
		}
		if math.IsNaN(v) {
			lacking++
		}
	}
	if lacking == len(row) && lacking > 1 {
		return false, &prep.RowError{Row: sample, Err: errors.New("every feature is missing")}
	}
	return lacking > 0, nil
}
