package program

import (
	"fmt"
	"strings"

	"github.com/lvqgpu/lvqgpu/graph/op"
)

// String lists the program, for reading when tuning it.
func (p *Program) String() string {
	var out strings.Builder
	stages, parts := [...]string{"Setup", "Start", "Step", "Measure"}, [...]string{"Before", "Sweep", "After"}
	for i, stage := range []Stage{p.Setup, p.Start, p.Step, p.Measure} {
		for j, instrs := range [][]Instr{stage.Before, stage.Sweep, stage.After} {
			if len(instrs) > 0 {
				fmt.Fprintf(&out, "%s.%s:\n", stages[i], parts[j])
			}
			for _, instr := range instrs {
				fmt.Fprintf(&out, "  %v\n", instr)
			}
		}
	}
	return out.String()
}

func (b *Buffer) String() string {
	if b.Name != "" {
		return b.Name
	}
	return fmt.Sprint([...]string{"shared", "set", "run", "tmp", "local"}[b.Storage], b.ID)
}

func (t *Term) String() string {
	switch t.Kind {
	case op.Input:
		return t.Buffer.String()
	case op.Constant:
		return fmt.Sprint(t.Number)
	}
	return fmt.Sprint(t.Kind, t.Args)
}

func (m *Map) String() string {
	text := fmt.Sprint("map ", m.Domain)
	for _, s := range m.Statements {
		text += fmt.Sprintf("\n    %v %s %v", s.Dst, [...]string{"=", "+=", "min="}[s.Reduction], s.Value)
	}
	return text
}

func (p *Product) String() string {
	mark := map[bool]string{true: "ᵀ"}
	return fmt.Sprintf("product %v: %v = %v%s·%v%s", p.Dst.Shape, p.Dst, p.A, mark[p.TransA], p.B, mark[p.TransB])
}

func (r *RowMap) String() string {
	return fmt.Sprintf("%v %v: %v = %v", r.Kind, r.Dst.Shape, r.Dst, r.Src)
}
func (p *Pick) String() string {
	return fmt.Sprintf("pick %v: %v = %v[%v]", p.Dst.Shape, p.Dst, p.Src, p.Rows)
}
func (s *Solve) String() string {
	return fmt.Sprintf("solve: %v = %v/(%v + %v)", s.Dst, s.Src, s.Matrix, s.Ridge)
}
func (g *Gram) String() string   { return fmt.Sprintf("%v: %v = %v", g.Kind, g.Dst, g.Src) }
func (g *Gather) String() string { return fmt.Sprintf("gather %v: %v = %v", g.Dst.Shape, g.Dst, g.Src) }
