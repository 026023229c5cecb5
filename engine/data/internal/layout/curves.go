package layout

import (
	"errors"
	"slices"
	"strings"

	"github.com/lvqgpu/lvqgpu/engine/data/internal/lexicon"
	"github.com/lvqgpu/lvqgpu/engine/data/internal/option"
	"github.com/lvqgpu/lvqgpu/engine/data/internal/seq"
	"github.com/lvqgpu/lvqgpu/engine/data/internal/table"
	"github.com/lvqgpu/lvqgpu/internal/decimal"
	"github.com/lvqgpu/lvqgpu/internal/phrase"
	"github.com/lvqgpu/lvqgpu/internal/usage"
)

// noColumn stands for a column that was not given, or that a spectrum lacks.
const noColumn = -1

// Curve is the columns of one spectrum.
type Curve struct{ axis, value int }

// titles gives the names above the columns, which are empty where there are none.
func (g *Grid) titles() []string {
	if g.cachedTitles == nil {
		g.cachedTitles = g.findTitles()
	}
	return g.cachedTitles
}

func (g *Grid) findTitles() []string {
	titles := make([]string, g.width)
	if g.start > 0 && !g.fits(g.namesIn(g.start-1)) { // Renishaw puts two tabs between its names
		names := slices.DeleteFunc(slices.Clone(g.namesIn(g.start-1)), func(name string) bool { return name == "" })
		if len(names) == g.filledWidth(nil, g.records[g.start:]) {
			copy(titles, names)
			return titles
		}
	}
	if at := g.wordyHeader(); at >= 0 {
		return g.aligned(g.namesIn(at))
	}
	return titles
}

// heading gives the grid's columns as those of a table, to find them and to name them in messages.
func (g *Grid) heading() *table.Table {
	t := &table.Table{ColumnUnit: "column"}
	for j, name := range g.titles() {
		t.Columns = append(t.Columns, &table.Column{Name: strings.TrimLeft(name, "#"), Number: j + 1})
	}
	return t
}

// findGiven finds the columns of positions and of values that the options name.
func (g *Grid) findGiven(o option.Options) (err error) {
	find := func(setting usage.Name, spec string) (int, error) {
		if spec == "" {
			return noColumn, nil
		}
		finder := g.heading().Finder()
		if bare := strings.TrimLeft(spec, "#"); finder.Named(bare) != nil && !decimal.IsNumber(bare) {
			spec = bare
		}
		c, err := finder.One(setting, spec)
		if err != nil {
			return noColumn, err
		}
		if !g.numeric[c.Number-1] {
			return noColumn, usage.Errorf("%s %s: that column has no numbers", setting, phrase.Printable(spec))
		}
		return c.Number - 1, nil
	}
	g.given.axis, err = find("axis-column", o.AxisColumn)
	if err != nil {
		return err
	}
	g.given.value, err = find("value-column", o.ValueColumn)
	if err == nil && g.given.value == g.keyColumn() && g.width > 1 {
		return usage.Errorf("{value-column} names the column of positions; name another with {axis-column}")
	}
	return err
}

// Curves gives the spectra of a grid whose points are its rows: its one spectrum, or several that each have an
// axis of their own. It gives nil for a table of samples in columns.
func (g *Grid) Curves(o option.Options) ([]Curve, error) {
	key := g.keyColumn()
	axes, values := g.axesAndValues()
	switch {
	case !g.numeric[key]:
		return nil, nil
	case g.width == 1:
		return []Curve{{noColumn, key}}, nil
	case g.given.value != noColumn && len(axes) == 1:
		return []Curve{{key, g.given.value}}, nil
	case len(values) == 0:
		return nil, nil
	case len(axes) > 1 && g.given.value == noColumn && eachHasValues(axes, values):
		return g.pairs(axes, values), nil
	case len(axes) > 1:
		return nil, g.askForColumns("it has several axes", axes, values)
	case len(values) == 1 && (values[0] == key+1 || g.given.axis != noColumn):
		return []Curve{{key, values[0]}}, nil
	case o.Layout == "columns" || !g.namesChannels(values):
		return nil, nil
	}
	titles := g.titles()
	rest := slices.DeleteFunc(slices.Clone(values), func(j int) bool { return lexicon.IsIngredientName(titles[j]) })
	if len(rest) == 1 && lexicon.IsResultName(titles[rest[0]]) {
		return []Curve{{key, rest[0]}}, nil
	}
	return nil, usage.Errorf("%w; if each column is a sample, say so with {layout} columns",
		g.askForColumns("its columns seem to be parts of one measurement", axes, values))
}

// OwnCurves is Curves for a file of a folder, which can't be a table.
func (g *Grid) OwnCurves(o option.Options) ([]Curve, error) {
	o.Layout = ""
	curves, err := g.Curves(o)
	if curves != nil || err != nil {
		return curves, err
	}
	axes, values := g.axesAndValues()
	if len(values) == 0 || !g.numeric[axes[0]] {
		return nil, errors.New("it isn't two columns of numbers")
	}
	return nil, g.askForColumns("it isn't two columns of numbers", axes, values)
}

func (g *Grid) namesChannels(values []int) bool {
	return lexicon.AreChannelNames(seq.Pick(g.titles(), values))
}

func (g *Grid) askForColumns(why string, axes, values []int) error {
	t := g.heading()
	result := max(slices.IndexFunc(seq.Pick(g.titles(), values), lexicon.IsResultName), 0)
	return usage.Errorf("%s; choose among %s, as in {axis-column} %s {value-column} %s",
		why, t.Titles(t.Columns), t.Columns[axes[len(axes)-1]].Spec(), t.Columns[values[result]].Spec())
}

// axesAndValues sorts the numeric columns from the key on. Where the user has named the axis, it is the only
// one, and the values may stand before it too.
func (g *Grid) axesAndValues() (axes, values []int) {
	key := g.keyColumn()
	rows := g.records[g.firstPoint(key):]
	axes = []int{key}
	isLone := key+1 < g.width && !slices.Contains(g.numeric[key+2:], true)
	paired := !isLone && g.isPaired(key, rows)
	for j := range g.width {
		switch {
		case !g.numeric[j] || j == key:
		case j < key && (g.given.axis == noColumn || seq.IsCounter(numbersDown(rows, j))):
		case j > key && isLone || !paired && !g.isNamedAxis(j, key) || paired && len(values) < len(axes):
			values = append(values, j)
		default:
			axes = append(axes, j)
		}
	}
	if g.given.axis != noColumn {
		return axes[:1], values
	}
	return axes, values
}

// isNamedAxis reports whether a column has the name of an axis, and is in order. A sample may be called "ppm".
func (g *Grid) isNamedAxis(j, key int) bool {
	first := g.firstPoint(key)
	isName := func(r table.Record) bool { return len(r.Cells) > j && lexicon.IsAxisName(r.Cells[j]) }
	return slices.ContainsFunc(g.records[:first], isName) && seq.IsOrdered(numbersDown(g.records[first:], j))
}

// isPaired reports whether every other numeric column from the key on is in order, over much the same range.
func (g *Grid) isPaired(key int, rows []table.Record) bool {
	first := numbersDown(rows, key)
	isLikeFirst := func(j int) bool {
		x := numbersDown(rows, j)
		if len(x) < 5 || len(first) < 5 || !seq.IsOrdered(x) {
			return false
		}
		low, high, firstLow, firstHigh := slices.Min(x), slices.Max(x), slices.Min(first), slices.Max(first)
		return 2*(min(high, firstHigh)-max(low, firstLow)) >= min(high-low, firstHigh-firstLow)
	}
	count := 1
	for j := key + 1; j < g.width; j++ {
		if !g.numeric[j] {
			continue
		}
		if isAxis := count%2 == 0; isLikeFirst(j) != isAxis {
			return false
		}
		count++
	}
	return count >= 4 && count%2 == 0
}

// eachHasValues reports whether a column of values follows each axis.
func eachHasValues(axes, values []int) bool {
	return !slices.ContainsFunc(axes, func(j int) bool {
		_, found := slices.BinarySearch(values, j+1)
		return !found
	})
}

// pairs gives each column of values the axis before it. It gives nil if all axes are the same, as in a table.
func (g *Grid) pairs(axes, values []int) []Curve {
	rows := g.records[g.firstPoint(axes[0]):]
	first := numbersDown(rows, axes[0])
	if !slices.ContainsFunc(axes, func(j int) bool { return !slices.Equal(numbersDown(rows, j), first) }) {
		return nil
	}
	curves := make([]Curve, len(values))
	for k, j := range values {
		next, _ := slices.BinarySearch(axes, j)
		curves[k] = Curve{axes[next-1], j}
	}
	return curves
}
