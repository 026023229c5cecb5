// Package cudac turns a program into CUDA C, and plans its memory. It calls no driver.
//
// Each instruction becomes one or more routines: code for a block of threads that does a part of one
// run's work. The two schedules differ in how they cut and join them.
//
//   - Wide: a large routine has many parts and a kernel of its own, and the runs of a set are stacked
//     in one tiled product. Neighbours with one part share a kernel.
//   - Resident: every routine of the step has one part, and one kernel loops over them, step after
//     step, with the run's matrices in shared memory as far as they fit.
//
// Only the step is ever resident. The source holds numbers and generated names, never a buffer's name.
package cudac

import (
	_ "embed" // for the device code
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/lvqgpu/lvqgpu/graph/program"
)

var (
	//go:embed common.cuh
	commonCode string
	//go:embed batches.cuh
	batchesCode string
	//go:embed product.cuh
	productCode string
	//go:embed tiled.cuh
	tiledCode string
	//go:embed gram.cuh
	gramCode string
)

// Schedule is a way to run the step.
type Schedule uint8

// The schedules.
const (
	Wide Schedule = iota + 1
	Resident
)

func (s Schedule) String() string { return [...]string{"auto", "wide", "resident"}[s] }

// Choose gives the schedule for runs on that many samples. It looks at one run alone, so that a run's
// result does not depend on its batch.
func Choose(p *program.Program, samples int) Schedule {
	// A block does about this much in the time that the wide schedule's launches take. Mini-batches
	// share no samples between runs, and so gain less from going wide.
	limit := float64(1 << 20)
	if p.Batch > 0 {
		limit *= 4
	}
	if program.Flops(p.Step.Instructions(), samples) <= limit {
		return Resident
	}
	return Wide
}

// Options is all that a module depends on besides its program.
type Options struct {
	Samples int
	Float64 bool
	// RunsPerSet shapes the tiles, and changes no result.
	RunsPerSet int
	Card
	Tuning
}

// Module is a program's source, with what it takes to launch it.
type Module struct {
	Options
	Layout
	// Prelude is the source that the kernels need before their own.
	Prelude string
	// The stages' kernels run in order. Those of Shared work on one copy, those of Sets on each set,
	// and all others on each run.
	Shared, Sets, Start, Step, Measure []*Kernel
	// Record stores the traces of a checkpoint.
	Record []*Kernel
	// Retire has the wide step pass over the runs that are done. It is launched between steps.
	Retire []*Kernel
}

// Kernels lists all of the module's kernels.
func (m *Module) Kernels() []*Kernel {
	return slices.Concat(m.Shared, m.Sets, m.Start, m.Step, m.Measure, m.Record, m.Retire)
}

// Sources deals the kernels out to at most n sources, which can be compiled side by side. Kernel i is in
// source i modulo their number.
func (m *Module) Sources(n int) []string {
	kernels := m.Kernels()
	sources := slices.Repeat([]string{m.Prelude}, min(n, len(kernels)))
	for i, k := range kernels {
		sources[i%len(sources)] += k.Source
	}
	return sources
}

// Kernel is one entry point. All take the same Args.
type Kernel struct {
	// What describes its work to someone who reads a profile.
	Name, What, Source string
	// After lists the kernels of its stage that must end before it begins, besides those that they wait for.
	After                []*Kernel
	Threads, SharedBytes int
	// parts is the number of blocks for each copy or, in a tiled product, for each row of tiles.
	parts int
	// A stacked product has span rows for each run, and tileRows in a tile.
	span, tileRows int
	reads, writes  []*Matrix
}

// Blocks gives the size of the grid.
func (k *Kernel) Blocks(copies int, a Args) int {
	if k.span > 0 {
		return int(a.SetCount) * k.parts * ceilDiv(int(a.RunsPerSet)*k.span, k.tileRows)
	}
	return copies * k.parts
}

// CanLaunch reports whether the grid, and the rows of a stacked product, can be counted in 31 bits.
func (k *Kernel) CanLaunch(copies int, a Args) bool {
	return k.Blocks(copies, a) <= math.MaxInt32 && int(a.RunsPerSet)*k.span <= math.MaxInt32/2
}

// Args is what every kernel is given.
type Args struct {
	// Regions holds the address of each Region.
	Regions [RegionCount]uint64
	// Runs is the address of a Run for each run, sorted by set, and FirstRuns that of each set's first
	// run and then of their number, as int32. Orders is that of the int32 which each Run points into.
	Runs, FirstRuns, Orders uint64
	// Traces is the address of checkpoints × runs × traces values.
	Traces uint64
	// RunsPerSet is the greatest number in any set.
	RunCount, SetCount, RunsPerSet uint64
	// Checkpoint tells Record where to store. A resident step takes each run at most Steps further,
	// and not beyond Epochs.
	Checkpoint, Epochs, Steps uint64
}

const parameters = "T* shared, T* sets, T* states, T* scratch, Run* runs, const int* firstRuns, int* orders,\n" +
	"    T* traces, i64 runCount, i64 setCount, i64 runsPerSet, i64 checkpoint, i64 epochs, i64 steps"

// Words lists the arguments in the order of the kernels' parameters.
func (a Args) Words() []uint64 {
	return append(a.Regions[:], a.Runs, a.FirstRuns, a.Orders, a.Traces,
		a.RunCount, a.SetCount, a.RunsPerSet, a.Checkpoint, a.Epochs, a.Steps)
}

// Run is what the device knows of a run.
type Run struct {
	Seed uint64
	// Order is where the run's Train samples begin in Args.Orders.
	Order int64
	// Steps is the number in an epoch.
	Set, Train, Steps int32
	// Epochs counts those begun. Step is the last one begun in its epoch, and starts at -1.
	Epochs, Step int32
	// Retired is set by Module.Retire.
	Retired int32
}

// generator holds a module while it is written.
type generator struct {
	*Module
	program *program.Program
	// tables holds the declarations that precede the kernels.
	tables  strings.Builder
	names   int
	largest int
}

// Generate writes the module for a program.
func Generate(p *program.Program, o Options) *Module {
	g := &generator{Module: &Module{Options: o}, program: p}
	if o.Schedule == 0 {
		g.Schedule = Choose(p, o.Samples)
	}
	g.layOut()
	g.Shared = g.stage("shared", overOne, p.Setup.Before).wide()
	g.Sets = g.stage("sets", overSets, p.Setup.Sweep).wide()
	g.Start = g.stage("start", overRuns, p.Start.Instructions()).wide()
	g.Step = g.step()
	g.Measure = g.stage("measure", overRuns, p.Measure.Instructions()).wide()
	g.Record, g.Retire = g.record(), g.retire()

	precision, index := "float", "int"
	if o.Float64 {
		precision = "double"
	}
	// Half the range leaves room for a loop's last stride.
	if o.LongIndex || g.largest > math.MaxInt32/2 {
		index = "long long"
	}
	head := fmt.Sprintf("typedef %s T;\ntypedef %s Index;\ntypedef unsigned %[2]s Count;\nconstexpr int BATCH = %d;\n",
		precision, index, p.Batch)
	g.Prelude = strings.Join([]string{
		head, commonCode, batchesCode, productCode, tiledCode, gramCode, g.tables.String(),
	}, "\n")
	return g.Module
}

// name gives an identifier that is new in the module.
func (g *generator) name(stem string) string {
	g.names++
	return fmt.Sprint(stem, g.names)
}
