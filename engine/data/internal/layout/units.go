package layout

import (
	"strings"

	"github.com/lvqgpu/lvqgpu/engine/data/internal/seq"
	"github.com/lvqgpu/lvqgpu/internal/dataset"
)

// units gives what the rows above the points say of a curve: over its columns, in one row or in two, or in
// records such as JASCO's "XUNITS 1/CM".
func (g *Grid) units(c Curve) dataset.Units {
	if c.axis == noColumn {
		return dataset.Units{}
	}
	found := unitsAbove(g.titles(), c)
	for _, r := range seq.Head(g.records[:g.firstPoint(c.axis)], mostPreamble) {
		key, value := dataset.LooseName(strings.Trim(r.Cells[0], "#=")), strings.Join(r.Cells[1:], " ")
		switch {
		case key == "xunits":
			found = dataset.StatedUnits(value, "").Or(found)
		case key == "yunits":
			found = dataset.StatedUnits("", value).Or(found)
		case len(r.Cells) == g.width && unitsAbove(r.Cells, Curve{c.axis, noColumn}).Axis != "":
			found = found.Or(unitsAbove(r.Cells, c))
		}
	}
	return found
}

func unitsAbove(titles []string, c Curve) dataset.Units {
	if c.value == noColumn {
		return dataset.StatedUnits(titles[c.axis], "")
	}
	return dataset.StatedUnits(titles[c.axis], titles[c.value])
}
