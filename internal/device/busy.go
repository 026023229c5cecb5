package device

import (
	"context"
	"sync/atomic"
	"time"

	"github.com/lvqgpu/lvqgpu/graph/program"
	"github.com/lvqgpu/lvqgpu/kernels"
)

// timed runs the jobs, and adds to Busy.
func (d *Device) timed(ctx context.Context, jobs []*program.Job) error {
	var onHost atomic.Int64 // nanoseconds, over all threads
	note := func(began time.Time) { onHost.Add(int64(time.Since(began))) }
	watched, runs := make([]*program.Job, len(jobs)), 0
	for i, job := range jobs {
		watched[i] = new(*job)
		watched[i].Load = func(run int) (map[string][]float64, error) {
			defer note(time.Now())
			return job.Load(run)
		}
		watched[i].Finish = func(run int, result program.Result) error {
			defer note(time.Now())
			return job.Finish(run, result)
		}
		runs += len(job.Runs)
	}
	began, compiled := time.Now(), d.compiling()
	err := d.backend.Run(ctx, watched...)
	callers := max(min(d.request.Threads.Count(), runs), 1)
	d.Busy += max(time.Since(began)-(d.compiling()-compiled)-time.Duration(onHost.Load()/int64(callers)), 0)
	return err
}

func (d *Device) compiling() time.Duration {
	if gpus, ok := d.backend.(*kernels.Backend); ok {
		return gpus.Compiling()
	}
	return 0
}
