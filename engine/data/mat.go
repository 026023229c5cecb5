package data

import (
	"bytes"
	"cmp"
	"compress/zlib"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"strings"
	"unicode/utf16"

	"github.com/lvqgpu/lvqgpu/internal/phrase"
)

// The layout and the codes are those of MathWorks' "MAT-File Format", level 5.
const (
	matHeaderBytes = 128

	miMatrix, miCompressed, miUTF8 = 14, 15, 16

	mxCell, mxStruct, mxChar, mxSparse, mxDouble, mxUint64 = 1, 2, 4, 5, 6, 15

	mxComplex = 0x800
	// maxNesting bounds cells and structs inside one another.
	maxNesting = 4
)

var errDamagedMAT = errors.New("the MATLAB file is damaged")

// matReader reads the data elements of a file, or of the body of an element.
type matReader struct {
	io.Reader
	order binary.ByteOrder
	exact bool
}

// matElement is a typed run of bytes. It must be read before the next element is asked for.
type matElement struct {
	matReader
	kind, size int
}

func readMAT(in io.Reader, exact bool) ([]*array, error) {
	var header [matHeaderBytes]byte
	if err := readFull(in, header[:]); err != nil {
		return nil, err
	}
	m := matReader{in, binary.LittleEndian, exact}
	if header[126] == 'M' {
		m.order = binary.BigEndian
	}
	var all []*array
	variable := func(e matElement) error {
		arrays, err := e.matrix("", 0)
		all = append(all, arrays...)
		return err
	}
	for {
		var first [1]byte
		if _, err := io.ReadFull(in, first[:]); err == io.EOF {
			return qualified(all), nil
		} else if err != nil {
			return nil, err
		}
		m.Reader = io.MultiReader(bytes.NewReader(first[:]), in)
		err := m.element(func(e matElement) (err error) {
			if e.kind != miCompressed {
				return variable(e)
			}
			if e.Reader, err = unpack(e.Reader, zlib.NewReader); err != nil {
				return err
			}
			if err = e.element(variable); err == nil {
				_, err = io.Copy(io.Discard, e) // the checksum is tested at the end
			}
			return err
		})
		if err != nil {
			return nil, err
		}
	}
}

// element hands the next element to use, and skips what that leaves.
func (m matReader) element(use func(matElement) error) error {
	var tag [8]byte
	if err := readFull(m, tag[:]); err != nil {
		return err
	}
	e := matElement{m, int(m.order.Uint32(tag[:])), int(m.order.Uint32(tag[4:]))}
	if small := e.kind >> 16; small > 0 { // up to four bytes are packed into the tag
		e.kind, e.size, e.Reader = e.kind&0xffff, min(small, 4), bytes.NewReader(tag[4:4+min(small, 4)])
		return use(e)
	}
	body := &io.LimitedReader{R: m.Reader, N: int64(e.size)}
	e.Reader = body
	if err := use(e); err != nil {
		return err
	}
	if _, err := io.Copy(io.Discard, body); err != nil {
		return err
	}
	if body.N > 0 {
		return errCutShort
	}
	if e.kind != miCompressed {
		_, _ = io.ReadFull(m, tag[:-e.size&7]) // some writers don't pad the last element
	}
	return nil
}

// numberType gives the type of an element's numbers, in which UTF-8, -16 and -32 count as unsigned.
func (e matElement) numberType() (element, error) {
	const kinds, sizes = " iuiuiuf f  iu  uuu", " 1122444 8  88  124"
	if e.kind >= len(kinds) || kinds[e.kind] == ' ' {
		return element{}, errDamagedMAT
	}
	return element{kinds[e.kind], int(sizes[e.kind] - '0'), e.order}, nil
}

// numbers reads the next element as at most limit numbers, and gives its type too.
func (m matReader) numbers(limit int) (values []float64, kind int, err error) {
	err = m.element(func(e matElement) error {
		number, err := e.numberType()
		if err != nil || e.size/number.size > limit {
			return errDamagedMAT
		}
		kind = e.kind
		values, err = number.read(e, e.size/number.size, nil)
		return err
	})
	return values, kind, err
}

func (m matReader) bytes() (text string, err error) {
	err = m.element(func(e matElement) error {
		content, err := io.ReadAll(io.LimitReader(e, maxLineBytes))
		text = string(content)
		return err
	})
	return text, err
}

// matrix reads a variable: one array, or one for each field of a struct.
func (e matElement) matrix(name string, depth int) ([]*array, error) {
	a := &array{name: name, flipped: true, values: store{exact: e.exact}}
	if e.kind != miMatrix || e.size == 0 {
		return nil, nil
	}
	flags, _, err := e.numbers(2)
	if err != nil || len(flags) == 0 {
		return nil, cmp.Or(err, errDamagedMAT)
	}
	class := int(flags[0]) & 0xff
	if class > mxUint64 { // such as a table or a categorical, whose content isn't documented
		a.name, _ = e.bytes()
		a.unread = "a MATLAB object; convert it with double or cellstr"
		return []*array{a}, nil
	}
	sizes, _, err := e.numbers(32)
	if err != nil {
		return nil, err
	}
	dims := make([]int, len(sizes))
	for k, size := range sizes {
		dims[k] = int(size)
	}
	own, err := e.bytes()
	if a.name += own; err == nil {
		err = a.setShape(dims)
	}
	switch {
	case err != nil || a.unread != "":
	case a.name == "" && depth == 0: // what MATLAB keeps about its objects
		return nil, nil
	case int(flags[0])&mxComplex != 0:
		a.unread = "complex"
	case class >= mxDouble:
		err = e.dense(a)
	case class == mxSparse:
		err = e.sparse(a)
	case class == mxChar:
		err = e.chars(a)
	case class == mxCell && depth < maxNesting && min(a.rows, a.cols) == 1:
		err = e.cells(a, depth)
	case class == mxStruct && depth < maxNesting && a.rows*a.cols == 1:
		return e.fields(a.name, depth)
	default:
		a.unread = "of a kind that isn't read"
	}
	return []*array{a}, err
}

// dense reads numbers, which MATLAB stores in the smallest type that holds them.
func (m matReader) dense(a *array) error {
	return m.element(func(e matElement) error {
		number, err := e.numberType()
		if err != nil || e.size != a.rows*a.cols*number.size {
			return errDamagedMAT
		}
		return a.readNumbers(e, number)
	})
}

func (m matReader) sparse(a *array) error {
	var parts [3][]float64
	for k := range parts {
		var err error
		if parts[k], _, err = m.numbers(maxValues); err != nil {
			return err
		}
	}
	rowOf, starts, values := parts[0], parts[1], parts[2]
	if len(starts) != a.cols+1 {
		return errDamagedMAT
	}
	if unpacksTooFar(uint64(32*len(values)), uint64(8*a.rows*a.cols)) {
		return fmt.Errorf("the sparse matrix %s: %w", phrase.Quote(a.name), errUnpacked)
	}
	column := make([]float64, a.rows)
	for j := range a.cols {
		clear(column)
		if !(0 <= starts[j] && starts[j] <= starts[j+1] && starts[j+1] <= float64(min(len(rowOf), len(values)))) {
			return errDamagedMAT
		}
		for k := int(starts[j]); k < int(starts[j+1]); k++ {
			if !(0 <= rowOf[k] && rowOf[k] < float64(a.rows)) {
				return errDamagedMAT
			}
			column[int(rowOf[k])] = values[k]
		}
		if min(a.rows, a.cols) == 1 {
			a.numbers = append(a.numbers, column...)
		} else if err := a.values.add(column, 1, a.rows); err != nil {
			return err
		}
	}
	return nil
}

// chars reads a matrix of characters as a string for each row.
func (m matReader) chars(a *array) error {
	codes, kind, err := m.numbers(maxHeldCells)
	if err != nil {
		return err
	}
	units := make([]uint16, len(codes))
	encoded := make([]byte, len(codes))
	for k, code := range codes {
		units[k], encoded[k] = uint16(code), byte(code)
	}
	if kind == miUTF8 {
		units = utf16.Encode([]rune(string(encoded)))
	}
	if len(units) < a.rows*a.cols {
		return errDamagedMAT
	}
	row := make([]uint16, len(units)/a.rows)
	for i := range a.rows {
		for j := range row {
			row[j] = units[j*a.rows+i]
		}
		a.texts = append(a.texts, trim(string(utf16.Decode(row))))
	}
	return nil
}

// cells reads a vector of cells that hold a string or a number each.
func (m matReader) cells(a *array, depth int) error {
	for range a.rows * a.cols {
		err := m.element(func(e matElement) error {
			inner, err := e.matrix("", depth+1)
			switch {
			case err != nil:
			case len(inner) == 0 || inner[0].unread == "empty":
				a.texts = append(a.texts, "")
			case len(inner) == 1 && inner[0].length() == 1:
				a.texts = append(a.texts, inner[0].cells()[0])
			default:
				a.unread = "cells that hold arrays"
			}
			return err
		})
		if err != nil || a.unread != "" {
			a.texts = nil
			return err
		}
	}
	return nil
}

// fields reads the fields of a struct under their own names, so that data.X serves as X does.
func (m matReader) fields(parent string, depth int) (all []*array, err error) {
	length, _, err := m.numbers(1)
	if err != nil || len(length) != 1 || !(length[0] >= 1 && length[0] <= maxTextBytes) {
		return nil, cmp.Or(err, errDamagedMAT)
	}
	names, err := m.bytes()
	for n := int(length[0]); err == nil && len(names) >= n; names = names[n:] {
		name, _, _ := strings.Cut(names[:n], "\x00")
		err = m.element(func(e matElement) error {
			arrays, err := e.matrix(name, depth+1)
			all = append(all, arrays...)
			return err
		})
	}
	for _, a := range all {
		a.parent = parent + "." + a.parent
	}
	return all, err
}

// qualified gives fields their full names, as in train.X and test.X, where their own would clash.
func qualified(all []*array) []*array {
	uses := map[string]int{}
	for _, a := range all {
		uses[a.name]++
	}
	for _, a := range all {
		if uses[a.name] > 1 {
			a.name = a.parent + a.name
		}
	}
	return all
}
