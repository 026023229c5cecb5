// Package results has what the commands and the Python package's bridge give in the same way.
package results

import (
	"context"
	"os"
	"path/filepath"

	"github.com/lvqgpu/lvqgpu/engine"
	"github.com/lvqgpu/lvqgpu/engine/data"
	"github.com/lvqgpu/lvqgpu/engine/metrics"
	"github.com/lvqgpu/lvqgpu/engine/report"
	"github.com/lvqgpu/lvqgpu/engine/study"
	"github.com/lvqgpu/lvqgpu/internal/output"
)

// The kinds of files that both write.
var (
	ModelKind = output.Kind{Name: "a model", Is: engine.IsModel}
	PageKind  = output.Kind{Name: "a report of lvqgpu's", Is: report.IsPage}
)

// History gives a model's for JSON.
func History(m *engine.Model) (points []map[string]any) {
	for _, p := range m.History {
		points = append(points, map[string]any{
			"epoch": p.Epoch, "cost": metrics.Float(p.Cost), "train_error": metrics.Float(p.TrainError),
		})
	}
	return points
}

// CheckStudyReport refuses a study's folder, if it is there, in which the report would replace a user's file.
func CheckStudyReport(guard output.Guard, dir string) error {
	if info, err := os.Stat(dir); err != nil || !info.IsDir() {
		return nil
	}
	return guard.Check(filepath.Join(dir, study.ReportFile), PageKind)
}

// WriteStudyReport draws the samples of d too, unless it is nil.
func WriteStudyReport(ctx context.Context, guard output.Guard, r *study.Result, d *data.Dataset, dir string) error {
	model, err := report.SavedModel(dir, r)
	if err != nil {
		return err
	}
	page, err := report.OfStudy(ctx, r, model, d)
	if err != nil {
		return err
	}
	return guard.Write(filepath.Join(dir, study.ReportFile), PageKind, page.WriteHTML)
}
