package given

import (
	"errors"
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/lvqgpu/lvqgpu/engine/internal/settings"
	"github.com/lvqgpu/lvqgpu/engine/internal/source"
	"github.com/lvqgpu/lvqgpu/engine/internal/space"
	"github.com/lvqgpu/lvqgpu/engine/internal/start"
	"github.com/lvqgpu/lvqgpu/engine/prep"
	"github.com/lvqgpu/lvqgpu/graph"
	"github.com/lvqgpu/lvqgpu/internal/dense"
	"github.com/lvqgpu/lvqgpu/internal/phrase"
)

// FitSteps is the samples' own Fit, for a start that may be nil. But a model's steps stay as it has fitted them, since
// its prototypes are in their units. Only what fills in missing values is fitted anew.
func (s *Start) FitSteps(samples source.Prepared, steps []prep.Step, train []int) (source.Prepared, error) {
	if s == nil {
		return samples.Fit(steps, train)
	}
	var kept []prep.Step
	if s.Model != nil && len(steps) > 0 {
		anew := 0
		if steps[0].Fills() {
			anew = 1
		}
		steps, kept = steps[:anew], s.Model.Steps[max(len(s.Model.Steps)-len(steps)+anew, 0):]
	}
	samples, err := samples.Fit(steps, train)
	if err != nil {
		return samples, err
	}
	pipeline, err := prep.New(kept, samples.Columns)
	if err != nil {
		return samples, err
	}
	return samples.Through(pipeline), s.checkWidth(pipeline.Out().Count)
}

func (s *Start) checkWidth(features int) error {
	for _, part := range []dense.Matrix{s.prototypes, s.omega, s.relevances} {
		if part.Rows > 0 && part.Cols != features {
			return fmt.Errorf("the start has %s, but the samples have %d after their preprocessing",
				phrase.Count(part.Cols, "feature"), features)
		}
	}
	return nil
}

// Parameters gives a run's start by name, in its table's coordinates. What is not given, such as the prototypes of a
// new class, starts as usual. A mixture's model also gives its variance, in the units that users see.
func (s *Start) Parameters(r start.Run, classes []string) (_ map[string][]float64, variance float64, err error) {
	m, origins := r.Model, s.origins(r.Model.Classes, classes)
	in := r.Parameters()
	if err := s.placePrototypes(in[graph.Prototypes], r, origins); err != nil {
		return nil, 0, err
	}
	size := 1.0 // by which the metric is divided
	switch {
	case r.Config.OmegaInit == settings.Given:
		size, err = s.placeOmega(in, r, origins)
	case m.Metric == graph.Diagonal && s.relevances.Rows > 0:
		size, err = s.placeRelevances(in[graph.Relevances], r.Space)
	}
	if s.Model == nil || s.Model.Config.Model != r.Config.Model || s.Model.Distance != m.Distance || !m.Cost.Mixture {
		return in, 0, err
	}
	if learnt := s.Model.Values(graph.LogVariances); m.LearnVariances && len(learnt) > 0 {
		in[graph.LogVariances] = make([]float64, len(origins))
		for j, origin := range origins {
			if origin >= 0 {
				in[graph.LogVariances][j] = learnt[origin]
			}
		}
	}
	if !m.Distance.Quadratic { // the others are blind to their metric's size
		size = 1
	}
	return in, s.Model.Number(graph.Variance) / size, err
}

// origins gives, for each of a run's prototypes, its row of the start's, or -1.
func (s *Start) origins(prototypeClasses []int, classes []string) (rows []int) {
	left := slices.Clone(s.classes)
	for _, class := range prototypeClasses {
		row := slices.Index(left, classes[class])
		if row >= 0 {
			left[row] = ""
		}
		rows = append(rows, row)
	}
	return rows
}

func (s *Start) placePrototypes(prototypes []float64, r start.Run, origins []int) error {
	if s.prototypes.Rows == 0 {
		return nil
	}
	points, admitted := dense.New(s.prototypes.Rows, s.prototypes.Cols), r.Space.Admit(source.InMemory(s.prototypes))
	for i := range points.Rows {
		if err := admitted.Read(points.Row(i), i); err != nil {
			return fmt.Errorf("the start's prototype %d: %w", i+1, errors.Unwrap(err))
		}
	}
	points = r.Space.PlacePoints(r.Threads, points)
	for j, origin := range origins {
		if origin < 0 {
			continue
		}
		prototype := prototypes[j*points.Cols:][:points.Cols]
		copy(prototype, points.Row(origin))
		if r.Space.Positive {
			raiseToFloor(prototype)
		}
	}
	return nil
}

// raiseToFloor keeps the sum.
func raiseToFloor(values []float64) {
	sum := floats.Sum(values)
	for j, v := range values {
		values[j] = max(v, graph.Floor(len(values)))
	}
	floats.Scale(sum/floats.Sum(values), values)
}

var errNoMetric = errors.New("the start's metric is zero on all features that vary, or far too large")

// placeOmega scales each matrix to a trace of 1, and gives the mean trace before that. The local matrix of a new class
// starts from the first.
func (s *Start) placeOmega(in map[string][]float64, r start.Run, origins []int) (trace float64, _ error) {
	m := r.Model
	if m.Rank > m.Features {
		return 0, fmt.Errorf("the start's Ω has %d rows, and can have only as many as features: %d", m.Rank, m.Features)
	}
	stack, matrixOf := r.Space.PlaceProjection(r.Threads, dense.Clone(s.omega)), s.matrixOf(r.Config)
	for matrix := range m.Matrices() {
		place := 0
		if owner := slices.Index(m.MatrixOf, matrix); len(matrixOf) > 1 && origins[owner] >= 0 {
			place = matrixOf[origins[owner]]
		}
		omega := dense.Flat(stack.Block(place*m.Rank, 0, m.Rank, m.Features), m.Rank, m.Features)
		squares := floats.Dot(omega, omega)
		if !(squares > 0) || math.IsInf(squares, 0) {
			return 0, errNoMetric
		}
		floats.Scale(1/math.Sqrt(squares), omega)
		in[graph.Omega] = append(in[graph.Omega], omega...)
		trace += squares / float64(m.Matrices())
	}
	return trace, nil
}

// placeRelevances scales them to a sum of 1, and gives their sum before that.
func (s *Start) placeRelevances(relevances []float64, in *space.Space) (sum float64, _ error) {
	copy(relevances, s.relevances.Row(0))
	in.DivideByScale(relevances)
	in.DivideByScale(relevances) // they weigh squares
	if sum = floats.Sum(relevances); !(sum > 0) || math.IsInf(sum, 0) {
		return 0, errNoMetric
	}
	floats.Scale(1/sum, relevances)
	raiseToFloor(relevances)
	return sum, nil
}
