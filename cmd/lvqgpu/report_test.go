package main

import (
	"bytes"
	"os"
	"strings"
	"testing"
)

func TestReportCommand(t *testing.T) {
	t.Chdir(t.TempDir())
	const samples = "id,400,402,404,406,class\na,1,2.5,3,1,x\nb,2,1,3.5,2,x\nc,1.5,2,2,1,x\n" +
		"d,5,6,1,2,y\ne,6,4.5,2,1,y\nf,7,5,1.5,3,y\n"
	for name, contents := range map[string]string{
		"data.csv": samples, "new.csv": "id,400,402,404,406\ng,1,2,3,1\n", "other.csv": "a,b\n1,2\n",
	} {
		if err := os.WriteFile(name, []byte(contents), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	for _, c := range []struct {
		command string
		status  int
		says    string
	}{
		{"train data.csv -o m.lvq --device cpu", done, ""},
		{"study data.csv -o results --folds 3 --device cpu", done, ""},
		{"study data.csv -o grid --folds 3 --device cpu --rank 1,2 --no-nested", done, ""},
		{"report m.lvq -o bare.html", done, "wrote bare.html"},
		{"report m.lvq data.csv -o model.html --axis-title m/z --figures paper/figures", done, "wrote 7 figures"},
		{"report m.lvq --data new.csv -o new.html", done, "1 sample"},
		{"report results -o results/report.html --data data.csv", done, "wrote results/report.html"},
		{"report m.lvq -o m.lvq", failed, "it is the input"},
		{"report m.lvq data.csv -o data.csv", failed, "it is the input"},
		{"report results -o results/model.lvq", failed, "it is the input"},
		{"report results -o results/results.json", failed, "it is the input"},
		{"report results -o data.csv", failed, "it is the input"},
		{"report m.lvq other.csv -o x.html", failed, "other.csv"},
		{"report grid data.csv -o x.html", failed, "saved no model"},
		{"report data.csv new.csv -o x.html", failed, "not an lvqgpu model"},
		{"report data.csv -o data.html --preprocess snv+zscore --figures seen", done, "wrote 6 figures"},
		{"report new.csv -o unlabelled.html", done, "wrote unlabelled.html"},
		{"report data.csv -o data.csv", failed, "it is the input"},
		{"report data.csv -o x.html --preprocess alig", failed, "did you mean align?"},
		{"report m.lvq -o x.html --preprocess snv", wrongUsage, "has its own steps"},
		{"report paper -o x.html", failed, "holds no study"},
		{"report m.lvq", wrongUsage, "-o FILE.html"},
		{"report m.lvq data.csv --data new.csv -o x.html", wrongUsage, "one file of samples"},
	} {
		var out bytes.Buffer
		status := run(t.Context(), strings.Fields(c.command), nil, &out, &out)
		if status != c.status || !strings.Contains(out.String(), c.says) {
			t.Errorf("%s: status %d, want %d and %q in:\n%s", c.command, status, c.status, c.says, &out)
		}
	}
	for name, want := range map[string]string{
		"data.html": "After the steps",
		"data.csv":  samples, "model.html": `id="map"`, "new.html": "other or unlabelled",
		"results/report.html": "The saved model", "paper/figures/prototypes.svg": ">m/z<", "paper/figures/map.pdf": "%PDF",
	} {
		if contents, err := os.ReadFile(name); !bytes.Contains(contents, []byte(want)) {
			t.Errorf("%s lacks %q: %v", name, want, err)
		}
	}
	if _, err := os.Stat("x.html"); err == nil {
		t.Error("a command that failed left a page")
	}
}
