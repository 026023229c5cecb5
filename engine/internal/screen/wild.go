package screen

import (
	"math"
	"math/rand/v2"
	"slices"

	"github.com/lvqgpu/lvqgpu/engine/internal/source"
)

const (
	// sketchSize is the number of sums that stand for a row. With random signs they keep the rows' distances.
	sketchSize = 32
	// wildFactor is how many times as far from the others as is usual a wild row lies.
	wildFactor = 20
	// sampledRows is how many rows tell where the middle of all is, and how they vary.
	sampledRows = 21
)

func randomSigns(n int) []float64 {
	signs, rng := make([]float64, n), rand.New(rand.NewPCG(1, 1))
	for j := range signs {
		signs[j] = float64(2*rng.IntN(2) - 1)
	}
	return signs
}

// sketch deals the values out to the sums. A sum that lacks a value is missing itself. If that leaves too few of
// a long row's sums, each missing value counts as the one before it.
func sketch(sums, values, signs []float64) {
	deal := func(values []float64) {
		clear(sums)
		for first := 0; first < len(values); first += len(sums) {
			hand := values[first:min(first+len(sums), len(values))]
			sums, signs := sums[:len(hand)], signs[first:][:len(hand)]
			for k, v := range hand {
				sums[k] += signs[k] * v
			}
		}
	}
	deal(values)
	if len(values) > len(sums) && countMissing(sums) > len(sums)*3/4 {
		deal(bridged(values))
	}
}

func countMissing(values []float64) (count int) {
	for _, v := range values {
		if isMissing(v) {
			count++
		}
	}
	return count
}

// bridged gives a copy in which each missing value is the last one before it, or else the first of all.
func bridged(values []float64) []float64 {
	filled := slices.Clone(values)
	last := values[max(slices.IndexFunc(values, func(v float64) bool { return !isMissing(v) }), 0)]
	for j, v := range values {
		if !isMissing(v) {
			last = v
		}
		filled[j] = last
	}
	return filled
}

// Wild gives those of the rows that would ruin a fit, such as one in other units. They lie 20 times as far from the
// rows' middle as nine in ten do, and as half of their own class does. So a class that lies far off is not wild, and
// each keeps half its rows. classOf has an entry for each row of the dataset, or is nil.
func (s *Summary) Wild(rows, classOf []int) []int {
	if len(rows) < 4 {
		return nil
	}
	distances := s.distances(rows, s.middleOf(rows))
	usual := mostUsual(distances)
	var wild []int
	usualIn := map[int]float64{}
	for k, row := range rows {
		if usual == 0 || distances[k] <= wildFactor*usual {
			continue
		}
		if classOf != nil {
			class := classOf[row]
			if _, known := usualIn[class]; !known {
				usualIn[class] = medianOfClass(distances, rows, classOf, class)
			}
			if distances[k] <= wildFactor*usualIn[class] {
				continue
			}
		}
		wild = append(wild, row)
	}
	return wild
}

// mostUsual gives the greatest of some values, once a tenth are set aside. Of a few, up to three are.
func mostUsual(values []float64) float64 {
	unusual := min(max(len(values)/10, 3), (len(values)-1)/2)
	return slices.Sorted(slices.Values(values))[len(values)-1-unusual]
}

func medianOfClass(distances []float64, rows, classOf []int, class int) float64 {
	var own []float64
	for k, row := range rows {
		if classOf[row] == class {
			own = append(own, distances[k])
		}
	}
	return quantile(own, 0.5)
}

// middle has the median of each sum over some rows, and the inverse of its spread. That is 0 where it has none.
type middle struct{ median, weight [sketchSize]float64 }

func (s *Summary) middleOf(rows []int) *middle {
	m, sample := &middle{}, source.Evenly(rows, sampledRows)
	column := make([]float64, 0, len(sample))
	for k := range s.sketches[rows[0]] {
		column = column[:0]
		for _, row := range sample {
			if v := s.sketches[row][k]; !isMissing(v) {
				column = append(column, v)
			}
		}
		m.median[k] = quantile(column, 0.5)
		if tail := len(column) / 8; len(column) > 0 && column[tail] < column[len(column)-1-tail] {
			m.weight[k] = 1 / (column[len(column)-1-tail] - column[tail])
		}
	}
	return m
}

// distances gives each row's distance from a middle, in spreads. It averages the roots of the sums' departures, so
// that the long tail of one skewed feature counts for little, and a row that is off throughout in full.
func (s *Summary) distances(rows []int, m *middle) []float64 {
	distances := make([]float64, len(rows))
	for i, row := range rows {
		roots, count := 0.0, 0.0
		for k, v := range s.sketches[row] {
			if m.weight[k] > 0 && !isMissing(v) {
				roots += math.Sqrt(math.Abs(v-m.median[k]) * m.weight[k])
				count++
			}
		}
		mean := roots / max(count, 1)
		distances[i] = mean * mean
	}
	return distances
}
