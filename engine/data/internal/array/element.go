package array

import (
	"encoding/binary"
	"errors"
	"io"
	"math"
	"slices"

	"codeberg.org/sbinet/npyio/npy/float16"
	"golang.org/x/sys/cpu"
)

// ErrCutShort is the error of a binary file that ends too early.
var ErrCutShort = errors.New("the file is cut short")

// ReadFull fills b, or gives ErrCutShort.
func ReadFull(r io.Reader, b []byte) error {
	_, err := io.ReadFull(r, b)
	if err == io.EOF || err == io.ErrUnexpectedEOF { // a decompressor wraps these in words of its own
		return ErrCutShort
	}
	return err
}

// Element is a type of binary number.
type Element struct {
	// Kind is 'f' for floats, 'i' for signed and 'u' for unsigned integers, as in NumPy.
	Kind byte
	// Size is in bytes.
	Size  int
	Order binary.ByteOrder
}

// nativeSingle is this machine's float32.
var nativeSingle = Element{Kind: 'f', Size: 4, Order: nativeOrder()}

func nativeOrder() binary.ByteOrder {
	if cpu.IsBigEndian {
		return binary.BigEndian
	}
	return binary.LittleEndian
}

// Valid reports whether Read knows the type.
func (e Element) Valid() bool {
	knownKind := e.Kind == 'i' || e.Kind == 'u' || e.Kind == 'f' && e.Size > 1
	return knownKind && slices.Contains([]int{1, 2, 4, 8}, e.Size)
}

// Read appends n numbers to values. Memory grows with what arrives, not with what was declared.
func (e Element) Read(r io.Reader, n int, values []float64) ([]float64, error) {
	buffer := make([]byte, min(n, 4096)*e.Size)
	for n > 0 {
		part := buffer[:min(n*e.Size, len(buffer))]
		if err := ReadFull(r, part); err != nil {
			return nil, err
		}
		values = e.appendDecoded(values, part)
		n -= len(part) / e.Size
	}
	return values, nil
}

func (e Element) appendDecoded(values []float64, b []byte) []float64 {
	if e == (Element{Kind: 'f', Size: 8, Order: binary.LittleEndian}) { // most large arrays
		for ; len(b) >= 8; b = b[8:] {
			values = append(values, math.Float64frombits(binary.LittleEndian.Uint64(b)))
		}
	}
	for ; len(b) > 0; b = b[e.Size:] {
		values = append(values, e.decode(b))
	}
	return values
}

func (e Element) decode(b []byte) float64 {
	var bits uint64
	switch e.Size {
	case 1:
		bits = uint64(b[0])
	case 2:
		bits = uint64(e.Order.Uint16(b))
	case 4:
		bits = uint64(e.Order.Uint32(b))
	default:
		bits = e.Order.Uint64(b)
	}
	switch unused := 64 - 8*e.Size; {
	case e.Kind == 'u':
		return float64(bits)
	case e.Kind == 'i':
		return float64(int64(bits<<unused) >> unused)
	case e.Size == 2:
		return float64(float16.Float16Frombits(uint16(bits)).Float32())
	case e.Size == 4:
		return float64(math.Float32frombits(uint32(bits)))
	}
	return math.Float64frombits(bits)
}
