// Package numpy reads NumPy's .npy and .npz files.
package numpy

import (
	"archive/zip"
	"bufio"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"strconv"
	"strings"

	"github.com/lvqgpu/lvqgpu/engine/data/internal/array"
	"github.com/lvqgpu/lvqgpu/engine/data/internal/format"
	"github.com/lvqgpu/lvqgpu/engine/data/internal/lexicon"
	"github.com/lvqgpu/lvqgpu/engine/data/internal/limit"
	"github.com/lvqgpu/lvqgpu/engine/data/internal/table"
	"github.com/lvqgpu/lvqgpu/internal/phrase"
)

var (
	// NPY is one array.
	NPY = format.OfArrays("a NumPy array", func(f *format.File) bool { return f.StartsWith("\x93NUMPY") }, readNPY)
	// NPZ is a zip file of arrays.
	NPZ = format.OfArrays("NumPy arrays", func(f *format.File) bool { return f.HasMember(".npy") }, readNPZ)
)

func readNPY(f *format.File, keepFloat64 bool) ([]*array.Array, error) {
	a := &array.Array{Values: table.Store{Float64: keepFloat64}}
	if err := readArray(a, f, f.Budget); err != nil {
		return nil, err
	}
	if a.Unread != "" {
		return nil, fmt.Errorf("the array can't be read: %s", a.Unread)
	}
	return []*array.Array{a}, nil
}

func readNPZ(f *format.File, keepFloat64 bool) ([]*array.Array, error) {
	var all []*array.Array
	for _, member := range f.Archive.File {
		name, ok := strings.CutSuffix(member.Name, ".npy")
		if !ok {
			continue
		}
		a := &array.Array{Name: name, Values: table.Store{Float64: keepFloat64}}
		if err := readMember(a, member, f.Budget); err != nil {
			return nil, fmt.Errorf("array %s: %w", phrase.Quote(name), err)
		}
		all = append(all, a)
	}
	return all, nil
}

func readMember(a *array.Array, member *zip.File, budget *limit.Budget) error {
	r, err := member.Open()
	if err != nil {
		return err
	}
	err = readArray(a, r, budget)
	if err == nil {
		_, err = io.Copy(io.Discard, r) // the checksum is tested at the end
	}
	return errors.Join(err, r.Close())
}

// readArray doesn't use npyio, which allocates whatever size is declared, takes a file that is cut short for zeros,
// and misreads a header that is spaced otherwise than NumPy's.
func readArray(a *array.Array, in io.Reader, budget *limit.Budget) error {
	r := bufio.NewReader(in)
	header, err := readHeader(r)
	if err != nil {
		return err
	}
	if err := a.SetShape(header.shape); err != nil || a.Unread != "" {
		return err
	}
	a.ByColumns = header.byColumns
	e := elementOf(header.dtype)
	isString := (e.Kind == 'U' || e.Kind == 'S') && e.Size > 0 && e.Size <= limit.TextBytes/4
	switch {
	case e.Valid():
		return a.ReadNumbers(r, e, budget)
	case isString && a.HasOneDimension():
		return readStrings(a, r, e, budget)
	case e.Kind == 'O':
		a.Unread = "pickled objects; save it with .astype(str) or .astype(float)"
	default:
		a.Unread = "of type " + phrase.Printable(lexicon.Trim(header.dtype))
	}
	return nil
}

// elementOf reads a type such as "<f8": the order of bytes, the kind and the size.
func elementOf(dtype string) array.Element {
	if len(dtype) < 2 {
		return array.Element{}
	}
	e := array.Element{Kind: dtype[1], Order: binary.LittleEndian}
	e.Size, _ = strconv.Atoi(lexicon.Trim(dtype[2:]))
	if dtype[0] == '>' {
		e.Order = binary.BigEndian
	}
	if e.Kind == 'b' { // truth values
		e.Kind = 'u'
	}
	return e
}

// readStrings reads a vector of padded strings: bytes, or code points of four bytes.
func readStrings(a *array.Array, r io.Reader, e array.Element, budget *limit.Budget) error {
	if a.Rows*a.Cols > limit.HeldCells {
		return limit.ErrManyCells
	}
	if err := budget.Take(a.Rows*a.Cols, limit.CellBytes+e.Size); err != nil {
		return err
	}
	padded := make([]byte, e.Size)
	if e.Kind == 'U' {
		padded = make([]byte, 4*e.Size)
	}
	for range a.Rows * a.Cols {
		if err := array.ReadFull(r, padded); err != nil {
			return err
		}
		text := string(padded)
		if e.Kind == 'U' {
			runes := make([]rune, e.Size)
			for k := range runes {
				runes[k] = rune(e.Order.Uint32(padded[4*k:]))
			}
			text = string(runes)
		}
		a.Texts = append(a.Texts, strings.Clone(lexicon.Trim(text)))
	}
	return nil
}
