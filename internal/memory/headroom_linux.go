package memory

import (
	"fmt"
	"os"
	"runtime/metrics"

	"golang.org/x/sys/unix"
)

// Headroom gives the bytes that the heap can still hand out under the process's limits on its address
// space and its data, which ulimit -v and -d set. Without those it is Unlimited.
func Headroom() int64 {
	addressSpace, data := limitOf(unix.RLIMIT_AS), limitOf(unix.RLIMIT_DATA)
	if min(addressSpace, data) == Unlimited {
		return Unlimited
	}
	var mapped, writable, other int64 // in pages, and 0 if they can't be read
	pages, _ := os.ReadFile("/proc/self/statm")
	_, _ = fmt.Sscan(string(pages), &mapped, &other, &other, &other, &other, &writable)
	page := int64(os.Getpagesize())
	return min(max(min(addressSpace-mapped*page, data-writable*page), 0)+idleHeap(), Unlimited)
}

func limitOf(resource int) int64 {
	var limit unix.Rlimit
	if unix.Getrlimit(resource, &limit) != nil {
		return Unlimited
	}
	return int64(min(limit.Cur, Unlimited))
}

// idleHeap is what the heap has mapped and does not use.
func idleHeap() int64 {
	idle := []metrics.Sample{{Name: "/memory/classes/heap/free:bytes"}, {Name: "/memory/classes/heap/released:bytes"}}
	metrics.Read(idle)
	return int64(idle[0].Value.Uint64() + idle[1].Value.Uint64())
}
