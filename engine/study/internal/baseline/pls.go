package baseline

import (
	"context"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/lvqgpu/lvqgpu/engine/split"
	"github.com/lvqgpu/lvqgpu/internal/dataset"
	"github.com/lvqgpu/lvqgpu/internal/dense"
	"github.com/lvqgpu/lvqgpu/internal/parallel"
	"github.com/lvqgpu/lvqgpu/internal/simd"
)

const (
	mostComponents = 40
	innerFolds     = 3
	// spent is the share of the covariance with the classes below which what is left is rounding error.
	spent = 1e-10
)

// pls regresses an indicator of each class on centred rows, by partial least squares. It gives the components of
// NIPALS, but deflates the covariance with the classes in place of the rows (Dayal and MacGregor, 1997).
type pls struct {
	threads parallel.Threads
	x       dense.Matrix
	// covariance has a row for each class, and size is the norm that it began with.
	covariance dense.Matrix
	size       float64
	// shares are the indicators' means.
	shares []float64
	// A component's score is a row times its rotation, and explains the row by its loading.
	rotations, loadings [][]float64
}

func newPLS(threads parallel.Threads, centred dense.Matrix, classOf []int, counts []float64) *pls {
	p := &pls{threads: threads, x: centred, covariance: dense.New(len(counts), centred.Cols), shares: slices.Clone(counts)}
	floats.Scale(1/float64(len(classOf)), p.shares)
	for i, class := range classOf {
		floats.Add(p.covariance.Row(class), centred.Row(i))
	}
	p.size = floats.Norm(dense.Values(p.covariance), 2)
	return p
}

// times gives m·v, and combine vᵀ·m.
func (p *pls) times(m dense.Matrix, v []float64) []float64 {
	return dense.Product(p.threads, dense.Of(v, len(v)), m, simd.ABt).Row(0)
}

func (p *pls) combine(m dense.Matrix, v []float64) []float64 {
	return dense.Product(p.threads, dense.Of(v, len(v)), m, simd.AB).Row(0)
}

// next adds a component. It gives its rotation, and what a score of 1 adds to each class, or nil if there is no more.
func (p *pls) next() (rotation, effects []float64) {
	if len(p.rotations) == min(p.x.Rows-1, p.x.Cols) {
		return nil, nil
	}
	weights := p.strongest()
	if !(floats.Norm(weights, 2) > spent*p.size) {
		return nil, nil
	}
	rotation = slices.Clone(weights)
	for k, earlier := range p.rotations {
		floats.AddScaled(rotation, -floats.Dot(p.loadings[k], weights), earlier)
	}
	scores := p.times(p.x, rotation)
	squares := floats.Dot(scores, scores)
	loading, effects := p.combine(p.x, scores), p.times(p.covariance, rotation)
	floats.Scale(1/squares, loading)
	for class, effect := range effects {
		floats.AddScaled(p.covariance.Row(class), -effect, loading)
	}
	floats.Scale(1/squares, effects)
	p.rotations, p.loadings = append(p.rotations, rotation), append(p.loadings, loading)
	return rotation, effects
}

// strongest gives the direction of the most covariance, with that as its length. It finds it by power iteration.
func (p *pls) strongest() []float64 {
	const mostSteps, settled = 200, 1e-10
	among := p.covariance
	product := func(mix []float64) []float64 { return p.times(among, p.combine(among, mix)) }
	if among.Rows <= 2*among.Cols {
		gram := dense.Gram(p.threads, among)
		product = func(mix []float64) []float64 { return p.times(gram, mix) }
	}
	norms, mix := make([]float64, among.Rows), make([]float64, among.Rows)
	for class := range norms {
		norms[class] = floats.Dot(among.Row(class), among.Row(class))
	}
	mix[floats.MaxIdx(norms)] = 1
	for range mostSteps {
		before := mix
		mix = product(mix)
		floats.Scale(1/floats.Norm(mix, 2), mix)
		if !(1-floats.Dot(mix, before) > settled) {
			break
		}
	}
	return p.combine(among, mix)
}

// regression gives each class's weights after so many components.
func (p *pls) regression(components int) dense.Matrix {
	weights := dense.New(len(p.shares), p.x.Cols)
	for range components {
		rotation, effects := p.next()
		for class, effect := range effects {
			floats.AddScaled(weights.Row(class), effect, rotation)
		}
	}
	return weights
}

// chooseComponents gives the least number that classifies the most rows of some folds. One fit a fold tries them all.
func chooseComponents(ctx context.Context, t *table, classOf []int, classes int, folds []split.Split) (int, error) {
	right := make([]float64, mostComponents)
	for _, fold := range folds {
		train, test, learnt := t.pick(fold.Train), t.pick(fold.Test), dataset.Pick(classOf, fold.Train)
		mean := meanOf(train)
		subtract(train, mean)
		subtract(test, mean)
		p := newPLS(t.threads, train, learnt, count(learnt, classes))
		predictions := slices.Repeat(p.shares, test.Rows)
		for k := range right {
			if err := ctx.Err(); err != nil {
				return 0, err
			}
			rotation, effects := p.next()
			if rotation == nil {
				right = right[:max(k, 1)]
				break
			}
			for i, score := range p.times(test, rotation) {
				row := predictions[i*classes:][:classes]
				floats.AddScaled(row, score, effects)
				if floats.MaxIdx(row) == classOf[fold.Test[i]] {
					right[k]++
				}
			}
		}
	}
	return 1 + floats.MaxIdx(right), nil
}
