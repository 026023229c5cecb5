package prep

import (
	"errors"

	"gonum.org/v1/gonum/floats"
)

var errShortBaseline = errors.New("a baseline needs 3 or more features")

// buildSNIP subtracts the baseline of statistics-sensitive non-linear iterative peak clipping, with
// a shrinking window as in MALDIquant: for each reach from the widest down to 1, a value becomes
// the mean of the two at that reach, if that is lower.
func buildSNIP(s *Stage) error {
	n := s.In.Count
	if n < 3 {
		return errShortBaseline
	}
	widest := min(int(s.Args[0]), (n-1)/2)
	s.work = 2 * n
	s.kernel = func(dst, src, work []float64) error {
		// The clipped range only grows, so the two can swap: outside it both still equal src.
		baseline, next := work[:n], work[n:]
		copy(baseline, src)
		copy(next, src)
		for reach := widest; reach > 0; reach-- {
			clipped := next[reach : n-reach]
			left := baseline[:len(clipped)]
			middle := baseline[reach:][:len(clipped)]
			right := baseline[2*reach:][:len(clipped)]
			for j := range clipped {
				clipped[j] = min(middle[j], (left[j]+right[j])/2)
			}
			baseline, next = next, baseline
		}
		floats.SubTo(dst, src, baseline)
		return nil
	}
	s.refuseBareBaselines(Negligible)
	return nil
}

// buildALS subtracts the baseline z of asymmetric least squares (Eilers and Boelens), which
// minimises Σ w (x - z)² + λ Σ (Δ²z)², with w = p where x lies above z and 1 - p elsewhere.
func buildALS(s *Stage) error {
	n := s.In.Count
	if n < 3 {
		return errShortBaseline
	}
	lambda, p, iterations := s.Args[0], s.Args[1], int(s.Args[2])
	s.work = 4 * n
	s.kernel = func(dst, src, work []float64) error {
		weights, baseline := work[:n], work[n:2*n]
		for j := range weights {
			weights[j] = 1
		}
		for i, changed := 0, true; i < iterations && changed; i++ {
			whittaker(baseline, src, weights, lambda, work[2*n:])
			changed = false
			for j, v := range src {
				w := 1 - p
				if v > baseline[j] {
					w = p
				}
				changed = changed || w != weights[j]
				weights[j] = w
			}
		}
		floats.SubTo(dst, src, baseline)
		return nil
	}
	s.refuseBareBaselines(max(Negligible, 1e-15*lambda)) // the stiffer the baseline, the worse its condition
	return nil
}

// whittaker solves (W + λ DᵀD) z = W x, where D takes second differences, by the LDLᵀ factors of
// that five-banded matrix. work holds the two bands of L.
func whittaker(z, x, w []float64, lambda float64, work []float64) {
	n := len(x)
	near, far := work[:n], work[n:2*n]
	// The pivots, bands and forward solution of the rows 1 and 2 before the current one.
	var pivot1, pivot2, near1, far1, far2, y1, y2 float64
	for j := range n {
		// How feature j takes part in the differences (1, -2, 1) that start at j, j-1 and j-2.
		var first, middle, last float64
		if j < n-2 {
			first = lambda
		}
		if j >= 1 && j < n-1 {
			middle = lambda
		}
		if j >= 2 {
			last = lambda
		}
		pivot := w[j] + first + 4*middle + last - near1*near1*pivot1 - far2*far2*pivot2
		y := w[j]*x[j] - near1*y1 - far2*y2
		near[j] = (-2*(first+middle) - near1*far1*pivot1) / pivot
		far[j] = first / pivot
		z[j] = y / pivot
		pivot1, pivot2 = pivot, pivot1
		near1 = near[j]
		far1, far2 = far[j], far1
		y1, y2 = y, y1
	}
	var z1, z2 float64
	for j := n - 1; j >= 0; j-- {
		z[j] -= near[j]*z1 + far[j]*z2
		z1, z2 = z[j], z1
	}
}
