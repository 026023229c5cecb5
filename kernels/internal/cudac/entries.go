package cudac

import (
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/lvqgpu/lvqgpu/graph/op"
	"github.com/lvqgpu/lvqgpu/graph/program"
)

const infinity = "T(__longlong_as_double(0x7ff0000000000000))"

func operation(kind op.Kind) string {
	return map[op.Kind]string{
		op.Add: "(%s + %s)", op.Sub: "(%s - %s)", op.Mul: "(%s * %s)", op.Div: "(%s / %s)",
		op.Max: "maximum(%s, %s)", op.Min: "minimum(%s, %s)",
		op.Less: "T(%s < %s)", op.AtMost: "T(%s <= %s)", op.Equal: "T(%s == %s)",
		op.Select: "(%s != 0 ? %s : %s)",
		op.Square: "square(%s)", op.Sqrt: "sqrt(%s)", op.Log: "log(%s)", op.Exp: "exp(%s)", op.Expm1: "expm1(%s)",
	}[kind]
}

// number writes a constant that reads back to the same bits.
func (g *generator) number(v float64) string {
	if !g.Float64 {
		v = float64(float32(v))
	}
	if math.IsInf(v, 0) || math.IsNaN(v) {
		return fmt.Sprintf("T(__longlong_as_double(%#xull))", math.Float64bits(v))
	}
	return "T(" + strconv.FormatFloat(v, 'e', -1, 64) + ")"
}

// body is the code for a thread's pack of entries: loads, the statements for each entry e, and stores.
type body struct {
	*loop
	loads, statements, stores strings.Builder
	// values names each buffer's value at the entry.
	values map[*program.Buffer]string
	// stacked is set where the entries are those of the run that is stackedRun after the block's.
	stacked bool
}

func (l *loop) entries(statements []*program.Statement) string {
	b := &body{loop: l, values: map[*program.Buffer]string{}}
	for _, st := range statements {
		value := b.term(st.Value)
		i := slices.IndexFunc(l.tallies, func(t *tally) bool { return slices.Contains(t.statements, st) })
		if i >= 0 {
			b.reduce(l.tallies[i], st, value)
		} else {
			b.assign(st.Dst, value)
		}
	}
	return b.code()
}

func (b *body) code() string {
	return fmt.Sprintf("%s#pragma unroll\nfor (int e = 0; e < %d; e++) {\n%s}\n%s",
		&b.loads, b.width, &b.statements, &b.stores)
}

func (b *body) term(t *program.Term) string {
	switch t.Kind {
	case op.Constant:
		return b.number(t.Number)
	case op.Input:
		return b.read(t.Buffer)
	}
	args := make([]any, len(t.Args))
	for i, a := range t.Args {
		args[i] = b.term(a)
	}
	return fmt.Sprintf(operation(t.Kind), args...)
}

// at gives the address of the thread's entries of a matrix, which may be broadcast.
func (b *body) at(m *Matrix) string {
	address := m.name
	if b.stacked && !m.common() {
		address += fmt.Sprint(" + stackedRun * ", m.Size)
	}
	if m.Rows > 1 {
		address += fmt.Sprint(" + row * ", m.Stride)
	}
	if m.Cols > 1 {
		address += fmt.Sprint(" + pack * ", b.width)
	}
	return address
}

func (b *body) read(buffer *program.Buffer) string {
	if b.values[buffer] == "" {
		m, name := b.matrix(buffer), b.name("v")
		b.reads = append(b.reads, m)
		if m.Cols == 1 || b.width == 1 {
			fmt.Fprintf(&b.loads, "const T %s = *(%s);\n", name, b.at(m))
		} else {
			fmt.Fprintf(&b.loads, "const Pack<V> %s = load<V>(%s);\n", name, b.at(m))
			name += ".at[e]"
		}
		b.values[buffer] = name
	}
	return b.values[buffer]
}

// assign makes a value the buffer's for the later statements, and stores it unless it is Local.
func (b *body) assign(buffer *program.Buffer, value string) {
	name := b.name("v")
	b.values[buffer] = name
	fmt.Fprintf(&b.statements, "const T %s = %s;\n", name, value)
	if buffer.Storage == program.Local {
		return
	}
	m := b.matrix(buffer)
	if b.width == 1 {
		fmt.Fprintf(&b.statements, "*(%s) = %s;\n", b.at(m), name)
	} else {
		if !overlap(b.writes, m) {
			fmt.Fprintf(&b.loads, "Pack<V> to_%s;\n", m.name)
			fmt.Fprintf(&b.stores, "store(%s, to_%s);\n", b.at(m), m.name)
		}
		fmt.Fprintf(&b.statements, "to_%s.at[e] = %s;\n", m.name, name)
	}
	b.writes = append(b.writes, m)
}

func (b *body) reduce(t *tally, st *program.Statement, value string) {
	slot := t.name + "[e]"
	if t.keeps != keepsColumns {
		slot = fmt.Sprintf("%s[%d]", t.name, slices.Index(t.statements, st))
		if b.domain.Cols%b.width != 0 {
			fmt.Fprintf(&b.statements, "if (pack * V + e < %d) ", b.domain.Cols)
		}
	}
	if t.reduction == program.Least {
		fmt.Fprintf(&b.statements, "%s = minimum(%[1]s, %s);\n", slot, value)
	} else {
		fmt.Fprintf(&b.statements, "%s += %s;\n", slot, value)
	}
}
