// Package prep holds the preprocessing steps that work on one row at a time.
//
// [Parse] reads a user's text into steps, [Fit] learns from training rows what some of them need,
// and [New] rebuilds the same [Pipeline] from stored steps. Slices are shared, not copied: neither
// those passed in nor those handed out may be changed afterwards.
package prep

import (
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
)

// The steps that the engine knows by name.
const (
	// Impute replaces a missing value by the training rows' mean of its column.
	Impute = "impute"
	// Interpolate fills a missing point of a curve in from its neighbours.
	Interpolate = "interpolate"
	// Crop keeps a range of the columns.
	Crop = "crop"
	// CutOut leaves a range of the columns out.
	CutOut = "cut"
	// Bin averages neighbouring columns.
	Bin = "bin"
	// Align warps a row to the mean training row.
	Align = "align"
	// Peaks keeps the heights of the peaks that the training rows have.
	Peaks = "peaks"
	// TIC divides a row by its sum.
	TIC = "tic"
	// Asinh is a logarithm that takes zeros and negative values.
	Asinh = "asinh"
)

// Step is one step of preprocessing, as a model file stores it.
type Step struct {
	Name string `json:"name"`
	// Args may stop short; the rest take their defaults.
	Args []float64 `json:"args,omitempty"`
	// Fitted is what the step learned from training rows: a mean row, asinh's divisors, or the columns of peaks.
	Fitted []float64 `json:"fitted,omitempty"`
}

// String gives the step as Parse reads it.
func (s Step) String() string {
	parts := []string{s.Name}
	for _, arg := range s.Args {
		parts = append(parts, formatNumber(arg))
	}
	return strings.Join(parts, ":")
}

// Fills reports whether the step fills in missing values. Its Fitted are then the columns' means.
func (s Step) Fills() bool { return s.Name == Impute || s.Name == Interpolate }

// Costly reports whether the step takes far longer than reading its row.
func (s Step) Costly() bool {
	k := kindNamed(s.Name)
	return k != nil && k.costly
}

// formatNumber leaves the plus out of an exponent, where it would look like the start of a step.
func formatNumber(v float64) string {
	return strings.NewReplacer("e+0", "e", "e+", "e").Replace(strconv.FormatFloat(v, 'g', -1, 64))
}

// kind describes the steps of one name.
type kind struct {
	name   string
	params []param
	// check, if set, refuses arguments that are each in range but don't go together.
	check func(args []float64) error
	// defaults, if set, replaces the arguments that are fromData, for a step that needs them before build.
	defaults func(args []float64, in Columns)
	// build sets the stage's kernel, and its Out, Matrix and work where it needs to.
	build func(s *Stage) error
	// fit is set if the step learns from training rows. It gives a value for each column, unless findsColumns is set.
	fit          func(t training) ([]float64, error)
	findsColumns bool
	costly       bool
	// alongAxis steps work on ranges of neighbouring columns, which a table of peaks lacks.
	alongAxis bool
	// takesMissing steps accept a missing value.
	takesMissing bool
	// unguarded steps deal with values that are not finite themselves, and make none.
	unguarded bool
}

// param describes an argument.
type param struct {
	name               string
	fallback, min, max float64
	whole              bool
}

const (
	maxSteps   = 32
	maxColumns = 1 << 27
	// fromData is the fallback of an argument whose default depends on the columns.
	fromData = math.MaxFloat64
	largest  = 1e300
)

var fromAndTo = []param{
	{name: "from", fallback: fromData, min: -largest, max: largest},
	{name: "to", fallback: fromData, min: -largest, max: largest},
}

var kinds = []kind{
	{name: TIC, build: buildTIC, unguarded: true},
	{
		name: Crop, build: buildCrop, check: checkCrop, params: fromAndTo,
		alongAxis: true, takesMissing: true, unguarded: true,
	},
	{
		name: CutOut, build: buildCutOut, check: checkCutOut, params: fromAndTo,
		alongAxis: true, takesMissing: true, unguarded: true,
	},
	{name: Bin, build: buildBin, alongAxis: true, params: []param{
		{name: "count", fallback: fromData, min: 1, max: maxColumns, whole: true},
	}},
	{name: "sqrt", build: buildSqrt},
	{name: "log", build: buildLog, costly: true, params: []param{{name: "offset", fallback: 1, max: largest}}},
	{name: Asinh, build: buildAsinh, fit: fitAsinh, costly: true},
	{name: "clip", build: buildClip},
	{name: "savgol", build: buildSavgol, check: checkSavgol, alongAxis: true, params: []param{
		{name: "window", fallback: 11, min: 3, max: 2001, whole: true},
		{name: "order", fallback: 2, max: 10, whole: true},
		{name: "derivative", max: 10, whole: true},
	}},
	{name: "snip", build: buildSNIP, costly: true, alongAxis: true, params: []param{
		{name: "iterations", fallback: 100, min: 1, max: 10000, whole: true},
	}},
	{name: "als", build: buildALS, costly: true, alongAxis: true, params: []param{
		{name: "lambda", fallback: 1e6, min: 1e-3, max: 1e10},
		{name: "p", fallback: 0.01, min: 1e-4, max: 0.9999},
		{name: "iterations", fallback: 10, min: 1, max: 1000, whole: true},
	}},
	{name: "snv", build: buildSNV},
	{name: "msc", build: buildMSC, fit: meanRow},
	{name: "emsc", build: buildMSC, fit: meanRow, alongAxis: true, params: []param{
		{name: "order", fallback: 2, max: 10, whole: true},
	}},
	{name: Align, build: buildAlign, fit: fitAlign, defaults: defaultAlign, costly: true, alongAxis: true, params: []param{
		{name: "reach", fallback: fromData, min: 1, max: farthestReach, whole: true},
	}},
	{
		name: Peaks, build: buildPeaks, fit: fitPeaks, defaults: defaultPeaks, findsColumns: true, alongAxis: true,
		params: []param{
			{name: "snr", fallback: 2, max: 1e6},
			{name: "half", fallback: fromData, min: 1, max: 2000, whole: true},
			{name: "share", fallback: 0.04, max: 1},
		},
	},
	{name: "area", build: buildArea},
	{name: Impute, build: buildImpute, fit: fitImpute, takesMissing: true, unguarded: true},
	{name: Interpolate, build: buildInterpolate, fit: fitInterpolate, takesMissing: true, unguarded: true},
}

// kindNamed returns nil for an unknown name.
func kindNamed(name string) *kind {
	for i := range kinds {
		if kinds[i].name == name {
			return &kinds[i]
		}
	}
	return nil
}

// resolve checks all that can be checked without the columns, and fills in the defaults.
func (s Step) resolve() (*kind, []float64, error) {
	k := kindNamed(s.Name)
	if k == nil {
		return nil, nil, unknownStep(s.Name)
	}
	if len(s.Args) > len(k.params) {
		return nil, nil, fmt.Errorf("%s: too many arguments; it is written %s", s.Name, k.usage())
	}
	args := slices.Clone(s.Args)
	for i, p := range k.params {
		if i >= len(s.Args) {
			args = append(args, p.fallback)
		} else if err := p.admit(args[i]); err != nil {
			return nil, nil, fmt.Errorf("%s: %w; it is written %s", s, err, k.usage())
		}
	}
	if k.check != nil {
		if err := k.check(args); err != nil {
			return nil, nil, fmt.Errorf("%s: %w; it is written %s", s, err, k.usage())
		}
	}
	return k, args, nil
}

func (p param) admit(v float64) error {
	if v >= p.min && v <= p.max && (!p.whole || v == math.Trunc(v)) {
		return nil
	}
	if p.whole {
		return fmt.Errorf("%s must be a whole number from %.0f to %.0f", p.name, p.min, p.max)
	}
	return fmt.Errorf("%s must be a number from %s to %s", p.name, formatNumber(p.min), formatNumber(p.max))
}

func (k *kind) usage() string {
	parts := []string{k.name}
	for _, p := range k.params {
		parts = append(parts, strings.ToUpper(p.name))
	}
	return strings.Join(parts, ":")
}

// checkSequence refuses steps that are too many, or in an order that makes no sense.
func checkSequence(steps []Step) error {
	if len(steps) > maxSteps {
		return fmt.Errorf("%d preprocessing steps, but at most %d are allowed", len(steps), maxSteps)
	}
	afterPeaks := false
	for _, s := range steps {
		if k := kindNamed(s.Name); afterPeaks && k != nil && k.alongAxis {
			return fmt.Errorf("%s can't follow peaks, which leaves a table and no curve: put it before", s.Name)
		}
		afterPeaks = afterPeaks || s.Name == Peaks
	}
	return nil
}
