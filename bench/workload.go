// Package bench times lvqgpu: beside a compiled rival on five workloads, and beside the machine's own
// limits on many shapes.
package bench

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"gonum.org/v1/gonum/stat"

	"github.com/lvqgpu/lvqgpu/engine"
	"github.com/lvqgpu/lvqgpu/engine/data"
	"github.com/lvqgpu/lvqgpu/engine/split"
	"github.com/lvqgpu/lvqgpu/internal/usage"
	"github.com/lvqgpu/lvqgpu/kernels"
)

// Workload is a training that rival.py does under the same name.
type Workload struct {
	Name                       string
	Samples, Features, Classes int
	// Splits is the number of splits of 90 to 10. With 1, all samples train.
	Splits int
	Rates  []float64
	Config engine.Config
	// Reducible is set where training in the span of the data applies, which the rival can't do.
	Reducible bool
}

// Workloads gives the five workloads, with scale times their splits, or for one model its samples.
func Workloads(scale int) []Workload {
	grid := []float64{1e-6, 3e-6, 1e-7, 3e-7, 1e-8, 3e-8, 1e-9, 3e-9, 1e-10, 3e-10}
	study := func(name string, rates []float64, reducible bool, c engine.Config) Workload {
		c.Epochs = 200
		return Workload{name, 100, 3696, 2, 100 * scale, rates, c, reducible}
	}
	workloads := []Workload{
		study("study-euclid", grid, true, engine.Config{Model: "glvq"}),
		study("study-cs", grid, false, engine.Config{Distance: "cauchy-schwarz"}),
		study("study-gmlvq", []float64{1e-6}, true, engine.Config{Rank: 8, OmegaInit: "random"}),
		study("study-online", []float64{1e-9}, false, engine.Config{Distance: "cauchy-schwarz", BatchSize: 1}),
		{
			Name: "large-gmlvq", Samples: 20000 * scale, Features: 3696, Classes: 10, Splits: 1, Rates: []float64{1e-5},
			Config: engine.Config{Rank: 32, OmegaInit: "random", Prototypes: 2, Epochs: 50},
		},
	}
	for i := range workloads {
		c := &workloads[i].Config
		c.Optimizer, c.Activation, c.Preprocess, c.Init = "sgd", "identity", "tic", "half-mean"
	}
	return workloads
}

// DefaultStudy is GMLVQ with its defaults on scale times 1000 splits. The rival has no such workload.
func DefaultStudy(scale int) Workload {
	return Workload{
		Name: "study-default", Samples: 100, Features: 3696, Classes: 2, Splits: 1000 * scale, Rates: []float64{0},
		Config: engine.Config{Model: "gmlvq"},
	}
}

// Data gives the workload's synthetic spectra.
func (w Workload) Data() *data.Dataset { return data.Spectra(w.Samples, w.Features, w.Classes, 0) }

// runs lists the splits of each rate, as the rival has them.
func (w Workload) runs(d *data.Dataset) (runs []engine.Run, err error) {
	_, classOf := d.Classes()
	splits := []split.Split{{}}
	if w.Splits > 1 {
		samples, err := split.New(classOf, nil)
		if err == nil {
			splits, err = samples.HoldOut(w.Splits, 0.1, 0)
		}
		if err != nil {
			return nil, err
		}
	}
	w.Config.Calibrate = "off" // as the rival has no inner folds
	for _, w.Config.LR = range w.Rates {
		for i, s := range splits {
			runs = append(runs, engine.Run{Config: w.Config, Train: s.Train, Seed: uint64(i)})
		}
	}
	return runs, nil
}

// Timing is one side's result, in seconds.
type Timing struct {
	// Seconds is ours from the data to the trained parameters. The rival's begins after its SetupSeconds,
	// which take it from the data to its starts, and its samples to the device.
	Seconds      float64 `json:"train_seconds"`
	SetupSeconds float64 `json:"setup_seconds,omitempty"`
	// StepSeconds is the part of Seconds in which samples, starts and results are all on the GPU.
	StepSeconds float64 `json:"step_seconds,omitempty"`
	// StartUpSeconds is what only the first training takes: loading libraries, a context, and compiling.
	StartUpSeconds float64 `json:"start_up_seconds,omitempty"`
	// Cost is the runs' mean at the end.
	Cost float64 `json:"cost_after"`
}

// Whole is the time from the data to the trained parameters, on either side.
func (t Timing) Whole() float64 { return t.SetupSeconds + t.Seconds }

// Run trains the workload.
func (w Workload) Run(ctx context.Context, d *data.Dataset, o engine.Options) (Timing, error) {
	return w.measure(ctx, d, o, &kernels.Measurement{})
}

func (w Workload) measure(
	ctx context.Context, d *data.Dataset, o engine.Options, m *kernels.Measurement,
) (Timing, error) {
	runs, err := w.runs(d)
	if err != nil {
		return Timing{}, err
	}
	costs := make([]float64, len(runs))
	seconds, err := fit(m.Context(ctx), d, o, runs, func(i int, f *engine.Fitted) error {
		costs[i] = f.Curve[len(f.Curve)-1].Cost
		return nil
	})
	return Timing{
		Seconds: seconds, StepSeconds: m.Steps.Seconds(), StartUpSeconds: (m.Open + m.Compile).Seconds(),
		Cost: stat.Mean(costs, nil),
	}, err
}

func fit(
	ctx context.Context, d *data.Dataset, o engine.Options, runs []engine.Run, each func(int, *engine.Fitted) error,
) (seconds float64, err error) {
	trainer, err := engine.NewTrainer(d, o)
	if err != nil {
		return 0, err
	}
	err = errors.Join(trainer.Fit(ctx, runs, each), trainer.Close())
	return trainer.Seconds, err
}

func (w Workload) String() string { return w.Name }

// Named picks workloads or shapes by name, and all of them if there are no names.
func Named[T fmt.Stringer](all []T, names []string) (picked []T, err error) {
	var known []string
	for _, one := range all {
		known = append(known, one.String())
		if len(names) == 0 || slices.Contains(names, one.String()) {
			picked = append(picked, one)
		}
	}
	for _, name := range names {
		if err := usage.OneOf("only", name, known...); err != nil {
			return nil, err
		}
	}
	return picked, nil
}
