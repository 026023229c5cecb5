package kernels

import (
	"errors"
	"sync"

	"github.com/lvqgpu/lvqgpu/graph/program"
	"github.com/lvqgpu/lvqgpu/kernels/internal/cudac"
	"github.com/lvqgpu/lvqgpu/kernels/internal/driver"
)

// build is a program, compiled for one kind of GPU.
type build struct {
	*cudac.Module
	image []byte
}

type buildKey struct {
	program *program.Program
	options cudac.Options
	target  string
}

func (b *Backend) build(t task, g *gpu) (build, error) {
	key := buildKey{t.Program, t.options, g.target}
	key.options.SharedBytes = g.sharedBytes
	once, _ := b.builds.LoadOrStore(key, sync.OnceValues(func() (build, error) {
		code := cudac.Generate(key.program, key.options)
		image, err := g.compiler.Image(code.Source, g.target)
		return build{code, image}, err
	}))
	return once.(func() (build, error))()
}

// module is a build on a GPU.
type module struct {
	handle    driver.Module
	functions map[string]driver.Function
}

func (g *gpu) load(b build) (*module, error) {
	if m := g.modules[b.Source]; m != nil {
		return m, nil
	}
	handle, err := g.api.LoadModule(b.image)
	if err != nil {
		return nil, g.blame(err)
	}
	m := &module{handle, map[string]driver.Function{}}
	for _, k := range b.Kernels() {
		if m.functions[k.Name], err = g.api.Function(handle, k.Name, k.SharedBytes); err != nil {
			return nil, g.blame(errors.Join(err, g.api.UnloadModule(handle)))
		}
	}
	g.modules[b.Source] = m
	return m, nil
}
