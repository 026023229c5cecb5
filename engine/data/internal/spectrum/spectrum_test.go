package spectrum_test

import (
	"fmt"
	"math"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/lvqgpu/lvqgpu/engine/data"
	. "github.com/lvqgpu/lvqgpu/engine/data/internal/readtest"
)

// sparse writes a profile in steps of 0.01 that has only the points of its peaks, with or without a zero on each side.
func sparse(zeros bool, centres ...float64) string {
	shape := []float64{1, 20, 60, 100, 60, 20, 1}
	if zeros {
		shape = slices.Concat([]float64{0}, shape, []float64{0})
	}
	return Lines("", len(centres)*len(shape), func(i int) string {
		k := i % len(shape)
		return fmt.Sprintf("%.2f,%g", centres[i/len(shape)]+0.01*float64(k-len(shape)/2), shape[k])
	})
}

func sums(d *data.Dataset) (all []string) {
	for _, row := range ValuesOf(d) {
		sum := 0.0
		for _, v := range row {
			sum += v
		}
		all = append(all, fmt.Sprintf("%.6g", sum))
	}
	return all
}

func TestDroppedZerosLoseNoPeak(t *testing.T) {
	for _, zeros := range []bool{true, false} {
		dir := WriteFiles(t, "a/1.csv", sparse(zeros, 101, 102, 103, 104, 105), "b/1.csv", sparse(zeros, 99, 102, 103, 107),
			"b/2.csv", sparse(zeros, 103))
		d := Must(data.Read(dir, data.Options{}))
		Same(t, d.Summary, sums(d), "[1310 1048 262]")
		at107, values := slices.Index(d.Axis, 107), ValuesOf(d)
		Same(t, "at 107", []float64{values[0][at107], values[1][at107]}, "[0 100]")

		later := Must(ReadText(sparse(zeros, 101, 106, 107, 108), data.Options{Unlabelled: true, Axis: d.Axis}))
		Same(t, later.Summary, sums(later), "[524]")
	}
}

// peaks writes a list whose steps lie between least and 70, and whose heights sum to 2n.
func peaks(n, seed int, least float64) string {
	x := 2000.0
	return Lines("mass,intensity", n, func(i int) string {
		x += least + (70-least)*Noise(i, seed)/10
		return fmt.Sprintf("%.3f,%d", x, 1+2*(i%2))
	})
}

func TestPeakListsAreBinned(t *testing.T) {
	for _, least := range []float64{1, 20, 30} {
		for _, n := range []int{8, 40, 300} {
			d := Must(data.Read(WriteFiles(t, "a/1.csv", peaks(n, 1, least), "b/1.csv", peaks(n, 2, least)), data.Options{}))
			Same(t, d.Summary, sums(d), []int{2 * n, 2 * n})
		}
	}
	nominal := func(first int) string {
		return Lines("", 40, func(i int) string { return fmt.Sprint(first+i/4*14+i%4, ",", 1+2*(i%2)) })
	}
	d := Must(data.Read(WriteFiles(t, "a/1.csv", nominal(41), "b/1.csv", nominal(46)), data.Options{}))
	Same(t, d.Summary, sums(d), "[80 80]")
	profile := Lines("", 200, func(i int) string { return fmt.Sprint(2000+i, ",1") })
	Expect(t, WriteFiles(t, "a/1.csv", peaks(300, 1, 1), "a/2.csv", profile, "b/1.csv", profile), data.Options{},
		"!2.csv is a profile|1.csv is a centroided list")
}

func TestCurvesOnUnevenAxesAreInterpolated(t *testing.T) {
	for name, position := range map[string]func(i int) float64{
		"rounded":   func(i int) float64 { return math.Round(1.4*float64(i)) / 10 },
		"two steps": func(i int) float64 { return float64(i + 3*max(i-50, 0)) },
		"jitter":    func(i int) float64 { return float64(i) + Noise(i, 0)/12 },
	} {
		line := func(shift float64) string {
			return Lines("", 100, func(i int) string { x := 400 + position(i) + shift; return fmt.Sprintf("%.4f,%.4[1]f", x) })
		}
		d := Must(data.Read(WriteFiles(t, "a/1.csv", line(0), "b/1.csv", line(0.1)), data.Options{}))
		for _, row := range ValuesOf(d) {
			Same(t, name, fmt.Sprintf("%.4f", row), fmt.Sprintf("%.4f", d.Axis))
		}
	}
}

func TestAGapInACurveIsNotBridged(t *testing.T) {
	curve := func(gap int) string {
		return Lines("", 100-gap, func(i int) string { x := 400 + 2*(i+gap*(i/50)); return fmt.Sprint(x, ",", x) })
	}
	whole := Must(ReadText(curve(0), data.Options{Unlabelled: true}))
	for _, o := range []data.Options{{}, {Axis: whole.Axis}} {
		Expect(t, WriteFiles(t, "a/1.csv", curve(0), "b/1.csv", curve(2)), o, "2x100 axis=400 label=a id=a/1.csv")
		Expect(t, WriteFiles(t, "a/1.csv", curve(0), "b/cut.csv", curve(20)), o, "!cut.csv|between 498 and 540")
	}
}

func FuzzTwoSpectra(f *testing.F) {
	f.Add(sparse(true, 101, 102, 104), sparse(false, 101, 103, 104, 107))
	f.Add(peaks(12, 1, 1), peaks(12, 2, 1))
	dir := WriteFiles(f, "1.csv", "", "2.csv", "")
	f.Fuzz(func(t *testing.T, first, second string) {
		Check(t, os.WriteFile(filepath.Join(dir, "1.csv"), []byte(first), 0o600))
		Check(t, os.WriteFile(filepath.Join(dir, "2.csv"), []byte(second), 0o600))
		if d, err := data.Read(dir, data.Options{Unlabelled: true}); err == nil {
			Check(t, d.Check())
		}
	})
}
