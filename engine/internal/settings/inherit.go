package settings

import "slices"

// What a run takes over from the model that it starts from: always, and if it is the same kind of model. How to
// optimise is left to the run, and so is logdet, whose 0 could not be told from none. Sizes follow from the start.
var (
	alwaysInherited = []string{"model", "distance", "alpha", "gamma", "preprocess", "class-weights", CostMatrix}
	inheritedByKind = []string{"matrices", "anchor", "variances", "priors", "activation", "beta"}
)

// Inheriting fills in what c leaves open from a trained model's settings, as far as it has an effect.
func (c Config) Inheriting(from Config) Config {
	heir, sameKind := c, c.Model == "" || c.Model == from.Model
	for _, s := range table {
		inherited := slices.Contains(alwaysInherited, s.Name) || sameKind && slices.Contains(inheritedByKind, s.Name)
		if inherited && !s.isSet(c) {
			s.value(&heir).Set(s.value(&from))
		}
	}
	_, ignored, _ := heir.resolve() // Resolve will give any error
	for _, s := range ignored {
		if !s.isSet(c) {
			s.clear(&heir)
		}
	}
	return heir
}

// Afresh gives the resolved settings of a run with a given start, for the same run from the usual one.
func (c Config) Afresh() (Config, error) {
	if c.Init == Given {
		c.Init = ""
	}
	if c.OmegaInit == Given {
		c.OmegaInit = ""
	}
	c.Reduce = Auto
	return c.Resolve()
}
