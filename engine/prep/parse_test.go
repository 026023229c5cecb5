package prep

import (
	"math"
	"reflect"
	"strings"
	"testing"
)

func TestParse(t *testing.T) {
	for spec, want := range map[string]string{
		"none":                             "none",
		"crop:2000:9000+savgol:11:2:1+tic": "crop:2000:9000+savgol:11:2:1+tic",
		" SNV + ZScore+whiten ":            "snv+zscore+whiten",
		"whiten":                           "whiten",
		"als:1e+07:0.001+log:1e-9":         "als:1e7:0.001+log:1e-09",
	} {
		if plan, err := Parse(spec); err != nil || plan.String() != want {
			t.Errorf("%q: got %s (%v), want %s", spec, plan, err, want)
		}
	}
}

func TestParseRefuses(t *testing.T) {
	for spec, want := range map[string]string{
		"":                                 "no name",
		"tic++snv":                         "no name",
		"savgool":                          "did you mean savgol?",
		"savgol(11)":                       "did you mean savgol?",
		"z-score":                          "did you mean zscore?",
		"baseline":                         "did you mean snip or als?",
		"wavelet":                          `"wavelet"; the steps are tic, crop`,
		"tic+none":                         "stands alone",
		"zscore+tic":                       "come last",
		"whiten+zscore":                    "come last",
		"zscore+zscore":                    "come last",
		"zscore:1":                         "no arguments",
		"tic:1":                            "too many arguments",
		"crop":                             "crop:FROM:TO",
		"crop:2000-9000":                   "not a number",
		"crop:nan":                         "from must be",
		"als:1e5:0,01":                     "comma",
		"als:1e5:1":                        "p must be",
		"bin:2.5":                          "whole number",
		"peaks+tic+bin:9":                  "bin can't follow peaks",
		"savgol:10":                        "odd",
		"savgol:5:5":                       "less than the window",
		"savgol:5:1:2":                     "exceed the order",
		strings.Repeat("tic+", 40) + "tic": "at most 32",
	} {
		_, err := Parse(spec)
		requireError(t, spec, err, want)
	}
}

// FuzzParseAndNew also damages the parsed steps, as a model file might be.
func FuzzParseAndNew(f *testing.F) {
	for _, spec := range everyStep {
		f.Add(spec+"+zscore", 50, 0.0, 1.5, uint8(0))
		f.Add(spec, 50, 2.0, -1e300, uint8(1))
	}
	f.Fuzz(func(t *testing.T, spec string, count int, spacing, value float64, damage uint8) {
		plan, err := Parse(spec)
		if err != nil {
			return
		}
		if again, err := Parse(plan.String()); err != nil || !reflect.DeepEqual(again, plan) {
			t.Fatalf("%s is read back as %s (%v)", plan, again, err)
		}
		in := Columns{Count: count}
		row := make([]float64, min(max(count, 0), 100))
		for j := range row {
			row[j] = value * float64(j*j%7)
			if spacing != 0 {
				in.Axis = append(in.Axis, spacing*float64(j))
			}
		}
		for i := range plan.Steps {
			step := &plan.Steps[i]
			if kindNamed(step.Name).fit != nil {
				step.Fitted = row
			}
			if i+1 == int(damage) {
				step.Args = append(step.Args, value)
			}
		}
		p, err := New(plan.Steps, in)
		if err != nil {
			return
		}
		if loaded, err := New(p.Steps(), in); err != nil || !reflect.DeepEqual(loaded.Out(), p.Out()) {
			t.Fatalf("%v can't be loaded again: %v", p.Steps(), err)
		}
		if count != len(row) || in.requireFinite(row) != nil {
			return
		}
		dst := make([]float64, p.Out().Count)
		if p.Apply(dst, row) == nil {
			for _, v := range dst {
				if math.IsNaN(v) || math.IsInf(v, 0) {
					t.Fatalf("%s gave %v without an error", plan, dst)
				}
			}
		}
	})
}
