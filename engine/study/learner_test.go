package study

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"gonum.org/v1/gonum/floats"

	"github.com/lvqgpu/lvqgpu/engine"
	"github.com/lvqgpu/lvqgpu/engine/data"
	"github.com/lvqgpu/lvqgpu/internal/parallel"
)

// classMeans takes the class whose training mean is nearest.
type classMeans struct {
	x data.Matrix[float64]
	// batches has the number of runs in each call.
	batches []int
	// spoil, if set, stands between a run's result and the study.
	spoil func(f Fitted, deliver func(Fitted) error) error
}

func (*classMeans) Name() string { return "class-means" }

func (l *classMeans) Fit(_ context.Context, runs []engine.Run, each func(int, Fitted) error) error {
	l.batches = append(l.batches, len(runs))
	return parallel.Threads(3).Try(len(runs), func(_, i int) error {
		deliver := func(f Fitted) error { return each(i, f) }
		if l.spoil != nil {
			return l.spoil(l.fit(runs[i]), deliver)
		}
		return deliver(l.fit(runs[i]))
	})
}

func (l *classMeans) fit(r engine.Run) Fitted {
	means := make([][]float64, slices.Max(r.ClassOf)+1)
	for class := range means {
		members := slices.DeleteFunc(slices.Clone(r.Train), func(row int) bool { return r.ClassOf[row] != class })
		means[class] = make([]float64, len(l.x[0]))
		for _, row := range members {
			floats.AddScaled(means[class], 1/float64(len(members)), l.x[row])
		}
	}
	return Fitted{Predict: func(_ context.Context, rows []int) (p Predictions, _ error) {
		for _, row := range rows {
			scores := make([]float64, len(means))
			for class, mean := range means {
				scores[class] = -floats.Distance(l.x[row], mean, 2)
			}
			p.Classes = append(p.Classes, floats.MaxIdx(scores))
			p.Scores = append(p.Scores, scores...)
		}
		return p, nil
	}}
}

// An untrained GLVQ is the same classifier, so it must give the same figures wherever it sees the same rows.
func TestALearnerPassesThroughTheSameSplitsAsASetting(t *testing.T) {
	d, spec := smallStudy("")
	o := engine.Options{Device: "cpu", Precision: "float64"}
	spec.Settings = append(slices.Clone(smallGrid), engine.Config{Model: "glvq", Preprocess: "none", Epochs: engine.Zero})
	want := mustRun(t, d, spec, o)
	learner := &classMeans{x: rowsOf(d)}
	spec.Settings, spec.Learners = smallGrid, []Learner{learner}
	got := mustRun(t, d, spec, o)

	for cell := range smallGrid {
		sameJSON(t, "a setting", got.Configs[cell].Outcome, want.Configs[cell].Outcome)
	}
	sameJSON(t, "the choices", got.Nested.Choices, want.Nested.Choices)
	sameJSON(t, "the permutation test", got.Permutation, want.Permutation)
	sameJSON(t, "the paired differences", got.Pairs, want.Pairs)
	sameJSON(t, "the learner's predictions", got.Configs[3].Confusion, want.Configs[3].Confusion)
	if got.Configs[3].Name != "class-means" || !slices.Contains(got.Nested.Choices, 3) {
		t.Errorf("the cell is called %s, and the splits chose %v", got.Configs[3].Name, got.Nested.Choices)
	}
	if perCell := (smallRuns - 1) / len(smallGrid); !slices.Equal(learner.batches, []int{perCell}) {
		t.Errorf("the learner got batches of %v runs, want one of %d", learner.batches, perCell)
	}
}

func TestALearnersStudyIsShardedMergedAndLoaded(t *testing.T) {
	d, dir := blobs(45, 6, 3, 1.5), t.TempDir()
	failing := []engine.Config{{Model: "glvq", Activation: "identity", LR: 1e30, Epochs: 2}}
	spec := Spec{Settings: failing, Learners: []Learner{&classMeans{x: rowsOf(d)}}, Folds: 3, Details: true}
	want := mustRun(t, d, spec, onCPU)
	spec.Dir = dir
	for index := range 2 {
		spec.Shard = Shard{1 + index, 2}
		mustRun(t, d, spec, onCPU)
	}
	_, err := Merge(t.Context(), dir)
	must(t, err)
	got, err := Load(dir)
	must(t, err)
	sameJSON(t, "the findings", got.Findings, want.Findings)
	summary, err := os.ReadFile(filepath.Join(dir, "summary.csv"))
	must(t, err)
	if got.Nested.Chosen != 1 || got.Model != nil || !strings.Contains(string(summary), "\n2,class-means,") {
		t.Errorf("chose %d, saved %v, and summed up\n%s", got.Nested.Chosen, got.Model, summary)
	}
	spec.Learners = nil
	_, err = Run(t.Context(), d, spec, onCPU)
	wantError(t, err, "the learners: class-means there, none here")
}

func TestAFaultyLearnerGivesAnErrorAndFreesTheFolder(t *testing.T) {
	d := blobs(12, 3, 2, 1)
	learner := &classMeans{x: rowsOf(d)}
	spec := Spec{Learners: []Learner{learner}, Folds: 2, NoNested: true, Dir: t.TempDir()}
	for want, spoil := range map[string]func(Fitted, func(Fitted) error) error{
		"panic: spoilt":    func(Fitted, func(Fitted) error) error { panic("spoilt") },
		"without a result": func(Fitted, func(Fitted) error) error { return nil },
		"got 0 classes": func(f Fitted, deliver func(Fitted) error) error {
			f.Predict = func(context.Context, []int) (Predictions, error) { return Predictions{}, nil }
			return deliver(f)
		},
	} {
		learner.spoil = spoil
		_, err := Run(t.Context(), d, spec, onCPU)
		wantError(t, err, want)
	}
	learner.spoil = nil
	o := onCPU
	o.Progress = func(_, _ int64) { panic("in a callback") }
	_, err := Run(t.Context(), d, spec, o)
	wantError(t, err, "panic: in a callback")

	learner.spoil = func(_ Fitted, deliver func(Fitted) error) error {
		return deliver(Fitted{Failure: errors.New("singular")})
	}
	if c := mustRun(t, d, spec, onCPU).Configs[1]; c.Failed != 2 || c.Failure != "singular" {
		t.Errorf("%d runs failed, by %q", c.Failed, c.Failure)
	}
}
