package matlab

import (
	"bytes"
	"encoding/binary"
	"io"

	"github.com/lvqgpu/lvqgpu/engine/data/internal/array"
	"github.com/lvqgpu/lvqgpu/engine/data/internal/limit"
)

// Kinds of elements.
const miUint8, miMatrix, miCompressed, miUTF8 = 2, 14, 15, 16

// numberTypes has the kinds of elements that hold numbers. Characters in UTF-8, -16 and -32 count as unsigned.
var numberTypes = map[int]array.Element{
	1: {Kind: 'i', Size: 1}, 3: {Kind: 'i', Size: 2}, 5: {Kind: 'i', Size: 4}, 12: {Kind: 'i', Size: 8},
	2: {Kind: 'u', Size: 1}, 4: {Kind: 'u', Size: 2}, 6: {Kind: 'u', Size: 4}, 13: {Kind: 'u', Size: 8},
	7: {Kind: 'f', Size: 4}, 9: {Kind: 'f', Size: 8},
	miUTF8: {Kind: 'u', Size: 1}, 17: {Kind: 'u', Size: 2}, 18: {Kind: 'u', Size: 4},
}

// stream reads the data elements of a file, or of the body of an element.
type stream struct {
	io.Reader
	order       binary.ByteOrder
	keepFloat64 bool
	budget      *limit.Budget
}

// element is a typed run of bytes. It must be read before the next element is asked for.
type element struct {
	stream
	kind, size int
}

// next hands the next element to use, and skips what that leaves.
func (s stream) next(use func(element) error) error {
	var tag [8]byte
	if err := array.ReadFull(s, tag[:]); err != nil {
		return err
	}
	e := element{stream: s, kind: int(s.order.Uint32(tag[:])), size: int(s.order.Uint32(tag[4:]))}
	if packed := e.kind >> 16; packed > 0 { // up to four bytes stand in the tag itself
		e.kind &= 0xffff
		e.size = min(packed, 4)
		e.Reader = bytes.NewReader(tag[4 : 4+e.size])
		return use(e)
	}
	body := &io.LimitedReader{R: s.Reader, N: int64(e.size)}
	e.Reader = body
	if err := use(e); err != nil {
		return err
	}
	if _, err := io.Copy(io.Discard, body); err != nil {
		return err
	}
	if body.N > 0 {
		return array.ErrCutShort
	}
	if e.kind != miCompressed {
		padding := (8 - e.size%8) % 8
		_, _ = io.ReadFull(s, tag[:padding]) // some writers don't pad the last element
	}
	return nil
}

func (e element) numberType() (array.Element, bool) {
	number, ok := numberTypes[e.kind]
	number.Order = e.order
	return number, ok
}

// nextNumbers reads the next element as at most so many numbers, and gives its kind too.
func (s stream) nextNumbers(most int) (values []float64, kind int, err error) {
	err = s.next(func(e element) (err error) {
		kind = e.kind
		values, err = e.numbers(most)
		return err
	})
	return values, kind, err
}

func (e element) numbers(most int) ([]float64, error) {
	number, ok := e.numberType()
	if !ok || e.size/number.Size > most {
		return nil, errDamaged
	}
	if err := e.budget.Take(e.size/number.Size, limit.NumberBytes); err != nil {
		return nil, err
	}
	return number.Read(e, e.size/number.Size, nil)
}

// nextText reads the next element as bytes.
func (s stream) nextText() (text string, err error) {
	err = s.next(func(e element) error {
		if err := e.budget.Take(min(e.size, limit.LineBytes), 2); err != nil {
			return err
		}
		content, err := io.ReadAll(io.LimitReader(e, limit.LineBytes))
		text = string(content)
		return err
	})
	return text, err
}
