package data

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/lvqgpu/lvqgpu/internal/dataset"
	"github.com/lvqgpu/lvqgpu/internal/phrase"
)

// assembler turns a table, or one chunk of it after another, into a dataset.
type assembler struct {
	source string
	o      Options
	// sheet is the content of Options.LabelsFile.
	sheet   *sampleSheet
	roles   *roles
	speller speller
	// These count over all chunks.
	samples, missing int
	unlabelled, void excluded
}

// excluded counts samples that were left out for one reason, and remembers the first.
type excluded struct {
	count int
	first string
}

func (e *excluded) add(place string) {
	if e.count++; e.count == 1 {
		e.first = place
	}
}

func (a *assembler) assemble(t *table) (*Dataset, error) {
	t.dropTotals()
	if len(t.places) == 0 {
		return nil, errNoNumbers
	}
	d := &Dataset{}
	*dataset.OriginOf(d) = dataset.Origin{Unit: t.unit, Numbers: t.places}
	decide := a.roles == nil
	if decide {
		if err := a.findLabels(t); err != nil {
			return nil, err
		}
	}
	r := a.roles
	var err error
	if r.label != nil {
		d.LabelName = r.label.name
		if d.Labels, err = a.speller.clean(t.texts(r.label), d.Place); err != nil {
			return nil, err
		}
	}
	if decide {
		r.markRest(d.Labels)
	}
	// Long numbers don't survive float32, and a wrong id is worse than none.
	if r.id != nil && (r.id.asText || t.values.narrow == nil || t.all(r.id, func(v float64) bool { return v < 1<<24 })) {
		d.IDs = t.texts(r.id)
	}
	if r.group != nil {
		d.Groups = t.texts(r.group)
	}
	if err := a.joinSheet(d, nil); err != nil {
		return nil, err
	}
	if decide {
		if err := r.chooseFeatures(d.Labels); err != nil {
			return nil, err
		}
	}
	if err := a.takeFeatures(d); err != nil {
		return nil, err
	}
	return d, a.finish(d, t)
}

func (a *assembler) findLabels(t *table) error {
	r := &roles{table: t, o: a.o}
	if a.roles = r; a.sheet != nil {
		r.o.Label = "" // it names a column of the sheet
	}
	for _, step := range []func() error{r.followFlags, r.markAxis, r.markIDs} {
		if err := step(); err != nil {
			return err
		}
	}
	if r.label != nil || a.sheet != nil {
		return nil
	}
	err := r.findLabel()
	switch {
	case err == nil:
	case !a.o.Unlabelled && errors.Is(err, errNoLabel) && len(t.notes) > 0:
		return fmt.Errorf("%w (%s)", err, strings.Join(t.notes, "; "))
	case !a.o.Unlabelled:
		return err
	case !errors.Is(err, errNoLabel) && a.o.modelWidth() == 0:
		t.note("%v", err)
	}
	return nil
}

func (a *assembler) joinSheet(d *Dataset, aliases func(i int) []string) error {
	if a.sheet == nil {
		return nil
	}
	labels, err := a.sheet.join(d, aliases, a.o)
	if err != nil {
		return fmt.Errorf("--labels %s: %w", a.o.LabelsFile, err)
	}
	d.Labels, err = a.speller.clean(labels, d.Place)
	return err
}

func (a *assembler) takeFeatures(d *Dataset) error {
	r := a.roles
	slots := make([]int, len(r.features))
	var faulty *column
	for k, c := range r.features {
		if slots[k] = c.slot; c.fault != nil && (faulty == nil || c.fault.place < faulty.fault.place) {
			faulty = c
		}
		if r.named {
			d.Features = append(d.Features, cleanName(c))
		}
	}
	if faulty != nil {
		return r.faultIn(faulty, *faulty.fault)
	}
	r.values.keepColumns(slots)
	d.Axis = r.positions
	return errors.Join(checkEncoding(d.Features...), checkEncoding(d.IDs...), checkEncoding(d.Groups...))
}

// finish drops the samples that can't be learnt from, and writes the summary.
func (a *assembler) finish(d *Dataset, t *table) error {
	x := t.values.rows()
	rows, cols := x.Dims()
	keep, row := make([]int, 0, rows), make([]float64, cols)
	for i := range rows {
		x.Row(row, i)
		missing := 0
		for j, v := range row {
			if v-v == 0 {
				continue
			}
			if missing++; math.IsInf(v, 0) {
				return fmt.Errorf("%s: the value is infinite", t.cellPlace(t.places[i], a.roles.features[j]))
			}
		}
		switch {
		case a.o.Unlabelled:
		case missing == cols:
			a.void.add(d.Place(i))
			continue
		case d.Labels[i] == "":
			a.unlabelled.add(d.Place(i))
			continue
		}
		keep, a.missing = append(keep, i), a.missing+missing
	}
	if a.samples += len(keep); a.samples == 0 && a.unlabelled.count == 0 && !t.partial {
		return errNoNumbers
	}
	if a.unlabelled.count > a.samples && !t.partial {
		return fmt.Errorf("%d of %d samples have no label, the first in %s; give each its own, also where cells are merged",
			a.unlabelled.count, a.unlabelled.count+a.samples, a.unlabelled.first)
	}
	if len(keep) < rows {
		t.values.keepRows(keep)
		d.Labels, d.IDs, d.Groups = pick(d.Labels, keep), pick(d.IDs, keep), pick(d.Groups, keep)
		dataset.OriginOf(d).Numbers, dataset.OriginOf(d).Paths = pick(dataset.OriginOf(d).Numbers, keep), pick(dataset.OriginOf(d).Paths, keep)
	}
	if i := slices.IndexFunc(d.Groups, isUnknown); i >= 0 && !a.o.Unlabelled {
		return fmt.Errorf("%s has no group; give it one, or leave the groups out with --ignore", d.Place(i))
	}
	d.X, d.Source, d.Summary = t.values.rows(), a.source, a.summary(d, t, cols)
	return nil
}

func (a *assembler) summary(d *Dataset, t *table, cols int) string {
	parts := []string{fmt.Sprintf("%s × %s from %s", phrase.Count(a.samples, "sample"), phrase.Count(cols, "feature"), t.format)}
	say := func(when bool, format string, args ...any) {
		if when {
			parts = append(parts, fmt.Sprintf(format, args...))
		}
	}
	parts = append(parts, t.notes...)
	say(t.comments > 0, "skipped %s", phrase.Count(t.comments, "comment"))
	if d.Axis != nil {
		say(true, "axis %g to %g", d.Axis[0], d.Axis[cols-1])
	}
	if a.sheet != nil {
		say(true, "labels from %s%s", phrase.Printable(a.o.LabelsFile), a.sheet.how)
	}
	say(d.Labels == nil, "no labels")
	if r := a.roles; r != nil {
		for k, c := range []*column{r.label, r.id, r.group} {
			if c != nil {
				say(true, "%s %s", []string{"label", "id", "group"}[k], t.title(c))
			}
		}
		say(r.leftOut != nil, "%s", strings.TrimPrefix(r.describeLeftOut(), "; "))
	}
	say(a.speller.note != "", "%s", a.speller.note)
	say(a.unlabelled.count > 0, "left out %s without a label (first: %s)", phrase.Count(a.unlabelled.count, "sample"), a.unlabelled.first)
	say(a.void.count > 0, "left out %s without values (first: %s)", phrase.Count(a.void.count, "sample"), a.void.first)
	say(a.missing > 0, "%s", phrase.Count(a.missing, "missing value"))
	say(t.values.widened, "held in float64, as a value is outside float32's range")
	return strings.Join(parts, "; ")
}
