package assemble

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	"github.com/lvqgpu/lvqgpu/engine/data/internal/samplesheet"
	"github.com/lvqgpu/lvqgpu/engine/data/internal/seq"
	"github.com/lvqgpu/lvqgpu/engine/data/internal/spectrum"
	"github.com/lvqgpu/lvqgpu/engine/data/internal/table"
	"github.com/lvqgpu/lvqgpu/internal/dataset"
	"github.com/lvqgpu/lvqgpu/internal/phrase"
	"github.com/lvqgpu/lvqgpu/internal/usage"
)

// Spectra makes a dataset of spectra, on one axis. The format and the notes go into the summary.
func (a *Assembler) Spectra(all []*spectrum.Spectrum, format string, notes []string) (*dataset.Dataset, error) {
	all, notes = withoutEmpty(all, notes)
	d := a.describe(all)
	named := dataset.NamedUnits(a.o.AxisTitle, a.o.Quantity)
	for i, s := range all {
		if i > 0 && s.Units == all[i-1].Units {
			continue
		}
		if err := dataset.CheckUnits(named.Or(s.Units), cmp.Or(s.Place, "the data"), a.o.Units, "the model"); err != nil {
			return nil, err
		}
	}
	if err := a.labelSpectra(d, all); err != nil {
		return nil, err
	}
	a.findSpecimens(d)
	if a.groupBySpecimen(d, all) {
		notes = append(notes, a.o.Sprintf("groups from the samples' names ({group} none turns this off)"))
	}
	t := &table.Table{Format: format, Notes: notes, Values: table.Store{Float64: a.o.Float64}}
	axis, err := spectrum.OntoOneAxis(all, a.o.Axis, t, d.Place)
	if err != nil {
		return nil, err
	}
	d.Axis = axis
	dataset.OriginOf(d).Order = spectrum.OrderOf(all)
	return d, a.finish(d, t)
}

// withoutEmpty leaves out the scans that have no points, and adds a note on them.
func withoutEmpty(all []*spectrum.Spectrum, notes []string) ([]*spectrum.Spectrum, []string) {
	isEmpty := func(s *spectrum.Spectrum) bool { return s.Points() == 0 }
	first := slices.IndexFunc(all, isEmpty)
	if first < 0 {
		return all, notes
	}
	count := phrase.Count(seq.Count(all, isEmpty), "empty scan")
	notes = append(notes, fmt.Sprintf("left out %s (first: %s)", count, phrase.Printable(all[first].ID)))
	return slices.DeleteFunc(all, isEmpty), notes
}

// describe gives a dataset with the ids, groups and places of spectra.
func (a *Assembler) describe(all []*spectrum.Spectrum) *dataset.Dataset {
	d := &dataset.Dataset{}
	origin := dataset.OriginOf(d)
	grouped := false
	for _, s := range all {
		place := a.source
		if len(all) > 1 {
			place += ", spectrum " + phrase.Quote(s.ID)
		}
		origin.Paths = append(origin.Paths, cmp.Or(s.Place, place))
		d.IDs = append(d.IDs, s.ID)
		d.Groups = append(d.Groups, cmp.Or(s.Group, s.ID)) // a spectrum without replicates is its own group
		grouped = grouped || s.Group != ""
	}
	if !grouped {
		d.Groups = nil
	}
	return d
}

// groupBySpecimen widens the groups to the specimens that the files' names suggest, and reports whether it has.
// It doesn't where others were named, or where the names are rather those of classes or of plates: each specimen
// must keep to one class, and each class have several, unless they are yet to be classified.
func (a *Assembler) groupBySpecimen(d *dataset.Dataset, all []*spectrum.Spectrum) bool {
	if a.Independent || a.sheetHasGroups || a.grouping.found != nil {
		return false
	}
	groups := make([]string, len(all))
	classOf, specimens := map[string]string{}, map[string]int{}
	for i, s := range all {
		groups[i] = cmp.Or(s.Specimen, s.Group, s.ID)
		if d.Labels == nil || d.Labels[i] == "" {
			continue
		}
		class, seen := classOf[groups[i]]
		if seen && class != d.Labels[i] {
			return false
		}
		if !seen {
			classOf[groups[i]] = d.Labels[i]
			specimens[d.Labels[i]]++
		}
	}
	before := len(all)
	if d.Groups != nil {
		before = seq.Distinct(d.Groups)
	}
	areClasses := !a.o.Predicting() && slices.Contains(slices.Collect(maps.Values(specimens)), 1)
	if seq.Distinct(groups) >= before || areClasses {
		return false
	}
	d.Groups = groups
	return true
}

// labelSpectra takes the labels from the sample sheet, or else from the spectra.
func (a *Assembler) labelSpectra(d *dataset.Dataset, all []*spectrum.Spectrum) error {
	samples := samplesheet.Samples{Count: len(all)}
	var labels []string
	for _, s := range all {
		labels = append(labels, s.Label)
		if s.Aliases != nil {
			samples.Aliases = append(samples.Aliases, s.Aliases)
		}
	}
	switch {
	case a.sheet != nil:
		return a.joinSheet(d, samples)
	case seq.Distinct(labels) > 0:
		return a.speller.setLabels(d, labels)
	case a.o.Unlabelled:
		return nil
	}
	found := fmt.Sprintf("%d spectra", len(all))
	if len(all) == 1 {
		found = "1 spectrum"
	}
	return usage.Errorf("found %s but no labels; put each class in a subfolder, or give a sample sheet with {labels}",
		found)
}
