package data

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"golang.org/x/text/unicode/norm"

	"github.com/lvqgpu/lvqgpu/internal/dataset"
	"github.com/lvqgpu/lvqgpu/internal/decimal"
	"github.com/lvqgpu/lvqgpu/internal/phrase"
)

// sampleSheet is a file of labels: a plain list, or a table that may have a header, ids and groups.
type sampleSheet struct {
	rows [][]string
	// how says how it was matched to the samples.
	how string
}

func readSampleSheet(o Options) (*sampleSheet, error) {
	s := &sampleSheet{}
	cells := 0
	add := func(r record) error {
		if cells += len(r.cells); cells > maxHeldCells {
			return errManyCells
		}
		if first := r.cells[0]; !strings.HasPrefix(first, "# ") && first != "#" || len(s.rows) == 0 && len(r.cells) > 1 && first == "#" {
			s.rows = append(s.rows, r.cells)
		}
		return nil
	}
	err := withFile(o.LabelsFile, func(file io.Reader) error {
		in, err := identify(file)
		if err != nil {
			return err
		}
		switch in.format {
		case formatText:
			return readTextSheet(in, o, add)
		case formatXLSX:
			return readWorkbookSheet(in, o, add)
		case formatNPY, formatNPZ, formatMAT:
			s.rows, err = readArraySheet(in)
			return err
		}
		return errors.New("labels are read from text, .xlsx, .npy, .npz and .mat")
	})
	if err != nil || len(s.rows) == 0 {
		return nil, cmp.Or(err, errors.New("the file is empty"))
	}
	return s, s.square()
}

func readTextSheet(in io.Reader, o Options, add func(record) error) error {
	text, err := newTextReader(in, o)
	if err != nil {
		return err
	}
	head, err := text.head()
	if err != nil {
		return err
	}
	// Spaces are part of the labels, unless they stand between quotes or names, or in the only line.
	if text.sep == ' ' || text.sep == ',' && len(head[0].cells) == 1 {
		text.sep = ' '
		lines := strings.SplitN(strings.TrimSpace(view(text.pending)), "\n", 3)
		if len(lines) > 1 && !strings.Contains(lines[1], `" `) && !slices.ContainsFunc(text.split(lines[0])[1:], o.namesLabel) {
			text.sep = '\t'
		}
	}
	return text.eachRecord(add)
}

// splitAtSpace reads a list as ids and labels, if most of its lines start with a sample's name.
func (s *sampleSheet) splitAtSpace(samples int, names func(i int) []string) {
	split := &sampleSheet{}
	for _, row := range s.rows {
		id, label, ok := strings.Cut(row[0], " ")
		if !ok {
			return
		}
		split.rows = append(split.rows, []string{id, trim(label)})
	}
	if key, rows, _ := split.match(samples, names); key == 0 && 2*countFunc(rows, func(k int) bool { return k >= 0 }) > samples {
		s.rows = split.rows
	}
}

// square gives all rows one width, drops titles, and stands a single row upright.
func (s *sampleSheet) square() error {
	if len(s.rows) == 1 {
		s.rows = slices.Collect(slices.Chunk(filled(s.rows[0]), 1))
	}
	width := 0
	for _, row := range s.rows {
		width = max(width, len(filled(row)))
	}
	if width*len(s.rows) > maxHeldCells {
		return errManyCells
	}
	for len(s.rows) > 2 && len(filled(s.rows[0])) == 1 && (width > 2 || width == 2 && slices.ContainsFunc(s.rows[1], isLabelName)) {
		s.rows = s.rows[1:]
	}
	if len(s.rows[0]) == width-1 { // R's header above its row names
		s.rows[0] = slices.Insert(s.rows[0], 0, "")
	}
	for i, row := range s.rows {
		s.rows[i] = append(row, make([]string, max(width-len(row), 0))...)[:width]
	}
	return nil
}

func sheetKey(name string) string {
	if v, ok := decimal.ParseEither(name); ok && strings.Contains(name, ".") && decimal.IsWhole(v) {
		return decimal.Format(v)
	}
	return strings.TrimPrefix(strings.ReplaceAll(strings.ToLower(norm.NFC.String(name)), `\`, "/"), "./")
}

// match finds the column that names most samples, and each sample's row by it, or -1.
func (s *sampleSheet) match(samples int, names func(i int) []string) (key int, rows []int, err error) {
	key, most := -1, 0
	for j := range s.rows[0] {
		rowOf, twice := map[string]int{}, ""
		for k, row := range s.rows {
			if earlier, seen := rowOf[sheetKey(row[j])]; seen && row[j] != "" && !slices.Equal(row, s.rows[earlier]) {
				twice = row[j]
			}
			rowOf[sheetKey(row[j])] = k
		}
		delete(rowOf, "")
		found, count := slices.Repeat([]int{-1}, samples), 0
		for i := range found {
			for _, name := range names(i) {
				if k, ok := rowOf[sheetKey(name)]; ok {
					found[i], count = k, count+1
					break
				}
			}
		}
		// A column of classes 1, 2, 3 matches a few ids by chance.
		if count > most && (twice == "" || 2*len(rowOf) > len(s.rows) && 2*count > samples) {
			if key, rows, most, err = j, found, count, nil; twice != "" {
				err = fmt.Errorf("%s stands in more than one row", phrase.Quote(twice))
			}
		}
	}
	return key, rows, err
}

// join gives each sample's label, and sets d's groups and label name if the sheet has them.
// aliases lists a sample's other names, and may be nil.
func (s *sampleSheet) join(d *Dataset, aliases func(i int) []string, o Options) ([]string, error) {
	samples := max(len(dataset.OriginOf(d).Numbers), len(dataset.OriginOf(d).Paths))
	key, rows := -1, []int(nil)
	var err error
	names := func(i int) []string {
		if aliases == nil {
			return d.IDs[i : i+1]
		}
		return append([]string{d.IDs[i]}, aliases(i)...)
	}
	if d.IDs != nil && len(s.rows[0]) == 1 {
		s.splitAtSpace(samples, names)
	}
	if d.IDs != nil && len(s.rows[0]) > 1 {
		key, rows, err = s.match(samples, names)
	}
	if err != nil {
		return nil, err
	}
	titled := slices.ContainsFunc(s.rows[0], func(cell string) bool {
		return (o.namesLabel(cell) || isIDName(cell)) && !slices.ContainsFunc(s.rows[1:], func(row []string) bool { return slices.Contains(row, cell) })
	})
	var header bool
	if key >= 0 {
		header, s.how = !slices.Contains(rows, 0), " by id"
		err = s.checkUnmatched(d, key, rows)
	} else {
		header, s.how = titled || len(s.rows) == samples+1 && s.startsWithNames(), " in their order"
		if rows = indices(samples); header {
			rows = countFrom(1, samples)
		}
		err = s.checkCount(d, rows, aliases != nil && aliases(0) != nil)
	}
	if err != nil {
		return nil, err
	}
	r, err := s.roles(header, key, d, o)
	if err != nil {
		return nil, err
	}
	cellsOf := func(c *column) []string {
		cells := make([]string, samples)
		for i, k := range rows {
			if k >= 0 {
				cells[i] = s.rows[k][c.number-1]
			}
		}
		return cells
	}
	if d.LabelName = r.label.name; r.group != nil {
		d.Groups = cellsOf(r.group)
	}
	if len(r.columns) > 1 {
		s.how += ", " + r.title(r.label)
	}
	return cellsOf(r.label), nil
}

// startsWithNames tells a header, such as R's "x" or the 0 of pandas, from a label too many.
func (s *sampleSheet) startsWithNames() bool {
	last := len(s.rows[0]) - 1
	name := s.rows[0][last]
	return last > 0 && s.rows[0][0] == "" || !decimal.IsNumber(name) && !slices.ContainsFunc(s.rows[1:], func(row []string) bool { return row[last] == name }) || name == "0" && !decimal.IsNumber(s.rows[1][last])
}

// checkUnmatched refuses ids that differ on both sides, as they do when mistyped or shifted by one.
func (s *sampleSheet) checkUnmatched(d *Dataset, key int, rows []int) error {
	i := slices.Index(rows, -1)
	if i < 0 {
		return nil
	}
	used := map[string]bool{"": true}
	for _, k := range rows {
		if k >= 0 {
			used[s.rows[k][key]] = true
		}
	}
	for _, row := range s.rows[1:] {
		if !used[row[key]] {
			return fmt.Errorf("it has no row for %s, and its %s matches no sample", d.Place(i), phrase.Quote(row[key]))
		}
	}
	return nil
}

// checkCount makes sure that labels can be taken in their order.
func (s *sampleSheet) checkCount(d *Dataset, rows []int, inFolder bool) error {
	if inFolder {
		return fmt.Errorf("no column holds the names of the files, such as %s", phrase.Quote(d.IDs[0]))
	}
	if count := len(s.rows) - rows[0]; count != len(rows) {
		return fmt.Errorf("it has %s for %s; if the samples are the other way round, say so with --layout", phrase.Count(count, "label"), phrase.Count(len(rows), "sample"))
	}
	if d.IDs == nil || len(s.rows[0]) == 1 || countsUp(d.IDs) {
		return nil
	}
	for j, name := range s.rows[0] {
		cells := s.column(j)[rows[0]:]
		if isIDName(name) || distinct(cells) == len(cells) && !countsUp(cells) && len(cells) > 3 {
			return fmt.Errorf("its ids, such as %s, match none of the samples', such as %s", phrase.Quote(s.rows[rows[0]][j]), phrase.Quote(d.IDs[0]))
		}
	}
	return nil
}

func (s *sampleSheet) column(j int) []string {
	cells := make([]string, len(s.rows))
	for k, row := range s.rows {
		cells[k] = row[j]
	}
	return cells
}

func countsUp(cells []string) bool {
	values := make([]float64, len(cells))
	for i, cell := range cells {
		values[i], _ = notation{point: '.'}.value(cell)
	}
	return isCounter(values)
}

// roles finds the label and the group among the sheet's columns.
func (s *sampleSheet) roles(header bool, key int, d *Dataset, o Options) (*roles, error) {
	t := &table{across: "column", unit: "row"}
	for j, name := range s.rows[0] {
		c := &column{number: j + 1, slot: -1, asText: true, texts: s.column(j)}
		if header {
			c.name, c.texts = name, c.texts[1:]
		}
		if j == key || len(s.rows[0]) > 1 && (isIDName(c.name) || isRunName(c.name) || distinct(c.texts) == 0 || countsUp(c.texts) && key < 0) {
			c.role = taken
		}
		t.columns = append(t.columns, c)
	}
	t.places = indices(len(t.columns[0].texts))
	r := &roles{table: t, o: Options{Label: o.Label, Group: o.Group}}
	if d.Groups != nil && dataset.OriginOf(d).Paths == nil {
		r.o.Group = ""
	}
	if err := r.followFlags(); err != nil {
		return nil, err
	}
	if open := r.open(); r.label == nil && len(open) == 1 {
		r.label, open[0].role = open[0], taken
	} else if r.label == nil {
		if err := r.findLabel(); errors.Is(err, errNoLabel) {
			return nil, fmt.Errorf("choose its label with --label among %s", t.titles(t.columns))
		} else if err != nil {
			return nil, err
		}
	}
	r.markRest(r.label.texts)
	return r, nil
}
