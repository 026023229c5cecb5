package schedule

import (
	"context"
	"slices"

	"github.com/lvqgpu/lvqgpu/graph"
	"github.com/lvqgpu/lvqgpu/graph/program"
	"github.com/lvqgpu/lvqgpu/internal/parallel"
)

// batch is the runs that are in memory together, those of a workspace next to each other.
type batch struct {
	*Scheduler
	runs []*plannedRun
}

func (b batch) workspaces() []*workspace {
	workspaces := make([]*workspace, len(b.runs))
	for i, r := range b.runs {
		workspaces[i] = r.workspace
	}
	return slices.Compact(workspaces)
}

func (b batch) train(ctx context.Context) error {
	if !b.onCPU() {
		b.device.Foresee(ctx, b.likelyJobs()...)
	}
	if err := b.build(ctx, b.workspaces()); err != nil {
		return err
	}
	if b.onCPU() {
		return b.device.Run(ctx, b.jobs(b.progress)...)
	}
	return b.trainWithoutTestRows(ctx)
}

// trainWithoutTestRows is for a device whose order of summing depends on all samples of a set. A run that
// wants a curve of its test error is trained a second time for that, so that its model stays the same.
func (b batch) trainWithoutTestRows(ctx context.Context) error {
	twins, twinOf := batch{Scheduler: b.Scheduler}, map[*plannedRun]*plannedRun{}
	for _, r := range b.runs {
		if r.workspace.hasTestRows() {
			twinOf[r] = new(*r)
			twins.runs = append(twins.runs, twinOf[r])
			r.withoutTestRows = true
		}
	}
	forCurves := twins.jobs(func(int) {})
	if err := b.device.Run(ctx, slices.Concat(b.jobs(b.progress), forCurves)...); err != nil {
		return err
	}
	for r, twin := range twinOf {
		for i, trace := range twin.trained.Traces {
			r.trained.Traces[i][graph.TraceTestError] = trace[graph.TraceTestError]
		}
	}
	return nil
}

// jobKey is what the runs of one job have in common.
type jobKey struct {
	program *program.Program
	// epochs is as in a Config. The optimiser, and so the meaning of 0, comes with the program.
	epochs int
	curve  bool
	// reference is set where the program reads the workspace's Reference or its Deferred, of which a job has one.
	reference *workspace
}

// jobs puts the runs that have one program and one schedule into one job.
func (b batch) jobs(progress func(epochs int)) []*program.Job {
	const large = 32 << 20 // values
	var keys []jobKey
	runsOf := map[jobKey][]*plannedRun{}
	for _, r := range b.runs {
		r.fitToSpace(r.workspace.space.Form())
		r.training.Recompute = b.onCPU() && len(r.Train)*r.training.Features > large
		key := jobKey{program: r.training.Program(), epochs: r.Config.Epochs, curve: r.Curve}
		if r.training.NearReference || r.training.WhitensSamples {
			key.reference = r.workspace
		}
		if runsOf[key] == nil {
			keys = append(keys, key)
		}
		runsOf[key] = append(runsOf[key], r)
	}
	jobs, sets := make([]*program.Job, len(keys)), sets{}
	for i, key := range keys {
		jobs[i] = newJob(key.program, runsOf[key], sets, b.options.Threads.Among(len(b.runs)))
		reportProgress(jobs[i], runsOf[key][0].steps(), progress)
	}
	return jobs
}

// likelyJobs outlines the jobs before there are spaces, for the compiler to start on. It leaves out the runs whose
// program depends on more than their size.
func (b batch) likelyJobs() (jobs []*program.Job) {
	byProgram, sets := map[*program.Program]*program.Job{}, map[setKey]*program.Set{}
	for _, planned := range b.runs {
		r, w := *planned, planned.workspace
		if w.recipe.Positive || w.preparation.plan.Blind {
			continue
		}
		r.fitToSpace(w.recipe.LikelyForm(w.fitted, r.features))
		p, key := r.training.Program(), setKey{w, &r.ClassOf[0]}
		if byProgram[p] == nil {
			byProgram[p] = &program.Job{Program: p, Float64: r.training.Float64}
			jobs = append(jobs, byProgram[p])
		}
		if sets[key] == nil {
			sets[key] = &program.Set{Samples: w.fitted}
		}
		byProgram[p].Runs = append(byProgram[p].Runs, program.Run{Set: sets[key]})
	}
	return jobs
}

func newJob(p *program.Program, runs []*plannedRun, sets sets, threads parallel.Threads) *program.Job {
	first, checkpoints := runs[0], runs[0].checkpoints()
	job := &program.Job{
		Program: p, Float64: first.training.Float64, Epochs: slices.Max(checkpoints), Checkpoints: checkpoints,
		Shared:       map[string][]float64{graph.Reference: first.workspace.space.Reference},
		SharedTables: map[string]*program.Table{graph.Whitening: first.workspace.space.Deferred},
		Load:         func(run int) (map[string][]float64, error) { return runs[run].inputs(threads) },
		Finish: func(run int, result program.Result) error {
			runs[run].trained = result
			return nil
		},
	}
	for _, r := range runs {
		run := program.Run{Set: sets.of(r), Seed: r.Seed}
		if r.training.Batch > 0 {
			for _, place := range r.places() {
				run.Train = append(run.Train, int32(place))
			}
		}
		job.Runs = append(job.Runs, run)
	}
	return job
}

// sets lets the runs with one workspace and one slice of labels share a set.
type sets map[setKey]*program.Set

type setKey struct {
	workspace *workspace
	labels    *int
}

func (s sets) of(r *plannedRun) *program.Set {
	key := setKey{r.workspace, &r.ClassOf[0]}
	if s[key] == nil {
		s[key] = r.set()
	}
	return s[key]
}
