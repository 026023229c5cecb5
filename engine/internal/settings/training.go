package settings

import (
	"cmp"
	"math"

	"github.com/lvqgpu/lvqgpu/engine/prep"
	"github.com/lvqgpu/lvqgpu/graph"
)

// The precisions of training. Where none is asked for, it is the least that the distance allows.
const (
	Float32 = "float32"
	Float64 = "float64"
)

// Training gives what a resolved Config stands for on so many training samples, with so many prototypes in each
// class. The features and the rank are left to fill in, since they depend on the coordinates.
func (c Config) Training(plan prep.Plan, samples int, prototypes []int, precision string) graph.Training {
	m := graph.Model{
		Cost:           c.Cost(),
		Activation:     cmp.Or(graph.Activation(c.Activation), graph.Identity),
		Distance:       c.NamedDistance().For(c.Order(), plan.SumsToOne()),
		Metric:         c.Metric(),
		Penalty:        c.LogDet > 0,
		Anchored:       c.Anchor > 0,
		LearnVariances: c.LearnsVariances(),
		Costed:         c.CostMatrix != "" && c.Cost().Activated,
	}
	if m.Distance.Order != nil {
		m.Order = c.Order()
	}
	m.Float64 = precision == Float64 || precision == "" && m.Distance.NeedsFloat64(m.Order)
	m.Classes, m.MatrixOf = c.layOutPrototypes(prototypes)

	t := graph.Training{Model: m, Optimizer: c.optimizer(), Batch: min(c.BatchSize, samples), Decays: c.LRDecay > 0}
	if t.Optimizer != graph.SGD {
		return t
	}
	if t.Batch == samples {
		t.Batch = 0
	}
	switch {
	case c.LR > 0:
	case !m.Cost.RuleOnly:
		t.Optimizer = graph.ScaledSGD
	case c.BatchSize == 0:
		t.Optimizer = graph.Pocket
	}
	return t
}

// layOutPrototypes gives each prototype's class, and its local matrix if there are such.
func (c Config) layOutPrototypes(prototypes []int) (classes, matrixOf []int) {
	for class, count := range prototypes {
		for k := range count {
			classes = append(classes, class)
			matrix := 0
			if last := len(matrixOf) - 1; last >= 0 {
				matrix = matrixOf[last]
				if k == 0 || !c.SharesMatrices() {
					matrix++
				}
			}
			matrixOf = append(matrixOf, matrix)
		}
	}
	if c.Metric() != graph.LocalMatrices {
		return classes, nil
	}
	return classes, matrixOf
}

// DataSize is the size of a run's training samples.
type DataSize struct{ Samples, Features, Rank, Classes int }

// RankFor gives the rows of each of a model's matrices. By default that is the data's rank while a step
// stays cheap, and else few enough for time and memory to be linear in samples and features.
func (c Config) RankFor(m graph.Model, data DataSize) int {
	if c.OmegaInit == Given {
		return c.Rank
	}
	if c.Rank > 0 {
		return min(c.Rank, data.Rank)
	}
	if !m.SharesRemainder() && data.Samples <= data.Features {
		// Such matrices are saved whole, and more rows would give the samples away.
		data.Rank = min(data.Rank, max(data.Samples/3/max(m.Matrices(), 1), m.Distance.LeastRank()))
	}
	if matrices := m.Matrices(); matrices > 1 {
		return min(data.Rank, max(512/matrices, 4), 32)
	}
	const affordable = 1 << 28 // multiplications in a product with Ω
	if data.Samples*data.Rank*data.Rank <= affordable {
		return data.Rank
	}
	return min(data.Rank, max(data.Classes, 32), 128)
}

// Rate gives a parameter's learning rate, for so many training samples that were multiplied by gain.
func (c Config) Rate(t graph.Training, parameter string, samples int, gain float64) float64 {
	share := 1.0 // a mini-batch's gradient is a mean too, so an epoch has the more effect the more steps
	if t.Batch > 0 {
		share = float64(t.Batch) / float64(samples)
	}
	switch {
	case t.Cost.RuleOnly:
		return cmp.Or(c.LR, 0.05*float64(len(t.Classes))*share)
	case t.Optimizer == graph.ScaledSGD:
		return 0.1 * share
	case t.Optimizer == graph.Adam:
		return cmp.Or(c.LR, 0.02*math.Sqrt(share))
	case t.Optimizer == graph.Waypoint:
		return cmp.Or(c.LR, 0.1)
	case parameter == graph.Prototypes:
		return c.LR * gain * gain
	}
	return c.LR
}

// LogPriors gives ln P(j) for prototypes of the given classes, from each class's samples and their weight.
func (c Config) LogPriors(classes, counts []int, weights []float64) []float64 {
	priors, prototypes := make([]float64, len(classes)), make([]float64, len(counts))
	for _, class := range classes {
		prototypes[class]++
	}
	for j, class := range classes {
		if c.Priors == byClasses {
			priors[j] = math.Log(weights[class] * float64(counts[class]) / prototypes[class])
		} else {
			priors[j] = -math.Log(float64(len(classes)))
		}
	}
	return priors
}
