package data

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/lvqgpu/lvqgpu/internal/decimal"
	"github.com/lvqgpu/lvqgpu/internal/phrase"
)

// roles says what each column of a table is for.
type roles struct {
	*table
	o                Options
	label, id, group *column
	features         []*column
	positions        []float64
	// leftOut has the titles of the columns without a role, by reason.
	leftOut []leftOut
	// idRank is how sure the id is: a row number gives way to a real id.
	idRank int
	// pinned is set where the model has named the features.
	pinned bool
}

type leftOut struct {
	why    string
	titles []string
}

// watch marks the columns whose cells must be kept as written, since they may not be features.
func (t *table) watch(o Options) {
	for _, c := range t.columns {
		c.asText = c.asText || !c.numeric() || isMetadataName(c.name)
	}
	if o.Label == "" && o.Group == "" && o.ID == "" && o.LabelName == "" {
		return
	}
	f := t.finder()
	for _, spec := range []string{o.Label, o.Group, o.ID, o.LabelName} {
		if spec == "" {
			continue
		}
		if c, err := f.one("", spec); err == nil {
			c.asText = true
		}
	}
}

func (r *roles) leave(c *column, why string) {
	c.role = taken
	k := slices.IndexFunc(r.leftOut, func(l leftOut) bool { return l.why == why })
	if k < 0 {
		k, r.leftOut = len(r.leftOut), append(r.leftOut, leftOut{why: why})
	}
	r.leftOut[k].titles = append(r.leftOut[k].titles, r.title(c))
}

func (r *roles) open() []*column {
	return r.where(func(c *column) bool { return c.role == undecided })
}

func (r *roles) openNumeric() []*column {
	return r.where(func(c *column) bool { return c.role == undecided && c.numeric() })
}

// followFlags gives the roles that the user and the model have named.
func (r *roles) followFlags() error {
	o := r.o
	if o.Label+o.Group+o.ID+o.LabelName == "" && len(o.Ignore)+len(o.Keep)+len(o.Features) == 0 {
		return nil
	}
	f := r.finder()
	for _, single := range []struct {
		flag, spec string
		column     **column
	}{{"--label", o.Label, &r.label}, {"--group", o.Group, &r.group}, {"--id", o.ID, &r.id}} {
		if single.spec == "" {
			continue
		}
		c, err := f.one(single.flag, single.spec)
		if err != nil && o.LabelsFile != "" && single.flag == "--group" {
			continue // the sample sheet may have it
		} else if err != nil {
			return err
		}
		*single.column, c.role = c, taken
	}
	if r.id != nil {
		r.idRank = math.MaxInt
	}
	ignored, errIgnore := f.many("--ignore", o.Ignore)
	keep, errKeep := f.many("--keep", o.Keep)
	if err := errors.Join(errIgnore, errKeep); err != nil {
		return err
	}
	for _, c := range ignored {
		if c == r.label {
			return fmt.Errorf("--label and --ignore both name %s", r.title(c))
		} else if c.role == undecided {
			r.leave(c, "--ignore")
		}
	}
	for _, name := range o.Features {
		if found := pick(r.columns, f.index.Find(name)); o.Axis == nil && len(found) > 0 {
			keep, r.pinned = append(keep, found...), true
		}
	}
	for _, c := range keep {
		if c.role == undecided {
			c.role = kept
		}
	}
	if found := f.index.Find(o.LabelName); r.label == nil && o.LabelsFile == "" && len(found) == 1 && r.columns[found[0]].role == undecided {
		r.label = r.columns[found[0]]
		r.label.role = taken
	}
	return nil
}

// markAxis marks the columns that are points of a spectrum.
func (r *roles) markAxis() error {
	if r.pinned {
		return nil
	}
	if r.axis != nil {
		for _, c := range r.where(func(c *column) bool { return c.numeric() && c.role != taken }) {
			c.role = onAxis
		}
		return nil
	}
	// A column whose name is a position stays on the axis if its cells are faulty.
	candidates := r.where(func(c *column) bool { return c.role != taken && (c.numeric() || decimal.IsNumber(c.name)) })
	columns, positions := findAxis(candidates, r.o.Axis != nil)
	if columns == nil {
		return nil
	}
	r.axis = make([]float64, len(r.columns))
	for k, c := range columns {
		if !c.numeric() && c.role == undecided && (c == r.columns[0] || c == r.columns[len(r.columns)-1]) {
			continue // a label under a name that pandas gave
		}
		if k > 0 && positions[k] == positions[k-1] {
			return fmt.Errorf("%ss %d and %d have the same position, %g; leave one out with --ignore", r.across, columns[k-1].number, c.number, positions[k])
		}
		if !c.numeric() {
			return r.notNumeric(c)
		}
		c.role, r.axis[c.slot] = onAxis, positions[k]
	}
	return nil
}

func (r *roles) notNumeric(c *column) error {
	i := max(slices.IndexFunc(c.texts, func(cell string) bool { return !isMissing(cell) && !decimal.IsNumber(cell) }), 0)
	return r.faultIn(c, fault{r.places[i], whyNotNumber(c.texts[i], '.')})
}

func (r *roles) faultIn(c *column, f fault) error {
	return fmt.Errorf("%s: %s; correct it, or leave the %s out with --ignore %s", r.cellPlace(f.place, c), f.why, r.across, c.spec())
}

// chooseFeatures decides on the columns that are left once the labels are known.
func (r *roles) chooseFeatures(labels []string) error {
	copies := r.copiesOf(labels)
	for _, c := range r.columns {
		switch {
		case c.role == taken:
		case c.role == kept && !c.numeric():
			return r.notNumeric(c)
		case c.role != kept && c.numeric() && r.isEmpty(c):
			if c.role = taken; c.name != "" || !r.named && c != r.columns[0] {
				r.leave(c, "empty")
			}
		case c.role != undecided:
			r.features = append(r.features, c)
		case !c.numeric():
			if !r.pinned && r.axis == nil && !c.categorical && holdsMeasurements(c.texts) && !isMetadataName(c.name) {
				return r.notNumeric(c)
			}
			r.leave(c, "text")
		case slices.Contains(copies, c):
			r.leave(c, "a copy of the label")
		case r.pinned:
			r.leave(c, "not in the model")
		case r.axis != nil:
			r.leave(c, "not on the axis")
		case isLabelName(c.name):
			r.leave(c, "named like a label")
		default:
			r.features = append(r.features, c)
		}
	}
	if r.features == nil {
		return fmt.Errorf("no numeric features remain%s; a numeric column comes back with --keep", r.describeLeftOut())
	}
	if k := slices.IndexFunc(r.features, func(c *column) bool { return isAxisName(c.name) }); k >= 0 && len(r.features) <= 3 && r.features[k].role != kept && len(r.places) > 50 {
		return fmt.Errorf("%s holds positions, so this seems to be a row for each point of each spectrum; give each spectrum one row or column, or use --keep %s", r.title(r.features[k]), r.features[k].spec())
	}
	if r.axis != nil && !slices.ContainsFunc(r.features, func(c *column) bool { return c.role != onAxis }) {
		slices.SortStableFunc(r.features, func(a, b *column) int { return cmp.Compare(r.axis[a.slot], r.axis[b.slot]) })
		for _, c := range r.features {
			r.positions = append(r.positions, r.axis[c.slot])
		}
	}
	return nil
}

// isEmpty reports whether a column has no value at all, and no model or later row may need it.
func (r *roles) isEmpty(c *column) bool {
	if c.fault != nil || r.partial || r.o.modelWidth() > 0 && (c.name != "" || !r.named && c != r.columns[0]) {
		return false
	}
	for i := range r.places {
		if !math.IsNaN(r.values.at(i, c.slot)) {
			return false
		}
	}
	return true
}

// holdsMeasurements reports whether a column of text is rather one of numbers that are badly written.
func holdsMeasurements(cells []string) bool {
	cells = cells[:min(len(cells), maxHead)]
	numbers := countFunc(cells, func(cell string) bool {
		return cell != "" && (cell[0] < 'A' || cell[0] > 'z') && (decimal.IsNumber(cell) || dressedNumber().MatchString(cell))
	})
	return numbers > 0 && 10*numbers >= len(cells)-countFunc(cells, isMissing)
}

// copiesOf finds the numeric columns that are the labels in another spelling.
func (r *roles) copiesOf(labels []string) []*column {
	numeric := r.openNumeric()
	if labels == nil || r.o.modelWidth() >= len(numeric) && r.axis == nil && !r.pinned {
		return nil
	}
	copies := slices.DeleteFunc(slices.Clone(numeric), func(c *column) bool {
		return !pairsUp(len(labels), func(i int) (string, float64, bool) {
			v := r.value(i, c)
			return labels[i], v, labels[i] != "" && !math.IsNaN(v)
		})
	})
	if len(copies) == len(numeric) && r.axis == nil && !r.pinned {
		return nil // each class is one point, as in a toy example
	}
	return copies
}

// pairsUp reports whether two columns match one to one, in rows enough to rule out chance.
func pairsUp[A, B comparable](rows int, pair func(i int) (a A, b B, known bool)) bool {
	there, back, count := map[A]B{}, map[B]A{}, 0
	for i := range rows {
		a, b, known := pair(i)
		if !known {
			continue
		}
		if other, seen := there[a]; seen && other != b {
			return false
		}
		if other, seen := back[b]; seen && other != a {
			return false
		}
		there[a], back[b] = b, a
		count++
	}
	return len(there) > 1 && count >= max(6, 2*len(there)) && 2*count > rows
}

func (r *roles) describeLeftOut() string {
	var parts []string
	for _, l := range r.leftOut {
		parts = append(parts, fmt.Sprintf("%s (%s)", phrase.List(l.titles), l.why))
	}
	if parts == nil {
		return ""
	}
	return "; left out " + strings.Join(parts, ", ")
}
