package verdict

import (
	"slices"

	"github.com/lvqgpu/lvqgpu/graph"
	"github.com/lvqgpu/lvqgpu/internal/dense"
)

// limits holds the graph's arrays of the same names.
type limits struct {
	usual, unusual, farthest signs
	percentiles              [graph.PercentileCount]float64
}

func (l limits) arrays() map[string]dense.Matrix {
	return map[string]dense.Matrix{
		graph.Usual: dense.Of(l.usual[:], 1), graph.Unusual: dense.Of(l.unusual[:], 1),
		graph.Farthest: dense.Of(l.farthest[:], 1), graph.Percentiles: dense.Of(l.percentiles[:], 1),
	}
}

// evidence is what a model's limits are drawn from.
type evidence struct {
	outline
	columns int
	// held has each sign of the held-out rows, and ownFar one of the training rows.
	held   [graph.SignCount]ranked
	ownFar ranked
}

// limitsOf takes the signs of the held-out rows, and converts their far to the model's own unit.
func limitsOf(held []signs, t Trained, o outline) (l limits) {
	e := evidence{outline: o, columns: t.Model.Columns.Count, ownFar: slices.Sorted(slices.Values(t.Far))}
	unit := t.Lead
	// Where prototypes nearly coincide a lead is chance. Held-out rows are no nearer than the training rows.
	if median := rankedBySign(held, graph.SignFar).median(); median > 0 {
		unit = max(unit, e.ownFar.median()/median)
	}
	for i := range held {
		held[i][graph.SignFar] *= unit
	}
	for sign := range graph.Sign(graph.SignCount) {
		e.held[sign] = rankedBySign(held, sign)
		l.farthest[sign], l.unusual[sign] = min(e.farthest(sign), graph.Never), graph.Never
		if e.takesPart(sign) {
			l.usual[sign], l.unusual[sign] = e.yardstick(sign, e.held[sign])
		}
	}
	l.percentiles = rankedBy(held, e.strangeness).percentiles()
	return l
}

// takesPart reports whether a sign counts for the typicality.
func (e *evidence) takesPart(sign graph.Sign) bool {
	if sign < graph.SignResidual {
		return false
	}
	// Where the classes overlap, it is nothing strange to lie between them.
	const overlapping = 0.8
	usual, unusual := e.yardstick(sign, e.held[sign])
	return usual < unusual && (sign != graph.SignBetween || unusual < overlapping)
}

// yardstick gives a distance's graph.Usual and Unusual. Most of the false alarms go to the one that finds the most
// samples of unseen classes.
func (e *evidence) yardstick(sign graph.Sign, seen ranked) (usual, unusual float64) {
	const rare, lessRare = 0.99, 0.94
	switch sign {
	case graph.SignBetween:
		return seen.median(), seen.quantile(lessRare)
	case graph.SignLeverage:
		return seen.median(), max(seen.quantile(rare), e.ownLeverage())
	}
	return seen.median(), seen.quantile(rare)
}

// ownLeverage is about the most that a training row has, since that is χ². Among many noisy features it is far more
// than a held-out row's, which had no part in the components.
func (e *evidence) ownLeverage() float64 { return float64(2*e.arrays[graph.Outline].Rows + 10) }

// strangeness measures a held-out row as a new one will be: by yardsticks that it had no part in.
func (e *evidence) strangeness(s signs) float64 {
	greatest := -graph.Never
	for sign := range graph.Sign(graph.SignCount) {
		if !e.takesPart(sign) {
			continue
		}
		usual, unusual := e.yardstick(sign, e.held[sign].without(s[sign]))
		if unusual <= usual {
			usual, unusual = e.yardstick(sign, e.held[sign])
		}
		greatest = max(greatest, (s[sign]-usual)/(unusual-usual))
	}
	return greatest
}

// farthest gives a sign's graph.Farthest. A sign that some held-out rows show is no sign of anything.
func (e *evidence) farthest(sign graph.Sign) float64 {
	// Rows of fewer values are flat, or look like noise, by chance.
	const few, many = 4, 20
	seen, inputs := e.held[sign], len(e.reader.Shape)
	byChance := seen.median() + 3.5*seen.deviation()*seen.caution()*(1+few/float64(inputs))
	switch top := seen.top(); sign {
	case graph.SignMissing:
		return (1 + top) / 2
	case graph.SignZeros, graph.SignFlat:
		if inputs >= few && seen.last() == 0 || inputs >= many && top == 0 {
			return 0.5
		}
	case graph.SignNoisy:
		if inputs >= many && e.smooth() {
			return max(byChance, 0.75)
		}
	case graph.SignShapeless:
		// Noise among smooth rows is told already, and those may have a rare shape of their own.
		if inputs >= many && !e.smooth() && seen.last() < 0.6 {
			return max(byChance, 0.85)
		}
	case graph.SignInverted, graph.SignReversed:
		if inputs >= few && seen.median() < -0.1 {
			nearMirrorImage := -0.6 * seen.median()
			return max(byChance, nearMirrorImage, seen[len(seen)-2]+0.1)
		}
	case graph.SignExtremes:
		return max(1, float64(e.columns)/3, 2*top)
	case graph.SignOvershoot:
		// After a logarithm, even a wrong unit is not far beyond the limit.
		return max(1.25, min(seen.last(), 2*top))
	case graph.SignResidual:
		// In data that is nearly free of noise, even the error of resampling a spectrum is far beyond all residuals.
		const leastShare = 0.05
		return max(farBeyond(seen), leastShare*e.spread)
	case graph.SignLeverage:
		return max(farBeyond(seen), 3*e.ownLeverage())
	case graph.SignFar:
		return max(farBeyond(seen), farBeyond(e.ownFar))
	}
	return graph.Never
}

// smooth reports whether nearly all held-out rows are clearly smoother than noise. Rows with gaps don't tell.
func (e *evidence) smooth() bool {
	noisy := e.held[graph.SignNoisy]
	return noisy.median() > 0 && noisy.median() < 0.3 && noisy.top() < 0.6
}

// farBeyond is a bound for a squared distance. It is wider where the values spread more, and one odd row lifts it
// only so far.
func farBeyond(seen ranked) float64 {
	greatest := min(seen.last(), 4*seen.top())
	if greatest <= 0 {
		return graph.Never
	}
	return greatest * min(max(greatest/seen.median(), 2), 4) * seen.caution()
}
