package bridge

import (
	"cmp"
	"slices"

	"gonum.org/v1/gonum/mat"

	"github.com/lvqgpu/lvqgpu/engine"
	"github.com/lvqgpu/lvqgpu/engine/data"
	"github.com/lvqgpu/lvqgpu/internal/dataset"
	"github.com/lvqgpu/lvqgpu/internal/usage"
)

// start gives where a training on d begins: at the request's model, at its arrays, or nil for neither.
func (c *call) start(d *data.Dataset) (*engine.Start, error) {
	if c.array("model").Shape != nil {
		m, err := c.model()
		return &engine.Start{Model: m}, err
	}
	prototypes, errPrototypes := c.startPart("prototypes", d)
	omega, errOmega := c.startPart("omega", d)
	relevances, errRelevances := c.startPart("relevances", d)
	err := cmp.Or(errPrototypes, errOmega, errRelevances)
	if err != nil || prototypes == nil && omega == nil && relevances == nil {
		return nil, err
	}
	start := &engine.Start{Prototypes: prototypes, Classes: c.PrototypeLabels, Omega: omega}
	if relevances != nil {
		start.Relevances = mat.Row(nil, 0, relevances)
	}
	return start, nil
}

// startPart gives one of the request's matrices, or nil, with its columns sorted as those of d have been.
func (c *call) startPart(name string, d *data.Dataset) (mat.Matrix, error) {
	a := c.array(name)
	if len(a.Shape) != 2 || a.Type != "float64" {
		return nil, nil
	}
	m := engine.Matrix{Rows: a.Shape[0], Cols: a.Shape[1], Data: view[float64](a.bytes)}
	rows := dataset.CutRows(m.Data, m.Rows, m.Cols)
	switch order := dataset.AxisOrder(d); {
	case order.Direction == dataset.Falling:
		for _, row := range rows {
			slices.Reverse(row)
		}
	case order.Direction == dataset.Shuffled && len(order.Places) == m.Cols:
		reorder(rows, order.Places)
	case order.Direction == dataset.Shuffled:
		return nil, usage.Mistakef("{from}: the columns of %s are not those of X, so sort both by their axis", name)
	}
	return m, nil
}
