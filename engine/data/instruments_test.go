package data_test

import (
	"fmt"
	"math"
	"os"
	"slices"
	"strconv"
	"strings"
	"testing"

	"gonum.org/v1/gonum/floats"

	"github.com/lvqgpu/lvqgpu/engine/data"
	. "github.com/lvqgpu/lvqgpu/engine/data/internal/readtest"
	"github.com/lvqgpu/lvqgpu/internal/dataset"
	"github.com/lvqgpu/lvqgpu/internal/testenv"
)

func instrumentFile(t *testing.T, name string) string {
	return testenv.Shared(t, "data", "instruments", name)
}

func readInstrument(t *testing.T, name string) (*data.Dataset, [][]float64) {
	t.Helper()
	d, err := data.Read(instrumentFile(t, name), data.Options{Unlabelled: true})
	Check(t, err)
	return d, ValuesOf(d)
}

// The readings are those of other readers, of each file's first spectrum in the file's order. Those of the four
// compressions of JCAMP-DX are jcampconverter's.
func TestRealFilesOfInstruments(t *testing.T) {
	const mass, raman = "intensity against m/z", "intensity against Raman shift (cm-1)"
	const infrared, nmr = " against wavenumber (cm-1)", "frequency (Hz)"
	for _, c := range []struct {
		file, units            string
		spectra, points        int
		from, to, first, total float64
	}{
		{"flex_linear", mass, 1, 22431, 999.938791, 10001.925109, 11278, 63718223},
		{"flex_hpc/1/1SRef/fid", mass, 1, 113811, 700.021245, 3999.933366, 0, 880590},
		{"A1-0_A1.mzXML", mass, 1, 22431, 999.938782, 10001.9248, 11278, 63718223},
		{"hpc.mzXML", mass, 1, 24860, 700.585144, 3999.401367, 1, 880590},
		{"tiny1-compressed.mzXML3.0.mzXML", mass, 1, 5, 1, 5, 6, 40},
		{"peach_juice.0", "reflectance" + infrared, 1, 1816, 4000.1161, 499.53234, 0.90603346, 1395.44019},
		{"BF_lo_01_soil_cal.1", "absorbance" + infrared, 1, 1716, 3997.39681, 499.674601, 0.12397847, 1028.56963},
		{"Ft-ir.spc", "transmittance" + infrared, 1, 1776, 4000, 450, 95.137497, 150493.737},
		{"nir.spc", "Kubelka-Munk against wavelength (nm)", 20, 700, 1100, 2498, 0.00020048395, 238.526},
		{"sample1.spa", "absorbance" + infrared, 1, 1738, 3999.70312, 649.903564, 0.043998364, 180.315633},
		{"PE1800.DX", "transmittance" + infrared, 1, 3301, 4000, 700, 1.016, 3300.8899},
		{"BRUKAFFN.DX", nmr, 1, 16384, 24038.5, 0, 2259260, 618201754},
		{"BRUKPAC.DX", nmr, 1, 16384, 24038.5, 0, 2259260, 618201754},
		{"BRUKSQZ.DX", nmr, 1, 16384, 24038.5, 0, 2259260, 618201754},
		{"BRUKDIF.DX", nmr, 1, 16384, 24038.5, 0, 2254931, 616961840},
		{"pktab1.jdx", mass, 1, 3861, 0, 386, 0, 17118}, // in bins
		{"sp.wdf", raman, 1, 1015, 2787.5144, 1226.27527, 47.092709, 107421.228},
		{"line.wdf", raman, 235, 1015, 2787.50977, 1226.26758, 130.41046, 184842.301},
	} {
		d, rows := readInstrument(t, c.file)
		axis, row := slices.Clone(d.Axis), rows[0]
		if dataset.OriginOf(d).Order.Direction == dataset.Falling {
			slices.Reverse(axis)
			slices.Reverse(row)
		}
		Same(t, c.file, []any{d.Units, len(rows), len(row)}, []any{c.units, c.spectra, c.points})
		got := []float64{axis[0], axis[len(axis)-1], row[0], floats.Sum(row)}
		for k, want := range []float64{c.from, c.to, c.first, c.total} {
			if math.Abs(got[k]-want) > 1e-7*want {
				t.Errorf("%s: got %.10g, want %.10g", c.file, got[k], want)
			}
		}
	}
}

func TestSPCFilesAreTheirExports(t *testing.T) {
	for _, name := range []string{"s_xy.spc", "m_evenz.spc"} {
		d, rows := readInstrument(t, name)
		export, want := readInstrument(t, name+".txt")
		if name == "m_evenz.spc" { // its export takes the first spectrum's exponent, which is -1, for 0
			floats.Scale(0.5, want[0])
		}
		got, exported := slices.Concat(append(rows, d.Axis)...), slices.Concat(append(want, export.Axis)...)
		if !floats.EqualApprox(got, exported, 1e-10) {
			t.Errorf("%s differs from its export", name)
		}
	}
	// This export has the bits of each mass read as an integer, so only its values serve.
	d, rows := readInstrument(t, "m_xyxy.spc")
	var sums []float64
	export := strings.ReplaceAll(string(Must(os.ReadFile(instrumentFile(t, "m_xyxy.spc.txt")))), "\r", "")
	for scan := range strings.SplitSeq(strings.TrimSpace(export), "\n\n") {
		sum := 0.0
		for point := range slices.Chunk(strings.Fields(scan), 2) {
			sum += Must(strconv.ParseFloat(point[1], 64))
		}
		sums = append(sums, sum)
	}
	Same(t, "spectra", len(rows), len(sums))
	for i, row := range rows {
		Same(t, fmt.Sprint("sum ", i), floats.Sum(row), sums[i])
	}
	Same(t, "a peak", rows[0][slices.Index(d.Axis, 43.9)], 6823)
}

// Bruker's own converter wrote the mzXML, with masses in float32 and without the zeros.
func TestHighPrecisionCalibrationIsBrukers(t *testing.T) {
	d, rows := readInstrument(t, "flex_hpc")
	export, _ := readInstrument(t, "hpc.mzXML")
	var masses []float64
	for j, count := range rows[0] {
		if count > 0 {
			masses = append(masses, d.Axis[j])
		}
	}
	Same(t, "points", len(masses), len(export.Axis))
	for k, want := range export.Axis {
		tolerance := 1e-7 * want
		if 734 < want && want < 736.6 { // the converter fades the correction in below its range
			tolerance = 0.03
		}
		if math.Abs(masses[k]-want) > tolerance {
			t.Errorf("got m/z %g, want %g", masses[k], want)
		}
	}
}

func TestCutRealFilesAreNamed(t *testing.T) {
	for _, name := range []string{"BF_lo_01_soil_cal.1", "nir.spc", "m_xyxy.spc", "sample1.spa", "sp.wdf", "PE1800.DX"} {
		content := string(Must(os.ReadFile(instrumentFile(t, name))))
		for _, tenths := range []int{1, 5, 9} {
			dir := WriteFiles(t, "a/"+name, content, "b/"+name, content[:len(content)*tenths/10])
			Expect(t, dir, data.Options{}, "!b/"+name+"|cut short")
		}
	}
}
