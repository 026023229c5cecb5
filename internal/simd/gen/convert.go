package main

import "fmt"

// conversions writes the functions that change the precision of some vectors, at least one.
func (t *target) conversions() {
	const to, from, vectors register = 2, 3, 4
	elements := max(t.Width/8, 4)
	for _, c := range []struct {
		name          string
		before, after int // bytes of an element
	}{{"narrow", 8, 4}, {"widen", 4, 8}} {
		t.beginFunction(fmt.Sprint(c.name, elements),
			parameter{"to", to}, parameter{"from", from}, parameter{"vectors", vectors})
		t.loop("next")
		t.convert(at(to, 0), at(from, 0), elements, c.after < c.before)
		t.integer(increase, from, immediate(elements*c.before))
		t.integer(increase, to, immediate(elements*c.after))
		t.integer(decrease, vectors, immediate(1))
		t.jump(ifNotZero, "next")
		t.ret()
	}
}
