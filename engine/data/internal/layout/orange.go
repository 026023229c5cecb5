package layout

import (
	"slices"
	"strings"

	"github.com/lvqgpu/lvqgpu/engine/data/internal/lexicon"
	"github.com/lvqgpu/lvqgpu/engine/data/internal/option"
	"github.com/lvqgpu/lvqgpu/engine/data/internal/seq"
	"github.com/lvqgpu/lvqgpu/engine/data/internal/table"
)

// declaration is what the header of one of Orange's files says about a column.
type declaration struct{ isClass, isMeta, isIgnored bool }

// takeDeclarations reads Orange's header, in either of its forms, and gives the records from a plain one on.
func takeDeclarations(records []table.Record) ([]table.Record, []declaration) {
	const mostTitles = 6
	for k := 0; k <= mostTitles && k+1 < len(records); k++ {
		header, below := records[k], records[k+1:]
		if names, declared := splitPrefixes(header.Cells); declared != nil {
			return slices.Concat([]table.Record{{Cells: names, Line: header.Line}}, below), declared
		}
		if body, declared := takeTypesAndFlags(below, len(header.Cells)); declared != nil {
			return slices.Concat([]table.Record{header}, body), declared
		}
	}
	return records, nil
}

// takeTypesAndFlags reads the two rows below the names. The flags may be an empty row, which is no record.
func takeTypesAndFlags(records []table.Record, width int) (body []table.Record, declared []declaration) {
	types := records[0]
	if len(records) < 2 || len(types.Cells) != width || !areTypes(types.Cells) {
		return nil, nil
	}
	if declared := readFlags(table.Filled(records[1].Cells), width); declared != nil {
		return records[2:], declared
	}
	if records[1].Line > types.Line+1 && types.Cells[0] != "" && width > 1 {
		return records[1:], make([]declaration, width)
	}
	return nil, nil
}

// readFlags gives nil unless the cells are flags.
func readFlags(cells []string, width int) []declaration {
	if len(cells) > width {
		return nil
	}
	declared := make([]declaration, width)
	for j, cell := range cells {
		for flag := range strings.FieldsSeq(cell) {
			if !declared[j].set(flag) {
				return nil
			}
		}
	}
	return declared
}

// set notes a flag, and reports whether it is one.
func (d *declaration) set(flag string) bool {
	switch flag {
	case "class", "c":
		d.isClass = true
	case "meta", "m":
		d.isMeta = true
	case "ignore", "i", "weight", "w":
		d.isIgnored = true
	default:
		return strings.Contains(flag, "=")
	}
	return true
}

// areTypes reports whether cells are Orange's types, of which one is for numbers. A discrete one may list its values.
func areTypes(cells []string) bool {
	isContinuous := func(cell string) bool { return cell == "c" || cell == "continuous" || cell == "numeric" }
	isType := func(cell string) bool {
		return cell == "" || isContinuous(cell) || strings.Contains(cell, " ") ||
			slices.Contains([]string{"d", "discrete", "categorical", "s", "string", "text", "t", "time"}, cell)
	}
	return slices.ContainsFunc(cells, isContinuous) && seq.Count(cells, isType) == len(cells)
}

// splitPrefixes reads names such as "cD#type" and "C#age". One must have both a flag and a type.
func splitPrefixes(cells []string) (names []string, declared []declaration) {
	split := func(cell string) (flag, kind, name string) {
		prefix, name, found := strings.Cut(cell, "#")
		flag = strings.TrimRight(prefix, "CDST")
		if !found || prefix == "" || len(prefix) > 2 || !strings.Contains("cmi", flag) || len(flag) > 1 {
			return "", "", cell
		}
		return flag, prefix[len(flag):], name
	}
	hasBoth := func(cell string) bool {
		flag, kind, _ := split(cell)
		return flag != "" && kind != ""
	}
	if !slices.ContainsFunc(cells, hasBoth) {
		return nil, nil
	}
	declared = make([]declaration, len(cells))
	for j, cell := range cells {
		flag, _, name := split(cell)
		declared[j].set(flag)
		names = append(names, name)
	}
	return names, declared
}

// followDeclarations marks the label, and keeps what is flagged out of the features unless the options keep it.
func (g *Grid) followDeclarations(t *table.Table, o option.Options) {
	if g.declared == nil {
		return
	}
	kept, _ := t.Finder().Many("keep", o.Keep) // a mistake in it is reported with the roles
	var leftOut []*table.Column
	for j, d := range seq.Head(g.declared, len(t.Columns)) {
		switch c := t.Columns[j]; {
		case slices.Contains(kept, c):
		case d.isClass && t.UsualLabel == nil:
			c.AsText = true
			t.UsualLabel = c
		case d.isMeta && (!c.Numeric() || lexicon.IsMetadataName(c.Name)) && !lexicon.IsLabelName(c.Name):
			c.Slot, c.Categorical = table.NoSlot, true // it may name the samples or their groups
		case d.isClass || d.isMeta || d.isIgnored:
			c.Role = table.Taken
			leftOut = append(leftOut, c)
		}
	}
	if leftOut != nil {
		t.Note("%s flagged as no feature", t.Titles(leftOut))
	}
}
