package space

import (
	"math"
	"sync"

	"gonum.org/v1/gonum/floats"

	"github.com/lvqgpu/lvqgpu/graph/program"
	"github.com/lvqgpu/lvqgpu/internal/dataset"
	"github.com/lvqgpu/lvqgpu/internal/dense"
	"github.com/lvqgpu/lvqgpu/internal/parallel"
	"github.com/lvqgpu/lvqgpu/internal/simd"
)

// span is the basis B = factor⁻ᵀ·Z of some rows' span, where Z is the standardised pivot samples. It
// is as large as the data, and there is one for each split, so Z is kept only while it is in use.
type span struct {
	factor dense.Matrix
	pivots []int

	mu sync.Mutex
	// rows caches Z, and explicit caches B.
	rows     *program.Table
	explicit dense.Matrix
}

// spare holds tables of a split's size, which would otherwise be allocated and cleared for each.
var spare sync.Pool

// borrow gives a table in float64, with any values.
func borrow(rows, cols int) *program.Table {
	if t, ok := spare.Get().(*program.Table); ok && t.Cols == cols && cap(t.F64) >= rows*t.Stride {
		return &program.Table{Rows: rows, Cols: cols, Stride: t.Stride, F64: t.F64[:rows*t.Stride]}
	}
	return program.NewTable(rows+1, cols, true).Top(rows)
}

func giveBack(t *program.Table) { spare.Put(t) }

func doubles(t *program.Table) dense.Matrix {
	return dense.Matrix{Data: t.F64, Rows: t.Rows, Cols: t.Cols, Stride: t.Stride}
}

func (p *span) pivotRows(s *Space) dense.Matrix {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.rows == nil {
		p.rows = borrow(len(p.pivots), s.samples.Features)
		_ = s.read(doubles(p.rows), p.pivots) // these samples have been read before
	}
	return doubles(p.rows)
}

// Release frees what mapping back has cached. Nothing may be using the space meanwhile.
func (s *Space) Release() {
	if s.span != nil && s.span.rows != nil {
		giveBack(s.span.rows)
		s.span.rows, s.span.explicit = nil, dense.Matrix{}
	}
}

// combinations gives c·factor⁻ᵀ.
func (p *span) combinations(threads parallel.Threads, c dense.Matrix) dense.Matrix {
	combinations := dense.Converted[float64](c)
	dense.DivideTransposed(threads, combinations, p.factor)
	return combinations
}

// isSmall reports whether Z is worth holding.
func (p *span) isSmall(s *Space) bool { return len(p.pivots)*s.samples.Features <= 2<<20 }

// expand is c·B.
func (p *span) expand(threads parallel.Threads, s *Space, c dense.Matrix) dense.Matrix {
	combinations, features := p.combinations(threads, c), s.samples.Features
	if p.isSmall(s) {
		return dense.Product(threads, combinations, p.pivotRows(s), simd.AB)
	}
	// To read many rows again costs less than to find memory for them.
	expanded, buffer := dense.New(c.Rows, features), dense.New(rowsAtATime, features)
	for first := 0; first < len(p.pivots); first += rowsAtATime {
		z := buffer.Block(0, 0, min(rowsAtATime, len(p.pivots)-first), features)
		threads.Blocks(z.Rows, 8, func(_, from, to int) {
			_ = s.read(z.Block(from, 0, to-from, features), p.pivots[first+from:first+to])
		})
		dense.Update(threads, expanded, combinations.Block(0, first, c.Rows, z.Rows), z, simd.AB, simd.Plus)
	}
	return expanded
}

func (p *span) basis(s *Space) dense.Matrix {
	rows := p.pivotRows(s)
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.explicit.Data == nil {
		inverse := dense.Converted[float64](p.factor)
		dense.InvertUpper(s.threads, inverse)
		p.explicit = dense.New(rows.Rows, rows.Cols)
		dense.UpdateSparse(s.threads, p.explicit, inverse, rows, simd.AtB, simd.Set)
	}
	return p.explicit
}

// products are those of standardised rows. The spanning ones are the drifts and then the fitted rows.
type products struct {
	// gram is among the spanning rows, in its upper triangle. across has a row for each other row, with those.
	gram, across dense.Matrix
	// squares has each other row with itself.
	squares []float64
}

// fillFromSpan finds the rows' coordinates in their span, from the Gram matrix's factor and its order.
func (s *Space) fillFromSpan(of products, factor dense.Matrix, order []int, c cloud) error {
	s.Rank = factor.Rows
	s.span = s.newSpan(factor, order)
	s.locateOthers(of, order)
	withinFloat32 := math.Abs(math.Log10(c.variance)) < 20
	if withinFloat32 && s.whitensInFloat32(s.Fitted, s.Rank) {
		return fillInSpan[float32](s, factor, order, c)
	}
	return fillInSpan[float64](s, factor, order, c)
}

// fillInSpan whitens the fitted rows' coordinates in some precision, and makes the table.
func fillInSpan[T simd.Float](s *Space, factor dense.Matrix, order []int, c cloud) error {
	s.Gain = c.gain()
	fitted, places, drifts := coordinatesOf[T](s, factor, order)
	if s.Whiten {
		fitted = whitenInSpan(s, fitted, dataset.Pick(s.given.List, places), drifts, c)
	} else {
		s.DriftRows = dense.Converted[float64](drifts)
	}
	if !s.Reduce {
		return s.fillWithFeatures(dense.Converted[float64](fitted), places)
	}
	s.Coordinates = s.Rank
	s.Table = program.NewTable(len(s.given.List), paddedWidth(s.Rank), s.Float64)
	placeRows(s, places, fitted)
	if listed := len(s.given.List) - s.Fitted; listed > 0 {
		s.setRows(s.Fitted, dense.Clone(s.others.Block(0, 0, listed, s.Rank)))
	}
	return nil
}

// paddedWidth gives the columns of a reduced table. Splits differ a little in rank, and so mostly share a program.
func paddedWidth(rank int) int { return (rank + 7) / 8 * 8 }

// coordinatesOf gives the factor's columns as rows. The fitted ones stay in its order, in which they are nearly
// triangular, and come with their places in the table.
func coordinatesOf[T simd.Float](
	s *Space, factor dense.Matrix, order []int,
) (fitted simd.Matrix[T], places []int, drifts simd.Matrix[T]) {
	fitted, drifts = dense.Zeros[T](s.Fitted, s.Rank), dense.Zeros[T](s.Drifts, s.Rank)
	columns := dense.New(16, s.Rank)
	for first := 0; first < len(order); first += columns.Rows {
		count := min(columns.Rows, len(order)-first)
		height := min(first+count, s.Rank) // below that they are 0
		simd.Transpose(columns.Block(0, 0, count, height), factor.Block(0, first, height, count))
		for i, spanning := range order[first:][:count] {
			if spanning < s.Drifts {
				simd.Convert(drifts.Row(spanning), columns.Row(i))
				continue
			}
			simd.Convert(fitted.Row(len(places)), columns.Row(i))
			places = append(places, spanning-s.Drifts)
		}
	}
	return fitted, places, drifts
}

func (s *Space) newSpan(factor dense.Matrix, order []int) *span {
	p := &span{factor: factor.Block(0, 0, s.Rank, s.Rank)}
	for _, pivot := range order[:s.Rank] {
		row := s.samples.Count + pivot // a drift
		if pivot >= s.Drifts {
			row = s.given.List[pivot-s.Drifts]
		}
		p.pivots = append(p.pivots, row)
	}
	return p
}

// locateOthers finds z·Bᵀ for the rows that are not fitted, and the length of what that leaves.
func (s *Space) locateOthers(of products, order []int) {
	if of.across.Rows == 0 {
		return
	}
	s.others, s.outside = dense.New(of.across.Rows, s.Rank), make([]float64, of.across.Rows)
	for i := range s.others.Rows {
		row, across := s.others.Row(i), of.across.Row(i)
		for j, pivot := range order[:s.Rank] {
			row[j] = across[pivot]
		}
	}
	dense.Divide(s.threads, s.others, s.span.factor)
	for i, square := range of.squares {
		s.outside[i] = math.Sqrt(max(square-floats.Dot(s.others.Row(i), s.others.Row(i)), 0))
	}
}

// whitenInSpan fits the whitening and the gain to the coordinates of the given rows. It gives those whitened, and
// whitens the others.
func whitenInSpan[T simd.Float](
	s *Space, fitted simd.Matrix[T], rows []int, drifts simd.Matrix[T], c cloud,
) simd.Matrix[T] {
	centred := fitted
	if !s.Centred {
		centred, c.centre = centreRows(fitted)
	}
	spread := scatter[T]{covariance: dense.Scatter(s.threads, centred), drifts: drifts}
	dense.Scale(1/T(s.Fitted), spread.covariance.Data)
	if weights := s.classWeights(rows); weights.Rows > 0 {
		spread.between = dense.Zeros[T](weights.Rows, s.Rank)
		dense.Update(s.threads, spread.between, dense.Converted[T](weights), centred, simd.AB, simd.Set)
	}
	s.Gain = spread.fitWhitening(s, c).gain()
	if s.others.Rows > 0 {
		s.whiten.Multiply(s.threads, s.others)
	}
	whitened := dense.Zeros[T](s.Fitted, s.Rank)
	dense.UpdateSparse(s.threads, whitened, fitted, spread.covariance, simd.AB, simd.Set)
	return whitened
}

// centreRows gives the rows of m less their mean, and that.
func centreRows[T simd.Float](m simd.Matrix[T]) (_ simd.Matrix[T], mean []float64) {
	centred, mean := dense.Converted[float64](m), make([]float64, m.Cols)
	for i := range m.Rows {
		floats.Add(mean, centred.Row(i))
	}
	floats.Scale(1/float64(m.Rows), mean)
	for i := range m.Rows {
		floats.Sub(centred.Row(i), mean)
	}
	return dense.Converted[T](centred), mean
}

// placeRows is setRows for rows in any order.
func placeRows[T simd.Float](s *Space, places []int, rows simd.Matrix[T]) {
	row := dense.New(1, rows.Cols)
	for i, place := range places {
		simd.Convert(row.Row(0), rows.Row(i))
		s.setRows(place, row)
	}
}

// fillWithFeatures makes a table that is not reduced, given the fitted rows' coordinates in the span.
func (s *Space) fillWithFeatures(fitted dense.Matrix, places []int) error {
	defer s.Release()
	rows, first := s.given.List, 0
	s.Table = program.NewTable(len(rows), s.samples.Features, s.Float64)
	if s.Whiten {
		placeRows(s, places, s.span.expand(s.threads, s, fitted))
		first = s.Fitted
	}
	if first == len(rows) {
		return nil
	}
	z := dense.New(len(rows)-first, s.samples.Features)
	if err := s.read(z, rows[first:]); err != nil {
		return err
	}
	if s.Whiten { // these reach outside the span
		z = s.Whitening().Apply(s.threads, z)
	}
	s.setRows(first, z)
	return nil
}
