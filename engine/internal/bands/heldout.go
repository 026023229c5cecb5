package bands

import (
	"context"
	"math"

	"gonum.org/v1/gonum/floats"

	"github.com/lvqgpu/lvqgpu/cpu"
	"github.com/lvqgpu/lvqgpu/engine/internal/heldout"
	"github.com/lvqgpu/lvqgpu/engine/internal/source"
	"github.com/lvqgpu/lvqgpu/graph"
	"github.com/lvqgpu/lvqgpu/graph/program"
	"github.com/lvqgpu/lvqgpu/internal/dense"
)

// ridges go from spectra that are nearly free of noise to those that are little else.
var ridges = []float64{1e-6, 1e-4, 0.01, 1}

// answers is how a candidate does with one ridge: each sample's Brier score, and how far its own class is ahead.
type answers struct{ briers, margins []float64 }

// holdOut has each candidate classify the folds by the classes' means, with the ridge that suits it best. That is
// too little work to compile for a GPU.
func (s *search) holdOut(ctx context.Context, candidates []*candidate) error {
	samples, folds := len(s.classOf), len(s.folds)
	byBins, answered := map[int][]int{}, make([][]answers, len(candidates))
	for i, c := range candidates {
		byBins[c.line.bins] = append(byBins[c.line.bins], i)
		for range ridges {
			answered[i] = append(answered[i], answers{make([]float64, samples), make([]float64, samples)})
		}
	}
	var jobs []*program.Job
	for bins, members := range byBins {
		var sets []*program.Set
		for _, i := range members {
			set := heldout.Labelled(s.table(candidates[i]), samples, source.Every(samples), s.classOf)
			for range folds {
				sets = append(sets, set)
			}
		}
		means := graph.ClassMeans{Features: bins, Classes: len(s.model.Classes), Ridges: len(ridges)}
		jobs = append(jobs, program.Once(means.Program(), true, sets,
			func(run int) map[string][]float64 {
				return graph.MeansInputs(samples, s.folds[run%folds].Train, ridges, bins)
			},
			func(run int, scores [][]float64) error {
				for i, a := range answered[members[run/folds]] {
					s.record(a, s.folds[run%folds].Test, scores[i])
				}
				return nil
			}))
	}
	if err := (cpu.Backend{Threads: s.threads}).Run(ctx, jobs...); err != nil {
		return err
	}
	weights := s.balancingWeights()
	for i, c := range candidates {
		c.brier = math.Inf(1)
		for _, a := range answered[i] {
			if brier := floats.Dot(a.briers, weights); brier < c.brier {
				c.brier, c.margins = brier, a.margins
			}
		}
		if c.margins != nil {
			c.accuracy = accuracyOf(c.margins, weights)
			s.centreInClasses(c.margins)
		}
	}
	return nil
}

func accuracyOf(margins, weights []float64) (accuracy float64) {
	for sample, margin := range margins {
		if margin > 0 {
			accuracy += weights[sample]
		}
	}
	const digits = 1e9 // equal accuracies must not differ by rounding
	return math.Round(accuracy*digits) / digits
}

// centreInClasses takes their class's mean off some values, and gives the means. A class without samples has NaN.
func (s *search) centreInClasses(values []float64) (means []float64) {
	means, counts := make([]float64, len(s.model.Classes)), make([]float64, len(s.model.Classes))
	for sample, class := range s.classOf {
		means[class] += values[sample]
		counts[class]++
	}
	floats.Div(means, counts)
	for sample, class := range s.classOf {
		values[sample] -= means[class]
	}
	return means
}

// table gives a candidate's bins with a row for each sample, at a mean squared length of 1.
func (s *search) table(c *candidate) *program.Table {
	bins := dense.New(c.line.bins, s.features.Cols)
	s.bin(bins, c.first, c.line.size)
	floats.Scale(unitScale(floats.Dot(bins.Data, bins.Data)/float64(bins.Cols)), bins.Data)
	return program.TableOf(dense.Values(dense.Transpose(bins)), bins.Rows, true)
}

// record takes the scores of all samples, class after class, which are the logarithms of likelihoods.
func (s *search) record(a answers, heldOut []int, scores []float64) {
	shares := make([]float64, len(s.model.Classes))
	for _, sample := range heldOut {
		for class := range shares {
			shares[class] = scores[class*len(s.classOf)+sample]
		}
		ofOwn := shares[s.classOf[sample]]
		shares[s.classOf[sample]] = math.Inf(-1)
		ofOthers := floats.Max(shares)
		shares[s.classOf[sample]] = ofOwn
		a.margins[sample] = ofOwn - ofOthers
		best := max(ofOwn, ofOthers)
		for class, score := range shares {
			shares[class] = math.Exp(score - best)
		}
		sum := floats.Sum(shares)
		a.briers[sample] = floats.Dot(shares, shares)/(sum*sum) - 2*shares[s.classOf[sample]]/sum + 1
	}
}

// balancingWeights gives the held-out samples of each class the same weight in all, and sums to 1.
func (s *search) balancingWeights() []float64 {
	counts, weights := make([]float64, len(s.model.Classes)), make([]float64, len(s.classOf))
	for _, fold := range s.folds {
		for _, sample := range fold.Test {
			counts[s.classOf[sample]]++
			weights[sample] = 1
		}
	}
	for sample, class := range s.classOf {
		weights[sample] /= max(counts[class], 1)
	}
	floats.Scale(1/floats.Sum(weights), weights)
	return weights
}
