package source

import (
	"slices"
	"sync"

	"github.com/lvqgpu/lvqgpu/engine/prep"
)

// UpToAlignment parts steps after align and those that follow it without fitting. The first part is empty if there is
// no align. It is costly and knows no label, so a run shares it with its inner folds.
func UpToAlignment(steps []prep.Step) (shared, rest []prep.Step) {
	end := 1 + slices.IndexFunc(steps, func(s prep.Step) bool { return s.Name == prep.Align })
	if end == 0 {
		return nil, steps
	}
	fixed, rest := prep.Cut(steps[end:])
	return steps[:end+len(fixed)], rest
}

// Shared fits steps once for all who ask, and keeps the rows that come out of them. The zero value is empty. It is
// safe for concurrent use.
type Shared struct {
	mu    sync.Mutex
	fits  map[string]func() (Prepared, error)
	bytes int64
}

// Fit is p.Fit, for arguments that the key stands for. The rows of all fits take at most mostBytes.
func (s *Shared) Fit(key string, p Prepared, steps []prep.Step, train []int, mostBytes int64) (Prepared, error) {
	// Many small tables are each read too seldom to be worth more.
	const enough = 256 << 20
	s.mu.Lock()
	if s.fits == nil {
		s.fits = map[string]func() (Prepared, error){}
	}
	fit := s.fits[key]
	if fit == nil {
		bytes := 8 * int64(p.Count) * int64(p.Features)
		keep := s.bytes+bytes <= min(mostBytes, max(enough, bytes))
		if keep {
			s.bytes += bytes
		}
		fit = sync.OnceValues(func() (Prepared, error) {
			fitted, err := p.Fit(steps, train)
			if keep {
				fitted.Samples = fitted.remembered()
			}
			return fitted, err
		})
		s.fits[key] = fit
	}
	s.mu.Unlock()
	return fit()
}

// Clear forgets all fits.
func (s *Shared) Clear() {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.fits, s.bytes = nil, 0
}

// remembered computes each row when it is first read, and no more.
func (s Samples) remembered() Samples {
	rows := make([]struct {
		once   sync.Once
		values []float64
		err    error
	}, s.Count)
	return Samples{s.Count, s.Features, func(dst []float64, row int) error {
		r := &rows[row]
		r.once.Do(func() {
			r.values = make([]float64, s.Features)
			r.err = s.Read(r.values, row)
		})
		copy(dst, r.values)
		return r.err
	}}
}
