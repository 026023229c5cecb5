package data

import (
	"math"
	"slices"

	"github.com/lvqgpu/lvqgpu/internal/dataset"
)

// largeTable is the number of values above which a table is held in float32.
const largeTable = 4 << 20

// store collects rows of numbers: in float64 at first, and in float32 once there are many, unless
// a value lies outside that type's range. At most one of its matrices is in use.
type store struct {
	wide   Matrix[float64]
	narrow Matrix[float32]
	count  int64
	// exact keeps float64 at any size.
	exact bool
	// widened records that a value outside float32's range set exact.
	widened bool
}

// add copies rows of the given width.
func (s *store) add(values []float64, rows, width int) error {
	if s.count += int64(len(values)); s.count > maxValues {
		return errManyValues
	}
	if s.count > largeTable && !s.exact {
		if s.addNarrow(values, rows, width) {
			return nil
		}
		s.exact, s.widened = true, true
		for _, row := range s.narrow {
			wide := make([]float64, len(row))
			Matrix[float32]{row}.Row(wide, 0)
			s.wide = append(s.wide, wide)
		}
		s.narrow = nil
	}
	s.wide = append(s.wide, dataset.CutRows(slices.Clone(values), rows, width)...)
	return nil
}

func (s *store) addNarrow(values []float64, rows, width int) bool {
	if s.wide != nil {
		earlier := dataset.NewMatrix[float32](s.wide.Dims())
		for i, row := range s.wide {
			if !toFloat32(earlier[i], row) {
				return false
			}
		}
		s.narrow, s.wide = earlier, nil
	}
	narrow := make([]float32, len(values))
	if !toFloat32(narrow, values) {
		return false
	}
	s.narrow = append(s.narrow, dataset.CutRows(narrow, rows, width)...)
	return true
}

// toFloat32 converts values, and reports whether all kept float32's full precision.
func toFloat32(dst []float32, values []float64) bool {
	dst = dst[:len(values)]
	for j, v := range values {
		if size := math.Abs(v); size > math.MaxFloat32 || size < 0x1p-126 && size != 0 {
			return false
		}
		dst[j] = float32(v)
	}
	return true
}

func (s *store) rows() Rows {
	if s.narrow != nil {
		return s.narrow
	}
	return s.wide
}

func (s *store) at(i, j int) float64 {
	if s.narrow != nil {
		return float64(s.narrow[i][j])
	}
	return s.wide[i][j]
}

// keepRows keeps the rows with the given rising indices.
func (s *store) keepRows(rows []int) {
	s.wide, s.narrow = pick(s.wide, rows), pick(s.narrow, rows)
}

// keepColumns reduces each row, in place, to the given columns in their order.
func (s *store) keepColumns(columns []int) {
	keepColumns(s.wide, columns)
	keepColumns(s.narrow, columns)
}

func (s *store) transpose() { s.wide, s.narrow = transposed(s.wide), transposed(s.narrow) }

// pick gives the items at the indices, or nil for nil.
func pick[S ~[]E, E any](items S, indices []int) S {
	if items == nil {
		return nil
	}
	picked := make(S, len(indices))
	for k, i := range indices {
		picked[k] = items[i]
	}
	return picked
}

func keepColumns[T float32 | float64](m Matrix[T], columns []int) {
	first, n := columns[0], len(columns)
	adjacent := slices.IsSorted(columns) && columns[n-1] == first+n-1
	var before []T
	for i, row := range m {
		if adjacent {
			m[i] = row[first : first+n]
			continue
		}
		before = append(before[:0], row...)
		for k, j := range columns {
			row[k] = before[j]
		}
		m[i] = row[:n]
	}
}

func transposed[T float32 | float64](m Matrix[T]) Matrix[T] {
	if m == nil {
		return nil
	}
	const tile = 32 // rows read together, so that each write fills whole cache lines
	rows, cols := m.Dims()
	t := dataset.NewMatrix[T](cols, rows)
	for start := 0; start < rows; start += tile {
		for j, out := range t {
			for i := start; i < min(start+tile, rows); i++ {
				out[i] = m[i][j]
			}
		}
	}
	return t
}
