package engine

import "github.com/lvqgpu/lvqgpu/engine/internal/schedule"

// CurvePoint is how a run stood after some epochs. Errors are shares of the samples, before any calibration, and the
// training error is weighted as the cost is. Cost is NaN for LVQ1, and TestError without Run.Curve.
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
