package choose

import (
	"cmp"
	"fmt"
	"math"

	"github.com/lvqgpu/lvqgpu/engine/internal/settings"
	"github.com/lvqgpu/lvqgpu/engine/internal/source"
	"github.com/lvqgpu/lvqgpu/engine/prep"
	"github.com/lvqgpu/lvqgpu/graph"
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

const oneMatrix = "one prototype a class, and a trained matrix"

// plain is GMLVQ with its own defaults.
func plain(view prep.Plan) recipe {
	config := settings.Config{Model: "gmlvq", Preprocess: whitened(view, false, prep.DefaultRidge)}
	return recipe{Config: config, what: oneMatrix, view: view}
}

// trainedAfter lists what may do better than the best untrained recipe.
func (c *contest) trainedAfter(best recipe) (list []recipe) {
	const (
		rowsPerPrototype, rowsPerMatrix, manyRows = 6, 10, 1500
		// So few directions hold what tells classes apart, at a fraction of the cost of all.
		rank = 24
	)
	add := func(what string, config settings.Config) { list = append(list, recipe{Config: config, what: what}) }
	// The more rows there are, the less Ω needs holding back.
	anchor, each := 0.1, len(c.Train)/c.classes
	if len(c.Train) > manyRows {
		anchor = 0.02
	}
	add(oneMatrix, settings.Config{Model: "gmlvq", Rank: rank, Anchor: anchor, Preprocess: whitened(best.view, false, 3)})
	// Prototypes and matrices that follow a class's shape need its strong directions, so they get less whitening.
	if count := min(each/rowsPerPrototype, max(8, int(math.Sqrt(float64(each))/2))); count > 1 {
		add(fmt.Sprintf("up to %d prototypes a class", count), settings.Config{
			Model: "gmlvq", Prototypes: count, RowsPerPrototype: rowsPerPrototype, Rank: rank, Anchor: anchor,
			Preprocess: whitened(best.view, true, min(10*best.ridge, 3)),
		})
	}
	if each >= rowsPerMatrix {
		add("a matrix for each class", settings.Config{
			Model: "lgmlvq", Rank: c.localRank(c.classes), Anchor: anchor, Preprocess: whitened(best.view, false, 10),
		})
	}
	if each >= 10*rowsPerMatrix && len(c.Train) > manyRows {
		const count = 3
		add(fmt.Sprintf("up to %d prototypes a class, each with its own matrix", count), settings.Config{
			Model: "lgmlvq", Prototypes: count, RowsPerPrototype: 3 * rowsPerMatrix, Rank: c.localRank(count * c.classes),
			Preprocess: whitened(best.view, false, prep.DefaultRidge),
		})
	}
	return list
}

// localRank is the default of so many local matrices, which keeps the rows private, but no more than they need.
func (c *contest) localRank(matrices int) int {
	const enough = 16
	m := graph.Model{
		Cost: graph.GLVQ, Distance: graph.Euclidean, Metric: graph.LocalMatrices, MatrixOf: source.Every(matrices),
	}
	size := settings.DataSize{Samples: c.allRows, Features: c.features, Rank: enough, Classes: c.classes}
	return settings.Config{}.RankFor(m, size)
}
