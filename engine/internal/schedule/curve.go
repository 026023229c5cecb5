package schedule

import (
	"errors"
	"math"
	"slices"

	"github.com/lvqgpu/lvqgpu/engine/internal/model"
	"github.com/lvqgpu/lvqgpu/engine/internal/source"
	"github.com/lvqgpu/lvqgpu/graph"
	"github.com/lvqgpu/lvqgpu/internal/usage"
)

// ErrFailedRun is engine.ErrFailedRun.
var ErrFailedRun = errors.New("training failed")

// CurvePoint is how a run stood after some epochs.
type CurvePoint = model.CurvePoint

// Why a run stopped. Package engine documents them.
const (
	Converged  = "converged"
	AtLimit    = "limit"
	Unfinished = "unfinished"
)

// curve ends at the run's last epoch, or at the first review that finds it done. It also says why the run stopped.
func (r *plannedRun) curve() (curve []CurvePoint, stopped string) {
	done := false
	for i, epoch := range r.measuredEpochs() {
		if done && epoch > r.usualEpochs() {
			break
		}
		trace := r.trained.Traces[i]
		done = trace[graph.TraceDone] != 0
		p := CurvePoint{
			Epoch:      epoch,
			Cost:       trace[graph.TraceCost],
			TrainError: trace[graph.TraceTrainError],
			TestError:  trace[graph.TraceTestError],
		}
		if !r.hasCost() {
			p.Cost = math.NaN()
		}
		if !r.Curve || len(r.Test) == 0 {
			p.TestError = math.NaN()
		}
		curve = append(curve, p)
	}
	switch {
	case done:
		stopped = Converged
	case r.fallingFast(curve):
		stopped = Unfinished
	default:
		stopped = AtLimit
	}
	if !r.Curve && len(curve) > 2 {
		curve = slices.Delete(curve, 1, len(curve)-1)
	}
	return curve, stopped
}

// hasCost reports whether the cost means anything. That takes a rival class.
func (r *plannedRun) hasCost() bool { return !r.training.Cost.RuleOnly && len(r.classes) > 1 }

func (r *plannedRun) fallingFast(curve []CurvePoint) bool {
	last := curve[len(curve)-1]
	for _, p := range slices.Backward(curve[:len(curve)-1]) {
		if p.Epoch <= (last.Epoch+1)/2 {
			return r.training.FallingFast(p.Cost, last.Cost)
		}
	}
	return false
}

// failure says why a run has failed, or gives nil.
func (r *plannedRun) failure(first, last CurvePoint) error {
	notFinite := func(values []float64) bool { return !source.Finite(values...) }
	costLost := r.hasCost() && !source.Finite(last.Cost)
	// Too high a rate can fling the prototypes to where the cost is low but the classes are lost.
	flung := graph.Optimizer(r.Config.Optimizer) == graph.SGD &&
		last.TrainError > first.TrainError+max(0.25, 2/math.Sqrt(float64(len(r.Train))))
	switch {
	case costLost || slices.ContainsFunc(r.trained.Outputs, notFinite):
		return usage.Errorf("%w: the model is no longer finite; %v", ErrFailedRun, r.advice())
	case last.Cost > first.Cost+0.002+0.02*math.Abs(first.Cost):
		return usage.Errorf("%w: the cost rose from %.4g to %.4g; %v", ErrFailedRun, first.Cost, last.Cost, r.advice())
	case flung:
		return usage.Errorf("%w: the training error rose from %.3g to %.3g; %v",
			ErrFailedRun, first.TrainError, last.TrainError, r.advice())
	}
	return nil
}

func (r *plannedRun) advice() usage.Text {
	switch {
	case r.Config.LR > 0:
		return usage.Textf("try a lower rate, such as {lr} %.1g, or leave {lr} out", r.Config.LR/100)
	case r.training.Optimizer != graph.LBFGS:
		return usage.Textf("try a low rate, such as {lr} 1e-4")
	}
	return usage.Textf("try {precision} float64")
}
