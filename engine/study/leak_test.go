package study

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"

	"gonum.org/v1/gonum/floats"

	"github.com/lvqgpu/lvqgpu/engine"
	"github.com/lvqgpu/lvqgpu/engine/data"
)

// replicated gives three near-identical rows for each, in one group.
func replicated(d *data.Dataset) *data.Dataset {
	rng, x, copies := rand.New(rand.NewPCG(1, 1)), data.Matrix[float64]{}, &data.Dataset{}
	for i, row := range rowsOf(d) {
		for range 3 {
			replicate := slices.Clone(row)
			for j := range replicate {
				replicate[j] += 0.01 * rng.NormFloat64()
			}
			x = append(x, replicate)
			copies.Labels = append(copies.Labels, d.Labels[i])
			copies.Groups = append(copies.Groups, fmt.Sprint(i))
		}
	}
	copies.X = x
	return copies
}

func TestNoiseStaysAtChance(t *testing.T) {
	// Three standard errors of 100 coin tosses.
	const chance, slack = 0.5, 0.15
	noise, o := blobs(100, 3696, 2, 0), engine.Options{Device: "cpu"}
	spec := Spec{Settings: []engine.Config{{}, {Model: "glvq"}, {Rank: 2}}, Folds: 3, InnerFolds: 2}
	for name, d := range map[string]*data.Dataset{"noise": noise, "replicates": replicated(noise)} {
		r := mustRun(t, d, spec, o)
		near(t, name+", default", r.Configs[0].TestAccuracy.Mean, chance, slack)
		near(t, name+", nested", r.Nested.TestAccuracy.Mean, chance, slack)
	}
	ungrouped := replicated(noise)
	ungrouped.Groups = nil
	if leaked := mustRun(t, ungrouped, Spec{Splits: 1}, o).Configs[0].TestAccuracy.Mean; leaked < 0.9 {
		t.Errorf("replicates across a split gave only %v, so this test could not see a leak", leaked)
	}
}

var leakGrid = []engine.Config{
	{}, {Rank: 2, OmegaInit: "random"}, {Model: "grlvq"}, {Model: "rslvq"},
	{Distance: "cauchy-schwarz"}, {Preprocess: "msc+zscore"},
	{Model: "glvq", Preprocess: "none", LR: 0.05, BatchSize: 1, Epochs: 5, Init: "half-mean"},
}

func TestATestRowChangesNothingThatIsTrainedOrChosen(t *testing.T) {
	o := engine.Options{Device: "cpu", Precision: "float64"}
	given := foldsOf(t, blobs(30, 50, 2, 2), 3, 1)[:1]
	var parameters [2][][]float64
	var results [2]*Result
	for version := range 2 {
		d := blobs(30, 50, 2, 2)
		for _, row := range given[0].Test[:4*version] {
			floats.Scale(3, rowsOf(d)[row][:20])
			d.Labels[row] = d.Labels[(row+1)%30]
		}
		spec := Spec{Settings: leakGrid, Given: given, InnerFolds: 3, Details: true}
		results[version] = mustRun(t, d, spec, o)

		trainer, err := engine.NewTrainer(d, o)
		must(t, err)
		p, err := newPlan(d, trainer, spec, o)
		must(t, err)
		first := &outerSplit{labelling: p.truth}
		must(t, p.findRows(first))
		runs := engineRuns(p.runsOf(first))
		parameters[version] = make([][]float64, len(runs))
		must(t, trainer.Fit(t.Context(), runs, func(i int, f *engine.Fitted) error {
			m, err := f.Model()
			if err == nil {
				parameters[version][i] = slices.Concat(m.Prototypes.Data, m.Omega.Data, m.Lambda, m.Scale, []float64{m.Variance})
			}
			return err
		}))
		must(t, trainer.Close())
	}
	for i, before := range parameters[0] {
		if !floats.EqualApprox(before, parameters[1][i], 1e-6) {
			t.Errorf("run %d, of %v, has other parameters", i, leakGrid[i/4])
		}
	}
	before, after := results[0].Nested, results[1].Nested
	if !slices.Equal(before.Choices, after.Choices) || before.TestAUC.Mean == after.TestAUC.Mean {
		t.Errorf("chose %v, then %v; the test AUC went from %v to %v",
			before.Choices, after.Choices, before.TestAUC, after.TestAUC)
	}
}
