package parallel

import (
	"cmp"
	"sync"
	"sync/atomic"
)

// Team is threads that wait for work, so that handing it out allocates nothing.
type Team struct {
	wake    chan struct{}
	helpers int
	done    sync.WaitGroup
	next    atomic.Int64
	pieces  int
	do      func(piece int)
	// panics has a place for each thread, the caller's first.
	panics []error
}

// NewTeam starts a team, of which the caller is one. It must be closed.
func NewTeam(threads Threads) *Team {
	count := threads.Count()
	t := &Team{helpers: count - 1, wake: make(chan struct{}, count), panics: make([]error, count)}
	for helper := range t.helpers {
		go func() {
			for range t.wake {
				t.work(1 + helper)
				t.done.Done()
			}
		}()
	}
	return t
}

// Each calls do for each piece in [0, n), and waits for them.
func (t *Team) Each(n int, do func(piece int)) {
	t.pieces, t.do = n, do
	t.next.Store(0)
	for range min(t.helpers, n-1) {
		t.done.Add(1)
		t.wake <- struct{}{}
	}
	t.work(0)
	t.done.Wait()
	if panicked := cmp.Or(t.panics...); panicked != nil {
		clear(t.panics)
		panic(panicked)
	}
}

func (t *Team) work(thread int) {
	defer Recover(&t.panics[thread])
	for piece := int(t.next.Add(1)) - 1; piece < t.pieces; piece = int(t.next.Add(1)) - 1 {
		t.do(piece)
	}
}

// Close ends the team's threads.
func (t *Team) Close() { close(t.wake) }
