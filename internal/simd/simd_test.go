package simd

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/lvqgpu/lvqgpu/internal/simd/internal/abi"
)

func eachLevel(t *testing.T, single, double func(*testing.T)) {
	defer func(name string) { _ = Use(name) }(Level())
	for _, name := range Levels() {
		if err := Use(name); err != nil {
			t.Fatal(err)
		}
		t.Run(name+"/float32", single)
		t.Run(name+"/float64", double)
	}
}

func epsilon[T Float]() float64 { return map[int]float64{4: 0x1p-23, 8: 0x1p-52}[SizeOf[T]()] }

// fenced gives a random matrix with NaN all round it, and the whole of that memory.
func fenced[T Float](rng *rand.Rand, rows, cols int) (Matrix[T], []T) {
	stride := cols + 1 + rng.IntN(20)
	all := slices.Repeat([]T{T(math.NaN())}, (rows+2)*stride)
	m := Matrix[T]{all[stride:], rows, cols, stride}
	for i := range rows {
		for j := range cols {
			m.Row(i)[j] = T(rng.NormFloat64())
		}
	}
	return m, all
}

func TestProduct(t *testing.T) { eachLevel(t, testProduct[float32], testProduct[float64]) }

func testProduct[T Float](t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 2))
	sizes := [][3]int{{200, 9, 130}, {50, 5, 1100}, {7, 130, 520}}
	for rows := 1; rows <= 13; rows++ {
		for _, cols := range []int{1, 2, 3, 4, 7, 8, 9, 10, 12, 14, 16, 17, 22, 24, 31, 33, 48, 65} {
			sizes = append(sizes, [3]int{rows, cols, 1 + rng.IntN(35)})
		}
	}
	for _, size := range sizes {
		for _, form := range []Form{AB, ABt, AtB} {
			rows, cols, depth, mode := size[0], size[1], size[2], Mode(rng.IntN(3))
			a, _ := fenced[T](rng, rows, depth)
			b, _ := fenced[T](rng, depth, cols)
			c, all := fenced[T](rng, rows, cols)
			term := func(i, j, k int) (T, T) { return a.Row(i)[k], b.Row(k)[j] }
			switch form {
			case AtB:
				a, _ = fenced[T](rng, depth, rows)
				term = func(i, j, k int) (T, T) { return a.Row(k)[i], b.Row(k)[j] }
			case ABt:
				b, _ = fenced[T](rng, cols, depth)
				term = func(i, j, k int) (T, T) { return a.Row(i)[k], b.Row(j)[k] }
			}
			before := slices.Clone(all)
			Product(c, a, b, form, mode)
			for n, got := range all {
				i, j := n/c.Stride-1, n%c.Stride
				if i < 0 || i >= rows || j >= cols {
					if !math.IsNaN(float64(got)) {
						t.Fatalf("%v form %d: wrote outside, at (%d, %d)", size, form, i, j)
					}
					continue
				}
				want, bound := float64(before[n])*float64(min(mode, 1)), 1.0
				for k := range depth {
					x, y := term(i, j, k)
					want += signs64[mode] * float64(x) * float64(y)
					bound += math.Abs(float64(x * y))
				}
				if !(math.Abs(float64(got)-want) <= 8*epsilon[T]()*bound) {
					t.Fatalf("%v form %d mode %d: (%d, %d) is %v, want %v", size, form, mode, i, j, got, want)
				}
			}
		}
	}
}

func TestProductOfARowIgnoresTheOtherRows(t *testing.T) {
	eachLevel(t, testRowAlone[float32], testRowAlone[float64])
}

func testRowAlone[T Float](t *testing.T) {
	rng := rand.New(rand.NewPCG(3, 4))
	a, _ := fenced[T](rng, 17, 150)
	b, _ := fenced[T](rng, 150, 150)
	together, _ := fenced[T](rng, 17, 150)
	alone, _ := fenced[T](rng, 1, 150)
	for _, form := range []Form{AB, ABt} {
		Product(together, a, b, form, Set)
		for i := range a.Rows {
			Product(alone, a.Block(i, 0, 1, a.Cols), b, form, Set)
			if !slices.Equal(alone.Row(0), together.Row(i)) {
				t.Fatalf("form %d: row %d differs", form, i)
			}
		}
	}
}

func TestChainEqualsItsTwin(t *testing.T) { eachLevel(t, testChain[float32], testChain[float64]) }

func testChain[T Float](t *testing.T) {
	rng := rand.New(rand.NewPCG(5, 6))
	const stride, rows = 416, 6
	operand := func(walk Walk, values ...T) Operand[T] {
		o := Operand[T]{make([]T, rows*stride), 3 * stride, stride, walk}
		for i := range o.Data {
			o.Data[i] = values[rng.IntN(len(values))]
		}
		return o
	}
	strip := func() Operand[T] { return Operand[T]{Data: make([]T, StripLength), Walk: Strip} }
	for op := range abi.Ops {
		if op == abi.End || op == Store || op == Sum || op == Dot {
			continue
		}
		for form := range 1 << op.Operands() {
			for _, lanes := range []int{1, 5, 16, 17, 64, 96, 100, 192, 385} {
				x := operand(Vector, 0.5, 1, 3, 7.25)
				in := Instr[T]{Op: op}
				if op.Operands() > 0 {
					x, in.A = operand(Vector, -2, pick[T](op == DivInto, 1, 0), 0.5, 3), operand(Walk(form&1), -2, 0.5, 3, 4)
				}
				if op.Operands() > 1 {
					in.A, in.B = operand(Walk(form&1), 0, 0.5, -2), operand(Walk(form>>1), 1, 5, -4)
				}
				for i := range x.Data {
					if i%stride >= lanes {
						x.Data[i] = T(math.NaN())
					}
				}
				factors := operand(Vector, 0.25, 0.5)
				run := func(how func(*Chain[T])) (out, sums []T) {
					o, s, held := operand(Vector, -99), operand(Scalar, 1), strip()
					how(NewChain([]Instr[T]{
						{Op: Load, A: x}, {Op: Store, A: held}, {Op: Square}, {Op: Load, A: held}, in,
						{Op: Sum, A: s}, {Op: Dot, A: s, B: factors}, {Op: Store, A: o},
					}, Extent{2, 3, lanes}))
					return o.Data, s.Data
				}
				got, gotSums := run((*Chain[T]).Run)
				want, wantSums := run((*Chain[T]).runInGo)
				var bound float64
				for i := range got {
					switch lane := i % stride; {
					case lane < lanes:
						bound += math.Abs(float64(want[i]))
						if !(math.Abs(float64(got[i]-want[i])) <= 2*epsilon[T]()*math.Abs(float64(want[i]))) {
							t.Fatalf("op %d form %d, %d lanes: entry %d is %v, want %v", op, form, lanes, i, got[i], want[i])
						}
					case lane >= (lanes+15)/16*16 && got[i] != -99:
						t.Fatalf("op %d, %d lanes: wrote past the padding", op, lanes)
					}
				}
				for i := range gotSums {
					if !(math.Abs(float64(gotSums[i]-wantSums[i])) <= 2*epsilon[T]()*(bound+1)) {
						t.Fatalf("op %d form %d, %d lanes: sum is %v, want %v", op, form, lanes, gotSums[i], wantSums[i])
					}
				}
			}
		}
	}
}

func TestChainTreatsSpecialValuesAsItsTwin(t *testing.T) {
	eachLevel(t, testSpecialValues[float32], testSpecialValues[float64])
}

func testSpecialValues[T Float](t *testing.T) {
	special := []float64{0, math.Copysign(0, -1), 1, -2, 0x1p-140, math.Inf(1), math.Inf(-1), math.NaN()}
	var x, a, b Operand[T]
	for _, inX := range special {
		for _, inA := range special {
			for _, inB := range special {
				x.Data, a.Data, b.Data = append(x.Data, T(inX)), append(a.Data, T(inA)), append(b.Data, T(inB))
			}
		}
	}
	for _, op := range []Op{
		Square, Sqrt, Add, Sub, SubFrom, Mul, Div, DivInto, Max, Min, Less, Greater, AtMost, AtLeast, Equal,
		Choose, KeepIf, KeepUnless,
	} {
		run := func(how func(*Chain[T])) []T {
			out := Operand[T]{Data: make([]T, len(x.Data))}
			how(NewChain([]Instr[T]{{Op: Load, A: x}, {op, a, b}, {Op: Store, A: out}}, Extent{1, 1, len(x.Data)}))
			return out.Data
		}
		got, want := run((*Chain[T]).Run), run((*Chain[T]).runInGo)
		for i := range got {
			g, w := float64(got[i]), float64(want[i])
			if math.Float64bits(g) != math.Float64bits(w) && (!math.IsNaN(g) || !math.IsNaN(w)) {
				t.Fatalf("op %d of %v, %v and %v is %v, want %v", op, x.Data[i], a.Data[i], b.Data[i], g, w)
			}
		}
	}
}

func TestFunctionsAreAccurate(t *testing.T) {
	eachLevel(t, testFunctions[float32], testFunctions[float64])
}

func testFunctions[T Float](t *testing.T) {
	apply := func(op Op, values ...T) []T {
		x := Operand[T]{Data: append(values, make([]T, 16)...)}
		NewChain([]Instr[T]{{Op: Load, A: x}, {Op: op}, {Op: Store, A: x}}, Extent{1, 1, len(values)}).Run()
		return x.Data
	}
	rng := rand.New(rand.NewPCG(7, 8))
	for op, f := range map[Op]func(float64) float64{Exp: math.Exp, Expm1: math.Expm1, Log: math.Log} {
		values := make([]T, 2000)
		for i := range values {
			v := (2*rng.Float64() - 1) * 80 * math.Pow(10, -float64(rng.IntN(7)))
			values[i] = T(pick(op == Log, math.Exp(v), v))
		}
		for i, got := range apply(op, slices.Clone(values)...)[:len(values)] {
			if want := f(float64(values[i])); !(math.Abs(float64(got)-want) <= 4*epsilon[T]()*math.Abs(want)) {
				t.Fatalf("op %d of %v is %v, want %v", op, values[i], got, want)
			}
		}
		if got := apply(op, T(math.NaN()))[0]; !math.IsNaN(float64(got)) {
			t.Errorf("op %d of NaN is %v", op, got)
		}
	}
	if got := apply(Exp, -1e30, 1e30, 0); got[0] != 0 || !math.IsInf(float64(got[1]), 1) || got[2] != 1 {
		t.Errorf("exp of -1e30, 1e30 and 0 is %v", got[:3])
	}
}

func TestShortOperandPanics(t *testing.T) {
	defer func() {
		if recover() == nil {
			t.Error("a chain took an operand that is too short")
		}
	}()
	NewChain([]Instr[float32]{{Op: Load, A: Operand[float32]{Data: make([]float32, 16)}}}, Extent{1, 1, 17})
}
