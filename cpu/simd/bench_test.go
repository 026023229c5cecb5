package simd

import (
	"fmt"
	"testing"

	"github.com/lvqgpu/lvqgpu/graph/program"
)

func aligned[T Float](rows, cols int) Matrix[T] {
	stride := program.Stride(cols, 16)
	return Matrix[T]{program.Aligned[T](rows * stride), rows, cols, stride}
}

// BenchmarkProduct times, on one core, the shapes (rows × depth × columns) of the five workloads.
func BenchmarkProduct(b *testing.B) {
	for _, s := range []struct {
		form              Form
		rows, depth, cols int
	}{
		{ABt, 24, 3696, 100}, {AB, 24, 100, 3696}, {ABt, 48, 3696, 100}, {AB, 48, 100, 3696},
		{ABt, 32, 3696, 128}, {AB, 32, 128, 3696}, {AB, 48, 104, 104}, {AB, 96, 96, 96},
	} {
		b.Run(fmt.Sprintf("%s/%dx%dx%d", []string{"AB", "ABt"}[s.form], s.rows, s.depth, s.cols), func(b *testing.B) {
			c, x, y := aligned[float32](s.rows, s.cols), aligned[float32](s.rows, s.depth), aligned[float32](s.depth, s.cols)
			if s.form == ABt {
				y = aligned[float32](s.cols, s.depth)
			}
			for _, m := range []Matrix[float32]{x, y} {
				for i := range m.Data {
					m.Data[i] = float32(i%7) - 3
				}
			}
			for b.Loop() {
				Product(c, x, y, s.form, Set)
			}
			b.ReportMetric(2e-9*float64(s.rows*s.depth*s.cols)*float64(b.N)/b.Elapsed().Seconds(), "GFLOP/s")
		})
	}
}
