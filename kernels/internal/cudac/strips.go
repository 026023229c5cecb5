package cudac

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/lvqgpu/lvqgpu/graph/op"
	"github.com/lvqgpu/lvqgpu/graph/program"
)

// Between a step's large products lies a series of small instructions, in which each sample is on its
// own. Where the samples are many, a block takes a strip of them through the whole series: one kernel in
// place of a dozen, whose temporaries stay in shared memory.

// series is such instructions as one.
type series []program.Instr

// Operands implements program.Instr.
func (s *series) Operands() (reads, writes []**program.Buffer) {
	for _, instr := range *s {
		r, w := instr.Operands()
		reads, writes = append(reads, r...), append(writes, w...)
	}
	return reads, writes
}

// groupSeries replaces each series of two or more instructions.
func (s *stage) groupSeries(instrs []program.Instr) (grouped []program.Instr) {
	const fewSamples = 512
	if !s.spread || s.Unfused || s.program.Chunk > 0 || s.Samples < fewSamples {
		return instrs
	}
	for len(instrs) > 0 {
		n := 0
		for n < len(instrs) && suitsStrips(instrs[n]) {
			n++
		}
		next := instrs[0]
		if n > 1 {
			next = new(series(instrs[:n]))
		}
		grouped, instrs = append(grouped, next), instrs[max(n, 1):]
	}
	return grouped
}

// suitsStrips reports whether an instruction works on a column for each sample, and does little with it.
func suitsStrips(instr program.Instr) bool {
	const mostRows, mostWeights = 256, 2048
	reads, writes := operands(instr)
	sampled := false
	for _, b := range slices.Concat(reads, writes) {
		switch {
		case b.Shape.Rows == op.Samples:
			return false
		case b.Shape.Cols == op.Samples && b.Shape.Rows <= mostRows:
			sampled = true
		case b.Shape.Cols == op.Samples || b.Shape.Size() > mostWeights:
			return false
		}
	}
	_, gathers := instr.(*program.Gather)
	return sampled && !gathers
}

// strip gives the instructions of a series a block's own part of each matrix.
type strip struct {
	whole *stage
	// length is the number of samples in every strip but the last.
	length int
	// outlives reports whether a buffer holds something from before the series, or for after it.
	outlives func(*program.Buffer) bool
	// partials holds a row for each strip, for each sum over the samples.
	partials map[*program.Buffer]*program.Buffer
	views    map[*program.Buffer]*Matrix
	// declarations give the views their addresses, and onChip counts the values of those in shared memory.
	declarations string
	onChip       int
}

// view gives the strip's part of a buffer, as a matrix of that many samples.
func (t *strip) view(b *program.Buffer, samples int) *Matrix {
	if !b.Shape.Sampled() && t.partials[b] == nil {
		return t.whole.matrix(b)
	}
	if t.views[b] != nil {
		return t.views[b]
	}
	const mostOnChip = 32 << 10
	view := &Matrix{Shape: b.Shape.With(samples), Region: ScratchRegion, name: t.whole.name("m")}
	size := view.Rows * t.length
	var address string
	switch {
	case t.partials[b] != nil:
		view.of, view.Stride = t.whole.matrix(t.partials[b]), t.whole.matrix(b).Stride
		address = fmt.Sprintf("%s + Index(part) * %d", view.of.name, view.of.Stride)
	case !t.outlives(b) && (t.onChip+size)*t.whole.ValueBytes <= mostOnChip:
		view.Stride, view.inStrip = t.length, true
		address = fmt.Sprint("held + ", t.onChip)
		t.onChip += size
	default:
		view.of = t.whole.matrix(b)
		view.Stride = view.of.Stride
		address = fmt.Sprintf("%s + Index(part) * %d", view.of.name, t.length)
	}
	t.views[b] = view
	t.declarations += declare(view, address)
	return view
}

// strips adds the routine of a series, and those that add up its sums over the samples.
func (s *stage) strips(instrs series, later []program.Instr) {
	length := cmp.Or(s.StripSamples, 128)
	r := &routine{what: fmt.Sprintf("%d instructions in strips", len(instrs)), parts: ceilDiv(s.Samples, length)}
	_, writes := operands(&instrs)
	sums := slices.DeleteFunc(writes, func(b *program.Buffer) bool { return b.Shape.Sampled() })
	partials := map[*program.Buffer]*program.Buffer{}
	for _, b := range sums {
		partials[b] = s.partialsOf(b, r.parts)
	}
	outlives := func(b *program.Buffer) bool {
		return b.Storage != program.Scratch || isNeeded(b, instrs) || isNeeded(b, later)
	}
	write := func(samples int) string {
		t := &strip{whole: s, length: length, outlives: outlives, partials: partials}
		t.views = map[*program.Buffer]*Matrix{}
		return t.write(r, instrs, samples)
	}
	if rest := s.Samples % length; rest == 0 {
		r.code = write(length)
	} else {
		r.code = fmt.Sprintf("if (part < %d) %selse %s", r.parts-1, write(length), write(rest))
	}
	s.routines = append(s.routines, r)
	for _, b := range sums {
		s.addUp(b, partials[b])
	}
}

// write gives the block of code for a strip of that many samples, and adds what it touches to r.
func (t *strip) write(r *routine, instrs []program.Instr, samples int) string {
	inner := &stage{generator: t.whole.generator, Samples: samples, threads: t.whole.threads, strip: t}
	inner.write(instrs)
	code, work := chain(inner.routines)
	inStrip := func(m *Matrix) bool { return m.inStrip }
	for _, each := range inner.routines {
		r.reads = append(r.reads, slices.DeleteFunc(each.reads, inStrip)...)
		r.writes = append(r.writes, slices.DeleteFunc(each.writes, inStrip)...)
	}
	work = roundUp(work, inner.pack())
	r.work = max(r.work, work+t.onChip)
	return fmt.Sprintf("{\nT* const held = onChip() + %d;\n%sconstexpr int part = 0;\n%s}\n", work, t.declarations, code)
}
