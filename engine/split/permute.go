package split

// Permutation gives the rows' classes as the permutation numbered index shuffles them, for a
// permutation test. Groups of one class trade their labels whole, so replicates still agree, and
// each class keeps its number of such groups. Groups that mix classes trade among those of their
// size, and are shuffled within: trading alone would change nothing in a paired design.
func (s *Samples) Permutation(seed uint64, index int) []int {
	if s.isEmpty() {
		return nil
	}
	rng := stream(seed, forPermutation, index)
	// A pool holds groups that can trade. Pure groups count as size 0.
	var pools [][]*group
	poolOf := map[int]int{}
	for i := range s.groups {
		g, size := &s.groups[i], 0
		if len(g.shares) > 1 {
			size = len(g.rows)
		}
		if _, known := poolOf[size]; !known {
			poolOf[size] = len(pools)
			pools = append(pools, nil)
		}
		pools[poolOf[size]] = append(pools[poolOf[size]], g)
	}
	classes := make([]int, len(s.class))
	for _, pool := range pools {
		for to, from := range rng.Perm(len(pool)) {
			donor := pool[from].rows
			within := rng.Perm(len(donor))
			for i, row := range pool[to].rows {
				classes[row] = s.class[donor[within[i%len(donor)]]]
			}
		}
	}
	return classes
}
