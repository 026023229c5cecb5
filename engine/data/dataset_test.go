package data

import (
	"errors"
	"runtime"
	"slices"
	"testing"
)

func TestExamples(t *testing.T) {
	want := map[string]string{"wbc": "683 9 [444 239]", "pima": "768 8 [500 268]",
		"segmentation": "2310 19 [330 330 330 330 330 330 330]", "spectra": "100 3696 [50 50]"}
	for _, e := range Examples() {
		d := must(Read("example:"+e.Name, Options{}))
		same(t, e.Name, census(d), want[e.Name])
		refused(t, errors.New(d.Summary), e.Credit)
	}
	expect(t, "example:iris", Options{}, "!wbc, pima")
}

func TestSpectraDependOnTheSeedAlone(t *testing.T) {
	want := valuesOf(Spectra(7, 500, 3, 1))
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(5))
	same(t, "other cores", valuesOf(Spectra(7, 500, 3, 1)), want)
	if slices.Equal(valuesOf(Spectra(7, 500, 3, 2))[0], want[0]) || slices.Equal(want[0], want[3]) || slices.Min(want[0]) <= 0 {
		t.Error("spectra must be positive, and differ by seed and by sample")
	}
}
