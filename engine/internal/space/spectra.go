package space

import (
	"errors"
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/lvqgpu/lvqgpu/engine/prep"
	"github.com/lvqgpu/lvqgpu/graph"
	"github.com/lvqgpu/lvqgpu/graph/program"
)

// Spectra gives the source as a divergence needs it: not negative, and on the simplex if it is asked.
func Spectra(source Source, geometry Geometry) Source {
	return Source{source.Features, func(dst []float64, sample int) error {
		if err := source.Row(dst, sample); err != nil {
			return err
		}
		for j, v := range dst {
			if v < 0 {
				return &prep.RowError{Row: sample, Err: fmt.Errorf(
					"feature %d is negative, which a divergence can't take: use --preprocess clip+tic, or --distance euclidean", j+1)}
			}
		}
		sum := floats.Sum(dst)
		if !(sum > 0) {
			return &prep.RowError{Row: sample, Err: errors.New("the spectrum is all zero, so it has no divergence from another: remove it")}
		}
		if geometry == Simplex {
			floats.Scale(1/sum, dst)
		}
		return nil
	}}
}

func (s *Space) fillWithSpectra(samples []int, fitted int) error {
	source, n := Spectra(s.source, s.Geometry), s.source.Features
	if s.Geometry == Positive {
		mean, _, err := Moments(s.threads, source, samples[:fitted])
		if err != nil {
			return err
		}
		s.Gain = 1 / floats.Sum(mean)
	}
	s.Table = program.NewTable(len(samples), n, s.Float64)
	err := s.threads.Try((len(samples)+rowsAtATime-1)/rowsAtATime, func(_, block int) error {
		row := make([]float64, n)
		for i := block * rowsAtATime; i < min((block+1)*rowsAtATime, len(samples)); i++ {
			if err := source.Row(row, samples[i]); err != nil {
				return err
			}
			floats.Scale(s.Gain, row)
			s.Table.SetRow(i, row)
		}
		return nil
	})
	if err != nil || s.Float64 || s.Geometry != Simplex {
		return err
	}
	s.Reference, err = referenceOf(source, Evenly(samples[:fitted], 32))
	return err
}

// referenceOf gives the samples' mean, if their typical divergence from it is too small for float32 to
// resolve well.
func referenceOf(source Source, samples []int) ([]float64, error) {
	const resolvable = 0.01
	mean, _, err := Moments(1, source, samples)
	if err != nil {
		return nil, err
	}
	row, divergences := make([]float64, len(mean)), make([]float64, len(samples))
	for i, sample := range samples {
		if err := source.Row(row, sample); err != nil {
			return nil, err
		}
		divergences[i] = math.Log(floats.Dot(row, row)*floats.Dot(mean, mean))/2 - math.Log(floats.Dot(row, mean))
	}
	slices.Sort(divergences)
	// Beside an entry near 0, a departure is no longer small.
	if divergences[len(samples)/2] > resolvable || floats.Min(mean) < 100*graph.Floor(len(mean)) {
		return nil, nil
	}
	return mean, nil
}
