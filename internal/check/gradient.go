package check

import (
	"cmp"
	"context"
	"maps"
	"math"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/lvqgpu/lvqgpu/graph"
	"github.com/lvqgpu/lvqgpu/graph/program"
	"github.com/lvqgpu/lvqgpu/internal/formula"
)

// Verdict gives how far a back end's cost and gradients are from each oracle's: the worst error of a
// parameter's gradient, relative to its norm.
type Verdict struct {
	Name        string
	Precision   string
	Formula     float64
	Differences float64
	Tape        float64
	OK          bool
}

// CostAndGradients gives the cost, and then the gradient by each parameter, from a back end.
func (p Problem) CostAndGradients(ctx context.Context, backend program.Backend) (outputs [][]float64, err error) {
	err = backend.Run(ctx, &program.Job{
		Program: p.Model.Gradient(), Float64: p.Model.Float64, Shared: p.Inputs,
		Runs: []program.Run{{Set: p.set()}}, Checkpoints: []int{0},
		Load: func(int) (map[string][]float64, error) { return p.Inputs, nil },
		Finish: func(_ int, r program.Result) error {
			outputs = r.Outputs
			return nil
		},
	})
	return outputs, err
}

// Check compares a back end with the three oracles, which get the same rounded inputs in float64.
func (p Problem) Check(ctx context.Context, backend program.Backend) (Verdict, error) {
	got, err := p.CostAndGradients(ctx, backend)
	if err != nil {
		return Verdict{}, err
	}
	in, exact := p.rounded(), p.Model
	exact.Float64 = true
	exact.NearReference = p.Model.NearReference && p.Model.Float64
	tape, err := exact.TapeGradient(in)
	if err != nil {
		return Verdict{}, err
	}
	cost, gradient := formula.CostAndGradient(p.Model, in)
	costError := func(want float64) float64 { return math.Abs(got[0][0]-want) / max(math.Abs(want), 1) }
	v := Verdict{Name: p.Name, Formula: costError(cost), Tape: costError(tape[0][0])}
	for i, parameter := range p.Model.Parameters() {
		v.Formula = max(v.Formula, RelativeError(got[i+1], gradient[parameter.Name]))
		v.Tape = max(v.Tape, RelativeError(got[i+1], tape[i+1]))
		v.Differences = max(v.Differences, differenceError(p.Model, in, parameter.Array, got[i+1]))
	}
	tolerance := 1e-4
	v.Precision = "float32"
	if p.Model.Float64 {
		v.Precision, tolerance = "float64", 1e-9
	}
	// Differences of float64 costs have about half its digits.
	v.OK = v.Formula <= tolerance && v.Tape <= tolerance && v.Differences <= max(tolerance, 1e-5)
	return v, nil
}

// Gradients checks a back end on some problems, and tells each verdict as it comes.
func Gradients(ctx context.Context, backend program.Backend, problems []Problem, each func(Verdict)) error {
	for _, p := range problems {
		verdict, err := p.Check(ctx, backend)
		if err != nil {
			return err
		}
		each(verdict)
	}
	return nil
}

// RelativeError is ‖got - want‖/‖want‖, or NaN if either has a NaN.
func RelativeError(got, want []float64) float64 {
	if floats.HasNaN(got) || floats.HasNaN(want) {
		return math.NaN()
	}
	if floats.Equal(got, want) {
		return 0
	}
	return floats.Distance(got, want, 2) / floats.Norm(want, 2)
}

// differenceError compares the gradient with central differences of the cost: along itself, and
// along random directions.
func differenceError(m graph.Model, in formula.Values, parameter graph.Array, gradient []float64) (worst float64) {
	at, rng := in[parameter.Name], rand.New(rand.NewPCG(1, 1))
	// Entries that must stay positive move in proportion to themselves.
	unit := at
	if !parameter.Positive {
		typical := cmp.Or(floats.Norm(at, 2)/math.Sqrt(float64(len(at))), 1)
		unit = slices.Repeat([]float64{typical}, len(at))
	}
	scaled := floats.MulTo(make([]float64, len(at)), gradient, unit)
	norm := max(floats.Norm(scaled, 2), math.SmallestNonzeroFloat64)
	for trial := range 3 {
		direction := floats.ScaleTo(make([]float64, len(at)), 1, scaled)
		for i := range direction {
			if trial > 0 || norm < 1e-300 {
				direction[i] = rng.NormFloat64()
			}
		}
		floats.Scale(1/floats.Norm(direction, 2), direction)
		slope := floats.Dot(scaled, direction)
		floats.Mul(direction, unit)
		cost := func(step float64) float64 {
			moved := maps.Clone(in)
			moved[parameter.Name] = floats.AddScaledTo(make([]float64, len(at)), at, step, direction)
			return formula.Cost(m, moved)
		}
		// A long step may cross to another winner, and a short one drowns in rounding.
		least := math.Inf(1)
		for _, step := range []float64{1e-5, 1e-6, 1e-4, 1e-7} {
			difference := (cost(step) - cost(-step)) / (2 * step)
			least = min(least, math.Abs(difference-slope)/norm)
			if least < 1e-6 {
				break
			}
		}
		worst = max(worst, least)
	}
	return worst
}
