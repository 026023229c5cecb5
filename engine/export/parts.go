package export

import (
	"slices"
	"strconv"

	"gonum.org/v1/gonum/mat"

	"github.com/lvqgpu/lvqgpu/engine"
	"github.com/lvqgpu/lvqgpu/engine/data"
	"github.com/lvqgpu/lvqgpu/internal/dense"
)

// part is something to export, both as arrays and as a table whose rows are text followed by numbers.
type part struct {
	arrays []array
	header []string
	rows   int
	row    func(i int) ([]string, []float64)
}

type array struct {
	name   string
	values any
}

func featureNames(m *engine.Model) []string {
	names := make([]string, m.Columns.Count)
	for j := range names {
		names[j] = m.FeatureName(j)
	}
	return names
}

func int64s(values []int) []int64 {
	wide := make([]int64, len(values))
	for i, v := range values {
		wide[i] = int64(v)
	}
	return wide
}

// legend gives the arrays that say what the rows and columns of the others are.
func legend(m *engine.Model) []array {
	arrays := []array{
		{"classes", m.Classes}, {"features", featureNames(m)}, {"prototype_classes", int64s(m.PrototypeClasses)},
	}
	if m.Columns.Axis != nil {
		arrays = append(arrays, array{"axis", m.Columns.Axis})
	}
	if m.MatrixOf != nil {
		arrays = append(arrays, array{"matrix_of", int64s(m.MatrixOf)})
	}
	return arrays
}

func prototypes(m *engine.Model) part {
	return part{
		arrays: []array{{"prototypes", engine.Dense(m.Prototypes)}},
		header: append([]string{"class"}, featureNames(m)...),
		rows:   m.Prototypes.Rows,
		row: func(i int) ([]string, []float64) {
			return []string{m.Classes[m.PrototypeClasses[i]]}, m.Prototypes.Row(i)
		},
	}
}

func relevances(m *engine.Model, weights []float64) part {
	p := part{arrays: []array{{"relevances", weights}}, header: []string{"feature", "relevance"}, rows: len(weights)}
	if m.Importance != nil {
		p.arrays = append(p.arrays, array{"importance", m.Importance})
		p.header = append(p.header, "importance")
	}
	p.row = func(j int) ([]string, []float64) {
		numbers := []float64{weights[j]}
		if m.Importance != nil {
			numbers = append(numbers, m.Importance[j])
		}
		return []string{m.FeatureName(j)}, numbers
	}
	return p
}

func eigenvalues(m *engine.Model) part {
	values := m.Eigenvalues()
	return part{
		arrays: []array{{"eigenvalues", values}},
		header: []string{"number", "eigenvalue"},
		rows:   len(values),
		row:    func(i int) ([]string, []float64) { return []string{strconv.Itoa(i + 1)}, values[i : i+1] },
	}
}

var bandHeader = []string{
	"feature", "higher", "lower", "from", "to", "alone", "recurrence", "peak", "effect", "p", "supported",
}

// bands gives a row for each, the best first. As arrays they are the table's columns.
func bands(m *engine.Model) part {
	p := part{header: bandHeader, rows: len(m.Bands)}
	p.row = func(i int) ([]string, []float64) {
		b, supported := m.Bands[i], 0.0
		if b.Supported {
			supported = 1
		}
		return []string{b.Feature, b.Higher, b.Lower},
			[]float64{b.From, b.To, b.Alone, b.Recurrence, b.Peak, b.Effect, b.P, supported}
	}
	for column, name := range p.header {
		var texts []string
		var numbers []float64
		for i := range p.rows {
			if ofText, ofNumbers := p.row(i); column < len(ofText) {
				texts = append(texts, ofText[column])
			} else {
				numbers = append(numbers, ofNumbers[column-len(ofText)])
			}
		}
		if texts != nil {
			p.arrays = append(p.arrays, array{"band_" + name, texts})
		} else {
			p.arrays = append(p.arrays, array{"band_" + name, numbers})
		}
	}
	return p
}

// matrices gives Ω, or the stack of local ones. In a table a local one's rows name its number and class.
func matrices(m *engine.Model, name string, omega dense.Matrix) part {
	values := mat.NewDense(omega.Rows, omega.Cols, dense.Values(omega))
	p := part{arrays: []array{{name, values}}, header: featureNames(m), rows: omega.Rows}
	if m.MatrixOf != nil {
		p.header = append([]string{"matrix", "class"}, p.header...)
	}
	rank := m.Rank()
	p.row = func(i int) ([]string, []float64) {
		if m.MatrixOf == nil {
			return nil, omega.Row(i)
		}
		class := ""
		if owner := slices.Index(m.MatrixOf, i/rank); owner >= 0 {
			class = m.Classes[m.PrototypeClasses[owner]]
		}
		return []string{strconv.Itoa(i/rank + 1), class}, omega.Row(i)
	}
	return p
}

func projection(m *engine.Model, d *data.Dataset, mapped *engine.Projection) part {
	samples := mapped.Samples.Rows
	p := part{
		arrays: []array{
			{"projection", engine.Dense(mapped.Samples)}, {"projected_prototypes", engine.Dense(mapped.Prototypes)},
			{"projection_shares", mapped.Shares},
		},
		header: []string{"kind", "id", "class"},
		rows:   samples + mapped.Prototypes.Rows,
	}
	if d.IDs != nil {
		p.arrays = append(p.arrays, array{"ids", d.IDs})
	}
	if d.Labels != nil {
		p.arrays = append(p.arrays, array{"labels", d.Labels})
	}
	for k := range mapped.Shares {
		p.header = append(p.header, "axis_"+strconv.Itoa(k+1))
	}
	p.row = func(i int) ([]string, []float64) {
		if j := i - samples; j >= 0 {
			return []string{"prototype", strconv.Itoa(j + 1), m.Classes[m.PrototypeClasses[j]]}, mapped.Prototypes.Row(j)
		}
		id, class := strconv.Itoa(i+1), ""
		if d.IDs != nil {
			id = d.IDs[i]
		}
		if d.Labels != nil {
			class = d.Labels[i]
		}
		return []string{"sample", id, class}, mapped.Samples.Row(i)
	}
	return p
}
