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
func spectraCSV() []byte { return []byte(spectraFrom(0)) }

// spectraFrom gives 40 samples of one instrument, from some row on.
func spectraFrom(first int) string {
	d := data.Spectra(80, 400, 2, 0)
	var text strings.Builder
	line := func(id string, values []float64, label string) {
		cells := strings.Fields(strings.Trim(fmt.Sprint(values), "[]"))
		fmt.Fprintf(&text, "%s,%s,%s\n", id, strings.Join(cells, ","), label)
	}
	line("id", d.Axis, "class")
	row := make([]float64, len(d.Axis))
	for i := first; i < first+40; i++ {
		d.X.Row(row, i)
		line(fmt.Sprint("s", i), row, d.Labels[i])
	}
	return text.String()
}

// writePlate stands in for a folder of raw mass spectra, with a subfolder for each class.
func writePlate(t *testing.T) {
	d := data.Spectra(12, 1000, 2, 0)
	row := make([]float64, len(d.Axis))
	for i, label := range d.Labels {
		d.X.Row(row, i)
		var text strings.Builder
		for j, at := range d.Axis {
			fmt.Fprintf(&text, "%v\t%v\n", at, row[j])
		}
		if err := os.MkdirAll(filepath.Join("plate", label), 0o700); err != nil {
			t.Fatal(err)
		}
		mustWrite(t, filepath.Join("plate", label, fmt.Sprint(i, ".txt")), text.String())
	}
}

// Each page's commands run in order, in an empty folder. Those for a GPU, the rival or a cluster don't.
func TestTheManualsCommandsRun(t *testing.T) {
	pages, _ := filepath.Glob("../../docs/*.md")
	blocks, ran := regexp.MustCompile("(?s)```sh\n(.*?)```"), 0
	trailer, elsewhere := regexp.MustCompile(` +(#|> ).*`), regexp.MustCompile(`cuda|lvqgpu bench`)
	own, unseen := spectraFrom(0), spectraFrom(40)
	for _, page := range append(pages, "../../README.md") {
		text, err := os.ReadFile(page)
		if err != nil {
			t.Fatal(err)
		}
		t.Run(filepath.Base(page), func(t *testing.T) {
			t.Chdir(t.TempDir())
			for _, name := range []string{"spectra.csv", "data.csv", "nir.csv"} {
				mustWrite(t, name, own)
			}
			mustWrite(t, "new.csv", unseen)
			if filepath.Base(page) == "tutorial.md" {
				writePlate(t)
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
