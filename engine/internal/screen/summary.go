package screen

import (
	"context"
	"math"
	"slices"

	"github.com/lvqgpu/lvqgpu/engine/internal/source"
	"github.com/lvqgpu/lvqgpu/internal/dataset"
	"github.com/lvqgpu/lvqgpu/internal/parallel"
)

// Summary has a few numbers about each row of a dataset, which answer questions about any training rows without
// reading them again. No row's numbers depend on another row, so test rows stay out of every answer.
// It is safe for concurrent use.
type Summary struct {
	features int
	rows     []rowSummary
	// sketches and probes have a row for each of rows. probes is nil where the features are too few for curves.
	sketches, probes dataset.Matrix[float64]
}

type rowSummary struct {
	// present counts the finite values, and negative those of them below 0.
	present, negative int
	infinite          bool
	// least and most are the extremes of the finite values.
	least, most float64
	// smoothness is the correlation of the values with their next neighbours.
	smoothness float64
	// top is how many standard deviations the highest value lies above the mean.
	top float64
}

// Summarise reads each row once. It takes a value that isn't finite as missing.
func Summarise(ctx context.Context, samples source.Samples, threads parallel.Threads) (*Summary, error) {
	s := &Summary{
		features: samples.Features,
		rows:     make([]rowSummary, samples.Count),
		sketches: dataset.NewMatrix[float64](samples.Count, min(samples.Features, sketchSize)),
	}
	if samples.Features >= fewestCurvePoints {
		s.probes = dataset.NewMatrix[float64](samples.Count, 2*probePairs)
	}
	signs := randomSigns(samples.Features)
	err := eachRow(ctx, samples, threads, func(row int, values []float64) {
		if s.probes != nil {
			probe(s.probes[row], values)
		}
		sketch(s.sketches[row], values, signs)
		s.rows[row] = summarise(values)
	})
	return s, err
}

// eachRow reads all rows, on several threads. do may change the values.
func eachRow(ctx context.Context, samples source.Samples, threads parallel.Threads, do func(int, []float64)) error {
	const valuesAtATime = 1 << 16
	block := max(valuesAtATime/max(samples.Features, 1), 1)
	buffers := dataset.NewMatrix[float64](threads.Count(), samples.Features)
	return threads.Try((samples.Count+block-1)/block, func(worker, piece int) error {
		for row := piece * block; row < min((piece+1)*block, samples.Count); row++ {
			if err := samples.Read(buffers[worker], row); err != nil {
				return err
			}
			do(row, buffers[worker])
		}
		return ctx.Err()
	})
}

func isMissing(v float64) bool { return v-v != 0 }

// summarise drops the missing values from its argument.
func summarise(values []float64) rowSummary {
	infinite := false
	if !source.Finite(values...) {
		infinite = slices.ContainsFunc(values, func(v float64) bool { return math.IsInf(v, 0) })
		values = slices.DeleteFunc(values, isMissing)
	}
	r := rowSummary{present: len(values), infinite: infinite, least: math.Inf(1), most: math.Inf(-1)}
	highest := 0
	for j, v := range values {
		if v < r.least {
			r.least = v
		}
		if v > r.most {
			r.most, highest = v, j
		}
		r.negative += int(math.Float64bits(v+0) >> 63) // adding 0 takes the sign off -0
	}
	if r.least < r.most && standardise(values) {
		r.smoothness = smoothness(values)
		r.top = values[highest] * math.Sqrt(float64(len(values)))
	}
	return r
}

// Flat reports whether a row has several features, and no two values that differ.
func (s *Summary) Flat(row int) bool { return s.features > 1 && s.rows[row].least >= s.rows[row].most }

// NotNegative reports whether 99% of the rows' values are 0 or more.
func (s *Summary) NotNegative(rows []int) bool {
	present, negative := 0, 0
	for _, row := range rows {
		present += s.rows[row].present
		negative += s.rows[row].negative
	}
	return 100*negative <= present
}

// quantile sorts the values, and gives the one that has this share of the others below it, rounding down.
func quantile(values []float64, share float64) float64 {
	if len(values) == 0 {
		return math.NaN()
	}
	slices.Sort(values)
	return values[int(share*float64(len(values)-1))]
}
