package data

import (
	"fmt"
	"math"
	"math/rand/v2"
	"strconv"

	"github.com/lvqgpu/lvqgpu/engine/data/internal/spectrum"
	"github.com/lvqgpu/lvqgpu/engine/data/internal/table"
	"github.com/lvqgpu/lvqgpu/internal/parallel"

	"github.com/lvqgpu/lvqgpu/internal/dataset"
)

const syntheticLabel = "class"

// Spectra makes synthetic mass spectra on an m/z axis from 1000 to 10000: Gaussian peaks with
// log-normal heights on a decaying baseline, a few of which differ by class. Sample i has class
// i mod classes. The same arguments give the same values on any number of cores.
func Spectra(samples, features, classes int, seed uint64) *Dataset {
	samples, features, classes = max(samples, 0), max(features, 1), max(classes, 1)
	s := newSpectrometer(features, classes, seed)
	d := &Dataset{
		Axis: make([]float64, features), Labels: make([]string, samples), LabelName: syntheticLabel,
		Source: "synthetic spectra", Units: spectrum.MassSpectrum,
		Summary: fmt.Sprintf("%d × %d mass spectra of %d classes, seed %d; synthetic, not measured data",
			samples, features, classes, seed),
	}
	for j := range d.Axis {
		d.Axis[j] = math.Round((1000+9000*s.position(j))*1e4) / 1e4
	}
	for i := range d.Labels {
		d.Labels[i] = strconv.Itoa(i % classes)
	}
	if samples*features > table.Large {
		d.X = synthesise[float32](s, samples)
	} else {
		d.X = synthesise[float64](s, samples)
	}
	return d
}

type peak struct {
	start     int
	shape     []float64
	logHeight []float64 // by class
}

type spectrometer struct {
	baseline []float64
	peaks    []peak
	seed     uint64
}

func (s *spectrometer) position(j int) float64 {
	return float64(j) / float64(max(len(s.baseline)-1, 1))
}

func newSpectrometer(features, classes int, seed uint64) *spectrometer {
	const (
		peaks       = 120
		reach       = 7.5 // in widths; beyond it a peak is below 1e-12
		markerShare = 0.15
	)
	rng := rand.New(rand.NewPCG(seed, 0))
	s := &spectrometer{baseline: make([]float64, features), peaks: make([]peak, peaks), seed: seed}
	for j := range s.baseline {
		s.baseline[j] = 0.3 * math.Exp(-3*s.position(j))
	}
	for k := range s.peaks {
		p := &s.peaks[k]
		centre, width, height := rng.Float64(), 5e-4+2.5e-3*rng.Float64(), 0.7*rng.NormFloat64()
		p.start = max(0, int((centre-reach*width)*float64(features-1)))
		for j := p.start; j < features && s.position(j) < centre+reach*width; j++ {
			z := (s.position(j) - centre) / width
			p.shape = append(p.shape, math.Exp(-z*z/2))
		}
		p.logHeight = make([]float64, classes)
		for c := range p.logHeight {
			p.logHeight[c] = height
			if rng.Float64() < markerShare {
				p.logHeight[c] += 0.45 * rng.NormFloat64()
			}
		}
	}
	return s
}

// measure draws sample i from a random stream of its own.
func (s *spectrometer) measure(dst []float64, i int) {
	source := rand.NewPCG(s.seed, uint64(i+1)*0x9e3779b97f4a7c15)
	for j, level := range s.baseline {
		dst[j] = level + 0.05*0x1p-53*float64(int64(source.Uint64()>>11))
	}
	rng := rand.New(source)
	for _, p := range s.peaks {
		height := math.Exp(p.logHeight[i%len(p.logHeight)] + 0.4*rng.NormFloat64())
		for j, v := range p.shape {
			dst[p.start+j] += height * v
		}
	}
}

func synthesise[T float32 | float64](s *spectrometer, samples int) Matrix[T] {
	m := dataset.NewMatrix[T](samples, len(s.baseline))
	var threads parallel.Threads
	const rowsAtOnce = 16
	rows := dataset.NewMatrix[float64](threads.Count(), len(s.baseline))
	threads.Blocks(samples, rowsAtOnce, func(worker, from, to int) {
		row := rows[worker]
		for i := from; i < to; i++ {
			s.measure(row, i)
			for j, v := range row {
				m[i][j] = T(v)
			}
		}
	})
	return m
}
