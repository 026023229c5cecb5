package graph

import (
	"math"
	"slices"

	"github.com/lvqgpu/lvqgpu/graph/op"
	"github.com/lvqgpu/lvqgpu/graph/program"
)

// Prediction is a model's use on new samples. Every prediction is this graph, on a back end or exported.
type Prediction struct {
	Model
	// ClassCount is C. It includes classes that have no prototype, which are infinitely far.
	ClassCount int
	// Positive is the class that the Bias favours.
	Positive int
	// Calibrated adds the Offsets to the classes' distances, and gives probabilities by the Temperature and Doubt.
	Calibrated bool
	// Placed adds two last tables, each 1 × P: the SignFar and the SignBetween.
	Placed bool
	// SubspaceRank, if set, has those measured under the shared input Subspace, and not under the model's metric.
	SubspaceRank int
	// Pooled starts from the classes' distances: the Samples are C × P, each column a mean of TableByClass over
	// a specimen's replicates. The TableDistances then mean nothing.
	Pooled bool
}

// Subspace is SubspaceRank × N: an Ω that leaves out all but the span of the prototypes.
const Subspace = "subspace"

// Arrays lists all that the prediction reads of a trained model.
func (p Prediction) Arrays() []Array {
	if !p.Calibrated {
		return p.Model.Arrays()
	}
	return append(p.Model.Arrays(),
		Array{Name: Offsets, Shape: op.Shape{Rows: p.ClassCount, Cols: 1}},
		Array{Name: Temperature, Shape: op.Scalar, Positive: true},
		Array{Name: Doubt, Shape: op.Scalar, Positive: true})
}

// HasProbabilities reports whether there is a TableProbabilities.
func (p Prediction) HasProbabilities() bool { return p.Calibrated || p.Cost.Mixture }

// The positions of a prediction's tables.
const (
	// TableClass is 1 × P: the number of the nearest class, or of that with the least expected cost, or NoClass.
	TableClass = iota
	// TableMargin is 1 × P: how far that class is ahead of the next, from 0 to 1. It is negative where
	// the Bias or the costs decided.
	TableMargin
	// TableScores is C × P: the distance of the nearest other class, less the class's own. The first is 0 if there
	// is no other.
	TableScores
	// TableDistances is M × P: the distance to each prototype.
	TableDistances
	// TableByClass is C × P: how far each class is before any calibration, in the cost's own unit.
	TableByClass
	// TableProbabilities is C × P.
	TableProbabilities
)

// NoClass is the class of a sample whose distances are not all finite.
const NoClass = -1

// evidence is how a cost weighs the distances. The lower a value, the better the match.
type evidence struct {
	byPrototype, byClass op.Expr
	// unit is the distance that a difference of 1 in those values stands for.
	unit op.Expr
	// margin compares the values of the chosen class and of its best rival.
	margin func(chosen, rival op.Expr) op.Expr
	// probabilities is nil, or gives a row for each class from values such as byClass.
	probabilities func(byClass op.Expr) op.Expr
}

// Program lowers the prediction. The model's Arrays are its shared inputs, and a set has the Samples, in
// the coordinates of the prototypes, and their Bias.
func (p Prediction) Program() *program.Program {
	return lower(p, func(g *op.Graph) program.Spec {
		spec := program.Spec{Tables: p.tables(g), Shared: []string{Subspace, MistakeCosts}}
		for _, a := range p.Arrays() {
			spec.Shared = append(spec.Shared, a.Name)
		}
		return spec
	})
}

func (p Prediction) tables(g *op.Graph) []op.Expr {
	// The decision is among the classes that have prototypes, which are numbered anew for it.
	present := slices.Compact(slices.Sorted(slices.Values(p.Classes)))
	b := p.in(g)
	b.Classes = make([]int, len(p.Classes))
	for j, class := range p.Classes {
		b.Classes[j], _ = slices.BinarySearch(present, class)
	}
	at := b.inputs("")
	d, e := p.evidence(b, at, present)
	uncalibrated := e.byClass
	if p.Calibrated {
		e.byClass = e.byClass.Add(g.Input(Offsets, p.ClassCount, 1).TakeRows(present).Div(e.unit))
		e.probabilities = func(byClass op.Expr) op.Expr {
			behind := byClass.Sub(byClass.ColumnMin()).Mul(e.unit.Div(b.scalar(Temperature)))
			return probabilities(behind, b.scalar(Doubt))
		}
	}

	isPositive := make([]int, len(present))
	if row, ok := slices.BinarySearch(present, p.Positive); ok {
		isPositive[row] = 1
	}
	biased := b.column(isPositive).Select(e.byClass.Sub(b.perSample(Bias).Div(e.unit)), e.byClass)
	if p.Costed && p.HasProbabilities() {
		all := e.probabilities(biased).AddRows(present, p.ClassCount)
		biased = g.Input(MistakeCosts, p.ClassCount, p.ClassCount).TTimes(all).TakeRows(present)
	}
	chosen := biased.ArgMin()
	total := e.byPrototype.ColumnSums()
	finite := total.Sub(total).Equal(g.Number(0))
	class := finite.Select(leastWhere(chosen, b.column(present)), g.Number(NoClass))
	margin := e.margin(leastWhere(chosen, e.byClass), leastUnless(chosen, e.byClass))

	best := e.byClass.ArgMin()
	nearestOther := best.Select(leastUnless(best, e.byClass), e.byClass.ColumnMin())
	scores := nearestOther.Sub(e.byClass).Mul(e.unit)
	if len(present) == 1 { // which has no rival
		margin, scores = finite, e.byClass.Mul(e.unit).Scale(-1)
	}

	forAllClasses := func(rows op.Expr, absent float64) op.Expr {
		if len(present) == p.ClassCount {
			return rows
		}
		isPresent := make([]int, p.ClassCount)
		for _, class := range present {
			isPresent[class] = 1
		}
		return b.column(isPresent).Select(rows.AddRows(present, p.ClassCount), g.Number(absent))
	}
	tables := []op.Expr{
		TableClass: class, TableMargin: margin, TableScores: forAllClasses(scores, math.Inf(-1)),
		TableDistances: d.AtLeast(0), TableByClass: forAllClasses(uncalibrated, 0),
	}
	if p.HasProbabilities() {
		tables = append(tables, forAllClasses(e.probabilities(e.byClass), 0))
	}
	if p.Placed {
		tables = append(tables, p.place(b, at, d)...)
	}
	return tables
}

// evidence gives the distances to the prototypes, and how the cost weighs them for the classes that are present.
func (p Prediction) evidence(b builder, at point, present []int) (d op.Expr, e evidence) {
	if !p.Pooled {
		d, _ = b.distances(at)
		return d, p.Cost.evidence(b, at, d)
	}
	byClass := b.g.Input(Samples, p.ClassCount, op.Samples).TakeRows(present)
	d = byClass.TakeRows(b.Classes)
	e = p.Cost.evidence(b, at, d)
	e.byPrototype, e.byClass = d, byClass
	return d, e
}

// place tells where a sample lies among the prototypes. What is outside their span would drown that.
func (p Prediction) place(b builder, at point, d op.Expr) []op.Expr {
	if p.SubspaceRank > 0 {
		w := b.get(at, Prototypes)
		b.Metric, b.Rank = GlobalMatrix, p.SubspaceRank
		x, subspace := b.g.Input(Samples, op.Samples, b.Features), b.g.Input(Subspace, b.Rank, b.Features)
		d, _ = b.Distance.between(operands{builder: b, x: x, w: w, omega: subspace})
	}
	byClass := leastOfEachClass(d.AtLeast(0), b.Classes)
	nearest, mean := byClass.ColumnMin(), byClass.ColumnSums().Scale(1/float64(byClass.Shape().Rows))
	return []op.Expr{nearest, mean.Select(nearest.Div(mean), b.g.Number(1))}
}

// leastWhere is the least of each column's values where the mask is set.
func leastWhere(mask, values op.Expr) op.Expr {
	return mask.Select(values, values.Number(math.Inf(1))).ColumnMin()
}

// leastUnless is the least of each column's values where the mask is not set.
func leastUnless(mask, values op.Expr) op.Expr {
	return mask.Select(values.Number(math.Inf(1)), values).ColumnMin()
}

// leastOfEachClass gives a row for each class, with the least of that class's rows. They meet in pairs,
// as in a knock-out, so that many prototypes make a small graph.
func leastOfEachClass(values op.Expr, classOf []int) op.Expr {
	rowsOf := make([][]int, slices.Max(classOf)+1)
	for row, class := range classOf {
		rowsOf[class] = append(rowsOf[class], row)
	}
	if len(rowsOf) == len(classOf) {
		return values.TakeRows(slices.Concat(rowsOf...))
	}
	var first, second, classOfPair []int
	for class, rows := range rowsOf {
		for pair := range slices.Chunk(rows, 2) { // an odd row meets itself
			first = append(first, pair[0])
			second = append(second, pair[len(pair)-1])
			classOfPair = append(classOfPair, class)
		}
	}
	return leastOfEachClass(values.TakeRows(first).Min(values.TakeRows(second)), classOfPair)
}
