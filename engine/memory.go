package engine

import (
	"fmt"
	"sync"

	"github.com/KimMachineGun/automemlimit/memlimit"

	"github.com/lvqgpu/lvqgpu/engine/internal/space"
	"github.com/lvqgpu/lvqgpu/graph"
)

var machineMemory = sync.OnceValue(func() int64 {
	bytes, err := memlimit.ApplyFallback(memlimit.FromCgroup, memlimit.FromSystem)()
	if err != nil {
		return 1 << 62
	}
	return int64(min(bytes, 1<<62))
})

func (o Options) memory() int64 {
	if o.Memory > 0 {
		return o.Memory
	}
	return machineMemory() / 4 * 3
}

func elementBytes(float64s bool) int64 {
	if float64s {
		return 8
	}
	return 4
}

// bytes estimates what a site holds while its runs train.
func (s *site) bytes() int64 {
	cols, _ := s.tasks[0].size()
	rows, features := int64(len(s.rows)), int64(s.Features)
	bytes := rows * int64(cols+16) * elementBytes(s.recipe.Float64)
	if s.recipe.Geometry != space.Rotatable {
		bytes *= 2 // powers of the samples
	} else if side := min(rows, features); s.recipe.Whiten || s.recipe.FindSpan || s.recipe.Reduce && side == rows {
		bytes += 16 * side * side
	}
	return bytes + 16*features
}

// bytes estimates what a run's result takes until it is delivered, and what it needs meanwhile.
func (t *task) bytes() (kept, working int64) {
	cols, rows := t.size()
	copies := map[graph.Optimizer]int64{graph.LBFGS: 24, graph.Waypoint: 14, graph.Adam: 8}[t.training.Optimizer] + 6
	parameters := int64(rows) * int64(cols)
	working = parameters*copies*elementBytes(t.training.Float64) + 16*int64(rows)*int64(t.site.Features)
	return 8*parameters + 4*int64(len(t.Train)) + 2048, working
}

func formatBytes(n int64) string {
	if n < 1e9 {
		return fmt.Sprintf("%.1f MB", float64(n)/1e6)
	}
	return fmt.Sprintf("%.1f GB", float64(n)/1e9)
}
