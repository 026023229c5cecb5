package scores

import (
	"fmt"
	"math"

	"gonum.org/v1/gonum/floats"

	"github.com/lvqgpu/lvqgpu/engine/report/internal/figure"
	"github.com/lvqgpu/lvqgpu/internal/phrase"
)

// enoughShuffles is the fewest that can give a p below 0.05.
const enoughShuffles = 20

// tooFewShuffles reports whether a permutation test's p would be large whatever the data.
func (v *Study) tooFewShuffles() bool {
	return v.Permutation != nil && len(v.Permutation.Null) < enoughShuffles
}

// shufflesAsGood counts the permutations that reached the score of the true labels.
func (v *Study) shufflesAsGood() int {
	return int(math.Round(float64(v.Permutation.P)*float64(1+len(v.Permutation.Null)))) - 1
}

func (v *Study) permutationFact() Fact {
	if v.tooFewShuffles() {
		return Fact{"Shuffles that did as well", fmt.Sprintf("%d of %d", v.shufflesAsGood(), len(v.Permutation.Null))}
	}
	return Fact{"Permutation p", figure.Rounded(float64(v.Permutation.P))}
}

func (v *Study) permutationWords() string {
	shuffles, asGood, p := len(v.Permutation.Null), v.shufflesAsGood(), figure.Rounded(float64(v.Permutation.P))
	text := fmt.Sprintf("The whole study was repeated on %s of the labels, ", phrase.Count(shuffles, "random shuffle"))
	if asGood > 0 {
		text += fmt.Sprintf("and %d reached the true labels' %s (p = %s).", asGood, v.criterion(), p)
	} else {
		text += fmt.Sprintf("and none reached the true labels' %s (p = %s, the least that this number allows).",
			v.criterion(), p)
	}
	if v.tooFewShuffles() {
		text += fmt.Sprintf(" A p below 0.05 takes at least %d shuffles, and one below 0.01 takes 100.", enoughShuffles)
	}
	return text
}

func (v *Study) permutationFigures() []figure.Figure {
	const bins = 40
	if v.Permutation == nil {
		return nil
	}
	counts, centres := make(figure.Numbers, bins), figure.Steps(0.5, bins)
	floats.Scale(1.0/bins, centres)
	for _, score := range v.Permutation.Null {
		if score >= 0 {
			counts[min(int(score*bins), bins-1)]++
		}
	}
	observed := float64(v.Permutation.Observed)
	return []figure.Figure{{
		Name: "permutations", Title: "Permutation test", Width: figure.Narrow, Height: 190,
		Caption: v.permutationWords(),
		X:       figure.Axis{Title: "Test " + v.criterion(), Range: []float64{0, 1.02}},
		Y:       figure.Axis{Title: "Permutations", Whole: true},
		Series: []figure.Series{{
			Kind: figure.Bars, Name: "shuffled labels", InLegend: true, Style: figure.Style{Colour: figure.Grey},
			Size: 0.9 / bins, X: centres, Y: counts,
		}, {
			Kind: figure.Line, Name: "true labels", InLegend: true, Style: figure.Nth(1),
			Size: 1.5, X: figure.Numbers{observed, observed}, Y: figure.Numbers{0, floats.Max(counts)},
		}},
	}}
}
