package model

import (
	"fmt"
	"math"
	"slices"

	"github.com/lvqgpu/lvqgpu/engine/internal/source"
	"github.com/lvqgpu/lvqgpu/engine/prep"
	"github.com/lvqgpu/lvqgpu/internal/dataset"
)

// Means gives the training rows' mean of each Input column. A complete model has them in its first step.
func (m *Model) Means() []float64 { return m.Steps[0].Fitted }

// Align gives a dataset in the model's Input columns.
func (m *Model) Align(d *dataset.Dataset) (*dataset.Dataset, error) {
	return dataset.Match(d, dataset.Input{
		Count: m.Input.Count, Names: m.Input.Names, Axis: m.Input.Axis, Order: m.Order, Means: m.Means(), Units: m.Units,
	})
}

// Rows is some samples in a model's Columns, with the Raw ones, in its Input columns, that they come from.
type Rows struct {
	source.Samples
	Raw source.Samples
}

// Samples gives a dataset's rows as the model takes them.
func (m *Model) Samples(d *dataset.Dataset) (Rows, error) {
	aligned, err := m.Align(d)
	if err != nil {
		return Rows{}, err
	}
	pipeline, err := prep.New(m.Steps, m.Input)
	if err != nil {
		return Rows{}, err
	}
	raw, needed := source.Raw(aligned), m.Needed()
	raw.Samples = raw.Then(func(values []float64) error {
		missing, err := source.Inspect(values)
		if err != nil || !missing {
			return err
		}
		return m.checkGaps(values, needed)
	})
	return Rows{raw.Through(pipeline).Samples, source.Raw(aligned).Samples}, nil
}

// Span gives the Input columns that the model's crops leave.
func (m *Model) Span() dataset.Span {
	span := dataset.Span{0, m.Input.Count}
	for _, s := range m.Steps {
		if s.Name != prep.Crop {
			continue
		}
		kept := dataset.Span{span[1], span[0]}
		for j := span[0]; j < span[1]; j++ {
			at := float64(j - span[0] + 1)
			if m.Input.Axis != nil {
				at = m.Input.Axis[j]
			}
			if at >= slices.Min(s.Args) && at <= slices.Max(s.Args) {
				kept = dataset.Span{min(kept[0], j), j + 1}
			}
		}
		if kept[0] < kept[1] {
			span = kept
		}
	}
	return span
}

// Needed marks the Input columns in which a spectrum may have no gap: all but those that crop or cut leave out,
// and those of the training rows' own gaps. It is nil unless the columns are the points of a profile.
func (m *Model) Needed() []bool {
	if !dataset.IsProfile(m.Input.Axis) {
		return nil
	}
	low, high := math.Inf(-1), math.Inf(1)
	if slices.ContainsFunc(m.Steps, func(s prep.Step) bool { return s.Name == prep.Crop }) {
		low, high = m.Columns.Axis[0], m.Columns.Axis[m.Columns.Count-1]
	}
	// A model that has no Order has no Gaps either. A column that it never had a value of has a mean of 0.
	recordsGaps := m.Order.Direction != ""
	needed := make([]bool, m.Input.Count)
	for j, at := range m.Input.Axis {
		needed[j] = at >= low && at <= high && (recordsGaps || m.Means()[j] != 0)
	}
	for _, s := range m.Steps {
		if s.Name == prep.CutOut {
			first, _ := slices.BinarySearch(m.Input.Axis, slices.Min(s.Args))
			end, _ := slices.BinarySearch(m.Input.Axis, math.Nextafter(slices.Max(s.Args), math.Inf(1)))
			clear(needed[first:end])
		}
	}
	for _, gap := range m.Gaps {
		clear(needed[gap[0]:gap[1]])
	}
	return needed
}

func (m *Model) checkGaps(values []float64, needed []bool) error {
	gaps := dataset.Gaps(len(needed), func(j int) bool { return needed[j] && math.IsNaN(values[j]) })
	if gaps == nil {
		return nil
	}
	first, end := gaps[0][0], gaps[0][1]
	return fmt.Errorf("a gap: the %d points from %g to %g are missing",
		end-first, m.Input.Axis[first], m.Input.Axis[end-1])
}

// NoteGaps records where some rows of the Input columns have gaps.
func (m *Model) NoteGaps(x dataset.Rows, rows []int) {
	if !dataset.IsProfile(m.Input.Axis) {
		return
	}
	values, inGap := make([]float64, m.Input.Count), make([]bool, m.Input.Count)
	for _, row := range rows {
		x.Row(values, row)
		for _, gap := range dataset.Gaps(len(values), func(j int) bool { return math.IsNaN(values[j]) }) {
			for j := gap[0]; j < gap[1]; j++ {
				inGap[j] = true
			}
		}
	}
	m.Gaps = dataset.Gaps(len(inGap), func(j int) bool { return inGap[j] })
}

func (m *Model) inputFits() bool {
	outside := func(gap dataset.Span) bool { return gap[0] < 0 || gap[1] < gap[0] || gap[1] > m.Input.Count }
	if m.Input.Axis == nil && m.Order.Direction != "" {
		return false
	}
	return m.Order.Fits(m.Input.Count) && !slices.ContainsFunc(m.Gaps, outside)
}
