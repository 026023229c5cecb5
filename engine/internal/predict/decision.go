package predict

import (
	"context"
	"math"

	"gonum.org/v1/gonum/floats"

	"github.com/lvqgpu/lvqgpu/engine/internal/model"
	"github.com/lvqgpu/lvqgpu/engine/internal/source"
	"github.com/lvqgpu/lvqgpu/internal/dataset"
	"github.com/lvqgpu/lvqgpu/internal/dense"
)

// Decision is how a sample came to its class, and not to the runner-up.
type Decision struct {
	// Values are the sample's, in the prototypes' units.
	Values []float64
	// Winner and Rival are the nearest prototypes of those two classes.
	Winner, Rival int
	// Lead is how much nearer the Winner is. Score is the class's, which also has the priors.
	Lead, Score float64
	// Parts has how much less the Lead would be if a part of the sample lay half way between the two prototypes.
	// Under one quadratic distance they add up exactly.
	Parts []float64
}

// Decide explains one row, given some parts of the columns. The model needs two classes.
func Decide(
	ctx context.Context, m *model.Model, samples source.Samples, row int, parts []dataset.Span,
) (*Decision, error) {
	p, err := New(m)
	if err != nil {
		return nil, err
	}
	defer p.Release()
	d := &Decision{Values: make([]float64, m.Columns.Count)}
	if err := m.Geometry().Admit(samples).Read(d.Values, row); err != nil {
		return nil, err
	}
	whole, err := p.withDistances(ctx, samples, []int{row})
	if err != nil {
		return nil, err
	}
	class, scores := whole.Classes[0], whole.Scores.Row(0)
	d.Winner, d.Score = whole.Prototypes[0], scores[class]
	scores[class] = math.Inf(-1)
	d.Rival = whole.nearestOf(floats.MaxIdx(scores), whole.toPrototypes.Row(0))
	lead := func(distances []float64) float64 { return distances[d.Rival] - distances[d.Winner] }
	d.Lead = lead(whole.toPrototypes.Row(0))

	winner, rival := m.Prototypes().Row(d.Winner), m.Prototypes().Row(d.Rival)
	undecided := source.Samples{Count: len(parts), Features: len(d.Values), Read: func(dst []float64, part int) error {
		copy(dst, d.Values)
		for j := parts[part][0]; j < parts[part][1]; j++ {
			dst[j] = (winner[j] + rival[j]) / 2
		}
		return nil
	}}
	without, err := p.withDistances(ctx, undecided, source.Every(len(parts)))
	for part := 0; part < len(parts) && err == nil; part++ {
		d.Parts = append(d.Parts, d.Lead-lead(without.toPrototypes.Row(part)))
	}
	return d, err
}

// withDistances predicts rows that must all be usable, and keeps their distances to each prototype.
func (p *Predictor) withDistances(ctx context.Context, samples source.Samples, rows []int) (*Result, error) {
	r := p.newResult(len(rows))
	r.toPrototypes = dense.New(len(rows), len(p.model.PrototypeClasses))
	r.toClasses = dense.New(len(rows), len(p.model.Classes))
	if err := p.predictInto(ctx, r, 1, model.Rows{Samples: samples}, rows, 0); err != nil {
		return nil, err
	}
	return r, r.Check()
}
