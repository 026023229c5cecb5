package describe

import (
	"slices"

	"github.com/lvqgpu/lvqgpu/engine"
	"github.com/lvqgpu/lvqgpu/engine/data"
	"github.com/lvqgpu/lvqgpu/engine/prep"
)

// Columns gives the distinct columns that the settings' preprocessing leaves, and each setting's position in those.
func Columns(d *data.Dataset, settings []engine.Config) (distinct []prep.Columns, positions []int, err error) {
	_, features := d.X.Dims()
	known := map[string]int{}
	for _, c := range settings {
		if _, ok := known[c.Preprocess]; !ok {
			columns, err := columnsAfter(c.Preprocess, prep.Columns{Count: features, Names: d.Features, Axis: d.Axis})
			if err != nil {
				return nil, nil, err
			}
			equal := func(other prep.Columns) bool {
				return columns.Count == other.Count &&
					slices.Equal(columns.Names, other.Names) && slices.Equal(columns.Axis, other.Axis)
			}
			if !slices.ContainsFunc(distinct, equal) {
				distinct = append(distinct, columns)
			}
			known[c.Preprocess] = slices.IndexFunc(distinct, equal)
		}
		positions = append(positions, known[c.Preprocess])
	}
	return distinct, positions, nil
}

func columnsAfter(preprocess string, in prep.Columns) (prep.Columns, error) {
	plan, err := prep.Parse(preprocess)
	if err != nil && preprocess != "auto" { // whose own steps keep the columns
		return prep.Columns{}, err
	}
	// The steps that need fitting leave the columns as they are.
	pipeline, err := prep.New(slices.DeleteFunc(plan.Steps, func(s prep.Step) bool {
		_, fitted := prep.Cut([]prep.Step{s})
		return fitted != nil
	}), in)
	if err != nil {
		return prep.Columns{}, err
	}
	return pipeline.Out(), nil
}
