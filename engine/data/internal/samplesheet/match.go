package samplesheet

import (
	"fmt"
	"slices"
	"strings"

	"golang.org/x/text/unicode/norm"

	"github.com/lvqgpu/lvqgpu/engine/data/internal/lexicon"
	"github.com/lvqgpu/lvqgpu/engine/data/internal/option"
	"github.com/lvqgpu/lvqgpu/engine/data/internal/seq"
	"github.com/lvqgpu/lvqgpu/internal/decimal"
	"github.com/lvqgpu/lvqgpu/internal/phrase"
	"github.com/lvqgpu/lvqgpu/internal/usage"
)

// none stands for no row, or no column.
const none = -1

// matching ties samples to the rows of a sheet.
type matching struct {
	// key is the column of ids, or none where the rows go by their order.
	key int
	// rows has each sample's row, or none.
	rows   []int
	header bool
}

func (m matching) matched() int { return seq.Count(m.rows, func(k int) bool { return k != none }) }

func (s *Sheet) match(samples Samples, o option.Options) (matching, error) {
	if samples.IDs != nil && s.width() == 1 {
		s.splitAtSpace(samples)
	}
	if samples.IDs != nil && s.width() > 1 {
		m, err := s.matchByID(samples)
		if err != nil {
			return m, err
		}
		if m.key != none {
			return m, s.checkUnmatched(samples, m)
		}
	}
	m := matching{key: none, rows: seq.From(0, samples.Count)}
	if s.namesItsColumns(o) || len(s.rows) == samples.Count+1 && s.startsWithNames() {
		m.header = true
		m.rows = seq.From(1, samples.Count)
	}
	return m, s.checkOrder(samples, m.rows[0])
}

// splitAtSpace reads a list as ids and labels, if most of its lines start with a sample's name.
func (s *Sheet) splitAtSpace(samples Samples) {
	split := &Sheet{}
	for _, row := range s.rows {
		id, label, ok := strings.Cut(row[0], " ")
		if !ok {
			return
		}
		split.rows = append(split.rows, []string{id, lexicon.Trim(label)})
	}
	if m, _ := split.matchByID(samples); m.key == 0 && 2*m.matched() > samples.Count {
		s.rows = split.rows
	}
}

// matchByID finds the column that names most samples, if any does.
func (s *Sheet) matchByID(samples Samples) (matching, error) {
	best, bestRepeated := matching{key: none}, ""
	for j := range s.width() {
		rowOf, repeated := s.index(j)
		m := matching{key: j, rows: findRows(samples, rowOf)}
		// A column of classes 1, 2, 3 matches a few ids by chance.
		holdsIDs := repeated == "" || 2*len(rowOf) > len(s.rows) && 2*m.matched() > samples.Count
		if holdsIDs && m.matched() > best.matched() {
			best, bestRepeated = m, repeated
		}
	}
	best.header = !slices.Contains(best.rows, 0)
	if bestRepeated != "" {
		return best, fmt.Errorf("%s stands in more than one row", phrase.Quote(bestRepeated))
	}
	return best, nil
}

// index gives the row of each id in column j, and an id that stands in rows that differ, if there is one.
func (s *Sheet) index(j int) (rowOf map[string]int, repeated string) {
	rowOf = map[string]int{}
	for k, row := range s.rows {
		key := idKey(row[j])
		if earlier, seen := rowOf[key]; seen && row[j] != "" && !slices.Equal(row, s.rows[earlier]) {
			repeated = row[j]
		}
		rowOf[key] = k
	}
	delete(rowOf, "")
	return rowOf, repeated
}

func findRows(samples Samples, rowOf map[string]int) []int {
	rows := slices.Repeat([]int{none}, samples.Count)
	for i := range rows {
		for _, name := range samples.names(i) {
			if k, ok := rowOf[idKey(name)]; ok {
				rows[i] = k
				break
			}
		}
	}
	return rows
}

// idKey is the same for the spellings of an id or a path: 7 and 7.0, or a/B.txt and .\a\b.txt.
func idKey(name string) string {
	if v, ok := decimal.ParseEither(name); ok && strings.Contains(name, ".") && decimal.IsWhole(v) {
		return decimal.Format(v)
	}
	name = lexicon.Unescaped(name)
	return strings.TrimPrefix(strings.ReplaceAll(strings.ToLower(norm.NFC.String(name)), `\`, "/"), "./")
}

// namesItsColumns reports whether the first row has the name of a label or an id.
func (s *Sheet) namesItsColumns(o option.Options) bool {
	return slices.ContainsFunc(s.rows[0], func(cell string) bool {
		return (o.NamesLabel(cell) || lexicon.IsIDName(cell)) && !s.recursBelow(cell)
	})
}

// startsWithNames tells a header, such as R's "x" or the 0 of pandas, from a label too many.
func (s *Sheet) startsWithNames() bool {
	last := s.column(s.width() - 1)
	name, below := last[0], last[1:]
	emptyCorner := s.width() > 1 && s.rows[0][0] == ""
	loneWord := !decimal.IsNumber(name) && !slices.Contains(below, name)
	return emptyCorner || loneWord || name == "0" && !decimal.IsNumber(below[0])
}

// checkUnmatched refuses ids that differ on both sides, as they do when mistyped or shifted by one.
func (s *Sheet) checkUnmatched(samples Samples, m matching) error {
	i := slices.Index(m.rows, none)
	if i < 0 {
		return nil
	}
	used := map[string]bool{"": true}
	for _, k := range m.rows {
		if k != none {
			used[s.rows[k][m.key]] = true
		}
	}
	for _, row := range s.rows[1:] {
		if !used[row[m.key]] {
			return fmt.Errorf("it has no row for %s, and its %s matches no sample", samples.Place(i), phrase.Quote(row[m.key]))
		}
	}
	return nil
}

// checkOrder makes sure that the labels can be taken in their order, from the first row of data on.
func (s *Sheet) checkOrder(samples Samples, first int) error {
	if samples.Aliases != nil {
		return fmt.Errorf("no column holds the names of the files, such as %s", phrase.Quote(samples.IDs[0]))
	}
	if count := len(s.rows) - first; count != samples.Count {
		return usage.Errorf("it has %s for %s; if the samples are the other way round, say so with {layout}",
			phrase.Count(count, "label"), phrase.Count(samples.Count, "sample"))
	}
	if samples.IDs == nil || s.width() == 1 || countsUp(samples.IDs) {
		return nil
	}
	for j, name := range s.rows[0] {
		cells := s.column(j)[first:]
		if lexicon.IsIDName(name) || seq.Distinct(cells) == len(cells) && !countsUp(cells) && len(cells) > 3 {
			return fmt.Errorf("its ids, such as %s, match none of the samples', such as %s",
				phrase.Quote(cells[0]), phrase.Quote(samples.IDs[0]))
		}
	}
	return nil
}
