package model

import (
	"errors"
	"fmt"
	"slices"

	"github.com/lvqgpu/lvqgpu/engine/prep"
	"github.com/lvqgpu/lvqgpu/graph"
)

// Check tells whether all parts fit each other. A model that passes can be used without further tests.
func (m *Model) Check() error {
	if _, err := m.Config.Resolve(); err != nil {
		return errors.New(err.Error()) // not the user's mistake
	}
	// Each test relies on those before it.
	for _, part := range []struct {
		name string
		fits func() bool
	}{
		{"settings", m.settingsFit},
		{"input", m.inputFits},
		{"classes", m.classesFit},
		{"local matrices", m.localMatricesFit},
		{"cut", m.cutFits},
		{"omega", m.rankFits},
		{"standardisation", m.standardisationFits},
		{"whitening", m.whiteningFits},
		{"importance", m.importanceFits},
		{"bands", m.bandsFit},
	} {
		if !part.fits() {
			return misfit(part.name)
		}
	}
	return m.checkArrays()
}

func misfit(part string) error { return fmt.Errorf("the entry for its %s does not fit the rest", part) }

// checkArrays compares the arrays with those that the structure declares.
func (m *Model) checkArrays() error {
	declared := m.declared()
	for _, want := range declared {
		got := m.Arrays[want.Name]
		if got.Rows != want.Shape.Rows || got.Cols != want.Shape.Cols {
			return misfit(want.Name)
		}
		if want.Positive && slices.Min(m.Values(want.Name)) <= 0 {
			return misfit(want.Name)
		}
	}
	for name := range m.Arrays {
		if !slices.ContainsFunc(declared, func(a graph.Array) bool { return a.Name == name }) {
			return misfit(name)
		}
	}
	if !m.limitsFit() {
		return misfit("verdicts")
	}
	return nil
}

func (m *Model) settingsFit() bool {
	named, order := m.Config.NamedDistance(), m.Config.Order()
	if m.Config.Model == "" || m.Config.Distance == "" || named.Order != nil && order <= 0 {
		return false
	}
	return m.Distance == named.For(order, true) || m.Distance == named.For(order, false)
}

func within(numbers []int, limit int) bool {
	return len(numbers) > 0 && slices.Min(numbers) >= 0 && slices.Max(numbers) < limit
}

func (m *Model) classesFit() bool {
	count, classes := len(m.Classes), m.PrototypeClasses
	_, err := m.Config.Costs(m.Classes)
	return err == nil && len(m.Counts) == count && within([]int{m.Positive}, count) &&
		within(classes, count) && (count == 1 || slices.Min(classes) < slices.Max(classes))
}

func (m *Model) localMatricesFit() bool {
	if m.Config.Metric() != graph.LocalMatrices {
		return m.MatrixOf == nil
	}
	return len(m.MatrixOf) == len(m.PrototypeClasses) && within(m.MatrixOf, len(m.PrototypeClasses))
}

func (m *Model) rankFits() bool {
	const mostRows = 1 << 24 // of all prototypes' matrices
	s := m.Structure()
	return !s.Metric.HasMatrix() || s.Rank >= 1 && s.Rank <= s.Features && s.Rank*len(s.Classes) < mostRows
}

// byColumn reports whether the values are there exactly if they are wanted, and then one for each column.
func (m *Model) byColumn(values []float64, wanted bool) bool {
	if wanted {
		return len(values) == m.Columns.Count
	}
	return values == nil
}

func (m *Model) plan() prep.Plan {
	plan, _ := prep.Parse(m.Config.Preprocess)
	return plan
}

func (m *Model) standardisationFits() bool {
	return m.byColumn(m.Scaling.Scale, m.plan().ZScore) && m.byColumn(m.Scaling.Mean, m.Geometry().Centred) &&
		m.byColumn(m.Scaling.Limit, m.Scaling.Limit != nil && m.plan().ZScore)
}

func (m *Model) whiteningFits() bool {
	w := m.Scaling.Whitening
	if !m.plan().Whiten || m.Structure().Metric.HasMatrix() {
		return w.Map.Rows == 0 && w.Basis.Rows == 0
	}
	if w.Basis.Rows == 0 {
		return w.Map.Rows == m.Columns.Count && w.Map.Cols == m.Columns.Count
	}
	return w.Rest != 0 && w.Basis.Cols == m.Columns.Count && w.Map.Rows == w.Basis.Rows && w.Map.Cols == w.Basis.Rows
}

func (m *Model) importanceFits() bool {
	return m.byColumn(m.Deviations, m.WeighsFeatures()) && m.byColumn(m.Importance, m.WeighsFeatures())
}
