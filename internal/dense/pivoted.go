package dense

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/lvqgpu/lvqgpu/internal/parallel"
	"github.com/lvqgpu/lvqgpu/internal/simd"
)

// PivotedCholesky factors a positive semi-definite m, which it overwrites, as FᵀF. F has a row for each
// pivot, and its columns of the pivots make an upper triangle. It stops at limit rows, or where what
// is left of each diagonal entry is below tolerance times that entry: F's rows give the rank.
// It reads the upper triangle alone.
func PivotedCholesky(threads parallel.Threads, m Matrix, tolerance float64, limit int) (factor Matrix, pivots []int) {
	factor, order := PermutedCholesky(threads, m, tolerance, limit)
	permuted := make([]float64, m.Cols)
	for i := range factor.Rows {
		row := factor.Row(i)
		copy(permuted, row)
		for j, column := range order {
			row[column] = permuted[j]
		}
	}
	return factor, order[:factor.Rows]
}

// PermutedCholesky is PivotedCholesky with F's columns in the given order, the pivots first. F is then 0 below
// its diagonal.
func PermutedCholesky(threads parallel.Threads, m Matrix, tolerance float64, limit int) (factor Matrix, order []int) {
	n := m.Rows
	p := pivoting{Matrix: m, order: make([]int, n), left: make([]float64, n), negligible: make([]float64, n)}
	for i := range n {
		p.order[i], p.left[i], p.negligible[i] = i, m.Row(i)[i], tolerance*m.Row(i)[i]
	}
	var ordersOfPanels [][]int
	rank, top := 0, 0
	for ; rank < min(n, limit); rank++ {
		if rank-top == panel {
			done := m.Block(top, rank, panel, n-rank)
			UpdateUpper(threads, m.Block(rank, rank, n-rank, n-rank), done, done, simd.AtB, simd.Minus)
			ordersOfPanels = append(ordersOfPanels, slices.Clone(p.order))
			top = rank
		}
		pivot := p.largest(rank)
		if pivot < 0 {
			break
		}
		p.swap(top, rank, pivot)
		p.eliminate(top, rank)
	}
	for i, then := range ordersOfPanels {
		p.reorder(m.Block(i*panel, 0, panel, n), then)
	}
	return m.Block(0, 0, rank, n), p.order
}

// pivoting is a factorisation under way. left is what remains of each diagonal entry.
type pivoting struct {
	Matrix
	order            []int
	left, negligible []float64
}

// largest gives the next pivot from k on, or -1.
func (p pivoting) largest(k int) int {
	pivot, most := -1, 0.0
	for i := k; i < len(p.left); i++ {
		if v := p.left[i]; v > most && v > p.negligible[i] {
			pivot, most = i, v
		}
	}
	return pivot
}

// swap exchanges rows and columns k ≤ other in the upper triangle, from the row top on.
func (p pivoting) swap(top, k, other int) {
	p.order[k], p.order[other] = p.order[other], p.order[k]
	p.left[k], p.left[other] = p.left[other], p.left[k]
	p.negligible[k], p.negligible[other] = p.negligible[other], p.negligible[k]
	data, stride, own := p.Data, p.Stride, p.Row(k)
	for at := top * stride; at < k*stride; at += stride {
		data[at+k], data[at+other] = data[at+other], data[at+k]
	}
	for i := k + 1; i < other; i++ {
		own[i], data[i*stride+other] = data[i*stride+other], own[i]
	}
	theirs := p.Row(other)
	for j := other + 1; j < len(own); j++ {
		own[j], theirs[j] = theirs[j], own[j]
	}
}

// eliminate makes row k of the factor. The rows from top on have not been taken off the rest yet.
func (p pivoting) eliminate(top, k int) {
	row, rest := p.Row(k), p.Cols-k
	if k > top {
		simd.Product(p.Block(k, k, 1, rest), p.Block(top, k, k-top, 1), p.Block(top, k, k-top, rest), simd.AtB, simd.Minus)
	}
	clear(row[:k])
	row[k] = p.left[k]
	floats.Scale(1/math.Sqrt(p.left[k]), row[k:])
	left := p.left[k:]
	for i, v := range row[k:] {
		left[i] -= v * v
	}
}

// reorder brings the columns of some finished rows from an earlier order to the present one.
func (p pivoting) reorder(rows Matrix, then []int) {
	byColumn := make([]float64, rows.Cols)
	for i := range rows.Rows {
		row := rows.Row(i)
		for j, column := range then {
			byColumn[column] = row[j]
		}
		for j, column := range p.order {
			row[j] = byColumn[column]
		}
	}
}
