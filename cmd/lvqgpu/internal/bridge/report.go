package bridge

import (
	"bytes"
	"io"

	"github.com/lvqgpu/lvqgpu/cmd/lvqgpu/internal/results"
	"github.com/lvqgpu/lvqgpu/engine"
	"github.com/lvqgpu/lvqgpu/engine/data"
	"github.com/lvqgpu/lvqgpu/engine/report"
	"github.com/lvqgpu/lvqgpu/internal/usage"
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
	return c.givePage(r)
}

// evaluate scores a model on labelled samples, and draws that.
func (c *call) evaluate() error {
	var o engine.PredictOptions
	if err := c.Options.fill(&o); err != nil {
		return err
	}
	m, d, err := c.modelAndSamples()
	if err != nil {
		return err
	}
	e, err := m.Evaluate(c.ctx, d, o)
	if err != nil {
		return err
	}
	if len(e.Reasons) > 0 {
		c.notice(usage.LeftOut(e.Reasons).Spell(c.spell))
	}
	if overlap := e.Overlap(); overlap != "" {
		c.notice(overlap + "; test on new samples, or use lvqgpu.study")
	}
	c.values["results"], c.values["summary"] = e, c.server.SummariseTest(e, c.notice)
	r, err := report.OfEvaluation(m, e, d.Source, o)
	if err != nil {
		return err
	}
	return c.givePage(r)
}

func (c *call) givePage(r *report.Report) error {
	var page bytes.Buffer
	err := r.WriteHTML(&page)
	c.give(vector("page", page.Bytes()))
	return err
}

func (c *call) savePage() error {
	return c.guard().Write(c.Path, results.PageKind, func(w io.Writer) error {
		_, err := w.Write(c.array("page").bytes)
		return err
	})
}
