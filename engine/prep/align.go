package prep

import (
	"slices"

	"github.com/lvqgpu/lvqgpu/engine/internal/warp"
	"github.com/lvqgpu/lvqgpu/internal/dataset"
)

const farthestReach = 2000

// defaultAlign reaches over half a percent of the columns, or over 4000 ppm where a short axis makes that more.
func defaultAlign(args []float64, in Columns) {
	if args[0] != fromData {
		return
	}
	reach := max((in.Count+199)/200, 2)
	if in.Axis != nil {
		first, _ := slices.BinarySearch(in.Axis, (1-4000e-6)*in.Axis[in.Count-1])
		reach = max(reach, min(in.Count-first, in.Count/25))
	}
	args[0] = float64(min(reach, farthestReach))
}

// buildAlign warps a row to the fitted reference.
func buildAlign(s *Stage) error {
	reference, err := warp.NewReference(s.Fitted, int(s.Args[0]))
	if err != nil {
		return err
	}
	n := s.In.Count
	s.work = n + reference.Work()
	s.kernel = func(dst, src, work []float64) error {
		shift := reference.Measure(src, work[n:])
		copy(work, src)
		shift.Undo(dst, work[:n])
		return nil
	}
	return nil
}

// fitAlign gives the mean of the aligned rows. It takes all of them or at most half, since a mean of nearly all
// would give the others away beside the model's own mean.
func fitAlign(t training) ([]float64, error) {
	const enough = 64
	if len(t.rows) > 2*enough {
		t.rows = dataset.Evenly(t.rows, enough)
	}
	var curves [][]float64
	if err := t.eachComplete(func(row []float64) { curves = append(curves, slices.Clone(row)) }); err != nil {
		return nil, err
	}
	mean, err := warp.Mean(curves, int(t.args[0]))
	return mean, t.named(err)
}
