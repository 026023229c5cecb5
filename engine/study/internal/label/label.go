// Package label puts a study's settings, and what the model auto chose, in words.
package label

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/lvqgpu/lvqgpu/engine"
)

// Cells names each cell by the settings that tell the cells apart. One that only follows from
// earlier ones, as the default preprocessing does from the distance, is left out.
func Cells(cells []engine.Config) []string {
	if len(cells) == 1 {
		return []string{strings.TrimSpace(cells[0].Model + " " + cells[0].Distance)}
	}
	distinct := func(names []string) int { return len(slices.Compact(slices.Sorted(slices.Values(names)))) }
	names := make([]string, len(cells))
	for _, s := range engine.Settings() {
		longer := slices.Clone(names)
		for i, c := range cells {
			if v := s.Get(c); v != nil {
				longer[i] = strings.TrimSpace(fmt.Sprintf("%s %s=%v", names[i], s.Name, v))
			}
		}
		if distinct(longer) > distinct(names) {
			names = longer
		}
	}
	for i := range names {
		names[i] = cmp.Or(names[i], "default")
	}
	return names
}

// Choice is study.Choice, which documents the fields.
type Choice struct {
	What     string `json:"what"`
	Settings string `json:"settings"`
	Splits   int    `json:"splits,omitempty"`
}

// ChoiceOf gives nil for nil.
func ChoiceOf(c *engine.Choice) *Choice {
	if c == nil {
		return nil
	}
	return &Choice{What: c.What, Settings: c.Config.String()}
}

// Commonest counts the splits of each different choice, and gives the commonest first.
func Commonest(choices []*Choice) (counted []Choice) {
	places := map[Choice]int{}
	for _, c := range choices {
		if c == nil {
			continue
		}
		if _, seen := places[*c]; !seen {
			places[*c] = len(counted)
			counted = append(counted, Choice{What: c.What, Settings: c.Settings})
		}
		counted[places[*c]].Splits++
	}
	slices.SortStableFunc(counted, func(a, b Choice) int { return b.Splits - a.Splits })
	return counted
}
