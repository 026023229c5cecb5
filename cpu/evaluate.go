package cpu

import (
	"sync"

	"github.com/lvqgpu/lvqgpu/graph/program"
	"github.com/lvqgpu/lvqgpu/internal/parallel"
	"github.com/lvqgpu/lvqgpu/internal/simd"
)

// Evaluator computes a program's Tables in float64. It is safe for concurrent use.
type Evaluator struct {
	plan   *plan
	shared []view[float64]
	stages sync.Pool
}

// released holds evaluators for their memory and their bound stages. Those take a small model longer to
// make than to use, and a study has thousands of models with one program.
var released sync.Pool

// NewEvaluator prepares a program, with its Shared inputs, for sets of up to mostSamples.
func NewEvaluator(p *program.Program, inputs map[string][]float64, mostSamples int) (*Evaluator, error) {
	e, ok := released.Get().(*Evaluator)
	if !ok || e.plan.Program != p || e.plan.mostSamples != mostSamples {
		e = &Evaluator{plan: newPlan(p, p.Setup.Sweep, simd.SizeOf[float64](), mostSamples)}
		e.plan.mostParts = 1
		e.shared = make([]view[float64], len(p.Buffers))
		e.stages.New = func() any {
			return newMachine(e.plan, e.shared, 1, parallel.NewTeam(1)).bind(program.Stage{Sweep: p.Setup.Sweep})
		}
	}
	if err := loadShared(e.plan, e.shared, inputs, nil); err != nil {
		return nil, err
	}
	return e, nil
}

// Release lets a later evaluator have e's memory. It is optional, and must be the last use of e.
func (e *Evaluator) Release() { released.Put(e) }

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
