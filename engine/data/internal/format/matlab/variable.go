package matlab

import (
	"cmp"
	"fmt"
	"strings"
	"unicode/utf16"

	"github.com/lvqgpu/lvqgpu/engine/data/internal/array"
	"github.com/lvqgpu/lvqgpu/engine/data/internal/lexicon"
	"github.com/lvqgpu/lvqgpu/engine/data/internal/limit"
	"github.com/lvqgpu/lvqgpu/engine/data/internal/table"
	"github.com/lvqgpu/lvqgpu/internal/phrase"
)

const (
	// Classes of arrays. Those from mxDouble to mxUint64 are dense numbers.
	mxCell, mxStruct, mxChar, mxSparse, mxDouble, mxUint64 = 1, 2, 4, 5, 6, 15
	// These stand above the class in an array's flags.
	logicalFlag, complexFlag = 0x200, 0x800
	// deepest bounds cells and structs inside one another.
	deepest = 4
)

// variable reads one array, or one for each field of a struct. A field gets its name from the caller.
func (e element) variable(name string, depth int) ([]*array.Array, error) {
	if e.kind != miMatrix || e.size == 0 {
		return nil, nil
	}
	flags, _, err := e.nextNumbers(2)
	if err != nil || len(flags) == 0 {
		return nil, cmp.Or(err, errDamaged)
	}
	a := &array.Array{Name: name, ByColumns: true, Values: table.Store{Float64: e.keepFloat64}}
	class := int(flags[0]) & 0xff
	if class > mxUint64 { // such as a table or a categorical, whose content isn't documented
		a.Name, _ = e.nextText()
		a.Unread = "a MATLAB object; convert it with double or cellstr"
		return []*array.Array{a}, nil
	}
	if err := e.readShapeAndName(a); err != nil {
		return nil, err
	}
	switch {
	case a.Unread != "":
	case a.Name == "" && depth == 0: // what MATLAB keeps about its objects
		return nil, nil
	case int(flags[0])&complexFlag != 0:
		a.Unread = "complex"
	case class >= mxDouble:
		err = e.readDense(a)
	case class == mxSparse:
		err = e.readSparse(a, int(flags[0])&logicalFlag != 0)
	case class == mxChar:
		err = e.readChars(a)
	case class == mxCell && depth < deepest && a.HasOneDimension():
		err = e.readCells(a, depth)
	case class == mxStruct && depth < deepest && a.Rows*a.Cols == 1:
		return e.readFields(a.Name, depth)
	default:
		a.Unread = "of a kind that isn't read"
	}
	return []*array.Array{a}, err
}

func (s stream) readShapeAndName(a *array.Array) error {
	sizes, _, err := s.nextNumbers(32)
	if err != nil {
		return err
	}
	dims := make([]int, len(sizes))
	for k, size := range sizes {
		dims[k] = int(size)
	}
	name, err := s.nextText()
	if err != nil {
		return err
	}
	a.Name += name
	return a.SetShape(dims)
}

// readDense reads numbers, which MATLAB stores in the smallest type that holds them.
func (s stream) readDense(a *array.Array) error {
	return s.next(func(e element) error {
		number, ok := e.numberType()
		if !ok || e.size != a.Rows*a.Cols*number.Size {
			return errDamaged
		}
		return a.ReadNumbers(e, number, s.budget)
	})
}

// readSparse reads compressed columns: each value's row, each column's first value, and the values.
func (s stream) readSparse(a *array.Array, isLogical bool) error {
	var rowOf, starts, values []float64
	for _, part := range []*[]float64{&rowOf, &starts, &values} {
		err := s.next(func(e element) (err error) {
			if isLogical && part == &values && e.size <= len(rowOf) {
				e.kind = miUint8 // MATLAB writes a byte for each, and calls them doubles
			}
			*part, err = e.numbers(limit.Values)
			return err
		})
		if err != nil {
			return err
		}
	}
	if len(starts) != a.Cols+1 {
		return errDamaged
	}
	if limit.UnpacksTooFar(uint64(32*len(values)), uint64(8*a.Rows*a.Cols)) {
		return fmt.Errorf("the sparse matrix %s: %w", phrase.Quote(a.Name), limit.ErrUnpacked)
	}
	if err := a.Reserve(s.budget); err != nil {
		return fmt.Errorf("the sparse matrix %s: %w", phrase.Quote(a.Name), err)
	}
	column := make([]float64, a.Rows)
	for j := range a.Cols {
		clear(column)
		if !isBetween(starts[j], 0, starts[j+1]) || starts[j+1] > float64(min(len(rowOf), len(values))) {
			return errDamaged
		}
		for k := int(starts[j]); k < int(starts[j+1]); k++ {
			if !isBetween(rowOf[k], 0, float64(a.Rows-1)) {
				return errDamaged
			}
			column[int(rowOf[k])] = values[k]
		}
		if a.HasOneDimension() {
			a.Numbers = append(a.Numbers, column...)
		} else if err := a.Values.Add(column, 1, a.Rows); err != nil {
			return err
		}
	}
	return nil
}

// isBetween is false for NaN, which a damaged file may have for an index.
func isBetween(v, low, high float64) bool { return low <= v && v <= high }

// readChars reads a matrix of characters as a string for each row.
func (s stream) readChars(a *array.Array) error {
	codes, kind, err := s.nextNumbers(limit.HeldCells)
	if err != nil {
		return err
	}
	units := toUTF16(codes, kind)
	if len(units) < a.Rows*a.Cols {
		return errDamaged
	}
	if err := s.budget.Take(a.Rows, limit.CellBytes); err != nil {
		return err
	}
	row := make([]uint16, len(units)/a.Rows)
	for i := range a.Rows {
		for j := range row {
			row[j] = units[j*a.Rows+i]
		}
		a.Texts = append(a.Texts, lexicon.Trim(string(utf16.Decode(row))))
	}
	return nil
}

// toUTF16 gives characters in the units in which a matrix of them counts its size.
func toUTF16(codes []float64, kind int) []uint16 {
	if kind == miUTF8 {
		encoded := make([]byte, len(codes))
		for k, code := range codes {
			encoded[k] = byte(code)
		}
		return utf16.Encode([]rune(string(encoded)))
	}
	units := make([]uint16, len(codes))
	for k, code := range codes {
		units[k] = uint16(code)
	}
	return units
}

// readCells reads a vector of cells that hold a string or a number each.
func (s stream) readCells(a *array.Array, depth int) error {
	if err := s.budget.Take(a.Rows*a.Cols, limit.CellBytes); err != nil {
		return err
	}
	for range a.Rows * a.Cols {
		err := s.next(func(e element) error {
			inner, err := e.variable("", depth+1)
			switch {
			case err != nil:
			case len(inner) == 0 || inner[0].Unread == array.Empty:
				a.Texts = append(a.Texts, "")
			case len(inner) == 1 && inner[0].Length() == 1:
				a.Texts = append(a.Texts, inner[0].Cells()[0])
			default:
				a.Unread = "cells that hold arrays"
			}
			return err
		})
		if err != nil || a.Unread != "" {
			a.Texts = nil
			return err
		}
	}
	return nil
}

// readFields reads the fields of a struct under their own names, so that data.X serves as X does.
func (s stream) readFields(parent string, depth int) (all []*array.Array, err error) {
	lengths, _, err := s.nextNumbers(1)
	if err != nil || len(lengths) != 1 || !isBetween(lengths[0], 1, limit.TextBytes) {
		return nil, cmp.Or(err, errDamaged)
	}
	paddedNames, err := s.nextText()
	if err != nil {
		return nil, err
	}
	for length := int(lengths[0]); len(paddedNames) >= length; paddedNames = paddedNames[length:] {
		name, _, _ := strings.Cut(paddedNames[:length], "\x00")
		err := s.next(func(e element) error {
			arrays, err := e.variable(name, depth+1)
			all = append(all, arrays...)
			return err
		})
		if err != nil {
			return nil, err
		}
	}
	for _, a := range all {
		a.Parent = parent + "." + a.Parent
	}
	return all, nil
}
