package learn

import "sync"

// Meter turns the progress of the Scheduler's batches into that of the runs which they serve.
type Meter struct {
	// Report, if set, is told the progress. Its calls don't overlap, and never go back within one total.
	Report func(done, total int64)

	mu sync.Mutex
	// All of these count runs. Those up to taken are under way, and the current batch leads from from to to.
	total, taken   int
	from, to, told float64
}

// expect starts a count of so many runs.
func (m *Meter) expect(runs int) {
	m.total, m.taken = runs, 0
	m.from, m.to, m.told = 0, 0, 0
}

// begin starts a count, unless the runs were expected.
func (m *Meter) begin(runs int) {
	if m.taken+runs > m.total {
		m.expect(runs)
	}
}

func (m *Meter) take(runs int) { m.taken += runs }

// phase gives the next batch a share of what is left of the runs under way.
func (m *Meter) phase(share float64) {
	m.from = m.to
	m.to += share * (float64(m.taken) - m.to)
}

// Tell takes the progress of the current batch.
func (m *Meter) Tell(done, total int64) {
	const steps = 1000
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.Report == nil || total == 0 {
		return
	}
	m.told = max(m.told, m.to-(m.to-m.from)*float64(total-done)/float64(total))
	m.Report(int64(steps*m.told+0.5), steps*int64(m.total))
}
