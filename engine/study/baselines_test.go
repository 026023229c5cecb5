package study

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/lvqgpu/lvqgpu/engine"
	"github.com/lvqgpu/lvqgpu/engine/data"
	"github.com/lvqgpu/lvqgpu/internal/testenv"
)

func TestBaselinesChangeNoOtherResultAndSurviveShards(t *testing.T) {
	d, spec := smallStudy(t.TempDir())
	spec.Baselines = true
	whole := spec.Dir
	r := mustRun(t, d, spec, onCPU)
	without, err := Load(finished(t))
	must(t, err)
	others := r.Findings
	others.Baselines = nil
	sameJSON(t, "all but the baselines", others, without.Findings)
	for _, b := range r.Baselines {
		near(t, b.Name, float64(b.Difference.Mean), r.Nested.TestAccuracy.Mean-b.TestAccuracy.Mean, 1e-12)
	}

	spec.Dir = t.TempDir()
	for i := range 2 {
		spec.Shard = Shard{i + 1, 2}
		mustRun(t, d, spec, engine.Options{Device: "cpu", Threads: 3})
	}
	merged, err := Merge(t.Context(), spec.Dir)
	must(t, err)
	sameResults(t, spec.Dir, whole)
	loaded, err := Load(spec.Dir)
	must(t, err)
	sameJSON(t, "the loaded results", loaded, merged)
	for name, want := range map[string]string{
		"summary.csv": "\nlda,", "runs.csv": "\nplsda,10,", "differences.csv": "\nnested,lda,accuracy,10,",
	} {
		if text, _ := os.ReadFile(filepath.Join(whole, name)); !strings.Contains(string(text), want) {
			t.Errorf("%s lacks %q", name, want)
		}
	}

	spec.Shard, spec.Baselines = Shard{}, false
	_, err = Run(t.Context(), d, spec, onCPU)
	wantError(t, err, "Baselines: true there, false here")
}

func TestBaselinesGetTheStepsThatAllSettingsShare(t *testing.T) {
	d := blobs(200, 6, 2, 6) // whose first two features tell the class
	for _, c := range []struct {
		other, steps string
		accuracy     float64
	}{{"crop:3:6+zscore", "crop:3:6", 0.5}, {"zscore", "none", 1}} {
		settings := []engine.Config{nearestMean, nearestMean}
		settings[0].Preprocess, settings[1].Preprocess = "crop:3:6", c.other
		spec := Spec{Settings: settings, Folds: 3, NoNested: true, Baselines: true}
		for _, b := range mustRun(t, d, spec, onCPU).Baselines {
			near(t, b.Name, b.TestAccuracy.Mean, c.accuracy, 0.2)
			if b.Preprocess != c.steps {
				t.Errorf("got the steps %s, want %s", b.Preprocess, c.steps)
			}
		}
	}
}

// The figures are scikit-learn's, on the same folds. PLS-DA's differ a little, since its inner folds do.
func TestBaselinesAgreeWithScikitLearn(t *testing.T) {
	for name, want := range map[string][2]float64{
		"mayonnaise_nir": {0.985, 0.824}, "lcms_mtbls92": {0.781, 0.790}, "ucr_beef": {0.933, 0.967},
	} {
		d, err := data.Read(testenv.Shared(t, "data", name+".csv"), data.Options{})
		must(t, err)
		var got [2]float64
		for _, folds := range []string{".txt", ".2.txt", ".3.txt"} {
			path := testenv.Shared(t, "data", "folds", name+folds)
			r := mustRun(t, d, Spec{Settings: []engine.Config{nearestMean}, FoldsFrom: path, Baselines: true}, onCPU)
			for k, b := range r.Baselines {
				got[k] += b.TestAccuracy.Mean / 3
			}
		}
		near(t, name+", PLS-DA", got[0], want[0], 0.01)
		near(t, name+", LDA", got[1], want[1], 0.0005)
	}
}
