package engine

import (
	"errors"
	"fmt"
	"slices"

	"github.com/lvqgpu/lvqgpu/engine/prep"
	"github.com/lvqgpu/lvqgpu/graph"
	"github.com/lvqgpu/lvqgpu/internal/dense"
)

// shape gives the matrices their sizes, and checks that all parts fit each other.
func (m *Model) shape() error {
	if _, err := m.Config.Resolve(); err != nil {
		return errors.New(err.Error()) // not the user's mistake
	}
	n, prototypes, family := m.Columns.Count, len(m.PrototypeClasses), m.Config.family()
	m.Prototypes, m.Omega = dense.Of(m.Prototypes.Data, n), dense.Of(m.Omega.Data, n)
	w := &m.Whitening
	w.Basis = dense.Of(w.Basis.Data, n)
	side := n
	if w.Basis.Rows > 0 {
		side = w.Basis.Rows
	}
	w.Map = dense.Of(w.Map.Data, side)

	within := func(numbers []int, limit int) bool {
		return len(numbers) > 0 && slices.Min(numbers) >= 0 && slices.Max(numbers) < limit
	}
	has := func(values []float64, wanted bool, length int) bool {
		return wanted && len(values) == length || !wanted && values == nil
	}
	euclidean, soft, local := !m.Config.divergence(), family.cost == graph.RSLVQ, family.metric == graph.LocalMatrices
	plan, _ := prep.Parse(m.Config.Preprocess)
	whitens, weighs := plan.Whiten && !m.Config.hasMatrix(), euclidean && family.metric != graph.Plain
	distances := map[string][]string{"renyi": {"renyi", "kl"}, "kl": {"kl", "generalized-kl"}}[m.Config.Distance]
	for _, part := range []struct {
		name string
		fits func() bool
	}{
		{"settings", func() bool {
			return family.cost != "" && m.Distance != "" && (m.Distance == m.Config.Distance || slices.Contains(distances, m.Distance)) &&
				(m.Distance != "renyi" || m.Config.Alpha > 0 && m.Config.Alpha != 1) && (m.Distance != "gamma" || m.Config.Gamma > 0)
		}},
		{"classes", func() bool { return len(m.Counts) == len(m.Classes) && within([]int{m.Positive}, len(m.Classes)) }},
		{"prototypes", func() bool {
			return within(m.PrototypeClasses, len(m.Classes)) && slices.Min(m.PrototypeClasses) < slices.Max(m.PrototypeClasses) &&
				len(m.Prototypes.Data) == prototypes*n && (euclidean || slices.Min(m.Prototypes.Data) > 0)
		}},
		{"local matrices", func() bool {
			return !local && m.MatrixOf == nil || local && len(m.MatrixOf) == prototypes && within(m.MatrixOf, prototypes)
		}},
		{"omega", func() bool {
			return has(m.Omega.Data, m.Config.hasMatrix(), max(m.Rank(), 1)*m.structure().Matrices()*n) && m.Rank() <= n && m.Rank()*prototypes < 1<<24
		}},
		{"standardisation", func() bool { return has(m.Mean, euclidean, n) && has(m.Scale, plan.ZScore, n) }},
		{"whitening", func() bool {
			return has(w.Map.Data, whitens, side*side) && has(w.Basis.Data, whitens && w.Rest != 0 && w.Basis.Rows > 0, side*n)
		}},
		{"relevances", func() bool {
			return has(m.Lambda, family.metric == graph.Diagonal, n) && (m.Lambda == nil || slices.Min(m.Lambda) > 0) &&
				has(m.Deviations, weighs, n) && has(m.Importance, weighs, n)
		}},
		{"variances", func() bool {
			return has(m.LogPriors, soft, prototypes) && has(m.LogVariances, m.Config.Variances == "learnt", prototypes) && soft == (m.Variance > 0)
		}},
	} {
		if !part.fits() {
			return fmt.Errorf("the entry for its %s does not fit the rest", part.name)
		}
	}
	return nil
}
