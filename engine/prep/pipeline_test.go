package prep

import (
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"os"
	"reflect"
	"runtime/debug"
	"slices"
	"strings"
	"sync"
	"testing"

	"gonum.org/v1/gonum/floats"

	"github.com/lvqgpu/lvqgpu/engine/data"
)

type matrix = data.Matrix[float64]

func mustParse(t testing.TB, spec string) []Step {
	t.Helper()
	plan, err := Parse(spec)
	if err != nil {
		t.Fatal(err)
	}
	return plan.Steps
}

// fitAll fits on every row of x.
func fitAll(t testing.TB, spec string, axis []float64, x matrix) *Pipeline {
	t.Helper()
	rows := make([]int, len(x))
	for i := range rows {
		rows[i] = i
	}
	p, err := Fit(mustParse(t, spec), Columns{Count: len(x[0]), Axis: axis}, x, rows)
	if err != nil {
		t.Fatal(err)
	}
	return p
}

func apply(t testing.TB, p *Pipeline, row []float64) []float64 {
	t.Helper()
	dst := slices.Repeat([]float64{math.NaN()}, p.Out().Count)
	if err := p.Apply(dst, row); err != nil {
		t.Fatal(err)
	}
	return dst
}

func randomRows(rows, cols int) matrix {
	rng := rand.New(rand.NewPCG(1, 2))
	x := make(matrix, rows)
	for i := range x {
		for j := range cols {
			x[i] = append(x[i], 2+math.Sin(float64(j)/5)+rng.Float64())
		}
	}
	return x
}

// requireClose measures the error against the largest wanted value.
func requireClose(t *testing.T, got, want []float64, tolerance float64) {
	t.Helper()
	if len(got) != len(want) || floats.HasNaN(got) ||
		floats.Distance(got, want, math.Inf(1)) > tolerance*floats.Norm(want, math.Inf(1)) {
		t.Fatalf("got  %v\nwant %v", got, want)
	}
}

func requireError(t *testing.T, input any, err error, want string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), want) {
		t.Errorf("%v: got the error %v, want one with %q", input, err, want)
	}
}

func TestStoredValues(t *testing.T) {
	for _, source := range []string{"scipy", "maldiquant"} {
		var stored struct {
			Axis     []float64
			Rows     matrix
			FirstRow map[string][]float64 `json:"first_row"`
		}
		text, err := os.ReadFile("../../testdata/prep/" + source + ".json")
		if err = errors.Join(err, json.Unmarshal(text, &stored)); err != nil || len(stored.FirstRow) == 0 {
			t.Fatalf("no values from %s: %v", source, err)
		}
		for spec, want := range stored.FirstRow {
			t.Run(spec, func(t *testing.T) {
				tolerance := 1e-10
				if spec == "als" {
					tolerance = 1e-7 // the condition number is about 16 λ / p = 1.6e9
				}
				requireClose(t, apply(t, fitAll(t, spec, stored.Axis, stored.Rows), stored.Rows[0]), want, tolerance)
			})
		}
	}
}

var everyStep = []string{
	"none", "tic", "crop:3:40", "bin:17", "sqrt", "log", "clip", "savgol:7:3:1",
	"snip:5", "als", "snv", "msc", "area", "impute", "interpolate", "asinh",
	"cut:3:20", "emsc", "align", "peaks",
	"impute+crop:2+sqrt+bin:30+msc+savgol+snip+tic",
}

func TestStoredInPlaceAndConcurrentRunsAgree(t *testing.T) {
	x := randomRows(4, 50)
	for _, spec := range everyStep {
		p := fitAll(t, spec, nil, x)
		var steps []Step
		text, err := json.Marshal(p.Steps())
		if err = errors.Join(err, json.Unmarshal(text, &steps)); err != nil {
			t.Fatal(err)
		}
		loaded, err := New(steps, p.In())
		if err != nil {
			t.Fatal(err)
		}
		var wg sync.WaitGroup
		for _, row := range x {
			want := apply(t, p, row)
			wg.Go(func() {
				for range 20 {
					buffer := slices.Clone(row)
					got := buffer[:len(want)]
					if err := loaded.Apply(got, buffer); err != nil || !floats.EqualApprox(got, want, 1e-13) {
						t.Errorf("%s: got %v (%v), want %v", spec, got, err, want)
					}
				}
			})
		}
		wg.Wait()
	}
	if !reflect.DeepEqual(x, randomRows(4, 50)) {
		t.Error("the input was changed")
	}
}

func TestApplyDoesNotAllocate(t *testing.T) {
	if info, ok := debug.ReadBuildInfo(); ok &&
		slices.Contains(info.Settings, debug.BuildSetting{Key: "-race", Value: "true"}) {
		t.Skip("the race detector empties pools at random")
	}
	x := randomRows(8, 50)
	for _, spec := range everyStep {
		p := fitAll(t, spec, nil, x)
		dst := apply(t, p, x[0])
		if n := testing.AllocsPerRun(200, func() { _ = p.Apply(dst, x[0]) }); n > 0 {
			t.Errorf("%s allocates %v times a row", spec, n)
		}
	}
}

func TestLinearStagesEqualTheirNarrowMatrices(t *testing.T) {
	x := randomRows(1, 40000)
	for spec, width := range map[string]int{
		"cut:9:99":       1,
		"crop:777:30001": 1, "bin:3696": 12, "bin:39999": 2, "bin:1": 40000, "savgol:21:3:1": 21, "savgol:7:2": 7,
	} {
		p := fitAll(t, spec, nil, x)
		var product []float64
		widest := 0
		for _, band := range p.Stages()[0].Matrix() {
			product = append(product, floats.Dot(band.Weights, x[0][band.First:][:len(band.Weights)]))
			widest = max(widest, len(band.Weights))
		}
		requireClose(t, product, apply(t, p, x[0]), 1e-13)
		if widest != width {
			t.Errorf("%s: a band of %d, want %d", spec, widest, width)
		}
	}
}

func TestBinKeepsTheMeanAtAnyCount(t *testing.T) {
	x := randomRows(1, 22304)
	for spec, count := range map[string]int{
		"bin": 3696, "bin:1": 1, "bin:11152": 11152, "bin:22303": 22303, "bin:22304": 22304,
	} {
		got := apply(t, fitAll(t, spec, nil, x), x[0])
		requireClose(t, []float64{floats.Sum(got) / float64(count)}, []float64{floats.Sum(x[0]) / 22304}, 1e-12)
	}
}

func TestWideSavgolKeepsAPolynomial(t *testing.T) {
	row, slope := make([]float64, 2500), make([]float64, 2500)
	for j := range row {
		u := float64(j)/1250 - 1
		row[j], slope[j] = math.Pow(u, 10), 10*math.Pow(u, 9)/1250
	}
	requireClose(t, apply(t, fitAll(t, "savgol:2001:10:1", nil, matrix{row}), row), slope, 1e-11)
}

func TestEMSCUndoesAGainAndAPolynomialOfTheAxis(t *testing.T) {
	x, axis := randomRows(1, 60), make([]float64, 60)
	for j := range axis {
		axis[j] = 4000 + float64(j*j)
	}
	for order := range 11 {
		p := fitAll(t, fmt.Sprint("emsc:", order), axis, x)
		baseline, scattered := make([]float64, 60), make([]float64, 60)
		for j, at := range axis {
			baseline[j] = 3 * math.Pow(at/3000-2, float64(order))
			scattered[j] = 0.4*x[0][j] + baseline[j]
		}
		requireClose(t, apply(t, p, scattered), x[0], 1e-11)
		if err := p.Apply(scattered, baseline); err == nil {
			t.Errorf("order %d takes a bare baseline", order)
		}
	}
}

func TestOutColumns(t *testing.T) {
	names, axis := []string{"a", "b", "c", "d"}, []float64{10, 20, 30, 50}
	for _, c := range []struct {
		spec     string
		in, want Columns
	}{
		{"crop:30:15", Columns{4, names, axis}, Columns{2, names[1:3], axis[1:3]}},
		{"crop:20", Columns{4, nil, axis}, Columns{3, nil, axis[1:]}},
		{"crop:1:2", Columns{4, names, nil}, Columns{2, names[:2], nil}},
		{"cut:30:15", Columns{4, names, axis}, Columns{2, []string{"a", "d"}, []float64{10, 50}}},
		{"cut:1:2", Columns{4, names, nil}, Columns{2, names[2:], nil}},
		{"bin:2", Columns{4, names, axis}, Columns{2, nil, []float64{15, 40}}},
		{"bin:3", Columns{4, names, nil}, Columns{3, []string{"a..b", "b..c", "c..d"}, nil}},
		{"bin+snv", Columns{4, names, axis}, Columns{4, names, axis}},
	} {
		if p, err := New(mustParse(t, c.spec), c.in); err != nil {
			t.Error(err)
		} else if !reflect.DeepEqual(p.Out(), c.want) {
			t.Errorf("%s: got %v, want %v", c.spec, p.Out(), c.want)
		}
	}
}

func TestRowsThatCannotBeProcessed(t *testing.T) {
	for _, c := range []struct {
		spec string
		row  []float64
		want string
	}{
		{"tic", []float64{0, 0, 0}, "tic: all values are zero"},
		{"area", []float64{0, 0, 0}, "area: all values are zero"},
		{"tic", []float64{1, -3, 1}, "sum to 0 or less"},
		{"snv+tic", []float64{0.1, 0.7, 0.3}, "sum to 0 or less"},
		{"tic", []float64{1e308, 1e308, 1}, "too large"},
		{"tic", []float64{5e-324, 0, 0}, "too small"},
		{"snv", []float64{1e200, 0, 0}, "too large"},
		{"tic", []float64{1, math.NaN(), 1}, "the feature at 20 is missing"},
		{"snip", []float64{1, math.Inf(1), 1}, "the feature at 20 is infinite"},
		{"impute", []float64{1, math.Inf(1), 1}, "infinite"},
		{"interpolate", []float64{math.NaN(), math.Inf(1), 1}, "the feature at 20 is infinite"},
		{"sqrt", []float64{1, 1, -2}, "sqrt: the feature at 30 is negative (-2)"},
		{"log", []float64{-0.5, 1, 1}, "negative"},
		{"log:0", []float64{0, 1, 1}, "no logarithm"},
		{"snv", []float64{0.1, 0.1, 0.1}, "all values are equal"},
		{"msc", []float64{7, 7, 7}, "all values are equal"},
		{"msc", []float64{1, 5, 1}, "uncorrelated"},
		{"emsc:0", []float64{7, 7, 7}, "all values are equal"},
		{"tic", []float64{1, 2}, "turns 3 features into 3, not 2"},
	} {
		p := fitAll(t, c.spec, []float64{10, 20, 30}, matrix{{1, 2, 3}})
		requireError(t, c.spec, p.Apply(make([]float64, 3), c.row), c.want)
	}
}

func TestNewRefuses(t *testing.T) {
	three, axis := Columns{Count: 3}, Columns{Count: 3, Axis: []float64{10, 20, 30}}
	for _, c := range []struct {
		step Step
		in   Columns
		want string
	}{
		{Step{Name: "zscore"}, three, "unknown"},
		{Step{Name: "msc"}, three, "expected 3 fitted values, got 0"},
		{Step{Name: "tic", Fitted: []float64{1}}, three, "expected 0 fitted values"},
		{Step{Name: "msc", Fitted: []float64{1, 1, 1}}, three, "flat"},
		{Step{Name: Impute, Fitted: []float64{1, math.NaN(), 1}}, three, "feature 2 is NaN"},
		{Step{Name: "bin", Args: []float64{4}}, three, "4 bins of 3"},
		{Step{Name: "savgol"}, three, "wider"},
		{Step{Name: "crop", Args: []float64{2, 9000}}, three, "no axis"},
		{Step{Name: "crop", Args: []float64{40}}, axis, "runs from 10 to 30"},
		{Step{Name: "cut", Args: []float64{15}}, axis, "both ends"},
		{Step{Name: "cut", Args: []float64{11, 19}}, axis, "no feature lies"},
		{Step{Name: "cut", Args: []float64{0, 99}}, axis, "none would be left"},
		{Step{Name: "emsc", Fitted: []float64{1, 5, 2}}, axis, "bare baseline"},
		{Step{Name: "emsc", Args: []float64{3}, Fitted: []float64{1, 5, 2}}, axis, "too few positions"},
		{Step{Name: "align", Fitted: []float64{1, 5, 2}}, axis, "18 or more features"},
		{Step{Name: "peaks"}, axis, "got none"},
		{Step{Name: "peaks", Fitted: []float64{3}}, axis, "from 0 to 2"},
		{Step{Name: "peaks", Fitted: []float64{1, 1}}, axis, "rising"},
		{Step{Name: "als"}, Columns{Count: 2}, "3 or more"},
		{Step{Name: "tic"}, Columns{Count: math.MaxInt}, "takes from 1"},
		{Step{Name: "tic"}, Columns{Count: 2, Names: []string{"a"}}, "1 names"},
		{Step{Name: "tic"}, Columns{Count: 2, Axis: []float64{2, 1}}, "rising"},
	} {
		_, err := New([]Step{c.step}, c.in)
		requireError(t, c.step, err, c.want)
	}
}

func TestFitSeesTrainingRowsOnly(t *testing.T) {
	nan := math.NaN()
	x := matrix{{1, nan, nan}, {100, 100, 100}, {7, 9, nan}, {-1, 0, 0}}
	steps := mustParse(t, "impute+sqrt+msc")
	p, err := Fit(steps, Columns{Count: 3}, x, []int{0, 2})
	if err != nil {
		t.Fatal(err)
	}
	requireClose(t, p.Steps()[0].Fitted, []float64{4, 9, 0}, 0)
	requireClose(t, p.Steps()[2].Fitted, []float64{(1 + math.Sqrt(7)) / 2, 3, 0}, 1e-15)
	if steps[0].Fitted != nil {
		t.Error("Fit changed the steps that splits share")
	}
	_, err = Fit(steps, Columns{Count: 3}, x, []int{1, 3})
	if bad, ok := errors.AsType[*RowError](err); !ok || bad.Row != 3 {
		t.Errorf("got %v, want an error about row 3", err)
	}
	_, err = Fit(steps[2:], Columns{Count: 3}, x, []int{1, 2})
	requireError(t, "msc", err, "sample 3: msc: feature 3 is missing")
	_, err = Fit(steps, Columns{Count: 3}, x, nil)
	requireError(t, "no rows", err, "no training rows")
}

func TestCut(t *testing.T) {
	for spec, want := range map[string]int{"none": 0, "bin+tic": 2, "sqrt+msc+tic": 1, "impute+tic": 0} {
		steps := mustParse(t, spec)
		fixed, fitted := Cut(steps)
		if len(fixed) != want || !reflect.DeepEqual(slices.Concat(fixed, fitted), steps) {
			t.Errorf("%s: got %v and %v", spec, fixed, fitted)
		}
	}
}

func BenchmarkApply(b *testing.B) {
	x := randomRows(2, 3696)
	for _, spec := range []string{"tic", "bin:600", "savgol", "savgol:15:2:1", "snip", "als", "snv", "msc", "asinh"} {
		b.Run(spec, func(b *testing.B) {
			p := fitAll(b, spec, nil, x)
			dst := apply(b, p, x[0])
			for b.Loop() {
				if err := p.Apply(dst, x[0]); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}
