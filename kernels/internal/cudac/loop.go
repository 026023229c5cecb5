package cudac

import (
	"fmt"
	"slices"
	"strings"

	"github.com/lvqgpu/lvqgpu/graph/op"
	"github.com/lvqgpu/lvqgpu/graph/program"
)

// keeps says what a statement's destination keeps of the domain.
type keeps uint8

const (
	keepsAll keeps = iota
	keepsRows
	keepsColumns
	keepsNothing
)

func (s *stage) keeps(st *program.Statement, domain op.Shape) keeps {
	switch dst := st.Dst.Shape.With(s.Samples); {
	case dst == domain:
		return keepsAll
	case dst == op.Scalar:
		return keepsNothing
	case dst.Cols == 1:
		return keepsRows
	}
	return keepsColumns
}

// axis is one side of a loop's domain: its length in rows or packs of columns, and the numbers of
// threads and parts that lie along it.
type axis struct {
	variable, lane       string
	length, lanes, parts int
}

func (a axis) rounds() int { return ceilDiv(a.length, a.lanes) }

// loop is a Map on its way to a routine. Threads that are neighbours take neighbouring columns.
type loop struct {
	*stage
	routine
	domain op.Shape
	// width is the number of columns that a thread takes at once.
	width int
	// The inner axis is the one that is reduced, if any is.
	outer, inner axis
	byColumn     bool
	tallies      []*tally
}

// tally is an array of a thread's sums, or minima, that are folded together.
type tally struct {
	name       string
	keeps      keeps
	reduction  program.Reduction
	statements []*program.Statement
}

// loop adds the routines of a Map.
func (s *stage) loop(m *program.Map) {
	domain := m.Domain.With(s.Samples)
	has := func(k keeps) bool {
		return slices.ContainsFunc(m.Statements, func(st *program.Statement) bool {
			return s.keeps(st, domain) == k
		})
	}
	if has(keepsRows) && has(keepsColumns) {
		first, second := s.postponeColumns(m, domain)
		s.loop(first)
		s.loop(second)
		return
	}
	l := &loop{stage: s, domain: domain, byColumn: has(keepsColumns)}
	l.what = fmt.Sprintf("loop %d × %d", domain.Rows, domain.Cols)
	l.arrange(has(keepsRows), packsHeld(m))
	statements, finishes := l.divert(m.Statements)
	l.write(statements)
	s.routines = append(s.routines, &l.routine)
	for _, finish := range finishes {
		s.loop(finish)
	}
}

// postponeColumns leaves the reductions of columns to a second Map, as one loop reduces one way only.
func (s *stage) postponeColumns(m *program.Map, domain op.Shape) (first, second *program.Map) {
	first, second = &program.Map{Domain: m.Domain}, &program.Map{Domain: m.Domain}
	for _, st := range m.Statements {
		if s.keeps(st, domain) == keepsColumns {
			held := temporary(m.Domain.Rows, m.Domain.Cols)
			second.Statements = append(second.Statements, reducing(st, held))
			st = &program.Statement{Dst: held, Value: st.Value}
		}
		first.Statements = append(first.Statements, st)
	}
	return first, second
}

// reducing is the statement that reduces src as st reduces its value.
func reducing(st *program.Statement, src *program.Buffer) *program.Statement {
	value := &program.Term{Kind: op.Input, Buffer: src}
	return &program.Statement{Dst: st.Dst, Reduction: st.Reduction, Value: value}
}

// packsHeld counts the packs that a thread would load and store at once.
func packsHeld(m *program.Map) (count int) {
	reads, writes := m.Operands()
	for _, operands := range [][]**program.Buffer{reads, writes} {
		held := map[*program.Buffer]bool{}
		for _, b := range operands {
			if (*b).Storage != program.Local && (*b).Shape.Cols != 1 {
				held[*b] = true
			}
		}
		count += len(held)
	}
	return count
}

// arrange lays the threads and parts over the domain.
func (l *loop) arrange(byRow bool, held int) {
	// A thread does better to go down a short column alone than to fold it with others.
	alone := l.byColumn && l.domain.Rows <= 16
	entries := l.domain.Size()
	if alone {
		entries = l.domain.Cols
	}
	const mostHeld = 16 // four registers each, of 128 that a thread of the largest block has
	l.width = 1
	if l.domain.Cols >= l.pack() && entries >= l.threads*l.pack() && held <= mostHeld {
		l.width = l.pack()
	}
	packs := ceilDiv(l.domain.Cols, l.width)
	across := min(powerAbove(packs), l.threads)
	switch {
	case alone:
		across = l.threads
	case !l.byColumn:
		across = min(across, max(warp, l.threads/powerAbove(l.domain.Rows)))
	case l.spread:
		const manyBlocks = 128
		across = min(across, max(warp, powerBelow(packs/manyBlocks)))
	}
	l.outer = axis{"row", fmt.Sprint("thread / ", across), l.domain.Rows, l.threads / across, 1}
	l.inner = axis{"pack", fmt.Sprint("thread % ", across), packs, across, 1}
	if l.byColumn {
		l.outer, l.inner = l.inner, l.outer
	}

	wanted := l.stage.parts(l.outer.rounds() * l.inner.rounds())
	l.outer.parts = min(wanted, l.outer.rounds())
	l.inner.parts = wanted / l.outer.parts
	// Cutting the reduced axis costs a second pass, which only long sums on few blocks repay.
	const enoughBlocks, mostCuts = 256, 64
	if byRow && l.inner.rounds() <= 8 || l.byColumn && l.inner.rounds() <= mostCuts {
		l.inner.parts = 1
	} else if byRow || l.byColumn {
		l.inner.parts = min(l.inner.parts, mostCuts, ceilDiv(enoughBlocks, l.outer.parts))
	}
	l.routine.parts = l.outer.parts * l.inner.parts
}

// divert sends a reduction that several parts share to a matrix with a place for each, and gives the
// Maps that finish those. It also assigns the tallies.
func (l *loop) divert(statements []*program.Statement) (diverted []*program.Statement, finishes []*program.Map) {
	for _, st := range statements {
		kept := l.keeps(st, l.domain)
		partial := map[keeps]op.Shape{
			keepsRows:    {Rows: l.domain.Rows, Cols: l.inner.parts},
			keepsColumns: {Rows: l.inner.parts, Cols: l.domain.Cols},
			keepsNothing: {Rows: 1, Cols: l.routine.parts},
		}[kept]
		if kept != keepsAll && partial != st.Dst.Shape.With(l.Samples) {
			held := temporary(partial.Rows, partial.Cols)
			i := slices.IndexFunc(finishes, func(m *program.Map) bool { return m.Domain == partial })
			if i < 0 {
				i, finishes = len(finishes), append(finishes, &program.Map{Domain: partial})
			}
			finishes[i].Statements = append(finishes[i].Statements, reducing(st, held))
			st = &program.Statement{Dst: held, Reduction: st.Reduction, Value: st.Value}
		}
		diverted = append(diverted, st)
		if kept == keepsAll {
			continue
		}
		// Columns take much shared memory to fold, and so go one at a time.
		i := slices.IndexFunc(l.tallies, func(t *tally) bool {
			return kept != keepsColumns && t.keeps == kept && t.reduction == st.Reduction
		})
		if i < 0 {
			i = len(l.tallies)
			l.tallies = append(l.tallies, &tally{name: l.name("tally"), keeps: kept, reduction: st.Reduction})
		}
		l.tallies[i].statements = append(l.tallies[i].statements, st)
	}
	return diverted, finishes
}

// write gives the routine its code. Every thread goes round the outer loop equally often, for the
// barriers in the folds.
func (l *loop) write(statements []*program.Statement) {
	var open, closing [2]string // for the whole domain, and for one round of the outer loop
	for _, t := range l.tallies {
		level := 1
		if t.keeps == keepsNothing {
			level = 0
		}
		start, finish := l.tallyCode(t)
		open[level], closing[level] = open[level]+start, closing[level]+finish
	}
	o, i := l.outer, l.inner
	var out strings.Builder
	fmt.Fprintf(&out, "{\nconst int thread = threadNumber();\n%s#pragma unroll 1\n", open[0])
	fmt.Fprintf(&out, "for (Index first = part / %d * %d; first < %d; first += %d) {\n",
		i.parts, o.lanes, o.length, o.parts*o.lanes)
	// A loop that only reduces can have the loads of several rounds in flight.
	unroll := 4
	if slices.ContainsFunc(statements, l.stores) {
		unroll = 1
	}
	fmt.Fprintf(&out, "const Index %s = first + %s;\n%s#pragma unroll %d\n", o.variable, o.lane, open[1], unroll)
	fmt.Fprintf(&out, "for (Index %s = part %% %d * %d + %s; %s < %d && %[1]s < %[7]d; %[1]s += %[8]d) {\n",
		i.variable, i.parts, i.lanes, i.lane, o.variable, o.length, i.length, i.parts*i.lanes)
	fmt.Fprintf(&out, "%s}\n%s}\n%s}\n", l.entries(statements), closing[1], closing[0])
	l.code = out.String()
}

func (l *loop) stores(st *program.Statement) bool { return l.keeps(st, l.domain) == keepsAll }

// tallyCode gives the code that starts a tally, and that which folds and stores it.
func (l *loop) tallyCode(t *tally) (start, finish string) {
	size, low, high := len(t.statements), 1, l.threads
	leader := fmt.Sprintf("%s == 0 && %s < %d", l.inner.lane, l.outer.variable, l.outer.length)
	switch t.keeps {
	case keepsRows:
		high = l.inner.lanes
	case keepsColumns:
		size, low = l.width, l.outer.lanes
	default:
		leader = "thread == 0"
	}
	l.work = max(l.work, size*foldWork(l.threads, low, high))

	neutral := ""
	if t.reduction == program.Least {
		neutral = strings.Repeat(infinity+", ", size)
	}
	var stores string
	for slot, st := range t.statements {
		dst := l.matrix(st.Dst)
		l.writes = append(l.writes, dst)
		switch t.keeps {
		case keepsRows:
			stores += fmt.Sprintf("%s[row * %d + part %% %d] = %s[%d];\n", dst.name, dst.Stride, l.inner.parts, t.name, slot)
		case keepsColumns:
			values := make([]string, size)
			for e := range values {
				values[e] = fmt.Sprintf("%s[%d]", t.name, e)
			}
			stores += fmt.Sprintf("store(%s + part %% %d * Index(%d) + pack * %d, Pack<%[4]d>{{%s}});\n",
				dst.name, l.inner.parts, dst.Stride, size, strings.Join(values, ", "))
		default:
			stores += fmt.Sprintf("%s[part] = %s[%d];\n", dst.name, t.name, slot)
		}
	}
	fold := call("fold", []any{l.threads, low, high, t.reduction == program.Least}, t.name)
	start = fmt.Sprintf("T %s[%d] = {%s};\n", t.name, size, neutral)
	return start, fmt.Sprintf("%sif (%s) {\n%s}\n", fold, leader, stores)
}
