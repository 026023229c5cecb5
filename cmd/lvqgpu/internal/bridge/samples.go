package bridge

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/lvqgpu/lvqgpu/cmd/lvqgpu/internal/frugal"
	"github.com/lvqgpu/lvqgpu/engine/data"
	"github.com/lvqgpu/lvqgpu/internal/dataset"
	"github.com/lvqgpu/lvqgpu/internal/parallel"
	"github.com/lvqgpu/lvqgpu/internal/usage"
)

// description goes with the arrays X and axis.
type description struct {
	Features    []string   `json:"features"`
	Labels      []string   `json:"labels"`
	LabelName   string     `json:"label_name"`
	IDs         []string   `json:"ids"`
	Groups      []string   `json:"groups"`
	Independent bool       `json:"independent"`
	Units       data.Units `json:"units"`
	// FirstRow is the number of X's first row, where X is a part of the caller's.
	FirstRow int `json:"first_row"`
}

// samples gives the request's dataset, in the memory that it was read into.
func (r *request) samples() (*data.Dataset, error) {
	x := r.array("X")
	if len(x.Shape) != 2 || x.Type != "float32" && x.Type != "float64" {
		return nil, errors.New("the request has no samples")
	}
	rows, cols := x.Shape[0], x.Shape[1]
	d := &data.Dataset{
		Features: r.Features, Labels: r.Labels, LabelName: r.LabelName, IDs: r.IDs, Groups: r.Groups,
		Independent: r.Independent, Units: r.Units, Source: "X", Summary: fmt.Sprintf("%d × %d array", rows, cols),
	}
	if x.Type == "float32" {
		d.X = dataset.CutRows(view[float32](x.bytes), rows, cols)
	} else {
		d.X = dataset.CutRows(view[float64](x.bytes), rows, cols)
	}
	// Like a file, an array keeps its own order of columns, and its ids are no groups. Its rows count from 0.
	origin := dataset.OriginOf(d)
	origin.Read, origin.Unit, origin.Numbers = true, "row", count(r.FirstRow, rows)
	if axis := r.array("axis"); axis.bytes != nil {
		if err := setAxis(d, view[float64](axis.bytes)); err != nil {
			return nil, err
		}
	}
	return d, d.Check()
}

func count(from, n int) []int {
	numbers := make([]int, n)
	for i := range numbers {
		numbers[i] = from + i
	}
	return numbers
}

// setAxis gives d's columns their positions, and sorts them by those, in place.
func setAxis(d *data.Dataset, positions []float64) error {
	if err := d.Check(); err != nil {
		return err
	}
	if _, cols := d.X.Dims(); len(positions) != cols {
		return fmt.Errorf("the axis has %d positions, but X has %d columns", len(positions), cols)
	}
	columns := count(0, len(positions))
	slices.SortStableFunc(columns, func(a, b int) int { return cmp.Compare(positions[a], positions[b]) })
	d.Axis, d.Features = dataset.Pick(positions, columns), dataset.Pick(d.Features, columns)
	for j, at := range d.Axis {
		if math.IsNaN(at) || math.IsInf(at, 0) {
			return fmt.Errorf("the axis has %v for column %d", at, columns[j])
		}
	}
	dataset.OriginOf(d).Order = dataset.OrderOf(columns)
	if slices.IsSorted(columns) {
		return nil
	}
	switch x := d.X.(type) {
	case dataset.Matrix[float32]:
		reorder(x, columns)
	case dataset.Matrix[float64]:
		reorder(x, columns)
	}
	return nil
}

func reorder[T float32 | float64](x dataset.Matrix[T], columns []int) {
	parallel.Threads(0).Blocks(len(x), 256, func(_, from, to int) {
		before := make([]T, len(columns))
		for _, row := range x[from:to] {
			copy(before, row)
			for j, column := range columns {
				row[j] = before[column]
			}
		}
	})
}

// read reads a file or a folder as the commands do, but needs no labels.
func (c *call) read() error {
	o := data.Options{Unlabelled: true, Float64: true, Spell: c.spell}
	if err := c.Options.fill(&o); err != nil {
		return err
	}
	d, err := frugal.Read(c.Path, o)
	if err != nil {
		return err
	}
	rows, cols := d.X.Dims()
	values := make([]float64, rows*cols)
	for i, row := range dataset.CutRows(values, rows, cols) {
		d.X.Row(row, i)
	}
	x := vector("X", values)
	x.Shape = []int{rows, cols}
	c.give(x, vector("axis", d.Axis))
	c.values = map[string]any{
		"features": d.Features, "labels": d.Labels, "label_name": d.LabelName, "ids": d.IDs, "groups": d.Groups,
		"independent": d.Independent, "summary": d.Summary, "units": d.Units,
	}
	if doubt := dataset.OriginOf(d).GroupsInDoubt; doubt != nil {
		c.notice(usage.Spell(c.spell, doubt))
	}
	return nil
}
