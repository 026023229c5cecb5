package learn

import (
	"sync/atomic"

	"github.com/lvqgpu/lvqgpu/engine/internal/schedule"
)

// endings counts a Learner's runs, and those of them that were unfinished.
type endings struct{ runs, unfinished atomic.Int64 }

func (e *endings) add(stopped string) {
	e.runs.Add(1)
	if stopped == schedule.Unfinished {
		e.unfinished.Add(1)
	}
}

// Close gives one notice for all unfinished runs since the last, and closes the Scheduler.
func (l *Learner) Close() {
	switch runs, unfinished := l.endings.runs.Swap(0), l.endings.unfinished.Swap(0); {
	case unfinished == 0:
	case runs == 1:
		l.Notice("the cost was still falling fast at the last epoch: more {epochs} may give a better model")
	default:
		l.Notice("in %d of %d runs the cost was still falling fast at the last epoch: more {epochs} may give better models",
			unfinished, runs)
	}
	l.Scheduler.Close()
}
