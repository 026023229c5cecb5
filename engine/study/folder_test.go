package study

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"testing"

	"github.com/lvqgpu/lvqgpu/engine"
	"github.com/lvqgpu/lvqgpu/internal/parallel"
)

func TestAnInterruptedStudyResumes(t *testing.T) {
	ctx, stop := context.WithCancel(t.Context())
	d, spec := smallStudy(t.TempDir())
	if _, err := Run(ctx, d, spec, halfway(stop)); !errors.Is(err, context.Canceled) {
		t.Fatalf("got %v, want an interruption", err)
	}
	resumes(t, spec.Dir)
	if r := mustRun(t, d, spec, onCPU); r.TrainedRuns != 0 || r.ResumedRuns != smallRuns || r.Device != "cpu" {
		t.Errorf("a finished study gave %+v", r.Invocation)
	}
}

const childFolder = "LVQGPU_TEST_CHILD_FOLDER"

// child runs the current test again in a process of its own, which finds dir in childFolder.
func child(t *testing.T, dir string) *exec.Cmd {
	c := exec.CommandContext(t.Context(), os.Args[0], "-test.v", "-test.run=^"+t.Name()+"$")
	c.Env = append(os.Environ(), childFolder+"="+dir)
	return c
}

func TestAKilledStudyResumes(t *testing.T) {
	if dir := os.Getenv(childFolder); dir != "" {
		self, err := os.FindProcess(os.Getpid())
		must(t, err)
		d, spec := smallStudy(dir)
		mustRun(t, d, spec, halfway(func() { _ = self.Kill() }))
		return
	}
	dir := t.TempDir()
	if printed, err := child(t, dir).CombinedOutput(); err == nil {
		t.Fatalf("the study was not killed: %s", printed)
	}
	draft := filepath.Join(dir, journalFolder, ".ABCDEFGH.tmp")
	must(t, os.WriteFile(draft, []byte("cut short"), 0o666))
	resumes(t, dir)
	if _, err := os.Stat(draft); err == nil {
		t.Error("a draft is left")
	}
}

func TestDamageIsDoneAgain(t *testing.T) {
	dir := finished(t)
	f := newFolder(dir, &manifest{})
	stored, err := os.ReadFile(f.unitPath(1))
	must(t, err)
	must(t, os.WriteFile(f.unitPath(2), stored, 0o666))
	must(t, os.WriteFile(f.unitPath(3), stored[:len(stored)/2], 0o666))
	stored[len(stored)/2] ^= 1
	must(t, os.WriteFile(f.unitPath(1), stored, 0o666))
	must(t, errors.Join(os.Remove(f.Path(ModelFile)), os.Remove(f.Path(resultsFile))))
	_, err = Merge(t.Context(), dir)
	wantError(t, err, "4 of the study's 13 parts", "000001.json.gz is damaged")
	resumes(t, dir)
}

func TestShardsShareAFolderAtTheSameTime(t *testing.T) {
	dir := filepath.Join(t.TempDir(), "new", "folder")
	must(t, parallel.Threads(5).Try(5, func(_, i int) error {
		d, spec := smallStudy(dir)
		spec.Shard = Shard{i + 1, 5}
		_, err := Run(t.Context(), d, spec, engine.Options{Device: "cpu", Threads: 1 + i, Memory: int64(i) * 40_000})
		return err
	}))
	merged, err := Merge(t.Context(), dir)
	must(t, err)
	sameResults(t, dir, finished(t))
	loaded, err := Load(dir)
	must(t, err)
	sameJSON(t, "the loaded results", loaded, merged)
}

func TestMergeNamesMissingShards(t *testing.T) {
	var dirs []string
	for i := range 4 {
		d, spec := smallStudy(t.TempDir())
		spec.Shard = Shard{i + 1, 4}
		dirs = append(dirs, spec.Dir)
		mustRun(t, d, spec, onCPU)
	}
	target := t.TempDir()
	_, err := Merge(t.Context(), target, dirs[0], dirs[2])
	wantError(t, err, "of 4: 2,4;")
	_, err = Merge(t.Context(), target, dirs...)
	must(t, err)
	sameResults(t, target, finished(t))

	d, spec := smallStudy(t.TempDir())
	spec.Shard = Shard{2, 4}
	mustRun(t, d, spec, engine.Options{Device: "cpu", Seed: 9})
	_, err = Merge(t.Context(), t.TempDir(), dirs[0], spec.Dir)
	wantError(t, err, "another study", "Seed: 9 there, 0 here")
}

func TestAFolderOfAnotherStudyIsRefused(t *testing.T) {
	dir := finished(t)
	for want, change := range map[string]func(*Spec, *engine.Options){
		"Seed: 0 there, 1 here":        func(_ *Spec, o *engine.Options) { o.Seed = 1 },
		"Precision: auto there":        func(_ *Spec, o *engine.Options) { o.Precision = "float64" },
		"Positive: not set there":      func(_ *Spec, o *engine.Options) { o.Positive = "c0" },
		"the splits: 10 stratified":    func(s *Spec, _ *engine.Options) { s.Splits = 11 },
		"inner folds: 2 there, 0 here": func(s *Spec, _ *engine.Options) { s.NoNested, s.InnerFolds = true, 0 },
		"Permutations: 2 there":        func(s *Spec, _ *engine.Options) { s.Permutations = 3 },
		"Rank: 2 there, 2,3 here": func(s *Spec, _ *engine.Options) {
			s.Settings = append(slices.Clone(smallGrid), engine.Config{Rank: 3, Epochs: 5})
		},
		"the grid: it has other cells, or": func(s *Spec, _ *engine.Options) {
			s.Settings = append(slices.Clone(smallGrid), smallGrid[0])
		},
	} {
		d, spec := smallStudy(dir)
		o := onCPU
		change(&spec, &o)
		_, err := Run(t.Context(), d, spec, o)
		wantError(t, err, want)
	}
	d, spec := smallStudy(dir)
	rowsOf(d)[44][5] += 1e-9
	_, err := Run(t.Context(), d, spec, onCPU)
	wantError(t, err, "the data: 45 × 6 with the hash")
	sameResults(t, dir, finished(t))
}

func TestAStudyThatNeverBeganIsReplaced(t *testing.T) {
	d, spec := smallStudy(t.TempDir())
	rowsOf(d)[3][0] = 1e200
	_, err := Run(t.Context(), d, Spec{Dir: spec.Dir}, onCPU)
	wantError(t, err, "too large")
	rowsOf(d)[3][0] = 1
	mustRun(t, d, spec, onCPU)
}

func TestNothingOfTheUsersIsOverwritten(t *testing.T) {
	for _, name := range []string{"summary.csv", manifestFile} {
		d, spec := smallStudy(t.TempDir())
		own := filepath.Join(spec.Dir, name)
		must(t, os.WriteFile(own, []byte(`{"mine": 1}`), 0o666))
		_, err := Run(t.Context(), d, spec, onCPU)
		wantError(t, err, name)
		_, err = Merge(t.Context(), spec.Dir, fixture)
		wantError(t, err, name)
		dir := spec.Dir
		spec.Dir = own
		_, err = Run(t.Context(), d, spec, onCPU)
		wantError(t, err, "expected a folder")
		left, _ := os.ReadDir(dir)
		if text, _ := os.ReadFile(own); string(text) != `{"mine": 1}` || len(left) != 1 {
			t.Errorf("the folder now has %v, and %s has %q", left, name, text)
		}
	}
	d, spec := smallStudy(finished(t))
	d.Files = []string{filepath.Join(spec.Dir, "samples.csv")}
	_, err := Run(t.Context(), d, spec, onCPU)
	wantError(t, err, "it is the input")
}

func TestAFolderInUseIsRefused(t *testing.T) {
	for _, holder := range []Shard{{}, {1, 2}} {
		d, spec := smallStudy(t.TempDir())
		spec.Shard = holder
		var refusals []error
		mustRun(t, d, spec, halfway(func() {
			if refusals == nil {
				_, again := Run(t.Context(), d, spec, onCPU)
				_, merging := Merge(t.Context(), spec.Dir)
				refusals = []error{again, merging}
			}
		}))
		wantError(t, refusals[0], "in use")
		wantError(t, refusals[1], "in use")
	}
}

var fixture = filepath.Join("..", "..", "testdata", "study", "v1")

func TestFormatVersion1StaysReadable(t *testing.T) {
	loaded, err := Load(fixture)
	must(t, err)
	merged, err := Merge(t.Context(), t.TempDir(), fixture)
	must(t, err)
	for _, r := range []*Result{loaded, merged} {
		got := fmt.Sprintf("%v %s %d %.4f %.4f %.4f %.4f", r.Data.Classes, r.Data.SampleName(0), len(r.Configs),
			r.Nested.TestAccuracy.Mean, r.Configs[1].TestAUC.Mean, r.Configs[1].Relevances.Mean[0], r.Permutation.Null[0])
		if want := "[case control] s1 2 0.7500 0.7812 0.4366 0.5000"; got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
	_, err = engine.Load(filepath.Join(fixture, loaded.Model.File))
	must(t, err)
}

func TestANewerOrDamagedFolderIsRefused(t *testing.T) {
	for _, c := range []struct{ file, old, new, want string }{
		{manifestFile, `"format_version":1`, `"format_version":3,"seed":"of a new kind"`, "needs a newer lvqgpu"},
		{manifestFile, `"positive":1`, `"positive":7`, "damaged"},
		{resultsFile, `"best":`, `"best":9`, "damaged"},
		{resultsFile, `"configs":[`, `"configs":`, "damaged"},
	} {
		dir := t.TempDir()
		must(t, os.CopyFS(dir, os.DirFS(fixture)))
		text, err := os.ReadFile(filepath.Join(dir, c.file))
		must(t, err)
		must(t, os.WriteFile(filepath.Join(dir, c.file), bytes.Replace(text, []byte(c.old), []byte(c.new), 1), 0o666))
		_, err = Load(dir)
		wantError(t, err, c.want)
	}
}
