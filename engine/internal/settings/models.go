package settings

import (
	"slices"
	"strings"

	"github.com/lvqgpu/lvqgpu/graph"
)

// family is what a model's name stands for.
type family struct {
	name   string
	cost   *graph.Cost
	metric graph.Metric
}

// families is in the order of preference.
var families = []family{
	{"gmlvq", graph.GLVQ, graph.GlobalMatrix},
	{"glvq", graph.GLVQ, graph.Plain},
	{"grlvq", graph.GLVQ, graph.Diagonal},
	{"lgmlvq", graph.GLVQ, graph.LocalMatrices},
	{"rslvq", graph.RSLVQ, graph.Plain},
	{"mrslvq", graph.RSLVQ, graph.GlobalMatrix},
	{"lmrslvq", graph.RSLVQ, graph.LocalMatrices},
	{"lvq1", graph.LVQ1, graph.Plain},
}

// family gives the default's for a Model that is not known.
func (c Config) family() family {
	return families[max(slices.IndexFunc(families, func(f family) bool { return f.name == c.Model }), 0)]
}

// Cost gives the Model's cost.
func (c Config) Cost() *graph.Cost { return c.family().cost }

// Metric gives what the Model learns besides its prototypes.
func (c Config) Metric() graph.Metric { return c.family().metric }

// NamedDistance gives the distance that the Config asks for. Another may stand in for it in training.
func (c Config) NamedDistance() *graph.Distance {
	if d := graph.DistanceNamed(c.Distance); d != nil {
		return d
	}
	return graph.Distances()[0]
}

// Order gives the value of the distance's order, or 0 if it has none.
func (c Config) Order() float64 {
	if order := c.NamedDistance().Order; order != nil {
		s, _ := Named(order.Setting)
		return s.value(&c).Float()
	}
	return 0
}

// LearnsVariances reports whether each prototype gets a variance of its own.
func (c Config) LearnsVariances() bool { return c.Variances == learnt }

// SharesMatrices reports whether the prototypes of a class have one local matrix.
func (c Config) SharesMatrices() bool { return c.Matrices == perClass }

func (c Config) optimizer() graph.Optimizer { return graph.Optimizer(c.Optimizer) }

// ModelsFor names the models that go with a distance.
func ModelsFor(d *graph.Distance) []string {
	return modelNames(func(f family) bool { return d.Learns(f.metric) && (d.Quadratic || !f.cost.RuleOnly) })
}

// defaultModel names the first family that goes with all the distances.
func defaultModel(distances ...*graph.Distance) string {
	for _, f := range families {
		if !slices.ContainsFunc(distances, func(d *graph.Distance) bool { return !d.Learns(f.metric) }) {
			return f.name
		}
	}
	return families[0].name // which possible will refuse, with the reason
}

func modelNames(wanted func(family) bool) (names []string) {
	for _, f := range families {
		if wanted(f) {
			names = append(names, f.name)
		}
	}
	return names
}

func distanceNames() (names []string) {
	for _, d := range graph.Distances() {
		if !d.StandsIn {
			names = append(names, d.Name)
		}
	}
	return names
}

// listed gives "a, b and c".
func listed(names []string) string {
	last := len(names) - 1
	if last == 0 {
		return names[0]
	}
	return strings.Join(names[:last], ", ") + " and " + names[last]
}
