package assemble

import (
	"fmt"
	"slices"
	"strings"

	"github.com/lvqgpu/lvqgpu/engine/data/internal/table"
	"github.com/lvqgpu/lvqgpu/internal/dataset"
	"github.com/lvqgpu/lvqgpu/internal/phrase"
)

// summary says in one line how the source has been read so far, and what was left out.
func (a *Assembler) summary(d *dataset.Dataset, t *table.Table, features int) string {
	var parts []string
	say := func(format string, args ...any) { parts = append(parts, fmt.Sprintf(format, args...)) }
	say("%s × %s from %s", phrase.Count(a.samples, "sample"), phrase.Count(features, "feature"), t.Format)
	parts = append(parts, t.Notes...)
	if t.Comments > 0 {
		say("skipped %s", phrase.Count(t.Comments, "comment"))
	}
	if d.Axis != nil {
		say("axis %.8g to %.8g", d.Axis[0], d.Axis[features-1])
	}
	parts = append(parts, phrase.Printable(d.Units.String()))
	if a.sheet != nil {
		say("labels from %s %s", phrase.Printable(a.o.LabelsFile), a.howJoined)
	}
	if d.Labels == nil {
		say("no labels")
	}
	if r := a.roles; r != nil {
		parts = append(parts, role(t, "label", r.Label), role(t, "id", r.ID), a.groupNote(), r.LeftOut())
	} else {
		parts = append(parts, a.groupNote())
	}
	parts = append(parts, a.speller.note, a.withoutLabels.note("a label"), a.withoutValues.note("values"))
	if a.keptWithoutLabels > 0 {
		say("%s without a label", phrase.Count(a.keptWithoutLabels, "sample"))
	}
	if a.missingValues > 0 {
		say("%s", phrase.Count(a.missingValues, "missing value"))
	}
	if t.Values.Widened {
		say("held in float64, as a value is outside float32's range")
	}
	return strings.Join(slices.DeleteFunc(parts, func(part string) bool { return part == "" }), "; ")
}

// role names the column that has a role, or is empty if none has.
func role(t *table.Table, name string, c *table.Column) string {
	if c == nil {
		return ""
	}
	return name + " " + t.Title(c)
}

// note is empty if no sample was left out for the lack of something.
func (e excluded) note(lacking string) string {
	if e.count == 0 {
		return ""
	}
	return fmt.Sprintf("left out %s without %s (first: %s)", phrase.Count(e.count, "sample"), lacking, e.first)
}
