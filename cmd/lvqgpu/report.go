package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/lvqgpu/lvqgpu/cmd/lvqgpu/internal/results"
	"github.com/lvqgpu/lvqgpu/engine"
	"github.com/lvqgpu/lvqgpu/engine/data"
	"github.com/lvqgpu/lvqgpu/engine/report"
	"github.com/lvqgpu/lvqgpu/engine/study"
	"github.com/lvqgpu/lvqgpu/internal/usage"
)

func reportCommand() *cobra.Command {
	c := &cobra.Command{
		Use:   "report DATA|MODEL|DIR [DATA]",
		Short: "Draw data, a model or a study, as one HTML page or as figures for a paper",
		Example: `  lvqgpu report data.csv --preprocess snv -o data.html
  lvqgpu report model.lvq --data data.csv -o model.html
  lvqgpu report model.lvq --data new.csv --sample patient-7 -o patient-7.html
  lvqgpu report results -o study.html --figures figures`,
		Args: arguments("DATA|MODEL|DIR", "[DATA]"),
	}
	page := c.Flags().StringP("output", "o", "", "the HTML `file` to write")
	figures := c.Flags().String("figures", "", "`folder` to write each figure to, as SVG and PDF")
	samples := c.Flags().String("data", "", "`file` of samples to draw on the model's map; the same as DATA")
	sample := c.Flags().String("sample", "", "`id` of one of the samples, or #N for the Nth, to explain its prediction")
	steps := c.Flags().String("preprocess", "auto", "`steps` after which to draw data alone too, joined by +")
	reading := dataFlags(c)
	forceFlag(c)
	c.RunE = func(c *cobra.Command, args []string) error {
		source := *samples
		if len(args) == 2 {
			source = args[1]
		}
		switch {
		case *page == "" && *figures == "":
			return usage.Mistakef("say what to write: -o FILE.html, --figures DIR, or both")
		case *sample != "" && source == "":
			return usage.Mistakef("--sample needs a model, and the file of that sample: name it with --data")
		case *samples != "" && *samples != source:
			return usage.Mistakef("expected one file of samples, got %s and --data %s", source, *samples)
		}
		s, err := loadSubject(c, args[0], source, *reading)
		if err != nil {
			return err
		}
		if (s.model != nil || s.study != nil) && c.Flags().Changed("preprocess") {
			return usage.Mistakef("--preprocess is for a report of data alone: %s has its own steps", args[0])
		}
		guard := guardOf(c, s.inputs...)
		if *page != "" {
			if err := guard.Check(*page, results.PageKind); err != nil {
				return err
			}
		}
		r, err := s.report(c.Context(), *sample, *steps)
		if err != nil {
			return err
		}
		if reading.AxisTitle != "" {
			r.NameAxis(reading.AxisTitle)
		}
		return writeReport(c, r, guard, *page, *figures)
	}
	return c
}

// subject is what a report is of: samples, a study, a model, or a study and the model that it saved.
type subject struct {
	study *study.Result
	model *engine.Model
	// samples may be nil.
	samples *data.Dataset
	// inputs are the files that no output may replace.
	inputs []string
}

// loadSubject reads a model's file or a study's folder, and the samples of source unless that is empty. Without
// those, any other path is samples.
func loadSubject(c *cobra.Command, path, source string, reading data.Options) (s subject, err error) {
	if info, statErr := os.Stat(path); statErr == nil && info.IsDir() {
		s.study, err = study.Load(path)
		if errors.Is(err, study.ErrNoStudy) && source == "" {
			s, err = loadSamples(c, path, reading)
			if err != nil {
				return s, fmt.Errorf("%s holds no study, and as samples: %w", path, err)
			}
			return s, nil
		}
		if err != nil {
			return s, err
		}
		s.inputs = append(studyFiles(path), s.study.Data.Source)
		s.model, err = report.SavedModel(path, s.study)
		if err != nil && source == "" {
			notice(c.ErrOrStderr(), usage.Sprintf(asFlag, "the report leaves the model out: %v", err))
			return s, nil
		}
	} else if source == "" && !namesModel(path) {
		return loadSamples(c, path, reading)
	} else {
		s.inputs = []string{path}
		s.model, err = engine.Load(path)
	}
	if err != nil || source == "" {
		return s, err
	}
	if s.model == nil {
		return s, fmt.Errorf("the study in %s saved no model to draw %s with", path, source)
	}
	reading.Unlabelled = true
	if s.samples, err = read(c, source, s.model.ReadOptions(reading)); err != nil {
		return s, err
	}
	s.inputs = slices.Concat(s.samples.Files, s.inputs)
	return s, nil
}

// namesModel also holds for a model that is missing or damaged, so that the error is about that.
func namesModel(path string) bool { return engine.IsModel(path) || strings.HasSuffix(path, ".lvq") }

func loadSamples(c *cobra.Command, source string, reading data.Options) (subject, error) {
	reading.Unlabelled = true
	d, err := read(c, source, reading)
	if err != nil {
		return subject{}, err
	}
	return subject{samples: d, inputs: d.Files}, nil
}

func (s subject) report(ctx context.Context, sample, steps string) (*report.Report, error) {
	if s.model == nil && s.study == nil {
		return report.OfData(ctx, s.samples, steps)
	}
	if sample != "" {
		return report.OfSample(ctx, s.model, s.samples, sample)
	}
	if s.study != nil {
		return report.OfStudy(ctx, s.study, s.model, s.samples)
	}
	return report.OfModel(ctx, s.model, s.samples)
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
