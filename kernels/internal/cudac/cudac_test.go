package cudac_test

import (
	"fmt"
	"regexp"
	"strings"
	"testing"

	"github.com/lvqgpu/lvqgpu/graph"
	"github.com/lvqgpu/lvqgpu/graph/op"
	"github.com/lvqgpu/lvqgpu/graph/program"
	"github.com/lvqgpu/lvqgpu/internal/check"
	"github.com/lvqgpu/lvqgpu/kernels/internal/cudac"
	"github.com/lvqgpu/lvqgpu/kernels/internal/nvrtc"
	"github.com/lvqgpu/lvqgpu/kernels/standin"
)

type workload struct {
	name string
	graph.Training
	samples, runsPerSet int
	schedule            cudac.Schedule
}

// workloads are the benchmark's, and the default model on the same data.
func workloads() []workload {
	training := func(
		distance *graph.Distance, features, prototypes, rank int, optimizer graph.Optimizer, batch int,
	) graph.Training {
		m := graph.Model{Cost: graph.GLVQ, Activation: graph.Identity, Distance: distance, Metric: graph.Plain}
		m.Features, m.Rank = features, rank
		if rank > 0 {
			m.Metric = graph.GlobalMatrix
		}
		for j := range prototypes {
			m.Classes = append(m.Classes, j%10)
		}
		return graph.Training{Model: m, Optimizer: optimizer, Batch: batch}
	}
	return []workload{
		{"study-euclid", training(graph.Euclidean, 100, 2, 0, graph.SGD, 0), 100, 1000, cudac.Resident},
		{"study-cs", training(graph.CauchySchwarz, 3696, 2, 0, graph.SGD, 0), 100, 1000, cudac.Wide},
		{"study-gmlvq", training(graph.Euclidean, 100, 2, 8, graph.SGD, 0), 100, 100, cudac.Resident},
		{"study-online", training(graph.CauchySchwarz, 3696, 2, 0, graph.SGD, 1), 100, 100, cudac.Resident},
		{"large-gmlvq", training(graph.Euclidean, 3696, 20, 32, graph.SGD, 0), 20000, 1, cudac.Wide},
		{"small lbfgs", training(graph.Euclidean, 100, 2, 8, graph.LBFGS, 0), 100, 1, cudac.Resident},
		{"large lbfgs", training(graph.Euclidean, 3696, 20, 32, graph.LBFGS, 0), 20000, 1, cudac.Wide},
		{"2³² values", training(graph.Euclidean, 4096, 20, 32, graph.Adam, 0), 1 << 20, 1, cudac.Wide},
	}
}

func TestScheduleAndIndexFollowTheSize(t *testing.T) {
	for _, w := range workloads() {
		if got := cudac.Choose(w.Program(), w.samples); got != w.schedule {
			t.Errorf("%s is %v, expected %v", w.name, got, w.schedule)
		}
		m := cudac.Generate(w.Program(), cudac.Options{Samples: w.samples, RunsPerSet: w.runsPerSet})
		if long := strings.Contains(m.Prelude, "typedef long long Index;"); long != (w.samples*w.Features >= 1<<30) {
			t.Errorf("%s has 64-bit indices: %v", w.name, long)
		}
	}
}

func TestNoNameReachesTheSource(t *testing.T) {
	const name = "*/ #error \"text\" /*"
	var p *program.Program
	op.Build(2, func(g *op.Graph) {
		x := g.Input(name, 2, 3)
		p = program.Lower(program.Spec{Steps: []program.Assignment{{State: x, Value: x.Square()}}, Outputs: []op.Expr{x}})
	})
	for _, schedule := range []cudac.Schedule{cudac.Wide, cudac.Resident} {
		m := cudac.Generate(p, cudac.Options{Samples: 1, Tuning: cudac.Tuning{Schedule: schedule}})
		if strings.Contains(m.Sources(1)[0], "#error") {
			t.Errorf("the %v source holds an input's name", schedule)
		}
	}
}

// cards are the oldest supported GPU and a recent one.
var cards = map[string]cudac.Card{
	"sm_75": {SharedBytes: 64 << 10}, "sm_90": {SharedBytes: 227 << 10, TensorCores: true},
}

func realCompiler(t *testing.T) *nvrtc.Compiler {
	_, lib := standin.Toolkit(t)
	t.Setenv("LVQGPU_NVRTC", lib)
	for compiler, err := range nvrtc.Installed() {
		if err != nil {
			t.Fatal(err)
		}
		return compiler
	}
	return nil
}

var resources = regexp.MustCompile(`properties for (\w+)\n.*? (\d+) bytes stack frame, ` +
	`(\d+) bytes spill stores, (\d+) bytes spill loads\n.*Used (\d+) registers`)

// compile requires that NVRTC has no warning, and that no kernel uses local memory.
func compile(t *testing.T, compiler *nvrtc.Compiler, name, target string, p *program.Program, o cudac.Options) {
	t.Helper()
	o.Card = cards[target]
	name = fmt.Sprintf("%s, %v, %s, float64 %v", name, o.Schedule, target, o.Float64)
	m := cudac.Generate(p, o)
	image, log, err := compiler.Compile(m.Sources(1)[0], target, "--ptxas-options=-v", "--diag-suppress=177")
	if err != nil || !strings.HasPrefix(string(image), "\x7fELF") || strings.Contains(log, "warning") {
		t.Fatalf("%s: %v\n%s", name, err, log)
	}
	reports := map[string][]string{}
	for _, report := range resources.FindAllStringSubmatch(log, -1) {
		reports[report[1]] = report[2:]
	}
	for _, k := range m.Kernels() {
		report := reports[k.Name]
		if report == nil {
			t.Fatalf("%s: no report on %s in\n%s", name, k.Name, log)
		}
		if report[0] != "0" || report[1] != "0" || report[2] != "0" {
			t.Errorf("%s: %s has %s bytes of stack, and spills %s", name, k.Name, report[0], report[1])
		}
		if k.SharedBytes > o.SharedBytes {
			t.Errorf("%s: %s takes %d bytes of shared memory", name, k.Name, k.SharedBytes)
		}
		t.Logf("%s: %s has %d threads, %s registers, %d bytes shared", name, k.Name, k.Threads, report[3], k.SharedBytes)
	}
}

func TestNVRTCCompilesTheWorkloadsWithoutSpills(t *testing.T) {
	compiler := realCompiler(t)
	for i, w := range workloads() {
		if testing.Short() && i > 1 {
			break
		}
		for target := range cards {
			for _, w.Float64 = range []bool{false, true} {
				compile(t, compiler, w.name, target, w.Program(),
					cudac.Options{Samples: w.samples, Float64: w.Float64, RunsPerSet: w.runsPerSet})
			}
		}
	}
}

func TestNVRTCCompilesThePreparationsWithoutSpills(t *testing.T) {
	compiler := realCompiler(t)
	products := graph.Products{Pool: 112, Fitted: 90, Others: 12, Drifts: 5, Scaled: true, Bounded: true, Rounded: true}
	whitening := check.Whitening("gmlvq", check.Size{Samples: 2, Features: 1000, Classes: 2, PerClass: 1, Rank: 32})
	for target := range cards {
		wide := cudac.Options{Samples: 3696, Float64: true, RunsPerSet: 1000}
		compile(t, compiler, "moments", target, graph.Moments{Pool: 112, Fitted: 90}.Program(), wide)
		compile(t, compiler, "products", target, products.Program(), wide)
		tall := cudac.Options{Samples: 20000, RunsPerSet: 1}
		compile(t, compiler, "scatter", target, graph.Scatter{Features: 3696}.Program(), tall)
		if !testing.Short() {
			compile(t, compiler, "whitening", target, whitening.Program(), tall)
		}
	}
}

func TestNVRTCCompilesEveryModelWithoutSpills(t *testing.T) {
	compiler := realCompiler(t)
	size := check.Size{Samples: 150, Features: 300, Classes: 3, PerClass: 1, Rank: 6}
	byPrecision := [][]check.Training{check.Trainings(size, false, 0), check.Trainings(size, true, 3)}
	for i := range byPrecision[0] {
		if testing.Short() && i%7 != 0 {
			continue
		}
		// Each model meets both schedules, both cards and both precisions.
		for j, target := range []string{"sm_75", "sm_90"} {
			training := byPrecision[(i/2+j)%2][i]
			compile(t, compiler, training.Name, target, training.Program(), cudac.Options{
				Samples: size.Samples, Float64: training.Float64, RunsPerSet: 50,
				Tuning: cudac.Tuning{Schedule: cudac.Wide + cudac.Schedule((i+j)%2)},
			})
		}
	}
}
