package main

import (
	"math"

	"github.com/lvqgpu/lvqgpu/internal/simd/internal/abi"
)

// The instructions that are x op a, and those that are a op x.
var (
	direct = map[abi.Op]laneOp{
		abi.Add: add, abi.Sub: sub, abi.Mul: mul, abi.Div: div,
		abi.Less: less, abi.Greater: greater, abi.AtMost: atMost, abi.AtLeast: atLeast, abi.Equal: equal,
	}
	reversed = map[abi.Op]laneOp{abi.SubFrom: sub, abi.DivInto: div, abi.Max: larger, abi.Min: smaller}
)

// apply does one instruction for one vector of the accumulator.
func (t *target) apply(o abi.Op, x vector, a, b value) {
	if op, ok := direct[o]; ok {
		t.lanewise(op, x, x, a)
	}
	if op, ok := reversed[o]; ok {
		t.lanewise(op, x, a, x)
	}
	switch o {
	case abi.Load:
		t.copy(x, a)
	case abi.Store:
		t.copy(a, x)
	case abi.Square:
		t.lanewise(mul, x, x, x)
	case abi.Sqrt:
		t.sqrt(x)
	case abi.Log:
		t.log(x)
	case abi.Exp, abi.Expm1:
		t.exp(x, o == abi.Expm1)
	case abi.AddProduct:
		t.lanewise(addProduct, x, b, a)
	case abi.MulAdd:
		t.copy(x, t.mulAdd(x, a, b, t.temp(4)))
	case abi.Choose:
		t.choose(x, x, a, b)
	case abi.KeepIf:
		t.choose(x, a, x, b)
	case abi.KeepUnless:
		t.choose(x, a, b, x)
	}
}

// polynomial gives Σ coefficient(i)·xⁱ, for i below n, by Horner's rule: in sum, or in the fifth temporary.
func (t *target) polynomial(sum, x vector, n int, coefficient func(int) float64) vector {
	spare := t.temp(4)
	t.copy(sum, t.number(coefficient(n-1)))
	for i := n - 2; i >= 0; i-- {
		if t.mulAdd(sum, x, t.number(coefficient(i)), spare) == spare {
			sum, spare = spare, sum
		}
	}
	return sum
}

// exp splits x into n·ln 2 + r, and takes 2ⁿ times the Taylor series in r. The limits on x make 2ⁿ
// end at exactly 0 and infinity.
func (t *target) exp(x vector, minusOne bool) {
	mantissaBits, bias := t.floatingPoint()
	n, scale := t.temp(0), t.temp(1)
	t.lanewise(larger, x, t.number(-float64(bias)*math.Ln2), x)
	t.lanewise(smaller, x, t.number((float64(bias)+1.25)*math.Ln2), x)

	// Adding this number rounds to an integer, and leaves n + bias in the lowest bits.
	rounder := t.number(math.Ldexp(1.5, mantissaBits) + float64(bias))
	t.copy(scale, rounder)
	t.lanewise(addProduct, scale, x, t.number(math.Log2E))
	t.lanewise(sub, n, scale, rounder)
	t.lanewise(shiftLeft, scale, scale, immediate(mantissaBits))
	const ln2High = 0.693359375 // few enough bits for its product with n to be exact
	t.lanewise(subtractProduct, x, n, t.number(ln2High))
	t.lanewise(subtractProduct, x, n, t.number(math.Ln2-ln2High))

	terms := map[int]int{4: 7, 8: 13}[t.size]
	series := t.polynomial(t.temp(2), x, terms, func(i int) float64 { return 1 / math.Gamma(float64(i+2)) })
	if minusOne {
		t.lanewise(mul, x, x, series)
		t.lanewise(sub, n, scale, t.number(1))
		t.copy(x, t.mulAdd(x, scale, n, n))
		return
	}
	t.lanewise(mul, x, t.mulAdd(x, series, t.number(1), n), scale)
}

// log splits x into 2ⁿ·m with m within a factor of √2 from 1, and takes ln m = 2 artanh((m-1)/(m+1)).
func (t *target) log(x vector) {
	mantissaBits, bias := t.floatingPoint()
	n, s, square := t.temp(0), t.temp(1), t.temp(2)
	least := t.number(math.Sqrt2 / 2)
	t.lanewise(addBits, s, x, t.number(1)-least)
	t.lanewise(shiftRight, n, s, immediate(mantissaBits))
	t.lanewise(or, n, n, t.number(math.Ldexp(1, mantissaBits)))
	t.lanewise(sub, n, n, t.number(math.Ldexp(1, mantissaBits)+float64(bias)))
	t.lanewise(and, s, s, constant(1<<mantissaBits-1))
	t.lanewise(addBits, s, s, least)

	t.lanewise(add, square, s, t.number(1))
	t.lanewise(sub, s, s, t.number(1))
	t.lanewise(div, s, s, square)
	t.lanewise(mul, square, s, s)
	terms := map[int]int{4: 5, 8: 11}[t.size]
	series := t.polynomial(t.temp(3), square, terms, func(i int) float64 { return 2 / float64(2*i+1) })

	t.lanewise(sub, x, x, x) // 0, or NaN if x is not finite
	t.lanewise(addProduct, x, n, t.number(math.Ln2))
	t.lanewise(addProduct, x, s, series)
}
