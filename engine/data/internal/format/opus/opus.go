// Package opus reads the files of Bruker's infrared and Raman software. A file is a directory of blocks. Each block
// of values, such as the absorbance or an interferogram, has a block of parameters that gives its axis.
package opus

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"slices"
	"strconv"

	"gonum.org/v1/gonum/floats"

	"github.com/lvqgpu/lvqgpu/engine/data/internal/format"
	"github.com/lvqgpu/lvqgpu/engine/data/internal/option"
	"github.com/lvqgpu/lvqgpu/engine/data/internal/spectrum"
	"github.com/lvqgpu/lvqgpu/internal/dataset"
	"github.com/lvqgpu/lvqgpu/internal/usage"
)

// Format is known by its first four bytes.
var Format = format.Format{
	Name: "Bruker OPUS", Matches: matches, Spectra: read, Extensions: []string{format.Numbered, "opus"}, Original: true,
}

func matches(f *format.File) bool { return f.StartsWith("\x0a\x0a\xfe\xfe") }

func read(f *format.File, o option.Options) ([]*spectrum.Spectrum, []string, error) {
	b, err := f.Binary()
	if err != nil {
		return nil, nil, err
	}
	blocks, err := readDirectory(b)
	if err != nil {
		return nil, nil, err
	}
	chosen, note, err := choose(blocks, o.Sheet)
	if err != nil {
		return nil, nil, err
	}
	s, err := readSpectrum(b, chosen, blocks)
	if err != nil {
		return nil, nil, err
	}
	return f.Only(s, note)
}

// choose finds the block that was processed furthest, among those of the quantity that the user has named, if any.
func choose(blocks []block, sheet string) (chosen block, note string, err error) {
	wanted := dataset.StatedUnits("", sheet).Quantity
	candidates := slices.DeleteFunc(slices.Clone(blocks), func(b block) bool {
		return !b.holdsValues() || wanted != "" && dataset.StatedUnits("", b.content().name).Quantity != wanted
	})
	switch {
	case len(candidates) == 0 && wanted != "":
		return chosen, "", usage.Errorf("{sheet} %s: the file has no such block", wanted)
	case len(candidates) == 0:
		return chosen, "", errors.New("the OPUS file holds no spectrum")
	}
	chosen = slices.MaxFunc(candidates, func(a, b block) int { return slices.Compare(a.merits(), b.merits()) })
	switch {
	case chosen.form() == series:
		return chosen, "", format.NotRead("an OPUS file with a series of spectra (3D)")
	case chosen.form() == compact:
		return chosen, "", format.NotRead("an OPUS file in the compact form")
	case chosen.content().stage == unprocessed:
		return chosen, "", format.NotRead("an OPUS interferogram")
	}
	note = "the " + chosen.title() + " block"
	if slices.ContainsFunc(candidates, func(b block) bool { return b != chosen && b.isTwinOf(chosen) }) {
		note += ", as last processed"
	}
	return chosen, note, nil
}

// readSpectrum reads a block of values. Where several blocks of parameters are of its type, the greatest value tells
// which is its own.
func readSpectrum(b *format.Binary, values block, blocks []block) (*spectrum.Spectrum, error) {
	const mostTried = 3
	statuses := values.statuses(blocks)
	if len(statuses) == 0 {
		return nil, fmt.Errorf("the file is damaged: its %s block has no parameters", values.title())
	}
	var faults error
	for _, status := range slices.Backward(statuses[max(len(statuses)-mostTried, 0):]) {
		p, err := readParameters(b, status)
		if err != nil {
			return nil, err
		}
		s, err := p.read(b, values)
		if err == nil && (len(statuses) == 1 && status.Type == values.Type|statusType || p.fit(s.Y)) {
			return s, nil
		}
		faults = cmp.Or(faults, err)
	}
	return nil, cmp.Or(faults, fmt.Errorf("the file is damaged: no parameters fit its %s block", values.title()))
}

// read gives the spectrum in a block of values that these parameters describe.
func (p parameters) read(b *format.Binary, values block) (*spectrum.Spectrum, error) {
	for _, name := range []string{"NPT", "FXV", "LXV"} {
		if _, ok := p.numbers[name]; !ok {
			return nil, fmt.Errorf("the file is damaged: its %s block lacks the parameter %s", values.title(), name)
		}
	}
	count := p.numbers["NPT"]
	if !(count >= 0 && count <= float64(values.Words)) {
		return nil, fmt.Errorf("the file is damaged: its %s block has %d points, not %g", values.title(), values.Words, count)
	}
	element := format.Float32
	if p.numbers["DPF"] == 2 {
		element = format.Int32
	}
	y, err := b.Numbers(int64(values.Offset), int64(count), element)
	if err != nil {
		return nil, err
	}
	floats.Scale(cmp.Or(p.numbers["CSF"], 1), y)
	s, err := spectrum.Even(p.numbers["FXV"], p.numbers["LXV"], y)
	if err != nil {
		return nil, err
	}
	axis := map[string]string{"WN": "cm-1", "MI": "µm", "NM": "nm", "MIN": "min"}[p.texts["DXU"]]
	if values.kind() == raman && axis == "cm-1" {
		axis = "Raman shift (cm-1)"
	}
	s.Units = dataset.StatedUnits(axis, values.content().name)
	s.Conditions = map[string]string{"order of the derivative": strconv.Itoa(values.derivative())}
	return s, nil
}

// fit reports whether the parameters state the greatest of some values.
func (p parameters) fit(values []float64) bool {
	return math.Abs(slices.Max(values)-p.numbers["MXY"]) <= 1e-6*math.Abs(p.numbers["MXY"])
}
