// Package assemble turns what a format has read, a table or spectra, into a dataset: it gives the
// columns their roles, joins the labels, drops what can't be learnt from, and writes the summary.
package assemble

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/lvqgpu/lvqgpu/engine/data/internal/lexicon"
	"github.com/lvqgpu/lvqgpu/engine/data/internal/option"
	"github.com/lvqgpu/lvqgpu/engine/data/internal/roles"
	"github.com/lvqgpu/lvqgpu/engine/data/internal/samplesheet"
	"github.com/lvqgpu/lvqgpu/engine/data/internal/seq"
	"github.com/lvqgpu/lvqgpu/engine/data/internal/table"
	"github.com/lvqgpu/lvqgpu/internal/dataset"
	"github.com/lvqgpu/lvqgpu/internal/usage"
)

// Assembler makes the dataset of one source, or one of each of its chunks.
type Assembler struct {
	// Independent takes the samples as unrelated, whatever repeats.
	Independent bool

	source string
	o      option.Options
	// sheet is the content of the file of labels, or nil. howJoined says how it met the samples.
	sheet          *samplesheet.Sheet
	howJoined      string
	sheetHasGroups bool
	// roles are settled by the first chunk. Spectra have none.
	roles    *roles.Roles
	speller  speller
	grouping grouping
	// These count over all chunks.
	keptWithoutLabels            int
	samples, missingValues       int
	withoutLabels, withoutValues excluded
}

// excluded counts samples that were left out for one reason, and remembers the first.
type excluded struct {
	count int
	first string
}

func (e *excluded) add(place string) {
	if e.count == 0 {
		e.first = place
	}
	e.count++
}

// New prepares for a source. The sheet is nil unless the labels stand apart.
func New(source string, sheet *samplesheet.Sheet, o option.Options) *Assembler {
	return &Assembler{source: source, o: o, sheet: sheet, speller: speller{o: o}}
}

// Table makes a dataset, which takes over the table's rows. Later chunks must come in the same table.
func (a *Assembler) Table(t *table.Table) (*dataset.Dataset, error) {
	t.DropTotals()
	if t.Rows() == 0 {
		return nil, table.ErrNoNumbers
	}
	d := &dataset.Dataset{}
	*dataset.OriginOf(d) = dataset.Origin{Unit: t.RowUnit, Numbers: t.Places}
	firstChunk := a.roles == nil
	if firstChunk {
		if err := a.startRoles(t); err != nil {
			return nil, err
		}
	}
	r := a.roles
	if r.Label != nil {
		d.LabelName = r.Label.Name
		if err := a.speller.setLabels(d, t.Texts(r.Label)); err != nil {
			return nil, err
		}
	}
	if firstChunk {
		r.MarkRest(d.Labels)
	}
	if r.ID != nil && isExact(t, r.ID) {
		d.IDs = unescaped(t.Texts(r.ID))
	}
	if r.Group != nil {
		d.Groups = unescaped(t.Texts(r.Group))
	}
	if err := a.joinSheet(d, samplesheet.Samples{Count: t.Rows(), HaveGroups: r.Group != nil}); err != nil {
		return nil, err
	}
	if firstChunk {
		a.findSpecimens(d)
		if err := r.ChooseFeatures(d.Labels); err != nil {
			return nil, err
		}
	}
	if err := a.takeFeatures(d); err != nil {
		return nil, err
	}
	return d, a.finish(d, t)
}

// unescaped changes cells in place.
func unescaped(cells []string) []string {
	for i, cell := range cells {
		cells[i] = lexicon.Unescaped(cell)
	}
	return cells
}

// isExact reports whether a column of ids is still as written. Long numbers don't survive float32,
// and a wrong id is worse than none.
func isExact(t *table.Table, ids *table.Column) bool {
	return ids.AsText || !t.Values.IsFloat32() || t.All(ids, func(v float64) bool { return v < 1<<24 })
}

// startRoles decides the roles as far as the label.
func (a *Assembler) startRoles(t *table.Table) (err error) {
	o := a.o
	if a.sheet != nil {
		o.Label = "" // it names a column of the sheet
	}
	isFollowed := func(spec string) bool { return slices.Contains(t.Ignored, spec) }
	o.Ignore = slices.DeleteFunc(slices.Clone(o.Ignore), isFollowed)
	a.roles, err = roles.Start(t, o)
	if err != nil || a.roles.Label != nil || a.sheet != nil {
		return err
	}
	err = a.roles.FindLabel()
	noCandidate := errors.Is(err, roles.ErrNoLabel)
	switch {
	case err == nil:
	case !o.Unlabelled && noCandidate && len(t.Notes) > 0:
		return fmt.Errorf("%w (%s)", err, strings.Join(t.Notes, "; "))
	case !o.Unlabelled:
		return err
	case !noCandidate && o.ModelWidth() == 0:
		t.Note("%s", usage.Spell(o.Spell, err))
	}
	return nil
}

// joinSheet gives a dataset the labels and groups of the sample sheet, if there is one.
func (a *Assembler) joinSheet(d *dataset.Dataset, samples samplesheet.Samples) error {
	if a.sheet == nil {
		return nil
	}
	samples.IDs, samples.Place = d.IDs, d.Place
	joined, err := a.sheet.Join(samples, a.o)
	if err != nil {
		return usage.Errorf("{labels} %s: %w", a.o.LabelsFile, err)
	}
	a.howJoined = joined.How
	a.grouping.ofSheet = joined.Descriptions
	d.LabelName = joined.LabelName
	if joined.Groups != nil {
		d.Groups, a.sheetHasGroups = joined.Groups, true
	}
	return a.speller.setLabels(d, joined.Labels)
}

// takeFeatures reduces the table's values to the features, and gives the dataset their names and axis.
func (a *Assembler) takeFeatures(d *dataset.Dataset) error {
	r := a.roles
	if err := r.CheckFeatures(); err != nil {
		return err
	}
	slots := make([]int, len(r.Features))
	for k, c := range r.Features {
		slots[k] = c.Slot
		if r.Named {
			d.Features = append(d.Features, c.FeatureName())
		}
	}
	r.Values.KeepSlots(slots)
	d.Axis = r.Positions
	dataset.OriginOf(d).Order = r.Order
	return errors.Join(
		lexicon.CheckEncoding(d.Features...), lexicon.CheckEncoding(d.IDs...), lexicon.CheckEncoding(d.Groups...))
}

// finish drops the samples that can't be learnt from, and gives the dataset its values and summary.
func (a *Assembler) finish(d *dataset.Dataset, t *table.Table) error {
	rows, features := t.Values.Rows().Dims()
	usable, err := a.usableRows(d, t)
	if err != nil {
		return err
	}
	a.samples += len(usable)
	if err := a.checkEnoughLeft(); err != nil && !t.Partial {
		return err
	}
	if len(usable) < rows {
		t.Values.KeepRows(usable)
		keepSamples(d, usable)
	}
	a.settleGroups(d)
	if i := slices.IndexFunc(d.Groups, lexicon.IsUnknown); i >= 0 && !a.o.Unlabelled && a.grouping.found == nil {
		return usage.Errorf("%s has no group; give it one, or leave the groups out with {ignore}", d.Place(i))
	}
	d.X = t.Values.Rows()
	empty := t.EmptySamples()
	insertEmptyRows(d, empty)
	a.samples += len(empty)
	d.Units = dataset.NamedUnits(a.o.AxisTitle, a.o.Quantity)
	if d.Axis != nil {
		d.Units = d.Units.Or(t.Units)
	}
	d.Source = a.source
	dataset.OriginOf(d).Read = true
	d.Summary = a.summary(d, t, features)
	return nil
}

// usableRows gives the rows that have a label and a value, or all where labels are optional.
func (a *Assembler) usableRows(d *dataset.Dataset, t *table.Table) ([]int, error) {
	x := t.Values.Rows()
	rows, features := x.Dims()
	usable, row := make([]int, 0, rows), make([]float64, features)
	for i := range rows {
		x.Row(row, i)
		missing, infinite := scan(row)
		switch {
		case infinite >= 0 && !a.o.Predicting():
			return nil, fmt.Errorf("%s: the value is infinite", t.CellPlace(t.Places[i], a.roles.Features[infinite]))
		case !a.o.Unlabelled && missing == features:
			a.withoutValues.add(d.Place(i))
		case !a.o.Unlabelled && d.Labels[i] == "":
			a.withoutLabels.add(d.Place(i))
		default:
			usable = append(usable, i)
			a.missingValues += missing
			if d.Labels != nil && d.Labels[i] == "" {
				a.keptWithoutLabels++
			}
		}
	}
	return usable, nil
}

// scan counts the missing values of a row, and finds the first that is infinite, or -1.
func scan(row []float64) (missing, infinite int) {
	for j, v := range row {
		if v-v == 0 { // one test for NaN and for both infinities
			continue
		}
		if math.IsInf(v, 0) {
			return missing, j
		}
		missing++
	}
	return missing, -1
}

func (a *Assembler) checkEnoughLeft() error {
	switch unlabelled := a.withoutLabels; {
	case unlabelled.count > a.samples:
		return fmt.Errorf("%d of %d samples have no label, the first in %s; give each its own, also where cells are merged",
			unlabelled.count, unlabelled.count+a.samples, unlabelled.first)
	case a.samples == 0:
		return table.ErrNoNumbers
	}
	return nil
}

func keepSamples(d *dataset.Dataset, rows []int) {
	origin := dataset.OriginOf(d)
	origin.Numbers = seq.Pick(origin.Numbers, rows)
	for _, perSample := range []*[]string{&d.Labels, &d.IDs, &d.Groups, &origin.Paths} {
		*perSample = seq.Pick(*perSample, rows)
	}
}
