package study

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/lvqgpu/lvqgpu/internal/output"
)

// The folder is described in docs/studies.md. Every version must stay readable.
const (
	folderFormat  = "lvqgpu study"
	folderVersion = 2

	manifestFile   = "study.json"
	resultsFile    = "results.json"
	invocationFile = "invocation.json"
	journalFolder  = "journal"
	// ModelFile is the refitted model's name within a study's folder.
	ModelFile = "model.lvq"
	// ReportFile is the name that a study's folder keeps for its report.
	ReportFile = "report.html"
)

// manifest says what study a folder holds. It is all that a merge needs beside the journal.
type manifest struct {
	Format        string `json:"format"`
	FormatVersion int    `json:"format_version"`
	Command       string `json:"command"`
	// SplitsPerUnit is how many splits share a file of the journal.
	SplitsPerUnit int `json:"splits_per_unit"`
	// KeepMetric is that of the options. It decides what the model's file holds.
	KeepMetric bool `json:"keep_metric,omitempty"`
	Design
}

// ErrNoStudy is in the error of Load for a folder that holds none.
var ErrNoStudy = errors.New("it holds no study")

func readManifest(dir string) (*manifest, error) {
	text, err := os.ReadFile(filepath.Join(dir, manifestFile))
	if _, statErr := os.Stat(dir); statErr == nil && errors.Is(err, fs.ErrNotExist) {
		return nil, fmt.Errorf("%s: %w", dir, ErrNoStudy)
	} else if err != nil {
		return nil, err
	}
	m := &manifest{}
	err = json.Unmarshal(text, m) // reads what it can of a later version
	switch {
	case m.Format != folderFormat:
		return nil, fmt.Errorf("%s: its %s is damaged, or not lvqgpu's", dir, manifestFile)
	case m.FormatVersion > folderVersion:
		return nil, fmt.Errorf("%s has format version %d, and this lvqgpu reads up to %d: it needs a newer lvqgpu",
			dir, m.FormatVersion, folderVersion)
	case err != nil || m.SplitsPerUnit < 1 || !m.sound():
		return nil, fmt.Errorf("%s is damaged", filepath.Join(dir, manifestFile))
	}
	return m, nil
}

// Load reads the results of a finished study from its folder.
func Load(dir string) (*Result, error) {
	m, err := readManifest(dir)
	if err != nil {
		return nil, err
	}
	r := &Result{FormatVersion: m.FormatVersion}
	err = errors.Join(readJSON(dir, resultsFile, r), readJSON(dir, invocationFile, &r.Invocation))
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return nil, fmt.Errorf("the study in %s is not finished: run its command again, or merge its shards", dir)
	case err != nil:
		return nil, err
	case !r.sound():
		return nil, fmt.Errorf("%s is damaged: merge %s writes it again", filepath.Join(dir, resultsFile), dir)
	}
	r.migrate(newFolder(dir, m))
	return r, nil
}

// migrate works out what older results lack. Intervals need the journal, and are left out without it.
func (r *Result) migrate(f *folder) {
	r.Majority = r.Data.majority()
	r.outcomes(func(_ int, o *Outcome) { o.addClassFigures() })
	if r.Headline().TestAccuracy.Interval.Defined() || r.tested() != f.tested() || r.Data.SHA256 != f.Data.SHA256 {
		return
	}
	t, err := f.tally(context.Background(), f)
	if err != nil {
		return
	}
	r.outcomes(func(cell int, o *Outcome) {
		intervals := t.predictions(cell).Intervals(o.TrainAccuracy.Mean)
		o.addIntervals(intervals)
		if intervals != nil && len(o.Confusion) == len(f.Data.Classes) {
			o.ClassIntervals = intervals.ByClass()
		}
	})
}

func readJSON(dir, name string, v any) error {
	text, err := os.ReadFile(filepath.Join(dir, name))
	if err != nil {
		return err
	}
	if err := json.Unmarshal(text, v); err != nil {
		return fmt.Errorf("%s is damaged: %w", filepath.Join(dir, name), err)
	}
	return nil
}

func writeJSON(path string, v any) error {
	return output.Write(path, func(w io.Writer) error {
		encoder := json.NewEncoder(w)
		encoder.SetEscapeHTML(false)
		return encoder.Encode(v)
	})
}
