package dataset

import (
	"cmp"
	"errors"
	"fmt"
	"math"

	"github.com/lvqgpu/lvqgpu/internal/phrase"
)

// Check returns an error unless the dataset has samples, all of one width, and each optional field
// that is set fits them. A dataset that passes can be indexed without further tests. Whatever takes
// a dataset from a user calls Check first; it doesn't read the values, and is safe on nil.
func (d *Dataset) Check() error {
	if d == nil {
		return errors.New("the dataset is nil")
	}
	name := cmp.Or(d.Source, "the dataset")
	rows, cols := dimsOrZero(d.X)
	if rows <= 0 {
		return fmt.Errorf("%s has no samples", name)
	}
	if m, ok := d.X.(interface{ firstRagged() (row, width int) }); ok {
		if row, width := m.firstRagged(); row >= 0 {
			return fmt.Errorf("%s has %s in row 1 but %d in row %d", name, phrase.Count(cols, "value"), width, row+1)
		}
	}
	if cols <= 0 {
		return fmt.Errorf("%s has no features", name)
	}
	for _, field := range []struct {
		set        bool
		have, want int
		noun, per  string
	}{
		{d.Labels != nil, len(d.Labels), rows, "label", "sample"},
		{d.IDs != nil, len(d.IDs), rows, "id", "sample"},
		{d.Groups != nil, len(d.Groups), rows, "group", "sample"},
		{d.Features != nil, len(d.Features), cols, "name", "feature"},
		{d.Axis != nil, len(d.Axis), cols, "axis point", "feature"},
	} {
		if field.set && field.have != field.want {
			want, have := phrase.Count(field.want, field.per), phrase.Count(field.have, field.noun)
			return fmt.Errorf("%s has %s but %s", name, want, have)
		}
	}
	if !Rises(d.Axis) {
		return fmt.Errorf("the axis of %s must be finite and rise", name)
	}
	return nil
}

// dimsOrZero gives the size of a matrix, or zeros for nil in any wrapping: Dims panics on a nil
// *mat.Dense, and on the transpose of one.
func dimsOrZero(x interface{ Dims() (rows, cols int) }) (rows, cols int) {
	defer func() { _ = recover() }()
	return x.Dims()
}

// Rises reports whether positions are finite, and none lies below the one before.
func Rises(axis []float64) bool {
	for j, at := range axis {
		if math.IsNaN(at) || math.IsInf(at, 0) || j > 0 && at < axis[j-1] {
			return false
		}
	}
	return true
}
