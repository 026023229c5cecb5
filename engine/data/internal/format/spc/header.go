package spc

import (
	"cmp"
	"errors"
	"strings"

	"github.com/lvqgpu/lvqgpu/engine/data/internal/format"
	"github.com/lvqgpu/lvqgpu/internal/dataset"
)

// The versions, in a file's second byte.
const newVersion, bigEndianVersion, oldVersion = 'K', 'L', 'M'

// The sizes of headers.
const newBytes, oldBytes, subfileBytes = 512, 224, 32

// The flags in a file's first byte.
const (
	shortValues = 1 << 0
	several     = 1 << 2
	ownLabels   = 1 << 5
	ownAxes     = 1 << 6
	listedAxis  = 1 << 7
)

// floating is the exponent of values that are float32.
const floating = -128

type header struct {
	Flags, Version, _ uint8
	Exponent          int8
	// Points is the offset of the subfiles' directory, or 0, where each has an axis of its own.
	Points      uint32
	First, Last float64
	Subfiles    uint32
	Axis, Value uint8
	_           [188]byte
	Labels      [30]byte
	LogOffset   uint32
}

type oldHeader struct {
	Flags, Version      uint8
	Exponent            int16
	Points, First, Last float32
	Axis, Value         uint8
}

type subfileHeader struct {
	_        uint8
	Exponent int8
	_        [14]byte
	Points   uint32
	_        [12]byte
}

type directoryEntry struct{ Offset, _, _ uint32 }

func (h header) has(flag uint8) bool { return h.Flags&flag != 0 }

// readHeader gives the header in the new version's terms, and the offset of what follows it.
func readHeader(b *format.Binary) (h header, end int64, err error) {
	var old oldHeader
	if err := b.Decode(0, &old); err != nil {
		return h, 0, err
	}
	switch old.Version {
	case bigEndianVersion:
		return h, 0, format.NotRead("a big-endian SPC file")
	case oldVersion:
		h, err = old.renew(b.Size)
		return h, oldBytes, err
	}
	if err := b.Decode(0, &h); err != nil {
		return h, 0, err
	}
	return h, newBytes, b.Holds(int64(h.LogOffset), 0)
}

// renew counts the subfiles by the size of the file, as the old version doesn't state them.
func (old oldHeader) renew(size int64) (header, error) {
	h := header{
		Flags: old.Flags & (shortValues | several), Version: old.Version, Exponent: int8(old.Exponent),
		First: float64(old.First), Last: float64(old.Last), Axis: old.Axis, Value: old.Value,
	}
	if !(old.Points >= 1 && old.Points < 1<<31) || int16(h.Exponent) != old.Exponent {
		return h, errors.New("the file is damaged: its header has no number of points, or no scale")
	}
	h.Points = uint32(old.Points)
	if h.has(several) {
		each := subfileBytes + int64(h.Points)*int64(h.integers().Size)
		h.Subfiles = uint32((size - oldBytes + each - 1) / each)
	}
	return h, nil
}

var (
	axes = map[uint8]string{
		1: "cm-1", 2: "µm", 3: "nm", 4: "s", 5: "min", 6: "Hz", 9: "m/z", 10: "ppm", 13: "Raman shift (cm-1)", 14: "eV",
	}
	quantities = map[uint8]string{
		1: "interferogram", 2: "absorbance", 3: "Kubelka-Munk", 4: "counts", 10: "log(1/R)", 12: "intensity",
		13: "intensity", 128: "transmittance", 129: "reflectance", 131: "emission",
	}
)

// units go by the labels of a file that has its own, and otherwise by its codes.
func (h header) units() dataset.Units {
	var axis, quantity string
	if h.has(ownLabels) {
		axis, quantity, _ = strings.Cut(string(h.Labels[:]), "\x00")
		quantity, _, _ = strings.Cut(quantity, "\x00")
	}
	return dataset.StatedUnits(cmp.Or(axis, axes[h.Axis]), cmp.Or(quantity, quantities[h.Value]))
}
