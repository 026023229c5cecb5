package schedule

import (
	"cmp"
	"encoding/binary"
	"slices"

	"github.com/lvqgpu/lvqgpu/engine/internal/given"
	"github.com/lvqgpu/lvqgpu/engine/internal/screen"
	"github.com/lvqgpu/lvqgpu/engine/internal/settings"
	"github.com/lvqgpu/lvqgpu/engine/internal/source"
	"github.com/lvqgpu/lvqgpu/engine/internal/space"
	"github.com/lvqgpu/lvqgpu/engine/prep"
	"github.com/lvqgpu/lvqgpu/graph"
	"github.com/lvqgpu/lvqgpu/graph/program"
)

// preparation is a plan of preprocessing, with the steps that need no fitting done once for all runs.
type preparation struct {
	plan         prep.Plan
	raw, samples source.Prepared
	// toFit is the other steps.
	toFit []prep.Step
	// lacks says that the samples lack values, which the plan doesn't fill in.
	lacks bool
}

// stepsFor gives the steps to fit to some training rows.
func (p *preparation) stepsFor(rows []int) []prep.Step {
	if !p.lacks {
		return p.toFit
	}
	return slices.Concat(screen.Filling(p.samples.Samples, rows), p.toFit)
}

func (s *Scheduler) preparation(text string) (*preparation, error) {
	if p, ok := s.preparations[text]; ok {
		return p, nil
	}
	plan, err := prep.Parse(text)
	if err != nil {
		return nil, err
	}
	fixed, toFit := prep.Cut(plan.Steps)
	lacks := s.Missing && !fills(plan.Steps)
	if lacks {
		fixed, toFit = nil, plan.Steps
	}
	raw := source.Raw(s.data)
	pipeline, err := prep.New(fixed, raw.Columns)
	if err != nil {
		return nil, err
	}
	samples, err := raw.Through(pipeline).Stored(s.options.Threads, s.room/2-s.storedBytes)
	if err != nil {
		return nil, err
	}
	s.storedBytes += samples.StoredBytes
	s.preparations[text] = &preparation{plan, raw, samples, toFit, lacks}
	return s.preparations[text], nil
}

func fills(steps []prep.Step) bool { return len(steps) > 0 && steps[0].Fills() }

// workspace is some rows in training coordinates, with the runs that train on them.
type workspace struct {
	preparation *preparation
	recipe      space.Recipe
	// rows are the dataset's rows in the table, of which the space is fitted to the first fitted. Any
	// others are test rows for a learning curve, which start at program.AfterLearnt.
	rows   []int
	fitted int
	// scored are test rows that the table lacks, and that are to be predicted in its coordinates.
	scored []int
	// outer is set if the steps align, and these are an inner fold's rows. See Run.Outer.
	outer []int
	// holdsAll says that the table has every sample in its place, and a split is a choice of weights.
	holdsAll bool
	// classOf is set if the whitening is within the classes.
	classOf []int
	// start is that of its runs, which decides how the steps are fitted. The runs of one call have the same.
	start *given.Start
	runs  []*plannedRun

	// samples and space are set by build.
	samples source.Prepared
	space   *space.Space
}

// newWorkspace gives the workspace that the run needs, given the list of all rows.
func (r *plannedRun) newWorkspace(p *preparation, all []int, precision string) *workspace {
	w := &workspace{preparation: p, recipe: r.recipe(p, precision), rows: r.Train, fitted: len(r.Train), start: r.Start}
	if shared, _ := source.UpToAlignment(p.toFit); shared != nil && r.Start == nil {
		w.outer = r.Outer
	}
	if p.plan.Within {
		w.classOf = r.ClassOf
	}
	// Test rows cost as much as training rows in a table of all samples, so they must not be too many.
	switch {
	case r.ignoresOtherRows(p, w.recipe) && 3*len(r.Train) >= len(all):
		w.rows, w.fitted = all, len(all)
		w.holdsAll = true
		w.recipe.EstimateMoments = true
	case r.Curve && len(r.Test) > 0:
		padding := slices.Repeat(r.Train[:1], program.AfterLearnt(len(r.Train))-len(r.Train))
		w.rows = slices.Concat(r.Train, padding, r.Test)
	case r.scoresInSpan(w.recipe):
		w.scored = r.Test
	}
	return w
}

// scoresInSpan reports whether it costs less to take the test rows to the span than the model back from it.
func (r *plannedRun) scoresInSpan(recipe space.Recipe) bool {
	const reading = 128 // the training rows again costs as much as a product with so many rows
	if !recipe.Reduce || !recipe.InSpan(len(r.Train), r.features) {
		return false
	}
	return !r.training.Metric.HasMatrix() || len(r.Test) <= reading+r.training.Matrices()*r.rankFor(len(r.Train))
}

func (w *workspace) hasTestRows() bool { return w.fitted < len(w.rows) }

func (r *plannedRun) recipe(p *preparation, precision string) space.Recipe {
	t := r.training
	recipe := space.Recipe{
		Geometry:  space.GeometryOf(t.Model, p.plan.ZScore),
		ZScore:    p.plan.ZScore,
		Whiten:    p.plan.Whiten,
		Ridge:     cmp.Or(p.plan.Ridge, prep.DefaultRidge),
		Curves:    r.curves,
		Float64:   t.Float64,
		Unrounded: precision == settings.Float64,
	}
	if !recipe.Rotatable {
		return recipe
	}
	recipe.Reduce = r.Config.Reduce == settings.Auto && t.Optimizer != graph.Adam // which scales each coordinate
	mostRank := recipe.MostRank(len(r.Train), p.samples.Features)
	startsAsIdentity := r.Config.OmegaInit == settings.Auto && r.rankFor(mostRank) == mostRank
	recipe.FindSpan = startsAsIdentity || t.Penalty || t.LearnVariances
	// A step takes each row of Ω through the whitening and back, where a row of the table goes half way, once.
	whitenedRows := 4 * t.Matrices() * r.rankFor(mostRank) * (r.steps() + 2)
	recipe.MayDefer = t.Metric.HasMatrix() && t.Batch == 0 && r.Start == nil && whitenedRows <= len(r.Train)
	return recipe
}

// ignoresOtherRows reports whether the result would be the same in a space of more than the training
// rows. Nothing may be fitted to them but an origin and a gain, and those only cancel out of plain descent.
func (r *plannedRun) ignoresOtherRows(p *preparation, recipe space.Recipe) bool {
	if len(p.toFit) > 0 || p.lacks || recipe.ZScore || recipe.Whiten || recipe.FindSpan {
		return false
	}
	if recipe.Positive {
		return recipe.Normalised
	}
	return recipe.Centred && (r.training.Optimizer == graph.SGD || r.training.Optimizer == graph.Pocket)
}

// workspaceSet holds each different workspace once.
type workspaceSet map[workspaceKey]*workspace

type workspaceKey struct {
	preparation *preparation
	recipe      space.Recipe
	rows        string
	labels      *int
}

// keyOf packs some lists of numbers that are not negative.
func keyOf(lists ...[]int) string {
	var packed []byte
	for _, list := range lists {
		for _, n := range list {
			packed = binary.AppendUvarint(packed, uint64(n))
		}
	}
	return string(packed)
}

// add puts a run in the set's workspace that equals the needed one, or else in that.
func (set workspaceSet) add(r *plannedRun, needed *workspace) {
	key := workspaceKey{preparation: needed.preparation, recipe: needed.recipe}
	if needed.classOf != nil {
		key.labels = &needed.classOf[0]
	}
	if !needed.holdsAll {
		counts := []int{needed.fitted, len(needed.rows), len(needed.outer)}
		key.rows = keyOf(counts, needed.rows, needed.outer, needed.scored)
	}
	if set[key] == nil {
		set[key] = needed
	}
	r.workspace = set[key]
	r.workspace.runs = append(r.workspace.runs, r)
}
