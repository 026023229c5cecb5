package engine

import (
	"sync/atomic"

	"github.com/lvqgpu/lvqgpu/engine/internal/schedule"
)

// CurvePoint is how a run stood after some epochs. Errors are shares of the samples, and the training
// error is weighted as the cost is. Cost is NaN for LVQ1, and TestError without Run.Curve.
type CurvePoint struct {
	Epoch                       int
	Cost, TrainError, TestError float64
}

func newCurve(points []schedule.CurvePoint) (curve []CurvePoint) {
	for _, p := range points {
		curve = append(curve, CurvePoint(p))
	}
	return curve
}

// Why a run stopped.
const (
	// Converged says that it stopped by itself, since its cost hardly fell any more.
	Converged = schedule.Converged
	// AtLimit says that it took all its epochs.
	AtLimit = schedule.AtLimit
	// Unfinished says that it took all its epochs, and that its cost was still falling fast.
	Unfinished = schedule.Unfinished
)

// endings counts a Trainer's runs, and those of them that were Unfinished.
type endings struct{ runs, unfinished atomic.Int64 }

func (e *endings) add(stopped string) {
	e.runs.Add(1)
	if stopped == Unfinished {
		e.unfinished.Add(1)
	}
}

// tell gives one notice for all runs since the last.
func (e *endings) tell(o Options) {
	switch runs, unfinished := e.runs.Swap(0), e.unfinished.Swap(0); {
	case unfinished == 0:
	case runs == 1:
		o.notice("the cost was still falling fast at the last epoch: more {epochs} may give a better model")
	default:
		o.notice("in %d of %d runs the cost was still falling fast at the last epoch: more {epochs} may give better models",
			unfinished, runs)
	}
}
