package program_test

import (
	"math/rand/v2"
	"os/exec"
	"slices"
	"strings"
	"testing"

	"github.com/lvqgpu/lvqgpu/cpu"
	"github.com/lvqgpu/lvqgpu/graph"
	"github.com/lvqgpu/lvqgpu/graph/op"
	"github.com/lvqgpu/lvqgpu/graph/program"
	"github.com/lvqgpu/lvqgpu/internal/check"
)

const samples, rows, cols = 19, 3, 10

// tangle makes a random step of three states, which read each other's old values.
func tangle(g *op.Graph, seed uint64) (states, next []op.Expr) {
	rng := rand.New(rand.NewPCG(seed, 0))
	states = []op.Expr{g.Input("a", rows, cols), g.Input("b", rows, cols), g.Input("c", rows, 1)}
	x := g.Input("x", op.Samples, cols)
	pool := append(slices.Clone(states), g.Input("shared", 1, cols), g.Input("own", 1, 1), g.Number(0.5))
	some := func() op.Expr { return pool[rng.IntN(len(pool))] }
	swept := false
	for range 25 {
		e, f := some(), some()
		switch rng.IntN(10) {
		case 0:
			e = e.Add(f)
		case 1:
			e = e.Mul(f).Scale(0.5)
		case 2:
			e = e.Sub(f).Sigmoid()
		case 3:
			e = e.Div(f.Square().Shift(1))
		case 4:
			e = e.Less(f.Shift(0.0123)).Select(some(), some())
		case 5:
			e = e.Broadcast(op.Shape{Rows: rows, Cols: cols}).RowSums().Scale(0.1)
		case 6:
			e = e.ColumnMin().Max(f)
		case 7:
			e = e.Broadcast(op.Shape{Rows: rows, Cols: 1}).TakeRows([]int{2, 0, 0, 1}).AddRows([]int{1, 2, 2, 0}, rows)
		case 8:
			e = e.Mul(f).ColumnSums().Scale(0.3)
		case 9:
			if !swept { // a second sweep could not start before the first had ended
				swept = true
				e = e.Broadcast(op.Shape{Rows: rows, Cols: cols}).TimesT(x.Square()).Sigmoid().Times(x).Scale(0.1)
			}
		}
		pool = append(pool, e)
	}
	for _, state := range states {
		value := some()
		if state.Shape().Cols == 1 {
			value = value.RowSums()
		}
		next = append(next, value.Broadcast(state.Shape()))
	}
	return states, next
}

func TestLoweringKeepsTheMeaningOfRandomGraphs(t *testing.T) {
	for seed := range uint64(200) {
		rng, inputs := rand.New(rand.NewPCG(seed, 1)), map[string][]float64{}
		for _, in := range []struct {
			name string
			size int
		}{{"a", rows * cols}, {"b", rows * cols}, {"c", rows}, {"x", samples * cols}, {"shared", cols}, {"own", 1}} {
			for range in.size {
				inputs[in.name] = append(inputs[in.name], rng.NormFloat64())
			}
		}
		x := program.TableOf(inputs["x"], cols, true)
		set := &program.Set{Samples: samples, Inputs: map[string]*program.Table{"x": x}}
		got := make([]program.Result, 3)
		job := &program.Job{
			Float64: true, Shared: inputs, Runs: []program.Run{{Set: set}, {Set: set}, {Set: set}},
			Epochs: 2, Checkpoints: []int{2},
			Load: func(int) (map[string][]float64, error) { return inputs, nil },
			Finish: func(run int, r program.Result) error {
				got[run] = r
				return nil
			},
		}
		op.Build(samples, func(g *op.Graph) {
			states, next := tangle(g, seed)
			spec := program.Spec{Shared: []string{"shared"}, PerSet: []string{"x"}, Outputs: states}
			for i := range states {
				spec.Steps = append(spec.Steps, program.Assignment{State: states[i], Value: next[i]})
			}
			job.Program = program.Lower(spec)
		})
		if err := (cpu.Backend{Threads: 1}).Run(t.Context(), job); err != nil {
			t.Fatal(err)
		}
		for range job.Epochs {
			op.Build(samples, func(g *op.Graph) {
				_, next := tangle(g, seed)
				values, err := g.Evaluate(inputs, next...)
				if err != nil {
					t.Fatal(err)
				}
				inputs["a"], inputs["b"], inputs["c"] = values[0], values[1], values[2]
			})
		}
		want := program.Result{Outputs: [][]float64{inputs["a"], inputs["b"], inputs["c"]}}
		if off := check.Difference(got[2], want); !(off <= 1e-9) {
			t.Fatalf("seed %d: off by %g in\n%v", seed, off, job.Program)
		}
	}
}

func TestAStepHasTwoProductsAndNothingConstant(t *testing.T) {
	p := graph.Training{Optimizer: graph.SGD, Model: graph.Model{
		Cost: graph.GLVQ, Activation: graph.Identity, Distance: graph.Renyi, Order: 2,
		Metric: graph.Plain, Features: 100, Classes: []int{0, 1},
	}}.Program()
	products := 0
	for _, instr := range p.Step.Sweep {
		if m, fused := instr.(*program.Map); !fused {
			products++
		} else if m.Domain.Rows == op.Samples {
			t.Errorf("the samples' powers are not hoisted:\n%v", m)
		}
	}
	if products != 2 || !strings.Contains(p.String(), "square [samples]") {
		t.Errorf("%d products in\n%v", products, p)
	}
}

func TestShuffleIsAUniformPermutation(t *testing.T) {
	counts := map[[3]int32]int{}
	for seed := range uint64(6000) {
		order := []int32{0, 1, 2}
		program.Run{Seed: seed}.Shuffle(order, int(seed%3))
		counts[[3]int32(order)]++
	}
	for order, count := range counts {
		if len(counts) != 6 || count < 880 || count > 1120 {
			t.Errorf("%v came %d times of 6000", order, count)
		}
	}
}

func TestLoweringImportsNoBackEnd(t *testing.T) {
	listed, err := exec.CommandContext(t.Context(), "go", "list", "-deps", ".").Output()
	if err != nil {
		t.Fatal(err)
	}
	var own []string
	for _, path := range strings.Fields(string(listed)) {
		if name, ours := strings.CutPrefix(path, "github.com/lvqgpu/lvqgpu/"); ours {
			own = append(own, name)
		}
	}
	slices.Sort(own)
	if want := []string{"graph/op", "graph/program", "internal/precision"}; !slices.Equal(own, want) {
		t.Errorf("the package is built from %v, want %v", own, want)
	}
}
