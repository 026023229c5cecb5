package schedule

import (
	"context"

	"github.com/lvqgpu/lvqgpu/engine/internal/source"
	"github.com/lvqgpu/lvqgpu/engine/internal/space"
	"github.com/lvqgpu/lvqgpu/graph"
	"github.com/lvqgpu/lvqgpu/graph/program"
)

// Coordinates makes the space of each run's training rows up to, but without, its whitening: in float64, and in
// no more coordinates than the rows and their drifts span. It hands them over a batch at a time.
func (s *Scheduler) Coordinates(ctx context.Context, runs []Run, each func(first int, in []*space.Space) error) error {
	workspaces := make([]*workspace, len(runs))
	for i, r := range runs {
		p, err := s.preparation(r.Config.Preprocess)
		if err != nil {
			return source.Located(s.data, err)
		}
		workspaces[i] = &workspace{preparation: p, rows: r.Train, fitted: len(r.Train), recipe: space.Recipe{
			Geometry: space.GeometryOf(graph.Model{Distance: graph.Euclidean}, p.plan.ZScore),
			ZScore:   p.plan.ZScore, Curves: s.curves(p, r), Reduce: true, FindSpan: true, Float64: true,
		}}
	}
	for first := 0; first < len(runs); {
		batch := s.fittingTogether(workspaces[first:])
		if err := s.build(ctx, batch); err != nil {
			return source.Located(s.data, err)
		}
		spaces := make([]*space.Space, len(batch))
		for i, w := range batch {
			spaces[i] = w.space
		}
		clear(batch)
		if err := each(first, spaces); err != nil {
			return err
		}
		first += len(batch)
	}
	return nil
}

// fittingTogether gives the first of some workspaces in float64: enough for the device, or one for each thread.
func (s *Scheduler) fittingTogether(workspaces []*workspace) []*workspace {
	var bytes int64
	for i, w := range workspaces {
		if bytes > s.enough() && i%s.options.Threads.Count() == 0 {
			return workspaces[:i]
		}
		side := w.gramSide()
		bytes += 8*side*(side+int64(w.fitted)) + 40*int64(w.preparation.samples.Features)
	}
	return workspaces
}

// Run runs other programs than trainings on the device, which an earlier call must have chosen.
func (s *Scheduler) Run(ctx context.Context, jobs ...*program.Job) error {
	return s.device.Run(ctx, jobs...)
}
