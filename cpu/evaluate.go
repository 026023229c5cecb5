package cpu

import (
	"sync"

	"github.com/lvqgpu/lvqgpu/graph/program"
	"github.com/lvqgpu/lvqgpu/internal/parallel"
	"github.com/lvqgpu/lvqgpu/internal/simd"
)

// Evaluator computes a program's Tables in float64. It is safe for concurrent use.
type Evaluator struct{ stages sync.Pool }

// NewEvaluator prepares a program, with its Shared inputs, for sets of up to mostSamples.
func NewEvaluator(p *program.Program, inputs map[string][]float64, mostSamples int) (*Evaluator, error) {
	plan := newPlan(p, p.Setup.Sweep, simd.SizeOf[float64](), mostSamples)
	plan.mostParts = 1
	shared, err := sharedViews[float64](plan, inputs)
	if err != nil {
		return nil, err
	}
	return &Evaluator{sync.Pool{New: func() any {
		return newMachine(plan, shared, 1, parallel.NewTeam(1)).bind(program.Stage{Sweep: p.Setup.Sweep})
	}}}, nil
}

// Tables gives the program's Tables for a set, on the calling thread.
func (e *Evaluator) Tables(s *program.Set) []*program.Table {
	setup := e.stages.Get().(*stage[float64])
	defer e.stages.Put(setup)
	_, all := setViews(setup, s)
	var tables []*program.Table
	for _, b := range setup.Tables {
		tables = append(tables, all[b.ID])
	}
	return tables
}
