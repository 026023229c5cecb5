package simd

import "math"

// runInGo is the twin of the chain's assembly.
func (c *Chain[T]) runInGo() {
	var x, spreadA, spreadB [StripLength]T
	for i := range c.extent.Outer {
		for j := range c.extent.Inner {
			for first := 0; first < c.extent.Lanes; first += StripLength {
				n := min(StripLength, c.extent.Lanes-first)
				for k := range c.instrs {
					in := &c.instrs[k]
					switch {
					case in.Op == Sum:
						in.A.Data[i*in.A.Outer+j*in.A.Inner] += total(x[:n])
					case in.Op == Dot:
						copy(spreadA[:n], x[:n])
						applyBinary(Mul, spreadA[:n], in.B.strip(i, j, first, nil))
						in.A.Data[i*in.A.Outer+j*in.A.Inner] += total(spreadA[:n])
					case in.Op.Operands() == 0:
						applyFunction(in.Op, x[:n])
					case in.Op.Operands() == 1:
						applyBinary(in.Op, x[:n], in.A.strip(i, j, first, spreadA[:n]))
					default:
						applyTernary(in.Op, x[:n], in.A.strip(i, j, first, spreadA[:n]), in.B.strip(i, j, first, spreadB[:n]))
					}
				}
			}
		}
	}
}

func (o *Operand[T]) strip(i, j, first int, spread []T) []T {
	row := o.Data[i*o.Outer+j*o.Inner:]
	switch o.Walk {
	case Vector:
		return row[first:]
	case Strip:
		return row
	}
	for lane := range spread {
		spread[lane] = row[0]
	}
	return spread
}

func total[T Float](x []T) T {
	var sum float64
	for _, v := range x {
		sum += float64(v)
	}
	return T(sum)
}

func applyFunction[T Float](op Op, x []T) {
	if op == Square {
		applyBinary(Mul, x, x)
		return
	}
	f := [...]func(float64) float64{Sqrt: math.Sqrt, Log: math.Log, Exp: math.Exp, Expm1: math.Expm1}[op]
	for i, v := range x {
		x[i] = T(f(float64(v)))
	}
}

func pick[T Float](holds bool, yes, no T) T {
	if holds {
		return yes
	}
	return no
}

// zip is small enough to be inlined, with its f, into a plain loop.
func zip[T Float](x, a []T, f func(x, a T) T) {
	for i, v := range a[:len(x)] {
		x[i] = f(x[i], v)
	}
}

func applyBinary[T Float](op Op, x, a []T) {
	switch op {
	case Store:
		copy(a, x)
	case Load:
		copy(x, a)
	case Add:
		zip(x, a, func(x, a T) T { return x + a })
	case Sub:
		zip(x, a, func(x, a T) T { return x - a })
	case SubFrom:
		zip(x, a, func(x, a T) T { return a - x })
	case Mul:
		zip(x, a, func(x, a T) T { return x * a })
	case Div:
		zip(x, a, func(x, a T) T { return x / a })
	case DivInto:
		zip(x, a, func(x, a T) T { return a / x })
	case Max:
		zip(x, a, func(x, a T) T { return pick(a > x, a, x) })
	case Min:
		zip(x, a, func(x, a T) T { return pick(a < x, a, x) })
	case Less:
		zip(x, a, func(x, a T) T { return pick[T](x < a, 1, 0) })
	case Greater:
		zip(x, a, func(x, a T) T { return pick[T](x > a, 1, 0) })
	case AtMost:
		zip(x, a, func(x, a T) T { return pick[T](x <= a, 1, 0) })
	case AtLeast:
		zip(x, a, func(x, a T) T { return pick[T](x >= a, 1, 0) })
	case Equal:
		zip(x, a, func(x, a T) T { return pick[T](x == a, 1, 0) })
	}
}

func zip3[T Float](x, a, b []T, f func(x, a, b T) T) {
	a, b = a[:len(x)], b[:len(x)]
	for i, v := range x {
		x[i] = f(v, a[i], b[i])
	}
}

func applyTernary[T Float](op Op, x, a, b []T) {
	switch op {
	case AddProduct:
		zip3(x, a, b, func(x, a, b T) T { return x + a*b })
	case MulAdd:
		zip3(x, a, b, func(x, a, b T) T { return x*a + b })
	case Choose:
		zip3(x, a, b, func(x, a, b T) T { return pick(x != 0, a, b) })
	case KeepIf:
		zip3(x, a, b, func(x, a, b T) T { return pick(a != 0, x, b) })
	case KeepUnless:
		zip3(x, a, b, func(x, a, b T) T { return pick(a != 0, b, x) })
	}
}
