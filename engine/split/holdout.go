package split

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
)

// HoldOut gives stratified random splits that each test on the given fraction of the groups,
// rounded, and at least one. Every class keeps a training row. As far as that allows, every group
// is equally likely to be tested, however large it is or rare its class, and a class's count is
// its exact share rounded up or down. Without groups, all splits have the same sizes.
func (s *Samples) HoldOut(splits int, testFraction float64, seed uint64) ([]Split, error) {
	if splits < 1 {
		return nil, fmt.Errorf("the number of splits must be at least 1, not %d", splits)
	}
	if math.IsNaN(testFraction) || testFraction <= 0 || testFraction >= 1 {
		return nil, fmt.Errorf("the test fraction must lie between 0 and 1, such as 0.1, not %g", testFraction)
	}
	if err := s.admit(float64(splits)); err != nil {
		return nil, err
	}
	tested := max(1, int(math.Round(testFraction*float64(len(s.groups)))))
	strata := s.strata()
	switch {
	case !slices.ContainsFunc(s.groups, func(g group) bool { return g.canBeSpared(s.classGroups) }):
		return nil, errors.New("nothing can be held out for testing: " +
			"each sample or group holds all that there is of a class")
	case tested > len(s.groups)-len(strata):
		return nil, fmt.Errorf("a test fraction of %g takes %d of the %s, which leaves too few to train on every class",
			testFraction, tested, s.units())
	}
	out := make([]Split, splits)
	for i := range out {
		rng := stream(seed, forHoldOut, i)
		line := s.lineUp(rng, strata, tested)
		out[i] = s.cut(s.drawTest(rng, line, tested), testFold)
	}
	return out, nil
}

const testFold = 1

// canBeSpared says whether each class of g has another group, given the groups left to each class.
func (g group) canBeSpared(left []int) bool {
	return !slices.ContainsFunc(g.shares, func(sh share) bool { return left[sh.class] < 2 })
}

// strata lists the groups by their main class.
func (s *Samples) strata() [][]int {
	strata := make([][]int, len(s.classRows))
	for i, g := range s.groups {
		class := g.shares[0].class
		strata[class] = append(strata[class], i)
	}
	return slices.DeleteFunc(strata, func(stratum []int) bool { return stratum == nil })
}

// lineUp orders the groups so that like stands by like: by main class, then purity and size.
// Picks at even steps along that line are balanced in all three.
func (s *Samples) lineUp(rng *rand.Rand, strata [][]int, picks int) []int {
	line := make([]int, 0, len(s.groups))
	for _, members := range strata {
		line = append(line, members...)
		stratum := line[len(line)-len(members):]
		shuffle(rng, stratum)
		if !s.grouped() {
			continue
		}
		slices.SortStableFunc(stratum, func(i, j int) int {
			a, b := &s.groups[i], &s.groups[j]
			byPurity := a.shares[0].rows*len(b.rows) - b.shares[0].rows*len(a.rows)
			return cmp.Or(byPurity, len(a.rows)-len(b.rows))
		})
		// Groups that all differ would stand in one order, and give only a few distinct splits.
		for neighbours := range slices.Chunk(stratum, max(2, len(s.groups)/picks)) {
			shuffle(rng, neighbours)
		}
	}
	return line
}

// drawTest picks groups at even steps along the line from a random start (systematic sampling),
// and gives each group's fold.
func (s *Samples) drawTest(rng *rand.Rand, line []int, picks int) []int {
	foldOf, left := make([]int, len(line)), slices.Clone(s.classGroups)
	taken := 0
	take := func(g int) {
		if taken == picks || foldOf[g] == testFold || !s.groups[g].canBeSpared(left) {
			return
		}
		foldOf[g] = testFold
		taken++
		for _, sh := range s.groups[g].shares {
			left[sh.class]--
		}
	}
	start := rng.IntN(len(line))
	for i := range picks {
		take(line[(start+i*len(line))/picks])
	}
	if taken < picks { // some picks were the last of a class
		shuffle(rng, line)
		for _, g := range line {
			take(g)
		}
	}
	return foldOf
}
