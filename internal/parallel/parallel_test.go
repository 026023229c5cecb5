package parallel_test

import (
	"errors"
	"fmt"
	"io"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/lvqgpu/lvqgpu/internal/parallel"
)

func TestTryGivesTheErrorOfTheLowestPiece(t *testing.T) {
	err := parallel.Threads(4).Try(100, func(_, piece int) error {
		if piece >= 7 {
			return fmt.Errorf("piece %d", piece)
		}
		return nil
	})
	if err == nil || err.Error() != "piece 7" {
		t.Errorf("got %v", err)
	}
}

// explodeTogether panics once all of so many threads are in it, so that most of them are not the caller's.
func explodeTogether(arrived *sync.WaitGroup) {
	arrived.Done()
	arrived.Wait()
	panic(io.ErrNoProgress)
}

func TestAWorkersPanicBecomesAnError(t *testing.T) {
	const threads = 3
	team := parallel.NewTeam(threads)
	defer team.Close()
	for name, spread := range map[string]func(work func()) error{
		"Try": func(work func()) error {
			return parallel.Threads(threads).Try(threads, func(_, _ int) error {
				work()
				return nil
			})
		},
		"Blocks within Try": func(work func()) error {
			return parallel.Threads(1).Try(1, func(_, _ int) error {
				parallel.Threads(threads).Blocks(threads, 1, func(_, _, _ int) { work() })
				return nil
			})
		},
		"Each": func(work func()) (err error) {
			defer parallel.Recover(&err)
			team.Each(threads, func(int) { work() })
			return nil
		},
	} {
		var arrived sync.WaitGroup
		arrived.Add(threads)
		err := spread(func() { explodeTogether(&arrived) })
		caught, ok := errors.AsType[*parallel.Panic](err)
		if !ok || !errors.Is(err, io.ErrNoProgress) || !strings.Contains(string(caught.Stack), "explodeTogether") {
			t.Errorf("%s: got %v, want the panic with its value and its place", name, err)
		}
		var pieces atomic.Int64
		if err := spread(func() { pieces.Add(1) }); err != nil || pieces.Load() != threads {
			t.Errorf("%s: after a panic, %d pieces were done, and the error is %v", name, pieces.Load(), err)
		}
	}
}
