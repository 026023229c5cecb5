package assemble

import (
	"math"
	"slices"

	"github.com/lvqgpu/lvqgpu/internal/dataset"
)

// insertEmptyRows gives a dataset a sample without values or names at each of some places of its file.
func insertEmptyRows(d *dataset.Dataset, places []int) {
	if places == nil {
		return
	}
	origin := dataset.OriginOf(d)
	all := slices.Concat(origin.Numbers, places)
	slices.Sort(all)
	from := make([]int, len(all))
	for i, place := range all {
		row, filled := slices.BinarySearch(origin.Numbers, place)
		from[i] = noRow
		if filled {
			from[i] = row
		}
	}
	origin.Numbers = all
	d.X = spreadRows{d.X, from}
	d.Labels, d.IDs, d.Groups = spread(d.Labels, from), spread(d.IDs, from), spread(d.Groups, from)
}

const noRow = -1

func spread(cells []string, from []int) []string {
	if cells == nil {
		return nil
	}
	wider := make([]string, len(from))
	for i, row := range from {
		if row != noRow {
			wider[i] = cells[row]
		}
	}
	return wider
}

// spreadRows has each row from the source, or missing.
type spreadRows struct {
	source dataset.Rows
	from   []int
}

func (s spreadRows) Dims() (rows, cols int) {
	_, cols = s.source.Dims()
	return len(s.from), cols
}

func (s spreadRows) Row(dst []float64, i int) {
	if s.from[i] != noRow {
		s.source.Row(dst, s.from[i])
		return
	}
	for j := range dst {
		dst[j] = math.NaN()
	}
}
