package bands

import (
	"cmp"
	"slices"

	"gonum.org/v1/gonum/stat"
)

// rank picks at most so many candidates that don't repeat each other, by their Brier score, which is less noisy
// than their accuracy. It lists the supported ones first, and then by accuracy.
func rank(candidates []*candidate, most int) (ranked []*candidate) {
	candidates = slices.DeleteFunc(candidates, func(c *candidate) bool { return c.margins == nil })
	slices.SortStableFunc(candidates, byEvidence)
	candidates = without(candidates, (*candidate).isSlice)
	candidates = without(candidates, (*candidate).isSumOfParts)
	ranked = distinct(candidates)
	ranked = ranked[:min(len(ranked), most)]
	slices.SortStableFunc(ranked, func(a, b *candidate) int {
		return cmp.Or(bySupport(a, b), cmp.Compare(b.accuracy, a.accuracy))
	})
	return ranked
}

func without(all []*candidate, is func(c *candidate, among []*candidate) bool) []*candidate {
	return slices.DeleteFunc(slices.Clone(all), func(c *candidate) bool { return is(c, all) })
}

func bySupport(a, b *candidate) int {
	if a.supported() == b.supported() {
		return 0
	}
	return cmp.Compare(a.p, b.p)
}

func byEvidence(a, b *candidate) int {
	// Where hardly a sample is in doubt, the score no longer tells how far the classes lie apart.
	const negligible = 0.002
	byScore := cmp.Compare(max(a.brier, negligible), max(b.brier, negligible))
	return cmp.Or(bySupport(a, b), byScore, cmp.Compare(b.separation(), a.separation()))
}

// nearly is the share of a window's separation with which others can stand for it.
const nearly = 0.6

// isSlice reports whether the candidate is a small part of something broad, which a wider one shows as well.
func (c *candidate) isSlice(among []*candidate) bool {
	const broad = 4
	return c.hill[1]-c.hill[0] > broad*c.line.width() && slices.ContainsFunc(among, func(wider *candidate) bool {
		return wider.line.width() > c.line.width() && overlap(wider.span(), c.span()) && bySupport(wider, c) <= 0 &&
			wider.separation() >= nearly*c.separation()
	})
}

// isSumOfParts reports whether one narrower candidate in it, or a few distinct ones, tell nearly all that it does.
func (c *candidate) isSumOfParts(among []*candidate) bool {
	parts := slices.DeleteFunc(slices.Clone(among), func(part *candidate) bool {
		return part.line.width() >= c.line.width() || !overlap(part.span(), c.span()) || bySupport(part, c) > 0
	})
	sum := 0.0
	for _, part := range distinct(parts) {
		sum += part.separation()
	}
	return sum >= nearly*c.separation()
}

// distinct leaves out each candidate that repeats an earlier one that is kept.
func distinct(candidates []*candidate) (kept []*candidate) {
	for _, c := range candidates {
		if !slices.ContainsFunc(kept, c.meets) && !slices.ContainsFunc(kept, c.isFlankOf) {
			kept = append(kept, c)
		}
	}
	return kept
}

// isFlankOf reports whether the candidate lies beside another, and is sure and unsure of the same samples.
func (c *candidate) isFlankOf(other *candidate) bool {
	const alike = 0.6
	reach, span := 2*max(c.line.width(), other.line.width()), c.span()
	span[0], span[1] = span[0]-reach, span[1]+reach
	return c.line.ordered && overlap(span, other.span()) && stat.Correlation(c.margins, other.margins, nil) > alike
}
