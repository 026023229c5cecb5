package settings

import (
	"cmp"
	"slices"

	"github.com/lvqgpu/lvqgpu/graph"
	"github.com/lvqgpu/lvqgpu/internal/usage"
)

// mostCells stops a slip of the hand from filling the memory.
const mostCells = 100_000

// choice is one of a grid's values for a setting.
type choice struct{ name, value string }

// cell is one combination of a grid's values.
type cell struct {
	Config
	choices []choice
}

// Grid gives every combination of the values, resolved. A setting is left out of the cells that it
// would not affect, and cells that are then equal count once. An impossible cell is left out too, as
// long as each of its values serves in another.
func Grid(values map[string][]string) ([]Config, error) {
	cells, err := combinations(values)
	if err != nil {
		return nil, err
	}
	shareDefaults(cells)
	var configs []Config
	served, refusals, seen := map[choice]bool{}, map[choice]error{}, map[Config]bool{}
	for _, c := range cells {
		resolved, ignored, err := c.resolve()
		for _, chosen := range c.choices {
			i := slices.IndexFunc(ignored, func(s Setting) bool { return s.Name == chosen.name })
			switch {
			case err != nil:
				refusals[chosen] = err
			case i >= 0:
				refusals[chosen] = ignored[i].noEffect(resolved)
			default:
				served[chosen] = true
			}
		}
		if err == nil && !seen[resolved] {
			seen[resolved] = true
			configs = append(configs, resolved)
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

func combinations(values map[string][]string) ([]cell, error) {
	for name := range values {
		if _, ok := Named(name); !ok {
			return nil, usage.Mistakef("there is no setting %q", name)
		}
	}
	cells := []cell{{}}
	for _, s := range table {
		if len(values[s.Name]) == 0 {
			continue
		}
		if len(cells)*len(values[s.Name]) > mostCells {
			return nil, usage.Mistakef("the grid has more than %d cells", mostCells)
		}
		var longer []cell
		for _, c := range cells {
			for _, value := range values[s.Name] {
				next := cell{c.Config, append(slices.Clip(c.choices), choice{s.Name, value})}
				if err := s.Set(&next.Config, value); err != nil {
					return nil, err
				}
				longer = append(longer, next)
			}
		}
		cells = longer
	}
	return cells, nil
}

// shareDefaults gives all cells a model and an optimiser that suit each, so that cells that are compared
// differ only in what the user varied.
func shareDefaults(cells []cell) {
	var distances []*graph.Distance
	for _, c := range cells {
		distances = append(distances, c.NamedDistance())
	}
	model := defaultModel(distances...)
	if !slices.ContainsFunc(cells[0].choices, func(c choice) bool { return c.name != calibrate }) {
		model = Auto
	}
	needsSGD := slices.ContainsFunc(cells, func(c cell) bool { return c.BatchSize > 0 || c.LRDecay > 0 })
	for i := range cells {
		cells[i].Model = cmp.Or(cells[i].Model, model)
		if needsSGD && cells[i].Model != Auto {
			cells[i].Optimizer = cmp.Or(cells[i].Optimizer, string(graph.SGD))
		}
	}
}
