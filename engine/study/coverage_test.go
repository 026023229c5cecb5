package study

import (
	"cmp"
	"flag"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"gonum.org/v1/gonum/floats"

	"github.com/lvqgpu/lvqgpu/engine"
	"github.com/lvqgpu/lvqgpu/engine/data"
	"github.com/lvqgpu/lvqgpu/engine/metrics"
)

// population has Gaussian specimens, of which a class is shifted along its own feature. Replicates of a specimen
// share 70% of its variance.
type population struct {
	specimens, replicates, features, classes int
	shift                                    float64
	// rare gives the second of two classes a quarter of the specimens.
	rare bool
}

func (p population) draw(rng *rand.Rand, specimens, replicates int) *data.Dataset {
	const shared = 0.7
	d, x, centre := &data.Dataset{}, data.Matrix[float64]{}, make([]float64, p.features)
	for s := range specimens {
		class := rng.IntN(p.classes)
		if p.rare {
			class = rng.IntN(4) / 3
		}
		if s < 2*p.classes { // so that a split can train on each
			class = s % p.classes
		}
		for j := range centre {
			centre[j] = math.Sqrt(shared) * rng.NormFloat64()
		}
		centre[class] += p.shift
		for range replicates {
			row := slices.Clone(centre)
			for j := range row {
				row[j] += math.Sqrt(1-shared) * rng.NormFloat64()
			}
			x, d.Labels, d.Groups = append(x, row), append(d.Labels, fmt.Sprint(class)), append(d.Groups, fmt.Sprint("s", s))
		}
	}
	d.X = x
	return d
}

var nearestMean = engine.Config{Model: "glvq", Epochs: -1, Preprocess: "none", Calibrate: "off"}

var coveredFigures = []string{"accuracy", "balanced", "AUC", "sensitivity", "specificity", "PPV", "NPV"}

func (p population) options() engine.Options {
	o := onCPU
	if p.classes == 2 {
		o.Positive = "1"
	}
	return o
}

// evaluate gives the figures of a model on new samples, in the order of coveredFigures.
func evaluate(t *testing.T, m *engine.Model, d *data.Dataset) ([]float64, []metrics.Interval) {
	e, err := m.Evaluate(t.Context(), d, engine.PredictOptions{Threads: 1})
	must(t, err)
	in := e.Intervals.Of(1)
	return []float64{
		float64(e.Accuracy), float64(e.BalancedAccuracy), float64(e.AUC),
		float64(e.Sensitivity[1]), float64(e.Specificity[1]), float64(e.PPV[1]), float64(e.NPV[1]),
	}, append([]metrics.Interval{e.Intervals.Accuracy, e.Intervals.BalancedAccuracy, e.Intervals.AUC}, in[:]...)
}

// truth gives the mean figures, on many new samples, of models that learn from so many specimens.
func (p population) truth(t *testing.T, c engine.Config, rng *rand.Rand, specimens, models int) []float64 {
	mean := make([]float64, len(coveredFigures))
	for range models {
		m, err := engine.Fit(t.Context(), p.draw(rng, specimens, p.replicates), c, p.options())
		must(t, err)
		figures, _ := evaluate(t, m, p.draw(rng, 600, 1))
		floats.AddScaled(mean, 1/float64(models), figures)
	}
	return mean
}

// coverage counts the intervals that hold the truth.
type coverage struct {
	truth        []float64
	held, trials [7]int
}

func (c *coverage) add(intervals ...metrics.Interval) {
	for k, in := range intervals {
		if in.Defined() {
			c.trials[k]++
		}
		if in.Defined() && in.Low <= c.truth[k] && c.truth[k] <= in.High {
			c.held[k]++
		}
	}
}

func (p population) coverStudies(t *testing.T, config engine.Config, spec Spec, trained float64, trials int) coverage {
	rng := rand.New(rand.NewPCG(1, 2))
	c := coverage{truth: p.truth(t, config, rng, int(trained*float64(p.specimens)), trials/3)}
	spec.Settings = []engine.Config{config}
	for trial := range trials {
		o := p.options()
		o.Seed = uint64(trial)
		r := mustRun(t, p.draw(rng, p.specimens, p.replicates), spec, o)
		f, in := r.Quoted(r.Headline()), r.Headline().ClassIntervals.Of(1)
		if p.classes == 2 {
			in[0], in[1] = f.Sensitivity.Interval, f.Specificity.Interval
		}
		c.add(f.TestAccuracy.Interval, f.BalancedAccuracy.Interval, f.TestAUC.Interval, in[0], in[1], in[2], in[3])
	}
	return c
}

// coverEvaluations tests one model, whose own figures are the truth.
func (p population) coverEvaluations(t *testing.T, trials int) coverage {
	rng := rand.New(rand.NewPCG(3, 4))
	m, err := engine.Fit(t.Context(), p.draw(rng, p.specimens, p.replicates), nearestMean, p.options())
	must(t, err)
	var c coverage
	c.truth, _ = evaluate(t, m, p.draw(rng, 120*trials, 1))
	for range trials {
		_, intervals := evaluate(t, m, p.draw(rng, p.specimens, p.replicates))
		c.add(intervals...)
	}
	return c
}

var waysToTest = []struct {
	name string
	spec Spec
	// trained is the share of the specimens that a split trains on. It is 0 for the evaluation of one model.
	trained float64
}{
	{"5 folds", Spec{Folds: 5}, 0.8},
	{"3 × 10 folds", Spec{Folds: 10, Repeats: 3}, 0.9},
	{"20 random splits", Spec{Splits: 20, TestFraction: 0.2}, 0.8},
	{"holdout", Spec{Splits: 1, TestFraction: 0.4}, 0.6},
	{"eval", Spec{}, 0},
}

var populations = []population{
	{specimens: 40, replicates: 1, features: 10, classes: 2, shift: 1.2},
	{specimens: 24, replicates: 4, features: 10, classes: 2, shift: 1.4},
	{specimens: 40, replicates: 1, features: 4, classes: 2, shift: 2.6},
	{specimens: 30, replicates: 3, features: 4, classes: 2, shift: 2.6},
	{specimens: 40, replicates: 1, features: 10, classes: 2, shift: 0},
	{specimens: 40, replicates: 1, features: 60, classes: 2, shift: 1.5},
	{specimens: 60, replicates: 2, features: 10, classes: 2, shift: 1.5, rare: true},
	{specimens: 60, replicates: 1, features: 8, classes: 6, shift: 2.3},
	{specimens: 100, replicates: 1, features: 4, classes: 2, shift: 3},
	{specimens: 120, replicates: 1, features: 4, classes: 2, shift: 0},
	{specimens: 200, replicates: 1, features: 4, classes: 2, shift: 1},
}

var survey = flag.Int("coverage", 0, "trials of each population and way of testing, for the figures in docs/studies.md")

// Few trials can't judge one population and way of testing, so each figure is judged over all that are tried. By
// default those are a population for each way. Under -coverage they are all, and each is logged.
func TestIntervalsCoverTheTruth(t *testing.T) {
	trials := cmp.Or(*survey, 120)
	var all coverage
	for i, p := range populations {
		for k, way := range waysToTest {
			if *survey == 0 && i != (k+1)%len(waysToTest) {
				continue
			}
			var c coverage
			if way.trained == 0 {
				c = p.coverEvaluations(t, trials)
			} else {
				c = p.coverStudies(t, nearestMean, way.spec, way.trained, trials)
			}
			t.Logf("%v, %s, true accuracy %.3f: %.1f", p, way.name, c.truth[0], c.percents())
			if c.percents()[0] < 88 || c.trials[0] != trials {
				t.Errorf("%d of %d intervals of the accuracy hold the truth", c.held[0], c.trials[0])
			}
			for k := range c.held {
				all.held[k] += c.held[k]
				all.trials[k] += c.trials[k]
			}
		}
	}
	t.Logf("%v: %.1f", coveredFigures, all.percents())
	for k, percent := range all.percents() {
		if !(percent >= 90 && percent <= 98) {
			t.Errorf("the interval of the %s holds the truth in %.1f%% of the trials", coveredFigures[k], percent)
		}
	}
}

func TestIntervalsCoverTheTruthOfTrainedModels(t *testing.T) {
	if *survey == 0 {
		t.Skip("it takes minutes, and runs under -coverage")
	}
	for _, model := range []string{"auto", "gmlvq"} {
		for _, p := range []population{{50, 1, 30, 2, 1.5, false}, {36, 3, 20, 3, 2.2, false}} {
			c := p.coverStudies(t, engine.Config{Model: model}, Spec{Folds: 5}, 0.8, *survey)
			t.Logf("%v, %s, true accuracy %.3f: %.1f", p, model, c.truth[0], c.percents())
			if percent := c.percents()[0]; percent < 90 || percent > 98 {
				t.Errorf("%.1f%% of the intervals of the accuracy hold the truth", percent)
			}
		}
	}
}

func (c *coverage) percents() (percents [7]float64) {
	for k, held := range c.held {
		percents[k] = 100 * float64(held) / float64(c.trials[k])
	}
	return percents
}
