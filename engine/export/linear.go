package export

import (
	"math"
	"math/rand/v2"

	"github.com/lvqgpu/lvqgpu/engine/export/internal/onnx"
	"github.com/lvqgpu/lvqgpu/engine/prep"
)

// tap is an entry of a row of a sparse matrix.
type tap struct {
	feature int
	weight  float64
}

// linear applies a stage that is a product with a constant matrix, as weighted sums of gathered columns.
func linear(x onnx.Value, s prep.Stage) (onnx.Value, error) {
	taps, err := measure(s)
	if err != nil {
		return x, err
	}
	width := 1
	for _, row := range taps {
		width = max(width, len(row))
	}
	// So many taps at a time take no more memory than x does.
	atATime := min(width, s.In.Count/s.Out.Count)
	var total onnx.Value
	for first := 0; first < width; first += atATime {
		features, weights := make([]int, len(taps)*atATime), make([]float64, len(taps)*atATime)
		for i, row := range taps {
			for k := 0; k < atATime && first+k < len(row); k++ {
				features[i*atATime+k], weights[i*atATime+k] = row[first+k].feature, row[first+k].weight
			}
		}
		part := x.Take(1, x.Ints(features, len(taps), atATime)).Mul(x.Doubles(weights, len(taps), atATime)).Sum(2).Drop(2)
		if first > 0 {
			part = total.Add(part)
		}
		total = part
	}
	return total, nil
}

// measure finds a stage's matrix by running the stage, so that its mathematics stays in package prep.
// The matrices are banded, so one probe can serve many columns if they are far enough apart.
func measure(s prep.Stage) ([][]tap, error) {
	stage, err := prep.New([]prep.Step{s.Step}, s.In)
	if err != nil {
		return nil, err
	}
	rng := rand.New(rand.NewPCG(1, 1))
	trial, want := make([]float64, s.In.Count), make([]float64, s.Out.Count)
	for j := range trial {
		trial[j] = 1 + rng.Float64()
	}
	if err := stage.Apply(want, trial); err != nil {
		return nil, err
	}
	for spacing := 1; ; spacing = min(2*spacing, s.In.Count) {
		taps, err := probe(stage, spacing)
		if err != nil || spacing == s.In.Count || reproduces(taps, trial, want) {
			return taps, err
		}
	}
}

// probe runs the stage on combs of ones. If a result depends on one tooth alone, it is that tooth's
// weight, and a second comb whose teeth are numbered tells which tooth it was.
func probe(stage *prep.Pipeline, spacing int) ([][]tap, error) {
	in, out := stage.In().Count, stage.Out().Count
	taps, comb, weights, numbered := make([][]tap, out), make([]float64, in), make([]float64, out), make([]float64, out)
	for offset := range spacing {
		teeth := (in - offset + spacing - 1) / spacing
		clear(comb)
		for tooth := range teeth {
			comb[offset+tooth*spacing] = 1
		}
		if err := stage.Apply(weights, comb); err != nil {
			return nil, err
		}
		for tooth := range teeth {
			comb[offset+tooth*spacing] = float64(tooth)
		}
		if err := stage.Apply(numbered, comb); err != nil {
			return nil, err
		}
		for i, weight := range weights {
			if weight != 0 {
				tooth := min(max(math.Round(numbered[i]/weight), 0), float64(teeth-1))
				taps[i] = append(taps[i], tap{offset + int(tooth)*spacing, weight})
			}
		}
	}
	return taps, nil
}

func reproduces(taps [][]tap, x, want []float64) bool {
	for i, row := range taps {
		var sum, magnitude float64
		for _, t := range row {
			sum, magnitude = sum+t.weight*x[t.feature], magnitude+math.Abs(t.weight*x[t.feature])
		}
		if math.Abs(sum-want[i]) > 1e-12*magnitude {
			return false
		}
	}
	return true
}
