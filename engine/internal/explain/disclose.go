package explain

import (
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/lvqgpu/lvqgpu/engine/internal/model"
	"github.com/lvqgpu/lvqgpu/engine/internal/space"
	"github.com/lvqgpu/lvqgpu/internal/dense"
	"github.com/lvqgpu/lvqgpu/internal/usage"
)

// Disclosure says how a model that was not meant to still gives training rows away. The groups are
// nil, or name each sample's specimen.
func (t TrainingRows) Disclosure(m *model.Model, classOf []int, groups []string) (_ usage.Text, found bool, _ error) {
	switch lone := t.loneClass(m, classOf, groups); {
	case m.KeepMetric:
		return usage.Text{}, false, nil
	case m.SpansRows():
		return usage.Textf("the model holds %d combinations of its %d training rows, since %v",
			m.Combinations(), m.TrainingRows(), whySpanning(m)), true, nil
	case lone >= 0:
		return usage.Textf("the class %q has one specimen, and its prototype is nearly that", m.Classes[lone]), true, nil
	}
	count, err := t.singledOut(m)
	return usage.Textf("%d of the %d training rows can nearly be worked out from the model", count, len(t.Rows)),
		count > 0, err
}

func whySpanning(m *model.Model) usage.Text {
	switch {
	case m.Config.LearnsVariances() && m.Scaling.Whitens():
		return usage.Textf("{variances} learnt needs the whole whitening")
	case m.Config.Rank > 0 && !m.Structure().SharesRemainder():
		return usage.Textf("{rank} is high")
	}
	return usage.Textf("it has few rows for each prototype")
}

// loneClass gives the first class that has one training row, or those of one group. It is -1 if there is none.
func (t TrainingRows) loneClass(m *model.Model, classOf []int, groups []string) int {
	first, lone := make([]int, len(m.Classes)), make([]bool, len(m.Classes))
	met := make([]bool, len(m.Classes))
	for _, row := range t.Rows {
		switch class := classOf[row]; {
		case !met[class]:
			first[class], lone[class], met[class] = row, true, true
		case groups == nil || groups[row] == "" || groups[row] != groups[first[class]]:
			lone[class] = false
		}
	}
	return slices.Index(lone, true)
}

// singledOut counts the rows that the prototypes and Ω fit far better than they fit the typical row. Training
// may draw either onto a single row.
func (t TrainingRows) singledOut(m *model.Model) (count int, err error) {
	n, stored := m.Columns.Count, dense.Clone(m.Prototypes())
	if !m.HasFewRows() || 2*m.Combinations() > n {
		return 0, nil
	}
	for k := range stored.Rows {
		space.Standardize(stored.Row(k), m.Scaling.Mean, m.Scaling.Scale)
	}
	basis := dense.Orthonormal(dense.Of(slices.Concat(stored.Data, dense.Values(m.Omega())), n), n)
	samples, z := m.Geometry().Admit(t.Samples), make([]float64, n)
	residuals, shares := make([]float64, len(t.Rows)), make([]float64, len(t.Rows))
	for i, row := range t.Rows {
		if err := samples.Read(z, row); err != nil {
			return 0, err
		}
		space.Standardize(z, m.Scaling.Mean, m.Scaling.Scale)
		whole := floats.Norm(z, 2)
		for k := range basis.Rows {
			floats.AddScaled(z, -floats.Dot(z, basis.Row(k)), basis.Row(k))
		}
		residuals[i] = floats.Norm(z, 2)
		shares[i] = residuals[i] / whole
	}
	// A row near the mean has a small residual in any model, and one far out along the prototypes a small share.
	const farBetter = 0.1
	median := func(values []float64) float64 { return slices.Sorted(slices.Values(values))[len(values)/2] }
	mostResidual, mostShare := farBetter*median(residuals), farBetter*median(shares)
	for i := range residuals {
		if residuals[i] < mostResidual && shares[i] < mostShare {
			count++
		}
	}
	return count, nil
}
