package bridge

import (
	"bytes"
	"encoding/binary"
	"encoding/json"
	"fmt"
	"io"
	"unsafe"

	"github.com/lvqgpu/lvqgpu/engine"
	"github.com/lvqgpu/lvqgpu/internal/memory"
)

// array is a named block of numbers, which follows its message's JSON row by row, in the machine's byte order.
type array struct {
	Name string `json:"name"`
	// Type is NumPy's name for that of the values: one of the keys of widths.
	Type  string `json:"type"`
	Shape []int  `json:"shape"`

	bytes []byte
}

var widths = map[string]int{"uint8": 1, "float32": 4, "float64": 8, "int64": 8}

type value interface {
	uint8 | float32 | float64 | int64
}

// view gives the same memory as values of another type.
func view[To, From value](values []From) []To {
	size := len(values) * int(unsafe.Sizeof(*new(From))) / int(unsafe.Sizeof(*new(To)))
	return unsafe.Slice((*To)(unsafe.Pointer(unsafe.SliceData(values))), size)
}

func vector[T value](name string, values []T) array {
	return array{name, fmt.Sprintf("%T", *new(T)), []int{len(values)}, view[uint8](values)}
}

func integers(name string, values []int) array {
	wide := make([]int64, len(values))
	for i, v := range values {
		wide[i] = int64(v)
	}
	return vector(name, wide)
}

func matrix(name string, m engine.Matrix) array {
	a := vector(name, m.Data)
	a.Shape = []int{m.Rows, m.Cols}
	return a
}

// size gives the array's bytes. A float64 can't overflow on the way.
func (a *array) size() (float64, error) {
	size := float64(widths[a.Type])
	if size == 0 {
		return 0, fmt.Errorf("the array %s has the unknown type %q", a.Name, a.Type)
	}
	for _, n := range a.Shape {
		if n < 0 {
			return 0, fmt.Errorf("the array %s has the shape %v", a.Name, a.Shape)
		}
		size *= float64(n)
	}
	return size, nil
}

// tooLarge refuses an array that has been skipped, so that the next message can still be read.
type tooLarge struct{ error }

// read takes the array's values straight into the memory that they stay in.
func (a *array) read(r io.Reader) error {
	const alwaysFits = 64 << 20 // which spares a small call the look at the machine's limits
	size, err := a.size()
	if err != nil {
		return err
	}
	if size > alwaysFits && size > float64(memory.Budget(0)) {
		if _, err := io.CopyN(io.Discard, r, int64(min(size, 1<<62))); err != nil {
			return err
		}
		return tooLarge{fmt.Errorf("%s needs %s of memory, and %s is available",
			a.Name, memory.Format(size), memory.Format(memory.Budget(0)))}
	}
	aligned := make([]float64, (int(size)+7)/8)
	a.bytes = view[uint8](aligned)[:int(size)]
	_, err = io.ReadFull(r, a.bytes)
	return err
}

// readJSON reads the part of a message that comes before its arrays. Its error is io.EOF if there is no message.
func readJSON(r io.Reader, into any) error {
	var length uint32
	if err := binary.Read(r, binary.LittleEndian, &length); err != nil {
		return err
	}
	var text bytes.Buffer
	if _, err := io.CopyN(&text, r, int64(length)); err != nil {
		return io.ErrUnexpectedEOF
	}
	decoder := json.NewDecoder(&text)
	decoder.DisallowUnknownFields()
	if err := decoder.Decode(into); err != nil {
		return fmt.Errorf("the Python package and this program don't fit together: %w", err)
	}
	return nil
}

func writeMessage(w io.Writer, header any, arrays []array) error {
	text, err := json.Marshal(header)
	if err != nil {
		return err
	}
	if _, err := w.Write(append(binary.LittleEndian.AppendUint32(nil, uint32(len(text))), text...)); err != nil {
		return err
	}
	for _, a := range arrays {
		if _, err := w.Write(a.bytes); err != nil {
			return err
		}
	}
	return nil
}
