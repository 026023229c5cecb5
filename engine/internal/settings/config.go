// Package settings checks the settings of a model, fills in their defaults, and says what they stand
// for in package graph. Every default of a model is here, or is declared by its distance or cost.
package settings

import (
	"cmp"
	"slices"

	"github.com/lvqgpu/lvqgpu/engine/prep"
	"github.com/lvqgpu/lvqgpu/graph"
	"github.com/lvqgpu/lvqgpu/internal/usage"
)

// Config is engine.Config, which documents the fields and converts to it.
type Config struct {
	Model            string  `json:"model,omitempty"`
	Distance         string  `json:"distance,omitempty"`
	Alpha            float64 `json:"alpha,omitempty"`
	Gamma            float64 `json:"gamma,omitempty"`
	Prototypes       int     `json:"prototypes,omitempty"`
	RowsPerPrototype int     `json:"rows-per-prototype,omitempty"`
	Rank             int     `json:"rank,omitempty"`
	Matrices         string  `json:"matrices,omitempty"`
	LogDet           float64 `json:"logdet,omitempty"`
	Anchor           float64 `json:"anchor,omitempty"`
	Sigma2           float64 `json:"sigma2,omitempty"`
	Variances        string  `json:"variances,omitempty"`
	Priors           string  `json:"priors,omitempty"`
	Activation       string  `json:"activation,omitempty"`
	Beta             float64 `json:"beta,omitempty"`
	Optimizer        string  `json:"optimizer,omitempty"`
	LR               float64 `json:"lr,omitempty"`
	Epochs           int     `json:"epochs,omitempty"`
	BatchSize        int     `json:"batch-size,omitempty"`
	Init             string  `json:"init,omitempty"`
	OmegaInit        string  `json:"omega-init,omitempty"`
	ClassWeights     string  `json:"class-weights,omitempty"`
	Preprocess       string  `json:"preprocess,omitempty"`
	Reduce           string  `json:"reduce,omitempty"`
	Calibrate        string  `json:"calibrate,omitempty"`
	CostMatrix       string  `json:"cost-matrix,omitempty"`
	LRDecay          float64 `json:"lr-decay,omitempty"`
	ClassPrototypes  string  `json:"class-prototypes,omitempty"`
}

// Zero stands for 0 in a setting where 0 itself asks for the default.
const Zero = -1

// The values that other packages act on.
const (
	Auto     = "auto"
	HalfMean = "half-mean"
	KMeans   = "kmeans"
	Random   = "random"
	Given    = "given"
	On       = "on"
	Off      = "off"
)

const (
	defaultPrototypes = 1
	defaultAnchor     = 0.1
)

var usualEpochs = map[graph.Optimizer]int{graph.LBFGS: 50, graph.Waypoint: 100, graph.Adam: 200, graph.SGD: 100}

// FirstReview gives the value of graph.FirstReview for a resolved Config: 0, unless it leaves the epochs to the run.
func (c Config) FirstReview() int {
	if c.Epochs != 0 {
		return 0
	}
	return usualEpochs[c.optimizer()]
}

// Resolve checks the settings and fills in their defaults. It refuses one that would have no effect.
func (c Config) Resolve() (Config, error) {
	resolved, ignored, err := c.resolve()
	if err == nil && len(ignored) > 0 {
		err = ignored[0].noEffect(resolved)
	}
	return resolved, err
}

// resolve also gives the settings that were set, and cleared because they have no effect.
func (c Config) resolve() (resolved Config, ignored []Setting, err error) {
	for _, s := range table {
		if err := s.check(c); err != nil {
			return c, nil, err
		}
	}
	whole := c.withDefaults()
	resolved = whole
	for _, s := range table {
		if s.appliesTo(whole) {
			continue
		}
		s.clear(&resolved)
		if s.isSet(c) {
			ignored = append(ignored, s)
		}
	}
	return resolved, ignored, resolved.possible()
}

// withDefaults fills in every default that does not depend on the data, needed or not.
func (c Config) withDefaults() Config {
	if c.Model == Auto || c.leavesAllOpen() {
		c.Model = Auto
		return c.withFixedDefaults()
	}
	c.Model = cmp.Or(c.Model, defaultModel(c.NamedDistance()))
	if c.LR != 0 || c.LRDecay != 0 || c.BatchSize != 0 || c.Cost().RuleOnly {
		c.Optimizer = cmp.Or(c.Optimizer, string(graph.SGD))
	}
	if c.severalPrototypes() {
		c.Init = cmp.Or(c.Init, KMeans)
	}
	c = c.withFixedDefaults()
	if c.optimizer() == graph.SGD || c.BatchSize != 0 { // these don't watch their cost, and so can't review it
		c.Epochs = cmp.Or(c.Epochs, usualEpochs[c.optimizer()])
	}
	if c.Preprocess == Auto {
		c.Preprocess = defaultPreprocess(c.NamedDistance(), c.Metric())
	}
	// The identity on whitened data is a good classifier already, and an Ω that is free to leave it
	// fits the noise wherever samples are not far more than features.
	startsAsIdentity := c.Metric() == graph.GlobalMatrix && c.Rank == 0 && c.OmegaInit == Auto
	if startsAsIdentity && c.Cost().Activated && c.whitens() && c.LR == 0 {
		c.Anchor = cmp.Or(c.Anchor, defaultAnchor)
	}
	c.Anchor = cmp.Or(c.Anchor, Zero)
	return c
}

// StandIn gives the Config itself, or for the model auto an ordinary one with the steps that were given.
func (c Config) StandIn() Config {
	if c.Model == Auto {
		c.Model = families[0].name
	}
	return c
}

// leavesAllOpen reports whether nothing about the model is set.
func (c Config) leavesAllOpen() bool { return c == Config{Calibrate: c.Calibrate} }

func (c Config) withFixedDefaults() Config {
	for _, s := range table {
		s.fill(&c)
	}
	if c.Calibrate == Auto { // it depends on what the model is for
		c.Calibrate = ""
	}
	return c
}

func (c Config) whitens() bool {
	plan, _ := prep.Parse(c.Preprocess) // possible refuses a wrong one
	return plan.Whiten
}

// defaultPreprocess does all that keeps the distance's meaning: zscore moves the origin, and whiten
// mixes the features.
func defaultPreprocess(d *graph.Distance, metric graph.Metric) string {
	if d.Domain != graph.Real {
		return prep.TIC
	}
	invariant := d.InvariantUnder(metric)
	return prep.Plan{ZScore: invariant.Has(graph.Shift), Whiten: invariant.Has(graph.Rotation)}.String()
}

// possible refuses settings that are each in range, but don't go together.
func (c Config) possible() error {
	plan, err := prep.Parse(c.Preprocess)
	if err != nil && c.Preprocess != Auto {
		return usage.Error{Setting: "preprocess", Err: err}
	}
	if err := c.checkPairs(); err != nil || c.Model == Auto {
		return err
	}
	distance, metric, cost := c.NamedDistance(), c.Metric(), c.Cost()
	positive := distance.Domain != graph.Real
	refusePair := func(why string) error {
		return usage.Mistakef("{model} %s can't use {distance} %s: %s", c.Model, c.Distance, why)
	}
	switch {
	case !distance.Learns(metric) && positive && metric.HasMatrix():
		return refusePair("a matrix would make spectra negative; grlvq learns relevances inside a divergence")
	case !distance.Learns(metric):
		return refusePair("that has no such metric; use " + defaultModel(distance))
	case cost.RuleOnly && !distance.Quadratic:
		return refusePair("Kohonen's rule is Euclidean; use glvq or rslvq")
	case positive && (plan.ZScore || plan.Whiten):
		return usage.Mistakef("{distance} %s can't follow {preprocess} %s, which makes values negative",
			c.Distance, c.Preprocess)
	case plan.Whiten && !distance.InvariantUnder(metric).Has(graph.Rotation):
		return usage.Mistakef(
			"{model} %s can't follow whiten, which mixes the features that it weighs: use zscore, or gmlvq", c.Model)
	case c.Rank > 0 && c.Rank < distance.LeastRank():
		return usage.Mistakef("{rank} %d leaves {distance} %s nothing to measure: use %d or more",
			c.Rank, c.Distance, distance.LeastRank())
	case cost.RuleOnly && c.optimizer() != graph.SGD:
		return usage.Mistakef("{model} %s has no cost for {optimizer} %s to work on: it takes sgd", c.Model, c.Optimizer)
	case c.BatchSize > 0 && !slices.Contains([]graph.Optimizer{graph.SGD, graph.Adam}, c.optimizer()):
		return usage.Mistakef(
			"{optimizer} %s compares costs on all samples, and can't take {batch-size}: use sgd or adam", c.Optimizer)
	}
	return nil
}
