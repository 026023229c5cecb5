package format

import (
	"slices"
	"strings"

	"github.com/lvqgpu/lvqgpu/engine/data/internal/layout"
	"github.com/lvqgpu/lvqgpu/engine/data/internal/lexicon"
	"github.com/lvqgpu/lvqgpu/engine/data/internal/limit"
	"github.com/lvqgpu/lvqgpu/engine/data/internal/option"
	"github.com/lvqgpu/lvqgpu/engine/data/internal/spectrum"
	"github.com/lvqgpu/lvqgpu/engine/data/internal/table"
)

// Cells is a file of rows of cells, such as a text or a sheet, whose layout is yet to be told.
type Cells struct {
	// Format is what the summary calls it.
	Format   string
	Grid     *layout.Grid
	Notation lexicon.Notation
	// Records visits all its rows.
	Records table.Records
	// Fill adds its rows to a table from the first on, if they turn out to be the samples.
	Fill func(t *table.Table, first table.Record) error
}

// Read tells the layout, and delivers the samples in it.
func (c Cells) Read(f *File, r Request) error {
	long, err := c.Grid.LongForm(r.Options)
	if err != nil {
		return err
	}
	if long != nil {
		return c.deliver(long.Read, r)
	}
	inColumns, err := c.Grid.SamplesInColumns(r.Options)
	if err != nil {
		return err
	}
	if !inColumns {
		return c.readRows(r)
	}
	curves, err := c.Grid.Curves(r.Options)
	if err != nil {
		return err
	}
	if curves == nil {
		return c.deliver(c.Grid.ReadColumns, r)
	}
	all, notes, err := c.Grid.ReadSpectra(curves, c.Records, c.Notation)
	if err != nil {
		return err
	}
	if len(all) == 1 {
		all[0].ID = spectrum.Stem(f.Name)
		notes = slices.Insert(notes, 0, "one spectrum")
	}
	return r.Spectra(all, c.Format, notes)
}

// readTable reads all records in one layout.
type readTable func(table.Records, lexicon.Notation, option.Options) (*table.Table, error)

func (c Cells) deliver(read readTable, r Request) error {
	t, err := read(c.Records, c.Notation, r.Options)
	if err != nil {
		return err
	}
	t.Format = c.Format
	return r.Table(t)
}

func (c Cells) readRows(r Request) error {
	t, first, err := c.Grid.StartRows(r.Options)
	if err != nil {
		return err
	}
	t.Format = c.Format
	if err := c.Fill(t, first); err != nil {
		return err
	}
	return r.Table(t)
}

// LabelRows collects the records of a file of labels, without its comments.
func LabelRows(each table.Records) (rows []table.Record, err error) {
	var budget limit.Budget
	cells := 0
	err = each(func(r table.Record) error {
		cells += len(r.Cells)
		if cells > limit.HeldCells {
			return limit.ErrManyCells
		}
		first := r.Cells[0]
		namesRowNumbers := first == "#" && len(rows) == 0 && len(r.Cells) > 1
		isComment := (first == "#" || strings.HasPrefix(first, "# ")) && !namesRowNumbers
		if !isComment {
			rows = append(rows, r)
		}
		return budget.Take(1, limit.RowBytes+len(r.Cells)*limit.CellBytes)
	})
	return rows, err
}
