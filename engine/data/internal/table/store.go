package table

import (
	"cmp"
	"math"
	"slices"

	"github.com/lvqgpu/lvqgpu/engine/data/internal/limit"
	"github.com/lvqgpu/lvqgpu/engine/data/internal/seq"
	"github.com/lvqgpu/lvqgpu/internal/dataset"
)

// Large is the number of values above which a table is held in float32.
const Large = 4 << 20

// Store collects rows of numbers: in float64 at first, and in float32 once there are many, unless
// a value lies outside that type's range.
type Store struct {
	// Float64 keeps float64 at any size.
	Float64 bool
	// Widened records that a value outside float32's range set Float64.
	Widened bool
	// At most one of doubles and singles is in use.
	doubles dataset.Matrix[float64]
	singles dataset.Matrix[float32]
	count   int64
	budget  *limit.Budget
}

// StoreOf cuts values into the rows of a store, without copying them.
func StoreOf(values []float64, rows, width int) Store {
	return Store{doubles: dataset.CutRows(values, rows, width), count: int64(len(values))}
}

// IsEmpty reports whether no value was added.
func (s *Store) IsEmpty() bool { return s.count == 0 }

// IsFloat32 reports whether the values have been rounded to float32.
func (s *Store) IsFloat32() bool { return s.singles != nil }

// ValueBytes is what a value takes once there are many.
func (s *Store) ValueBytes() int {
	if s.Float64 {
		return 8
	}
	return 4
}

// Add copies rows of the given width.
func (s *Store) Add(values []float64, rows, width int) error {
	s.count += int64(len(values))
	if s.count > limit.Values {
		return limit.ErrManyValues
	}
	if s.budget == nil {
		s.budget = &limit.Budget{}
	}
	if err := s.budget.Take(rows, limit.RowBytes+width*s.ValueBytes()); err != nil {
		return err
	}
	if s.count > Large && !s.Float64 {
		if s.addSingles(values, rows, width) {
			return nil
		}
		if err := s.budget.Take(int(s.count), 8); err != nil {
			return err
		}
		s.widen()
	}
	s.doubles = append(s.doubles, dataset.CutRows(slices.Clone(values), rows, width)...)
	return nil
}

// KeepSingles takes rows over, for a store that has no others than such. The caller answers for their memory.
func (s *Store) KeepSingles(values []float32, rows, width int) {
	s.count += int64(len(values))
	s.singles = append(s.singles, dataset.CutRows(values, rows, width)...)
}

// addSingles adds rows in float32, to which it turns the earlier ones too. It reports whether all fit.
func (s *Store) addSingles(values []float64, rows, width int) bool {
	if s.doubles != nil {
		earlier := dataset.NewMatrix[float32](s.doubles.Dims())
		for i, row := range s.doubles {
			if !toFloat32(earlier[i], row) {
				return false
			}
		}
		s.singles, s.doubles = earlier, nil
	}
	singles := make([]float32, len(values))
	if !toFloat32(singles, values) {
		return false
	}
	s.singles = append(s.singles, dataset.CutRows(singles, rows, width)...)
	return true
}

// widen goes back to float64 for good.
func (s *Store) widen() {
	s.Float64, s.Widened = true, true
	for i, row := range s.singles {
		double := make([]float64, len(row))
		s.singles.Row(double, i)
		s.doubles = append(s.doubles, double)
	}
	s.singles = nil
}

// toFloat32 converts values, and reports whether all kept float32's full precision.
func toFloat32(dst []float32, values []float64) bool {
	const smallestNormal = 0x1p-126
	dst = dst[:len(values)]
	for j, v := range values {
		if size := math.Abs(v); size > math.MaxFloat32 || size < smallestNormal && size != 0 {
			return false
		}
		dst[j] = float32(v)
	}
	return true
}

// Rows gives the values as a matrix, without copying them.
func (s *Store) Rows() dataset.Rows {
	if s.singles != nil {
		return s.singles
	}
	return s.doubles
}

// At gives the value in row i and slot j.
func (s *Store) At(i, j int) float64 {
	if s.singles != nil {
		return float64(s.singles[i][j])
	}
	return s.doubles[i][j]
}

// KeepRows keeps the rows with the given rising indices.
func (s *Store) KeepRows(rows []int) {
	s.doubles = seq.Pick(s.doubles, rows)
	s.singles = seq.Pick(s.singles, rows)
}

// KeepSlots reduces each row, in place, to the given slots in their order.
func (s *Store) KeepSlots(slots []int) {
	keepColumns(s.doubles, slots)
	keepColumns(s.singles, slots)
}

// Transpose swaps rows and slots, by way of a copy.
func (s *Store) Transpose() error {
	if err := cmp.Or(s.budget, &limit.Budget{}).Take(int(s.count), s.ValueBytes()); err != nil {
		return err
	}
	s.doubles = transposed(s.doubles)
	s.singles = transposed(s.singles)
	return nil
}

func keepColumns[T float32 | float64](m dataset.Matrix[T], columns []int) {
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

func transposed[T float32 | float64](m dataset.Matrix[T]) dataset.Matrix[T] {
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
