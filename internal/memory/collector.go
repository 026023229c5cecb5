package memory

import "runtime/debug"

// HoldTable readies the collector for a table of so many values, until restore is called. A large one costs it nothing
// to keep, and its habit of letting the heap double would let as much garbage pile up beside it.
func HoldTable(values int) (restore func()) {
	if values <= 16<<20 {
		return func() {}
	}
	before := debug.SetGCPercent(max(64<<20/values, 1))
	return func() { debug.SetGCPercent(before) }
}
