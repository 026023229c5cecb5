package limit

import (
	"runtime"
	"runtime/metrics"
	"sync"
)

// Sweeper keeps garbage from piling up beside a large table, as it would while the collector waits for the heap
// to double. Numbers hold no pointers, so a collection costs little. The zero value is ready for use, by several
// goroutines too.
type Sweeper struct {
	mutex sync.Mutex
	// allocated is the total of all allocations at the last sweep.
	allocated uint64
}

// Sweep collects the garbage once that may be a sixteenth of a large heap.
func (s *Sweeper) Sweep() {
	const share, leastGarbage = 16, 32 << 20
	s.mutex.Lock()
	defer s.mutex.Unlock()
	heap := []metrics.Sample{{Name: "/gc/heap/allocs:bytes"}, {Name: "/gc/heap/live:bytes"}}
	metrics.Read(heap)
	allocated, live := heap[0].Value.Uint64(), heap[1].Value.Uint64()
	if live > leastGarbage && allocated-s.allocated > max(live/share, leastGarbage) {
		runtime.GC()
		s.allocated = allocated
	}
}
