package split

import (
	"cmp"
	"math/rand/v2"
	"slices"
)

// randomFolds deals the groups into folds. Where groups mix classes, no quick method is sure to
// keep every class out of a single fold, so it deals again, a bounded number of times, if one isn't.
func (s *Samples) randomFolds(rng *rand.Rand, folds int) []Split {
	const attempts = 50
	var best *deal
	for i := 0; i < attempts && (best == nil || best.stranded > 0); i++ {
		d := s.newDeal(rng, folds)
		if s.grouped() {
			d.refine(rng)
		}
		if best == nil || d.stranded < best.stranded {
			best = d
		}
	}
	return s.cutAll(best.foldOf, folds)
}

// deal is an assignment of groups to folds.
type deal struct {
	*Samples
	foldOf []int
	// rows counts by fold, and held by fold and class.
	rows []int
	held [][]int
	// stranded counts the classes that have several groups, yet lie wholly in one fold.
	stranded int
}

// newDeal puts each group, roughly the largest first, in the fold that has least of its classes.
func (s *Samples) newDeal(rng *rand.Rand, folds int) *deal {
	d := &deal{Samples: s, foldOf: make([]int, len(s.groups)), rows: make([]int, folds), held: make([][]int, folds)}
	for f := range d.held {
		d.held[f] = make([]int, len(s.classRows))
	}
	// Sizes are blurred so that repeats differ. Single rows go last and class by class, which
	// keeps both the folds' sizes and their class counts within one where there are no groups.
	rank := make([]int, len(s.groups))
	for i, g := range s.groups {
		rank[i] = g.shares[0].class
		if len(g.rows) > 1 {
			rank[i] = -len(g.rows) * (100 + rng.IntN(100))
		}
	}
	order := rng.Perm(len(s.groups))
	slices.SortStableFunc(order, func(a, b int) int { return cmp.Compare(rank[a], rank[b]) })
	candidates := rng.Perm(folds)
	for _, g := range order {
		emptiest := slices.MinFunc(candidates, func(a, b int) int {
			return cmp.Or(cmp.Compare(d.crowding(g, a), d.crowding(g, b)), d.rows[a]-d.rows[b])
		})
		d.change(g, emptiest, +1)
	}
	return d
}

// crowding says how much of the classes of group g the fold holds already.
func (d *deal) crowding(g, fold int) float64 {
	sum := 0.0
	for _, sh := range d.groups[g].shares {
		sum += float64(sh.rows*d.held[fold][sh.class]) / float64(d.classRows[sh.class])
	}
	return sum
}

// change adds group g to a fold (sign +1) or takes it out (-1). It returns the change of the
// imbalance, Σ held² / classRows over folds and classes, which is least where all folds are alike.
func (d *deal) change(g, fold, sign int) (imbalance float64) {
	d.foldOf[g] = fold
	d.rows[fold] += sign * len(d.groups[g].rows)
	for _, sh := range d.groups[g].shares {
		before := d.held[fold][sh.class]
		after := before + sign*sh.rows
		d.held[fold][sh.class] = after
		imbalance += float64(after*after-before*before) / float64(d.classRows[sh.class])
		if d.classGroups[sh.class] > 1 && max(before, after) == d.classRows[sh.class] {
			d.stranded += sign
		}
	}
	return imbalance
}

func (d *deal) move(g, fold int) (imbalance float64) {
	imbalance = d.change(g, d.foldOf[g], -1)
	return imbalance + d.change(g, fold, +1)
}

// refine tries random moves and swaps of groups, and keeps those that improve the deal.
func (d *deal) refine(rng *rand.Rand) {
	const triesPerGroup, fewestTries, rounding = 40, 2000, 1e-9
	for range max(fewestTries, triesPerGroup*len(d.groups)) {
		a, b := rng.IntN(len(d.groups)), rng.IntN(len(d.groups))
		from, to := d.foldOf[a], d.foldOf[b]
		if from == to {
			continue
		}
		stranded := d.stranded
		imbalance := d.move(a, to)
		if d.rows[from] == 0 || rng.IntN(2) == 0 {
			imbalance += d.move(b, from)
		}
		if d.stranded > stranded || d.stranded == stranded && imbalance > -rounding {
			d.move(a, from)
			d.move(b, to)
		}
	}
}
