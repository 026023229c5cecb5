package program

import (
	"slices"

	"github.com/lvqgpu/lvqgpu/graph/op"
)

// Spec is the training of one run, as expressions of one graph.
type Spec struct {
	// Shared and PerSet name the inputs that runs have in common. All others are a run's own.
	Shared, PerSet []string
	// Share names an input row of 1 for the full batch, and of the Gather's shares for a mini-batch.
	Share string
	// Starts are assigned once, and Steps in each step. Within a list, all read the old values.
	Starts, Steps []Assignment
	// Traces are scalars that are recorded at checkpoints. Outputs are read at the end.
	Traces, Outputs []op.Expr
	// Tables are sampled values that depend on no run. See Program.Tables.
	Tables []op.Expr
	// Done is a scalar state, or the zero Expr. See Program.Done.
	Done op.Expr
	// Batch is the size of a mini-batch, or 0 for the full batch.
	Batch int
	// Chunk is as in a Program.
	Chunk int
	// Lean works out functions of the samples in every step, where keeping them would take as much
	// memory again as the samples.
	Lean bool
}

// Assignment gives a new value to an input, which makes that input a state.
type Assignment struct{ State, Value op.Expr }

// result is a value that a stage must leave in a buffer.
type result struct {
	dst   *Buffer
	value *node
}

type lowering struct {
	simplifier
	spec    Spec
	states  map[string]bool
	lowered map[form]*node
	// hoisted lists, by storage, the values that later stages expect of the earlier ones.
	hoisted map[Storage][]result
}

// form is an expression, on the full batch (0) or on a mini-batch.
type form struct {
	op.Expr
	batch int
}

// Lower compiles a Spec. It must be called within the op.Build of the Spec's graph.
func Lower(spec Spec) *Program {
	l := &lowering{
		simplifier: simplifier{nodes: map[string]*node{}},
		spec:       spec,
		states:     map[string]bool{},
		lowered:    map[form]*node{},
		hoisted:    map[Storage][]result{},
	}
	for _, a := range slices.Concat(spec.Starts, spec.Steps) {
		l.states[a.State.Op().Name] = true
	}
	p := &Program{Batch: spec.Batch, Chunk: spec.Chunk}
	var measured []result
	keep := func(exprs []op.Expr) (buffers []*Buffer) {
		for _, e := range exprs {
			n, dst := l.lower(form{e, 0}), &Buffer{Shape: e.Shape(), Storage: PerRun}
			kept := n.Kind == op.Input && n.varies&byRun != 0 || spec.Chunk > 0 && n.lifetime() == PerRun
			if kept && n.Shape == dst.Shape {
				dst = l.home(n)
			} else {
				measured = append(measured, result{dst, n})
			}
			buffers = append(buffers, dst)
		}
		return buffers
	}
	p.Traces, p.Outputs = keep(spec.Traces), keep(spec.Outputs)
	if spec.Done.Valid() {
		p.Done = l.home(l.lower(form{spec.Done, 0}))
	}

	for _, e := range spec.Tables {
		p.Tables = append(p.Tables, l.home(l.lower(form{e, 0})))
	}

	// Later stages come first, since they tell the earlier ones what to hoist.
	p.Measure = l.stage(measured, Scratch)
	p.Step = l.stage(l.assignments(spec.Steps, spec.Batch), Scratch)
	used := slices.DeleteFunc(slices.Clone(spec.Starts), func(a Assignment) bool {
		return l.lower(form{a.State, 0}).home == nil
	})
	p.Start = l.stage(append(l.assignments(used, 0), l.hoisted[PerRun]...), PerRun)
	p.Setup.Sweep = l.stage(l.hoisted[PerSet], PerSet).Sweep
	p.Setup.Before = l.stage(l.hoisted[Shared], Shared).After
	planBuffers(p)
	return p
}

func (l *lowering) assignments(list []Assignment, batch int) (results []result) {
	for _, a := range list {
		results = append(results, result{l.home(l.lower(form{a.State, 0})), l.lower(form{a.Value, batch})})
	}
	return results
}

// lifetime is the longest-lived storage that n could be computed into.
func (n *node) lifetime() Storage {
	switch {
	case n.varies == 0:
		return Shared
	case n.varies == bySet:
		return PerSet
	case n.Kind == op.Input || n.varies&byStep == 0 && !n.Shape.Sampled():
		return PerRun
	}
	return Scratch
}

func (l *lowering) tooLargeToKeep(n *node) bool { return l.spec.Lean && n.Shape.Rows == op.Samples }

// home gives the buffer that keeps n between stages, and has an earlier stage fill it if need be.
func (l *lowering) home(n *node) *Buffer {
	if n.home == nil {
		n.home = &Buffer{Shape: n.Shape, Storage: n.lifetime(), Name: n.Name, Values: n.Values}
		if len(n.args) > 0 {
			l.hoisted[n.home.Storage] = append(l.hoisted[n.home.Storage], result{n.home, n})
		}
	}
	return n.home
}

func (l *lowering) lower(f form) *node {
	n, ok := l.lowered[f]
	if !ok {
		n = l.translate(f)
		l.lowered[f] = n
	}
	return n
}

func (l *lowering) translate(f form) *node {
	o, exprs := f.Op(), f.Args()
	if o.Kind == op.Detach || o.Kind == op.Sloped || o.Kind == op.Broadcast {
		return l.lower(form{exprs[0], f.batch})
	}
	if f.batch > 0 {
		if n := l.drawn(f); n != nil {
			return n
		}
	}
	shapeOf := func(e op.Expr) op.Shape {
		if f.batch > 0 {
			return e.Shape().With(f.batch)
		}
		return e.Shape()
	}
	o.Shape = shapeOf(f.Expr)
	args := make([]*node, len(exprs))
	for i, e := range exprs {
		args[i] = l.lower(form{e, f.batch})
	}
	switch {
	case o.Kind == op.Input:
		return l.input(o)
	case o.Kind == op.Constant:
		return l.node(o)
	case o.Kind.Elementwise():
		return l.elementwise(o.Kind, args...)
	case o.Kind == op.Sum:
		return l.sum(args[0], shapeOf(exprs[0]), o.Shape)
	case o.Kind == op.ColumnMin && args[0].Shape.Rows == 1:
		return args[0]
	case o.Kind == op.Pick || o.Kind == op.Solve:
		for i := range args {
			args[i] = l.expand(args[i], shapeOf(exprs[i]))
		}
		return l.node(o, args...)
	case o.Kind == op.MatMul:
		return l.product(o, args[0], args[1], shapeOf(exprs[0]), shapeOf(exprs[1]))
	}
	return l.node(o, l.expand(args[0], shapeOf(exprs[0])))
}

func (l *lowering) input(o op.Op) *node {
	if o.Name == l.spec.Share {
		return l.number(1)
	}
	n := l.node(o)
	switch {
	case slices.Contains(l.spec.Shared, o.Name):
		n.varies = 0
	case slices.Contains(l.spec.PerSet, o.Name):
		n.varies = bySet
	case l.states[o.Name]:
		n.varies = byRun | byStep
	default:
		n.varies = byRun
	}
	return n
}

// drawn gives the mini-batch's part of a value that is kept for all samples, or nil if f is none.
func (l *lowering) drawn(f form) *node {
	if !f.Shape().Sampled() {
		return nil
	}
	if o := f.Op(); o.Kind == op.Input && o.Name == l.spec.Share {
		return l.node(op.Op{Kind: gather, Shape: o.Shape.With(f.batch)})
	}
	whole := l.lower(form{f.Expr, 0})
	if whole.Shape.Sampled() && (whole.varies == bySet && !l.tooLargeToKeep(whole) || f.Op().Kind == op.Input) {
		return l.node(op.Op{Kind: gather, Shape: whole.Shape.With(f.batch)}, whole)
	}
	return nil
}
