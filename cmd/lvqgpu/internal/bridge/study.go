package bridge

import (
	"errors"
	"os"
	"path/filepath"
	"slices"

	"github.com/lvqgpu/lvqgpu/engine/data"
	"github.com/lvqgpu/lvqgpu/engine/report"
	"github.com/lvqgpu/lvqgpu/engine/study"
)

// study fills the folder of the option output as the command does, or else the scratch folder in Path. Python
// reads the tables from there.
func (c *call) study() error {
	spec, err := c.spec()
	if err != nil {
		return err
	}
	o, err := c.compute()
	if err != nil {
		return err
	}
	d, err := c.samples()
	if err != nil {
		return err
	}
	kept := spec.Dir
	if kept == "" {
		spec.Dir = c.Path
	}
	if info, err := os.Stat(spec.Dir); err == nil && info.IsDir() {
		if err := c.guard().Check(filepath.Join(spec.Dir, study.ReportFile), c.server.PageKind); err != nil {
			return err
		}
	}
	r, err := study.Run(c.ctx, d, spec, o)
	if err != nil {
		return err
	}
	c.values["summary"] = c.server.Summarise(r, kept, c.notice)
	if !slices.ContainsFunc(r.Configs, func(cell study.Cell) bool { return cell.Failed < cell.Runs }) {
		return errors.New("every run failed; the first: " + r.Configs[0].Failure)
	}
	c.values["results"], c.values["headline"] = r.Brief(), brief(r.Headline())
	return c.writeReport(r, d, spec.Dir)
}

func (c *call) spec() (spec study.Spec, err error) {
	spec.Force = c.Force
	if err := c.Options.fill(&spec); err != nil {
		return spec, err
	}
	if spec.Settings, err = c.Settings.Configs(); err != nil {
		return spec, err
	}
	return spec, spec.Check()
}

func brief(o *study.Outcome) study.Outcome {
	short := *o
	short.PerSplit, short.Details = nil, study.Details{}
	return short
}

func (c *call) writeReport(r *study.Result, d *data.Dataset, dir string) error {
	m, err := report.SavedModel(dir, r)
	if err != nil {
		return err
	}
	page, err := report.OfStudy(c.ctx, r, m, d)
	if err != nil {
		return err
	}
	return c.guard().Write(filepath.Join(dir, study.ReportFile), c.server.PageKind, page.WriteHTML)
}
