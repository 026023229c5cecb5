package data

import (
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"math"
	"slices"

	"codeberg.org/sbinet/npyio/npy/float16"

	"github.com/lvqgpu/lvqgpu/internal/decimal"
	"github.com/lvqgpu/lvqgpu/internal/phrase"
)

// array is a named matrix or vector of a NumPy or MATLAB file.
type array struct {
	name string
	// parent names the structs that hold the array, with a point after each.
	parent     string
	rows, cols int
	// values holds a matrix, transposed if flipped is set. A vector is numbers or texts instead.
	values  store
	flipped bool
	numbers []float64
	texts   []string
	// unread says why the array can't be used.
	unread string
}

func (a *array) length() int { return max(len(a.numbers), len(a.texts)) }

func (a *array) isMatrix() bool { return a.values.count > 0 }

func (a *array) cells() []string {
	if a.texts != nil {
		return a.texts
	}
	cells := make([]string, len(a.numbers))
	for i, v := range a.numbers {
		cells[i] = decimal.Format(v)
	}
	return cells
}

// element is a type of binary number: its kind, 'f', 'i' or 'u' as in NumPy, and its bytes.
type element struct {
	kind  byte
	size  int
	order binary.ByteOrder
}

func (e element) valid() bool {
	return (e.kind == 'i' || e.kind == 'u' || e.kind == 'f' && e.size > 1) && slices.Contains([]int{1, 2, 4, 8}, e.size)
}

func (e element) decode(b []byte) float64 {
	var bits uint64
	switch e.size {
	case 1:
		bits = uint64(b[0])
	case 2:
		bits = uint64(e.order.Uint16(b))
	case 4:
		bits = uint64(e.order.Uint32(b))
	default:
		bits = e.order.Uint64(b)
	}
	switch unused := 64 - 8*e.size; {
	case e.kind == 'u':
		return float64(bits)
	case e.kind == 'i':
		return float64(int64(bits<<unused) >> unused)
	case e.size == 2:
		return float64(float16.Float16Frombits(uint16(bits)).Float32())
	case e.size == 4:
		return float64(math.Float32frombits(uint32(bits)))
	}
	return math.Float64frombits(bits)
}

var errCutShort = errors.New("the file is cut short")

func readFull(r io.Reader, b []byte) error {
	_, err := io.ReadFull(r, b)
	if err == io.EOF || err == io.ErrUnexpectedEOF {
		return errCutShort
	}
	return err
}

// read appends n numbers to values. Memory grows with what arrives, not with what was declared.
func (e element) read(r io.Reader, n int, values []float64) ([]float64, error) {
	buffer := make([]byte, min(n, 4096)*e.size)
	for n > 0 {
		part := buffer[:min(n*e.size, len(buffer))]
		if err := readFull(r, part); err != nil {
			return nil, err
		}
		for at := 0; at < len(part); at += e.size {
			values = append(values, e.decode(part[at:]))
		}
		n -= len(part) / e.size
	}
	return values, nil
}

// setShape sets the rows and columns from dimensions, of which at most two may exceed 1.
func (a *array) setShape(dims []int) error {
	count := 1
	for _, n := range dims {
		if n < 0 || n > maxValues || n > 0 && count > maxValues/n {
			return fmt.Errorf("%s declares the shape %v: %w", phrase.Quote(a.name), dims, errManyValues)
		}
		count *= n
	}
	if len(dims) > 2 {
		dims = slices.DeleteFunc(slices.Clone(dims), func(n int) bool { return n == 1 })
	}
	switch dims = append(slices.Clone(dims), 1, 1); {
	case count == 0:
		a.unread = "empty"
	case count != dims[0]*dims[1]:
		a.unread = "more than two dimensions"
	}
	a.rows, a.cols = dims[0], dims[1]
	return nil
}

// readNumbers reads the array's values, which are stored by columns if flipped is set.
func (a *array) readNumbers(r io.Reader, e element) (err error) {
	if a.rows == 1 || a.cols == 1 {
		a.numbers, err = e.read(r, a.rows*a.cols, nil)
		return err
	}
	lines, width := a.rows, a.cols
	if a.flipped {
		lines, width = width, lines
	}
	var values []float64
	for lines > 0 {
		n := min(lines, 1+(1<<16)/width)
		if values, err = e.read(r, n*width, values[:0]); err != nil {
			return err
		}
		if err := a.values.add(values, n, width); err != nil {
			return err
		}
		lines -= n
	}
	return nil
}

func (a *array) at(i, j int) float64 {
	if a.flipped {
		i, j = j, i
	}
	return a.values.at(i, j)
}

// decodeOneHot turns a matrix with a single 1 among the zeros of each row into its column numbers.
func (a *array) decodeOneHot() {
	if !a.isMatrix() || a.cols > a.rows {
		return
	}
	var classes []float64
	for i := range a.rows {
		for j := range a.cols {
			if v := a.at(i, j); v == 1 && len(classes) == i {
				classes = append(classes, float64(j+1))
			} else if v != 0 {
				return
			}
		}
		if len(classes) == i {
			return
		}
	}
	a.numbers, a.values, a.cols = classes, store{}, 1
}

func readArrays(in *input, exact bool) (all []*array, format string, err error) {
	switch in.format {
	case formatNPY:
		a := &array{values: store{exact: exact}}
		if err = a.readNPY(in); err == nil && a.unread != "" {
			err = fmt.Errorf("the array can't be read: %s", a.unread)
		}
		return []*array{a}, "a NumPy array", err
	case formatNPZ:
		all, err = readNPZ(in.archive, exact)
		return all, "NumPy arrays", err
	}
	all, err = readMAT(in, exact)
	return all, "MATLAB arrays", err
}
