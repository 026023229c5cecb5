package main

import "github.com/mmcloughlin/avo/reg"

// loadRows points second to the fourth row. The others lie one or two strides after a pointer.
func (x *x86) loadRows(r rows, start, stride memory) {
	x.integer(move, r.first, start)
	x.integer(move, r.stride, stride)
	x.avo.LEAQ(x.operand(x.row(r, 2)), x.operand(r.second))
	x.integer(increase, r.second, r.stride)
}

func (x *x86) row(r rows, i int) memory {
	return memory{base: [...]register{r.first, r.second}[i/3], index: r.stride, scale: i % 3}
}

func (x *x86) beyond(r rows, bytes register) memory { return indexed(r.first, bytes) }

func (x *x86) advance(r rows, bytes value) {
	x.integer(increase, r.first, bytes)
	if r.count > 3 {
		x.integer(increase, r.second, bytes)
	}
}

func (x *x86) factor(dst vector, m memory) value {
	x.broadcast(dst, m)
	return dst
}

func (x *x86) loadMask(m memory) {
	x.copy(raggedMask, m)
	if x.avx512 {
		x.emit("VPMOV#2M", raggedMask, reg.K1)
	}
}

func (x *x86) copyRagged(dst, src value) {
	switch _, loads := src.(memory); {
	case !x.avx512:
		x.emit("VMASKMOVP@", src, raggedMask, dst)
	case loads:
		x.emit("VMOVUP@.Z", src, reg.K1, dst)
	default:
		x.emit("VMOVUP@", src, reg.K1, dst)
	}
}

func (x *x86) totals(sum func(j int) vector) {
	pair := func(j int, to vector) {
		left, right := x.fold(sum(j), to), x.fold(sum(j+1), to+1)
		x.emit("VHADDP@", right, left, short(to))
	}
	pair(0, 0)
	if x.size == 4 {
		pair(2, 1)
		x.emit("VHADDP@", reg.Y1, reg.Y0, reg.Y0)
	}
	x.emit("VEXTRACTF128", immediate(1), reg.Y0, reg.X1)
	x.emit("VADDP@", reg.X1, reg.X0, reg.X0)
}

func (x *x86) storeTotals(dst memory, count int, sign short, accumulate bool) {
	mulAdd, store, stores := "VFMADD213S@", "VMOVS@", count
	if count*x.size == 16 {
		mulAdd, store, stores = "VFMADD213P@", "VMOVUP@", 1
	}
	for j := range stores {
		if j > 0 {
			x.emit("VPSRLDQ", immediate(x.size), reg.X0, reg.X0)
		}
		if accumulate {
			x.emit(mulAdd, dst.plus(j*x.size), narrow(vector(sign), 16), reg.X0)
		}
		x.emit(store, reg.X0, dst.plus(j*x.size))
	}
}
