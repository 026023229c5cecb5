package warp

import (
	"slices"

	"gonum.org/v1/gonum/floats"
)

// Mean gives the mean of some curves once they are warped to it. Its peaks lie at the curves' mean positions.
func Mean(curves [][]float64, reach int) ([]float64, error) {
	const mostPasses = 4
	columns, share := len(curves[0]), 1/float64(len(curves))
	mean, moved := make([]float64, columns), make([]float64, columns)
	for _, curve := range curves {
		floats.AddScaled(mean, share, curve)
	}
	shifts := make([]Shift, len(curves))
	for range mostPasses {
		reference, err := NewReference(mean, reach)
		if err != nil {
			return nil, err
		}
		before, work := slices.Clone(shifts), make([]float64, reference.Work())
		var usual Shift
		for i, curve := range curves {
			shifts[i] = reference.Measure(curve, work)
			floats.AddScaled(usual[:], share, shifts[i][:])
		}
		clear(mean)
		change := 0.0
		for i, curve := range curves {
			floats.Sub(shifts[i][:], usual[:])
			change += share * floats.Distance(shifts[i][:], before[i][:], 1) / float64(len(usual))
			shifts[i].Undo(moved, curve)
			floats.AddScaled(mean, share, moved)
		}
		// No template is sharper than a stride, so the last reference was as good as the next would be.
		if change < float64(reference.Stride)/2 {
			break
		}
	}
	return mean, nil
}
