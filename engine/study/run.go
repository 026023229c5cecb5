package study

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	"github.com/lvqgpu/lvqgpu/engine"
	"github.com/lvqgpu/lvqgpu/engine/data"
)

// journal keeps finished units.
type journal interface {
	put(units []*unit) error
	get(number int) (*unit, error)
}

// inMemory is the journal of a study without a folder.
type inMemory map[int]*unit

func (m inMemory) get(number int) (*unit, error) { return m[number], nil }

func (m inMemory) put(units []*unit) error {
	for _, u := range units {
		m[u.Number] = u
	}
	return nil
}

// Run does a study, or what is left of the one in Spec.Dir. Failed runs are no error: they are counted.
func Run(ctx context.Context, d *data.Dataset, spec Spec, o engine.Options) (r *Result, err error) {
	if len(spec.Settings) == 0 {
		spec.Settings = []engine.Config{{}}
	}
	if err := spec.Check(); err != nil {
		return nil, err
	}
	if o.Notice == nil {
		o.Notice = func(string) {}
	}
	w := &worker{options: o, journal: inMemory{}}
	o.Progress = w.progress
	if w.trainer, err = engine.NewTrainer(d, o); err != nil {
		return nil, err
	}
	defer func() { err = errors.Join(err, w.trainer.Close()) }()
	if w.plan, err = newPlan(d, w.trainer, spec, o); err != nil {
		return nil, err
	}
	if spec.Dir != "" {
		return w.runInFolder(ctx, spec, append([]string{spec.FoldsFrom}, d.Files...))
	}
	if err := w.work(ctx, w.unitsOf(Shard{}), false); err != nil {
		return nil, err
	}
	t, err := w.tally(ctx, w.journal)
	if err != nil {
		return nil, err
	}
	r = t.result(w.details)
	r.TrainSeconds, r.TrainedRuns, r.ResumedRuns = w.trainer.Seconds, w.trained, 0
	return r, nil
}

func (m *manifest) unitsOf(s Shard) (units []int) {
	for unit := range m.units() {
		if s.owns(unit) {
			units = append(units, unit)
		}
	}
	return units
}

func (w *worker) runInFolder(ctx context.Context, spec Spec, inputs []string) (r *Result, err error) {
	f, err := openFolder(spec.Dir, &w.manifest, spec.Shard, inputs)
	if err != nil {
		return nil, err
	}
	defer func() { err = errors.Join(err, f.close()) }()
	w.journal = f

	var left []int
	found, units := &tally{manifest: f.manifest}, w.unitsOf(spec.Shard)
	for _, number := range units {
		u, err := f.get(number)
		if err == nil {
			found.count(u)
			continue
		}
		if left = append(left, number); !errors.Is(err, errNotDone) {
			w.options.Notice(fmt.Sprintf("%v; that part is done again", err))
		}
	}
	if found.runs > 0 {
		w.options.Notice(fmt.Sprintf("resuming %s: %d of %d parts are done, with %s", spec.Dir, len(units)-len(left), len(units), counted(found.runs, "run")))
	} else if len(units) == 0 {
		w.options.Notice(fmt.Sprintf("shard %v has nothing to do: the study has only %d parts", spec.Shard, w.units()))
	}
	if err := w.work(ctx, left, true); err != nil {
		if f.begun() {
			w.options.Notice(fmt.Sprintf("what is done is kept in %s: the same command resumes the study", spec.Dir))
		}
		return nil, err
	}
	invocation := Invocation{
		Command: f.Command, Device: cmp.Or(w.trainer.Device(), found.device()),
		TrainSeconds: w.trainer.Seconds, TrainedRuns: w.trained, ResumedRuns: found.runs,
	}
	if spec.Shard != (Shard{}) {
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
