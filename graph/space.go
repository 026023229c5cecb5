package graph

import (
	"math"

	"github.com/lvqgpu/lvqgpu/graph/op"
	"github.com/lvqgpu/lvqgpu/graph/program"
)

// The programs here prepare the coordinates that runs train in. They have no steps, and give Outputs alone.
//
// Moments and Products are for few rows of many features. Their symbolic axis is that of the features, so that a
// set is a pool of rows for many splits, each of which picks its own. Lists of rows are padded with their first.

// The names of their inputs.
const (
	Fitted = "fitted" // a column of places in the pool
	Others = "others" // a column of places in the pool
	Mean   = "mean"   // 1 × N
	Factor = "factor" // 1 × N: what makes z-scores of the centred features
	Limit  = "limit"  // 1 × N: a bound on the size of z-scores
	Drifts = "drifts" // a row of N for each, already standardised
)

// Moments tallies the differences of a split's Fitted rows from the first of them.
type Moments struct{ Pool, Fitted int }

// The positions of the Moments' outputs, which are 1 × N.
const (
	MomentSum = iota
	MomentSquares
	MomentLeast
	MomentMost
)

// Program lowers the moments.
func (m Moments) Program() *program.Program {
	return lower(m, func(g *op.Graph) program.Spec {
		x := g.Input(Samples, m.Pool, op.Samples).Pick(g.Input(Fitted, m.Fitted, 1))
		d := x.Sub(x.TakeRows([]int{0}))
		return program.Spec{Chunk: cachedFeatures, Outputs: []op.Expr{
			MomentSum: d.ColumnSums(), MomentSquares: d.Square().ColumnSums(),
			MomentLeast: d.ColumnMin(), MomentMost: d.Scale(-1).ColumnMin().Scale(-1),
		}}
	})
}

// cachedFeatures is how many features of a hundred rows stay in a core's cache.
const cachedFeatures = 384

// Products standardises a split's rows, and gives their inner products. It must run in float64.
type Products struct {
	Pool, Fitted, Others, Drifts int
	// Scaled multiplies by the Factor, Bounded keeps within the Limit, and Rounded then leaves float32's digits.
	Scaled, Bounded, Rounded bool
	// Rough allows float32 for the products among the Fitted rows.
	Rough bool
}

// Pair names the Output that has the products of two kinds of rows. That of the Others with themselves is only the
// column of their squared lengths, and that of the Fitted with themselves only the upper triangle.
type Pair struct{ Rows, Cols string }

// Pairs lists the Outputs.
func (p Products) Pairs() []Pair {
	pairs := []Pair{{Fitted, Fitted}}
	if p.Drifts > 0 {
		pairs = append(pairs, Pair{Drifts, Drifts}, Pair{Drifts, Fitted})
	}
	if p.Others > 0 {
		pairs = append(pairs, Pair{Others, Others}, Pair{Others, Fitted})
	}
	if p.Others > 0 && p.Drifts > 0 {
		pairs = append(pairs, Pair{Others, Drifts})
	}
	return pairs
}

// Program lowers the products.
func (p Products) Program() *program.Program {
	return lower(p, func(g *op.Graph) program.Spec {
		rows := func(name string) op.Expr {
			if name == Drifts {
				return g.Input(Drifts, p.Drifts, op.Samples)
			}
			count := map[string]int{Fitted: p.Fitted, Others: p.Others}[name]
			return p.standardised(g.Input(Samples, p.Pool, op.Samples).Pick(g.Input(name, count, 1)))
		}
		spec := program.Spec{Chunk: cachedFeatures}
		if p.Fitted > 512 { // a pass over their products then costs more than missing the cache
			spec.Chunk *= 2
		}
		for _, pair := range p.Pairs() {
			var products op.Expr
			switch pair {
			case Pair{Fitted, Fitted}:
				products = rows(Fitted).RowProducts(p.Rough)
			case Pair{Others, Others}:
				products = rows(Others).Square().RowSums()
			default:
				products = rows(pair.Rows).TimesT(rows(pair.Cols))
			}
			spec.Outputs = append(spec.Outputs, products)
		}
		return spec
	})
}

func (p Products) standardised(x op.Expr) op.Expr {
	perFeature := func(name string) op.Expr { return x.Graph().Input(name, 1, op.Samples) }
	z := x.Sub(perFeature(Mean))
	if p.Scaled {
		z = z.Mul(perFeature(Factor))
	}
	if p.Bounded {
		z = z.Min(perFeature(Limit)).Max(perFeature(Limit).Scale(-1))
	} else if p.Rounded {
		z = z.AtLeast(math.Inf(-1)) // keeps the factor below from being merged with the one above
	}
	if p.Rounded {
		const lostDigits = 1 << 29
		z = z.Scale(lostDigits).Add(z).Sub(z.Scale(lostDigits))
	}
	return z
}

// Scatter sums the outer products of a set's Samples, in the upper triangle of its one Output.
type Scatter struct{ Features int }

// Program lowers the sum.
func (s Scatter) Program() *program.Program {
	return lower(s, func(g *op.Graph) program.Spec {
		return program.Spec{Chunk: 512, Outputs: []op.Expr{g.Input(Samples, op.Samples, s.Features).ColumnProducts()}}
	})
}
