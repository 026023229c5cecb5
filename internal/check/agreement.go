package check

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"math/rand/v2"
	"reflect"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/lvqgpu/lvqgpu/graph"
	"github.com/lvqgpu/lvqgpu/graph/program"
)

// Training is a small batch of runs, with two sets, and a seed, a rate and a split for each run.
type Training struct {
	Name string
	graph.Training
	Epochs int
	// Rate is that of the first run. By default it is safe for the optimiser and the distance.
	Rate float64
	// Runs lists the numbers of the runs to train. A run's number decides all about it.
	Runs []int
	sets [2]Problem
	// whitening is set if the model WhitensSamples.
	whitening []float64
}

// Trainings gives a training for every problem of Problems. They take the optimisers in turn,
// starting that many places further on, so that shifts 0 to 6 pair each model with each optimiser.
func Trainings(size Size, float64s bool, shift int) (trainings []Training) {
	methods := []graph.Training{
		{Optimizer: graph.LBFGS}, {Optimizer: graph.SGD}, {Optimizer: graph.Waypoint}, {Optimizer: graph.SGD, Batch: 1},
		{Optimizer: graph.Adam}, {Optimizer: graph.ScaledSGD, Batch: 5},
		{Optimizer: graph.Adam, Batch: 8, Decays: true},
	}
	for i, v := range variants {
		trainings = append(trainings, NewTraining(v.name, size, float64s, methods[(i+shift)%len(methods)]))
	}
	return trainings
}

// NewTraining gives a training of the problem with that name, by the method's optimiser and batch size.
func NewTraining(name string, size Size, float64s bool, method graph.Training) Training {
	t := Training{Training: method, Epochs: 8, Runs: []int{0, 1, 2, 3, 4}}
	for i, v := range variants {
		if v.name != name {
			continue
		}
		t.Model = sized(v.Model, size)
		t.Float64 = float64s
		for set := range t.sets {
			inputs := randomInputs(t.Model, size, rand.New(rand.NewPCG(1, uint64(i))))
			for omega := range slices.Chunk(inputs[graph.Omega], max(t.Rank*t.Features, 1)) {
				floats.Scale(1/floats.Norm(omega, 2), omega)
			}
			t.sets[set] = Problem{name, t.Model, inputs}
			size.Samples += 3
		}
	}
	if t.Cost == graph.LVQ1 && t.Optimizer != graph.SGD {
		t.Optimizer, t.Batch = graph.Pocket, 0
	}
	t.Name = fmt.Sprintf("%s by %s, batch %d", name, t.Optimizer, t.Batch)
	return t
}

// Run trains on a back end, and gives a result for each of the Runs.
func (t Training) Run(ctx context.Context, backend program.Backend) ([]program.Result, error) {
	job, results := t.Job()
	return results, backend.Run(ctx, job)
}

// Job gives the training as a job, and the results that running it fills in.
func (t Training) Job() (*program.Job, []program.Result) {
	sets := [2]*program.Set{t.sets[0].set(), t.sets[1].set()}
	results, inputs := make([]program.Result, len(t.Runs)), make([]map[string][]float64, len(t.Runs))
	job := &program.Job{
		Program: t.Program(), Float64: t.Float64, Shared: t.sets[0].Inputs,
		Epochs: t.Epochs, Checkpoints: slices.Compact([]int{0, t.Epochs / 2, t.Epochs}),
		Load: func(run int) (map[string][]float64, error) { return inputs[run], nil },
		Finish: func(run int, r program.Result) error {
			results[run] = r
			return nil
		},
	}
	if t.WhitensSamples {
		job.SharedTables = map[string]*program.Table{graph.Whitening: program.TableOf(t.whitening, t.Features, t.Float64)}
	}
	for i, number := range t.Runs {
		which := number % 5 / 3
		run, in := program.Run{Set: sets[which], Seed: uint64(number)}, maps.Clone(t.sets[which].Inputs)
		weights, heldOut := make([]float64, run.Set.Samples), make([]float64, run.Set.Samples)
		for sample := range weights {
			if sample == number%len(weights) {
				heldOut[sample] = 1
			} else {
				weights[sample], run.Train = 1/float64(len(weights)-1), append(run.Train, int32(sample))
			}
		}
		in[graph.Weights], in[graph.HeldOut], in[graph.Variance] = weights, heldOut, nil
		if batch := cmp.Or(t.Batch, len(run.Train)); t.Decays {
			in[graph.Decay], in[graph.StepsPerEpoch] = []float64{0.3}, []float64{float64((len(run.Train) + batch - 1) / batch)}
		}
		for _, p := range t.Parameters() {
			in[graph.Rate(p.Name)] = []float64{cmp.Or(t.Rate, t.safeRate()) * (1 + 0.2*float64(number%5))}
		}
		job.Runs, inputs[i] = append(job.Runs, run), in
	}
	return job, results
}

func (t Training) safeRate() float64 {
	if t.Optimizer != graph.SGD {
		return 0.01
	}
	// A plain step must be small beside the entries on the simplex, and their differences.
	rate := 1e-2 / float64(t.Features*t.Features)
	if t.Distance != graph.Euclidean {
		rate /= 10
	}
	if t.NearReference {
		rate /= 1e4
	}
	if t.Batch > 0 {
		rate /= 10
	}
	return rate
}

// Difference gives the largest relative difference between two results' outputs and costs.
func Difference(got, want program.Result) (worst float64) {
	for i := range want.Outputs {
		worst = max(worst, RelativeError(got.Outputs[i], want.Outputs[i]))
	}
	for i := range want.Traces {
		cost := func(r program.Result) []float64 { return []float64{r.Traces[i][graph.TraceCost], 1} }
		worst = max(worst, RelativeError(cost(got), cost(want)))
	}
	return worst
}

// Agreement says how whole trainings on a back end compare with those on a reference.
type Agreement struct {
	Name string
	// Difference is the largest of any run, and Repeats is set if a second go gave the same bits.
	Difference  float64
	Repeats, OK bool
}

// Agree trains once on the reference, and twice on the back end.
func (t Training) Agree(ctx context.Context, backend, reference program.Backend) (Agreement, error) {
	tolerance := 1e-4
	if t.Float64 {
		tolerance = 1e-6
	}
	return agree(t.Name, tolerance, backend, reference, func(b program.Backend) ([]program.Result, error) {
		return t.Run(ctx, b)
	})
}

func agree(
	name string, tolerance float64, backend, reference program.Backend,
	run func(program.Backend) ([]program.Result, error),
) (Agreement, error) {
	var results [3][]program.Result
	for i, b := range []program.Backend{reference, backend, backend} {
		var err error
		if results[i], err = run(b); err != nil {
			return Agreement{}, fmt.Errorf("%s: %w", name, err)
		}
	}
	a := Agreement{Name: name, Repeats: reflect.DeepEqual(results[1], results[2])}
	for run, want := range results[0] {
		a.Difference = max(a.Difference, Difference(results[1][run], want))
	}
	a.OK = a.Repeats && a.Difference <= tolerance
	return a, nil
}

// Agreements compares trainings of every model in float64, then the Large ones, and then the Preparations.
func Agreements(ctx context.Context, backend, reference program.Backend, each func(Agreement)) error {
	var checks []func(context.Context, program.Backend, program.Backend) (Agreement, error)
	for _, t := range slices.Concat(Trainings(Usual, true, 0), Large()) {
		checks = append(checks, t.Agree)
	}
	for _, p := range Preparations() {
		checks = append(checks, p.Agree)
	}
	for _, check := range checks {
		a, err := check(ctx, backend, reference)
		if err != nil {
			return err
		}
		each(a)
	}
	return nil
}

// Large gives trainings of sizes at which a GPU spreads a run over many blocks, with enough steps for it to
// replay them as a graph. Those in float32 move far, so that a wrong gradient is not lost in rounding.
func Large() (trainings []Training) {
	add := func(t Training, kind string) {
		t.Name += ", " + kind
		t.Runs, t.Epochs = []int{0, 1}, 4
		trainings = append(trainings, t)
	}
	for i, t := range Trainings(Size{Samples: 260, Features: 300, Classes: 3, PerClass: 2, Rank: 9}, true, 0) {
		if i%6 == 2 {
			add(t, "large")
		}
	}
	for _, size := range []Size{{100, 1000, 2, 1, 8}, {1100, 150, 3, 2, 18}} {
		for i, name := range []string{"glvq", "gmlvq", "glvq cauchy-schwarz", "lmrslvq"} {
			optimizer := []graph.Optimizer{graph.SGD, graph.ScaledSGD}[i/2]
			t := NewTraining(name, size, false, graph.Training{Optimizer: optimizer})
			t.Rate = 0.1
			add(t, fmt.Sprintf("%d × %d in float32", size.Samples, size.Features))
		}
	}
	return append(trainings, Whitening("gmlvq", Size{600, 150, 3, 2, 18}))
}
