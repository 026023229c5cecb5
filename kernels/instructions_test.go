package kernels

import (
	"fmt"
	"math"
	"math/rand/v2"
	"testing"

	"github.com/lvqgpu/lvqgpu/cpu"
	"github.com/lvqgpu/lvqgpu/graph/op"
	"github.com/lvqgpu/lvqgpu/graph/program"
	"github.com/lvqgpu/lvqgpu/internal/check"
	"github.com/lvqgpu/lvqgpu/kernels/internal/cudac"
	"github.com/lvqgpu/lvqgpu/kernels/standin"
)

// exercise is a program whose step computes some expressions of random inputs.
type exercise struct {
	*op.Graph
	*rand.Rand
	spec   program.Spec
	shapes map[string]op.Shape
	labels []string
}

func (e *exercise) input(storage program.Storage, rows, cols int) op.Expr {
	name := fmt.Sprint("in", len(e.shapes))
	e.shapes[name] = op.Shape{Rows: rows, Cols: cols}
	x := e.Input(name, rows, cols)
	switch storage {
	case program.Shared:
		e.spec.Shared = append(e.spec.Shared, name)
	case program.PerSet:
		e.spec.PerSet = append(e.spec.PerSet, name)
	default:
		// What never changes would be hoisted out of the step.
		e.spec.Steps = append(e.spec.Steps, program.Assignment{State: x, Value: x.Scale(-1)})
	}
	return x
}

func (e *exercise) expect(label string, value op.Expr) {
	state := e.Input(fmt.Sprint("out", len(e.labels)), value.Shape().Rows, value.Shape().Cols)
	e.spec.Steps = append(e.spec.Steps, program.Assignment{State: state, Value: value})
	e.spec.Outputs, e.labels = append(e.spec.Outputs, state), append(e.labels, label)
}

func (e *exercise) pick(sizes ...int) int { return sizes[e.IntN(len(sizes))] }

// compare runs the exercise on the CPU and the back end, with two sets and a run that is all NaN.
func compare(t *testing.T, b *tuned, seed uint64, samples int, write func(*exercise)) {
	t.Helper()
	e, float64s := &exercise{Rand: rand.New(rand.NewPCG(seed, 0)), shapes: map[string]op.Shape{}}, seed%2 == 1
	job := &program.Job{Float64: float64s, Epochs: 1, Checkpoints: []int{1}}
	op.Build(2, func(g *op.Graph) {
		e.Graph = g
		write(e)
		job.Program = program.Lower(e.spec)
	})
	draw := func(scale float64) map[string][]float64 {
		inputs := map[string][]float64{}
		for i := range len(e.shapes) {
			name := fmt.Sprint("in", i)
			for range e.shapes[name].With(samples).Size() {
				inputs[name] = append(inputs[name], scale*(0.5+e.NormFloat64()))
			}
		}
		return inputs
	}
	job.Shared = draw(1)
	sets := [2]*program.Set{}
	for i := range sets {
		sets[i] = &program.Set{Samples: samples, Inputs: map[string]*program.Table{}}
		for name, values := range draw(1) {
			sets[i].Inputs[name] = program.TableOf(values, e.shapes[name].With(samples).Cols, float64s)
		}
	}
	const poisoned = 2
	job.Runs = []program.Run{{Set: sets[0]}, {Set: sets[1]}, {Set: sets[0]}, {Set: sets[0]}}
	inputs := []map[string][]float64{draw(1), draw(1), poisoned: draw(math.NaN()), draw(1)}
	job.Load = func(run int) (map[string][]float64, error) { return inputs[run], nil }

	var results [2][4]program.Result
	for i, backend := range []program.Backend{b, cpu.Backend{Threads: 1}} {
		job.Finish = func(run int, r program.Result) error {
			results[i][run] = r
			return nil
		}
		if err := backend.Run(t.Context(), job); err != nil {
			t.Fatalf("seed %d on %s: %v", seed, backend.Name(), err)
		}
	}
	tolerance := map[bool]float64{false: 1e-4, true: 1e-11}[float64s]
	for run := range job.Runs {
		for i, label := range e.labels {
			got, want := results[0][run].Outputs[i], results[1][run].Outputs[i]
			d := check.RelativeError(got, want)
			if run != poisoned && !(d <= tolerance) || run == poisoned && !math.IsNaN(got[0]) {
				t.Errorf("seed %d, %v, run %d: %s is off by %g", seed, b.Schedule, run, label, d)
			}
		}
	}
}

// eachSeed tries both schedules and precisions, and then both with 64-bit indices.
func eachSeed(t *testing.T, seeds int, test func(b *tuned, seed uint64)) {
	standin.Use(t)
	if testing.Short() {
		seeds = 2
	} else if *exhaustive {
		seeds *= 8
	}
	for seed := range uint64(seeds) {
		b := open(t, schedules[(seed+1)/2%2])
		b.LongIndex = seed%8 >= 4
		test(b, seed)
	}
}

func (e *exercise) product(left, right program.Storage, form, m, n, k int) {
	label := fmt.Sprintf("product %d of %d × %d × %d, storage %d and %d", form, m, n, k, left, right)
	// As x²/x, an operand has NaN in the padding of its rows.
	operand := func(storage program.Storage, rows, cols int) op.Expr {
		x := e.input(storage, rows, cols)
		return x.Square().Div(x)
	}
	switch form {
	case 0:
		e.expect(label, operand(left, m, k).Times(operand(right, k, n)))
	case 1:
		e.expect(label, operand(left, m, k).TimesT(operand(right, n, k)))
	default:
		e.expect(label, operand(left, k, m).TTimes(operand(right, k, n)))
	}
}

var pairings = [][2]program.Storage{
	{program.PerRun, program.PerRun}, {program.PerRun, program.Shared}, {program.Shared, program.PerRun},
}

func TestSmallProducts(t *testing.T) {
	eachSeed(t, 8, func(b *tuned, seed uint64) {
		compare(t, b, seed, 1, func(e *exercise) {
			for i := range 18 {
				side := func() int { return e.pick(1, 1, 2, 3, 4, 5, 7, 9, 33) }
				e.product(pairings[i%3][0], pairings[i%3][1], i/3%3, side(), side(), e.pick(side(), 63, 130, 700))
			}
		})
	})
}

func TestTiledProducts(t *testing.T) {
	eachSeed(t, 4, func(b *tuned, seed uint64) {
		b.Schedule = cudac.Wide
		b.PlainProducts = seed%4 == 2
		samples := []int{1030, 129, 8193, 1025}[seed%4]
		compare(t, b, seed, samples, func(e *exercise) {
			shapes := [][3]int{
				{129, 127, 9}, {17, 33, 1041}, {65, 130, 17}, {1, 3, 8193},
				{3, 1, 8200}, {3, 129, 513}, {31, 65, 70}, {130, 2, 1030},
			}
			for i := range 9 {
				s := shapes[(i+3*int(seed))%len(shapes)]
				e.product(pairings[i%3][0], pairings[i%3][1], i/3, s[0], s[1], s[2])
			}
			features := 1<<16/samples + 8
			x := e.input(program.PerSet, op.Samples, features)
			e.expect("there and back through a set", e.input(program.PerRun, 3, features).TimesT(x).Times(x))
			e.expect("the same from the left", x.TTimes(x.Times(e.input(program.PerRun, features, 2))))
		})
	})
}

func TestProductsThatFinishTheirResults(t *testing.T) {
	eachSeed(t, 2, func(b *tuned, seed uint64) {
		b.Schedule = cudac.Wide
		compare(t, b, seed, 70, func(e *exercise) {
			for _, s := range [][2]int{{3, 701}, {34, 130}} {
				x, w := e.input(program.PerSet, op.Samples, s[1]), e.input(program.PerRun, s[0], s[1])
				gradient := e.input(program.PerRun, s[0], s[1]).TimesT(x).Times(x)
				e.expect(fmt.Sprint("an update of ", s), w.Add(gradient.Mul(w.RowSums())).Max(e.input(program.Shared, 1, s[1])))
			}
			twice := e.input(program.PerRun, 40, 50).Times(e.input(program.PerRun, 50, 90))
			e.expect("a product that is read twice", twice.Square().Add(twice.RowSums()))
		})
	})
}

func TestStripsOfSamples(t *testing.T) {
	eachSeed(t, 4, func(b *tuned, seed uint64) {
		b.Schedule = cudac.Wide
		compare(t, b, seed, []int{513, 640, 1027, 515}[seed%4], func(e *exercise) {
			rows := e.pick(2, 5, 37)
			x, weights := e.input(program.PerSet, op.Samples, 70), e.input(program.PerRun, 1, 70)
			z := e.input(program.PerRun, rows, 70).TimesT(x).Mul(weights.TimesT(x))
			d := e.input(program.PerRun, 3, rows).Times(z).Square().TakeRows([]int{2, 0, 1, 2})
			d = d.Sub(d.ColumnMin()).Add(z.Square().ColumnSums())
			e.expect("the sum", d.Sum())
			e.expect("sums of rows", d.RowSums())
			e.expect("a product over the samples", d.TimesT(z))
			e.expect("the way back", z.Mul(d.ColumnSums()).Times(x))
		})
	})
}

func TestLoopsAndReductions(t *testing.T) {
	eachSeed(t, 8, func(b *tuned, seed uint64) {
		compare(t, b, seed, 1, func(e *exercise) {
			shapes := [][2]int{
				{1, 1}, {1, 37}, {37, 1}, {2, 1027}, {17, 31}, {3, 20001}, {20001, 1}, {5003, 5}, {70, 513}, {16, 4100},
			}
			for i := range 5 {
				s := shapes[(2*i+int(seed/2+seed/4))%len(shapes)]
				x := e.input(program.PerRun, s[0], s[1])
				y := x.Mul(e.input(program.PerRun, s[0], 1)).Max(e.input(program.Shared, 1, s[1]))
				values := []op.Expr{y, y.Square().Sum(), y.RowSums(), x.Square().RowSums(), y.ColumnSums(), x.ColumnMin()}
				for j, value := range values {
					if j == 5 || e.IntN(3) > 0 {
						e.expect(fmt.Sprintf("result %d on %v", j, s), value)
					}
				}
			}
		})
	})
}

func TestRowMapsAndGramMatrices(t *testing.T) {
	eachSeed(t, 4, func(b *tuned, seed uint64) {
		compare(t, b, seed, 1, func(e *exercise) {
			var inputs []op.Expr
			logDets := e.Number(0)
			for _, s := range [][3]int{{1, 1, 1}, {3, 2, 7}, {1, 35, 150}, {5, 3, 2501}} {
				blocks, block, cols := s[0], s[1], s[2]
				x := e.input(program.PerRun, blocks*block, cols)
				index := make([]int, blocks*block)
				for i := 1; i < len(index); i++ {
					index[i] = e.IntN(len(index))
				}
				e.expect(fmt.Sprint("taken rows of ", s), x.TakeRows(append(index, 0)))
				e.expect(fmt.Sprint("added rows of ", s), x.AddRows(index, len(index)+1))
				e.expect(fmt.Sprint("log-determinant of ", s), x.LogDet(block))
				inputs, logDets = append(inputs, x), logDets.Add(x.LogDet(block))
			}
			for _, gradient := range e.Gradients(logDets, inputs...) {
				e.expect(fmt.Sprint("log-determinant's gradient of ", gradient.Shape()), gradient)
			}
		})
	})
}
