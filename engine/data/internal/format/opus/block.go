package opus

import (
	"encoding/binary"
	"errors"
	"math"
	"slices"
	"strings"

	"github.com/lvqgpu/lvqgpu/engine/data/internal/format"
)

type header struct {
	Signature                  uint32
	Version                    float64
	Directory, Capacity, Count uint32
}

// block is an entry of the directory. Its size is in words of four bytes. The bits of its Type, from the lowest:
//
//	0-1    the part of a complex number
//	2-3    of the sample, of the reference, or their ratio
//	4-9    the kind of parameters, or 0 for values
//	10-14  the kind of values
//	15-16  the detector's channel
//	17-18  the order of the derivative
//	19-21  the form
//	30     as measured; a processed version lacks this bit
type block struct{ Type, Words, Offset uint32 }

// Values of a type's fields.
const (
	imaginary              = 2
	ofReference            = 2
	singleChannel, raman   = 1, 10
	plain, series, compact = 0, 2, 4
	// statusType turns the type of values into that of their parameters.
	statusType = 1 << 4
	asMeasured = 1 << 30
)

func (b block) bits(from, count int) int { return int(b.Type >> from & (1<<count - 1)) }

func (b block) kind() int       { return b.bits(10, 5) }
func (b block) derivative() int { return b.bits(17, 2) }
func (b block) form() int       { return b.bits(19, 3) }

// The stages that lead from a measurement to its result.
const (
	unprocessed = iota + 1
	transformed
	result
)

// content is what a kind of block holds.
type content struct {
	name  string
	stage int
}

var contents = map[int]content{
	singleChannel: {"single channel", transformed}, 2: {"interferogram", unprocessed},
	4: {"absorbance", result}, 5: {"transmittance", result}, 6: {"Kubelka-Munk", result},
	raman: {"Raman intensity", result}, 11: {"emission", result}, 12: {"reflectance", result},
	14: {"power", transformed}, 15: {"log(1/R)", result}, 16: {"ATR", result}, 17: {"photoacoustic", result},
	18: {"calculated", result}, 19: {"calculated", result},
}

func (b block) content() content { return contents[b.kind()] }

func (b block) title() string {
	switch {
	case b.derivative() > 0:
		return "derived " + b.content().name
	case b.bits(2, 2) == ofReference:
		return "reference's " + b.content().name
	}
	return b.content().name
}

func (b block) holdsValues() bool {
	knownForm := b.form() == plain || b.form() == series || b.form() == compact
	return b.bits(4, 6) == 0 && b.content().stage > 0 && b.bits(0, 2) != imaginary && knownForm
}

func (b block) isTwinOf(other block) bool { return b.Type|asMeasured == other.Type|asMeasured }

// statuses gives the blocks of parameters that may be those of a block of values. Its twin's serve if it has none.
func (b block) statuses(all []block) []block {
	own := block{Type: b.Type | statusType}
	found := slices.DeleteFunc(slices.Clone(all), func(other block) bool { return !other.isTwinOf(own) })
	isOwn := func(other block) bool { return other.Type == own.Type }
	if slices.ContainsFunc(found, isOwn) {
		return slices.DeleteFunc(found, func(other block) bool { return !isOwn(other) })
	}
	return found
}

// merits rank blocks of values, the weightiest first.
func (b block) merits() []int {
	merits := []int{b.content().stage}
	for _, holds := range []bool{
		b.bits(2, 2) != ofReference, b.form() == series, b.form() == plain, b.derivative() == 0, b.bits(15, 2) == 0,
		b.Type&asMeasured == 0,
	} {
		if holds {
			merits = append(merits, 1)
		} else {
			merits = append(merits, 0)
		}
	}
	return append(merits, int(b.Offset))
}

// readDirectory gives the blocks that are in use, all of which the file holds.
func readDirectory(b *format.Binary) ([]block, error) {
	var h header
	if err := b.Decode(0, &h); err != nil {
		return nil, err
	}
	listed, err := format.List[block](b, int64(h.Directory), int64(h.Count))
	if err != nil {
		return nil, err
	}
	var used []block
	for _, entry := range listed {
		if entry.Type == 0 {
			continue
		}
		if err := b.Holds(int64(entry.Offset), 4*int64(entry.Words)); err != nil {
			return nil, err
		}
		used = append(used, entry)
	}
	return used, nil
}

// parameters go by names of three letters.
type parameters struct {
	numbers map[string]float64
	texts   map[string]string
}

// readParameters reads entries of a name, a type, a size in words of two bytes, and a value.
func readParameters(b *format.Binary, status block) (parameters, error) {
	const integer, double, headBytes = 0, 1, 8
	p := parameters{map[string]float64{}, map[string]string{}}
	rest, err := format.List[byte](b, int64(status.Offset), 4*int64(status.Words))
	if err != nil {
		return p, err
	}
	order := binary.LittleEndian
	for len(rest) >= headBytes && string(rest[:3]) != "END" {
		name, kind, end := string(rest[:3]), order.Uint16(rest[4:]), headBytes+2*int(order.Uint16(rest[6:]))
		if end > len(rest) {
			return p, errors.New("the file is damaged: a parameter runs past its block")
		}
		switch value := rest[headBytes:end]; {
		case kind == integer && len(value) >= 4:
			p.numbers[name] = float64(int32(order.Uint32(value)))
		case kind == double && len(value) >= 8:
			p.numbers[name] = math.Float64frombits(order.Uint64(value))
		default:
			p.texts[name], _, _ = strings.Cut(string(value), "\x00")
		}
		rest = rest[end:]
	}
	return p, nil
}
