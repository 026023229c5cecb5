package study

import (
	"cmp"
	"context"
	"errors"

	"github.com/lvqgpu/lvqgpu/engine"
	"github.com/lvqgpu/lvqgpu/engine/data"
	"github.com/lvqgpu/lvqgpu/engine/study/internal/baseline"
	"github.com/lvqgpu/lvqgpu/engine/study/internal/journal"
	"github.com/lvqgpu/lvqgpu/internal/output"
	"github.com/lvqgpu/lvqgpu/internal/parallel"
	"github.com/lvqgpu/lvqgpu/internal/phrase"
)

// Run does a study, or what is left of the one in Spec.Dir. Failed runs are no error: they are counted.
// A panic, of a learner or a callback too, is returned as an error.
func Run(ctx context.Context, d *data.Dataset, spec Spec, o engine.Options) (r *Result, err error) {
	defer parallel.Recover(&err)
	if err := cmp.Or(spec.Check(), d.Check()); err != nil {
		return nil, err
	}
	if o.Start != nil {
		return nil, errors.New("a study takes no start, which might have seen its test rows")
	}
	w := &worker{store: inMemory{}}
	forTrainer := o
	forTrainer.Progress = w.progress
	if w.trainer, err = engine.NewTrainerFor(ctx, d, spec.Settings, forTrainer); err != nil {
		return nil, err
	}
	defer func() { err = errors.Join(err, w.trainer.Close()) }()
	if len(w.trainer.Classes) < 2 {
		return nil, errors.New("a study needs two classes or more: for one, train a model, and eval it on other samples")
	}
	w.learners = append([]Learner{lvq{w.trainer}}, spec.learnersFor(d, w.trainer.Rows)...)
	if w.plan, err = newPlan(d, w.trainer, spec, o); err != nil {
		return nil, err
	}
	if spec.Baselines {
		l, err := baseline.New(w.trainer, w.truth.samples, baseline.SharedSteps(w.Settings).Steps, o)
		if err != nil {
			return nil, err
		}
		w.learners = append(w.learners, baselines{l})
	}
	if spec.Dir != "" {
		return w.workInFolder(ctx, spec, append([]string{spec.FoldsFrom}, d.Files...))
	}
	if err := w.work(ctx, w.unitsOf(Shard{})); err != nil {
		return nil, err
	}
	t, err := w.tally(ctx, w.store)
	if err != nil {
		return nil, err
	}
	r = t.result(w.details)
	r.Invocation = Invocation{Command: r.Command, Device: r.Device, TrainSeconds: w.seconds(), TrainedRuns: w.trained}
	r.ProgramSeconds = w.trainer.ProgramSeconds()
	return r, nil
}

func (w *worker) workInFolder(ctx context.Context, spec Spec, inputs []string) (r *Result, err error) {
	f, err := openFolder(spec.Dir, &w.manifest, spec.Shard, output.Guard{Inputs: inputs, Force: spec.Force})
	if err != nil {
		return nil, err
	}
	defer func() { err = errors.Join(err, f.Close()) }()
	w.store = f

	left, found := w.resume(f, spec.Shard)
	if err := w.workInShortRounds(ctx, left); err != nil {
		if f.begun() {
			w.notice("what is done is kept in %s: the same command resumes the study", spec.Dir)
		}
		return nil, err
	}
	invocation := Invocation{
		Command: f.Command, Device: cmp.Or(w.trainer.Device(), found.Device()), ProgramSeconds: w.trainer.ProgramSeconds(),
		TrainSeconds: w.seconds(), TrainedRuns: w.trained, ResumedRuns: found.Runs,
	}
	if spec.Shard.isSet() {
		return &Result{Invocation: invocation, Design: f.Design, Shard: &spec.Shard}, nil
	}
	t, err := f.tally(ctx, f)
	if err != nil {
		return nil, err
	}
	r = t.result(true)
	invocation.Device = r.Device
	r.Invocation = invocation
	return r, f.writeResults(r, t)
}

// resume gives a shard's units that are left to do, and what the others took.
func (p *plan) resume(f *folder, shard Shard) (left []int, found journal.Effort) {
	units := p.unitsOf(shard)
	for _, number := range units {
		u, err := f.get(number)
		if err == nil {
			found.Add(u)
			continue
		}
		left = append(left, number)
		if !errors.Is(err, errNotDone) {
			p.notice("%v; that part is done again", err)
		}
	}
	if found.Runs > 0 {
		p.notice("resuming %s: %d of %d parts are done, with %s",
			f.Name, len(units)-len(left), len(units), phrase.Count(found.Runs, "run"))
	} else if len(units) == 0 {
		p.notice("shard %v has nothing to do: the study has only %d parts", shard, p.units())
	}
	return left, found
}
