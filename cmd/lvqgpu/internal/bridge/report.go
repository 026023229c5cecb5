package bridge

import (
	"bytes"
	"io"

	"github.com/lvqgpu/lvqgpu/engine/data"
	"github.com/lvqgpu/lvqgpu/engine/report"
)

// report draws a model, with the samples if there are any.
func (c *call) report() error {
	var o struct{ AxisTitle string }
	if err := c.Options.fill(&o); err != nil {
		return err
	}
	m, err := c.model()
	if err != nil {
		return err
	}
	var d *data.Dataset
	if c.array("X").Shape != nil {
		if d, err = c.samples(); err != nil {
			return err
		}
	}
	r, err := report.OfModel(c.ctx, m, d)
	if err != nil {
		return err
	}
	if o.AxisTitle != "" {
		r.NameAxis(o.AxisTitle)
	}
	var page bytes.Buffer
	err = r.WriteHTML(&page)
	c.give(vector("page", page.Bytes()))
	return err
}

func (c *call) savePage() error {
	return c.guard().Write(c.Path, c.server.PageKind, func(w io.Writer) error {
		_, err := w.Write(c.array("page").bytes)
		return err
	})
}
