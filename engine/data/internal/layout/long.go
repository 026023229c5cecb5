package layout

import (
	"math"
	"slices"
	"strings"

	"github.com/lvqgpu/lvqgpu/engine/data/internal/lexicon"
	"github.com/lvqgpu/lvqgpu/engine/data/internal/limit"
	"github.com/lvqgpu/lvqgpu/engine/data/internal/option"
	"github.com/lvqgpu/lvqgpu/engine/data/internal/seq"
	"github.com/lvqgpu/lvqgpu/engine/data/internal/table"
	"github.com/lvqgpu/lvqgpu/internal/decimal"
	"github.com/lvqgpu/lvqgpu/internal/usage"
)

// LongForm is a grid with a row for each point of each spectrum, as Raman maps are exported.
type LongForm struct {
	*Grid
	Curve
	// describing are the columns that stay the same along a spectrum.
	describing []int
}

// LongForm gives nil unless a column of positions runs along an axis while others describe its spectrum.
func (g *Grid) LongForm(o option.Options) (*LongForm, error) {
	if o.Layout != "" && o.Layout != "auto" || len(o.Keep) > 0 || g.width < 3 || g.width > 20 || g.declared != nil {
		return nil, nil
	}
	form := &LongForm{Grid: g, Curve: g.given}
	if form.axis == noColumn {
		form.axis = slices.IndexFunc(g.titles(), lexicon.IsAxisName)
	}
	if form.axis == noColumn {
		return nil, g.refuseUnnamedLongForm()
	}
	points, restarts := g.firstRun(form.axis)
	var varying []int
	form.describing, varying = g.sortColumns(form.axis, points)
	if points < 8 || form.describing == nil || !restarts && form.describing[0] > form.axis {
		return nil, nil
	}
	switch {
	case form.value != noColumn:
	case len(varying) == 1 && g.numeric[varying[0]]:
		form.value = varying[0]
	case len(varying) > 1 && restarts && points >= 20:
		return nil, g.askForColumns("it has a row for each point of each spectrum", []int{form.axis}, varying)
	default:
		return nil, nil
	}
	return form, nil
}

// refuseUnnamedLongForm refuses what has the shape of a map, but no name to bear that out.
func (g *Grid) refuseUnnamedLongForm() error {
	axis := g.width - 2
	points, restarts := g.firstRun(axis)
	if !restarts || points < 20 {
		return nil
	}
	describing, varying := g.sortColumns(axis, points)
	if describing == nil || !slices.Equal(varying, []int{axis + 1}) {
		return nil
	}
	return usage.Errorf("column %d repeats an axis, so there may be a row for each point of each spectrum; "+
		"settle it with {axis-column} %[1]d or {layout} rows", axis+1)
}

// firstRun counts the rows through which a column is in order, and reports whether it then starts anew.
func (g *Grid) firstRun(j int) (points int, restarts bool) {
	x := numbersDown(g.records[g.start:], j)
	points = min(len(x), 2)
	for points < len(x) && seq.IsOrdered(x[points-2:points+1]) {
		points++
	}
	return points, points < len(x) && 2*math.Abs(x[points]-x[0]) < math.Abs(x[points-1]-x[0])
}

// sortColumns tells the columns that stay the same in the first rows from those that vary. Row numbers are neither.
func (g *Grid) sortColumns(axis, points int) (same, varying []int) {
	for j := range g.width {
		switch {
		case j == axis || g.isEmptyColumn(j) || seq.IsCounter(numbersDown(g.records[g.start:][:points], j)):
		case seq.Distinct(seq.Head(g.cellsDown(j), points)) <= 1 && j != g.given.value:
			same = append(same, j)
		default:
			varying = append(varying, j)
		}
	}
	return same, varying
}

// Read gives a table with a row for each spectrum.
func (form *LongForm) Read(each table.Records, n lexicon.Notation, o option.Options) (*table.Table, error) {
	t := &table.Table{RowUnit: form.unit, ColumnUnit: "column", Named: true, Values: table.Store{Float64: o.Float64}}
	t.Note("a row for each point")
	t.Units = unitsAbove(form.titles(), form.Curve)
	for _, c := range seq.Pick(form.heading().Columns, form.describing) {
		c.Slot, c.AsText, c.Categorical = table.NoSlot, true, true
		t.Columns = append(t.Columns, c)
	}
	r := &longReader{LongForm: form, table: t, notation: n}
	if err := each(r.add); err != nil {
		return nil, err
	}
	if err := r.endSpectrum(); err != nil {
		return nil, err
	}
	nameByCoordinates(t)
	for slot, x := range r.positions {
		t.Columns = append(t.Columns, &table.Column{Name: decimal.Format(x), Number: form.width + 2 + slot, Slot: slot})
	}
	return t, nil
}

// nameByCoordinates makes an id of a map's coordinates, which are no classes however few they are.
func nameByCoordinates(t *table.Table) {
	coordinates := t.Where(func(c *table.Column) bool { return lexicon.IsOneOf(c.Name, "x", "y", "z") })
	isX := func(c *table.Column) bool { return lexicon.IsOneOf(c.Name, "x") }
	if !slices.ContainsFunc(coordinates, isX) {
		return
	}
	id := &table.Column{Name: "position id", Slot: table.NoSlot, AsText: true, Texts: make([]string, t.Rows())}
	for _, c := range coordinates {
		c.Role = table.Taken
		for i, text := range c.Texts {
			id.Texts[i] = lexicon.Trim(id.Texts[i] + " " + text)
		}
	}
	t.Columns = append(t.Columns, id)
}

type longReader struct {
	*LongForm
	table    *table.Table
	notation lexicon.Notation
	// positions are those of the first spectrum. x and y are the points of the latest, which has this description.
	positions, x, y []float64
	description     []string
}

func (r *longReader) add(record table.Record) error {
	switch cells := record.Cells; {
	case record.Line < r.records[r.start].Line || r.isComment(cells):
		return nil
	case len(cells) < r.width:
		return table.CutShort(r.unit, record, r.width)
	case len(table.Filled(cells)) > r.width:
		return table.RunsOn(r.unit, record, r.width)
	case len(r.x) == limit.Columns:
		return limit.ErrManyColumns
	}
	var point [2]float64
	for k, j := range [2]int{r.axis, r.value} {
		v, ok := r.notation.Value(record.Cells[j])
		if !ok || j == r.axis && math.IsNaN(v) {
			why := lexicon.WhyNotNumber(record.Cells[j], r.notation.Mark)
			return usage.Errorf("%s %d, column %d: %v", r.unit, record.Line, j+1, why)
		}
		point[k] = v
	}
	description := seq.Pick(record.Cells, r.describing)
	if len(r.x) == 0 || point[0] == r.x[0] || !slices.Equal(description, r.description) {
		if err := r.endSpectrum(); err != nil {
			return err
		}
		r.description = description
		r.table.Places = append(r.table.Places, record.Line)
		for k, cell := range description {
			r.table.Columns[k].Texts = append(r.table.Columns[k].Texts, strings.Clone(cell))
		}
	}
	r.x, r.y = append(r.x, point[0]), append(r.y, point[1])
	return nil
}

func (r *longReader) endSpectrum() error {
	if len(r.x) == 0 {
		return nil
	}
	if r.positions == nil {
		r.positions = slices.Clone(r.x)
	}
	if !slices.Equal(r.x, r.positions) {
		return usage.Errorf("it has a row for each point of each spectrum, but the one from %s %d on has another axis "+
			"than the first; save each as a file, or if each row is a sample, say so with {layout} rows",
			r.unit, r.table.Places[r.table.Rows()-1])
	}
	err := r.table.Values.Add(r.y, 1, len(r.y))
	r.x, r.y = r.x[:0], r.y[:0]
	return err
}
