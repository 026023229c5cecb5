package bands

import (
	"cmp"
	"slices"

	"gonum.org/v1/gonum/stat"

	"github.com/lvqgpu/lvqgpu/internal/dataset"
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

// isFlankOf reports whether the candidate lies near another, and is of the same peak. Either it is sure and unsure of
// the same samples, as where the peak's height varies, or no valley parts the two, as where noise covers it.
func (c *candidate) isFlankOf(other *candidate) bool {
	const alike = 0.6
	wider, narrower := other, c
	if c.line.width() > other.line.width() {
		wider, narrower = c, other
	}
	within := func(reach int) bool {
		span := narrower.span()
		return c.line.ordered && overlap(dataset.Span{span[0] - reach, span[1] + reach}, wider.span())
	}
	// Where all of a spectrum tells something, a long way without a valley means little.
	width, twentieth := wider.line.width(), c.line.windows[len(c.line.windows)-1].first/20
	return within(2*width) && stat.Correlation(c.margins, other.margins, nil) > alike ||
		within(min(6*width, twentieth)) && wider.reaches(narrower)
}

// reaches reports whether all windows of the candidate's shape, from its own to another's place, explain a good part
// of what the weaker of the two does.
func (c *candidate) reaches(other *candidate) bool {
	floor := min(c.explained[0], other.explained[0]) / 3
	there := other.first + (other.line.width()-c.line.width())/2
	return !slices.ContainsFunc(c.line.windows, func(w window) bool {
		return w.first >= min(c.first, there) && w.first <= max(c.first, there) && w.explained[0] < floor
	})
}
