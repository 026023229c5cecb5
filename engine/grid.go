package engine

import (
	"cmp"
	"maps"
	"slices"
)

// Grid lists values, as text, for some settings by name.
type Grid map[string][]string

// mostCells stops a slip of the hand from filling the memory.
const mostCells = 100_000

// Configs gives every combination of the values, resolved. A setting is left out of the cells that it
// would not affect, and cells that are then equal count once. An impossible cell is left out too, as
// long as each of its values serves in another.
func (g Grid) Configs() ([]Config, error) {
	type choice struct{ name, value string }
	type cell struct {
		Config
		choices []choice
	}
	for name := range maps.Keys(g) {
		if !slices.ContainsFunc(settings, func(s Setting) bool { return s.Name == name }) {
			return nil, Usagef("there is no setting %q", name)
		}
	}
	cells := []cell{{}}
	for _, s := range settings {
		if len(g[s.Name]) == 0 {
			continue
		}
		if len(cells)*len(g[s.Name]) > mostCells {
			return nil, Usagef("the grid has more than %d cells", mostCells)
		}
		var longer []cell
		for _, c := range cells {
			for _, value := range g[s.Name] {
				next := cell{c.Config, append(slices.Clip(c.choices), choice{s.Name, value})}
				if err := s.Set(&next.Config, value); err != nil {
					return nil, err
				}
				longer = append(longer, next)
			}
		}
		cells = longer
	}

	// Cells that are compared should differ only in what the user varied.
	anyDivergence := slices.ContainsFunc(cells, func(c cell) bool { return c.divergence() })
	anyBatch := slices.ContainsFunc(cells, func(c cell) bool { return c.BatchSize > 0 })
	var configs []Config
	served, refusals, seen := map[choice]bool{}, map[choice]error{}, map[Config]bool{}
	for _, c := range cells {
		if anyDivergence {
			c.Model = cmp.Or(c.Model, "glvq")
		}
		if anyBatch {
			c.Optimizer = cmp.Or(c.Optimizer, "sgd")
		}
		resolved, ignored, err := c.resolve()
		for _, chosen := range c.choices {
			i := slices.IndexFunc(ignored, func(s Setting) bool { return s.Name == chosen.name })
			switch {
			case err != nil:
				refusals[chosen] = err
			case i >= 0:
				refusals[chosen] = ignored[i].noEffect()
			default:
				served[chosen] = true
			}
		}
		if err == nil && !seen[resolved] {
			seen[resolved], configs = true, append(configs, resolved)
		}
	}
	for _, c := range cells {
		for _, chosen := range c.choices {
			if !served[chosen] {
				return nil, refusals[chosen]
			}
		}
	}
	return configs, nil
}
