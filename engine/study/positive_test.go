package study

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/lvqgpu/lvqgpu/engine"
	"github.com/lvqgpu/lvqgpu/engine/metrics"
)

func TestAClassIsPositiveOnlyIfNamedOrTheRarerOfTwo(t *testing.T) {
	for _, c := range []struct {
		samples, classes int
		named, want      string
		majority         metrics.Majority
	}{
		{20, 2, "", "", metrics.Majority{MajorityShare: 0.5}},
		{20, 2, "c1", "c1", metrics.Majority{MajorityShare: 0.5}},
		{25, 2, "", "c1", metrics.Majority{MajorityShare: 0.52, MajorityClass: "c0"}},
		{20, 3, "", "", metrics.Majority{MajorityShare: 0.35}},
		{20, 3, "c0", "c0", metrics.Majority{MajorityShare: 0.35}},
	} {
		dir, o := t.TempDir(), onCPU
		o.Positive = c.named
		mustRun(t, blobs(c.samples, 4, c.classes, 1), Spec{Folds: 2, Dir: dir}, o)
		r, err := Load(dir)
		must(t, err)
		model, err := engine.Load(filepath.Join(dir, ModelFile))
		must(t, err)
		if r.Data.PositiveName() != c.want || model.PositiveName() != c.want || r.Majority != c.majority {
			t.Errorf("%+v: got %q, %q in the model, and %+v", c, r.Data.PositiveName(), model.PositiveName(), r.Majority)
		}
		h := r.Headline()
		if c.want == "" {
			near(t, "the mean sensitivity", h.Pooled.Sensitivity, h.Pooled.BalancedAccuracy, 0)
			near(t, "the curves", float64(len(h.ROC)), float64(c.classes), 0)
		} else {
			near(t, "the sensitivity", h.Pooled.Sensitivity, h.Sensitivities[r.Data.Positive], 0)
		}
		runs, err := os.ReadFile(filepath.Join(dir, "runs.csv"))
		if err != nil || !strings.HasSuffix(string(runs), ",,"+c.want+"\n") {
			t.Errorf("%+v: runs.csv is %s, %v", c, runs, err)
		}
	}
}

func TestEachVersionOfAFolderKeepsItsPositiveClass(t *testing.T) {
	for version, want := range map[string]string{"v1": "control", "v2": ""} {
		dir := filepath.Join(fixture, "..", version)
		loaded, err := Load(dir)
		must(t, err)
		merged, err := Merge(t.Context(), t.TempDir(), dir)
		must(t, err)
		sameJSON(t, version, loaded.Majority, merged.Majority)
		sameJSON(t, version, loaded.Nested.Sensitivities, merged.Nested.Sensitivities)
		near(t, "the mean of the classes", metrics.Mean(loaded.Nested.Sensitivities), 0.75, 0)
		if got := loaded.Data.PositiveName(); got != want || loaded.MajorityShare != 0.5 {
			t.Errorf("%s: got %q and %+v", version, got, loaded.Majority)
		}
	}
}
