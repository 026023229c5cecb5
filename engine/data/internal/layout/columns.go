package layout

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/lvqgpu/lvqgpu/engine/data/internal/lexicon"
	"github.com/lvqgpu/lvqgpu/engine/data/internal/limit"
	"github.com/lvqgpu/lvqgpu/engine/data/internal/option"
	"github.com/lvqgpu/lvqgpu/engine/data/internal/seq"
	"github.com/lvqgpu/lvqgpu/engine/data/internal/table"
	"github.com/lvqgpu/lvqgpu/internal/dataset"
	"github.com/lvqgpu/lvqgpu/internal/decimal"
	"github.com/lvqgpu/lvqgpu/internal/phrase"
	"github.com/lvqgpu/lvqgpu/internal/usage"
)

// ReadColumns reads a grid whose samples are columns: each record becomes a column of the table.
func (g *Grid) ReadColumns(each table.Records, n lexicon.Notation, o option.Options) (*table.Table, error) {
	t := &table.Table{RowUnit: "column", ColumnUnit: g.unit, Named: true, Values: table.Store{Float64: o.Float64}}
	t.Note("samples in columns")
	key := g.keyColumn()
	t.Units = g.units(Curve{key, noColumn})
	samples, err := g.sampleColumns(key, t, o)
	if err != nil {
		return nil, err
	}
	for _, j := range samples {
		t.Places = append(t.Places, j+1)
	}
	r := &columnReader{
		Grid: g, table: t, notation: n, key: key, samples: samples,
		firstLine: g.records[g.firstPoint(key)].Line,
		given:     dataset.NewNameIndex([]string{o.Label, o.Group, o.ID, o.LabelName}),
		values:    make([]float64, len(samples)),
	}
	if err := each(r.add); err != nil {
		return nil, err
	}
	if r.slots == 0 {
		return nil, table.ErrNoNumbers
	}
	return t, t.Values.Transpose()
}

// sampleColumns gives the columns that are samples. The option Ignore may name others by their titles.
func (g *Grid) sampleColumns(key int, t *table.Table, o option.Options) ([]int, error) {
	rows := g.records[g.firstPoint(key):]
	axis, heading := numbersDown(rows, key), g.heading()
	_, values := g.axesAndValues()
	if len(values) > 0 && values[0] < key {
		return nil, usage.Errorf("column %d stands before the axis; name the spectrum with {value-column}", values[0]+1)
	}
	ignored := ignoredColumns(heading, t, o)
	isMZmine := slices.ContainsFunc(g.titles(), lexicon.MarksPeakTable)
	if title := strings.ToLower(g.titles()[key]); strings.HasSuffix(title, " peak area") {
		return nil, fmt.Errorf("column %d is a sample; put the column that names the peaks first", key+1)
	}
	var samples []int
	var describing []*table.Column
	for j := key + 1; j < g.width; j++ {
		_, hasValues := slices.BinarySearch(values, j)
		switch c := heading.Columns[j]; {
		case ignored[c]:
		case g.isEmptyColumn(j):
			if o.Predicting() && g.isEmptySampleColumn(j, key) && !g.describesPeak(j, isMZmine) {
				samples = append(samples, j)
			}
		case g.textual[j]:
			t.Note("left out column %d (text)", j+1)
		case axis != nil && slices.Equal(numbersDown(rows, j), axis): // the axis again, before each spectrum
		case !hasValues || g.describesPeak(j, isMZmine):
			describing = append(describing, c)
		default:
			samples = append(samples, j)
		}
	}
	if describing != nil {
		t.Note("left out %s (no samples)", heading.Titles(describing))
	}
	if samples == nil {
		return nil, errors.New("there is no column of values beside the first")
	}
	return samples, nil
}

// describesPeak reports whether a column says what each row is. MZmine starts the names of those with "row", and
// may give a sample's heights beside its areas.
func (g *Grid) describesPeak(j int, isMZmine bool) bool {
	titles := g.titles()
	title := strings.ToLower(titles[j])
	sample, isHeight := strings.CutSuffix(title, " peak height")
	isArea := func(other string) bool { return strings.EqualFold(other, sample+" peak area") }
	return lexicon.DescribesPeak(title) || isMZmine && strings.HasPrefix(title, "row ") ||
		isHeight && slices.ContainsFunc(titles, isArea)
}

// ignoredColumns finds the columns whose titles the option Ignore has, and notes them in t. Numbers are lines.
func ignoredColumns(heading, t *table.Table, o option.Options) map[*table.Column]bool {
	ignored := map[*table.Column]bool{}
	if len(o.Ignore) == 0 {
		return ignored
	}
	finder := heading.Finder()
	for _, spec := range o.Ignore {
		if found := finder.Named(spec); found != nil && !decimal.IsNumber(spec) && !lexicon.IsMetadataName(spec) {
			t.Ignored = append(t.Ignored, spec)
			t.Note("%s", o.Sprintf("left out %s ({ignore})", heading.Titles(found)))
			for _, c := range found {
				ignored[c] = true
			}
		}
	}
	return ignored
}

// columnReader turns records into the columns of a table.
type columnReader struct {
	*Grid
	table    *table.Table
	notation lexicon.Notation
	// key is the grid's column that names the features, and samples are those that hold their values.
	key     int
	samples []int
	// firstLine has the first feature. What stands above it describes the samples.
	firstLine int
	// given has the names that the options give to the label, group and id.
	given dataset.NameIndex
	// slots counts the numeric records so far, and values holds the latest.
	slots  int
	values []float64
	// budget is for the cells that are held as text.
	budget limit.Budget
}

func (r *columnReader) add(record table.Record) error {
	t, cells := r.table, record.Cells
	atTop := record.Line <= r.firstLine
	if atTop && r.fits(cells) {
		cells = r.aligned(cells)
	}
	switch used := len(table.Filled(cells)); {
	case r.isRemark(cells, record.Line):
		t.Comments++
		return nil
	case len(cells) < r.width || used > r.width:
		return fmt.Errorf("%s %d ends in column %d, but the table has %d", r.unit, record.Line, used, r.width)
	case len(t.Columns) == limit.Columns:
		return limit.ErrManyColumns
	}
	name := cells[r.key]
	if r.numeric[r.key] && !atTop && lexicon.IsTotalName(name) {
		t.Note("left out %s %d (%s)", r.unit, record.Line, phrase.Quote(name))
		return nil
	}
	if plain, sure := lexicon.Ungroup(name, r.notation.Mark); r.numeric[r.key] && (sure || r.notation.Grouped) {
		name = plain
	}
	c := &table.Column{Name: strings.Clone(name), Number: record.Line, Slot: table.NoSlot}
	t.Columns = append(t.Columns, c)
	cells = seq.Pick(cells, r.samples)
	words := r.parse(cells, c)
	isPoint, isMetadata := decimal.IsNumber(c.Name), lexicon.IsMetadataName(c.Name)
	if 2*words <= len(cells) || isPoint && !atTop {
		c.Slot = r.slots
		r.slots++
	}
	c.AsText = !c.Numeric() || atTop || isMetadata || r.given.Find(c.Name) != nil
	if c.AsText {
		if err := r.budget.Take(len(cells), limit.CellBytes); err != nil {
			return err
		}
		for _, cell := range cells {
			c.Texts = append(c.Texts, strings.Clone(cell))
		}
	}
	if !c.Numeric() {
		return nil
	}
	if r.numeric[r.key] && record.Line >= r.firstLine && !isPoint && !isMetadata {
		return usage.Errorf("%s %d, column %d: the position %v",
			r.unit, record.Line, r.key+1, lexicon.WhyNotNumber(c.Name, r.notation.Mark))
	}
	return t.Values.Add(r.values, 1, len(r.values))
}

// isRemark reports whether a record is a title, a comment, or one of the settings that instruments
// write below the last point.
func (r *columnReader) isRemark(cells []string, line int) bool {
	used := len(table.Filled(cells))
	if line > r.firstLine {
		isSetting := r.numeric[r.key] && len(cells) < r.width && used <= r.key+2 &&
			!slices.ContainsFunc(seq.Head(cells, r.key+1), decimal.IsNumber) && !lexicon.IsMetadataName(cells[0])
		return isSetting || r.isComment(cells)
	}
	isTitle := line < r.firstLine && (!r.fits(cells) || used <= r.key+1 || areUnits(cells[r.key+1:]))
	return isTitle || r.isComment(cells) && !r.fits(cells)
}

// areUnits reports whether cells are all in brackets, as units are.
func areUnits(cells []string) bool {
	return !slices.ContainsFunc(cells, func(cell string) bool { return cell != "" && cell[0] != '[' && cell[0] != '(' })
}

// parse reads cells into r.values, counts those that are no numbers, and notes the first in c.
func (r *columnReader) parse(cells []string, c *table.Column) (words int) {
	for i, cell := range cells {
		v, ok := r.notation.Value(cell)
		r.values[i] = v
		if ok {
			continue
		}
		words++
		if c.Fault == nil {
			c.Fault = &table.Fault{Place: r.table.Places[i], Why: lexicon.WhyNotNumber(cell, r.notation.Mark)}
		}
	}
	return words
}
