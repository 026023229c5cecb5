package bridge

import (
	"errors"
	"slices"

	"github.com/lvqgpu/lvqgpu/cmd/lvqgpu/internal/results"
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
	if err := results.CheckStudyReport(c.guard(), spec.Dir); err != nil {
		return err
	}
	r, err := study.Run(c.ctx, d, spec, o)
	if err != nil {
		return err
	}
	c.values["summary"] = c.server.Summarise(r, kept, c.notice)
	if !slices.ContainsFunc(r.Configs, func(cell study.Cell) bool { return cell.Failed < cell.Runs }) {
		return errors.New("every run failed; the first: " + r.Configs[0].Failure)
	}
	brief := r.Brief()
	c.values["results"], c.values["headline"] = brief, brief.Headline()
	return results.WriteStudyReport(c.ctx, c.guard(), r, d, spec.Dir)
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
