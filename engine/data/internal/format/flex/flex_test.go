package flex_test

import (
	"fmt"
	"math"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/lvqgpu/lvqgpu/engine/data"
	. "github.com/lvqgpu/lvqgpu/engine/data/internal/readtest"
)

// acqu has 4 points, whose times make √(m/z) 10, 11, 12 and 13. A later record replaces an earlier one.
func acqu(records ...string) string {
	records = append([]string{"TD= 4", "DELAY= 1050", "DW= 100", "ML1= 1E+008", "ML2= 50", "ML3= 0"}, records...)
	return "##TITLE=  XMASS Parameter file\r\n##$" + strings.Join(records, " \r\n##$") + "\r\n##END=\r\n"
}

var (
	fid = Bytes([]int32{5, -1, 70000, 8})
	hpc = []string{
		"HPClUse= yes", "HPClOrd= 1", "HPClBLo= 110", "HPClBHi= 150",
		"HPCStr= < V1.0CHPCData  Order 1 vCoeff V1.0VectorDouble 2 1 0.25  c2 0 c0 0 endCHPCData >",
	}
	free = data.Options{Unlabelled: true}
)

const cubic = "NTBCal= <V3.0CCalibrator 12 V1.0CTOF2CalibrationConstants 1050 100 40 1e8 0.5 -1e-002 3 2 " +
	"V1.0CTOF2CalibrationConstants 0 0 0 0 0 0 0 -1  >"

func read(t testing.TB, fid, acqu string) (*data.Dataset, error) {
	return data.Read(filepath.Join(WriteFiles(t, "fid", fid, "acqu", acqu), "fid"), free)
}

func TestCountsAndMasses(t *testing.T) {
	for settings, want := range map[string]string{
		acqu():             "[100 121 144 169] [[5 0 70000 8]]",
		acqu("ML2= 1150"):  "[0 1 4] [[0 70000 8]]",
		acqu("BYTORDA= 1"): "[100 121 144 169] [[8.388608e+07 0 1.88016256e+09 1.34217728e+08]]",
		acqu(hpc...):       "[89.75 100 107 169] [[0 5 70000 8]]",
		acqu(append(slices.Clone(hpc), "HPClOrd= 0")...): "[100 121 144 169] [[5 0 70000 8]]",
	} {
		d := Must(read(t, fid, settings))
		Same(t, settings, fmt.Sprint(d.Axis, ValuesOf(d)), want)
		Same(t, "units and files", []any{d.Units, filepath.Base(d.Files[1])}, "[intensity against m/z acqu]")
	}
}

func TestMassesArriveAtTheirTimes(t *testing.T) {
	for settings, timeOf := range map[string]func(mass float64) float64{
		acqu("ML3= -0.3"): func(m float64) float64 { return 50 + 100*math.Sqrt(m) - 0.3*m },
		acqu(cubic): func(m float64) float64 {
			return 40 + 100*math.Sqrt(m+3) + 0.5*(m+3) - 0.01*math.Pow(m+3, 1.5)
		},
	} {
		for i, mass := range Must(read(t, fid, settings)).Axis {
			if got, want := timeOf(mass), 1050+100*float64(i); math.Abs(got-want) > 1e-9 {
				t.Errorf("m/z %g arrives at %g, want %g", mass, got, want)
			}
		}
	}
}

func TestRefusals(t *testing.T) {
	for settings, words := range map[string]string{
		acqu("TD= 5"): "cut short", acqu("TD= 1e12"): "cut short", acqu(cubic)[:150]: "acqu is cut short",
		acqu("SPType= 2"): "LIFT", "##$NUC1= <1H>": "NMR", acqu("ML1= 0"): "no calibration", "": "lacks the setting DELAY",
		acqu("ML3= -100"): "no masses", acqu("DW= fast"): `"fast" for DW`, acqu(hpc[:4]...): "HPCStr",
		acqu(cubic[:70]): "NTBCal",
	} {
		_, err := read(t, fid, settings)
		Refused(t, err, "fid: ", words)
	}
	Expect(t, WriteFiles(t, "a/s/0_A1/1/1SLin/fid", fid), free, "!a/s/0_A1/1/1SLin/fid|needs the file acqu")
	Expect(t, WriteFiles(t, "a/fid", fid, "a/acqu", acqu("POLARI= 1"), "b/fid", fid, "b/acqu", acqu("POLARI= 0")), free,
		"!polarity is positive")
}

// plate writes a spectrum into each of some folders, with what flexControl saves beside it.
func plate(t *testing.T, dirs ...string) string {
	files := []string{"info", "{}"}
	for _, dir := range dirs {
		files = append(files, dir+"/fid", fid, dir+"/acqu", acqu(), dir+"/sptype", "tof", dir+"/pdata/1/1r", fid)
	}
	return WriteFiles(t, files...)
}

func TestClassesAndGroups(t *testing.T) {
	for want, dirs := range map[string]string{
		"[a a a b] [a/s1 a/s1 a/s2 b/s1]":         "a/s1/0_A1/1/1SLin a/s1/0_A2/1/1SLin a/s2/0_A1_1SRef b/s1/0_A1/1/1SLin",
		"[p p p q] [p/0_A1 p/0_A1 p/0_A2 q/0_A1]": "p/0_A1/1/1SLin p/0_A1/2/1SLin p/0_A2/1/1SLin q/0_A1/1/1SLin",
		"[a a b] [a/x a/x b/y]":                   "a/x/p/0_A1/1/1SLin a/x/q/0_A1/1/1SLin b/y/r/0_A1/1/1SLin",
	} {
		d := Must(data.Read(plate(t, strings.Fields(dirs)...), data.Options{}))
		Same(t, d.Summary, fmt.Sprint(d.Labels, d.Groups), want)
	}
	Expect(t, plate(t, "test/a1/0_A1/1/1SLin", "train/a1/0_A1/1/1SLin"), data.Options{}, "!--label 1 or --label 2")

	samples := plate(t, "p/0_A1/1/1SLin", "p/0_A2/1/1SLin", "q/0_A3/1/1SLin", "r/0_A4/1/1SLin", "s/0_A5/1/1SLin")
	forModel := data.Options{Unlabelled: true, Axis: []float64{100, 121}}
	Same(t, "to classify", Must(data.Read(samples, forModel)).Groups, "[p p q r s]")
	Same(t, "one sample", Must(data.Read(filepath.Join(samples, "p"), forModel)).Groups, "[p p]")
	forModel.Axis, forModel.Units = []float64{900, 902}, data.Units{Axis: "wavelength"}
	Expect(t, samples, forModel, "!the axis is m/z in|fid, but wavelength in the model")
	for sheet, want := range map[string]string{
		"name,class\np,a\nq,a\nr,b\ns,b\n":               "[a a a b b] [p p q r s]",
		"name,class,group\np,a,1\nq,a,1\nr,b,2\ns,b,3\n": "[a a a b b] [1 1 1 2 3]",
		"spot,class\nA1,a\nA2,b\nA3,a\nA4,b\nA5,b\n":     "[a b a b b] [p/0_A1 p/0_A2 q/0_A3 r/0_A4 s/0_A5]",
	} {
		d := Must(data.Read(samples, data.Options{LabelsFile: WriteFile(t, sheet)}))
		Same(t, d.Summary, fmt.Sprint(d.Labels, d.Groups), want)
	}
}

// The counts are the times, so that each mass has one right value whatever the calibration.
func TestCalibrationsMeetOnOneAxis(t *testing.T) {
	const points = 300
	var files []string
	for k := range 9 {
		counts := make([]int32, points)
		for i := range counts {
			counts[i] = int32(20000 + 7*k + 2*i)
		}
		dir := fmt.Sprintf("%d/s%d/0_A1/1/1SLin/", k%2, k)
		settings := acqu(fmt.Sprint("TD= ", points), fmt.Sprint("DELAY= ", counts[0]), "DW= 2")
		files = append(files, dir+"fid", Bytes(counts), dir+"acqu", settings)
	}
	dir := WriteFiles(t, files...)
	d := Must(data.Read(dir, data.Options{}))
	rows := ValuesOf(d)
	for _, row := range rows {
		for j, mass := range d.Axis {
			if want := 50 + 100*math.Sqrt(mass); math.Abs(row[j]-want) > 1e-3 {
				t.Fatalf("%g at m/z %g, want %g", row[j], mass, want)
			}
		}
	}
	for stretch, want := range map[float64]bool{1.002: true, 1.02: false} {
		last := d.Axis[len(d.Axis)-1]
		_, err := d.Align(nil, []float64{last, last * stretch}, 2)
		_, errOfReading := data.Read(dir, data.Options{Axis: []float64{last, last * stretch}})
		Same(t, "beyond the end", []bool{err == nil, errOfReading == nil}, []bool{want, want})
	}
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(5))
	Same(t, "other cores", ValuesOf(Must(data.Read(dir, data.Options{}))), rows)
}

func FuzzFlex(f *testing.F) {
	for _, settings := range []string{acqu(), acqu(hpc...), acqu(cubic)} {
		f.Add(fid, settings)
	}
	f.Fuzz(func(t *testing.T, fid, settings string) {
		if d, err := read(t, fid, settings); err == nil {
			Check(t, d.Check())
		}
	})
}
