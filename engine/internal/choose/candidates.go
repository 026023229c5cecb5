package choose

import (
	"cmp"
	"fmt"
	"math"

	"github.com/lvqgpu/lvqgpu/engine/internal/settings"
	"github.com/lvqgpu/lvqgpu/engine/prep"
)

// ridges are those of the untrained candidates, from data that is nearly free of noise to data that is little else.
var ridges = []float64{1e-4, 1e-3, 0.01, 0.1, 0.3, 1, 3, 30}

// ridgesFor gives one ridge where the user has given the whitening.
func ridgesFor(view prep.Plan) []float64 {
	if view.Whiten {
		return []float64{cmp.Or(view.Ridge, prep.DefaultRidge)}
	}
	return ridges
}

// recipe is a candidate's settings, with the words for them.
type recipe struct {
	settings.Config
	what  string
	view  prep.Plan
	ridge float64
}

// untrained is the classes' means, with an Ω along their differences.
func untrained(view prep.Plan, ridge float64, classes int) recipe {
	return recipe{
		settings.Config{Model: "gmlvq", Rank: classes - 1, Epochs: settings.Zero, Preprocess: whitened(view, true, ridge)},
		"the classes' means, untrained", view, ridge,
	}
}

// plain is GMLVQ with its own defaults.
func plain(view prep.Plan) recipe {
	config := settings.Config{Model: "gmlvq", Preprocess: whitened(view, false, prep.DefaultRidge)}
	return recipe{Config: config, what: "one prototype a class, and a trained matrix", view: view}
}

// trainedAfter lists what may do better than the best untrained recipe, on so many rows.
func trainedAfter(best recipe, rows, classes int) []recipe {
	const (
		rowsPerPrototype, rowsPerMatrix = 6, 10
		// A few dozen directions hold what tells classes apart, at a fraction of the cost of all.
		rank = 24
	)
	list, each := []recipe{plain(best.view)}, rows/classes
	// The more rows there are, the less Ω needs holding back.
	anchor := 0.1
	if rows > 1500 {
		anchor = 0.02
	}
	if count := min(each/rowsPerPrototype, max(8, int(math.Sqrt(float64(each))/2))); count > 1 {
		// Prototypes that follow a class's shape need its strong directions, so they get less whitening.
		config := settings.Config{
			Model: "gmlvq", Prototypes: count, RowsPerPrototype: rowsPerPrototype, Rank: rank, Anchor: anchor,
			Preprocess: whitened(best.view, true, min(10*best.ridge, 3)),
		}
		list = append(list, recipe{Config: config, what: fmt.Sprintf("up to %d prototypes a class", count)})
	}
	if each >= rowsPerMatrix {
		config := settings.Config{Model: "lgmlvq", Anchor: anchor, Preprocess: whitened(best.view, false, 10)}
		list = append(list, recipe{Config: config, what: "a matrix for each class"})
	}
	if each >= 10*rowsPerMatrix && rows > 1500 {
		config := settings.Config{
			Model: "lgmlvq", Prototypes: 3, RowsPerPrototype: 3 * rowsPerMatrix,
			Preprocess: whitened(best.view, false, prep.DefaultRidge),
		}
		list = append(list, recipe{Config: config, what: "up to 3 prototypes a class, each with its own matrix"})
	}
	return list
}
