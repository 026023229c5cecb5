package main

import (
	"bytes"
	"os"
	"strings"
	"testing"
)

func TestExportCommand(t *testing.T) {
	t.Chdir(t.TempDir())
	const samples = "a,b,c,class\n1,2.5,3,x\n2,1,3.5,x\n1.5,2,2,x\n5,6,1,y\n6,4.5,2,y\n7,5,1.5,y\n"
	if err := os.WriteFile("data.csv", []byte(samples), 0o600); err != nil {
		t.Fatal(err)
	}
	for _, c := range []struct {
		command string
		status  int
		says    string
	}{
		{"train data.csv -o m.lvq --device cpu", done, ""},
		{"train data.csv -o als.lvq --device cpu --preprocess als:1", done, ""},
		{"train data.csv -o whole.lvq --device cpu --keep-metric", done, ""},
		{"inspect whole.lvq --json", done, `"cut":false`},
		{"inspect m.lvq", done, "cut down"},
		{"export whole.lvq -o whole.onnx --keep-metric", done, ""},
		{"export m.lvq --what omega --keep-metric", wrongUsage, "give the flag to train"},
		{"export m.lvq", done, "class,a,b,c\nx,"},
		{"export m.lvq --what relevances", done, "feature,relevance,importance\na,"},
		{"export m.lvq --data data.csv --dims 1", done, "kind,id,class,axis_1\nsample,1,x,"},
		{"export m.lvq -o m.NPZ --what omega,relevances", done, ""},
		{"export m.lvq -o m.onnx", done, `3 float64 values, from "a" to "c"`},
		{"export als.lvq -o als.onnx", failed, "step als"},
		{"export m.lvq --data data.csv -o data.csv", failed, "it is the input"},
		{"export data.csv", failed, "not an lvqgpu model"},
		{"export m.lvq -o m.txt", wrongUsage, ".csv, .npz or .onnx"},
		{"export m.lvq --what relevance", wrongUsage, "relevances"},
		{"export m.lvq --what omega,relevances", wrongUsage, "holds one part"},
		{"export m.lvq --what projection", wrongUsage, "--data"},
		{"export m.lvq --dims 3", wrongUsage, "--data"},
		{"export m.lvq --data data.csv --dims 0", wrongUsage, "1 or more"},
		{"export m.lvq --data data.csv --what omega", wrongUsage, "no effect"},
		{"export m.lvq -o m.onnx --what omega", wrongUsage, "no effect"},
	} {
		var out bytes.Buffer
		status := run(t.Context(), strings.Fields(c.command), nil, &out, &out)
		if status != c.status || !strings.Contains(out.String(), c.says) {
			t.Errorf("%s: status %d, want %d and %q in:\n%s", c.command, status, c.status, c.says, &out)
		}
	}
	for name, start := range map[string]string{"data.csv": samples, "m.NPZ": "PK", "m.onnx": "\x08\x08"} {
		if contents, err := os.ReadFile(name); !bytes.HasPrefix(contents, []byte(start)) {
			t.Errorf("%s starts with %.20q, %v", name, contents, err)
		}
	}
	if _, err := os.Stat("als.onnx"); err == nil {
		t.Error("a refusal left a file")
	}
}
