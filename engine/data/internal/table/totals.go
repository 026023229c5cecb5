package table

import (
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/lvqgpu/lvqgpu/engine/data/internal/lexicon"
	"github.com/lvqgpu/lvqgpu/engine/data/internal/seq"
	"github.com/lvqgpu/lvqgpu/internal/phrase"
)

// mostTallied columns are enough to tell a row of totals from a sample.
const mostTallied = 16

// tally sums up the values of a column.
type tally struct {
	count, mean, squares, least, greatest float64
	// values are kept for the median, unless the table comes in chunks.
	values []float64
}

func (s *tally) add(v float64) {
	if s.count == 0 {
		s.least, s.greatest = v, v
	}
	s.count++
	before := v - s.mean
	s.mean += before / s.count
	s.squares += before * (v - s.mean)
	s.least, s.greatest = min(s.least, v), max(s.greatest, v)
}

// gives reports whether v is a statistic of the column, as far as v was rounded for printing.
func (s *tally) gives(statistic lexicon.Statistic, v float64) bool {
	_, decimals, _ := strings.Cut(strconv.FormatFloat(v, 'f', -1, 32), ".")
	margin := 0.501*math.Pow10(-len(decimals)) + 1e-5*max(math.Abs(v), s.greatest-s.least)
	is := func(exact float64) bool { return math.Abs(v-exact) <= margin }
	switch statistic {
	case lexicon.Sum:
		// A total may be stale, or take in a header's numbers. It is still beyond every sample.
		return is(s.mean*s.count) || s.least >= 0 && v > 2*s.greatest && 2*v > s.mean*s.count
	case lexicon.Mean:
		return is(s.mean)
	case lexicon.Deviation:
		return is(math.Sqrt(s.squares/s.count)) || is(math.Sqrt(s.squares/(s.count-1)))
	case lexicon.Least:
		return is(s.least)
	case lexicon.Greatest:
		return is(s.greatest)
	case lexicon.Count:
		return v == s.count
	}
	n := len(s.values)
	if n == 0 || float64(n) < s.count { // a median lies within one deviation of the mean
		return math.Abs(v-s.mean) <= math.Sqrt(s.squares/s.count)+margin
	}
	slices.Sort(s.values)
	return is((s.values[(n-1)/2] + s.values[n/2]) / 2)
}

// addTallies adds the first rows to the tallies of a few columns, spread over the table.
func (t *Table) addTallies(rows int) {
	if t.tallies == nil {
		t.tallies = map[*Column]*tally{}
		numeric := t.Where((*Column).Numeric)
		for k := 0; k < len(numeric); k += 1 + len(numeric)/mostTallied {
			t.tallies[numeric[k]] = &tally{}
		}
	}
	for c, s := range t.tallies {
		for i := range rows {
			v := t.Values.At(i, c.Slot)
			if math.IsNaN(v) {
				continue
			}
			s.add(v)
			if !t.Partial {
				s.values = append(s.values, v)
			}
		}
	}
}

// holdsStatistic reports whether row i sums up the tallied ones, by its values or since it lacks a text that
// each of the rows before the given one has, such as a label.
func (t *Table) holdsStatistic(statistic lexicon.Statistic, i, samples int) bool {
	lacksText := func(c *Column) bool {
		return c.AsText && c.Texts[i] == "" && !slices.Contains(c.Texts[:samples], "")
	}
	compared, matches := 0, 0
	for c, s := range t.tallies {
		if v := t.Values.At(i, c.Slot); !math.IsNaN(v) {
			compared++
			if s.gives(statistic, v) {
				matches++
			}
		}
	}
	return 4*matches >= 3*compared || slices.ContainsFunc(t.Columns, lacksText)
}

// DropTotals drops the rows of totals and means that people put below a table. A sample may be called "max" too,
// so the name alone is not enough. It must see each chunk of a table.
func (t *Table) DropTotals() {
	if t.Partial {
		t.addTallies(t.Rows())
		return
	}
	k := slices.IndexFunc(t.Columns, func(c *Column) bool {
		return c.AsText && len(c.Texts) > 1 && lexicon.IsTotalName(c.Texts[len(c.Texts)-1])
	})
	if k < 0 {
		return
	}
	names, samples := t.Columns[k].Texts, t.Rows()
	for samples > 2 && lexicon.IsTotalName(names[samples-1]) && slices.Index(names, names[samples-1]) == samples-1 {
		samples--
	}
	t.addTallies(samples)
	rows := seq.From(0, samples)
	for i := samples; i < t.Rows(); i++ {
		if !t.holdsStatistic(lexicon.StatisticNamed(names[i]), i, samples) {
			t.Note("%s %d is a sample, as its values are not the %s of those above",
				t.RowUnit, t.Places[i], phrase.Quote(names[i]))
			rows = append(rows, i)
			continue
		}
		t.Note("left out %s %d (%s)", t.RowUnit, t.Places[i], phrase.Quote(names[i]))
		for _, c := range t.Columns {
			if c.Fault != nil && c.Fault.Place == t.Places[i] {
				c.Fault = nil
			}
		}
	}
	t.Places = seq.Pick(t.Places, rows)
	t.Values.KeepRows(rows)
	for _, c := range t.Columns {
		c.Texts = seq.Pick(c.Texts, rows)
	}
}
