// Package spa reads the spectra of Thermo's OMNIC. A table of keys points to a file's blocks, one of which
// describes the spectrum, and another has its values. The interferograms that may lie beside it are passed over.
package spa

import (
	"errors"
	"fmt"

	"github.com/lvqgpu/lvqgpu/engine/data/internal/format"
	"github.com/lvqgpu/lvqgpu/engine/data/internal/option"
	"github.com/lvqgpu/lvqgpu/engine/data/internal/spectrum"
	"github.com/lvqgpu/lvqgpu/internal/dataset"
)

// Format is known by the words that it starts with.
var Format = format.Format{
	Name: "Thermo SPA", Matches: matches, Spectra: read, Extensions: []string{"spa"}, Original: true,
}

func matches(f *format.File) bool { return f.StartsWith("Spectral Data File") }

// Where the number of keys stands, and their table.
const countAt, keysAt = 294, 304

type key struct {
	Kind, _      uint8
	Offset, Size uint32
	_            [6]byte
}

// Kinds of keys.
const end, ofDescription, ofValues, ofInterferogram, ofMapPoint = 0, 2, 3, 102, 148

type description struct {
	_              uint32
	Points         uint32
	Axis, _, _, _  uint8
	Value, _, _, _ uint8
	First, Last    float32
}

var (
	axes       = map[uint8]string{1: "cm-1", 3: "nm", 4: "µm", 32: "Raman shift (cm-1)"}
	quantities = map[uint8]string{
		11: "reflectance", 12: "log(1/R)", 15: "single beam", 16: "transmittance", 17: "absorbance",
		20: "Kubelka-Munk", 22: "interferogram", 26: "photoacoustic", 31: "intensity",
	}
)

func read(f *format.File, _ option.Options) ([]*spectrum.Spectrum, []string, error) {
	b, err := f.Binary()
	if err != nil {
		return nil, nil, err
	}
	keys, err := readKeys(b)
	if err != nil {
		return nil, nil, err
	}
	var d description
	if err := b.Decode(int64(keys[ofDescription].Offset), &d); err != nil {
		return nil, nil, err
	}
	values := keys[ofValues]
	if values.Size/4 != d.Points {
		return nil, nil, fmt.Errorf("the file is damaged: it states %d points, but has %d", d.Points, values.Size/4)
	}
	y, err := b.Numbers(int64(values.Offset), int64(d.Points), format.Float32)
	if err != nil {
		return nil, nil, err
	}
	s, err := spectrum.Even(float64(d.First), float64(d.Last), y)
	if err != nil {
		return nil, nil, err
	}
	s.Units = dataset.StatedUnits(axes[d.Axis], quantities[d.Value])
	if _, ok := keys[ofInterferogram]; ok {
		return f.Only(s, "the spectrum, not its interferograms")
	}
	return f.Only(s)
}

// readKeys gives the keys by their kind, with those of one spectrum among them.
func readKeys(b *format.Binary) (map[uint8]key, error) {
	var count uint16
	if err := b.Decode(countAt, &count); err != nil {
		return nil, err
	}
	listed, err := format.List[key](b, keysAt, int64(count))
	if err != nil {
		return nil, err
	}
	keys := map[uint8]key{}
	for _, k := range listed {
		if k.Kind == end {
			break
		}
		if _, repeats := keys[k.Kind]; repeats && k.Kind == ofValues || k.Kind == ofMapPoint {
			return nil, format.NotRead("an OMNIC group of spectra or map")
		}
		keys[k.Kind] = k
	}
	if keys[ofDescription].Kind == end || keys[ofValues].Kind == end {
		return nil, errors.New("the OMNIC file holds no single spectrum: it is damaged, or a map")
	}
	return keys, nil
}
