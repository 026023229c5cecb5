// Package matlab reads MATLAB's .mat files of level 5, which it writes with -v6 and -v7. The layout
// and the names of the codes are those of MathWorks' "MAT-File Format".
package matlab

import (
	"bytes"
	"compress/zlib"
	"encoding/binary"
	"errors"
	"io"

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
	if !f.StartsWith("MATLAB") || len(f.Head) < headerBytes {
		return false
	}
	order := f.Head[headerBytes-2 : headerBytes]
	return order == littleEndian || order == bigEndian
}

func read(f *format.File, keepFloat64 bool) ([]*array.Array, error) {
	var header [headerBytes]byte
	if err := array.ReadFull(f, header[:]); err != nil {
		return nil, err
	}
	s := stream{order: binary.LittleEndian, keepFloat64: keepFloat64}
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
