// Package text reads delimited text in any dialect: CSV, TSV and columns between spaces.
package text

import (
	"cmp"
	"slices"
	"strings"

	"github.com/lvqgpu/lvqgpu/engine/data/internal/format"
	"github.com/lvqgpu/lvqgpu/engine/data/internal/layout"
	"github.com/lvqgpu/lvqgpu/engine/data/internal/lexicon"
	"github.com/lvqgpu/lvqgpu/engine/data/internal/option"
	"github.com/lvqgpu/lvqgpu/engine/data/internal/seq"
	"github.com/lvqgpu/lvqgpu/engine/data/internal/spectrum"
	"github.com/lvqgpu/lvqgpu/engine/data/internal/table"
)

// Format has no signature, so it matches every file.
var Format = format.Format{
	Matches:    func(*format.File) bool { return true },
	Read:       read,
	Spectra:    readSpectrum,
	Extensions: []string{"txt", "csv", "tsv", "tab", "dpt", "dat", "xy", "asc", "ascii", "prn"},
	Labels:     readLabels,
}

// chunkValues is the least size of a chunk of a stream, but for the last.
const chunkValues = 1 << 19

// open judges a text by its head. The result lacks Fill.
func open(f *format.File, o option.Options) (*Reader, format.Cells, error) {
	text, err := NewReader(f, o.Encoding)
	if err != nil {
		return nil, format.Cells{}, err
	}
	head, err := text.head()
	if err != nil {
		return nil, format.Cells{}, err
	}
	grid, err := layout.NewGrid(head, "line", o)
	if err != nil {
		return nil, format.Cells{}, err
	}
	notation, err := grid.Notation(text.separator == ';', o)
	name := describe(text.separator, notation)
	return text, format.Cells{Format: name, Grid: grid, Notation: notation, Records: text.eachRecord}, err
}

func describe(s separator, n lexicon.Notation) string {
	name := map[separator]string{',': "commas", ';': "semicolons", '\t': "tabs", '|': "bars", spaces: "spaces"}[s]
	if n.Mark == ',' {
		return "text with " + name + " and decimal commas"
	}
	return "text with " + name
}

func read(f *format.File, r format.Request) error {
	text, cells, err := open(f, r.Options)
	if err != nil {
		return err
	}
	cells.Fill = func(t *table.Table, first table.Record) error {
		if t.KeepsEmpty {
			t.Empty = text.emptyAbove(first, t.Named)
		}
		text.skipTo(first)
		return text.eachBatch(t.Plan(cells.Notation), func(b *table.Batch) error {
			// A full table is held back until more rows have come, so that the last chunk is known as such.
			if r.Chunked && t.Rows()*len(t.Columns) >= chunkValues && b.Rows() > 0 {
				if err := deliverChunk(t, r); err != nil {
					return err
				}
			}
			return t.Add(b)
		})
	}
	return cells.Read(f, r)
}

func deliverChunk(t *table.Table, to format.Sink) error {
	t.Partial = true
	err := to.Table(t)
	t.Partial = false
	t.Clear()
	return err
}

func readSpectrum(f *format.File, o option.Options) ([]*spectrum.Spectrum, []string, error) {
	_, cells, err := open(f, o)
	if err != nil {
		return nil, nil, err
	}
	curves, err := cells.Grid.OwnCurves(o)
	if err != nil {
		return nil, nil, err
	}
	all, notes, err := cells.Grid.ReadSpectra(curves, cells.Records, cells.Notation)
	for _, s := range all {
		err = cmp.Or(err, f.Budget.Take(1, f.Packer.Pack(s)))
	}
	return all, notes, err
}

func readLabels(f *format.File, o option.Options) ([]table.Record, error) {
	text, err := NewReader(f, o.Encoding)
	if err != nil {
		return nil, err
	}
	head, err := text.head()
	if err != nil {
		return nil, err
	}
	if s, ok := separatorOfHeader(view(text.pending), o); ok {
		text.separator = s
	} else if text.separator == spaces || text.separator == ',' && len(head[0].Cells) == 1 {
		text.separator = '\t'
		if spacesSeparateLabels(view(text.pending), o) {
			text.separator = spaces
		}
	}
	return format.LabelRows(text.eachRecord)
}

// separatorOfHeader gives the separator that sets a label's name apart in one of the first lines. A sample sheet
// may have no numbers to go by but those of its title.
func separatorOfHeader(head string, o option.Options) (separator, bool) {
	for _, line := range seq.Head(firstLines(head), 10) {
		for _, s := range []separator{'\t', ';', ',', '|'} {
			if cells := s.split(line); len(cells) > 1 && slices.ContainsFunc(cells, o.NamesLabel) {
				return s, true
			}
		}
	}
	return 0, false
}

// spacesSeparateLabels reports whether spaces stand between quotes or names, or in the only line.
// Otherwise they are part of the labels.
func spacesSeparateLabels(head string, o option.Options) bool {
	lines := strings.SplitN(strings.TrimSpace(head), "\n", 3)
	return len(lines) == 1 || strings.Contains(lines[1], `" `) ||
		slices.ContainsFunc(spaces.split(lines[0])[1:], o.NamesLabel)
}
