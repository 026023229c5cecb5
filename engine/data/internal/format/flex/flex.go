// Package flex reads the spectra of Bruker's flex series of MALDI-TOF instruments. A spectrum is two files: fid has
// the counts as 32-bit integers and nothing else, and acqu beside it has the settings and the calibration.
package flex

import (
	"cmp"
	"encoding/binary"
	"errors"
	"path/filepath"
	"slices"
	"sort"

	"github.com/lvqgpu/lvqgpu/engine/data/internal/format"
	"github.com/lvqgpu/lvqgpu/engine/data/internal/option"
	"github.com/lvqgpu/lvqgpu/engine/data/internal/scans"
	"github.com/lvqgpu/lvqgpu/engine/data/internal/seq"
	"github.com/lvqgpu/lvqgpu/engine/data/internal/spectrum"
)

// FileName is that of every spectrum's counts.
const FileName = "fid"

// Format is known by the file's name, as its content may be anything.
var Format = format.Format{Name: "Bruker flex", Matches: matches, Spectra: read}

func matches(f *format.File) bool { return filepath.Base(f.Name) == FileName }

func read(f *format.File, _ option.Options) ([]*spectrum.Spectrum, []string, error) {
	settings, path, err := readSettings(filepath.Dir(f.Name))
	if err != nil {
		return nil, nil, err
	}
	f.Beside = []string{path}
	c, notes, err := settings.calibration()
	if err != nil {
		return nil, nil, err
	}
	counts, err := readCounts(f, settings)
	if err != nil {
		return nil, nil, err
	}
	if slices.Min(counts) < 0 { // as in Bruker's own export
		notes = append(notes, "negative counts set to 0")
		for i, count := range counts {
			counts[i] = max(count, 0)
		}
	}
	s, err := calibrate(counts, c)
	if err != nil {
		return nil, nil, err
	}
	if polarity, ok := map[string]string{"0": scans.Negative, "1": scans.Positive}[settings["POLARI"]]; ok {
		s.Conditions = map[string]string{scans.Polarity: polarity}
	}
	return f.Only(s, notes...)
}

func readCounts(f *format.File, settings settings) ([]float64, error) {
	stated, err := settings.numbers("TD")
	if err != nil {
		return nil, err
	}
	if stated[0] < 1 || stated[0] > 1<<40 {
		return nil, errors.New("its acqu gives no number of points in TD")
	}
	element := format.Int32
	if settings["BYTORDA"] == "1" {
		element.Order = binary.BigEndian
	}
	b, err := f.Binary()
	if err != nil {
		return nil, err
	}
	return b.Numbers(0, int64(stated[0]), element)
}

// calibrate gives the counts their masses. Those that were taken before any ion started have none.
func calibrate(counts []float64, c *calibration) (*spectrum.Spectrum, error) {
	early := sort.Search(len(counts), func(i int) bool { return c.flightTime(i) >= 0 })
	s := &spectrum.Spectrum{Y: counts[early:], Mode: spectrum.Curve, Units: spectrum.MassSpectrum}
	s.Calibration = func(i int) float64 { return c.mass(early + i) }
	s.X = make([]float64, len(s.Y))
	for i := range s.X {
		s.X[i] = s.Calibration(i)
	}
	switch {
	case len(s.X) == 0 || !seq.AllFinite(s.X):
		return nil, errors.New("the calibration in its acqu gives no masses")
	case !slices.IsSorted(s.X): // the correction of HPC starts and ends with a jump, which may pass a neighbour
		order := seq.From(0, len(s.X))
		slices.SortStableFunc(order, func(a, b int) int { return cmp.Compare(s.X[a], s.X[b]) })
		s.X, s.Y, s.Calibration = seq.Pick(s.X, order), seq.Pick(s.Y, order), nil
	}
	return s, nil
}
