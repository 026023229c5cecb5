// Package matlab reads MATLAB's .mat files of level 5, which it writes with -v6 and -v7. The layout
// and the names of the codes are those of MathWorks' "MAT-File Format".
package matlab

import (
	"bytes"
	"compress/zlib"
	"encoding/binary"
	"errors"
	"io"
	"strings"

	"github.com/lvqgpu/lvqgpu/engine/data/internal/array"
	"github.com/lvqgpu/lvqgpu/engine/data/internal/format"
	"github.com/lvqgpu/lvqgpu/engine/data/internal/limit"
)

// Format is known by its header.
var Format = format.OfArrays("MATLAB arrays", matches, read)

// The header ends in two letters whose order is that of the bytes in numbers.
const (
	headerBytes             = 128
	littleEndian, bigEndian = "IM", "MI"
)

var errDamaged = errors.New("the MATLAB file is damaged")

func matches(f *format.File) bool {
	if !f.StartsWith("MATLAB") || f.StartsWith("MATLAB 7.3") || len(f.Head) < headerBytes {
		return false
	}
	order := f.Head[headerBytes-2 : headerBytes]
	return order == littleEndian || order == bigEndian
}

// IsLevel4 knows the older format, which has no signature, by the header of its first variable: a type of
// four decimal digits, the rows, the columns, whether it is complex, and the length of the name that follows.
func IsLevel4(f *format.File) bool {
	const nameAt, longestName = 20, 64
	if len(f.Head) <= nameAt {
		return false
	}
	header := []byte(f.Head[:nameAt])
	for machine, order := range []binary.ByteOrder{binary.LittleEndian, binary.BigEndian} {
		kind, isComplex, length := order.Uint32(header), order.Uint32(header[12:]), order.Uint32(header[16:])
		knownKind := kind/100 == uint32(10*machine) && kind%100 < 60 && kind%10 <= 2
		if knownKind && isComplex <= 1 && length > 1 && length <= longestName &&
			strings.IndexByte(f.Head[nameAt:], 0) == int(length)-1 {
			return true
		}
	}
	return false
}

func read(f *format.File, keepFloat64 bool) ([]*array.Array, error) {
	var header [headerBytes]byte
	if err := array.ReadFull(f, header[:]); err != nil {
		return nil, err
	}
	s := stream{order: binary.LittleEndian, keepFloat64: keepFloat64, budget: f.Budget}
	if header[headerBytes-2] == bigEndian[0] {
		s.order = binary.BigEndian
	}
	var all []*array.Array
	addVariable := func(e element) error {
		arrays, err := e.variable("", 0)
		all = append(all, arrays...)
		return err
	}
	for {
		var first [1]byte
		_, err := io.ReadFull(f, first[:])
		if err == io.EOF {
			qualify(all)
			return all, nil
		}
		if err != nil {
			return nil, err
		}
		s.Reader = io.MultiReader(bytes.NewReader(first[:]), f)
		if err := s.next(func(e element) error { return e.unpacked(addVariable) }); err != nil {
			return nil, err
		}
	}
}

// unpacked hands use the element, or the one that is compressed in it.
func (e element) unpacked(use func(element) error) (err error) {
	if e.kind != miCompressed {
		return use(e)
	}
	e.Reader, err = limit.Unpack(e.Reader, zlib.NewReader)
	if err != nil {
		return err
	}
	if err := e.next(use); err != nil {
		return err
	}
	_, err = io.Copy(io.Discard, e) // the checksum is tested at the end
	return err
}

// qualify gives fields their full names, as in train.X and test.X, where their own would clash.
func qualify(all []*array.Array) {
	uses := map[string]int{}
	for _, a := range all {
		uses[a.Name]++
	}
	for _, a := range all {
		if uses[a.Name] > 1 {
			a.Name = a.Parent + a.Name
		}
	}
}
