package main

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/lvqgpu/lvqgpu/engine/data"
)

// spectraCSV stands in for the reader's own file.
func spectraCSV() []byte {
	d := data.Spectra(40, 400, 2, 0)
	var text strings.Builder
	row := append([]float64(nil), d.Axis...)
	for i := -1; i < len(d.Labels); i++ {
		id, label := "id", "class"
		if i >= 0 {
			d.X.Row(row, i)
			id, label = fmt.Sprint("s", i), d.Labels[i]
		}
		values := strings.Fields(strings.Trim(fmt.Sprint(row), "[]"))
		fmt.Fprintf(&text, "%s,%s,%s\n", id, strings.Join(values, ","), label)
	}
	return []byte(text.String())
}

// Each page's commands run in order, in an empty folder. Those for a GPU, the rival or a cluster don't.
func TestTheManualsCommandsRun(t *testing.T) {
	pages, _ := filepath.Glob("../../docs/*.md")
	blocks, ran := regexp.MustCompile("(?s)```sh\n(.*?)```"), 0
	trailer, elsewhere := regexp.MustCompile(` +(#|> ).*`), regexp.MustCompile(`cuda|lvqgpu bench`)
	for _, page := range append(pages, "../../README.md") {
		text, err := os.ReadFile(page)
		if err != nil {
			t.Fatal(err)
		}
		t.Run(filepath.Base(page), func(t *testing.T) {
			t.Chdir(t.TempDir())
			for _, name := range []string{"spectra.csv", "data.csv", "nir.csv"} {
				if err := os.WriteFile(name, spectraCSV(), 0o600); err != nil {
					t.Fatal(err)
				}
			}
			for _, block := range blocks.FindAllStringSubmatch(strings.ReplaceAll(string(text), "\\\n", ""), -1) {
				for line := range strings.Lines(trailer.ReplaceAllString(block[1], "")) {
					if arguments, ours := strings.CutPrefix(line, "lvqgpu "); ours && !elsewhere.MatchString(line) {
						if status, _, stderr := shell(t, arguments, ""); status != done {
							t.Errorf("%s%s", line, stderr)
						}
						ran++
					}
				}
			}
		})
	}
	if ran < 25 {
		t.Errorf("only %d commands were found", ran)
	}
}
