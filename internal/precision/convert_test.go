package precision

import (
	"math"
	"math/rand/v2"
	"testing"
)

func TestConvertGivesGosBitsAtEveryWidth(t *testing.T) {
	defer LimitVectors(64)
	for _, bytes := range []int{0, 16, 32, 64} {
		LimitVectors(bytes)
		testConvert[float32, float64](t)
		testConvert[float64, float32](t)
	}
}

func testConvert[D, S float32 | float64](t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 2))
	// Among them are ties, and what is too small or too large for a normal float32.
	special := []float64{
		0, math.Copysign(0, -1), 1 + 0x1p-24, 1 + 0x3p-24, 0x1p-140, 0x1p-150, 1e300, math.Inf(-1), math.NaN(),
	}
	const fence = 99
	for n := range 70 {
		src, dst := make([]S, n), make([]D, n+1)
		for i := range src {
			src[i] = S(rng.NormFloat64())
			if rng.IntN(2) == 0 {
				src[i] = S(special[rng.IntN(len(special))])
			}
		}
		dst[n] = fence
		Convert(dst, src)
		for i, v := range append(src, fence) {
			if math.Float64bits(float64(dst[i])) != math.Float64bits(float64(D(v))) {
				t.Fatalf("%d lanes: entry %d of %d is %v, want %v", lanes, i, n, dst[i], D(v))
			}
		}
	}
}
