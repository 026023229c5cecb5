package bands

import (
	"context"
	"math"

	"gonum.org/v1/gonum/floats"

	"github.com/lvqgpu/lvqgpu/internal/dense"
	"github.com/lvqgpu/lvqgpu/internal/simd"
)

// chance has, for each shuffle, the greatest standing of any window.
type chance []float64

// p is the share of all labellings, the true one included, in which some window stands out so much.
func (c chance) p(standing float64) float64 {
	const rounding = 1e-6 // a shuffle may give the true labels again
	reached := 1
	for _, greatest := range c {
		if greatest >= standing-rounding {
			reached++
		}
	}
	return float64(reached) / float64(len(c)+1)
}

// mostBins is how many bins a block of windows may cover, which keeps its products in the cache.
const mostBins = 96

// block is some neighbouring windows, whose bins are the same.
type block struct {
	shape
	windows []window
}

// place gives the bin at which a window starts.
func (b block) place(w window) int { return (w.first - b.windows[0].first) / b.size }

func (l *line) blocks() (blocks []block) {
	for rest := l.windows; len(rest) > 0; {
		count := 1
		for ; count < len(rest); count++ {
			if offset := rest[count].first - rest[0].first; offset%l.size != 0 || offset/l.size+l.bins > mostBins {
				break
			}
		}
		blocks, rest = append(blocks, block{l.shape, rest[:count]}), rest[count:]
	}
	return blocks
}

// screen measures each window of the lines.
func (s *search) screen(ctx context.Context, lines []*line, labels *labellings) (chance, error) {
	var blocks []block
	for _, l := range lines {
		blocks = append(blocks, l.blocks()...)
	}
	screeners := make([]*screener, s.threads.Count())
	err := s.threads.Try(len(blocks), func(worker, i int) error {
		if screeners[worker] == nil {
			screeners[worker] = newScreener(s, labels)
		}
		screeners[worker].screen(blocks[i])
		return ctx.Err()
	})
	all := make(chance, shuffles)
	for _, r := range screeners {
		for i := 0; r != nil && i < shuffles; i++ {
			all[i] = max(all[i], r.greatest[i])
		}
	}
	return all, err
}

// screener is one thread's memory.
type screener struct {
	*search
	labels                                   *labellings
	bins, sums, whitening, scratch, whitened dense.Matrix
	// traces has Pillai's trace of a window under each labelling.
	traces   []float64
	greatest chance
}

func newScreener(s *search, labels *labellings) *screener {
	const side = 16
	return &screener{
		search: s, labels: labels, bins: dense.New(mostBins, s.features.Cols), sums: dense.New(mostBins, labels.codes.Cols),
		whitening: dense.New(side, side), scratch: dense.New(1, side), whitened: dense.New(side, labels.codes.Cols),
		traces: make([]float64, labels.count), greatest: make(chance, shuffles),
	}
}

func (r *screener) screen(b block) {
	count := b.place(b.windows[len(b.windows)-1]) + b.bins
	bins, sums := r.bins.Block(0, 0, count, r.bins.Cols), r.sums.Block(0, 0, count, r.sums.Cols)
	r.bin(bins, b.windows[0].first, b.size)
	simd.Product(sums, bins, r.labels.codes, simd.AB, simd.Set)
	outcomes := len(r.labels.kept)
	explained := make([]float64, len(b.windows)*outcomes)
	for i := range b.windows {
		w := &b.windows[i]
		w.explained = explained[i*outcomes:][:outcomes]
		own := sums.Block(b.place(*w), 0, b.bins, sums.Cols)
		if r.trace(bins.Block(b.place(*w), 0, b.bins, bins.Cols), own) {
			r.compare(w)
		}
		for bin := range own.Rows {
			for column := 0; column < own.Cols; column += r.labels.count {
				w.difference += own.Row(bin)[column] * own.Row(bin)[column]
			}
		}
	}
}

// trace sets the traces from a window's bins, and their products with the codes. It reports whether the bins vary.
func (r *screener) trace(bins, sums dense.Matrix) bool {
	const ridge = 1e-8 // of the variance: what tells clean spectra apart can be that small
	side := bins.Rows
	whitening, whitened := r.whitening.Block(0, 0, side, side), r.whitened.Block(0, 0, side, sums.Cols)
	simd.Product(whitening, bins, bins, simd.ABt, simd.Set)
	variance := 0.0
	for i := range side {
		variance += whitening.Row(i)[i]
	}
	for i := range side {
		whitening.Row(i)[i] += ridge * variance
	}
	dense.Cholesky(1, whitening)
	dense.InvertSmallUpper(whitening, r.scratch)
	simd.Product(whitened, whitening, sums, simd.AtB, simd.Set)
	clear(r.traces)
	for contrast := range r.labels.contrasts {
		dense.AddColumnSquares(r.traces, whitened.Block(0, contrast*len(r.traces), side, len(r.traces)))
	}
	return floats.Sum(r.traces) > 0 && unitScale(variance) > 0
}

// compare measures a window against its shuffles.
func (r *screener) compare(w *window) {
	outcomes, most := len(w.explained), float64(r.labels.contrasts)
	shuffled := r.traces[outcomes:]
	byChance := floats.Sum(shuffled) / shuffles
	for i, kept := range r.labels.kept {
		w.explained[i] = (r.traces[i] - byChance) / max(most*kept-byChance, most/100)
	}
	// The fourth root of such a sum of squares is nearly normal, whatever its degrees of freedom. The true labels
	// count in its mean and deviation like any shuffle, which keeps the test exact.
	r.traces[outcomes-1] = r.traces[0]
	roots, sum, squares := r.traces[outcomes-1:], 0.0, 0.0
	for i, trace := range roots {
		roots[i] = math.Sqrt(math.Sqrt(trace))
		sum += roots[i]
		squares += roots[i] * roots[i]
	}
	const leastVariance = 1e-9 // where all labellings are alike, rounding must not stand out
	mean := sum / float64(len(roots))
	scale := unitScale(max(squares/float64(len(roots))-mean*mean, leastVariance))
	w.standing = (roots[0] - mean) * scale
	for i, root := range roots[1:] {
		if standing := (root - mean) * scale; standing > r.greatest[i] {
			r.greatest[i] = standing
		}
	}
}
