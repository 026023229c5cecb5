// Package baseline has the two linear classifiers that a chemometrician would try first: PLS-DA and shrinkage LDA.
//
// Both see z-scores of the training rows, and both are blind to a rotation of those. So they share one table for each
// split, which for wide data is in the span of the training rows.
package baseline

import (
	"context"
	"errors"
	"math"
	"slices"

	"github.com/lvqgpu/lvqgpu/engine"
	"github.com/lvqgpu/lvqgpu/engine/internal/screen"
	"github.com/lvqgpu/lvqgpu/engine/internal/source"
	"github.com/lvqgpu/lvqgpu/engine/prep"
	"github.com/lvqgpu/lvqgpu/engine/split"
	"github.com/lvqgpu/lvqgpu/internal/dataset"
	"github.com/lvqgpu/lvqgpu/internal/dense"
	"github.com/lvqgpu/lvqgpu/internal/memory"
	"github.com/lvqgpu/lvqgpu/internal/parallel"
	"github.com/lvqgpu/lvqgpu/internal/simd"
	"github.com/lvqgpu/lvqgpu/internal/usage"
)

// The baselines, as a run's Config.Model names them.
const (
	PLSDA = "plsda"
	LDA   = "lda"
)

// Names lists the baselines.
func Names() []string { return []string{PLSDA, LDA} }

// SharedSteps gives the preprocessing steps that some resolved settings have, if all have the same. A baseline gets
// those too, so that it is not beaten by a crop or a derivative alone.
func SharedSteps(settings []engine.Config) (shared prep.Plan) {
	for i, c := range settings {
		plan, _ := prep.Parse(c.Preprocess) // auto has none
		steps := prep.Plan{Steps: plan.Steps}
		if i > 0 && steps.String() != shared.String() {
			return prep.Plan{}
		}
		shared = steps
	}
	return shared
}

// Learner trains baselines on the rows of a dataset.
type Learner struct {
	data    *dataset.Dataset
	samples source.Prepared
	// toFit is the steps that are left for each split, and lacks says that it must fill in values first.
	toFit   []prep.Step
	lacks   bool
	groups  *split.Samples
	classes int
	threads parallel.Threads
	// atOnce is how many splits the memory holds.
	atOnce int
}

// New does the steps that need no fitting, once for all splits.
func New(t *engine.Trainer, groups *split.Samples, steps []prep.Step, o engine.Options) (_ *Learner, err error) {
	raw, budget := source.Raw(t.Data), memory.Budget(o.Memory)
	l := &Learner{data: t.Data, groups: groups, classes: len(t.Classes), threads: parallel.Threads(o.Threads)}
	fixed, toFit := prep.Cut(steps)
	if l.lacks = lacksValues(raw.Samples) && (steps == nil || !steps[0].Fills()); l.lacks {
		fixed, toFit = nil, steps
	}
	l.toFit = toFit
	if l.samples, err = raw.Fit(fixed, nil); err == nil {
		l.samples, err = l.samples.Stored(l.threads, budget/4)
	}
	if err != nil {
		return nil, source.Located(t.Data, err)
	}
	rows, cols := int64(raw.Count), int64(l.samples.Features)
	need := 8 * (rows*cols + 4*(rows+int64(l.classes))*min(rows, cols) + 4*rows*int64(l.classes))
	if need > budget {
		return nil, usage.Errorf("{baselines}: a split needs about %s of memory, and %s is available",
			memory.Format(need), memory.Format(budget))
	}
	l.atOnce = int(min(max(budget/2/need, 1), int64(l.threads.Count())))
	return l, nil
}

func lacksValues(s source.Samples) bool {
	values := make([]float64, s.Features)
	for row := range s.Count {
		if s.Read(values, row) == nil && slices.ContainsFunc(values, math.IsNaN) {
			return true
		}
	}
	return false
}

// Fit trains the runs, and calls each with every run's position and model. Runs of one split must follow each other.
func (l *Learner) Fit(ctx context.Context, runs []engine.Run, each func(run int, m *Model) error) error {
	var starts []int
	for i, r := range runs {
		if i == 0 || !slices.Equal(r.Train, runs[i-1].Train) || !slices.Equal(r.Test, runs[i-1].Test) {
			starts = append(starts, i)
		}
	}
	splits := len(starts)
	starts = append(starts, len(runs))
	threads := l.threads.Among(max(min(splits, l.atOnce), 1))
	return parallel.Threads(l.atOnce).Try(splits, func(_, s int) error {
		t, err := l.tableOf(ctx, threads, runs[starts[s]])
		for i := starts[s]; i < starts[s+1] && err == nil; i++ {
			var m *Model
			if m, err = l.train(ctx, t, runs[i]); err == nil {
				err = each(i, m)
			}
		}
		return err
	})
}

func (l *Learner) tableOf(ctx context.Context, threads parallel.Threads, r engine.Run) (*table, error) {
	steps := l.toFit
	if l.lacks {
		steps = slices.Concat(screen.Filling(l.samples.Samples, r.Train), steps)
	}
	samples, err := l.samples.Fit(steps, r.Train)
	if err != nil {
		return nil, source.Located(l.data, err)
	}
	t, err := newTable(ctx, threads, samples.Samples, r)
	return t, source.Located(l.data, err)
}

func (l *Learner) train(ctx context.Context, t *table, r engine.Run) (*Model, error) {
	classOf := dataset.Pick(r.ClassOf, r.Train)
	m := &Model{table: t, counts: count(classOf, l.classes)}
	if r.Config.Model == LDA {
		m.weights, m.offsets = discriminant(t, classOf, m.counts)
		return m, ctx.Err()
	}
	// The rows of a split with two classes are two groups at least, and so can be parted.
	folds, err := l.groups.Inner(r.Train, innerFolds, r.Seed, 0)
	if err != nil {
		return nil, err
	}
	if m.Components, err = chooseComponents(ctx, t, r.ClassOf, l.classes, folds); err != nil {
		return nil, err
	}
	fit := newPLS(t.threads, t.train(), classOf, m.counts)
	m.weights, m.offsets = fit.regression(m.Components), fit.shares
	return m, nil
}

func count(classOf []int, classes int) []float64 {
	counts := make([]float64, classes)
	for _, class := range classOf {
		counts[class]++
	}
	return counts
}

// Model is a linear classifier of the rows of its split.
type Model struct {
	// Components is the number that PLS-DA chose.
	Components int

	table *table
	// weights has a row for each class, in the table's coordinates.
	weights         dense.Matrix
	offsets, counts []float64
}

// Predict gives each row's class, and by how much each class's discriminant is ahead of the best other one.
func (m *Model) Predict(rows []int) (classes []int, scores []float64, err error) {
	scores = dense.Values(dense.Product(m.table.threads, m.table.pick(rows), m.weights, simd.ABt))
	for row := range slices.Chunk(scores, len(m.offsets)) {
		if !source.Finite(row...) {
			return nil, nil, errors.New("a baseline's scores are not finite")
		}
		first, second := math.Inf(-1), math.Inf(-1)
		for class := range row {
			row[class] += m.offsets[class]
			if m.counts[class] == 0 {
				row[class] = math.Inf(-1)
			}
			first, second = max(first, row[class]), max(second, min(first, row[class]))
		}
		best := slices.Index(row, first)
		for class := range row {
			row[class] -= first
		}
		row[best] = first - second
		classes = append(classes, best)
	}
	return classes, scores, nil
}
