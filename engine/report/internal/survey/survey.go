// Package survey sums a dataset's rows up by class, before or after some steps, in memory that doesn't grow with them.
package survey

import (
	"context"
	"math"
	"slices"

	"github.com/lvqgpu/lvqgpu/engine/internal/screen"
	"github.com/lvqgpu/lvqgpu/engine/internal/source"
	"github.com/lvqgpu/lvqgpu/engine/internal/space"
	"github.com/lvqgpu/lvqgpu/engine/prep"
	"github.com/lvqgpu/lvqgpu/internal/dataset"
	"github.com/lvqgpu/lvqgpu/internal/parallel"
)

// MostFitted is the most rows that steps are fitted to.
const MostFitted = 512

// allThreads is the zero Threads.
const allThreads = parallel.Threads(0)

// Group is the rows of a class, or those without one.
type Group struct {
	Name string
	Rows []int
}

// Groups gives the classes in their order, and then the unlabelled rows, as a group without a name.
func Groups(d *dataset.Dataset) []Group {
	names, classOf := d.Classes()
	groups := make([]Group, len(names)+1)
	for class, name := range names {
		groups[class].Name = name
	}
	samples, _ := d.X.Dims()
	for row := range samples {
		class := len(names)
		if classOf != nil && classOf[row] >= 0 {
			class = classOf[row]
		}
		groups[class].Rows = append(groups[class].Rows, row)
	}
	return slices.DeleteFunc(groups, func(g Group) bool { return g.Rows == nil })
}

// DefaultSteps gives those that the model auto would take whatever else it chose, which for most data is none.
func DefaultSteps(ctx context.Context, d *dataset.Dataset) (string, error) {
	raw := source.Raw(d)
	summary, err := screen.Summarise(ctx, raw.Samples, allThreads)
	if err != nil || !summary.MassSpectra(d, source.Every(raw.Count)) {
		return "none", err
	}
	return screen.MassSpectrumSteps(raw.Features), nil
}

// Through gives the samples after some steps, which are fitted to a sample of the given rows. As in a model, missing
// values are filled in first.
func Through(ctx context.Context, raw source.Prepared, steps []prep.Step, rows []int) (source.Prepared, error) {
	rows = source.Evenly(rows, MostFitted)
	if !steps[0].Fills() {
		steps = slices.Concat(screen.Filling(raw.Samples, rows), steps)
	}
	sieve := screen.NewSieve(raw.Count, allThreads)
	sieve.Kept = rows
	if err := sieve.Process(ctx, raw, steps, space.Geometry{}); err != nil {
		return raw, err
	}
	if sieve.Kept == nil {
		return raw, sieve.Refusals[0]
	}
	return raw.Fit(steps, sieve.Kept)
}

// Moments has an entry for each column, of its finite values. Where there are too few for one, that is NaN.
type Moments struct{ Count, Mean, SD, Least, Most []float64 }

func newMoments(columns int) Moments {
	all := func(v float64) []float64 { return slices.Repeat([]float64{v}, columns) }
	return Moments{all(0), all(0), all(0), all(math.Inf(1)), all(math.Inf(-1))}
}

// Refusals has, by row, why it could not be read.
type Refusals map[int]error

// MomentsOf reads the rows on all threads. It leaves out those that can't be read, and adds them to the refusals.
func MomentsOf(ctx context.Context, samples source.Samples, rows []int, refusals Refusals) (Moments, error) {
	const valuesAtATime, columnsAtATime = 1 << 20, 1024
	n := samples.Features
	m := newMoments(n)
	height := max(min(valuesAtATime/n, len(rows)), 1)
	block, failures := dataset.NewMatrix[float64](height, n), make([]error, height)
	for some := range slices.Chunk(rows, height) {
		err := allThreads.Try(len(some), func(_, i int) error {
			failures[i] = samples.Read(block[i], some[i])
			return ctx.Err()
		})
		if err != nil {
			return m, err
		}
		var sound [][]float64
		for i, row := range some {
			if failures[i] != nil {
				refusals[row] = failures[i]
			} else {
				sound = append(sound, block[i])
			}
		}
		allThreads.Blocks(n, columnsAtATime, func(_, from, to int) { m.add(sound, from, to) })
	}
	m.finish()
	return m, nil
}

// add takes some columns of the rows, by Welford's method. Until finish, SD has the sum of squared deviations.
func (m Moments) add(rows [][]float64, from, to int) {
	for _, row := range rows {
		for j := from; j < to; j++ {
			if v := row[j]; v-v == 0 {
				m.Count[j]++
				step := v - m.Mean[j]
				m.Mean[j] += step / m.Count[j]
				m.SD[j] += step * (v - m.Mean[j])
				m.Least[j], m.Most[j] = min(m.Least[j], v), max(m.Most[j], v)
			}
		}
	}
}

func (m Moments) finish() {
	for j, count := range m.Count {
		m.SD[j] = math.Sqrt(m.SD[j] / (count - 1))
		if count == 0 {
			m.Mean[j], m.SD[j], m.Least[j], m.Most[j] = math.NaN(), math.NaN(), math.NaN(), math.NaN()
		}
	}
}

// Pooled gives the moments of the rows of all parts together.
func Pooled(parts []Moments) Moments {
	m := newMoments(len(parts[0].Count))
	for _, part := range parts {
		for j, count := range part.Count {
			if count == 0 {
				continue
			}
			step, before := part.Mean[j]-m.Mean[j], m.Count[j]
			m.Count[j] += count
			m.Mean[j] += step * count / m.Count[j]
			m.SD[j] += step * step * before * count / m.Count[j]
			if count > 1 {
				m.SD[j] += part.SD[j] * part.SD[j] * (count - 1)
			}
			m.Least[j], m.Most[j] = min(m.Least[j], part.Least[j]), max(m.Most[j], part.Most[j])
		}
	}
	m.finish()
	return m
}
