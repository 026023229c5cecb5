package journal

import (
	"math"

	"github.com/lvqgpu/lvqgpu/internal/precision"
)

// Relevances holds the mean relevances of some runs, and the sums of their squared deviations.
type Relevances struct {
	// Columns numbers the list of features that they are of.
	Columns int             `json:"columns"`
	Runs    int             `json:"runs"`
	Mean    Packed[float32] `json:"mean"`
	// Squares is nil for a single run.
	Squares Packed[float32] `json:"squares,omitempty"`
}

// RelevancesOf gives the Relevances of a single run.
func RelevancesOf(columns int, values []float64) *Relevances {
	return &Relevances{Columns: columns, Runs: 1, Mean: narrowed(values)}
}

func narrowed(values []float64) []float32 {
	narrow := make([]float32, len(values))
	precision.Convert(narrow, values)
	return narrow
}

// Moments adds up Relevances in float64, to a result that depends on their order alone. The zero value is empty.
type Moments struct {
	Columns, Runs int
	Mean          []float64
	squares       []float64
	// mixed is set once runs on different features have met, whose relevances have no mean.
	mixed bool
}

// Add uses the pairwise update of Chan, Golub and LeVeque. It passes over nil.
func (m *Moments) Add(r *Relevances) {
	if r == nil {
		return
	}
	if m.Runs == 0 {
		m.Columns = r.Columns
		m.Mean, m.squares = make([]float64, len(r.Mean)), make([]float64, len(r.Mean))
	}
	m.mixed = m.mixed || r.Columns != m.Columns
	if m.mixed {
		return
	}
	share := float64(r.Runs) / float64(m.Runs+r.Runs)
	for j, mean := range r.Mean {
		step := float64(mean) - m.Mean[j]
		m.Mean[j] += step * share
		m.squares[j] += step * step * share * float64(m.Runs)
	}
	for j, squares := range r.Squares {
		m.squares[j] += float64(squares)
	}
	m.Runs += r.Runs
}

// Defined reports whether there is a mean: of one run or more, all on the same features.
func (m *Moments) Defined() bool { return m.Runs > 0 && !m.mixed }

// Stored gives the sum so far, or nil if it is not Defined.
func (m *Moments) Stored() *Relevances {
	if !m.Defined() {
		return nil
	}
	r := &Relevances{Columns: m.Columns, Runs: m.Runs, Mean: narrowed(m.Mean)}
	if m.Runs > 1 {
		r.Squares = narrowed(m.squares)
	}
	return r
}

// SD gives each feature's standard deviation over the runs, or nil for a single run.
func (m *Moments) SD() []float64 {
	if m.Runs < 2 {
		return nil
	}
	sd := make([]float64, len(m.Mean))
	for j, squares := range m.squares {
		sd[j] = math.Sqrt(squares / float64(m.Runs-1))
	}
	return sd
}
