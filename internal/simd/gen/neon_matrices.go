package main

import "fmt"

// start gives the register that points to the start of a row. All rows share second as their offset, so
// one addition advances them.
func (r rows) start(i int) register {
	switch {
	case i == 0:
		return r.first
	case r.ofB:
		return laterRowsOfB + register(i-1)
	}
	return laterRowsOfA + register(i-1)
}

func (n *neon) loadRows(r rows, start, stride memory) {
	n.integer(move, r.first, start)
	n.integer(move, r.stride, stride)
	n.integer(move, r.second, immediate(0))
	for i := 1; i < r.count; i++ {
		n.emit("ADD", r.stride, r.start(i-1), r.start(i))
	}
}

func (n *neon) row(r rows, i int) memory { return indexed(r.start(i), r.second) }

func (n *neon) beyond(r rows, bytes register) memory { return indexed(n.pointTo(n.row(r, 0)), bytes) }

func (n *neon) advance(r rows, bytes value) { n.integer(increase, r.second, bytes) }

func (n *neon) factor(dst vector, m memory) value {
	n.transfer(load, dst, m, n.size)
	return firstLane(dst)
}

func (n *neon) loadMask(m memory) {
	if n.size == 4 { // a ragged vector of float64 always has one lane
		n.integer(move, raggedLanes, m.plus(4))
	}
}

// copyRagged goes lane by lane, since NEON has no masked access to memory.
func (n *neon) copyRagged(dst, src value) {
	d, inRegister, inMemory := load, dst, src
	if _, stores := dst.(memory); stores {
		d, inRegister, inMemory = store, src, dst
	}
	v, m := inRegister.(vector), inMemory.(memory)
	n.transfer(d, v, m, n.size)
	if n.size == 8 {
		return
	}
	done := fmt.Sprint("copied", n.raggedCopies)
	n.raggedCopies++
	for lane := 1; lane <= 2; lane++ {
		n.emit("TBZ", immediate(32*(lane-1)), raggedLanes, done)
		m = at(n.pointTo(m.plus(4)), 0)
		n.transferLane(d, v, lane, m.base)
	}
	n.label(done)
}

func (n *neon) totals(sum func(j int) vector) {
	n.binary(faddp, 0, sum(0), sum(1))
	if n.size == 4 {
		n.binary(faddp, 1, sum(2), sum(3))
		n.binary(faddp, 0, 0, 1)
	}
}

func (n *neon) storeTotals(dst memory, count int, sign short, accumulate bool) {
	transfer := func(d direction, v vector) {
		if count == 3 {
			n.transfer(d, v, dst, 8)
			n.transferLane(d, v, 2, n.pointTo(dst.plus(8)))
			return
		}
		n.transfer(d, v, dst, count*n.size)
	}
	result := vector(0)
	if accumulate {
		const old vector = 1
		transfer(load, old)
		result = n.mulAdd(result, sign, old, old)
	}
	transfer(store, result)
}
