package bands_test

import (
	"bytes"
	"fmt"
	"math"
	"math/rand/v2"
	"reflect"
	"slices"
	"strconv"
	"testing"

	"github.com/lvqgpu/lvqgpu/engine"
	"github.com/lvqgpu/lvqgpu/engine/data"
	. "github.com/lvqgpu/lvqgpu/engine/internal/enginetest"
	"github.com/lvqgpu/lvqgpu/engine/study"
	"github.com/lvqgpu/lvqgpu/internal/dataset"
	"github.com/lvqgpu/lvqgpu/internal/testenv"
)

var (
	onCPU = engine.Options{Device: "cpu"}
	quick = engine.Config{Model: "glvq", Epochs: engine.Zero, Preprocess: "zscore"}
)

// peak is higher in class 1 by so many deviations of its own height.
type peak struct{ at, width, effect float64 }

// spectra has many peaks that vary from sample to sample, on a varying baseline. Only the planted ones tell.
func spectra(samples, features int, seed uint64, planted ...peak) *data.Dataset {
	rng := rand.New(rand.NewPCG(seed, 0))
	peaks := slices.Clone(planted)
	for range 25 {
		peaks = append(peaks, peak{rng.Float64() * float64(features), 1 + 5*rng.Float64(), 0})
	}
	x := dataset.NewMatrix[float64](samples, features)
	d := &data.Dataset{X: x}
	for j := range features {
		d.Axis = append(d.Axis, 1000+float64(j))
	}
	for i, row := range x {
		d.Labels = append(d.Labels, strconv.Itoa(i%2))
		baseline := 3 + 0.3*rng.NormFloat64()
		for j := range row {
			row[j] = baseline + 0.3*rng.NormFloat64()
		}
		for _, p := range peaks {
			height := 5 + rng.NormFloat64() + p.effect*float64(i%2)
			for j := max(int(p.at-5*p.width), 0); j < min(int(p.at+5*p.width)+1, features); j++ {
				row[j] += height * math.Exp(-math.Pow((float64(j)-p.at)/p.width, 2)/2)
			}
		}
	}
	return d
}

func inBrief(bands []engine.Band) (text string) {
	for _, b := range bands {
		text += fmt.Sprintf("%d-%d (alone %.2f, again %.1f, p %.3f) ", b.First, b.Last, b.Alone, b.Recurrence, b.P)
	}
	return text
}

func seeds(short, full uint64) uint64 {
	if testing.Short() {
		return short
	}
	return full
}

// Another peak may happen to cover a planted one, whose flank then tells more than its top. So a few may be missed.
func TestPlantedPeaksAreTheFirstBands(t *testing.T) {
	peaks, missed := 0, 0
	for _, planted := range [][]peak{
		{{200, 1, 2.5}, {640, 2, -2.5}, {1100, 3, 2.5}},
		{{150, 0.5, 6}, {600, 25, 8}, {1000, 4, -2}},
		{{500, 2, 3}, {560, 2, 3}, {620, 2, 3}},
	} {
		for seed := range seeds(2, 10) {
			m := Must(engine.Fit(t.Context(), spectra(100, 1300, seed, planted...), quick, onCPU))
			for _, p := range planted {
				found := slices.IndexFunc(m.Bands[:3], func(b engine.Band) bool {
					return b.From-p.width <= 1000+p.at && 1000+p.at <= b.To+p.width && b.To-b.From < 16+8*p.width
				})
				peaks++
				if found < 0 || !m.Bands[found].Supported || m.Bands[found].Recurrence < 0.8 ||
					(m.Bands[found].Higher == "1") != (p.effect > 0) {
					missed++
					t.Logf("seed %d: %v is not among %s", seed, p, inBrief(m.Bands[:4]))
				}
			}
		}
	}
	if 30*missed > peaks {
		t.Errorf("%d of %d peaks were missed", missed, peaks)
	}
}

func TestATableGetsSingleFeatures(t *testing.T) {
	const samples, features = 400, 30
	rng, x := rand.New(rand.NewPCG(1, 0)), dataset.NewMatrix[float64](samples, features)
	d := &data.Dataset{X: x}
	for j := range features {
		d.Features = append(d.Features, fmt.Sprint("marker ", j))
	}
	for i, row := range x {
		for j := range row[1:] { // the first is constant
			row[1+j] = rng.NormFloat64() * float64(1+j)
		}
		d.Labels = append(d.Labels, "healthy")
		if i%4 == 0 {
			d.Labels[i] = "ill"
			row[7] += 2 * 7
			row[8] -= 8
		}
	}
	bands := Must(engine.Fit(t.Context(), d, quick, onCPU)).Bands
	// Classes that are d deviations apart are told with a balanced accuracy of Φ(d/2).
	for i, want := range []engine.Band{
		{Feature: "marker 7", Higher: "ill", Effect: 2, Alone: 0.841},
		{Feature: "marker 8", Higher: "healthy", Effect: 1, Alone: 0.691},
	} {
		b := bands[i]
		if b.Feature != want.Feature || b.Higher != want.Higher || math.Abs(b.Effect-want.Effect) > 0.25 ||
			math.Abs(b.Alone-want.Alone) > 0.05 || !b.Supported || b.From != b.To {
			t.Errorf("got %+v, want about %+v", b, want)
		}
	}
	if bands[2].Supported {
		t.Errorf("noise is supported: %+v", bands[2])
	}
}

func TestChanceIsNotSupported(t *testing.T) {
	for _, replicates := range []int{1, 3} {
		supported, models := 0, seeds(20, 100)
		for seed := range models {
			specimens := spectra(30, 200, seed)
			rows := slices.Sorted(slices.Values(slices.Repeat(Span(0, 30), replicates)))
			d := dataset.Subset(specimens, rows)
			for _, row := range rows {
				d.Groups = append(d.Groups, strconv.Itoa(row))
			}
			if Must(engine.Fit(t.Context(), d, quick, engine.Options{Device: "cpu", Seed: seed})).Bands[0].Supported {
				supported++
			}
		}
		t.Logf("%d replicates: %d of %d models have a supported band", replicates, supported, models)
		if 20*supported > int(models) {
			t.Fail()
		}
	}
}

func TestBandsAreSavedAndDoNotDependOnThreads(t *testing.T) {
	d := data.Spectra(60, 500, 3, 1)
	one := Must(engine.Fit(t.Context(), d, quick, engine.Options{Device: "cpu", Threads: 1}))
	three := Must(engine.Fit(t.Context(), d, quick, engine.Options{Device: "cpu", Threads: 3}))
	loaded := Must(engine.Decode(Encoded(one)))
	if len(one.Bands) == 0 || !bytes.Equal(Encoded(one), Encoded(three)) || !reflect.DeepEqual(loaded.Bands, one.Bands) {
		t.Errorf("got %+v, %+v and %+v", one.Bands, three.Bands, loaded.Bands)
	}
	off := quick
	off.Calibrate = "off"
	if bands := Must(engine.Fit(t.Context(), d, off, onCPU)).Bands; bands != nil {
		t.Errorf("without held-out rows there are %+v", bands)
	}
}

func TestNoBandReachesOverAGapInTheAxis(t *testing.T) {
	d := spectra(80, 400, 1, peak{200, 6, 3})
	for j := 200; j < 400; j++ {
		d.Axis[j] += 100
	}
	for _, b := range Must(engine.Fit(t.Context(), d, quick, onCPU)).Bands {
		if b.First < 200 && b.Last >= 200 {
			t.Errorf("got %+v", b)
		}
	}
}

func TestTheMayonnaisesFirstBandClassifiesAlone(t *testing.T) {
	d := Must(data.Read(testenv.Shared(t, "data/mayonnaise_nir.csv"), data.Options{}))
	for _, c := range []engine.Config{{}, {Model: "gmlvq"}} {
		b := Must(engine.Fit(t.Context(), d, c, onCPU)).Bands[0]
		cropped := engine.Config{Model: "auto", Preprocess: fmt.Sprintf("crop:%g:%g", b.From, b.To)}
		r := Must(study.Run(t.Context(), d, study.Spec{Settings: []engine.Config{cropped}, Folds: 5}, onCPU))
		accuracy := r.Configs[0].TestAccuracy.Mean
		t.Logf("%+v: %.3f from the raw band", b, accuracy)
		if 10*(b.Last-b.First+1) > len(d.Axis) || b.Alone < 0.9 || !b.Supported || accuracy < 0.9 {
			t.Fail()
		}
	}
}
