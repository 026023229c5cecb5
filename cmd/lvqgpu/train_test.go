package main

import (
	"math"
	"os"
	"slices"
	"strings"
	"testing"
)

func TestTrainSaysHowItsRunEnded(t *testing.T) {
	for epochs, want := range map[string]string{"auto": "converged", "2": "unfinished", "0": "limit"} {
		line := "train example:spectra --model gmlvq --epochs " + epochs
		got := jsonOf(t, line+" --json")
		history := got["history"].([]any)
		first, last := history[0].(map[string]any), history[len(history)-1].(map[string]any)
		given := got["params"].(map[string]any)["epochs"]
		if got["stopped"] != want || first["epoch"] != 0.0 || last["epoch"] != given || last["cost"] != got["cost"] {
			t.Errorf("%s: got %v, want it %s", line, got, want)
		}
		if _, notices := succeed(t, line, ""); strings.Contains(notices, "falling fast") != (want == "unfinished") {
			t.Errorf("%s: the notices are %q", line, notices)
		}
	}
}

func TestTrainStartsFromFiles(t *testing.T) {
	t.Chdir(t.TempDir())
	axis := risingAxis()
	slices.Reverse(axis)
	falling := saved(t, bandsAt(axis, 20))
	for _, source := range []string{"example:wbc", falling, falling + " --preprocess crop:1020:1100+zscore"} {
		for _, model := range []string{" --model gmlvq", " --model lgmlvq"} {
			train := "train " + source + model + " --precision float64 --calibrate off --anchor 0"
			want := jsonOf(t, train+" --rank 2 --epochs 3 --keep-metric -o m.lvq")["cost"].(float64)
			succeed(t, "export m.lvq --what prototypes -o w.csv --force", "")
			succeed(t, "export m.lvq --what omega-raw -o o.csv --force", "")
			for _, start := range []string{" --from m.lvq", " --from w.csv --from-omega o.csv"} {
				if got := jsonOf(t, train+start+" --epochs 0")["cost"].(float64); math.Abs(got-want) > 1e-9 {
					t.Errorf("%s: the cost starts at %v, want %v", train+start, got, want)
				}
			}
		}
	}
}

func TestTrainReadsBareMatrices(t *testing.T) {
	t.Chdir(t.TempDir())
	for name, text := range map[string]string{"w": "1,1,x\n5,5,y\n", "o": "1,0\n0,1\n", "c": "0,9\n1,0\n"} {
		if err := os.WriteFile(name, []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	const samples = "1.5,2,x\n2,1,x\n5,6.5,y\n6,5,y\n"
	stdout, _ := succeed(t, "train - --from w --from-omega o --cost-matrix c --preprocess none --json", samples)
	for _, want := range []string{`"@1-as-@2:9+@2-as-@1:1"`, `"given"`} {
		if !strings.Contains(stdout, want) {
			t.Errorf("%s lacks %s", stdout, want)
		}
	}
}
