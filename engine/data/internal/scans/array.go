package scans

import (
	"bytes"
	"compress/zlib"
	"encoding/base64"
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/lvqgpu/lvqgpu/engine/data/internal/array"
	"github.com/lvqgpu/lvqgpu/engine/data/internal/limit"
)

// mostZlibRatio bounds what an array can hold, whatever length it declares.
const mostZlibRatio = 1032

// Array is numbers in base 64.
type Array struct {
	Text string
	// Length is the number of them that the file declares.
	Length  int
	Element array.Element
	Zlib    bool
}

// Decode gives the numbers, which must be as many as declared.
func (a Array) Decode() ([]float64, error) {
	if a.Length < 0 || a.Length > 8*limit.Columns {
		return nil, limit.ErrManyColumns
	}
	if err := limit.Afford(a.Length, 10); err != nil {
		return nil, err
	}
	packed, err := base64.StdEncoding.DecodeString(strings.Join(strings.Fields(a.Text), ""))
	if err != nil {
		return nil, err
	}
	var r io.Reader = bytes.NewReader(packed)
	if a.Zlib {
		r, err = limit.Unpack(r, zlib.NewReader)
		if err != nil {
			return nil, err
		}
	}
	values, err := a.Element.Read(r, a.Length, make([]float64, 0, min(a.Length, mostZlibRatio*len(packed))))
	if err == nil {
		_, err = io.ReadFull(r, make([]byte, 1))
		if errors.Is(err, io.EOF) {
			return values, nil
		}
	}
	if err == nil || errors.Is(err, array.ErrCutShort) {
		return nil, fmt.Errorf("an array doesn't have the %d values declared", a.Length)
	}
	return nil, err
}
