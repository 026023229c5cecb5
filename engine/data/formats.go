package data

import (
	"slices"

	"github.com/lvqgpu/lvqgpu/engine/data/internal/format"
	"github.com/lvqgpu/lvqgpu/engine/data/internal/format/arff"
	"github.com/lvqgpu/lvqgpu/engine/data/internal/format/flex"
	"github.com/lvqgpu/lvqgpu/engine/data/internal/format/jcamp"
	"github.com/lvqgpu/lvqgpu/engine/data/internal/format/matlab"
	"github.com/lvqgpu/lvqgpu/engine/data/internal/format/mzml"
	"github.com/lvqgpu/lvqgpu/engine/data/internal/format/mzxml"
	"github.com/lvqgpu/lvqgpu/engine/data/internal/format/numpy"
	"github.com/lvqgpu/lvqgpu/engine/data/internal/format/opus"
	"github.com/lvqgpu/lvqgpu/engine/data/internal/format/sktime"
	"github.com/lvqgpu/lvqgpu/engine/data/internal/format/spa"
	"github.com/lvqgpu/lvqgpu/engine/data/internal/format/spc"
	"github.com/lvqgpu/lvqgpu/engine/data/internal/format/text"
	"github.com/lvqgpu/lvqgpu/engine/data/internal/format/wdf"
	"github.com/lvqgpu/lvqgpu/engine/data/internal/format/xlsx"
)

// formats has every kind of file that is read, or refused by name. The first that matches a file is its format.
var formats = slices.Concat(
	format.Formats{flex.Format, opus.Format, spa.Format, wdf.Format, mzml.Format, mzxml.Format},
	format.Formats{numpy.NPY, xlsx.Format, numpy.NPZ, matlab.Format, arff.Format, sktime.Format},
	unread,
	format.Formats{spc.Format, jcamp.Format, text.Format},
)
