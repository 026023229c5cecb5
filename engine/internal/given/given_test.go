package given_test

import (
	"math"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/lvqgpu/lvqgpu/engine"
	"github.com/lvqgpu/lvqgpu/engine/data"
	. "github.com/lvqgpu/lvqgpu/engine/internal/enginetest"
	"github.com/lvqgpu/lvqgpu/graph"
	"github.com/lvqgpu/lvqgpu/internal/check"
	"github.com/lvqgpu/lvqgpu/internal/formula"
)

func from(start engine.Start) engine.Options {
	o := Whole
	o.Start = &start
	return o
}

func random(rng *rand.Rand, rows, cols int, mean float64) *mat.Dense {
	m := mat.NewDense(rows, cols, nil)
	m.Apply(func(int, int, float64) float64 { return mean + 0.3*rng.NormFloat64() }, m)
	return m
}

// descend is plain gradient descent on the hand-derived formulas.
func descend(m graph.Model, in formula.Values, c engine.Config) {
	rescale := func() {
		for omega := range slices.Chunk(in[graph.Omega], max(m.Rank*m.Features, 1)) {
			floats.Scale(1/floats.Norm(omega, 2), omega)
		}
	}
	rescale()
	for epoch := range c.Epochs {
		_, gradient := formula.CostAndGradient(m, in)
		for name, values := range gradient {
			floats.AddScaled(in[name], -c.LR/(1+c.LRDecay*float64(epoch)), values)
		}
		rescale()
	}
}

// The start is random, so on wide data it lies outside the span of the rows.
func TestATrainingEndsWhereTheFormulasLead(t *testing.T) {
	classes := []int{0, 0, 1, 2}
	for _, d := range []*data.Dataset{Blobs(24, 40, 3, 1), Blobs(60, 6, 3, 2)} {
		samples, n := d.X.Dims()
		for name, m := range map[string]graph.Model{
			"glvq":   {Metric: graph.Plain},
			"gmlvq":  {Metric: graph.GlobalMatrix, Rank: 5, Costed: true},
			"lgmlvq": {Metric: graph.LocalMatrices, Rank: 2, MatrixOf: []int{0, 1, 2, 3}},
		} {
			m.Cost, m.Activation, m.Distance, m.Features, m.Classes = graph.GLVQ, graph.Sigmoid, graph.Euclidean, n, classes
			c := engine.Config{Model: name, Preprocess: "none", Beta: 2, LR: 1, LRDecay: 0.1, Epochs: 30, Calibrate: "off"}
			rng := rand.New(rand.NewPCG(1, 2))
			prototypes := random(rng, 4, n, 1)
			start := engine.Start{Prototypes: prototypes, Classes: []string{"0", "0", "1", "2"}}
			in := formula.Values{
				graph.Samples: MatrixOf(d).RawMatrix().Data, graph.Prototypes: slices.Clone(prototypes.RawMatrix().Data),
				graph.Weights: slices.Repeat([]float64{1 / float64(samples)}, samples), graph.Beta: {2},
			}
			for _, label := range d.Labels {
				in[graph.Labels] = append(in[graph.Labels], Must(strconv.ParseFloat(label, 64)))
			}
			if m.Rank > 0 {
				omega := random(rng, m.Matrices()*m.Rank, n, 0)
				start.Omega, in[graph.Omega] = omega, slices.Clone(omega.RawMatrix().Data)
			}
			if m.Costed { // the mean cost of a mistake is 2
				c.CostMatrix, in[graph.RivalCosts] = "0-as-1:7", []float64{0, 0.5, 0.5, 0, 0.5, 0.5, 3.5, 0, 0.5, 0.5, 0.5, 0}
			}
			got := Must(engine.Fit(t.Context(), d, c, from(start)))
			descend(m, in, c)
			off := max(check.RelativeError(got.Prototypes.Data, in[graph.Prototypes]),
				check.RelativeError(got.Omega.Data, in[graph.Omega]), math.Abs(got.Cost-formula.Cost(m, in)))
			if moved := check.RelativeError(got.Prototypes.Data, prototypes.RawMatrix().Data); !(off <= 1e-10) || moved < 0.01 {
				t.Errorf("%s on %d features: off by %g, after a move of %g", name, n, off, moved)
			}
		}
	}
}

func TestTheRateFallsFromEpochToEpoch(t *testing.T) {
	// Kohonen's rule takes a prototype a share of the way to each sample, and here each class has one point.
	d := data.FromMatrix(mat.NewDense(6, 1, []float64{-9, -9, -9, 9, 9, 9}), strings.Split("aaabbb", ""))
	start := engine.Start{Prototypes: mat.NewDense(2, 1, []float64{-1, 1}), Classes: []string{"a", "b"}}
	c := engine.Config{Model: "lvq1", Preprocess: "none", LR: 0.2, LRDecay: 1, BatchSize: 1, Epochs: 3, Calibrate: "off"}
	const left = (1 - 0.2) * (1 - 0.2/2) * (1 - 0.2/3) // after one step of each epoch
	want := 9 - 8*left*left*left
	if got := Must(engine.Fit(t.Context(), d, c, from(start))).Prototypes.Data[1]; math.Abs(got-want) > 1e-12 {
		t.Errorf("got %v, want %v", got, want)
	}
}

var untrained = engine.Config{Epochs: engine.Zero, Calibrate: "off"}

func TestAModelStartsWhereItEnded(t *testing.T) {
	configs := Configs(
		"model=gmlvq,glvq,grlvq,lgmlvq,mrslvq,lvq1 prototypes=1:2 epochs=4",
		"model=rslvq,lmrslvq variances=learnt matrices=class prototypes=2 epochs=4",
		"model=glvq,grlvq distance=kl,angle epochs=4", "distance=kl preprocess=none epochs=4",
		"distance=angle rank=3 epochs=4", "preprocess=asinh+zscore+whiten,none epochs=4",
	)
	for shape, d := range Shapes {
		for _, c := range configs {
			c.Calibrate = "off"
			first := Must(engine.Fit(t.Context(), d, c, Whole))
			again := Must(engine.Fit(t.Context(), d, untrained, from(engine.Start{Model: first})))
			off := Difference(t, Must(engine.Decode(Encoded(again))), first, d)
			got, want := Predictions(t, again, d).Probabilities, Predictions(t, first, d).Probabilities
			probabilities := check.RelativeError(got.Data, want.Data)
			if !(max(off, probabilities) <= 1e-7) {
				t.Errorf("%s, %v: off by %g, and its probabilities by %g", shape, c, off, probabilities)
			}
		}
	}
}

// Other rows have another whitening, other z-scores and other fitted steps, and span other directions.
func TestOnOtherRowsAModelStartsWithItsOwnClasses(t *testing.T) {
	old, x := Blobs(36, 50, 3, 1), MatrixOf(Blobs(30, 50, 3, 5))
	within := random(rand.New(rand.NewPCG(7, 8)), 20, 50, 0) // the limits on z-scores of both
	within.Apply(func(_, j int, v float64) float64 { return 1.1 + 0.2*v + 0.1*math.Sin(float64(j+1)) }, within)
	unseen := data.FromMatrix(within, nil)
	x.Set(3, 4, math.NaN())
	d := data.FromMatrix(x, old.Labels[:30])
	for _, c := range Configs("preprocess=auto,asinh+zscore+whiten model=gmlvq,mrslvq calibrate=off priors=uniform") {
		for _, o := range []engine.Options{Whole, Exactly} {
			first, said := Must(engine.Fit(t.Context(), old, c, o)), ""
			o.Start, o.Notice = &engine.Start{Model: first}, func(text string) { said += text }
			got, want := Predictions(t, Must(engine.Fit(t.Context(), d, untrained, o)), unseen), Predictions(t, first, unseen)
			off := check.RelativeError(got.Margins, want.Margins)
			if !(off <= 1e-8) || !slices.Equal(got.Classes, want.Classes) || strings.Contains(said, "cut down") != first.Cut {
				t.Errorf("%v: the margins are off by %g, and it said %q", c, off, said)
			}
		}
	}
}

func TestTwoTrainingsInARowAreOne(t *testing.T) {
	d := Shapes["wide"]
	half := engine.Config{LR: 0.3, Epochs: 5, Calibrate: "off"}
	whole := half
	whole.Epochs = 10
	got := Must(engine.Fit(t.Context(), d, half, from(engine.Start{Model: Must(engine.Fit(t.Context(), d, half, Whole))})))
	if off := Difference(t, got, Must(engine.Fit(t.Context(), d, whole, Whole)), d); !(off <= 1e-8) {
		t.Errorf("off by %g", off)
	}
}

func TestAStartMayGainAClassAndAMetric(t *testing.T) {
	d := Shapes["tall"]
	two := Blobs(30, 7, 2, 3)
	for from, to := range map[string]string{"glvq": "gmlvq", "gmlvq": "lgmlvq", "lgmlvq": "lgmlvq", "mrslvq": "glvq"} {
		first, c, o := Must(engine.Fit(t.Context(), two, engine.Config{Model: from, Prototypes: 2}, Whole)), untrained, Whole
		c.Model, o.Start = to, &engine.Start{Model: first}
		m := Must(engine.Decode(Encoded(Must(engine.Fit(t.Context(), d, c, o)))))
		if m.Prototypes.Rows != 8 || !floats.EqualApprox(m.Prototypes.Data[:4*7], first.Prototypes.Data, 1e-9) {
			t.Errorf("from %s to %s: got %v, want it to begin with %v", from, to, m.Prototypes, first.Prototypes)
		}
	}
}

// On noise, a start that has learnt the rows by heart would pass every inner fold.
func TestInnerFoldsAreNotFooledByAStartThatKnowsTheirRows(t *testing.T) {
	rng, labels := rand.New(rand.NewPCG(3, 4)), slices.Repeat([]string{"a", "b"}, 30)
	noise := func() *data.Dataset { return data.FromMatrix(random(rng, 60, 100, 0), labels) }
	d := noise()
	first := Must(engine.Fit(t.Context(), d, engine.Config{Model: "gmlvq"}, Whole))
	arrays := engine.Start{Prototypes: first.Prototypes, Classes: first.Classes}
	for _, c := range []struct {
		start engine.Start
		data  *data.Dataset
		want  string
	}{
		{engine.Start{Model: first}, d, "trained on about 60 of these samples"},
		{arrays, d, "may have seen"},
		{engine.Start{Model: first}, noise(), "look new"},
	} {
		o, said := from(c.start), ""
		o.Notice = func(text string) { said += text }
		p, sure := Predictions(t, Must(engine.Fit(t.Context(), c.data, engine.Config{}, o)), noise()), 0.0
		for i := range p.Classes {
			sure += floats.Max(p.Probabilities.Row(i)) / 60
		}
		if sure > 0.65 || !strings.Contains(said, c.want) {
			t.Errorf("it is %.2f sure of noise, and said %q, want %q", sure, said, c.want)
		}
	}
}

func TestAStartThatDoesNotFitIsRefused(t *testing.T) {
	d, rng := Blobs(20, 4, 2, 1), rand.New(rand.NewPCG(5, 6))
	w, classes := random(rng, 2, 4, 0), []string{"0", "1"}
	prototypes, local := engine.Start{Prototypes: w, Classes: classes}, engine.Config{Model: "lgmlvq", Epochs: 1}
	model := engine.Start{Model: Must(engine.Fit(t.Context(), d, local, OnCPU))}
	for _, c := range []struct {
		engine.Start
		engine.Config
		want string
	}{
		{engine.Start{}, engine.Config{}, "empty"},
		{engine.Start{Model: &engine.Model{}}, engine.Config{}, "nil or empty"},
		{engine.Start{Model: model.Model, Omega: w}, engine.Config{}, "not both"},
		{engine.Start{Prototypes: w}, engine.Config{}, "a class for each of its 2 prototypes"},
		{engine.Start{Prototypes: w, Classes: []string{"0", "x"}}, engine.Config{}, `class "x", which the data lacks`},
		{engine.Start{Prototypes: w.T(), Classes: d.Labels[:4]}, engine.Config{}, "2 features, but the samples have 4"},
		{engine.Start{Omega: mat.NewDense(1, 4, []float64{1, 1, math.NaN(), 1})}, engine.Config{}, "not finite"},
		{engine.Start{Omega: mat.NewDense(1, 4, nil)}, engine.Config{}, "metric is zero"},
		{engine.Start{Omega: random(rng, 5, 4, 0)}, engine.Config{}, "only as many as features"},
		{engine.Start{Omega: w}, engine.Config{Model: "glvq"}, "no use for"},
		{engine.Start{Omega: w}, engine.Config{Rank: 3}, "has 2 rows"},
		{engine.Start{Relevances: []float64{1, -1, 1, 1}}, engine.Config{}, "negative"},
		{engine.Start{Prototypes: w, Classes: classes, Omega: random(rng, 3, 4, 0)}, local, "no stack"},
		{prototypes, engine.Config{Model: "auto"}, "chooses its own start"},
		{prototypes, engine.Config{Init: "mean"}, "no effect"},
		{prototypes, engine.Config{Prototypes: 2}, "but the start has 1"},
		{prototypes, engine.Config{Distance: "kl"}, "is negative"},
		{model, engine.Config{Model: "gmlvq"}, "has one Ω"},
		{model, engine.Config{Preprocess: "snv+zscore"}, "only zscore and whiten may change"},
	} {
		_, err := engine.Fit(t.Context(), d, c.Config, from(c.Start))
		WantError(t, err, c.want)
	}
	_, err := engine.Fit(t.Context(), d, engine.Config{Init: "given"}, OnCPU)
	WantError(t, err, "only with a start")
}
