package simd_test

import (
	"fmt"
	"testing"

	"github.com/lvqgpu/lvqgpu/graph/program"
	"github.com/lvqgpu/lvqgpu/internal/simd"
)

func aligned[T simd.Float](rows, cols int) simd.Matrix[T] {
	stride := program.Stride(cols, 16)
	return simd.Matrix[T]{program.Aligned[T](rows * stride), rows, cols, stride}
}

// BenchmarkProduct times, on one core, the shapes (rows × depth × columns) of the five workloads.
func BenchmarkProduct(b *testing.B) {
	for _, s := range []struct {
		form              simd.Form
		rows, depth, cols int
	}{
		{simd.ABt, 24, 3696, 100}, {simd.AB, 24, 100, 3696}, {simd.ABt, 48, 3696, 100}, {simd.AB, 48, 100, 3696},
		{simd.ABt, 32, 3696, 128}, {simd.AB, 32, 128, 3696}, {simd.AB, 48, 104, 104}, {simd.AB, 96, 96, 96},
	} {
		b.Run(fmt.Sprintf("%s/%dx%dx%d", []string{"AB", "ABt"}[s.form], s.rows, s.depth, s.cols), func(b *testing.B) {
			c, x, y := aligned[float32](s.rows, s.cols), aligned[float32](s.rows, s.depth), aligned[float32](s.depth, s.cols)
			if s.form == simd.ABt {
				y = aligned[float32](s.cols, s.depth)
			}
			for _, m := range []simd.Matrix[float32]{x, y} {
				for i := range m.Data {
					m.Data[i] = float32(i%7) - 3
				}
			}
			for b.Loop() {
				simd.Product(c, x, y, s.form, simd.Set)
			}
			b.ReportMetric(2e-9*float64(s.rows*s.depth*s.cols)*float64(b.N)/b.Elapsed().Seconds(), "GFLOP/s")
		})
	}
}
