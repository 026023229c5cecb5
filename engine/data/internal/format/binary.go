package format

import (
	"encoding/binary"
	"errors"
	"fmt"
	"io"

	"github.com/lvqgpu/lvqgpu/engine/data/internal/array"
	"github.com/lvqgpu/lvqgpu/engine/data/internal/limit"
)

// The little-endian numbers that instruments write.
var (
	Int16   = array.Element{Kind: 'i', Size: 2, Order: binary.LittleEndian}
	Int32   = array.Element{Kind: 'i', Size: 4, Order: binary.LittleEndian}
	Float32 = array.Element{Kind: 'f', Size: 4, Order: binary.LittleEndian}
)

// Binary is a file whose parts point to each other. It believes no place or size that the file can't hold.
type Binary struct {
	Size  int64
	whole io.ReaderAt
	// given counts the bytes of all parts so far.
	given int64
}

// Binary gives the file for reading in any order. Its Reader is then of no use.
func (f *File) Binary() (*Binary, error) {
	whole, size, err := f.randomAccess()
	return &Binary{Size: size, whole: whole}, err
}

// Holds reports as an error if the file lacks some of the bytes of a part.
func (b *Binary) Holds(offset, size int64) error {
	if offset < 0 || size < 0 || offset > b.Size || size > b.Size-offset {
		return fmt.Errorf("%w or damaged: it has %d bytes, but should have %d from byte %d on",
			array.ErrCutShort, b.Size, size, offset)
	}
	return nil
}

func (b *Binary) part(offset, size int64) (io.Reader, error) {
	if err := b.Holds(offset, size); err != nil {
		return nil, err
	}
	b.given += size
	if b.given > 4*b.Size {
		return nil, errors.New("the file is damaged: its parts overlap")
	}
	return io.NewSectionReader(b.whole, offset, size), nil
}

// Decode reads little-endian data of a fixed size, such as a struct, as binary.Read does.
func (b *Binary) Decode(offset int64, into any) error {
	r, err := b.part(offset, int64(binary.Size(into)))
	if err != nil {
		return err
	}
	return binary.Read(r, binary.LittleEndian, into)
}

// List decodes as many items of a fixed size as a file declares.
func List[E any](b *Binary, offset, count int64) ([]E, error) {
	size := binary.Size(new(E))
	if err := errors.Join(b.Holds(offset, count*int64(size)), limit.Afford(int(count), 2*size)); err != nil {
		return nil, err
	}
	items := make([]E, count)
	return items, b.Decode(offset, items)
}

// Numbers reads the positions or the values of one spectrum.
func (b *Binary) Numbers(offset, count int64, e array.Element) ([]float64, error) {
	r, err := b.part(offset, count*int64(e.Size))
	if err != nil {
		return nil, err
	}
	if count > limit.Columns {
		return nil, limit.ErrManyColumns
	}
	return e.Read(r, int(count), make([]float64, 0, count))
}
