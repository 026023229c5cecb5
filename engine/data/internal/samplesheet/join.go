package samplesheet

import (
	"slices"

	"github.com/lvqgpu/lvqgpu/engine/data/internal/lexicon"
	"github.com/lvqgpu/lvqgpu/engine/data/internal/option"
	"github.com/lvqgpu/lvqgpu/engine/data/internal/roles"
	"github.com/lvqgpu/lvqgpu/engine/data/internal/seq"
	"github.com/lvqgpu/lvqgpu/engine/data/internal/table"
	"github.com/lvqgpu/lvqgpu/internal/usage"
)

// Samples are those that a sheet is to label.
type Samples struct {
	Count int
	// IDs is nil if they have none.
	IDs []string
	// Aliases has each sample's other names if they are the files of a folder, and is nil otherwise.
	Aliases [][]string
	// HaveGroups is set where their own table has the column of groups.
	HaveGroups bool
	// Place names a sample for a message.
	Place func(i int) string
}

// names gives what a sheet may call sample i.
func (s Samples) names(i int) []string {
	if s.Aliases == nil {
		return s.IDs[i : i+1]
	}
	return append([]string{s.IDs[i]}, s.Aliases[i]...)
}

// Joined is what a sheet says about samples.
type Joined struct {
	// Labels and Groups have each sample's cell, which is empty if it has no row. Groups may be nil.
	Labels, Groups []string
	LabelName      string
	// Descriptions has the sheet's other columns.
	Descriptions []roles.Description
	// How says how the rows were matched, and which column has the labels.
	How string
}

// Join finds each sample's row, by id if a column has the ids and otherwise by order.
func (s *Sheet) Join(samples Samples, o option.Options) (*Joined, error) {
	m, err := s.match(samples, o)
	if err != nil {
		return nil, err
	}
	group := o.Group
	if samples.HaveGroups {
		group = ""
	}
	t := s.table(m)
	if empty := t.Where(isEmptyLabel); empty != nil && o.Label == "" {
		return nil, usage.Errorf("its column %s is empty; fill it, or name another with {label}", t.Title(empty[0]))
	}
	r, err := roles.OfSampleSheet(t, o.Label, group)
	if err != nil {
		return nil, err
	}
	joined := &Joined{Labels: s.cells(r.Label, m.rows), LabelName: r.Label.Name, How: "by id"}
	if r.Group != nil {
		joined.Groups = s.cells(r.Group, m.rows)
	}
	for _, c := range r.Where(func(c *table.Column) bool { return c != r.Label && c != r.Group }) {
		described := roles.Description{Column: c, Title: r.Title(c), Cells: s.cells(c, m.rows)}
		joined.Descriptions = append(joined.Descriptions, described)
	}
	if m.key == none {
		joined.How = "in their order"
	}
	if s.width() > 1 {
		joined.How += ", " + r.Title(r.Label)
	}
	return joined, nil
}

func isEmptyLabel(c *table.Column) bool {
	return lexicon.IsLabelName(c.Name) && seq.Distinct(c.Texts) == 0
}

// table gives the sheet as a table, in which the columns that can't be the label or the group are taken.
func (s *Sheet) table(m matching) *table.Table {
	t := &table.Table{RowUnit: "row", ColumnUnit: "column"}
	for j := range s.width() {
		c := &table.Column{Number: j + 1, Slot: table.NoSlot, AsText: true, Texts: s.column(j)}
		if m.header {
			c.Name, c.Texts = c.Texts[0], c.Texts[1:]
		}
		isOther := lexicon.IsIDName(c.Name) || lexicon.IsRunName(c.Name) || seq.Distinct(c.Texts) == 0 ||
			m.key == none && countsUp(c.Texts)
		if j == m.key || s.width() > 1 && isOther {
			c.Role = table.Taken
		}
		t.Columns = append(t.Columns, c)
	}
	t.Places = seq.From(0, len(t.Columns[0].Texts))
	return t
}

// cells gives a column's cells in some rows.
func (s *Sheet) cells(c *table.Column, rows []int) []string {
	cells := make([]string, len(rows))
	for i, k := range rows {
		if k != none {
			cells[i] = s.rows[k][c.Number-1]
		}
	}
	return cells
}

func countsUp(cells []string) bool {
	values := make([]float64, len(cells))
	for i, cell := range cells {
		values[i], _ = lexicon.Plain.Value(cell)
	}
	return seq.IsCounter(values)
}

// recursBelow reports whether a cell of the first row stands in another too.
func (s *Sheet) recursBelow(cell string) bool {
	return slices.ContainsFunc(s.rows[1:], func(row []string) bool { return slices.Contains(row, cell) })
}
