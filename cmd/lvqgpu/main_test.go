package main

import (
	"bytes"
	"encoding/csv"
	"encoding/json"
	"errors"
	"os"
	"strings"
	"testing"
)

// shell runs a command line in process, and gives its exit status and its two streams.
func shell(t *testing.T, line, stdin string) (status int, stdout, stderr string) {
	var out, notices bytes.Buffer
	status = run(t.Context(), strings.Fields(line), strings.NewReader(stdin), &out, &notices)
	return status, out.String(), notices.String()
}

func jsonOf(t *testing.T, line string) (object map[string]any) {
	t.Helper()
	status, stdout, stderr := shell(t, line+" --json", "")
	if err := json.Unmarshal([]byte(stdout), &object); status != done || err != nil {
		t.Fatalf("%s: status %d, %v: %s", line, status, err, stderr)
	}
	return object
}

func TestTheJSONThatScriptsRelyOn(t *testing.T) {
	t.Chdir(t.TempDir())
	got := jsonOf(t, "inspect example:wbc")
	if got["samples"] != 683.0 || got["features"] != 9.0 || got["classes"].(map[string]any)["malignant"] != 239.0 {
		t.Error(got)
	}
	got = jsonOf(t, "train example:wbc -o m.lvq")
	if busy := got["program_seconds"].(float64); busy <= 0 || busy > got["train_seconds"].(float64) {
		t.Errorf("the time in programs is no part of the training's: %v", got)
	}
	if got["device"] != "cpu" || got["train_seconds"].(float64) <= 0 || got["cost"].(float64) > 0.1 {
		t.Error(got)
	}
	if got := jsonOf(t, "eval m.lvq example:wbc"); got["samples"] != 683.0 || got["accuracy"].(float64) < 0.97 {
		t.Error(got)
	}
	if chosen := got["chosen"].(map[string]any); !strings.HasPrefix(chosen["flags"].(string), "--model ") {
		t.Error(chosen)
	}
	jsonOf(t, "train example:wbc --model gmlvq -o m.lvq")
	model := jsonOf(t, "inspect m.lvq")
	for _, field := range []string{"relevances", "importance", "eigenvalues"} {
		if len(model[field].([]any)) != 9 {
			t.Error(field, model[field])
		}
	}
	if got := jsonOf(t, "train example:wbc --model lvq1"); got["cost"] != nil {
		t.Error("LVQ1 has no cost, but got", got["cost"])
	}
	for _, line := range []string{"gradcheck --precision float32", "gradcheck --trainings"} {
		if got := jsonOf(t, line); got["ok"] != true || len(got["checks"].([]any)) < 30 {
			t.Error(got)
		}
	}
}

func TestPredictMatchesColumnsAndKeepsTextAsText(t *testing.T) {
	t.Chdir(t.TempDir())
	const samples = "u,v,class\n1.5,9,=A1\n2,7,=A1\n1,8.5,=A1\n8,1.5,-1\n9,3,-1\n7.5,2,-1\n"
	if status, _, stderr := shell(t, "train - --model rslvq -o m.lvq", samples); status != done {
		t.Fatal(stderr)
	}
	_, stdout, stderr := shell(t, "predict m.lvq -", "v,id,u\n8,@first,1\n2,second,NA\n")
	rows, err := csv.NewReader(strings.NewReader(stdout)).ReadAll()
	if err != nil || len(rows) != 3 {
		t.Fatal(stdout, stderr, err)
	}
	got := strings.Join(rows[0], " ") + "; " + strings.Join(rows[1][:2], " ") + "; " + strings.Join(rows[2][:2], " ")
	const want = "id prediction margin score_-1 score_=A1 probability_-1 probability_=A1 " +
		"typicality verdict reason prototype distance; '@first '=A1; second -1"
	if got != want {
		t.Errorf("got %s", got)
	}
}

func TestMistakesGetTheirStatusAndLoseNothing(t *testing.T) {
	t.Chdir(t.TempDir())
	const table = "a,b,class\n1.5,2,x\n2,1,x\n5,6.5,y\n6,5,y\n"
	err := errors.Join(os.WriteFile("d.csv", []byte(table), 0o600), os.WriteFile("cut.csv", []byte(table+"3,"), 0o600))
	if err != nil {
		t.Fatal(err)
	}
	for line, want := range map[string]struct {
		status int
		text   string
	}{
		"trian d.csv":                    {wrongUsage, "train"},
		"train":                          {wrongUsage, "DATA"},
		"train d.csv --colour red":       {wrongUsage, "--colour"},
		"train d.csv --model glvq,gmlvq": {wrongUsage, "study compares"},
		"train d.csv --alpha 2":          {wrongUsage, "no effect"},
		"train d.csv --device gpu":       {wrongUsage, "cuda"},
		"train d.csv --positive z":       {wrongUsage, "x, y"},
		"train d.csv --device cuda:99":   {failed, "--device cuda:99"},
		"train d.csv -o d.csv":           {failed, "it is the input"},
		"train cut.csv -o m.lvq":         {failed, "line 6"},
		"train absent.csv -o m.lvq":      {failed, "absent.csv"},
		"predict d.csv d.csv":            {failed, "not an lvqgpu model"},
		"bench --only study-xs":          {wrongUsage, "study-cs"},
		"train example:spectra --distance renyi --lr 1 -o m.lvq": {failed, "lower rate"},
	} {
		status, stdout, stderr := shell(t, line, "")
		if status != want.status || !strings.Contains(stderr, want.text) || stdout != "" {
			t.Errorf("%s: status %d, %q, %q", line, status, stdout, stderr)
		}
	}
	contents, _ := os.ReadFile("d.csv")
	if left, _ := os.ReadDir("."); string(contents) != table || len(left) != 2 {
		t.Errorf("left %v", left)
	}
}

type fullDisk struct{}

func (fullDisk) Write([]byte) (int, error) { return 0, errors.New("no space left") }

func TestALostResultFailsTheCommand(t *testing.T) {
	var stderr bytes.Buffer
	if status := run(t.Context(), []string{"inspect", "example:wbc"}, nil, fullDisk{}, &stderr); status != failed {
		t.Errorf("status %d: %s", status, &stderr)
	}
}
