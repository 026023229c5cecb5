package main

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"github.com/spf13/cobra"

	"github.com/lvqgpu/lvqgpu/engine"
	"github.com/lvqgpu/lvqgpu/engine/data"
	"github.com/lvqgpu/lvqgpu/engine/report"
	"github.com/lvqgpu/lvqgpu/engine/study"
	"github.com/lvqgpu/lvqgpu/internal/output"
)

func reportCommand() *cobra.Command {
	c := &cobra.Command{
		Use:   "report MODEL|DIR [DATA]",
		Short: "Draw a model or a study, as one HTML page or as figures for a paper",
		Example: `  lvqgpu report model.lvq --data data.csv -o model.html
  lvqgpu report results -o study.html --figures figures`,
		Args: arguments("MODEL|DIR", "[DATA]"),
	}
	page := c.Flags().StringP("output", "o", "", "the HTML `file` to write")
	figures := c.Flags().String("figures", "", "`folder` to write each figure to, as SVG and PDF")
	samples := c.Flags().String("data", "", "`file` of samples to draw on the model's map; the same as DATA")
	axis := c.Flags().String("axis-title", "", "`title` of the spectral axis, such as m/z")
	reading := dataFlags(c)
	c.RunE = func(c *cobra.Command, args []string) error {
		source := *samples
		if len(args) == 2 {
			source = args[1]
		}
		switch {
		case *page == "" && *figures == "":
			return engine.Usagef("say what to write: -o FILE.html, --figures DIR, or both")
		case cmp.Or(*samples, source) != source:
			return engine.Usagef("expected one file of samples, got %s and --data %s", source, *samples)
		}
		r, inputs, err := describe(c, args[0], source, *reading, *page)
		if err != nil {
			return err
		}
		if *axis != "" {
			r.NameAxis(*axis)
		}
		if *figures != "" {
			if err := r.SaveFigures(*figures, inputs...); err != nil {
				return err
			}
			notice(c.ErrOrStderr(), fmt.Sprintf("wrote %d figures to %s, as SVG and PDF", len(r.Figures()), *figures))
		}
		if *page != "" {
			if err := output.Write(*page, r.WriteHTML); err != nil {
				return err
			}
			notice(c.ErrOrStderr(), "wrote "+*page)
		}
		return nil
	}
	return c
}

// describe gives the report of a model or of a study's folder, and the files that no output may replace.
// It refuses a page that is one of them.
func describe(c *cobra.Command, subject, source string, reading data.Options, page string) (r *report.Report, inputs []string, err error) {
	var result *study.Result
	var model *engine.Model
	if info, statErr := os.Stat(subject); statErr != nil || !info.IsDir() {
		inputs = []string{subject}
		model, err = engine.Load(subject)
	} else if result, err = study.Load(subject); err == nil {
		inputs = studyFiles(subject)
		if model, err = report.SavedModel(subject, result); err != nil && source == "" {
			notice(c.ErrOrStderr(), "the report leaves the model out: "+err.Error())
			err = nil
		}
	}
	if err != nil {
		return nil, nil, err
	}
	var d *data.Dataset
	if source != "" {
		if model == nil {
			return nil, nil, fmt.Errorf("the study in %s saved no model to draw %s with", subject, source)
		}
		reading.Unlabelled = true
		if d, err = read(c, source, model.ReadOptions(reading)); err != nil {
			return nil, nil, err
		}
		inputs = append(inputs, d.Files...)
	}
	if result != nil {
		inputs = append(inputs, result.Data.Source)
	}
	if page != "" {
		if err := output.Check(page, inputs...); err != nil {
			return nil, nil, err
		}
	}
	if result != nil {
		r, err = report.OfStudy(c.Context(), result, model, d)
	} else {
		r, err = report.OfModel(c.Context(), model, d)
	}
	return r, inputs, err
}

// studyFiles lists what a study's folder holds, but for pages and figures.
func studyFiles(dir string) (files []string) {
	_ = filepath.WalkDir(dir+string(filepath.Separator), func(path string, _ os.DirEntry, _ error) error {
		if !slices.Contains([]string{".html", ".svg", ".pdf"}, filepath.Ext(path)) {
			files = append(files, path)
		}
		return nil
	})
	return files
}
