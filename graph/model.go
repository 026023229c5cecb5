package graph

import (
	"slices"

	"github.com/lvqgpu/lvqgpu/graph/op"
)

// Metric names what a distance learns besides the prototypes.
type Metric string

// The metrics.
const (
	Plain         Metric = "plain"
	Diagonal      Metric = "diagonal"
	GlobalMatrix  Metric = "matrix"
	LocalMatrices Metric = "local"
)

// HasMatrix reports whether the metric learns one Ω or more.
func (m Metric) HasMatrix() bool { return m == GlobalMatrix || m == LocalMatrices }

// Model is the structure of a classifier: all that its graph depends on.
type Model struct {
	Cost       *Cost
	Activation Activation
	Distance   *Distance
	// Order is the value of the Distance's Order, if it has one.
	Order  float64
	Metric Metric
	// Features is N.
	Features int
	// Classes gives each prototype's class.
	Classes []int
	// Rank is the number of rows of a matrix.
	Rank int
	// MatrixOf gives each prototype's local matrix. The matrices are stacked in Omega.
	MatrixOf []int
	// Penalty adds -(η/2) ln det(ΩΩᵀ) to the cost.
	Penalty bool
	// Anchored adds ρ‖Ω - Ω₀‖², averaged over the matrices, to the cost.
	Anchored bool
	// LearnVariances gives each prototype of a mixture a variance of its own.
	LearnVariances bool
	// Costed says that mistakes differ in cost. Training by GLVQ weighs each sample's loss by the RivalCosts, and a
	// prediction with probabilities takes the class with the least expected cost.
	Costed bool
	// NearReference expands divergences around the Reference, for samples that all lie close to it.
	NearReference bool
	// WhitensSamples takes the Samples times the Whitening. With a matrix, that is applied to Ω in each step instead.
	WhitensSamples bool
	// Float64 tells the graph which differences are too small to mean anything.
	Float64 bool
}

// The names of the parameters, which are a run's inputs and its outputs.
const (
	Prototypes   = "prototypes"    // M × N
	Omega        = "omega"         // matrices·Rank × N
	Relevances   = "relevances"    // 1 × N
	LogVariances = "log-variances" // M × 1: ln(σ_j²/σ²)
)

// The names of the other inputs.
const (
	Samples   = "samples"   // P × N, of a set
	Labels    = "labels"    // 1 × P, of a set
	Bias      = "bias"      // 1 × P, of a set: what a prediction takes off the positive class's distance
	Reference = "reference" // 1 × N, shared: a positive spectrum that sums to 1
	Whitening = "whitening" // N × N, shared
	Weights   = "weights"   // 1 × P: they sum to 1 over the training samples, and are 0 elsewhere
	HeldOut   = "held-out"  // 1 × P: they sum to 1 over the test samples, and are 0 elsewhere
	Beta      = "beta"      // the activation's slope; in training, 0 asks for one that suits the data
	Eta       = "eta"       // the penalty's weight
	Rho       = "rho"       // the anchor's weight
	Anchor    = "anchor"    // Ω₀, of Omega's size
	Variance  = "variance"  // a mixture's σ²; in training, 0 asks for one that suits the data
	LogPriors = "priors"    // M × 1: ln P(j)
	Dimension = "dimension" // of the space in which a mixture's Gaussians are normalised
	share     = "share"
)

// The names of the inputs of a model that is Costed.
const (
	// MistakeCosts is C × C: the cost of taking the row's class for the column's.
	MistakeCosts = "mistake-costs"
	// RivalCosts has a row for each prototype, and a column for each class up to the last that has one: the cost of
	// taking that class for the prototype's.
	RivalCosts = "rival-costs"
)

// Matrices gives the number of matrices that are stacked in Omega.
func (m Model) Matrices() int {
	switch m.Metric {
	case GlobalMatrix:
		return 1
	case LocalMatrices:
		return slices.Max(m.MatrixOf) + 1
	}
	return 0
}

// SharesRemainder reports whether what a sample has outside the prototypes' span counts alike for all of
// them, and so can't decide between them.
func (m Model) SharesRemainder() bool {
	return m.Distance.Domain == Real && m.Metric != LocalMatrices && !m.LearnVariances
}

// builder is a model in a graph.
type builder struct {
	Model
	g          *op.Graph
	parameters []Parameter
}

func (m Model) in(g *op.Graph) builder { return builder{m, g, m.Parameters()} }

func (b builder) scalar(name string) op.Expr { return b.g.Input(name, 1, 1) }

func (b builder) perSample(name string) op.Expr { return b.g.Input(name, 1, op.Samples) }

// column is a constant column of whole numbers.
func (b builder) column(numbers []int) op.Expr {
	values := make([]float64, len(numbers))
	for i, n := range numbers {
		values[i] = float64(n)
	}
	return b.g.Column(values...)
}

// point gives each parameter a value, in the order of Model.Parameters.
type point []op.Expr

// inputs is a point of inputs. The empty suffix gives those that a run is loaded with.
func (b builder) inputs(suffix string) point {
	return b.each(func(_ int, p Parameter) op.Expr { return b.g.Input(p.Name+suffix, p.Shape.Rows, p.Shape.Cols) })
}

func (b builder) each(value func(int, Parameter) op.Expr) point {
	values := make(point, len(b.parameters))
	for i, p := range b.parameters {
		values[i] = value(i, p)
	}
	return values
}

// get gives the named parameter, or the zero Expr if the model has none.
func (b builder) get(at point, name string) op.Expr {
	if i := slices.IndexFunc(b.parameters, func(p Parameter) bool { return p.Name == name }); i >= 0 {
		return at[i]
	}
	return op.Expr{}
}

// roundoff is the relative error that a long sum may carry.
func (b builder) roundoff() float64 {
	if b.Float64 {
		return 1e-14
	}
	return 1e-6
}
