package screen

import (
	"math"
	"math/rand/v2"
	"testing"

	"github.com/lvqgpu/lvqgpu/engine/internal/source"
	"github.com/lvqgpu/lvqgpu/internal/dataset"
)

func TestMassSpectraAreToldByTheirAxisAndTheirPeaks(t *testing.T) {
	even := func(from, to float64) func(float64) float64 {
		return func(u float64) float64 { return from + u*(to-from) }
	}
	flight := func(u float64) float64 { return (45 + 60*u) * (45 + 60*u) }
	fromWavenumbers := func(u float64) float64 { return 1e7 / (10000 - 6000*u) }
	peaks := func(u float64) float64 { return 2 - u + 20*math.Pow(math.Cos(20*u), 2000) }
	dips := func(u float64) float64 { return 30 - peaks(u) }
	negative := func(u float64) float64 { return peaks(u) - 1.5 }
	bands := func(u float64) float64 { return 2 + math.Sin(9*u) }
	mz, raman := dataset.StatedUnits("m/z", ""), dataset.StatedUnits("Raman shift", "")
	for name, c := range map[string]struct {
		points      int
		axis, shape func(u float64) float64
		units       dataset.Units
		want        bool
	}{
		"m/z":                    {2000, even(100, 900), peaks, mz, true},
		"time of flight":         {2000, flight, peaks, dataset.Units{}, true},
		"resampled":              {9000, even(2000, 20000), peaks, dataset.Units{}, true},
		"another unit":           {2000, flight, peaks, raman, false},
		"Raman without its unit": {9000, even(100, 3500), peaks, dataset.Units{}, false},
		"wavelengths":            {2000, fromWavenumbers, peaks, dataset.Units{}, false},
		"near infrared":          {9000, even(4000, 12000), bands, dataset.Units{}, false},
		"transmittance":          {9000, even(400, 7800), dips, dataset.Units{}, false},
		"processed":              {2000, flight, negative, mz, false},
		"few points":             {900, flight, peaks, mz, false},
	} {
		rng, x := rand.New(rand.NewPCG(1, 2)), dataset.NewMatrix[float64](12, c.points)
		d := &dataset.Dataset{X: x, Axis: make([]float64, c.points), Units: c.units}
		for _, row := range x {
			gain := 1 + rng.Float64()
			for j := range row {
				u := float64(j) / float64(c.points)
				d.Axis[j], row[j] = c.axis(u), gain*c.shape(u)+0.01*rng.Float64()
			}
		}
		s, err := Summarise(t.Context(), source.Raw(d).Samples, 1)
		if got := s.MassSpectra(d, source.Every(len(x))); got != c.want || err != nil {
			t.Errorf("%s: got %v, %v", name, got, err)
		}
	}
}
