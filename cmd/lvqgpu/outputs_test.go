package main

import (
	"archive/zip"
	"bytes"
	"context"
	"errors"
	"io"
	"os"
	"strings"
	"testing"
)

// classFirst has the header of its model's exported prototypes, and their order of classes.
const classFirst = "class,a,b\nx,1,2.5\nx,2,1\nx,1.5,2\ny,5,6\ny,6,4.5\ny,7,5\n"

func mustDo(t *testing.T, lines ...string) {
	t.Helper()
	for _, line := range lines {
		if status, _, stderr := shell(t, line, ""); status != done {
			t.Fatalf("%s: status %d: %s", line, status, stderr)
		}
	}
}

func mustWrite(t *testing.T, path, text string) {
	t.Helper()
	if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
}

func holds(path, text string) bool {
	contents, _ := os.ReadFile(path)
	return string(contents) == text
}

func TestAnOutputReplacesOnlyItsOwnKindUnlessForced(t *testing.T) {
	t.Chdir(t.TempDir())
	mustWrite(t, "d.csv", classFirst)
	const study = "study d.csv --folds 3 --device cpu -o s"
	mustDo(t, "train d.csv -o m.lvq --device cpu", study, "report m.lvq --figures f")
	var npz bytes.Buffer
	archive := zip.NewWriter(&npz)
	_, err := archive.Create("features.npy")
	if err := errors.Join(err, archive.Close()); err != nil {
		t.Fatal(err)
	}
	for _, c := range []struct{ line, file, text string }{
		{"train d.csv --device cpu -o b.csv", "b.csv", classFirst},
		{"train d.csv --device cpu -o b.lvq", "b.lvq", npz.String()},
		{"export m.lvq -o c.csv", "c.csv", classFirst},
		{"export m.lvq -o c.csv", "c.csv", "class,a,b\nx,1,2.5\ny,5,6\n"},
		{"export m.lvq -o c.csv --what omega", "c.csv", "a,b\n1,2.5\n5,6\n"},
		{"export m.lvq -o c.csv --what relevances", "c.csv", "feature,relevance,my notes\na,1,x\n"},
		{"export m.lvq -o c.csv --what eigenvalues", "c.csv", classFirst},
		{"export m.lvq -o c.csv --data d.csv", "c.csv", classFirst},
		{"export m.lvq -o c.npz", "c.npz", npz.String()},
		{"export m.lvq -o c.onnx", "c.onnx", "\x08\x08\x12\x07pytorch"},
		{"report m.lvq -o c.csv", "c.csv", classFirst},
		{"report m.lvq -o c.html", "c.html", "<!doctype html><p>mine"},
		{"report m.lvq --figures f", "f/prototypes.svg", "<svg/>"},
		{"report m.lvq --figures f", "f/prototypes.pdf", "%PDF-1.4 my paper"},
		{study, "s/samples.csv", classFirst},
		{study, "s/report.html", "<p>mine"},
		{study, "s/model.lvq", classFirst},
		{"merge s", "s/predictions.csv", "id,prediction,margin\n"},
		{"merge s", "s/results.json", `{"mine": 1}`},
		{"merge s", "s/report.html", "<p>mine"},
		{"merge s -o f", "f/summary.csv", classFirst},
	} {
		mustWrite(t, c.file, c.text)
		status, _, stderr := shell(t, c.line, "")
		if status != failed || !strings.Contains(stderr, "--force") || !holds(c.file, c.text) {
			t.Errorf("%s over %s: status %d: %s", c.line, c.file, status, stderr)
		}
		mustDo(t, c.line+" --force", c.line)
		if holds(c.file, c.text) {
			t.Errorf("%s --force left %s as it was", c.line, c.file)
		}
	}
}

func TestStandardInputIsNeverReplaced(t *testing.T) {
	t.Chdir(t.TempDir())
	mustWrite(t, "samples.csv", classFirst)
	for _, line := range []string{
		"train - -o samples.csv", "train - -o samples.csv --force", "study - --folds 3 -o . --force",
	} {
		stdin, err := os.Open("samples.csv")
		if err != nil {
			t.Fatal(err)
		}
		var out bytes.Buffer
		status := run(t.Context(), strings.Fields(line), stdin, &out, &out)
		if status != failed || !strings.Contains(out.String(), "it is the input") || !holds("samples.csv", classFirst) {
			t.Errorf("%s: status %d: %s", line, status, &out)
		}
		_ = stdin.Close()
	}
}

// stuck is a pipe that nobody serves. It asks for a stop once something waits on it.
type stuck struct {
	stop  func()
	until <-chan struct{}
}

func (s stuck) Read([]byte) (int, error) {
	s.stop()
	<-s.until
	return 0, io.ErrClosedPipe
}

func (s stuck) Write(p []byte) (int, error) { return s.Read(p) }

func TestACommandOnABlockedPipeStops(t *testing.T) {
	for _, line := range []string{"inspect -", "inspect example:wbc"} {
		ctx, stop := context.WithCancel(t.Context())
		pipe := stuck{stop, t.Context().Done()}
		if status := run(ctx, strings.Fields(line), pipe, pipe, pipe); status != failed {
			t.Errorf("%s: status %d", line, status)
		}
	}
}
