package main

import (
	"fmt"
	"math/rand/v2"
	"os"
	"slices"
	"strings"
	"testing"
)

// noiseInTriplicate has 60 specimens whose labels mean nothing. Their replicates differ by some jitter.
func noiseInTriplicate(column string, jitter float64) plate {
	rng := rand.New(rand.NewPCG(1, 2))
	p := plate{{"id", column, "class"}}
	for j := range 100 {
		p[0] = append(p[0], fmt.Sprint(1000+2*j))
	}
	for specimen := range 60 {
		seed := rng.Uint64()
		for replicate := range 3 {
			row, own := []string{fmt.Sprint("s", len(p)), "", "ab"[specimen%2:][:1]}, rand.New(rand.NewPCG(seed, 0))
			row[1] = fmt.Sprint(map[string]int{"patient": specimen, "replicate": replicate}[column])
			for range 100 {
				row = append(row, fmt.Sprintf("%.4f", own.NormFloat64()+jitter*rng.NormFloat64()))
			}
			p = append(p, row)
		}
	}
	return p
}

func testAccuracy(t *testing.T, line string) float64 {
	t.Helper()
	cell := jsonOf(t, line)["configs"].([]any)[0].(map[string]any)
	return cell["test_accuracy"].(map[string]any)["mean"].(float64)
}

func savedFolds(t *testing.T, rows int, foldOf func(row int) int) string {
	t.Helper()
	var text strings.Builder
	for row := range rows {
		fmt.Fprintln(&text, foldOf(row))
	}
	if err := os.WriteFile("folds.txt", []byte(text.String()), 0o600); err != nil {
		t.Fatal(err)
	}
	return " --folds-from folds.txt"
}

func TestNoiseInTriplicateScoresAtChance(t *testing.T) {
	t.Chdir(t.TempDir())
	for column, jitter := range map[string]float64{"patient": 0.05, "replicate": 0} {
		study := "study " + saved(t, noiseInTriplicate(column, jitter))
		grouped, apart := testAccuracy(t, study+" --folds 5"), testAccuracy(t, study+" --folds 5 --group none")
		if grouped > 0.65 || apart < 0.9 {
			t.Errorf("with %s: %v in groups, and %v without", column, grouped, apart)
		}
		wantRefusal(t, study+savedFolds(t, 180, func(row int) int { return row % 3 }), "", "replicates", "--group none")
		_, notices := succeed(t, study+savedFolds(t, 180, func(row int) int { return max(row/3, min(row, 1)) % 5 }), "")
		if !strings.Contains(notices, "not trained on where one of its group is tested (3 times)") {
			t.Errorf("with %s, and one specimen in two folds: %s", column, notices)
		}
	}
}

func TestAColumnThatDecidesTheClassIsNamed(t *testing.T) {
	p := noiseInTriplicate("patient", 1)
	for j := range p[0][3:] {
		p[0][3+j] = fmt.Sprint("protein", j)
	}
	p[0][50] = "status code"
	for i, row := range p[1:] {
		row[50] = fmt.Sprint(max(i, 3) / 3 % 2)
	}
	for _, command := range []string{"train -", "study - --folds 2"} {
		_, notices := succeed(t, command, p.String())
		if !strings.Contains(notices, `"status code" alone decides the class of 177 of 180 samples`) {
			t.Errorf("%s: %s", command, notices)
		}
	}
}

func TestTrainingLeavesOutAFewRowsThatCannotBeProcessed(t *testing.T) {
	t.Chdir(t.TempDir())
	p := bandsAt(risingAxis(), 40)
	sound := slices.Concat(p[:3], p[4:8], p[9:])
	flatten := func(row int, level string) { copy(p[row][1:61], slices.Repeat([]string{level}, 60)) }
	flatten(3, "0.3")
	flatten(8, "7")
	for _, steps := range []string{"savgol+snip:10+tic", "msc+savgol+zscore", "als --distance angle"} {
		succeed(t, "train - -o sound.lvq --preprocess "+steps, sound.String())
		_, notices := succeed(t, "train - -o m.lvq --preprocess "+steps, p.String())
		got, _ := os.ReadFile("m.lvq")
		want, _ := os.ReadFile("sound.lvq")
		named := strings.Contains(notices, "line 4 (id s2)") && strings.Contains(notices, "line 9 (id s7)")
		if !named || !slices.Equal(got, want) {
			t.Errorf("%s: the models are equal: %t; %s", steps, slices.Equal(got, want), notices)
		}
	}
	study := "study " + saved(t, p) + " --preprocess zscore,snv -o results"
	got := jsonOf(t, study+savedFolds(t, 40, func(row int) int { return row / 10 }))
	if samples := got["data"].(map[string]any)["samples"]; samples != 38.0 {
		t.Errorf("the study has %v samples", samples)
	}
	for row := 20; row < 23; row++ {
		flatten(row, "1")
	}
	wantRefusal(t, "train - --preprocess snv", p.String(), "5 of 40 samples", "line 4", "snv")
}
