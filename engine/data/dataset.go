// Package data reads labelled samples from the files that people have.
//
// A reading is either right or refused: where a file can be read in two ways, the error names the
// candidates and the flag that settles it. docs/data.md has the rules.
package data

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"gonum.org/v1/gonum/mat"
)

// Dataset is a table of samples. Optional fields are nil where the source has no such thing.
type Dataset struct {
	// X holds the features, a row per sample.
	X Rows
	// Features names the columns of X. Optional.
	Features []string
	// Axis is the rising position (m/z, wavenumber) of each column of X. Optional.
	Axis []float64
	// Labels, IDs and Groups have an entry per sample. Each is optional. A label is empty, which
	// means unknown, only under Options.Unlabelled.
	Labels, IDs, Groups []string
	// LabelName is the name of the column that Labels came from, if it had one.
	LabelName string
	// Source names the file, for messages.
	Source string
	// Files lists every file that was read, so that no output replaces one of them.
	Files []string
	// Summary says in one line how the source was read, and what was left out.
	Summary string

	// unit and places say where each sample stands in Source, such as "line" 12.
	unit   string
	places []int
	// paths has each sample's own file, where the source is a folder.
	paths []string
}

// Place names sample i for a message: the file, the line or row, and the id where there is one.
func (d *Dataset) Place(i int) string {
	if d.paths != nil {
		return d.paths[i]
	}
	place := fmt.Sprintf("row %d", i+1)
	if d.places != nil {
		place = fmt.Sprintf("%s %d", d.unit, d.places[i])
	}
	if d.Source != "" {
		place = d.Source + ", " + place
	}
	if d.IDs != nil && d.IDs[i] != "" {
		place += fmt.Sprintf(" (id %s)", printable(d.IDs[i]))
	}
	return place
}

// Classes gives the sorted class names, in numeric order where all are numbers, and each sample's
// index among them. A sample whose label is unknown has index -1.
func (d *Dataset) Classes() (names []string, of []int) {
	if d.Labels == nil {
		return nil, nil
	}
	values := map[string]float64{}
	numeric := true
	for _, label := range d.Labels {
		if _, seen := values[label]; !seen && label != "" {
			v, ok := parseNumber(label, '.')
			values[label], numeric = v, numeric && ok
			names = append(names, label)
		}
	}
	slices.Sort(names)
	if numeric {
		slices.SortStableFunc(names, func(a, b string) int { return cmp.Compare(values[a], values[b]) })
	}
	index := map[string]int{"": -1}
	for k, name := range names {
		index[name] = k
	}
	of = make([]int, len(d.Labels))
	for i, label := range d.Labels {
		of[i] = index[label]
	}
	return names, of
}

// FromMatrix makes a dataset of the rows of x, without copying them. The labels may be nil.
func FromMatrix(x mat.Matrix, labels []string) *Dataset {
	rows, cols := x.Dims()
	return &Dataset{X: gonumRows{x}, Labels: labels, Summary: fmt.Sprintf("%d × %d matrix", rows, cols)}
}

type gonumRows struct{ mat.Matrix }

func (g gonumRows) Row(dst []float64, i int) {
	_, cols := g.Dims()
	mat.Row(dst[:cols], i, g.Matrix)
}

// Cell makes text safe as a field of a CSV file: what a spreadsheet would run as a formula gets a
// leading apostrophe, while a number such as -1 stays as it is. Quoting is left to encoding/csv.
func Cell(text string) string {
	start := strings.TrimLeft(text, " \t\r\n")
	if _, isNumber := parseNumber(text, '.'); isNumber || start == "" || start == "-" || start == "+" {
		return text
	}
	if strings.IndexAny(start, "=+-@＝＋－＠") == 0 || text[0] == '\t' || text[0] == '\r' {
		return "'" + text
	}
	return text
}

// printable shortens users' text for a message, and escapes what would disturb a terminal.
func printable(text string) string {
	quoted := quote(text)
	if inner := quoted[1 : len(quoted)-1]; !strings.Contains(inner, `\`) {
		return inner
	}
	return quoted
}

func quote(text string) string {
	const longest = 60
	if runes := []rune(text[:min(len(text), 4*longest+4)]); len(runes) > longest {
		text = string(runes[:longest]) + "…"
	}
	return strconv.Quote(text)
}

// listed joins the first few of some names.
func listed(names []string) string {
	const most = 8
	if len(names) > most {
		return fmt.Sprintf("%s and %d more", strings.Join(names[:most], ", "), len(names)-most)
	}
	return strings.Join(names, ", ")
}

// counted gives "1 row" or "2 rows".
func counted(n int, noun string) string {
	if n == 1 {
		return "1 " + noun
	}
	return fmt.Sprintf("%d %ss", n, noun)
}
