package study

import (
	"os"
	"path/filepath"
	"testing"

	"gonum.org/v1/gonum/floats"

	"github.com/lvqgpu/lvqgpu/engine"
	"github.com/lvqgpu/lvqgpu/engine/internal/enginetest"
	"github.com/lvqgpu/lvqgpu/engine/study/internal/journal"
)

// journalArrays gives the journal's relevances, and each over the model's axis. A relevance is a square, so that
// makes its changes from unit to unit nearly linear in the rows.
func journalArrays(t *testing.T, dir string) (arrays [][]float64) {
	axis := enginetest.Must(engine.Load(filepath.Join(dir, ModelFile))).Omega.Row(0)
	for _, path := range enginetest.Must(filepath.Glob(filepath.Join(dir, journalFolder, "*"+unitSuffix))) {
		unit, err := journal.Decode(enginetest.Must(os.ReadFile(path)))
		must(t, err)
		for _, r := range unit.Relevances {
			for _, stored := range [][]float32{r.Mean, r.Squares} {
				plain, linear := make([]float64, len(stored)), make([]float64, len(stored))
				for j, v := range stored {
					plain[j] = float64(v)
					linear[j] = plain[j] * axis[j] / (axis[j]*axis[j] + 0.1*floats.Dot(axis, axis)/float64(len(axis)))
				}
				arrays = append(arrays, plain, linear)
			}
		}
	}
	return arrays
}

func TestAFolderDoesNotSpanTheRows(t *testing.T) {
	d := blobs(32, 1000, 2, 1)
	left := func(dir string, o engine.Options) float64 {
		r := mustRun(t, d, Spec{Settings: []engine.Config{{Epochs: 10}}, LeaveOneOut: true, Dir: dir}, o)
		model := enginetest.ArraysIn(enginetest.Must(os.ReadFile(filepath.Join(dir, ModelFile))))
		summed := r.Configs[0].Relevances
		return enginetest.LeastResidual(d, append(append(model, summed.Mean, summed.SD), journalArrays(t, dir)...)...)
	}
	keeping, dir := onCPU, t.TempDir()
	keeping.KeepMetric = true
	if cut, whole := left(dir, onCPU), left(t.TempDir(), keeping); cut < 0.6 || whole > 1e-3 {
		t.Errorf("%.2f of a row is left, and %.2g with the whole metric", cut, whole)
	}
	_, err := Run(t.Context(), d, Spec{Settings: []engine.Config{{Epochs: 10}}, LeaveOneOut: true, Dir: dir}, keeping)
	wantError(t, err, "KeepMetric: false there, true here")
}
