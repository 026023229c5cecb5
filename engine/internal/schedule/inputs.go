package schedule

import (
	"cmp"
	"context"
	"math"

	"github.com/lvqgpu/lvqgpu/engine/internal/source"
	"github.com/lvqgpu/lvqgpu/engine/internal/start"
	"github.com/lvqgpu/lvqgpu/graph"
	"github.com/lvqgpu/lvqgpu/graph/program"
	"github.com/lvqgpu/lvqgpu/internal/parallel"
)

// places gives the training rows' places in the workspace's table.
func (r *plannedRun) places() []int {
	if r.workspace.holdsAll {
		return r.Train
	}
	return source.Every(len(r.Train))
}

// shownRows gives those of the workspace's rows that the device sees.
func (r *plannedRun) shownRows() []int {
	if r.withoutTestRows {
		return r.workspace.rows[:r.workspace.fitted]
	}
	return r.workspace.rows
}

// set gives the workspace's table with the run's labels.
func (r *plannedRun) set() *program.Set {
	labels := make([]float64, len(r.shownRows()))
	for i, row := range r.shownRows() {
		labels[i] = float64(r.ClassOf[row])
	}
	return &program.Set{Samples: len(labels), Learnt: r.workspace.fitted, Inputs: map[string]*program.Table{
		graph.Samples: r.workspace.space.Table.Top(len(labels)),
		graph.Labels:  program.TableOf(labels, len(labels), r.training.Float64),
	}}
}

// inputs gives a run's start and its settings, in the table's units.
func (r *plannedRun) inputs(threads parallel.Threads) (map[string][]float64, error) {
	c, w, places := r.Config, r.workspace, r.places()
	weights, members := make([]float64, len(r.shownRows())), make([][]int, len(r.counts))
	for i, place := range places {
		class := r.ClassOf[r.Train[i]]
		weights[place] = r.weights[class]
		members[class] = append(members[class], place)
	}
	in, variance, err := r.startOf(start.Run{
		Config: c, Model: r.training.Model, Rank: r.rank, Space: w.space,
		Train: places, Members: members, Seed: r.Seed, Threads: threads,
	})
	if err != nil {
		return nil, err
	}
	in[graph.Weights] = weights
	in[graph.HeldOut] = r.heldOut()
	in[graph.FirstReview] = []float64{float64(r.firstReview())}
	in[graph.Beta] = []float64{c.Beta}
	in[graph.Eta] = []float64{c.LogDet}
	in[graph.Rho] = []float64{c.Anchor}
	in[graph.Anchor] = in[graph.Omega]
	in[graph.Variance] = []float64{r.inTable(cmp.Or(c.Sigma2, variance))}
	in[graph.LogPriors] = r.logPriors()
	in[graph.Dimension] = []float64{r.dimension()}
	if r.training.Costed {
		in[graph.RivalCosts] = r.costs.OfRivals(r.training.Classes, r.counts, r.weights)
	}
	if batch := cmp.Or(r.training.Batch, len(r.Train)); r.training.Decays {
		in[graph.Decay] = []float64{c.LRDecay}
		in[graph.StepsPerEpoch] = []float64{float64((len(r.Train) + batch - 1) / batch)}
	}
	for _, p := range r.training.Parameters() {
		in[graph.Rate(p.Name)] = []float64{c.Rate(r.training, p.Name, len(r.Train), w.space.Gain)}
	}
	return in, nil
}

// startOf gives the parameters' start, and any variance that comes with it.
func (r *plannedRun) startOf(usual start.Run) (_ map[string][]float64, variance float64, _ error) {
	if r.Start == nil {
		return usual.Parameters(), 0, nil
	}
	return r.Start.Parameters(usual, r.classes)
}

// heldOut weighs those test rows that the table holds.
func (r *plannedRun) heldOut() []float64 {
	weights := make([]float64, len(r.shownRows()))
	for i, row := range r.Test {
		switch {
		case r.workspace.holdsAll:
			weights[row] = 1 / float64(len(r.Test))
		case len(weights) > len(r.Train):
			weights[program.AfterLearnt(len(r.Train))+i] = 1 / float64(len(r.Test))
		}
	}
	return weights
}

// distanceGain is the factor from a distance in the user's units to one in the table's.
func (r *plannedRun) distanceGain() float64 {
	gain := 1.0
	for range r.training.Distance.Degree {
		gain *= r.workspace.space.Gain
	}
	return gain
}

// inTable gives a variance in the table's units. It is 0, which asks for the default, only if none was given.
func (r *plannedRun) inTable(variance float64) float64 {
	if variance == 0 {
		return 0
	}
	return max(variance*r.distanceGain(), math.SmallestNonzeroFloat32)
}

func (r *plannedRun) logPriors() []float64 {
	return r.Config.LogPriors(r.training.Classes, r.counts, r.weights)
}

// dimension is that of a mixture's Gaussians. Densities of other shapes have no known normalisation.
func (r *plannedRun) dimension() float64 {
	switch {
	case !r.training.Distance.Quadratic || !r.training.LearnVariances:
		return 0
	case r.rank > 0:
		return float64(r.rank)
	}
	return float64(r.workspace.space.Rank)
}

// AtStart gives a run's model and all its inputs as training would see them, on the training rows alone.
func (s *Scheduler) AtStart(ctx context.Context, run Run) (graph.Model, map[string][]float64, error) {
	planned, err := s.plan([]Run{run})
	if err == nil {
		planned[0].workspace.recipe.MayDefer = false
		err = s.build(ctx, []*workspace{planned[0].workspace})
	}
	if err != nil {
		return graph.Model{}, nil, source.Located(s.data, err)
	}
	r := planned[0]
	r.fitToSpace(r.workspace.space.Form())
	in, err := r.inputs(s.options.Threads)
	if err != nil {
		return graph.Model{}, nil, err
	}
	table := r.workspace.space.Table
	var weights []float64
	for i, place := range r.places() {
		sample := make([]float64, table.Cols)
		table.Row(sample, place)
		in[graph.Samples] = append(in[graph.Samples], sample...)
		in[graph.Labels] = append(in[graph.Labels], float64(r.ClassOf[r.Train[i]]))
		weights = append(weights, in[graph.Weights][place])
	}
	in[graph.Weights] = weights
	in[graph.Reference] = r.workspace.space.Reference
	return r.training.Model, in, nil
}
