package kernels

import (
	"cmp"
	"context"
	"errors"
	"runtime"
	"time"

	"github.com/lvqgpu/lvqgpu/graph/program"
	"github.com/lvqgpu/lvqgpu/internal/parallel"
	"github.com/lvqgpu/lvqgpu/kernels/internal/cudac"
	"github.com/lvqgpu/lvqgpu/kernels/internal/driver"
)

// mostBuilds bounds the builds that a back end holds, and the modules on a GPU. Beyond it, it starts afresh.
var mostBuilds = 256

// build is a program, compiled for one kind of GPU. Its other fields are set once done is closed.
type build struct {
	done chan struct{}
	*cudac.Module
	// images holds a compiled image for each of the module's Sources.
	images [][]byte
	err    error
}

type buildKey struct {
	program *program.Program
	options cudac.Options
	target  string
}

// begin gives a task's build, and starts to compile it on that many cores if need be.
func (b *Backend) begin(t task, g *gpu, cores int, cold bool) *build {
	key := buildKey{t.Program, t.options, g.target}
	key.options.Card = g.card
	b.mutex.Lock()
	defer b.mutex.Unlock()
	built := b.builds[key]
	if built == nil {
		if len(b.builds) >= mostBuilds {
			clear(b.builds)
		}
		built = &build{done: make(chan struct{})}
		b.builds[key] = built
		go built.compile(key, g, cores, cold)
	}
	return built
}

// Foresee is program.Foresee. It starts no more compilations than there are cores.
func (b *Backend) Foresee(ctx context.Context, jobs ...*program.Job) {
	m := measurementOf(ctx)
	var tasks []task
	for _, job := range jobs {
		tasks = append(tasks, b.cut(job, m.Tuning)...)
	}
	cores := runtime.GOMAXPROCS(0)
	for _, t := range tasks[:min(len(tasks), cores)] {
		for _, g := range b.gpus {
			b.begin(t, g, max(cores*len(b.gpus)/len(tasks), 1), m.Cold)
		}
	}
}

// build waits for a task's build. A compilation can't be stopped, so a cancelled one ends in the background.
func (b *Backend) build(ctx context.Context, t task, g *gpu, cores int) (*build, error) {
	built := b.begin(t, g, cores, measurementOf(ctx).Cold)
	select {
	case <-built.done:
		return built, built.err
	case <-ctx.Done():
		return nil, ctx.Err()
	}
}

func (b *build) compile(key buildKey, g *gpu, cores int, cold bool) {
	defer close(b.done)
	defer parallel.Recover(&b.err)
	b.Module = cudac.Generate(key.program, key.options)
	if cold {
		b.images, b.err = g.compiler.CompileAll(b.Sources(cores), g.target)
	} else {
		b.images, b.err = g.compiler.Images(b.Sources(1)[0], b.Sources(cores), g.target)
	}
}

// buildAll compiles the tasks for every GPU, on all cores.
func (b *Backend) buildAll(ctx context.Context, tasks []task) error {
	defer func(began time.Time) { b.compiling.Add(int64(time.Since(began))) }(time.Now())
	cores := max(runtime.GOMAXPROCS(0)*len(b.gpus)/max(len(tasks), 1), 1)
	return inParallel(ctx, len(tasks)*len(b.gpus), func(i int) error {
		_, err := b.build(ctx, tasks[i/len(b.gpus)], b.gpus[i%len(b.gpus)], cores)
		return err
	})
}

// module is a build on a GPU.
type module struct {
	handles   []driver.Module
	functions map[*cudac.Kernel]driver.Function
}

func (g *gpu) load(b *build) (*module, error) {
	g.mutex.Lock()
	defer g.mutex.Unlock()
	if m := g.modules[b]; m != nil {
		return m, nil
	}
	m := &module{functions: map[*cudac.Kernel]driver.Function{}}
	if err := m.load(g.api, b); err != nil {
		return nil, g.blame(errors.Join(err, m.unload(g.api)))
	}
	g.modules[b] = m
	return m, nil
}

func (m *module) load(api driver.Driver, b *build) (err error) {
	for _, image := range b.images {
		handle, err := api.LoadModule(image)
		if err != nil {
			return err
		}
		m.handles = append(m.handles, handle)
	}
	for i, k := range b.Kernels() {
		if m.functions[k], err = api.Function(m.handles[i%len(m.handles)], k.Name, k.SharedBytes); err != nil {
			return err
		}
	}
	return nil
}

func (m *module) unload(api driver.Driver) (err error) {
	for _, handle := range m.handles {
		err = cmp.Or(err, api.UnloadModule(handle))
	}
	return err
}

// unloadAll needs the device to itself.
func (g *gpu) unloadAll() (err error) {
	g.mutex.Lock()
	defer g.mutex.Unlock()
	for _, m := range g.modules {
		err = cmp.Or(err, m.unload(g.api))
	}
	clear(g.modules)
	return err
}

// limitModules unloads them all if there are too many.
func (g *gpu) limitModules() error {
	g.mutex.Lock()
	count := len(g.modules)
	g.mutex.Unlock()
	if count < mostBuilds {
		return nil
	}
	return g.do(&g.use, func() error { return g.blame(g.unloadAll()) })
}
