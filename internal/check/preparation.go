package check

import (
	"context"
	"fmt"
	"math"
	"math/rand/v2"

	"github.com/lvqgpu/lvqgpu/graph"
	"github.com/lvqgpu/lvqgpu/graph/op"
	"github.com/lvqgpu/lvqgpu/graph/program"
)

// Preparation is one of the programs that come before training, on random inputs.
type Preparation struct {
	Name    string
	Program *program.Program
	Float64 bool
	// length is that of the symbolic axis. upper says that only the upper triangle of the first output counts.
	length int
	upper  bool
}

// Preparations gives each such program, at a size that a GPU takes directly and at one that it takes in tiles.
func Preparations() (list []Preparation) {
	for _, size := range [][2]int{{12, 37}, {66, 901}} {
		rows, features := size[0], size[1]
		of := fmt.Sprintf(" of %d × %d", rows, features)
		products := graph.Products{
			Pool: rows + 9, Fitted: rows, Others: 6, Drifts: 5, Scaled: true, Bounded: rows < 20, Rounded: true,
		}
		list = append(list,
			Preparation{"moments" + of, graph.Moments{Pool: rows + 9, Fitted: rows}.Program(), true, features, false},
			Preparation{"products" + of, products.Program(), true, features, true},
			Preparation{"scatter of the transpose" + of, graph.Scatter{Features: rows}.Program(), false, features, true},
			Preparation{"class means of the transpose" + of, classMeans(rows), true, features, false})
	}
	return list
}

const meansClasses = 3

func classMeans(features int) *program.Program {
	return graph.ClassMeans{Features: features, Classes: meansClasses, Drifts: 2, Ridges: 2}.Program()
}

// Run gives the results of three runs on one set. That of a program in float32 has one run, with a table to fill.
func (p Preparation) Run(ctx context.Context, backend program.Backend) ([]program.Result, error) {
	set := &program.Set{Samples: p.length, Inputs: map[string]*program.Table{}}
	pool := 0
	for _, b := range p.Program.Buffers {
		if b.Name == graph.Samples {
			size := b.Shape.With(p.length)
			set.Inputs[b.Name] = program.TableOf(uniform(size, 1, 0), size.Cols, p.Float64)
			pool = size.Rows
		}
		if b.Name == graph.Labels {
			set.Inputs[b.Name] = program.NewTable(1, p.length, true)
			for i := range p.length {
				set.Inputs[b.Name].F64[i] = float64(i % meansClasses)
			}
		}
	}
	sets, first := []*program.Set{set, set, set}, p.Program.Outputs[0].Shape
	var into *program.Table
	if !p.Float64 {
		sets, into = sets[:1], program.NewTable(first.Rows, first.Cols, false)
	}
	results := make([]program.Result, len(sets))
	job := program.Once(p.Program, p.Float64, sets,
		func(run int) map[string][]float64 { return p.inputs(run, pool) },
		func(run int, outputs [][]float64) error {
			if into != nil {
				outputs[0] = make([]float64, first.Size())
				for i := range first.Rows {
					into.Row(outputs[0][i*first.Cols:][:first.Cols], i)
				}
			}
			for i := 0; i < first.Rows && p.upper; i++ {
				clear(outputs[0][i*first.Cols:][:i])
			}
			results[run].Outputs = outputs
			return nil
		})
	job.Into = into
	return results, backend.Run(ctx, job)
}

func (p Preparation) inputs(run, pool int) map[string][]float64 {
	inputs := map[string][]float64{}
	for _, b := range p.Program.Buffers {
		size, seed := b.Shape.With(p.length), uint64(1+run*len(p.Program.Buffers)+b.ID)
		switch b.Name {
		case graph.Fitted, graph.Others:
			for _, place := range uniform(size, float64(pool), seed) {
				inputs[b.Name] = append(inputs[b.Name], float64(int(place)))
			}
		case graph.Mean, graph.Factor, graph.Limit, graph.Drifts, graph.Ridges, graph.Dimension:
			inputs[b.Name] = uniform(size, 1, seed)
		case graph.RootWeights:
			inputs[b.Name] = uniform(size, math.Sqrt(3/float64(p.length)), seed)
			for _, root := range inputs[b.Name] {
				inputs[graph.Weights] = append(inputs[graph.Weights], root*root)
			}
		}
	}
	return inputs
}

func uniform(size op.Shape, limit float64, seed uint64) []float64 {
	values, rng := make([]float64, size.Size()), rand.New(rand.NewPCG(seed, 3))
	for i := range values {
		values[i] = limit * rng.Float64()
	}
	return values
}

// Agree runs once on the reference, and twice on the back end.
func (p Preparation) Agree(ctx context.Context, backend, reference program.Backend) (Agreement, error) {
	tolerance := 1e-5
	if p.Float64 {
		tolerance = 1e-12
	}
	return agree(p.Name, tolerance, backend, reference, func(b program.Backend) ([]program.Result, error) {
		return p.Run(ctx, b)
	})
}

// Whitening gives a training that whitens its samples, by a random matrix.
func Whitening(name string, size Size) Training {
	t := NewTraining(name, size, false, graph.Training{Optimizer: graph.SGD})
	t.Name += fmt.Sprintf(", whitening %d × %d in each step", size.Samples, size.Features)
	t.WhitensSamples, t.Rate, t.Runs, t.Epochs = true, 0.1, []int{0, 1}, 4
	t.whitening = uniform(op.Shape{Rows: size.Features, Cols: size.Features}, 1/float64(size.Features), 0)
	for i := range size.Features {
		t.whitening[i*size.Features+i]++
	}
	return t
}
