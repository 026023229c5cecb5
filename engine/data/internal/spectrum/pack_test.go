package spectrum

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"
)

func TestPackingLosesOnlyWhatTheTableWould(t *testing.T) {
	const points = 1000
	random := rand.New(rand.NewPCG(1, 2))
	series := func(at func(i int) float64) []float64 {
		values := make([]float64, points)
		for i := range values {
			values[i] = at(i)
		}
		return values
	}
	calibration := func(i int) float64 { return math.Sqrt(float64(i)) }
	counts := series(func(int) float64 { return float64(random.IntN(1 << 24)) })
	fractions := series(func(int) float64 { return random.Float64() })
	tiny := series(func(int) float64 { return 1e-42 * random.Float64() })
	shifted := series(calibration)
	shifted[1] += 0.1
	few, many := &Packer{Files: 10}, &Packer{Files: 1e5}
	for k, c := range []struct {
		packer        *Packer
		given         Spectrum
		bytesPerPoint int
		tolerance     float64
	}{
		{few, Spectrum{X: series(calibration), Y: counts}, 12, 0},
		{few, Spectrum{X: series(calibration), Y: fractions}, 8, 0}, // its axis is held already
		{few, Spectrum{X: shifted, Y: counts}, 12, 0},
		{many, Spectrum{X: series(calibration), Y: fractions, Calibration: calibration}, 4, 1e-7},
		{many, Spectrum{Y: tiny}, 8, 0},
	} {
		s := c.given
		bytes := c.packer.Pack(&s)
		back := s.unpack(&Spectrum{})
		isNear := func(a, b float64) bool { return math.Abs(a-b) <= c.tolerance*b }
		isSame := slices.Equal(back.X, c.given.X) && slices.EqualFunc(back.Y, c.given.Y, isNear)
		if bytes/points != c.bytesPerPoint || !isSame {
			t.Errorf("case %d takes %d bytes, or has changed", k, bytes)
		}
	}
}
