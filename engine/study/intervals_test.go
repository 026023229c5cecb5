package study

import (
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"regexp"
	"testing"

	"github.com/lvqgpu/lvqgpu/engine"
	"github.com/lvqgpu/lvqgpu/engine/metrics"
)

func width(in metrics.Interval) float64 { return in.High - in.Low }

func TestCopiesAndMoreRepeatsDoNotNarrowAnInterval(t *testing.T) {
	d := blobs(60, 4, 2, 1)
	widthOf := func(spec Spec) float64 {
		spec.Settings = []engine.Config{nearestMean}
		return width(mustRun(t, d, spec, onCPU).Headline().TestAccuracy.Interval)
	}
	near(t, "with 4 times the repeats", widthOf(Spec{Folds: 5, Repeats: 40}), widthOf(Spec{Folds: 5, Repeats: 10}), 0.01)

	want, x := widthOf(Spec{LeaveOneOut: true}), rowsOf(d)
	for i := range 4 * 60 {
		x, d.Labels = append(x, x[i]), append(d.Labels, d.Labels[i])
	}
	for i := range x {
		d.Groups = append(d.Groups, fmt.Sprint("s", i%60))
	}
	d.X = x
	near(t, "with 5 copies of each row", widthOf(Spec{LeaveOneOut: true}), want, 1e-5)
}

func TestEveryTestFigureLiesInItsInterval(t *testing.T) {
	rng := rand.New(rand.NewPCG(5, 5))
	for _, p := range []population{{20, 2, 4, 2, 1, true}, {30, 1, 4, 3, 9, false}, {60, 1, 20, 20, 3, false}} {
		for _, spec := range []Spec{{Folds: 3}, {LeaveOneOut: true}, {Splits: 1, TestFraction: 0.4}} {
			spec.Settings, spec.Baselines = []engine.Config{nearestMean}, true
			r := mustRun(t, p.draw(rng, p.specimens, p.replicates), spec, onCPU)
			r.outcomes(func(cell int, o *Outcome) {
				f := r.Quoted(o)
				for k, s := range []metrics.Spread{f.TestAccuracy, f.BalancedAccuracy, f.Sensitivity, f.Specificity, f.TestAUC} {
					pooledOfMany := k == 4 && r.Splits.Pool && p.classes == 20 // has no AUC
					if in := s.Interval; !pooledOfMany && !(in.Low <= s.Mean && s.Mean <= in.High && in.Low < in.High) {
						t.Errorf("%v, %s, cell %d, figure %d: %+v", p, r.Splits.Description, cell, k, s)
					}
				}
			})
		}
	}
}

func TestOldFoldersGetIntervals(t *testing.T) {
	for _, version := range []string{"v1", "v2"} {
		dir := filepath.Join(fixture, "..", version)
		loaded, err := Load(dir)
		must(t, err)
		merged, err := Merge(t.Context(), t.TempDir(), dir)
		must(t, err)
		got, want := loaded.Headline(), merged.Headline()
		if got.Figures != want.Figures || !got.TestAUC.Interval.Defined() || !got.ClassIntervals.Of(1)[2].Defined() {
			t.Errorf("%s: loaded %+v, merged %+v", version, got.Figures, want.Figures)
		}
		bare := t.TempDir()
		must(t, os.CopyFS(bare, os.DirFS(dir)))
		must(t, os.RemoveAll(filepath.Join(bare, journalFolder)))
		if r, err := Load(bare); err != nil || r.Headline().TestAccuracy.Interval.Defined() {
			t.Errorf("%s without its journal: %v", version, err)
		}
	}
}

func TestGroupsThatWereNotRecordedAreFoundOrGiveNoInterval(t *testing.T) {
	d := population{replicates: 3, features: 4, classes: 2, shift: 1}.draw(rand.New(rand.NewPCG(6, 6)), 12, 3)
	for repeats, found := range map[int]bool{1: false, 6: true} {
		spec := Spec{Settings: []engine.Config{nearestMean}, Folds: 4, Repeats: repeats, Dir: t.TempDir()}
		want := mustRun(t, d, spec, onCPU).Headline().TestAccuracy.Interval
		path := filepath.Join(spec.Dir, manifestFile)
		text, err := os.ReadFile(path)
		must(t, err)
		must(t, os.WriteFile(path, regexp.MustCompile(`,"group_of":\[.*?\]`).ReplaceAll(text, nil), 0o666))
		r, err := Merge(t.Context(), spec.Dir)
		must(t, err)
		if got := r.Headline().TestAccuracy.Interval; got.Defined() != found || found && got != want {
			t.Errorf("%d repeats: got %v; with the groups it is %v", repeats, got, want)
		}
	}
}
