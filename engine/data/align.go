package data

import (
	"fmt"
	"slices"
	"sort"
)

// Align gives d in the columns of a model, which has count features and may know their names and
// axis. Columns are matched by axis, else by name, and by position only where one side has neither.
// The result is a view that shares d's values.
func (d *Dataset) Align(features []string, axis []float64, count int) (*Dataset, error) {
	_, cols := d.X.Dims()
	var (
		view *Resampler
		note string
		err  error
	)
	switch {
	case axis != nil && d.Axis != nil:
		view, note, err = matchAxis(d.Axis, axis)
	case features != nil && d.Features != nil:
		view, note, err = matchNames(d.Features, features)
	case axis != nil && d.Features != nil:
		err = fmt.Errorf("the model needs spectra on an axis from %g to %g, but the columns' names are no positions", axis[0], axis[len(axis)-1])
	case features != nil && d.Axis != nil:
		err = fmt.Errorf("the model needs named features such as %s, but these are spectra on an axis", quote(features[0]))
	case cols != count:
		err = fmt.Errorf("found %s, but the model has %d, and there are no names to match them by; leave columns out with --ignore", counted(cols, "feature"), count)
	case features != nil || axis != nil || d.Features != nil || d.Axis != nil:
		note = "features matched by position, for want of names"
	}
	if err != nil {
		if d.Source != "" {
			err = fmt.Errorf("%s: %w", d.Source, err)
		}
		return nil, err
	}
	aligned := *d
	aligned.Features, aligned.Axis = features, axis
	if view != nil {
		aligned.X = resampled{d.X, view, newRowPool(cols)}
	}
	if note != "" {
		aligned.Summary += "; " + note
	}
	return &aligned, nil
}

func matchAxis(from, to []float64) (*Resampler, string, error) {
	if slices.Equal(from, to) {
		return nil, "", nil
	}
	r, err := NewResampler(from, to)
	if err != nil {
		return nil, "", err
	}
	if !slices.ContainsFunc(r.weight, func(w float64) bool { return w != 0 }) && len(from) > len(to) {
		return r, fmt.Sprintf("left out %s that the model lacks", counted(len(from)-len(to), "axis point")), nil
	}
	// A column that was dropped from the model's own axis is missing, and no other axis.
	if absent := absentPoints(from, to); len(absent) > 0 && len(to)-len(absent) == len(from) && 2*len(absent) < len(from) {
		return nil, "", fmt.Errorf("the axis is the model's, but lacks %s", listed(absent))
	}
	return r, fmt.Sprintf("resampled from %d points to the model's %d", len(from), len(to)), nil
}

func absentPoints(from, to []float64) (absent []string) {
	for _, at := range to {
		if i := sort.SearchFloat64s(from, at); i == len(from) || from[i] != at {
			absent = append(absent, formatNumber(at))
		}
	}
	return absent
}

func matchNames(have, want []string) (*Resampler, string, error) {
	if slices.Equal(have, want) {
		return nil, "", nil
	}
	index := newNameIndex(have)
	r := &Resampler{left: make([]int, len(want)), weight: make([]float64, len(want))}
	used := make([]bool, len(have))
	var missing, extra []string
	for j, name := range want {
		switch found := index.find(name); {
		case len(found) == 0:
			missing = append(missing, quote(name))
		case len(found) > 1 || used[found[0]]:
			return nil, "", fmt.Errorf("the name %s stands for more than one feature, so they can't be matched", quote(name))
		default:
			r.left[j], used[found[0]] = found[0], true
		}
	}
	if missing != nil {
		return nil, "", fmt.Errorf("missing %s of the model: %s", counted(len(missing), "feature"), listed(missing))
	}
	for j, name := range have {
		if !used[j] {
			extra = append(extra, quote(name))
		}
	}
	if extra == nil {
		return r, "", nil
	}
	return r, "left out, as the model lacks them: " + listed(extra), nil
}
