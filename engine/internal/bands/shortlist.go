package bands

import (
	"cmp"
	"slices"

	"github.com/lvqgpu/lvqgpu/internal/dataset"
)

// candidate is a window that is tried on held-out rows.
type candidate struct {
	window
	line *line
	// placeInLine counts the better windows of its shape.
	placeInLine int
	// hill is the features of the neighbouring windows that explain nearly as much.
	hill dataset.Span
	p    float64

	// brier and accuracy are balanced over the classes. margins has how far each sample's own class was ahead, less
	// the mean of that in its class.
	brier, accuracy float64
	margins         []float64
}

func (c *candidate) span() dataset.Span { return dataset.Span{c.first, c.first + c.line.width()} }

func (c *candidate) supported() bool { return c.p <= level }

func overlap(a, b dataset.Span) bool { return a[0] < b[1] && b[0] < a[1] }

// shortlist gives the best windows of each line.
func shortlist(lines []*line, each int, of chance) (candidates []*candidate) {
	for _, l := range lines {
		for place, c := range l.tops(0, each) {
			c.placeInLine, c.p = place, of.p(c.standing)
			c.centre()
			candidates = append(candidates, c)
		}
	}
	return candidates
}

// centre moves the candidate to where the classes differ most, among the windows on its hill that do nearly as
// well. A peak whose height varies tells as much on its flanks as at its top, and people look for the top.
func (c *candidate) centre() {
	least := 0.8 * c.separation()
	for _, w := range c.line.windows {
		onHill := w.first >= c.hill[0] && w.first+c.line.width() <= c.hill[1]
		if onHill && w.separation() >= least && w.difference > c.difference {
			c.window = w
		}
	}
}

// tops gives the windows that explain most of one labelling, the best first. They don't overlap, and along an
// ordered line a dip by a third parts each from all better ones.
func (l *line) tops(labelling, count int) (tops []*candidate) {
	var all []*candidate
	for i, w := range l.windows {
		if first, last, isTop := l.hillAround(i, labelling); isTop && w.explained[labelling] > 0 {
			hill := dataset.Span{l.windows[first].first, l.windows[last].first + l.width()}
			all = append(all, &candidate{window: w, line: l, hill: hill})
		}
	}
	for len(all) > 0 && len(tops) < count {
		best := slices.MaxFunc(all, func(a, b *candidate) int {
			return cmp.Compare(a.explained[labelling], b.explained[labelling])
		})
		tops = append(tops, best)
		all = slices.DeleteFunc(all, func(c *candidate) bool { return overlap(c.span(), best.span()) })
	}
	return tops
}

// hillAround gives the run of windows that explain at least two thirds as much as one, if that is their top. Of
// equal ones the first is.
func (l *line) hillAround(top, labelling int) (first, last int, isTop bool) {
	height := func(i int) float64 { return l.windows[i].explained[labelling] }
	first, last = top, top
	// Both sides grow in step, so that a window on a slope is refused at once.
	for grew := l.ordered && height(top) > 0; grew; {
		left := first > 0 && height(first-1) >= height(top)*2/3
		right := last+1 < len(l.windows) && height(last+1) >= height(top)*2/3
		if left && height(first-1) >= height(top) || right && height(last+1) > height(top) {
			return first, last, false
		}
		if left {
			first--
		}
		if right {
			last++
		}
		grew = left || right
	}
	return first, last, true
}

// recurrence gives the share of the folds whose training rows have the candidate among so many tops of its line.
func (c *candidate) recurrence(among int) float64 {
	folds, found := len(c.explained)-1, 0
	for fold := range folds {
		if slices.ContainsFunc(c.line.tops(1+fold, among), c.meets) {
			found++
		}
	}
	return float64(found) / float64(folds)
}

// meets reports whether two candidates share features, or stand on the same hill.
func (c *candidate) meets(other *candidate) bool {
	return overlap(c.span(), other.span()) || overlap(c.span(), other.hill) && overlap(c.hill, other.span())
}
