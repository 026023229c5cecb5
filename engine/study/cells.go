package study

import "github.com/lvqgpu/lvqgpu/engine/study/internal/label"

// cells counts the rows of the table: the settings, and then the learners.
func (d *Design) cells() int { return len(d.Settings) + len(d.Learners) }

// tested counts the cells and the baselines, which follow them wherever a split's runs are listed.
func (d *Design) tested() int { return d.cells() + len(d.BaselineNames) }

func (d *Design) isSetting(cell int) bool { return cell < len(d.Settings) }

// table gives the cells, without their outcomes.
func (d *Design) table() (cells []Cell) {
	for i, name := range label.Cells(d.Settings) {
		cells = append(cells, Cell{Name: name, Params: d.Settings[i].Params()})
	}
	for _, name := range d.Learners {
		cells = append(cells, Cell{Name: name, Params: map[string]any{"model": name}})
	}
	return cells
}
