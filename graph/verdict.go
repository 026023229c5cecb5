package graph

import (
	"github.com/lvqgpu/lvqgpu/graph/op"
	"github.com/lvqgpu/lvqgpu/graph/program"
)

// Sign is a number that grows as a sample gets less like the training samples.
type Sign int

// The signs, from the most telling to the vaguest. Their order is part of the model file.
const (
	// SignMissing is the share of the raw row that is missing.
	SignMissing Sign = iota
	// SignZeros is 1 for a raw row of zeros, and SignFlat for one whose values are all equal.
	SignZeros
	SignFlat
	// SignNoisy is the raw row's variance from point to point, over its whole variance: about 1 for noise.
	SignNoisy
	// SignInverted is minus the raw row's correlation with the mean row.
	SignInverted
	// SignReversed is how much better it correlates with the mean row read backwards.
	SignReversed
	// SignShapeless is 1 less the size of its correlation with the mean row.
	SignShapeless
	// SignExtremes counts a table's extreme z-scores, and SignOvershoot is the most that one is times its limit.
	SignExtremes
	SignOvershoot
	// SignResidual is the squared distance from the span of the Outline.
	SignResidual
	// SignLeverage is the squared Mahalanobis distance within that span.
	SignLeverage
	// SignFar is a prediction's distance to the nearest prototype, and SignBetween is that over the mean of all classes'.
	SignFar
	SignBetween

	// SignCount counts the signs. Those from SignResidual on are the distances, which decide the typicality.
	SignCount = int(iota)
)

// Signs is the name of a set's input, SignCount × P. The graph fills in the rows SignResidual and SignLeverage.
const Signs = "signs"

// The names of what a model holds for its verdicts.
const (
	// Centre and Outline are the training samples' mean, and orthonormal directions in which they vary.
	Centre  = "centre"
	Outline = "outline"
	// Precision is the inverse of their covariance along those directions.
	Precision = "precision"
	// Usual and Unusual are two quantiles of each distance over held-out samples. A distance is 0 at the one and 1
	// at the other, and the greatest of those is the sample's strangeness. One whose Unusual is Never takes no part.
	Usual   = "usual"
	Unusual = "unusual"
	// Farthest is the most that each sign may be.
	Farthest = "farthest"
	// Percentiles is the strangeness, rising, at which the typicality is 1, 0.99, …, 0.
	Percentiles = "percentiles"
)

const (
	// Never is a bound that no sign passes.
	Never = 1e300
	// PercentileCount counts the Percentiles.
	PercentileCount = 101
	// LeastTypical is the typicality below which a sample is atypical.
	LeastTypical = 0.05
)

// The values of a TableVerdict.
const (
	VerdictOK = iota
	VerdictAtypical
	VerdictUnknown
)

// The positions of the tables of Verdicts. All but the last are 1 × P.
const (
	TableTypicality = iota
	TableVerdict
	// TableReason is the Sign behind a verdict that is not ok.
	TableReason
	// TableSigns is the Signs, filled in.
	TableSigns
)

// Verdicts compares samples with those that were held out in training. A set has their Signs, and as its Samples
// their standardised values in a few bins.
type Verdicts struct {
	// Bins counts the columns of the Samples, and Directions the rows of the Outline.
	Bins, Directions int
}

// Arrays lists all that the verdicts read of a trained model.
func (v Verdicts) Arrays() []Array {
	column := func(rows int) op.Shape { return op.Shape{Rows: rows, Cols: 1} }
	return []Array{
		{Name: Centre, Shape: op.Shape{Rows: 1, Cols: v.Bins}},
		{Name: Outline, Shape: op.Shape{Rows: v.Directions, Cols: v.Bins}},
		{Name: Precision, Shape: op.Shape{Rows: v.Directions, Cols: v.Directions}},
		{Name: Usual, Shape: column(SignCount)},
		{Name: Unusual, Shape: column(SignCount)},
		{Name: Farthest, Shape: column(SignCount)},
		{Name: Percentiles, Shape: column(PercentileCount)},
	}
}

// Program lowers the verdicts. The Arrays are its shared inputs.
func (v Verdicts) Program() *program.Program {
	return lower(v, func(g *op.Graph) (spec program.Spec) {
		j := judgement{g, map[string]op.Expr{}}
		for _, a := range v.Arrays() {
			j.arrays[a.Name] = g.Input(a.Name, a.Shape.Rows, a.Shape.Cols)
			spec.Shared = append(spec.Shared, a.Name)
		}
		spec.Tables = j.tables(j.signs(g.Input(Samples, op.Samples, v.Bins)))
		return spec
	})
}

// judgement is Verdicts in a graph.
type judgement struct {
	g      *op.Graph
	arrays map[string]op.Expr
}

func (j judgement) number(s Sign) op.Expr { return j.g.Number(float64(s)) }

// is gives a column that is 1 in a sign's row.
func (j judgement) is(s Sign) op.Expr { return j.g.RowNumbers(SignCount).Equal(j.number(s)) }

// signs completes the Signs. One that is not finite becomes Never.
func (j judgement) signs(samples op.Expr) op.Expr {
	// Data without noise lie in the span exactly, and then the least disturbance would look vast.
	const leastResidual = 0.002
	centred := samples.Sub(j.arrays[Centre])
	along := j.arrays[Outline].TimesT(centred)
	whole := sampleSums(j.g.Number(1), centred.Square())
	residual := whole.Scale(1 + leastResidual).Sub(along.Square().ColumnSums())
	leverage := j.arrays[Precision].Times(along).Mul(along).ColumnSums()

	signs := j.g.Input(Signs, SignCount, op.Samples)
	signs = j.is(SignResidual).Select(residual, j.is(SignLeverage).Select(leverage, signs))
	return signs.AtMost(j.g.Number(Never)).Select(signs, j.g.Number(Never))
}

func (j judgement) tables(signs op.Expr) []op.Expr {
	zero, none, numbers := j.g.Number(0), j.number(Sign(SignCount)), j.g.RowNumbers(SignCount)
	first := func(mask op.Expr) op.Expr { return mask.Select(numbers, none).ColumnMin() }

	// One odd feature of a table may have hardly varied in training, so it is named, but refuses no sample.
	oneExtreme := signs.TakeRows([]int{int(SignExtremes)}).Equal(j.g.Number(1))
	excused := j.is(SignOvershoot).Max(j.number(SignResidual).AtMost(numbers).Mul(oneExtreme))
	beyond := j.arrays[Farthest].Less(signs)
	grave := first(beyond.Mul(excused.Not()))
	unknown := grave.Less(none)

	usual, unusual := j.arrays[Usual], j.arrays[Unusual]
	counts := unusual.Less(j.g.Number(Never))
	likeness := counts.Select(usual.Sub(signs).Div(unusual.Sub(usual)), j.g.Number(Never))
	typicality := first(beyond).Less(none).Select(zero, j.typicality(likeness.ColumnMin().Scale(-1)))

	named := oneExtreme.Max(beyond.TakeRows([]int{int(SignOvershoot)}))
	mild := named.Select(j.number(SignOvershoot), first(likeness.AtMost(likeness.ColumnMin())))
	return []op.Expr{
		TableTypicality: typicality,
		TableVerdict:    typicality.Less(j.g.Number(LeastTypical)).Add(unknown),
		TableReason:     unknown.Select(grave, mild),
		TableSigns:      signs,
	}
}

// typicality interpolates between the Percentiles.
func (j judgement) typicality(strangeness op.Expr) op.Expr {
	const steps = PercentileCount - 1
	lower, upper := make([]int, steps), make([]int, steps)
	for i := range steps {
		lower[i], upper[i] = i, i+1
	}
	from, to := j.arrays[Percentiles].TakeRows(lower), j.arrays[Percentiles].TakeRows(upper)
	ahead := to.Sub(strangeness).Div(to.Sub(from)).AtLeast(0).Min(j.g.Number(1))
	return ahead.ColumnSums().Div(j.g.Number(steps))
}
