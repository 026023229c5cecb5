package space

import (
	"context"

	"gonum.org/v1/gonum/floats"

	"github.com/lvqgpu/lvqgpu/graph"
	"github.com/lvqgpu/lvqgpu/graph/program"
	"github.com/lvqgpu/lvqgpu/internal/dense"
	"github.com/lvqgpu/lvqgpu/internal/parallel"
	"github.com/lvqgpu/lvqgpu/internal/simd"
)

// Defers reports whether a space of so many fitted rows and features leaves its whitening to the runs.
func (r Recipe) Defers(fitted, features int) bool {
	return r.MayDefer && !r.FindSpan && !r.InSpan(fitted, features) && r.whitensInFloat32(fitted, features)
}

// fillWithoutWhitening makes a table of standardised rows, and has the device sum their covariance.
func (s *Space) fillWithoutWhitening(ctx context.Context, device program.Backend) error {
	fitted, n := s.given.List[:s.Fitted], s.samples.Features
	set := &program.Set{Samples: s.Fitted}
	job := program.Once(graph.Scatter{Features: n}.Program(), false, []*program.Set{set},
		func(int) map[string][]float64 { return nil }, func(int, [][]float64) error { return nil })
	program.Foresee(ctx, device, job)
	c, err := s.measureCloud(fitted)
	if err != nil {
		return err
	}
	s.Gain = c.gain() // keeps the squares within float32
	if err := s.fillTable(ctx, s.given.List); err != nil {
		return err
	}
	set.Inputs = map[string]*program.Table{graph.Samples: s.Table.Top(s.Fitted)}
	job.Into = program.NewTable(n, n, false)
	if err := device.Run(ctx, job); err != nil {
		return err
	}
	of := scatter[float32]{covariance: singles(job.Into, n, n)}
	for i := range n {
		dense.Scale(1/float32(s.Fitted), of.covariance.Row(i)[i:])
	}
	if weights := s.classWeights(fitted); weights.Rows > 0 {
		of.between = dense.Converted[float32](s.Combine(s.threads, weights))
	}
	if s.Drifts > 0 {
		drifts := dense.Clone(s.drifts)
		floats.Scale(s.Gain, drifts.Data)
		of.drifts = dense.Converted[float32](drifts)
	}
	s.Gain = cloud{variance: of.invert(s, 1)}.gain()
	for i := range n {
		dense.Scale(float32(s.Gain), of.covariance.Row(i)[i:])
		discardPages(of.covariance.Row(i)[:i])
	}
	s.Deferred, s.deferredGain = job.Into, c.gain()/s.Gain
	s.rest *= c.gain()
	return ctx.Err()
}

// singles views the first rows and columns of a table in float32.
func singles(t *program.Table, rows, cols int) simd.Matrix[float32] {
	return simd.Matrix[float32]{Data: t.F32, Rows: rows, Cols: cols, Stride: t.Stride}
}

// completed takes combinations of the table's rows to the coordinates of training.
func (s *Space) completed(threads parallel.Threads, m simd.Matrix[float32]) dense.Matrix {
	if s.Deferred == nil {
		return dense.Converted[float64](m)
	}
	whitened := dense.Zeros[float32](m.Rows, m.Cols)
	dense.Update(threads, whitened, m, singles(s.Deferred, m.Cols, m.Cols), simd.AB, simd.Set)
	return dense.Converted[float64](whitened)
}

// whitening gives A. A deferred one is widened only now, when the table may have made room.
func (s *Space) whitening() dense.Upper {
	s.widen.Do(func() {
		if t := s.Deferred; t != nil {
			s.whiten = dense.NewUpper(singles(t, t.Rows, t.Cols))
			for _, strip := range s.whiten {
				floats.Scale(s.deferredGain, strip.Data)
			}
		}
	})
	return s.whiten
}
