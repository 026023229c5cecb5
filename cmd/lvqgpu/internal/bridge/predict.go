package bridge

import (
	"errors"
	"math"
	"time"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/gonum/stat"

	"github.com/lvqgpu/lvqgpu/engine"
	"github.com/lvqgpu/lvqgpu/internal/usage"
)

func (c *call) predict() error {
	var o engine.PredictOptions
	if err := c.Options.fill(&o); err != nil {
		return err
	}
	m, d, err := c.modelAndSamples()
	if err != nil {
		return err
	}
	began := time.Now()
	p, err := m.Predict(c.ctx, d, o)
	c.engineTime = time.Since(began)
	if err != nil {
		return err
	}
	reasons := make([]string, len(p.Reasons))
	for i, reason := range p.Reasons {
		if reason != nil {
			reasons[i] = usage.Spell(c.spell, reason)
		}
	}
	c.values["verdicts"], c.values["reasons"] = p.Verdicts, reasons
	c.describeSpecimens(p.Specimens)
	c.give(
		integers("classes", p.Classes), integers("likeliest", p.Likeliest), vector("margins", p.Margins),
		matrix("scores", p.Scores), matrix("probabilities", p.Probabilities), vector("typicality", p.Typicality),
		integers("prototypes", p.Prototypes), vector("distances", p.Distances),
	)
	return nil
}

func (c *call) describeSpecimens(specimens []engine.Specimen) {
	var firsts, replicates, pooled, agreeing []int
	for _, s := range specimens {
		firsts, replicates = append(firsts, s.Rows[0]), append(replicates, len(s.Rows))
		pooled, agreeing = append(pooled, s.Pooled), append(agreeing, s.Agreeing)
	}
	c.give(
		integers("first_rows", firsts), integers("replicates", replicates), integers("pooled", pooled),
		integers("agreeing", agreeing),
	)
}

// project draws the samples' map, whose origin and later axes depend on all of them.
func (c *call) project() error {
	var o struct{ Dims int }
	if err := c.Options.fill(&o); err != nil {
		return err
	}
	if o.Dims < 1 {
		return usage.Mistakef("{dims}: expected 1 or more, got %d", o.Dims)
	}
	m, d, err := c.modelAndSamples()
	if err != nil {
		return err
	}
	p, err := m.Project(c.ctx, d, o.Dims)
	if err != nil {
		return err
	}
	c.give(matrix("samples", p.Samples), matrix("prototypes", p.Prototypes), vector("shares", p.Shares))
	return nil
}

// axes counts those of a model's map that its prototypes can span.
func axes(m *engine.Model) int {
	n := min(m.Prototypes.Rows-1, m.Columns.Count)
	if m.Omega.Rows > 0 {
		n = min(n, m.Omega.Rows)
	}
	return n
}

// transform gives the part of the map that depends on the model alone: the prototypes' own axes, about their mean.
func (c *call) transform() error {
	m, d, err := c.modelAndSamples()
	if err != nil {
		return err
	}
	if axes(m) == 0 {
		return errors.New("a model of one prototype has no axes to transform to")
	}
	p, err := m.Project(c.ctx, d, axes(m))
	if err != nil {
		return err
	}
	placed := engine.Matrix{Rows: p.Samples.Rows, Cols: axes(m), Data: make([]float64, p.Samples.Rows*axes(m))}
	var negligible float64
	for axis := range min(placed.Cols, p.Samples.Cols) {
		prototypes := mat.Col(nil, axis, p.Prototypes)
		centre := stat.Mean(prototypes, nil)
		floats.AddConst(-centre, prototypes)
		if axis == 0 {
			negligible = 1e-6 * floats.Norm(prototypes, math.Inf(1))
		}
		sign := direction(prototypes, negligible)
		for i := range placed.Rows {
			placed.Row(i)[axis] = sign * (p.Samples.At(i, axis) - centre)
		}
	}
	c.give(matrix("samples", placed))
	return nil
}

// direction gives the sign that puts the first prototype that is off the centre below it. It is 0 if none is:
// they then span fewer axes, and this one is the samples' own.
func direction(prototypes []float64, negligible float64) float64 {
	for _, at := range prototypes {
		if math.Abs(at) > negligible {
			return -math.Copysign(1, at)
		}
	}
	return 0
}
