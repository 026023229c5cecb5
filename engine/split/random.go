package split

import "math/rand/v2"

// purpose keeps apart the random streams that one seed gives.
type purpose uint64

const (
	forHoldOut purpose = iota + 1
	forFolds
	forInnerFolds
	forPermutation
)

func stream(seed uint64, p purpose, index int) *rand.Rand {
	// Scrambled, so that neighbouring seeds and indices start from unrelated states.
	high := splitMix(splitMix(seed) + uint64(p))
	return rand.New(rand.NewPCG(high, splitMix(high+uint64(index))))
}

func splitMix(x uint64) uint64 {
	x += 0x9e3779b97f4a7c15
	x = (x ^ x>>30) * 0xbf58476d1ce4e5b9
	x = (x ^ x>>27) * 0x94d049bb133111eb
	return x ^ x>>31
}

func shuffle[T any](rng *rand.Rand, x []T) {
	rng.Shuffle(len(x), func(i, j int) { x[i], x[j] = x[j], x[i] })
}
