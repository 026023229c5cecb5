package study

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/lvqgpu/lvqgpu/engine"
)

// cellNames names each cell by the settings that tell the cells apart. One that only follows from
// earlier ones, as the default preprocessing does from the distance, is left out.
func cellNames(cells []engine.Config) []string {
	if len(cells) == 1 {
		return []string{strings.TrimSpace(cells[0].Model + " " + cells[0].Distance)}
	}
	distinct := func(names []string) int { return len(slices.Compact(slices.Sorted(slices.Values(names)))) }
	names := make([]string, len(cells))
	for _, s := range engine.Settings() {
		longer := slices.Clone(names)
		for i, c := range cells {
			if v := s.Get(c); v != nil {
				longer[i] = strings.TrimSpace(fmt.Sprintf("%s %s=%v", names[i], s.Name, v))
			}
		}
		if distinct(longer) > distinct(names) {
			names = longer
		}
	}
	for i := range names {
		names[i] = cmp.Or(names[i], "default")
	}
	return names
}

// cells counts the rows of the table: the settings, and then the learners.
func (d *Design) cells() int { return len(d.Settings) + len(d.Learners) }

func (d *Design) isSetting(cell int) bool { return cell < len(d.Settings) }

// table gives the cells, without their outcomes.
func (d *Design) table() (cells []Cell) {
	for i, name := range cellNames(d.Settings) {
		cells = append(cells, Cell{Name: name, Params: d.Settings[i].Params()})
	}
	for _, name := range d.Learners {
		cells = append(cells, Cell{Name: name, Params: map[string]any{"model": name}})
	}
	return cells
}
