package memory

import "runtime/debug"

// HoldTable readies the collector for a table of so many values, until restore is called. A large one costs it nothing
// to keep, and its habit of letting the heap double would let as much garbage pile up beside it.
func HoldTable(values int) (restore func()) {
	const large = 4 << 20
	if values <= large {
		return func() {}
	}
	share := large / float64(values)
	before := debug.SetGCPercent(max(int(100*share*share), 1))
	return func() { debug.SetGCPercent(before) }
}
