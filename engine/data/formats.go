package data

import (
	"strings"

	"github.com/lvqgpu/lvqgpu/engine/data/internal/format"
	"github.com/lvqgpu/lvqgpu/engine/data/internal/format/arff"
	"github.com/lvqgpu/lvqgpu/engine/data/internal/format/matlab"
	"github.com/lvqgpu/lvqgpu/engine/data/internal/format/mzml"
	"github.com/lvqgpu/lvqgpu/engine/data/internal/format/numpy"
	"github.com/lvqgpu/lvqgpu/engine/data/internal/format/text"
	"github.com/lvqgpu/lvqgpu/engine/data/internal/format/xlsx"
)

// formats has every kind of file that is read, or refused by name. The first that matches a file is its format.
var formats = format.Formats{
	numpy.NPY,
	xlsx.Format,
	numpy.NPZ,
	{Matches: isArchive, Refusal: "this zip file is neither .xlsx nor .npz; unpack it first"},
	{Matches: signed("MATLAB 7.3"), Refusal: "MATLAB 7.3 files are HDF5, which isn't read; in MATLAB, save with '-v7'"},
	matlab.Format,
	{Matches: signed(oleSignature), Refusal: "this is an old .xls or a workbook with a password; save it as .xlsx or CSV"},
	mzml.Format,
	{Matches: signed("<?xml"), Refusal: "this XML is not mzML; convert it, for example with ProteoWizard's msconvert"},
	{Matches: isJCAMP, Refusal: "JCAMP-DX isn't read; export the spectrum as two columns of text"},
	arff.Format,
	text.Format,
}

const oleSignature = "\xd0\xcf\x11\xe0"

func signed(signature string) func(*format.File) bool {
	return func(f *format.File) bool { return f.StartsWith(signature) }
}

func isArchive(f *format.File) bool { return f.Archive != nil }

func isJCAMP(f *format.File) bool {
	return f.StartsWith("##TITLE") && strings.Contains(f.Head, "(X++(")
}
