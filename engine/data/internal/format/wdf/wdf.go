// Package wdf reads the Raman spectra and maps of Renishaw's WiRE. A file is a chain of named blocks. The first
// gives the sizes, DATA has the values of all spectra, and XLST their axis.
package wdf

import (
	"errors"
	"fmt"
	"slices"

	"github.com/lvqgpu/lvqgpu/engine/data/internal/format"
	"github.com/lvqgpu/lvqgpu/engine/data/internal/option"
	"github.com/lvqgpu/lvqgpu/engine/data/internal/spectrum"
	"github.com/lvqgpu/lvqgpu/internal/dataset"
)

// Format is known by the name and the version of its first block.
var Format = format.Format{
	Name: "Renishaw WDF", Matches: matches, Spectra: read, Extensions: []string{"wdf"}, Original: true,
}

func matches(f *format.File) bool { return f.StartsWith("WDF1\x01") }

type header struct {
	_                 [60]byte
	Points            uint32
	Planned, Measured uint64
	_                 uint32
	// Rows are those of the detector, of which a spectrum has one.
	Rows uint32
	_    [64]byte
	Unit uint32
}

// blockHead starts each block, and counts towards its Size.
type blockHead struct {
	Name [4]byte
	_    uint32
	Size int64
}

// listHead stands before the positions.
type listHead struct{ _, Unit uint32 }

const blockHeadBytes, listHeadBytes = 16, 8

// body is where a block's content lies.
type body struct{ offset, size int64 }

var units = map[uint32]string{
	1: "Raman shift (cm-1)", 3: "nm", 4: "eV", 5: "µm", 6: "counts", 7: "counts", 17: "intensity", 18: "intensity",
}

func read(f *format.File, _ option.Options) (all []*spectrum.Spectrum, notes []string, err error) {
	b, err := f.Binary()
	if err != nil {
		return nil, nil, err
	}
	var h header
	if err := b.Decode(0, &h); err != nil {
		return nil, nil, err
	}
	values, list, err := findBlocks(b)
	if err != nil {
		return nil, nil, err
	}
	if err := h.check(values, list); err != nil {
		return nil, nil, err
	}
	var axis listHead
	if err := b.Decode(list.offset, &axis); err != nil {
		return nil, nil, err
	}
	points := int64(h.Points)
	x, err := b.Numbers(list.offset+listHeadBytes, points, format.Float32)
	if err != nil {
		return nil, nil, err
	}
	stated := dataset.StatedUnits(units[axis.Unit], units[h.Unit])
	for i := range int64(h.Measured) {
		y, err := b.Numbers(values.offset+4*points*i, points, format.Float32)
		if err != nil {
			return nil, nil, err
		}
		s := &spectrum.Spectrum{X: slices.Clone(x), Y: y, Mode: spectrum.Curve, Units: stated}
		if err := f.Keep(s); err != nil {
			return nil, nil, err
		}
		all = append(all, s)
	}
	if h.Measured < h.Planned {
		notes = []string{fmt.Sprintf("the measurement was stopped after %d of %d spectra", h.Measured, h.Planned)}
	}
	return f.Number(all), notes, nil
}

func (h header) check(values, list body) error {
	bytes := 4 * int64(h.Points)
	switch {
	case h.Rows > 1:
		return format.NotRead("a WDF file of the detector's images")
	case h.Points == 0 || h.Measured == 0:
		return errors.New("the WDF file holds no spectrum")
	case list.size < listHeadBytes+bytes:
		return errors.New("the file is cut short or damaged: it lacks its axis")
	case uint64(values.size/bytes) < h.Measured:
		return fmt.Errorf("the file is cut short or damaged: it has %d of its %d spectra", values.size/bytes, h.Measured)
	}
	return nil
}

// findBlocks follows the chain to the end of the file, and gives the values and the list of positions.
func findBlocks(b *format.Binary) (values, list body, err error) {
	for offset := int64(0); offset < b.Size; {
		var head blockHead
		if err := b.Decode(offset, &head); err != nil {
			return values, list, err
		}
		if head.Size < blockHeadBytes { // padding
			break
		}
		if err := b.Holds(offset, head.Size); err != nil {
			return values, list, err
		}
		switch found := (body{offset + blockHeadBytes, head.Size - blockHeadBytes}); string(head.Name[:]) {
		case "DATA":
			values = found
		case "XLST":
			list = found
		}
		offset += head.Size
	}
	return values, list, nil
}
