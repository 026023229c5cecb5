package choose

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/lvqgpu/lvqgpu/engine/internal/heldout"
	"github.com/lvqgpu/lvqgpu/engine/internal/schedule"
	"github.com/lvqgpu/lvqgpu/engine/internal/settings"
	"github.com/lvqgpu/lvqgpu/engine/prep"
	"github.com/lvqgpu/lvqgpu/engine/split"
)

// contest is the choice for one run.
type contest struct {
	// Run has the rows that the choice is made on, which are a sample if allRows are very many.
	schedule.Run
	allRows, features, classes int
	priors                     heldout.Priors
	folds                      []split.Split
	views                      []prep.Plan
	// hasReserve says that the last view is for data that the others fail on.
	hasReserve bool
	// The untrained candidates are view after view, each with all its ridges.
	untrained, trained []*candidate
	// finalists are the trained ones that have answered on all folds.
	finalists []*candidate
	// plain is the plain recipe, which is on trial where the rows are few.
	plain *candidate
}

// candidate is a recipe on trial.
type candidate struct {
	recipe
	trial *heldout.Trial
	// brier is its mean Brier score on the held-out rows, with a standard error.
	brier, uncertainty, accuracy float64
	// briers and weights are by held-out row.
	briers, weights []float64
}

func newContest(s *schedule.Scheduler, groups []string, r schedule.Run) (c *contest, err error) {
	// On fewer rows, a comparison is mostly chance.
	const fewestRows, fewestOfClass = 20, 3
	c = &contest{Run: r, allRows: len(r.Train), features: MostColumns(s, r), classes: len(s.Classes)}
	c.hasReserve = takesMassSpectra(s, r)
	rows := min(len(r.Train), AffordableRows(c.features, c.classes))
	if c.views, err = viewsOf(s, r); err != nil || rows < max(fewestRows, fewestOfClass*c.classes) {
		return c, err
	}
	c.Train = heldout.Sample(r, c.classes, rows)
	if c.priors, err = heldout.PriorsOf(s.Classes, c.Run); err != nil {
		return nil, err
	}
	c.folds, err = heldout.Folds(s.Data().X, groups, c.Run)
	if len(c.folds) == 1 && len(c.folds[0].Test) < decisiveRows {
		c.folds = nil
	}
	return c, err
}

// AffordableRows is the most that a choice is made on. Its work grows with the rows times their rank squared, and its
// memory with the rows times the classes.
func AffordableRows(features, classes int) int {
	const most, work, scores = 6000, 2e9, 600_000
	return min(most, int(max(work/float64(features)/float64(features), math.Cbrt(work))), scores/classes)
}

// enter puts a recipe on trial.
func (c *contest) enter(r recipe) (_ *candidate, err error) {
	run := c.Run
	run.Config, err = c.choiceOf(r, "").Config.Resolve()
	return &candidate{recipe: r, trial: heldout.New(run, c.folds, c.classes)}, err
}

// score measures a candidate under its calibration.
func (c *contest) score(k *candidate, calibration heldout.Calibration) error {
	briers, right, err := k.trial.Losses(calibration)
	if err != nil {
		return err
	}
	weights := k.trial.Weights(c.priors)
	k.briers, k.weights, k.accuracy = slices.Clone(briers), weights, floats.Dot(weights, right)
	k.brier, k.uncertainty = meanOf(briers, weights)
	if k.trial.Failed() || math.IsNaN(k.brier) {
		k.brier, k.uncertainty = math.Inf(1), 0
	}
	return nil
}

// meanOf gives a weighted mean with its standard error.
func meanOf(values, weights []float64) (mean, uncertainty float64) {
	mean = floats.Dot(weights, values)
	for i, w := range weights {
		uncertainty += w * w * (values[i] - mean) * (values[i] - mean)
	}
	return mean, math.Sqrt(uncertainty)
}

// choiceOf adds to a recipe what the user has set.
func (c *contest) choiceOf(r recipe, why string) Choice {
	r.Calibrate, r.CostMatrix = c.Config.Calibrate, c.Config.CostMatrix
	if c.Config.WeighsClasses() {
		r.ClassWeights = c.Config.ClassWeights
	}
	return Choice{
		Config: r.Config, What: r.what, Why: why, Accuracy: math.NaN(), OwnSteps: c.Config.Preprocess == settings.Auto,
	}
}
