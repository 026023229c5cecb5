package data

import (
	"path/filepath"
	"slices"
	"strings"

	"github.com/lvqgpu/lvqgpu/engine/data/internal/format"
	"github.com/lvqgpu/lvqgpu/engine/data/internal/format/matlab"
)

// What to do about a format that isn't read.
const (
	exportText = "export each spectrum as two columns of text"
	convertMS  = "convert it to mzML, for example with ProteoWizard's msconvert"
	saveTable  = "save the table as CSV"
	unpack     = "unpack it first"
	giveData   = "give the file of the numbers"
)

// unread has the formats that are known by their first bytes, only to be refused by name.
var unread = format.Formats{
	refuse("a MATLAB 7.3 file, which is HDF5", "in MATLAB, save with '-v7'", signed("MATLAB 7.3")),
	refuse("a MATLAB file of level 4", "in MATLAB, save with '-v7'", matlab.IsLevel4),
	refuse("an old .xls, a workbook with a password, or an instrument's OLE file", "save it as .xlsx or CSV",
		signed("\xd0\xcf\x11\xe0")),
	refuse("a part of a Bruker spectrum", "give the folder or the file fid of a flex spectrum; export NMR as JCAMP-DX",
		named("acqu", "acqus", "1r", "ser")),
	refuse("an OMNIC series or map", exportText, signed("Spectral Exte File")),
	refuse("a PerkinElmer file", exportText, signed("PEPE2D ", "PEPEDataSet")),
	refuse("a Thermo RAW file", convertMS, signed("\x01\xa1F\x00i\x00n\x00n\x00")),
	refuse("an HDF5 file", "save the matrix as .npy or CSV", signed("\x89HDF")),
	refuse("a NetCDF file", saveTable, signed("CDF\x01", "CDF\x02", "CDF\x05")),
	refuse("a Parquet file", saveTable, signed("PAR1\x15")),
	refuse("an Arrow or Feather file", saveTable, signed("ARROW1\x00", "FEA1\x00")),
	refuse("a file of R's own", saveTable, signed("RDX2\n", "RDX3\n", "X\n\x00\x00\x00")),
	refuse("a Python pickle", "save the matrix as .npy or CSV", signed("\x80\x02", "\x80\x03", "\x80\x04", "\x80\x05")),
	refuse("an SPSS file", saveTable, signed("$FL2", "$FL3")),
	refuse("a Stata file", saveTable, signed("<stata_dta>")),
	refuse("an SQLite database", saveTable, signed("SQLite format 3")),
	refuse("a FITS file", exportText, signed("SIMPLE  = ")),
	refuse("a PDF document", giveData, signed("%PDF-")),
	refuse("a picture", giveData, signed("\x89PNG", "\xff\xd8\xff", "GIF87a", "GIF89a", "II*\x00", "MM\x00*")),
	refuse("a bzip2 archive", unpack, func(f *format.File) bool { return f.StartsWith("BZh") && hasAt(f, 4, "1AY&SY") }),
	refuse("an xz archive", unpack, signed("\xfd7zXZ")),
	refuse("a Zstandard archive", unpack, signed("\x28\xb5\x2f\xfd")),
	refuse("a 7-Zip archive", unpack, signed("7z\xbc\xaf")),
	refuse("a RAR archive", unpack, signed("Rar!\x1a")),
	refuse("a tar archive", unpack, func(f *format.File) bool { return hasAt(f, 257, "ustar") && hasAt(f, 99, "\x00") }),
	refuse("an OpenDocument spreadsheet", "save it as .xlsx or CSV", func(f *format.File) bool {
		return f.Archive != nil && strings.Contains(f.Head, "opendocument.spreadsheet")
	}),
	refuse("an .xlsb workbook", "save it as .xlsx or CSV", func(f *format.File) bool {
		return f.HasMember("workbook.bin")
	}),
	{Matches: isArchive, Refusal: "this zip file is neither .xlsx nor .npz; " + unpack},
	{Matches: isXML, Refusal: "this XML is neither mzML nor mzXML; " + convertMS},
}

func refuse(what, advice string, matches func(*format.File) bool) format.Format {
	return format.Format{Matches: matches, Refusal: "this is " + what + ", and isn't read; " + advice}
}

func signed(signatures ...string) func(*format.File) bool {
	return func(f *format.File) bool { return slices.ContainsFunc(signatures, f.StartsWith) }
}

func named(names ...string) func(*format.File) bool {
	return func(f *format.File) bool { return slices.Contains(names, filepath.Base(f.Name)) }
}

func hasAt(f *format.File, offset int, signature string) bool {
	return offset < len(f.Head) && strings.HasPrefix(f.Head[offset:], signature)
}

func isArchive(f *format.File) bool { return f.Archive != nil }

func isXML(f *format.File) bool { return f.StartsWith("<?xml") }
