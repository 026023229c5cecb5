package assemble

import (
	"slices"

	"github.com/lvqgpu/lvqgpu/engine/data/internal/roles"
	"github.com/lvqgpu/lvqgpu/internal/dataset"
	"github.com/lvqgpu/lvqgpu/internal/usage"
)

// grouping is what has been found out about the replicates of a source, beyond a column named group.
type grouping struct {
	// ofSheet has the sample sheet's columns that may name specimens.
	ofSheet []roles.Description
	// found is the column that does, and doubt asks which.
	found *roles.Description
	doubt error
}

// findSpecimens looks for a column that names them, unless the user has.
func (a *Assembler) findSpecimens(d *dataset.Dataset) {
	if a.o.Group != "" {
		return
	}
	var own []roles.Description
	if a.roles != nil {
		own = a.roles.Descriptions()
	}
	g := &a.grouping
	g.found, g.doubt = roles.FindSpecimens(slices.Concat(own, g.ofSheet), d.Labels, d.Groups)
	if g.found == nil {
		return
	}
	d.Groups = g.found.Cells
	if a.roles != nil && slices.Contains(a.roles.Columns, g.found.Column) {
		a.roles.TakeAsGroup(g.found.Column)
	}
}

// settleGroups gives a chunk its groups, as they were found in the first.
func (a *Assembler) settleGroups(d *dataset.Dataset) {
	switch origin := dataset.OriginOf(d); {
	case a.Independent:
		d.Independent = true
		d.Groups = nil
	case a.grouping.found != nil:
		origin.GroupsFound = true
		d.Groups = roles.SpecimensIn(d.Groups)
	default:
		origin.GroupsInDoubt = a.grouping.doubt
		origin.HadGroups = d.Groups != nil
	}
}

// groupNote is the summary's part on groups.
func (a *Assembler) groupNote() string {
	g := a.grouping
	forTraining := a.o.ModelWidth() == 0
	switch {
	case a.Independent:
		return "rows taken as independent"
	case g.found != nil && forTraining:
		return a.o.Sprintf("group %s (its values repeat; {group} none turns this off)", g.found.Title)
	case g.found != nil:
		return "group " + g.found.Title
	}
	note := ""
	if a.roles != nil {
		note = role(a.roles.Table, "group", a.roles.Group)
	}
	if g.doubt == nil || !forTraining {
		return note
	}
	if note != "" {
		note += "; "
	}
	return note + usage.Spell(a.o.Spell, g.doubt)
}
