package learn

import (
	"context"

	"github.com/lvqgpu/lvqgpu/engine/internal/heldout"
	"github.com/lvqgpu/lvqgpu/engine/internal/schedule"
	"github.com/lvqgpu/lvqgpu/engine/internal/settings"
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

func (l *Learner) openTrial(r *plannedRun) error {
	if r.Config.Calibrate == settings.Off {
		return nil
	}
	if priors, err := heldout.PriorsOf(l.Classes, r.Run.Run); err != nil || r.OnlyClasses && priors.Equal() {
		return err
	}
	if r.choice != nil && r.choice.Trial != nil {
		r.trial = r.choice.Trial
		return nil
	}
	folds, err := heldout.Folds(l.Data().X, l.Groups(), r.Run.Run)
	r.trial = heldout.New(r.Run.Run, folds, len(l.Classes))
	return err
}

// finish gives a trained model its calibration.
func (r *plannedRun) finish(ctx context.Context, result *schedule.Result) error {
	if r.calibration == nil || result.Failure != nil {
		return nil
	}
	lead, err := heldout.LeadOf(ctx, result, r.Train)
	if err == nil {
		result.Calibrate(r.calibration.Arrays(lead))
	}
	return err
}
