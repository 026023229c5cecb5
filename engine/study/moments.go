package study

import "math"

// storedMoments holds the mean relevances of some runs, and the sums of their squared deviations.
type storedMoments struct {
	Columns int             `json:"columns"`
	Runs    int             `json:"runs"`
	Mean    packed[float32] `json:"mean"`
	// Squares is nil for a single run.
	Squares packed[float32] `json:"squares,omitempty"`
}

// moments adds up storedMoments, to a result that depends on their order alone.
type moments struct {
	columns, runs int
	mean, squares []float64
	// mixed is set once runs on different features have met, whose relevances have no mean.
	mixed bool
}

// add uses the pairwise update of Chan, Golub and LeVeque.
func (m *moments) add(s *storedMoments) {
	if s == nil {
		return
	}
	if m.runs == 0 {
		m.columns, m.mean, m.squares = s.Columns, make([]float64, len(s.Mean)), make([]float64, len(s.Mean))
	}
	if m.mixed = m.mixed || s.Columns != m.columns; m.mixed {
		return
	}
	share := float64(s.Runs) / float64(m.runs+s.Runs)
	for j, mean := range s.Mean {
		step := float64(mean) - m.mean[j]
		m.mean[j] += step * share
		m.squares[j] += step * step * share * float64(m.runs)
	}
	for j, squares := range s.Squares {
		m.squares[j] += float64(squares)
	}
	m.runs += s.Runs
}

func narrowed(values []float64) []float32 {
	narrow := make([]float32, len(values))
	for i, v := range values {
		narrow[i] = float32(v)
	}
	return narrow
}

func (m *moments) stored() *storedMoments {
	if m.runs == 0 || m.mixed {
		return nil
	}
	s := &storedMoments{Columns: m.columns, Runs: m.runs, Mean: narrowed(m.mean)}
	if m.runs > 1 {
		s.Squares = narrowed(m.squares)
	}
	return s
}

func (m *moments) relevances() *Relevances {
	if m.runs == 0 || m.mixed {
		return nil
	}
	r := &Relevances{Columns: m.columns, Runs: m.runs, Mean: m.mean}
	if m.runs > 1 {
		r.SD = make([]float64, len(m.mean))
		for j, squares := range m.squares {
			r.SD[j] = math.Sqrt(squares / float64(m.runs-1))
		}
	}
	return r
}
