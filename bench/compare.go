package bench

import (
	"cmp"
	"context"
	"errors"
	"runtime"
	"slices"
	"strings"

	"github.com/lvqgpu/lvqgpu/engine"
)

// Comparison is a workload's result on both sides.
type Comparison struct {
	Workload string `json:"workload"`
	Reduce   string `json:"reduce,omitempty"`
	Ours     Timing `json:"lvqgpu"`
	// Rivals has an entry for each framework that ran, and Ratio is the faster one's time over ours.
	Rivals map[string]Timing `json:"rivals,omitempty"`
	Ratio  float64           `json:"ratio,omitempty"`
}

// Contest says how to compare.
type Contest struct {
	engine.Options
	// Python has the rival's packages. Without it only our side runs.
	Python string
	// Frameworks are those of the rival to run, by default all.
	Frameworks []string
	// Repeats is how often the sides take turns. Each side's best time counts. The default is once.
	Repeats int
}

// Compare times a workload, and again without the reduction where that applies. A rival that fails
// is reported as a notice, and left out.
func (c Contest) Compare(ctx context.Context, w Workload) (rows []Comparison, err error) {
	d, rivals := w.Data(), map[string]Timing{}
	var rival *Rival
	if c.Python != "" {
		if rival, err = NewRival(ctx, c.Python, w, d); err != nil {
			return nil, err
		}
		defer func() { err = errors.Join(err, rival.Close()) }()
	}
	if rows = []Comparison{{Workload: w.Name, Rivals: rivals}}; w.Reducible {
		rows = append(rows, Comparison{Workload: w.Name, Reduce: "off", Rivals: rivals})
	}
	frameworks := c.Frameworks
	if frameworks == nil {
		frameworks = Frameworks
	}
	cuda := strings.HasPrefix(c.Device, "cuda")
	for round := range max(c.Repeats, 1) {
		for i := range rows {
			w.Config.Reduce = rows[i].Reduce
			// As on the rival's side, a first short pass compiles the kernels.
			if brief := w; cuda && round == 0 {
				brief.Config.Epochs = 2
				if _, err := brief.Run(ctx, d, c.Options); err != nil {
					return nil, err
				}
			}
			runtime.GC()
			ours, err := w.Run(ctx, d, c.Options)
			if err != nil {
				return nil, err
			}
			rows[i].Ours = faster(rows[i].Ours, ours)
		}
		for i := 0; i < len(frameworks) && rival != nil; i++ {
			theirs, err := rival.Run(ctx, frameworks[i], cuda)
			if err == nil {
				rivals[frameworks[i]] = faster(rivals[frameworks[i]], theirs)
			} else if c.Notice != nil {
				c.Notice(err.Error())
			}
		}
	}
	var best Timing
	for _, theirs := range rivals {
		best = faster(best, theirs)
	}
	for i := range rows {
		rows[i].Ratio = best.Seconds / rows[i].Ours.Seconds
	}
	return rows, ctx.Err()
}

// faster takes the zero Timing for none.
func faster(known, next Timing) Timing {
	if known.Seconds == 0 {
		return next
	}
	return slices.MinFunc([]Timing{known, next}, func(a, b Timing) int { return cmp.Compare(a.Seconds, b.Seconds) })
}
