package prep

import (
	"fmt"
	"math"
	"slices"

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
		if k := kindNamed(s.Name); k != nil && k.fitted {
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
			return nil, fmt.Errorf("%s: no training rows to fit on", s)
		}
		return columnMeans(before, x, trainingRows, s.Name)
	})
}

// columnMeans averages the output of p for the named step. Only impute takes missing values: they
// are left out, and a column without any value gets 0.
func columnMeans(p *Pipeline, x dataset.Rows, rows []int, name string) ([]float64, error) {
	means, counts := make([]float64, p.out.Count), make([]int, p.out.Count)
	row := make([]float64, p.in.Count)
	out := row[:p.out.Count]
	skipMissing := name == Impute
	for _, i := range rows {
		x.Row(row, i)
		if err := p.Apply(out, row); err != nil {
			return nil, &RowError{Row: i, Err: err}
		}
		for j, v := range out {
			if skipMissing && math.IsNaN(v) {
				out[j] = 0
				continue
			}
			means[j] += v
			counts[j]++
		}
		if err := p.out.requireFinite(out); err != nil {
			return nil, &RowError{Row: i, Err: fmt.Errorf("%s: %w", name, err)}
		}
	}
	for j, n := range counts {
		means[j] /= float64(max(n, 1))
	}
	return means, nil
}
