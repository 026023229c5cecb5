package learn

import (
	"context"
	"errors"
	"maps"
	"slices"

	"github.com/lvqgpu/lvqgpu/engine/internal/bands"
	"github.com/lvqgpu/lvqgpu/engine/internal/heldout"
	"github.com/lvqgpu/lvqgpu/engine/internal/model"
	"github.com/lvqgpu/lvqgpu/engine/internal/predict"
	"github.com/lvqgpu/lvqgpu/engine/internal/schedule"
	"github.com/lvqgpu/lvqgpu/engine/internal/settings"
	"github.com/lvqgpu/lvqgpu/engine/internal/verdict"
	"github.com/lvqgpu/lvqgpu/internal/dataset"
)

// calibrate fits the inner folds of each run that needs them, and a calibration to their answers.
func (l *Learner) calibrate(ctx context.Context, runs []*plannedRun) error {
	err := l.Threads().Try(len(runs), func(_, i int) error { return l.openTrial(runs[i]) })
	if err != nil {
		return err
	}
	var calibrated []*plannedRun
	var trials []*heldout.Trial
	for _, r := range runs {
		if r.trial != nil {
			calibrated, trials = append(calibrated, r), append(trials, r.trial)
		}
	}
	if trials == nil {
		return nil
	}
	l.Meter.phase(0.75)
	if err := heldout.Train(ctx, l.Scheduler, trials); err != nil {
		return err
	}
	calibrations, err := heldout.Calibrate(ctx, l.Scheduler, trials, heldout.Exactly)
	for i := 0; i < len(trials) && err == nil; i++ {
		calibrated[i].calibration = calibrations[i]
	}
	return err
}

func (l *Learner) needsFolds(r *plannedRun) (bool, error) {
	if r.Config.Calibrate == settings.Off {
		return false, nil
	}
	priors, err := heldout.PriorsOf(l.Classes, r.Run.Run)
	return err == nil && (!r.OnlyClasses || !priors.Equal() || r.Config.CostMatrix != ""), err
}

func (l *Learner) openTrial(r *plannedRun) error {
	if needed, err := l.needsFolds(r); !needed {
		return err
	}
	if !r.OnlyClasses {
		r.outline = new(verdict.PlanFor(len(r.Train), l.specimens(r.Train), l.Summary.Curves(r.Train)))
	}
	if r.choice != nil && r.choice.Trial != nil {
		r.trial = r.choice.Trial
		return nil
	}
	run, err := l.forFolds(r)
	if err != nil {
		return err
	}
	folds, err := heldout.Folds(l.Data().X, l.Groups(), run)
	r.trial = heldout.New(run, folds, len(l.Classes))
	return err
}

// forFolds gives the run as its inner folds take it: without a start that may have seen their held-out rows.
func (l *Learner) forFolds(r *plannedRun) (run schedule.Run, err error) {
	run = r.Run.Run
	if r.Start == nil {
		return run, nil
	}
	serves, why := r.Start.ServesFolds(1, l.Data().X, r.Train)
	r.notices = append(r.notices, why)
	if !serves {
		run.Start = nil
		run.Config, err = r.Config.Afresh()
	}
	return run, err
}

func (l *Learner) specimens(rows []int) int {
	if l.Groups() == nil {
		return len(rows)
	}
	groups := dataset.Pick(l.Groups(), rows)
	slices.Sort(groups)
	return len(slices.Compact(groups))
}

// finish gives a trained model its calibration and its verdicts, and the means to find its bands.
func (l *Learner) finish(ctx context.Context, r *plannedRun, trained *schedule.Result) (Result, error) {
	result := Result{Result: trained, Choice: r.choice}
	if r.calibration == nil || trained.Failure != nil {
		return result, nil
	}
	whole := verdict.Trained{Train: r.Train}
	if r.outline != nil {
		whole.View = trained.View()
	}
	if r.outline != nil && !l.hasOneClass() {
		result.findBands = func(m *model.Model) ([]model.Band, error) {
			return bands.Find(ctx, m, bands.Training{
				Run: r.Run.Run, Samples: whole.Samples, Raw: l.Data().X, Groups: l.Groups(),
				Curves: l.Summary.Curves(r.Train), Threads: whole.Threads,
			})
		}
	}
	var err error
	if whole.Lead, whole.Far, err = heldout.LeadOf(ctx, trained, r.Train); err != nil {
		return result, err
	}
	arrays := r.calibration.Arrays(whole.Lead)
	if r.outline != nil {
		result.verdicts, err = r.outline.Fit(ctx, whole, r.trial.Seen)
		if result.verdicts != nil {
			maps.Copy(arrays, result.verdicts.Arrays)
		}
	}
	trained.Calibrate(arrays)
	return result, err
}

// Model completes the model, with its bands.
func (r Result) Model() (m *model.Model, err error) {
	m, err = r.Result.Model()
	if err == nil && len(m.Classes) == 1 && !m.HasVerdicts() {
		return nil, errors.New("too few samples differ from each other to give a model of one class its verdicts")
	}
	if err == nil && r.findBands != nil && m.Bands == nil {
		m.Bands, err = r.findBands(m)
	}
	return m, err
}

// Predict applies the model to some rows of the training dataset, with its verdicts if it has any.
func (r Result) Predict(ctx context.Context, rows []int) (*predict.Result, error) {
	p, err := r.Result.Predict(ctx, rows)
	if err == nil && r.verdicts != nil {
		p.Verdicts, err = r.verdicts.Judge(ctx, verdict.Placed{Rows: rows, Far: p.Far, Between: p.Between})
	}
	return p, err
}
