package main

// The machine's own vector registers. The descriptions have those below.
const (
	loadedA vector = 29 + iota
	loadedB
	laneMask
)

// firstLane is a register whose first lane is a factor for all lanes.
type firstLane vector

var (
	neonArithmetic = map[laneOp]opcode{
		add: fadd, sub: fsub, mul: fmul, div: fdiv, addProduct: fmla, subtractProduct: fmls, addBits: addInts,
	}
	neonComparisons = map[laneOp]opcode{greater: fcmgt, atLeast: fcmge, equal: fcmeq, less: fcmgt, atMost: fcmge}
)

func (n *neon) reachConstants() { n.emit("MOVD", "$constants<>(SB)", constantsBase) }

func (n *neon) copy(dst, src value) {
	if m, stores := dst.(memory); stores {
		n.transfer(store, src.(vector), m, n.Width)
		return
	}
	to := dst.(vector)
	if from := n.inRegister(src, to); from != to {
		n.bitwise(orBits, to, from, from)
	}
}

// inRegister loads a value into the given register, unless it is in one.
func (n *neon) inRegister(v value, to vector) vector {
	switch v := v.(type) {
	case constant:
		return n.inRegister(at(constantsBase, n.offsetOf(v)), to)
	case memory:
		n.transfer(load, to, v, n.Width)
		return to
	case short:
		return vector(v)
	}
	return v.(vector)
}

// pointTo gives a register with an address, for the instructions that take nothing else.
func (n *neon) pointTo(m memory) register {
	address := m.base
	if m.scale > 0 {
		n.emit("ADD", m.index, address, loadedSrc)
		address = loadedSrc
	}
	if m.offset != 0 {
		n.emit("ADD", immediate(m.offset), address, loadedSrc)
		address = loadedSrc
	}
	return address
}

func (n *neon) broadcast(dst value, m memory) { n.loadToAllLanes(n.inRegister(dst, 0), n.pointTo(m)) }

func (n *neon) lanewise(op laneOp, dst vector, a, b value) {
	if _, isElement := a.(firstLane); isElement {
		a, b = b, a
	}
	first := n.inRegister(a, loadedA)
	switch b := b.(type) {
	case firstLane:
		n.byElement(fmlaByElement, dst, first, b)
	case immediate:
		n.shift(dst, first, map[laneOp]int{shiftLeft: int(b), shiftRight: -int(b)}[op])
	default:
		n.onRegisters(op, dst, first, n.inRegister(b, loadedB))
	}
}

func (n *neon) onRegisters(op laneOp, dst, a, b vector) {
	switch op {
	case and:
		n.bitwise(andBits, dst, a, b)
	case or:
		n.bitwise(orBits, dst, a, b)
	case larger: // FMAX and FMAXNM treat a NaN otherwise
		n.binary(fcmgt, laneMask, a, b)
		n.pick(dst, a, b)
	case smaller:
		n.binary(fcmgt, laneMask, b, a)
		n.pick(dst, a, b)
	case less, atMost:
		a, b = b, a
		fallthrough
	case greater, atLeast, equal:
		n.binary(neonComparisons[op], dst, a, b)
		n.lanewise(and, dst, dst, n.number(1))
	default:
		n.binary(neonArithmetic[op], dst, a, b)
	}
}

// pick sets dst to a where laneMask is set, and else to b.
func (n *neon) pick(dst, a, b vector) {
	if dst == a {
		n.bitwise(bif, dst, b, laneMask)
		return
	}
	n.copy(dst, b)
	n.bitwise(bit, dst, a, laneMask)
}

func (n *neon) sqrt(x vector) { n.unary(fsqrt, x, x, "") }

// mulAdd leaves its result in spare, since FMLA overwrites its addend.
func (n *neon) mulAdd(x vector, a, b value, spare vector) vector {
	n.copy(spare, b)
	n.lanewise(addProduct, spare, x, a)
	return spare
}

func (n *neon) choose(dst vector, condition, yes, no value) {
	ifZero, otherwise := n.inRegister(no, loadedA), n.inRegister(yes, loadedB)
	if condition == dst {
		n.unary(fcmeqZero, dst, dst, ", #0.0")
		n.bitwise(bsl, dst, ifZero, otherwise)
		return
	}
	n.unary(fcmeqZero, laneMask, n.inRegister(condition, laneMask), ", #0.0")
	n.pick(dst, ifZero, otherwise)
}

func (n *neon) addLanes(dst memory) {
	total := n.temp(0)
	for lanes := n.Width / n.size; lanes > 1; lanes /= 2 {
		n.binary(faddp, total, total, total)
	}
	n.transfer(load, loadedA, dst, n.size)
	n.binary(fadd, total, total, loadedA)
	n.transfer(store, total, dst, n.size)
}

// convert takes four elements: one vector of float32, and two of float64.
func (n *neon) convert(dst, src memory, _ int, narrowing bool) {
	const single, double vector = 0, 1
	if narrowing {
		for half := range 2 {
			n.copy(double, src.plus(half*n.Width))
			n.convertHalf(single, double, half, true)
		}
		n.copy(dst, single)
		return
	}
	n.copy(single, src)
	for half := range 2 {
		n.convertHalf(single, double, half, false)
		n.copy(dst.plus(half*n.Width), double)
	}
}
