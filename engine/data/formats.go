package data

import (
	"slices"

	"github.com/lvqgpu/lvqgpu/engine/data/internal/format"
	"github.com/lvqgpu/lvqgpu/engine/data/internal/format/arff"
	"github.com/lvqgpu/lvqgpu/engine/data/internal/format/jcamp"
	"github.com/lvqgpu/lvqgpu/engine/data/internal/format/matlab"
	"github.com/lvqgpu/lvqgpu/engine/data/internal/format/mzml"
	"github.com/lvqgpu/lvqgpu/engine/data/internal/format/numpy"
	"github.com/lvqgpu/lvqgpu/engine/data/internal/format/sktime"
	"github.com/lvqgpu/lvqgpu/engine/data/internal/format/text"
	"github.com/lvqgpu/lvqgpu/engine/data/internal/format/xlsx"
)

// formats has every kind of file that is read, or refused by name. The first that matches a file is its format.
var formats = slices.Concat(
	format.Formats{numpy.NPY, xlsx.Format, numpy.NPZ, matlab.Format, mzml.Format, arff.Format, sktime.Format},
	unread,
	format.Formats{jcamp.Format, text.Format},
)
