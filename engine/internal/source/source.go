// Package source reads a dataset's rows through the preprocessing steps that work on one row at a time.
package source

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"sync"

	"gonum.org/v1/gonum/floats"

	"github.com/lvqgpu/lvqgpu/engine/prep"
	"github.com/lvqgpu/lvqgpu/internal/dataset"
	"github.com/lvqgpu/lvqgpu/internal/dense"
	"github.com/lvqgpu/lvqgpu/internal/parallel"
)

// Samples is rows whose preparation may fail.
type Samples struct {
	Count, Features int
	// Read copies a row into dst. It is safe for concurrent use. An error about the row is a *prep.RowError.
	Read func(dst []float64, row int) error
}

// Then gives the samples with a function applied to each row that is read. It may change or refuse the row.
func (s Samples) Then(apply func(values []float64) error) Samples {
	return Samples{s.Count, s.Features, func(dst []float64, row int) error {
		if err := s.Read(dst, row); err != nil {
			return err
		}
		if err := apply(dst); err != nil {
			return &prep.RowError{Row: row, Err: err}
		}
		return nil
	}}
}

// Prepared is a dataset's rows after some steps.
type Prepared struct {
	Samples
	Steps   []prep.Step
	Columns prep.Columns
	// StoredBytes is the size of the copy that Stored made, if it made one.
	StoredBytes int64
}

// Raw gives a dataset's rows as they are.
func Raw(d *dataset.Dataset) Prepared {
	count, features := d.X.Dims()
	read := func(dst []float64, row int) error {
		d.X.Row(dst, row)
		return nil
	}
	return Prepared{
		Samples: Samples{count, features, read},
		Columns: prep.Columns{Count: features, Names: d.Features, Axis: d.Axis},
	}
}

// Through applies a pipeline whenever a row is read.
func (p Prepared) Through(pipeline *prep.Pipeline) Prepared {
	if len(pipeline.Steps()) == 0 {
		return p
	}
	wideRows := sync.Pool{New: func() any { return new(make([]float64, p.Features)) }}
	read := func(dst []float64, row int) error {
		before := dst
		if len(dst) != p.Features {
			borrowed := wideRows.Get().(*[]float64)
			defer wideRows.Put(borrowed)
			before = *borrowed
		}
		if err := p.Read(before, row); err != nil {
			return err
		}
		if err := pipeline.Apply(dst, before); err != nil {
			return &prep.RowError{Row: row, Err: err}
		}
		return nil
	}
	return Prepared{
		Samples: Samples{p.Count, pipeline.Out().Count, read},
		Steps:   slices.Concat(p.Steps, pipeline.Steps()),
		Columns: pipeline.Out(),
	}
}

// Stored computes each row once, unless that would take much memory to save little time.
// It makes no copy of more than mostBytes.
func (p Prepared) Stored(threads parallel.Threads, mostBytes int64) (Prepared, error) {
	const small = 4 << 20 // values
	if len(p.Steps) == 0 || p.Count*p.Features > small && !slices.ContainsFunc(p.Steps, prep.Step.Costly) {
		return p, nil
	}
	bytes := 8 * int64(p.Count) * int64(p.Features)
	if bytes > mostBytes {
		return p, nil
	}
	p.StoredBytes = bytes
	stored := dense.New(p.Count, p.Features)
	err := threads.Try(p.Count, func(_, row int) error { return p.Read(stored.Row(row), row) })
	p.Samples = InMemory(stored)
	return p, err
}

// InMemory gives a matrix's rows.
func InMemory(m dense.Matrix) Samples {
	return Samples{m.Rows, m.Cols, func(dst []float64, row int) error {
		copy(dst, m.Row(row))
		return nil
	}}
}

// Fit applies steps that learn from the training rows.
func (p Prepared) Fit(steps []prep.Step, train []int) (Prepared, error) {
	if len(steps) == 0 {
		return p, nil
	}
	rows := &fallibleRows{Samples: p.Samples}
	pipeline, err := prep.Fit(steps, p.Columns, rows, train)
	if rows.err != nil || err != nil {
		return p, errors.Join(rows.err, err)
	}
	return p.Through(pipeline), nil
}

// fallibleRows is Samples as dataset.Rows. It keeps the first error.
type fallibleRows struct {
	Samples
	once sync.Once
	err  error
}

func (r *fallibleRows) Dims() (rows, cols int) { return r.Count, r.Features }

func (r *fallibleRows) Row(dst []float64, i int) {
	if err := r.Read(dst, i); err != nil {
		r.once.Do(func() { r.err = err })
	}
}

// InSharedColumns takes an amount for each column after some steps to columns that other training rows have too: those
// before peaks, or the raw ones if the steps themselves were chosen.
func InSharedColumns(amounts []float64, steps []prep.Step, raw prep.Columns, chosen bool) ([]float64, error) {
	first := slices.IndexFunc(steps, func(s prep.Step) bool { return chosen || s.Name == prep.Peaks })
	if first < 0 || len(amounts) == raw.Count || amounts == nil {
		return amounts, nil
	}
	pipeline, err := prep.New(steps, raw)
	if err != nil {
		return nil, err
	}
	return pipeline.SpreadBack(amounts, first), nil
}

// Located puts the file and line in an error about a row.
func Located(d *dataset.Dataset, err error) error {
	if bad, ok := errors.AsType[*prep.RowError](err); ok {
		return &locatedError{d.Place(bad.Row), bad.Err}
	}
	return err
}

type locatedError struct {
	place string
	cause error
}

func (e *locatedError) Error() string { return e.place + ": " + e.cause.Error() }
func (e *locatedError) Unwrap() error { return e.cause }

// IsAboutRow reports whether an error, Located or not, is that of one row, so that others may do.
func IsAboutRow(err error) bool {
	_, bare := errors.AsType[*prep.RowError](err)
	_, located := errors.AsType[*locatedError](err)
	return bare || located
}

// Finite reports whether all values, and their sum, are finite.
func Finite(values ...float64) bool { return floats.Sum(values)*0 == 0 }

// Inspect reports whether a row lacks a value, and refuses one that is infinite or lacks all.
func Inspect(values []float64) (missing bool, err error) {
	if Finite(values...) {
		return false, nil
	}
	lacking := 0
	for j, v := range values {
		if math.IsInf(v, 0) {
			return false, fmt.Errorf("feature %d is infinite", j+1)
		}
		if math.IsNaN(v) {
			lacking++
		}
	}
	if lacking == len(values) && lacking > 1 {
		return false, errors.New("every feature is missing")
	}
	return lacking > 0, nil
}

// Every gives the rows 0, 1, …, n-1.
func Every(n int) []int {
	rows := make([]int, n)
	for i := range rows {
		rows[i] = i
	}
	return rows
}

// Evenly picks at most n of the rows, spread over their order.
func Evenly(rows []int, n int) []int { return dataset.Evenly(rows, n) }
