package parallel

import (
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
}

// NewTeam starts a team, of which the caller is one. It must be closed.
func NewTeam(threads Threads) *Team {
	t := &Team{helpers: threads.Count() - 1, wake: make(chan struct{}, threads.Count())}
	for range t.helpers {
		go func() {
			for range t.wake {
				t.work()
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
	t.work()
	t.done.Wait()
}

func (t *Team) work() {
	for piece := int(t.next.Add(1)) - 1; piece < t.pieces; piece = int(t.next.Add(1)) - 1 {
		t.do(piece)
	}
}

// Close ends the team's threads.
func (t *Team) Close() { close(t.wake) }
