// Package report draws a model, a study or an external test: as one HTML page that works offline, and as SVG and PDF
// figures for a paper.
package report

import (
	"cmp"
	"context"
	"io"
	"os"
	"path/filepath"

	"github.com/lvqgpu/lvqgpu/engine"
	"github.com/lvqgpu/lvqgpu/engine/data"
	"github.com/lvqgpu/lvqgpu/engine/report/internal/figure"
	"github.com/lvqgpu/lvqgpu/engine/report/internal/scores"
	"github.com/lvqgpu/lvqgpu/internal/output"
)

// Report is what a page shows. All of its text is plain, never markup.
type Report struct {
	Title, Summary string
	// Warning and Headline stand out above the Summary: what spoils the figures, and which of them to quote.
	Warning, Headline string
	// Facts are the few numbers at the top.
	Facts    []Fact
	Sections []Section
	// Force lets SaveFigures replace files that are not figures of a report.
	Force bool

	// axisTitle is what the spectral axis has been named.
	axisTitle string
}

// Fact is a value and what it is.
type Fact struct{ Name, Value string }

// Section is a Title and what stands under it, in this order: Text, Command, Figures, Tables and References.
type Section = scores.Section

// Table has a Title, a Caption, a Header, and Rows as long as that.
type Table = scores.Table

// Model writes the page of a model. The samples of d, which may be nil, are drawn on its map.
func Model(ctx context.Context, w io.Writer, m *engine.Model, d *data.Dataset) error {
	r, err := OfModel(ctx, m, d)
	if err != nil {
		return err
	}
	return r.WriteHTML(w)
}

// Figures gives those of all sections.
func (r *Report) Figures() (figures []figure.Figure) {
	for _, s := range r.Sections {
		figures = append(figures, s.Figures...)
	}
	return figures
}

// NameAxis gives the spectral axis a title, such as "m/z", in every figure that has it.
func (r *Report) NameAxis(title string) {
	before := cmp.Or(r.axisTitle, spectralAxis)
	r.axisTitle = figure.Short(title, 60)
	for _, s := range r.Sections {
		for i := range s.Figures {
			for _, axis := range []*figure.Axis{&s.Figures[i].X, &s.Figures[i].Y} {
				if axis.Title == before {
					axis.Title = r.axisTitle
				}
			}
		}
	}
}

// nameAxisOf takes the title from a model, which may be nil or not know it.
func (r *Report) nameAxisOf(m *engine.Model) {
	if m != nil && m.Units.AxisTitle() != "" {
		r.NameAxis(m.Units.AxisTitle())
	}
}

// SaveFigures writes NAME.svg and NAME.pdf of each figure into a folder, which it makes if need be. It
// writes none if one would replace a file that is to be kept, or one that is not such a figure.
func (r *Report) SaveFigures(dir string, keep ...string) error {
	if err := os.MkdirAll(dir, 0o777); err != nil {
		return err
	}
	guard := output.Guard{Inputs: keep, Force: r.Force}
	for _, f := range r.Figures() {
		stem := filepath.Join(dir, f.Name)
		if err := cmp.Or(guard.Check(stem+".svg", figure.SVG), guard.Check(stem+".pdf", figure.PDF)); err != nil {
			return err
		}
	}
	for _, f := range r.Figures() {
		stem := filepath.Join(dir, f.Name)
		if err := cmp.Or(output.Write(stem+".svg", f.WriteSVG), output.Write(stem+".pdf", f.WritePDF)); err != nil {
			return err
		}
	}
	return nil
}

// add appends a section, unless it is empty.
func (r *Report) add(s Section) {
	if s.Text+s.Command != "" || len(s.Figures)+len(s.Tables) > 0 {
		r.Sections = append(r.Sections, s)
	}
}
