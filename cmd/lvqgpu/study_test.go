package main

import (
	"os"
	"strings"
	"testing"
)

func TestStudyJSON(t *testing.T) {
	t.Chdir(t.TempDir())
	const line = "study example:wbc --distance euclidean,cauchy-schwarz --splits 3 --no-nested " +
		"--ignore 2,3 --device cpu -o out"
	first, again := jsonOf(t, line), jsonOf(t, line)
	if first["device"] != "cpu" || first["resumed_runs"] != 0.0 || again["resumed_runs"] != 6.0 ||
		first["train_seconds"] == nil || first["nested"] != nil {
		t.Errorf("got %v, then %v", first, again)
	}
	const want = "lvqgpu study example:wbc --device cpu --distance euclidean,cauchy-schwarz --ignore 2,3 " +
		"--json --no-nested --output out --splits 3"
	if first["command"] != want {
		t.Errorf("recorded %q, want %q", first["command"], want)
	}
	configs, _ := first["configs"].([]any)
	if len(configs) != 2 {
		t.Fatalf("got %d configs, want 2", len(configs))
	}
	cell, _ := configs[1].(map[string]any)
	params, _ := cell["params"].(map[string]any)
	if cell["runs"] != 3.0 || cell["failed"] != 0.0 || params["model"] != "glvq" ||
		params["distance"] != "cauchy-schwarz" {
		t.Errorf("got %v", cell)
	}
	for _, name := range []string{"cost", "train_accuracy", "test_accuracy", "train_auc", "test_auc"} {
		if spread, _ := cell[name].(map[string]any); spread["mean"] == nil || spread["sd"] == nil {
			t.Errorf("%s is %v", name, cell[name])
		} else if ends, _ := spread["interval"].([]any); (len(ends) == 2) != strings.HasPrefix(name, "test") {
			t.Errorf("%s has the interval %v", name, ends)
		}
	}
}

func TestStudyMergeAndReproduce(t *testing.T) {
	t.Chdir(t.TempDir())
	if err := os.WriteFile("folds.txt", []byte(strings.Repeat("0\n1\n2\n", 256)), 0o600); err != nil {
		t.Fatal(err)
	}
	const pima = "study example:pima --device cpu "
	const grid = pima + "--rank 1,2 --folds-from folds.txt -o out "
	for _, c := range []struct {
		line   string
		status int
		says   string
	}{
		{grid + "--shard 2/2", done, "shard 2/2 is done"},
		{"merge out", failed, "of 2: 1;"},
		{grid + "--shard 1/2 --json", done, `"shard":{"index":1,"count":2}`},
		{"merge out", done, "nested selection on 5 inner folds: test accuracy 7"},
		{"merge out", done, "(the majority class, tested_negative, has 65.1% of the samples)"},
		{"merge out", done, "sensitivity % (tested_positive)"},
		{"eval out/model.lvq example:pima", done, "% (the majority class, tested_negative, has 65.1%"},
		{"eval out/model.lvq example:pima --bias 1", done, `of the class "tested_positive"`},
		{"eval out/model.lvq example:pima -o test.html", done, "these samples are the model's training data"},
		{"eval out/model.lvq example:pima -o test.html --json", done, `"intervals":{"accuracy":[0.7`},
		{"eval out/model.lvq example:pima -o folds.txt", failed, "won't replace folds.txt"},
		{"eval out/model.lvq example:pima -o out/model.lvq --force", failed, "it is the input"},
		{pima + "--folds 2 --rank 1 --baselines", done, "shrinkage LDA (baseline)"},
		{pima + "--folds 2 --rank 1 --baselines --json", done, `"baselines":[{"name":"plsda"`},
		{grid + "--seed 1", failed, "--seed: 0 there, 1 here"},
		{"merge out out", wrongUsage, "need -o"},
		{"merge .", failed, "holds no study"},
		{pima + "-o .", failed, "no study's folder"},
		{"study example:wbc --folds-from folds.txt", failed, "folds.txt: 768 fold numbers for 683 samples"},
		{pima + "--folds 2 --model glvq --activation identity --lr 1e9", failed, "every run failed"},
		{pima + "--folds 2 --memory 1k", failed, "needs about"},
		{pima + "--memory lots", wrongUsage, "--memory"},
		{pima + "--splits 0", wrongUsage, "--splits"},
		{pima + "--splits 3 --folds 3", wrongUsage, "one way"},
		{pima + "--model glvq --rank 2", wrongUsage, "no effect"},
		{pima + "--shard 0/2 -o out", wrongUsage, "from 1 to n"},
		{"reproduce pima --splits 2 --device cpu", done, "second eigenvalue"},
		{"reproduce pima --label x", wrongUsage, "no effect"},
		{"reproduce lung", wrongUsage, "wbc, segmentation, pima, spectra"},
	} {
		if status, stdout, stderr := shell(t, c.line, ""); status != c.status || !strings.Contains(stdout+stderr, c.says) {
			t.Errorf("%s: got the status %d, want %d and %q\n%s%s", c.line, status, c.status, c.says, stdout, stderr)
		}
	}
	if page, err := os.ReadFile("out/report.html"); err != nil || !strings.Contains(string(page), "<svg") {
		t.Errorf("merge wrote no report with figures: %v", err)
	}
}
