package main

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	"github.com/lvqgpu/lvqgpu/engine"
)

func TestInspectListsSuspectSamples(t *testing.T) {
	clean := string(spectraCSV())
	if _, stdout, _ := shell(t, "inspect -", clean); strings.Contains(stdout, "suspect") {
		t.Errorf("clean data: %s", stdout)
	}
	var blanks strings.Builder
	for i := range 25 {
		fmt.Fprintf(&blanks, "blank%d%s,0\n", i, strings.Repeat(",0", 400))
	}
	_, stdout, _ := shell(t, "inspect -", clean+blanks.String())
	for _, want := range []string{"25 suspect samples", "line 42  blank0   all zero", "and 5 more"} {
		if !strings.Contains(stdout, want) {
			t.Errorf("no %q in %s", want, stdout)
		}
	}
	var got struct {
		Count    int `json:"suspect_count"`
		Suspects []engine.Suspect
	}
	_, stdout, _ = shell(t, "inspect - --json", clean+blanks.String())
	want := engine.Suspect{Sample: 41, Place: "line 42", ID: "blank0", Reason: "all zero"}
	if err := json.Unmarshal([]byte(stdout), &got); err != nil || got.Count != 25 || got.Suspects[0] != want {
		t.Errorf("got %+v, %v", got, err)
	}
}

func TestTheNoticeSaysThatSpectraAreInterpolated(t *testing.T) {
	t.Chdir(t.TempDir())
	var text strings.Builder
	for i := range 12 {
		for j := range 30 {
			fmt.Fprintf(&text, "%d.5,", (i+5)*(100+j*(30-j)))
		}
		fmt.Fprintf(&text, "%c\n", 'a'+i%2)
	}
	_, _, stderr := shell(t, "train - --model glvq -o m.lvq", strings.Replace(text.String(), "645.5", "NA", 1))
	if !strings.Contains(stderr, "interpolated along each spectrum, unless --preprocess starts with impute") {
		t.Error(stderr)
	}
}
