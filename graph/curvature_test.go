package graph

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"gonum.org/v1/gonum/floats"

	"github.com/lvqgpu/lvqgpu/cpu"
	"github.com/lvqgpu/lvqgpu/graph/op"
	"github.com/lvqgpu/lvqgpu/graph/program"
)

// twoLoop is the recursion as the textbooks have it. The newest step comes first, and nil is an empty one.
func twoLoop(gradient []float64, s, y [][]float64, scale float64) []float64 {
	q, alpha := slices.Clone(gradient), make([]float64, len(s))
	for i := range s {
		if s[i] != nil {
			alpha[i] = floats.Dot(s[i], q) / floats.Dot(s[i], y[i])
			floats.AddScaled(q, -alpha[i], y[i])
		}
	}
	floats.Scale(scale, q)
	for i := range slices.Backward(s) {
		if s[i] != nil {
			floats.AddScaled(q, alpha[i]-floats.Dot(y[i], q)/floats.Dot(s[i], y[i]), s[i])
		}
	}
	return q
}

func TestTheCompactFormIsTheTwoLoopRecursion(t *testing.T) {
	const features, steps, memory, scale = 9, 15, 4, 0.7
	// Each step takes the next row of a script.
	var p *program.Program
	op.Build(2, func(g *op.Graph) {
		parameters := []Parameter{{Array: Array{Shape: op.Shape{Rows: 1, Cols: features}}}}
		tr := &trainer{builder: builder{g: g, parameters: parameters}}
		clock := tr.scalar("clock")
		tr.next(clock, clock.Shift(1))
		now := func(name string, cols int) op.Expr {
			return g.RowNumbers(steps).Equal(clock).Select(g.Input(name, steps, cols), g.Number(0)).ColumnSums()
		}
		s, y, moved := point{now("s", features)}, point{now("y", features)}, now("moved", 1)
		gradient, direction := tr.inputs("gradient"), tr.inputs("direction")
		gradient = tr.moveTo(gradient, choose(moved, gradient.plus(g.Number(1), y), gradient))
		tr.moveTo(direction, tr.remember(s, y, gradient, now("usable", 1), moved, memory).times(gradient, g.Number(scale)))
		tr.spec.Outputs = direction
		p = program.Lower(tr.spec)
	})
	for seed := range uint64(40) {
		rng, epochs := rand.New(rand.NewPCG(seed, 1)), 1+int(seed)%steps
		script, gradient := map[string][]float64{}, make([]float64, features)
		var allS, allY [][]float64
		for step := range steps {
			s, y := make([]float64, features), make([]float64, features)
			for j := range s {
				s[j] = rng.NormFloat64()
				y[j] = s[j] * (0.5 + rng.Float64())
			}
			moved, usable := min(rng.IntN(4), 1), min(rng.IntN(4), 1)
			if moved+usable == 0 {
				y[0] = math.NaN()
			}
			script["s"], script["y"] = append(script["s"], s...), append(script["y"], y...)
			script["moved"] = append(script["moved"], float64(moved))
			script["usable"] = append(script["usable"], float64(usable))
			if step >= epochs {
				continue
			}
			if moved == 1 {
				floats.Add(gradient, y)
			}
			if usable == 0 {
				s = nil
			}
			allS, allY = slices.Insert(allS, 0, s), slices.Insert(allY, 0, y)
		}
		want := twoLoop(gradient, allS[:min(epochs, memory)], allY, scale)
		err := cpu.Backend{}.Run(t.Context(), &program.Job{
			Program: p, Float64: true, Runs: []program.Run{{Set: &program.Set{Samples: 1}}},
			Epochs: epochs, Checkpoints: []int{epochs},
			Load: func(int) (map[string][]float64, error) { return script, nil },
			Finish: func(_ int, r program.Result) error {
				if !floats.EqualApprox(r.Outputs[0], want, 1e-10) {
					t.Errorf("seed %d: got %v, want %v", seed, r.Outputs[0], want)
				}
				return nil
			},
		})
		if err != nil {
			t.Fatal(err)
		}
	}
}
