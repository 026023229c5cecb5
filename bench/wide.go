package bench

import (
	"bytes"
	"context"
	"fmt"
	"math"
	"runtime"
	"slices"
	"strconv"

	"github.com/lvqgpu/lvqgpu/engine"
	"github.com/lvqgpu/lvqgpu/engine/data"
	"github.com/lvqgpu/lvqgpu/engine/metrics"
	"github.com/lvqgpu/lvqgpu/graph"
)

// Shape is a size of data, with the number of splits that makes a study of it last long enough to time.
type Shape struct{ Samples, Features, Classes, Splits int }

func (s Shape) String() string { return fmt.Sprintf("%dx%d", s.Samples, s.Features) }

// Shapes are sizes that users have, from a table of measurements to a large set of images.
var Shapes = []Shape{{683, 9, 2, 100}, {990, 64, 99, 10}, {200, 10000, 2, 4}, {96, 21000, 2, 4}, {60000, 784, 10, 1}}

// Row is a task's time beside its floor: the time of its operations and bytes at the machine's limits.
type Row struct {
	Shape   string  `json:"shape"`
	Task    string  `json:"task"`
	Seconds float64 `json:"seconds"`
	Floor   float64 `json:"floor_seconds"`
}

// wideEpochs is too few for a run to stop early by much.
const wideEpochs = 30

// Wide times every model with every optimiser on a shape, and then all that surrounds training.
func (s Shape) Wide(ctx context.Context, o engine.Options, limits Limits, each func(Row)) error {
	d, epochs := data.Spectra(s.Samples, s.Features, s.Classes, 1), []string{strconv.Itoa(wideEpochs)}
	optimizers := []string{"lbfgs", "waypoint", "adam", "sgd"}
	models := []string{"glvq", "grlvq", "gmlvq", "lgmlvq", "rslvq", "mrslvq", "lmrslvq", "lvq1"}
	var configs []engine.Config
	for _, grid := range []engine.Grid{
		{"model": models, "optimizer": optimizers, "epochs": epochs},
		{"distance": {"cauchy-schwarz", "renyi", "kl", "gamma"}, "optimizer": optimizers, "epochs": epochs},
		{"epochs": {"0"}, "rank": {"1"}},
	} {
		more, err := grid.Configs()
		if err != nil {
			return err
		}
		configs = append(configs, more...)
	}
	for _, c := range configs {
		runs, err := Workload{Splits: s.Splits, Rates: []float64{0}, Config: c}.runs(d)
		if err != nil {
			return err
		}
		var rank int
		runtime.GC()
		seconds, err := fit(ctx, d, o, runs, func(i int, f *engine.Fitted) error {
			if i == 0 {
				rank = f.Rank
			}
			return nil
		})
		if err != nil {
			return err
		}
		task := fmt.Sprintf("%s %s, %s", c.Model, c.Distance, c.Optimizer)
		if c.Epochs == engine.Zero {
			task = "whitening"
		}
		each(Row{s.String(), task, seconds, float64(len(runs)) * limits.floor(s.training(c, rank)...)})
	}
	return s.aroundTraining(ctx, d, o, limits, each)
}

// cached is the most bytes that are taken to stay in a cache between two passes.
const cached = 16 << 20

// training counts one run's work: before the steps, in them, and after them.
func (s Shape) training(c engine.Config, rank int) []work {
	p, n, m, r := float64(s.Samples), float64(s.Features), float64(s.Classes), float64(rank)
	if s.Splits > 1 {
		p *= 0.9
	}
	whitened, short, cols := c.Preprocess == "zscore+whiten", min(p, n), n
	var before, after work
	onSpectra := graph.DistanceNamed(c.Distance).Domain != graph.Real
	if !onSpectra {
		before.entries = 2 * 6 * p * n
	}
	if whitened {
		// A Gram matrix or a covariance, two factorisations with their inverses, and the whitened rows.
		before.products = 2 * (short*short*max(p, n) + 4.0/3*short*short*short + p*short*short)
	}
	if whitened && c.Optimizer != "adam" {
		cols = short
	}
	rows := m + r
	step := work{products: 4*p*cols*rows + 6*p*m*r + 6*m*r*cols, entries: 20*p*m + 4*p*r}
	switch {
	case c.Matrices != "":
		rows = m + m*r
		step = work{products: 4*p*cols*m*r + 6*m*r*cols, entries: 20*p*m + 6*p*m*r}
	case c.Model == "grlvq":
		rows++
		step.products += 4 * p * cols
	}
	if onSpectra || c.Variances != "" {
		step.entries += 15 * p * m // a logarithm or an exponential
	}
	if table := 4 * p * cols; table > cached {
		step.bytes, before.bytes = table, 3*table
	}
	if c.Optimizer == "waypoint" {
		step.products, step.entries = 2*step.products, 2*step.entries
	}
	step.entries += map[string]float64{"sgd": 4, "adam": 16, "waypoint": 12, "lbfgs": 32}[c.Optimizer] * rows * cols
	if onSpectra || c.Model == "grlvq" {
		step.entries += 30 * m * cols // the softmax, and a power or a logarithm
	}
	if whitened && p < n {
		after.products = 2 * 2 * (rows + short*(1-min(r, 1))) * short * n
	}
	// The start and the end are measured, at half a step each.
	return []work{before, step.times(float64(max(c.Epochs, 0) + 1)), after}
}

func (s Shape) aroundTraining(
	ctx context.Context, d *data.Dataset, o engine.Options, limits Limits, each func(Row),
) error {
	model, err := engine.Fit(ctx, d, engine.Config{Epochs: 3}, o)
	if err != nil {
		return err
	}
	p, n, m, r := float64(s.Samples), float64(s.Features), float64(s.Classes), float64(model.TrainedRank())
	timed := func(task string, least work, do func()) {
		each(Row{s.String(), task, fastest(3, do), limits.floor(least)})
	}

	var predictions *engine.Predictions
	timed("predict", work{2 * 2 * p * r * (n + m), 2 * p * (4*n + 20*m), 4 * p * n}, func() {
		predictions, err = model.Predict(ctx, d, engine.PredictOptions{Threads: o.Threads})
	})
	if err != nil {
		return err
	}
	// Sorting and parsing can't use the vector lanes: a comparison counts as 5 cycles, a byte as 1.
	const perCycle = 8
	_, classOf := d.Classes()
	timed("metrics", work{entries: perCycle * 5 * m * p * math.Log2(max(p/m, 2))}, func() {
		metrics.MacroAUC(classOf, predictions.Scores.Data, s.Classes)
		metrics.NewConfusion(classOf, predictions.Likeliest, s.Classes)
	})
	text := csvOf(d)
	timed("reading CSV", work{entries: perCycle * float64(len(text))}, func() {
		_, err = data.Read("-", data.Options{Stdin: bytes.NewReader(text)})
	})
	var file bytes.Buffer
	if err == nil {
		err = model.Write(&file)
	}
	if err != nil {
		return err
	}
	timed("loading the model", work{entries: perCycle * 10 * n * 8, bytes: 3 * float64(file.Len())}, func() {
		_, err = engine.Decode(file.Bytes())
	})
	return err
}

func csvOf(d *data.Dataset) (text []byte) {
	samples, features := d.X.Dims()
	row := slices.Clone(d.Axis)
	for i := -1; i < samples; i++ {
		label := "class"
		if i >= 0 {
			d.X.Row(row[:features], i)
			label = d.Labels[i]
		}
		for _, v := range row {
			text = append(strconv.AppendFloat(text, v, 'g', 7, 64), ',')
		}
		text = append(append(text, label...), '\n')
	}
	return text
}
