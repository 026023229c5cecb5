package graph

import (
	"slices"

	"github.com/lvqgpu/lvqgpu/graph/op"
)

// Distances lists every distance, the default first.
func Distances() []*Distance {
	return []*Distance{
		Euclidean,
		CauchySchwarz,
		Renyi,
		KL,
		GeneralizedKL,
		Gamma,
		Angle,
	}
}

// DistanceNamed gives nil for a name that is none of the Distances'.
func DistanceNamed(name string) *Distance {
	all := Distances()
	if i := slices.IndexFunc(all, func(d *Distance) bool { return d.Name == name }); i >= 0 {
		return all[i]
	}
	return nil
}

// Distance is a dissimilarity d(x, w) of a sample x from a prototype w. It is never changed.
type Distance struct {
	// Name is what users and model files call it.
	Name string
	// Domain holds the samples and the prototypes.
	Domain Domain
	// Invariant is what leaves d as it is. It decides centring, reduction and the default preprocessing.
	Invariant Invariance
	// Degree is k in d(cx, cw) = cᵏ d(x, w).
	Degree int
	// Metrics lists what d can learn besides the prototypes.
	Metrics []Metric
	// Quadratic says that d is a quadratic form of x - w. Then exp(-d/2σ²) is a Gaussian, and a step
	// down the gradient leads straight to x.
	Quadratic bool
	// Order is set if d is a family with a number to choose.
	Order *Order
	// StandsIn says that users don't choose d. They get it from another distance's For.
	StandsIn bool

	// between gives d (M × P), and the size of the terms that cancel in it.
	between func(operands) (d, size op.Expr)
	// standIn, if set, gives the distance to take instead, or nil.
	standIn func(order float64, normalised bool) *Distance
	// cancels, if set, tells the orders at which float32 gets d wrong on some data.
	cancels func(order float64) bool
}

// Domain is a set of samples.
type Domain uint8

// The domains.
const (
	// Real is all vectors.
	Real Domain = iota
	// Positive is the vectors that have no negative entry, and are not all zero.
	Positive
	// Simplex is the positive vectors that sum to 1. Any other positive sample is scaled to that.
	Simplex
)

// Invariance is a set of changes that a distance is blind to.
type Invariance uint8

// The changes.
const (
	// Shift adds one vector to both x and w.
	Shift Invariance = 1 << iota
	// Rotation turns x and w alike, and Ω with them.
	Rotation
	// Scale multiplies x alone by a positive number.
	Scale
)

// Has reports whether the set holds all the given changes.
func (i Invariance) Has(changes Invariance) bool { return i&changes == changes }

// Order describes the number that picks a member of a family of distances.
type Order struct {
	// Setting is the number's name, and Help says what it is.
	Setting, Help string
	Default       float64
}

func (d *Distance) String() string { return d.Name }

// GoString makes a printed Model the same in any process.
func (d *Distance) GoString() string { return d.Name }

// Learns reports whether d goes with a metric.
func (d *Distance) Learns(m Metric) bool { return slices.Contains(d.Metrics, m) }

// InvariantUnder gives what leaves d as it is under a metric. Relevances tie it to the features' axes.
func (d *Distance) InvariantUnder(m Metric) Invariance {
	if m == Diagonal {
		return d.Invariant &^ Rotation
	}
	return d.Invariant
}

// LeastRank is the fewest rows of an Ω that can learn. In one dimension, a blindness to scale leaves
// nothing but the sign.
func (d *Distance) LeastRank() int {
	if d.Invariant.Has(Scale) {
		return 2
	}
	return 1
}

// For gives the distance that a user who asks for d gets: at the given order, and on samples that
// preprocessing has or has not normalised to a sum of 1. That is d itself, but for special cases.
func (d *Distance) For(order float64, normalised bool) *Distance {
	if d.standIn != nil {
		if other := d.standIn(order, normalised); other != nil {
			return other
		}
	}
	return d
}

// NeedsFloat64 reports whether d has no form that float32 gets right on all data.
func (d *Distance) NeedsFloat64(order float64) bool { return d.cancels != nil && d.cancels(order) }

func atAnyOrder(float64) bool { return true }

// operands is what a distance is written in. A parameter that the metric lacks is the zero Expr.
type operands struct {
	builder
	x, w, relevances, omega op.Expr
}

// distances gives d (M × P), and the size of the terms that cancel in it.
func (b builder) distances(at point) (d, size op.Expr) {
	x := b.g.Input(Samples, op.Samples, b.Features)
	if b.WhitensSamples {
		x = x.Times(b.g.Input(Whitening, b.Features, b.Features))
	}
	return b.Distance.between(operands{b, x, b.get(at, Prototypes), b.get(at, Relevances), b.get(at, Omega)})
}

// weights is λ, which is 1 without relevances.
func (o operands) weights() op.Expr {
	if o.relevances.Valid() {
		return o.relevances
	}
	return o.g.Number(1)
}

// mappedLocally gives Ω_j x and Ω_j w_j, with the rows of all prototypes j stacked. The function adds
// up each prototype's rows of such a stack.
func (o operands) mappedLocally() (z, v op.Expr, sumEach func(op.Expr) op.Expr) {
	var rows, prototypeOf []int // an entry for each row of each prototype's matrix
	for j, matrix := range o.MatrixOf {
		for r := range o.Rank {
			rows = append(rows, matrix*o.Rank+r)
			prototypeOf = append(prototypeOf, j)
		}
	}
	z = o.omega.TimesT(o.x).TakeRows(rows)
	v = o.omega.TakeRows(rows).Mul(o.w.TakeRows(prototypeOf)).RowSums()
	return z, v, func(stack op.Expr) op.Expr { return stack.AddRows(prototypeOf, len(o.MatrixOf)) }
}

// sampleSums is the row of Σ weight·f over the features of each sample.
func sampleSums(weight, f op.Expr) op.Expr {
	return weight.Broadcast(op.Shape{Rows: 1, Cols: f.Shape().Cols}).TimesT(f)
}
