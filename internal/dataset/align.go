package dataset

import (
	"fmt"
	"slices"

	"github.com/lvqgpu/lvqgpu/internal/decimal"
	"github.com/lvqgpu/lvqgpu/internal/phrase"
	"github.com/lvqgpu/lvqgpu/internal/usage"
)

// Input describes the columns of a model. Only Count is needed.
type Input struct {
	Count int
	Names []string
	Axis  []float64
	// Order is that of the Axis in the training data, and Means has each column's mean there.
	Order Order
	Means []float64
	// Units are those of the training data.
	Units Units
}

// Align gives d in the columns of a model, which has count features and may know their names and
// axis. Columns are matched by axis, else by name, and by position only where one side has neither.
// The result is a view that shares d's values.
func (d *Dataset) Align(features []string, axis []float64, count int) (*Dataset, error) {
	in := Input{Count: count, Names: features, Axis: axis}
	if axis != nil {
		in.Order.Direction = Rising
	}
	return Match(d, in)
}

// Match is Align for a model that knows more of its columns.
func Match(d *Dataset, in Input) (*Dataset, error) {
	if err := d.Check(); err != nil {
		return nil, err
	}
	features, axis, count := in.Names, in.Axis, in.Count
	if count < 1 || features != nil && len(features) != count || axis != nil && len(axis) != count || !Rises(axis) {
		return nil, fmt.Errorf("a model of %s can't have these %d names and %d axis points",
			phrase.Count(count, "feature"), len(features), len(axis))
	}
	view, note, err := d.match(in)
	if err != nil {
		if d.Source != "" {
			err = fmt.Errorf("%s: %w", d.Source, err)
		}
		return nil, err
	}
	aligned := *d
	aligned.Features, aligned.Axis = features, axis
	aligned.origin.Order = in.Order
	if view != nil {
		aligned.X = view.view(d.X)
	}
	if note != "" {
		aligned.Summary += "; " + note
	}
	return &aligned, nil
}

// match gives what turns d's columns into the model's, or nil if they are the same, and a note for
// the summary.
func (d *Dataset) match(in Input) (view *Resampler, note string, err error) {
	features, axis, count := in.Names, in.Axis, in.Count
	if err := CheckUnits(d.Units, "the data", in.Units, "the model"); err != nil {
		return nil, "", err
	}
	_, cols := d.X.Dims()
	switch {
	case axis != nil && d.Axis != nil:
		return matchAxis(d.Axis, axis, d.Units.Or(in.Units))
	case features != nil && d.Features != nil:
		return matchNames(d.Features, features)
	case axis != nil && d.Features != nil:
		err = fmt.Errorf("the model needs spectra on an axis from %g to %g, but the columns' names are no positions",
			axis[0], axis[len(axis)-1])
	case features != nil && d.Axis != nil:
		err = fmt.Errorf("the model needs named features such as %s, but these are spectra on an axis",
			phrase.Quote(features[0]))
	case cols != count:
		err = usage.Errorf("found %s, but the model has %d, and there are no names to match them by; "+
			"leave columns out with {ignore}", phrase.Count(cols, "feature"), count)
	case axis != nil || d.Axis != nil:
		return d.matchByPosition(in)
	case features != nil || d.Features != nil:
		note = byPosition
	}
	return nil, note, err
}

const byPosition = "features matched by position, for want of names"

func (d *Dataset) matchByPosition(in Input) (*Resampler, string, error) {
	columns, err := d.findColumns(in)
	if err != nil || slices.IsSorted(columns) {
		return nil, byPosition, err
	}
	view := &Resampler{left: columns, weight: make([]float64, len(columns))}
	return view, byPosition + ", in the order of the training file", nil
}

func matchAxis(from, to []float64, units Units) (*Resampler, string, error) {
	if slices.Equal(from, to) {
		return nil, "", nil
	}
	r, err := units.Resampler(from, to)
	if err != nil {
		return nil, "", err
	}
	if err := CheckGaps(from, to); err != nil {
		return nil, "", err
	}
	interpolates := slices.ContainsFunc(r.weight, func(w float64) bool { return w != 0 })
	if !interpolates && len(from) > len(to) {
		return r, fmt.Sprintf("left out %s that the model lacks", phrase.Count(len(from)-len(to), "axis point")), nil
	}
	// A column that was dropped from the model's own axis is missing, and no other axis.
	absent := absentPoints(from, to)
	if len(absent) > 0 && len(to)-len(absent) == len(from) && 2*len(absent) < len(from) {
		return nil, "", fmt.Errorf("the axis is the model's, but lacks %s", phrase.List(absent))
	}
	return r, fmt.Sprintf("resampled from %d points to the model's %d", len(from), len(to)), nil
}

func absentPoints(from, to []float64) (absent []string) {
	for _, at := range to {
		if _, found := slices.BinarySearch(from, at); !found {
			absent = append(absent, decimal.Format(at))
		}
	}
	return absent
}

func matchNames(have, want []string) (*Resampler, string, error) {
	if slices.Equal(have, want) {
		return nil, "", nil
	}
	index := NewNameIndex(have)
	r := &Resampler{left: make([]int, len(want)), weight: make([]float64, len(want))}
	used := make([]bool, len(have))
	var missing, extra []string
	for j, name := range want {
		switch found := index.Find(name); {
		case len(found) == 0:
			missing = append(missing, phrase.Quote(name))
		case len(found) > 1 || used[found[0]]:
			return nil, "", fmt.Errorf("the name %s stands for more than one feature, so they can't be matched",
				phrase.Quote(name))
		default:
			r.left[j] = found[0]
			used[found[0]] = true
		}
	}
	if missing != nil {
		return nil, "", fmt.Errorf("missing %s of the model: %s", phrase.Count(len(missing), "feature"), phrase.List(missing))
	}
	for j, name := range have {
		if !used[j] {
			extra = append(extra, phrase.Quote(name))
		}
	}
	if extra == nil {
		return r, "", nil
	}
	return r, "left out, as the model lacks them: " + phrase.List(extra), nil
}
