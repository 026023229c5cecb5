package prep

import (
	"fmt"
	"math"

	"gonum.org/v1/gonum/floats"

	"github.com/lvqgpu/lvqgpu/internal/simd"
)

func checkSavgol(args []float64) error {
	window, order, derivative := int(args[0]), int(args[1]), int(args[2])
	switch {
	case window%2 == 0:
		return fmt.Errorf("the window must be odd, such as %d", window+1)
	case order >= window:
		return fmt.Errorf("the order (%d) must be less than the window (%d)", order, window)
	case derivative > order:
		return fmt.Errorf("the derivative (%d) can't exceed the order (%d)", derivative, order)
	}
	return nil
}

// buildSavgol gives the Savitzky-Golay filter: the value or a derivative, per feature, of the
// polynomial fitted to the window around each feature. Near an end it is that of the outermost
// whole window, as in SciPy's mode "interp".
func buildSavgol(s *Stage) error {
	window, order, derivative := int(s.Args[0]), int(s.Args[1]), int(s.Args[2])
	n, half := s.In.Count, window/2
	if window > n {
		return fmt.Errorf("the window of %d is wider than the %d features", window, n)
	}
	basis := gramPolynomials(window, order, 0, nil)
	derived := basis
	for d := 1; d <= derivative; d++ {
		derived = gramPolynomials(window, order, d, derived)
	}
	// tapsAt gives the weights of a window's values in the result at one of its places.
	tapsAt := func(place int) []float64 {
		taps := make([]float64, window)
		for k := range basis {
			floats.AddScaled(taps, derived[k][place], basis[k])
		}
		return taps
	}
	taps := tapsAt(half)
	s.Matrix = func() []Band {
		bands := make([]Band, n)
		for j := range bands {
			first := min(max(j-half, 0), n-window)
			bands[j] = Band{first, taps}
			if j-first != half {
				bands[j].Weights = tapsAt(j - first)
			}
		}
		return bands
	}
	// A window's result takes the place of its first value, which no later window needs.
	chains := poolOfChains(n, n-2*half, func(row []float64) []instr {
		loop := []instr{{Op: simd.Load, A: vector(row)}, {Op: simd.Mul, A: scalar(taps[0])}}
		for i := 1; i < window; i++ {
			loop = append(loop, instr{Op: simd.AddProduct, A: vector(row[i:]), B: scalar(taps[i])})
		}
		return append(loop, instr{Op: simd.Store, A: vector(row)})
	})
	s.kernel = func(dst, src, _ []float64) error {
		c := chains.Get().(*chained)
		defer chains.Put(c)
		x := c.row[:n]
		copy(x, src)
		clear(dst[:half])
		clear(dst[n-half:])
		for k := range basis {
			floats.AddScaled(dst[:half], floats.Dot(basis[k], x[:window]), derived[k][:half])
			floats.AddScaled(dst[n-half:], floats.Dot(basis[k], x[n-window:]), derived[k][half+1:])
		}
		c.Run()
		copy(dst[half:n-half], x)
		return nil
	}
	if derivative == 0 {
		s.kernel = keepingFlat(s.kernel)
	} else {
		s.refuseBareBaselines(Negligible * floats.Norm(taps, 1))
	}
	return nil
}

// gramPolynomials tabulates the d-th derivatives of the polynomials q_0 … q_order that are
// orthonormal over a window's points, given the table for d - 1. Unlike powers of t, they stay well
// conditioned in wide windows. It differentiates b_{k+1} q_{k+1} = t q_k - b_k q_{k-1}.
func gramPolynomials(window, order, d int, lower [][]float64) [][]float64 {
	w := float64(window)
	b := func(k int) float64 {
		kk := float64(k * k)
		return math.Sqrt(kk * (w*w - kk) / (4 * (4*kk - 1)))
	}
	q := [][]float64{make([]float64, window)}
	if d == 0 {
		floats.AddConst(1/math.Sqrt(w), q[0])
	}
	for k := range order {
		next := make([]float64, window)
		for i := range next {
			next[i] = float64(i-window/2) * q[k][i]
		}
		if d > 0 {
			floats.AddScaled(next, float64(d), lower[k])
		}
		if k > 0 {
			floats.AddScaled(next, -b(k), q[k-1])
		}
		floats.Scale(1/b(k+1), next)
		q = append(q, next)
	}
	return q
}
