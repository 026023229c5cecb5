package program

import (
	"cmp"
	"slices"
)

// span is the part of a stage in which a Scratch buffer holds something.
type span struct {
	buffer      *Buffer
	first, last int
}

// planBuffers lets Scratch buffers of one shape share their memory, and numbers all buffers.
func planBuffers(p *Program) {
	var setup, run []*Buffer
	share(p.Setup, &setup)
	for _, stage := range []Stage{p.Step, p.Measure, p.Start} {
		share(stage, &run)
	}

	all := slices.Concat(p.Traces, p.Outputs)
	if p.Done != nil {
		all = append(all, p.Done)
	}
	for _, stage := range []Stage{p.Setup, p.Start, p.Step, p.Measure} {
		for _, instr := range stage.Instructions() {
			for _, b := range operands(instr) {
				all = append(all, *b)
			}
		}
	}
	seen := map[*Buffer]bool{}
	for _, b := range all {
		if !seen[b] {
			seen[b] = true
			b.ID = len(p.Buffers)
			p.Buffers = append(p.Buffers, b)
		}
	}
}

// share takes the stage's Scratch buffers from the pool where it can, and adds the others to it.
func share(stage Stage, pool *[]*Buffer) {
	busyUntil := map[*Buffer]int{}
	with := map[*Buffer]*Buffer{}
	for _, s := range spans(stage) {
		// The buffer that was in use last is the likeliest to be in the cache.
		var best *Buffer
		for _, b := range *pool {
			if b.Shape == s.buffer.Shape && busyUntil[b] < s.first && (best == nil || busyUntil[b] > busyUntil[best]) {
				best = b
			}
		}
		if best == nil {
			best = s.buffer
			*pool = append(*pool, best)
		}
		with[s.buffer] = best
		busyUntil[best] = s.last
	}
	replace(stage.Instructions(), with)
}

// spans gives the stage's Scratch buffers in the order in which they are first written.
func spans(stage Stage) []*span {
	var list []*span
	byBuffer := map[*Buffer]*span{}
	touch := func(b *Buffer, first, last int) {
		if b.Storage != Scratch {
			return
		}
		if byBuffer[b] == nil {
			byBuffer[b] = &span{b, first, last}
			list = append(list, byBuffer[b])
		}
		s := byBuffer[b]
		s.first, s.last = min(s.first, first), max(s.last, last)
	}
	now := 1
	walk := func(instrs []Instr) {
		for _, instr := range instrs {
			first := now
			m, fused := instr.(*Map)
			if fused {
				// A whole-domain buffer is read and written entry by entry, so that a statement may
				// overwrite one that it has just read for the last time.
				for _, s := range m.Statements {
					reads, _ := (&Map{Statements: []*Statement{s}}).Operands()
					for _, b := range reads {
						touch(*b, now, now)
					}
					touch(s.Dst, now+1, now+1)
					now += 2
				}
			}
			for _, b := range operands(instr) {
				if !fused || (*b).Shape != m.Domain {
					touch(*b, first, now)
				}
			}
			now++
		}
	}
	walk(stage.Before)
	sweepStart := now
	walk(stage.Sweep)
	// The sweep is a loop: what it reads or adds to from outside lasts through all of it.
	for _, instr := range stage.Sweep {
		for _, b := range operands(instr) {
			if !(*b).Shape.Sampled() {
				touch(*b, sweepStart, now-1)
			}
		}
	}
	walk(stage.After)
	slices.SortStableFunc(list, func(a, b *span) int { return cmp.Compare(a.first, b.first) })
	return list
}
