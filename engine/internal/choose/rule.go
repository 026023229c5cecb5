package choose

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/lvqgpu/lvqgpu/engine/prep"
)

const (
	// A first round has held out at least heatRows, if two folds have them. With decisiveRows it leaves one finalist.
	heatRows, decisiveRows = 120, 300
	// On up to fewRows, a lead is often luck, and the plain recipe has the benefit of the doubt.
	fewRows = 200
	// rounding is the most by which equal accuracies may differ.
	rounding = 1e-9
)

func byBrier(a, b *candidate) int { return cmp.Compare(a.brier, b.brier) }

func bestOf(candidates []*candidate) *candidate { return slices.MinFunc(candidates, byBrier) }

// bestUntrained is one in the reserve view only if that makes fewer errors, and is clearly better.
func (c *contest) bestUntrained() *candidate {
	best := bestOf(c.untrained)
	if !c.hasReserve {
		return best
	}
	usual := bestOf(c.untrained[:len(c.untrained)-len(ridges)])
	if best.accuracy > usual.accuracy+rounding && usual.behind(best, 2) {
		return best
	}
	return usual
}

// behind reports whether another did better, by so many standard errors, on the rows that k has answered.
func (k *candidate) behind(other *candidate, errors float64) bool {
	worse, uncertainty := meanOf(floats.SubTo(make([]float64, len(k.briers)), k.briers, other.briers), k.weights)
	return math.IsInf(k.brier, 1) || worse > errors*uncertainty
}

// startOfTraining gives the untrained recipe that the trained ones follow, unless none could be clearly better.
func (c *contest) startOfTraining() (start recipe, worthIt bool) {
	if c.folds == nil {
		return recipe{}, false
	}
	best := c.bestUntrained()
	// Where means tell next to nothing, as when classes surround each other, their order tells nothing either.
	if best.brier > 0.9*c.priors.Brier() {
		return untrained(c.views[0], prep.DefaultRidge, c.classes), true
	}
	return best.recipe, best.brier > 1.5*best.uncertainty && best.accuracy < 0.999
}

// heat gives the number of folds in the first round.
func (c *contest) heat() int {
	if len(c.folds[0].Test) >= heatRows {
		return 1
	}
	return 2
}

// promote gives the best trained candidates of the first round, unless the untrained did clearly better there.
func (c *contest) promote() []*candidate {
	if c.trained == nil {
		return nil
	}
	most, best := 2, c.bestUntrained()
	if len(c.folds[0].Test) >= decisiveRows {
		most = 1
	}
	ranked := slices.SortedStableFunc(slices.Values(c.trained), byBrier)
	for _, k := range ranked[:min(most, len(ranked))] {
		if !k.behind(best, 1) && !k.behind(ranked[0], 1) {
			c.finalists = append(c.finalists, k)
		}
	}
	if c.plain != nil && !c.plain.behind(best, 2) {
		c.finalists = append(c.finalists, c.plain)
	}
	return c.finalists
}

// winner is the best untrained candidate, unless training beats that by more than luck is likely to.
func (c *contest) winner() (best *candidate, why string) {
	best = c.bestUntrained()
	if c.trained == nil {
		return best, "which leaves training nothing to gain"
	}
	why = "and training did not clearly do better"
	if c.finalists == nil {
		return best, why
	}
	if rival := bestOf(c.finalists); rival.brier+rival.uncertainty/2 < best.brier {
		best, why = rival, fmt.Sprintf("against %.1f%% untrained", 100*best.accuracy)
	}
	if slices.Contains(c.finalists, c.plain) && c.plain.accuracy > best.accuracy-rounding && !c.plain.behind(best, 2) {
		return c.plain, "as the plain recipe, which none clearly beat"
	}
	return best, why
}

func (c *contest) choice() Choice {
	if c.folds == nil {
		return c.choiceOf(plain(c.views[0]), "too few samples or groups, for so many classes, to compare settings on")
	}
	best, why := c.winner()
	choice, rows := c.choiceOf(best.recipe, ""), "held-out rows"
	choice.Candidates, choice.Accuracy = len(c.untrained)+len(c.trained), best.accuracy
	if c.plain != nil {
		choice.Candidates++
	}
	if len(c.Train) < c.allRows {
		rows += fmt.Sprintf(" of a sample of %d", len(c.Train))
	} else if slices.Contains(c.finalists, best) {
		choice.Trial = best.trial
	}
	choice.Why = fmt.Sprintf("of %d candidates on %s, it had %.1f%% right, %s",
		choice.Candidates, rows, 100*best.accuracy, why)
	return choice
}
