// Package spc reads the SPC files of Thermo's (once Galactic's) GRAMS, which many instruments write too. After its
// header, a file has a subfile for each spectrum. They share an even or a listed axis, or each has its own.
package spc

import (
	"errors"
	"fmt"
	"math"
	"math/bits"
	"slices"
	"strings"

	"github.com/lvqgpu/lvqgpu/engine/data/internal/array"
	"github.com/lvqgpu/lvqgpu/engine/data/internal/format"
	"github.com/lvqgpu/lvqgpu/engine/data/internal/option"
	"github.com/lvqgpu/lvqgpu/engine/data/internal/seq"
	"github.com/lvqgpu/lvqgpu/engine/data/internal/spectrum"
)

// Format has no signature, so it comes after those that have.
var Format = format.Format{
	Name: "Thermo SPC", Matches: matches, Spectra: read, Extensions: []string{"spc"}, Original: true,
}

// matches goes by the version, in a header that has NULs where text has none.
func matches(f *format.File) bool {
	start := f.Head[:min(len(f.Head), oldBytes)]
	return strings.Contains(start, "\x00\x00\x00\x00") && start[1] >= newVersion && start[1] <= oldVersion
}

type reader struct {
	header
	file *format.Binary
	// offset is that of the next thing to read, and axis the one that all subfiles share, if it is listed.
	offset int64
	axis   []float64
}

func read(f *format.File, _ option.Options) (all []*spectrum.Spectrum, notes []string, err error) {
	r := &reader{}
	r.file, err = f.Binary()
	if err != nil {
		return nil, nil, err
	}
	r.header, r.offset, err = readHeader(r.file)
	if err != nil {
		return nil, nil, err
	}
	count := max(int64(r.Subfiles), 1)
	var directory []directoryEntry
	if r.has(ownAxes) && r.Points != 0 && r.has(several) {
		directory, err = format.List[directoryEntry](r.file, int64(r.Points), count)
	} else if r.has(listedAxis) && !r.has(ownAxes) {
		r.axis, err = r.next(r.Points, format.Float32)
	}
	if err != nil {
		return nil, nil, err
	}
	units := r.units()
	for i := range count {
		if directory != nil {
			r.offset = int64(directory[i].Offset)
		}
		s, err := r.subfile(units.IsMassSpectrum())
		if err == nil {
			s.Units = units
			err = f.Keep(s)
		}
		if err != nil {
			return nil, nil, fmt.Errorf("spectrum %d: %w", i+1, err)
		}
		all = append(all, s)
	}
	if !slices.ContainsFunc(all, func(s *spectrum.Spectrum) bool { return s.Points() > 0 }) {
		return nil, nil, errors.New("the SPC file has no points")
	}
	return f.Number(all), nil, nil
}

func (r *reader) next(count uint32, e array.Element) ([]float64, error) {
	numbers, err := r.file.Numbers(r.offset, int64(count), e)
	r.offset += int64(count) * int64(e.Size)
	return numbers, err
}

func (r *reader) subfile(isMassSpectrum bool) (s *spectrum.Spectrum, err error) {
	var own subfileHeader
	if err := r.file.Decode(r.offset, &own); err != nil {
		return nil, err
	}
	r.offset += subfileBytes
	s = &spectrum.Spectrum{X: slices.Clone(r.axis)}
	points := r.Points
	if r.has(ownAxes) {
		if own.Points > 0 || r.has(several) { // a lone subfile may leave its count to the file's header
			points = own.Points
		}
		s.X, err = r.next(points, format.Float32)
		if err != nil {
			return nil, err
		}
	}
	exponent := r.Exponent
	if r.has(several) && exponent != floating {
		exponent = own.Exponent
	}
	s.Y, err = r.values(points, exponent)
	switch {
	case err != nil:
		return nil, err
	case s.X == nil:
		return spectrum.Even(r.First, r.Last, s.Y)
	case isMassSpectrum && r.has(ownAxes) && !isProfile(s.X):
		s.Mode = spectrum.Peaks
	}
	return s, nil
}

// isProfile reports whether masses lie in order, and closer together than peaks do. The format has no mark for that.
func isProfile(masses []float64) bool {
	const widestStep = 0.5
	near := 0
	for i := 1; i < len(masses); i++ {
		if math.Abs(masses[i]-masses[i-1]) < widestStep {
			near++
		}
	}
	return 2*near > len(masses) && seq.IsOrdered(masses) || len(masses) > 1000
}

func (h header) integers() array.Element {
	if h.has(shortValues) {
		return format.Int16
	}
	return format.Int32
}

// values reads floats, or fractions in fixed point that are scaled by a power of two.
func (r *reader) values(count uint32, exponent int8) ([]float64, error) {
	if exponent == floating {
		return r.next(count, format.Float32)
	}
	e := r.integers()
	values, err := r.next(count, e)
	for i, v := range values {
		if r.Version == oldVersion && e.Size == 4 { // its high word comes first
			v = float64(int32(bits.RotateLeft32(uint32(int32(v)), 16)))
		}
		values[i] = math.Ldexp(v, int(exponent)-8*e.Size)
	}
	return values, err
}
