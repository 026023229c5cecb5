// Package learn takes runs through all that comes before their training: it leaves wild rows out, has the model auto
// choose, and fits the inner folds that a model is calibrated on. Each of those sees the run's training rows alone.
package learn

import (
	"context"
	"slices"
	"time"

	"github.com/lvqgpu/lvqgpu/engine/internal/choose"
	"github.com/lvqgpu/lvqgpu/engine/internal/heldout"
	"github.com/lvqgpu/lvqgpu/engine/internal/model"
	"github.com/lvqgpu/lvqgpu/engine/internal/schedule"
	"github.com/lvqgpu/lvqgpu/engine/internal/settings"
	"github.com/lvqgpu/lvqgpu/engine/internal/source"
	"github.com/lvqgpu/lvqgpu/engine/internal/verdict"
	"github.com/lvqgpu/lvqgpu/internal/usage"
)

// Run is engine.Run, which documents the fields.
type Run struct {
	schedule.Run
	OnlyClasses bool
}

// Result is what a run ends with.
type Result struct {
	*schedule.Result
	// Choice is set for the model auto.
	Choice *choose.Choice

	verdicts *verdict.Fitted
	// findBands is set if rows were held out for more than the classes.
	findBands func(*model.Model) ([]model.Band, error)
}

// Relevances gives the model's, in columns that all splits share.
func (r Result) Relevances() ([]float64, error) {
	return r.SharedRelevances(r.Choice != nil && r.Choice.OwnSteps)
}

// Learner trains runs on the rows of one dataset. It serves one call at a time.
type Learner struct {
	*schedule.Scheduler
	// Groups gives the samples' groups, or nil. It is only called if there are inner folds.
	Groups func() []string
	Meter  *Meter
	// Notice is told what a user would want to know.
	Notice func(format string, args ...any)

	// preparing is the wall time before the runs' own trainings, but for the Scheduler's Elapsed.
	preparing time.Duration
	// told has the notices that have been given.
	told    map[string]bool
	endings endings
}

// Seconds adds up the wall time from the data to the trained parameters, over all calls.
func (l *Learner) Seconds() float64 { return (l.Elapsed + l.preparing).Seconds() }

// tell gives a notice once, however many runs it is about. Calls must not overlap.
func (l *Learner) tell(text usage.Text) {
	if l.told == nil {
		l.told = map[string]bool{}
	}
	if !l.told[text.String()] {
		l.told[text.String()] = true
		l.Notice("%v", text)
	}
}

// plannedRun is a run on its way to its training.
type plannedRun struct {
	Run
	number int
	choice *choose.Choice
	// trial and calibration are set if the run is calibrated.
	trial       *heldout.Trial
	calibration heldout.Calibration
	// outline is set if it gets verdicts too.
	outline *verdict.Plan
	// notices are to be told once the run is prepared.
	notices []usage.Text
}

// Expect announces runs that several calls of Fit will share.
func (l *Learner) Expect(ctx context.Context, runs []Run) error {
	_, err := l.plan(ctx, runs)
	l.Meter.expect(len(runs))
	return err
}

// plan checks the runs, fills in their defaults, and has the device chosen for all that they lead to.
func (l *Learner) plan(ctx context.Context, runs []Run) ([]*plannedRun, error) {
	planned, alike := make([]*plannedRun, len(runs)), make([]schedule.Run, len(runs))
	resolved, all := map[settings.Config]settings.Config{}, source.Every(len(l.ClassOf))
	for i, r := range runs {
		if _, known := resolved[r.Config]; !known {
			config, err := l.Start().Resolve(r.Config)
			if err != nil {
				return nil, err
			}
			resolved[r.Config] = config
		}
		r.Config, r.Start = resolved[r.Config], l.Start()
		if !slices.IsSorted(r.Train) {
			r.Train = slices.Sorted(slices.Values(r.Train))
		}
		if r.Train == nil {
			r.Train = all
		}
		if r.ClassOf == nil {
			r.ClassOf = l.ClassOf
		}
		planned[i], alike[i] = &plannedRun{Run: r, number: i}, r.alike()
	}
	return planned, l.Scheduler.Expect(ctx, alike)
}

// alike gives a run that the Scheduler can check, and estimate the work by.
func (r Run) alike() schedule.Run {
	const ofChoice, ofCalibration = 12, 3
	switch {
	case r.Config.Model == settings.Auto:
		r.Config, r.Siblings = r.Config.StandIn(), ofChoice
	case r.Config.Calibrate != settings.Off && !r.OnlyClasses:
		r.Siblings = ofCalibration
	}
	return r.Run
}

// Fit trains the runs, and calls each with every run's number and result, from several goroutines.
func (l *Learner) Fit(ctx context.Context, runs []Run, each func(run int, r Result) error) error {
	began, before := time.Now(), l.Elapsed
	planned, err := l.plan(ctx, runs)
	if err != nil {
		return err
	}
	l.Meter.begin(len(runs))
	for len(planned) > 0 {
		some := planned[:l.fitTogether(planned)]
		if err := l.prepare(ctx, some); err != nil {
			return err
		}
		l.preparing += time.Since(began) - (l.Elapsed - before)
		if err := l.train(ctx, some, each); err != nil {
			return err
		}
		clear(some)
		l.Alignments.Clear()
		planned, began, before = planned[len(some):], time.Now(), l.Elapsed
	}
	return nil
}

// fitTogether counts the first runs whose held-out answers fit in memory at the same time.
func (l *Learner) fitTogether(runs []*plannedRun) (count int) {
	const mostBytes, mostTrained = 64 << 20, 4
	_, features := l.Data().X.Dims()
	for bytes := int64(0); count < len(runs) && bytes < mostBytes; count++ {
		switch r := runs[count]; {
		case r.Config.Model == settings.Auto:
			bytes += mostTrained * heldout.SeenBytes(choose.MostColumns(l.Scheduler, r.Run.Run))
			rows := min(len(r.Train), choose.AffordableRows(features, len(l.Classes)))
			bytes += choose.MostTrials * heldout.Bytes(rows, len(l.Classes))
		case r.Config.Calibrate != settings.Off:
			bytes += heldout.Bytes(len(r.Train), len(l.Classes))
			if needed, _ := l.needsFolds(r); needed { // openTrial reports any error
				bytes += heldout.SeenBytes(features)
			}
		}
	}
	return count
}

func (l *Learner) prepare(ctx context.Context, runs []*plannedRun) error {
	l.Meter.take(len(runs))
	l.Threads().Blocks(len(runs), 1, func(_, i, _ int) {
		r := runs[i]
		if wild := l.Summary.Wild(r.Train, r.ClassOf); wild != nil {
			r.Train = slices.DeleteFunc(slices.Clone(r.Train), func(row int) bool { return slices.Contains(wild, row) })
		}
	})
	if err := l.choose(ctx, runs); err != nil {
		return err
	}
	err := l.calibrate(ctx, runs)
	for _, r := range runs {
		for _, text := range slices.Concat(r.Start.Shortfalls(), r.notices) {
			l.tell(text)
		}
	}
	return err
}

// choose gives each run of the model auto the settings of an ordinary one.
func (l *Learner) choose(ctx context.Context, runs []*plannedRun) error {
	if l.hasOneClass() {
		return l.outlineOneClass(runs)
	}
	open := slices.DeleteFunc(slices.Clone(runs), func(r *plannedRun) bool { return r.Config.Model != settings.Auto })
	if len(open) == 0 {
		return nil
	}
	l.Meter.phase(0.7)
	choices, err := choose.For(ctx, l.Scheduler, l.Groups(), scheduled(open))
	for i := 0; i < len(open) && err == nil; i++ {
		open[i].choice = &choices[i]
		open[i].Config, err = choices[i].Config.Resolve()
	}
	return err
}

func scheduled(runs []*plannedRun) (list []schedule.Run) {
	for _, r := range runs {
		list = append(list, r.Run.Run)
	}
	return list
}

func (l *Learner) train(ctx context.Context, runs []*plannedRun, each func(int, Result) error) error {
	l.Meter.phase(1)
	err := l.Train(ctx, scheduled(runs), func(i int, trained *schedule.Result) error {
		result, err := l.finish(ctx, runs[i], trained)
		if err != nil {
			return err
		}
		l.endings.add(result.Stopped)
		return each(runs[i].number, result)
	})
	if err == nil {
		l.Meter.Tell(1, 1)
	}
	return err
}
