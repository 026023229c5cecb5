// Package roles decides what each column of a table is for: label, id, group, feature, or nothing.
//
// The order matters, since each step sees only the columns that are still undecided: Start, then
// FindLabel unless the label is known, then MarkRest and ChooseFeatures.
package roles

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/lvqgpu/lvqgpu/engine/data/internal/option"
	"github.com/lvqgpu/lvqgpu/engine/data/internal/table"
	"github.com/lvqgpu/lvqgpu/internal/dataset"
	"github.com/lvqgpu/lvqgpu/internal/phrase"
	"github.com/lvqgpu/lvqgpu/internal/usage"
)

// Roles says what each column of a table is for.
type Roles struct {
	*table.Table
	// Label, ID and Group are nil where the table has none.
	Label, ID, Group *table.Column
	Features         []*table.Column
	// Positions has that of each feature, if they are points of a spectrum.
	Positions []float64
	// Order is that in which the file has those.
	Order dataset.Order

	o       option.Options
	leftOut []leftOut
	// idRank is how sure the id is: a row number gives way to a real id.
	idRank int
	// offered has the rank of each column that might have been the id.
	offered map[*table.Column]int
	// byModel is set where the model has named the features.
	byModel bool
}

// leftOut has the titles of the columns that were left out for one reason.
type leftOut struct {
	why    string
	titles []string
}

// Start gives the roles that the options name, and finds the axis and the ids.
func Start(t *table.Table, o option.Options) (*Roles, error) {
	r := &Roles{Table: t, o: o, offered: map[*table.Column]int{}}
	for _, step := range []func() error{r.followOptions, r.markAxis, r.markIDs} {
		if err := step(); err != nil {
			return nil, err
		}
	}
	return r, nil
}

// OfSampleSheet finds the label and the group among the undecided columns of a sample sheet. The
// user may have named either.
func OfSampleSheet(t *table.Table, label, group string) (*Roles, error) {
	r := &Roles{Table: t, o: option.Options{Label: label, Group: group}, offered: map[*table.Column]int{}}
	if err := r.followOptions(); err != nil {
		return nil, err
	}
	if open := r.undecided(); r.Label == nil && len(open) == 1 {
		r.Label = take(open[0])
	}
	if r.Label == nil {
		err := r.FindLabel()
		if errors.Is(err, ErrNoLabel) {
			err = usage.Errorf("choose its label with {label} among %s", t.Titles(t.Columns))
		}
		if err != nil {
			return nil, err
		}
	}
	r.MarkRest(r.Label.Texts)
	return r, nil
}

// LeftOut says which columns were left out and why, or is empty.
func (r *Roles) LeftOut() string {
	if r.leftOut == nil {
		return ""
	}
	var parts []string
	for _, l := range r.leftOut {
		parts = append(parts, fmt.Sprintf("%s (%s)", phrase.List(l.titles), l.why))
	}
	return "left out " + strings.Join(parts, ", ")
}

func take(c *table.Column) *table.Column {
	c.Role = table.Taken
	return c
}

func (r *Roles) leave(c *table.Column, why string) {
	take(c)
	k := slices.IndexFunc(r.leftOut, func(l leftOut) bool { return l.why == why })
	if k < 0 {
		k = len(r.leftOut)
		r.leftOut = append(r.leftOut, leftOut{why: why})
	}
	r.leftOut[k].titles = append(r.leftOut[k].titles, r.Title(c))
}

func (r *Roles) undecided() []*table.Column {
	return r.Where(func(c *table.Column) bool { return c.Role == table.Undecided })
}

func (r *Roles) undecidedNumeric() []*table.Column {
	return r.Where(func(c *table.Column) bool { return c.Role == table.Undecided && c.Numeric() })
}

// featuresKnown reports whether the model or an axis has settled the features, so that no other column is one.
func (r *Roles) featuresKnown() bool { return r.byModel || r.Axis != nil }

// followOptions gives the roles that the user and the model have named.
func (r *Roles) followOptions() error {
	o := r.o
	if o.Label+o.Group+o.ID+o.LabelName == "" && len(o.Ignore)+len(o.Keep)+len(o.Features) == 0 {
		return nil
	}
	f := r.Finder()
	for _, single := range []struct {
		setting usage.Name
		spec    string
		column  **table.Column
	}{{"label", o.Label, &r.Label}, {"group", o.Group, &r.Group}, {"id", o.ID, &r.ID}} {
		if single.spec == "" {
			continue
		}
		switch c, err := f.One(single.setting, single.spec); {
		case err == nil:
			*single.column = take(c)
		case single.setting == "group" && o.LabelsFile != "": // the sample sheet may have it
		default:
			return err
		}
	}
	if r.ID != nil {
		r.idRank = math.MaxInt
	}
	ignored, errIgnore := f.Many("ignore", o.Ignore)
	kept, errKeep := f.Many("keep", o.Keep)
	if err := errors.Join(errIgnore, errKeep); err != nil {
		return err
	}
	why := o.Sprintf("{ignore}")
	for _, c := range ignored {
		if c == r.Label {
			return usage.Errorf("{label} and {ignore} both name %s", r.Title(c))
		}
		if c.Role == table.Undecided {
			r.leave(c, why)
		}
	}
	keep(kept)
	r.followModel(f)
	return nil
}

// followModel keeps the features that the model knows by name, and takes the label that it learnt from.
func (r *Roles) followModel(f table.Finder) {
	if r.o.Axis == nil {
		for _, name := range r.o.Features {
			if found := f.Named(name); len(found) > 0 {
				keep(found)
				r.byModel = true
			}
		}
	}
	if r.Label != nil || r.o.LabelsFile != "" {
		return
	}
	if found := f.Named(r.o.LabelName); len(found) == 1 && found[0].Role == table.Undecided {
		r.Label = take(found[0])
	}
}

func keep(columns []*table.Column) {
	for _, c := range columns {
		if c.Role == table.Undecided {
			c.Role = table.Kept
		}
	}
}
