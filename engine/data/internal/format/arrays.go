package format

import (
	"github.com/lvqgpu/lvqgpu/engine/data/internal/array"
	"github.com/lvqgpu/lvqgpu/engine/data/internal/option"
	"github.com/lvqgpu/lvqgpu/engine/data/internal/table"
)

// ReadArrays gives the arrays of a file. Large matrices are rounded to float32 unless keepFloat64 is set.
type ReadArrays func(f *File, keepFloat64 bool) ([]*array.Array, error)

// OfArrays makes a format of files that hold named arrays. They serve as samples and as labels.
func OfArrays(name string, matches func(*File) bool, read ReadArrays) Format {
	return Format{
		Matches: matches,
		Read: func(f *File, r Request) error {
			all, err := read(f, r.Float64)
			if err != nil {
				return err
			}
			t, err := array.Table(all, r.SheetRows, r.Options)
			if err != nil {
				return err
			}
			t.Format = name
			return r.Table(t)
		},
		Labels: func(f *File, _ option.Options) ([]table.Record, error) {
			all, err := read(f, true)
			if err != nil {
				return nil, err
			}
			return array.Labels(all)
		},
	}
}
