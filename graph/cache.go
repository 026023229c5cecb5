package graph

import (
	"container/list"
	"fmt"
	"sync"

	"github.com/lvqgpu/lvqgpu/graph/op"
	"github.com/lvqgpu/lvqgpu/graph/program"
)

// mostPrograms is more than a large grid needs, and little memory for a process that runs for weeks.
const mostPrograms = 512

var programs = cache{capacity: mostPrograms}

// lower gives the program for a description, and has it specified unless it is in the cache.
func lower(description any, specify func(*op.Graph) program.Spec) *program.Program {
	return programs.get(fmt.Sprintf("%#v", description), func() (p *program.Program) {
		const anySamples = 2
		op.Build(anySamples, func(g *op.Graph) {
			spec := specify(g)
			spec.Shared = append(spec.Shared, Reference, Whitening)
			spec.PerSet = []string{Samples, Labels, Bias, Signs}
			spec.Share = share
			p = program.Lower(spec)
		})
		return p
	})
}

// cache keeps the programs that were used last. It is safe for concurrent use.
type cache struct {
	capacity int

	mu      sync.Mutex
	byKey   map[string]*list.Element
	byUsage list.List // of cached, the latest first
}

type cached struct {
	key     string
	program func() *program.Program
}

// get makes a program once, however many goroutines ask for it together.
func (c *cache) get(key string, build func() *program.Program) *program.Program {
	return c.entry(key, build).program()
}

func (c *cache) entry(key string, build func() *program.Program) cached {
	c.mu.Lock()
	defer c.mu.Unlock()
	if element, ok := c.byKey[key]; ok {
		c.byUsage.MoveToFront(element)
		return element.Value.(cached)
	}
	if c.byKey == nil {
		c.byKey = map[string]*list.Element{}
	}
	if len(c.byKey) == c.capacity {
		oldest := c.byUsage.Remove(c.byUsage.Back()).(cached)
		delete(c.byKey, oldest.key)
	}
	added := cached{key, sync.OnceValue(build)}
	c.byKey[key] = c.byUsage.PushFront(added)
	return added
}
