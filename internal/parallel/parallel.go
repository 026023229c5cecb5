// Package parallel spreads numbered pieces of work over threads.
//
// A panic in a piece never ends the process from a thread that the caller can't guard. Try returns it
// as the error *Panic. Blocks and Each, which have no error, wait for the other pieces and then panic
// on the caller's thread, for an enclosing Try or a deferred Recover to make an error of.
package parallel

import (
	"runtime"
	"sync"
	"sync/atomic"
)

// Threads is a number of threads. 0 stands for all cores.
type Threads int

// Count gives the number of threads.
func (t Threads) Count() int {
	if t <= 0 {
		return runtime.GOMAXPROCS(0)
	}
	return int(t)
}

// Among gives the threads that each of n pieces of work may use in its turn.
func (t Threads) Among(n int) Threads { return Threads(max(1, t.Count()/max(n, 1))) }

// Try calls do for each piece in [0, n), with a worker's number below Count. After an error it starts
// no further piece. It returns the error of the lowest piece, as a single thread would.
func (t Threads) Try(n int, do func(worker, piece int) error) error {
	var (
		next   atomic.Int64
		group  sync.WaitGroup
		mu     sync.Mutex
		first  error
		lowest = n
	)
	try := func(worker, piece int) (err error) {
		defer Recover(&err)
		return do(worker, piece)
	}
	work := func(worker int) {
		for piece := int(next.Add(1)) - 1; piece < n; piece = int(next.Add(1)) - 1 {
			if err := try(worker, piece); err != nil {
				next.Store(int64(n))
				mu.Lock()
				if piece < lowest {
					first, lowest = err, piece
				}
				mu.Unlock()
			}
		}
	}
	for worker := 1; worker < min(t.Count(), n); worker++ {
		group.Go(func() { work(worker) })
	}
	work(0)
	group.Wait()
	return first
}

// Blocks calls do for each range [from, to) of at most size that [0, n) is cut into.
func (t Threads) Blocks(n, size int, do func(worker, from, to int)) {
	panicked := t.Try((n+size-1)/size, func(worker, piece int) error {
		do(worker, piece*size, min(n, (piece+1)*size))
		return nil
	})
	if panicked != nil {
		panic(panicked)
	}
}
