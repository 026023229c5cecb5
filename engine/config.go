package engine

import (
	"cmp"
	"slices"
	"strings"

	"github.com/lvqgpu/lvqgpu/engine/prep"
	"github.com/lvqgpu/lvqgpu/graph"
	"github.com/lvqgpu/lvqgpu/internal/usage"
)

// Config is the settings of one model. Each field is the flag of the same name, and its zero value
// is the default. docs/models.md explains them.
type Config struct {
	// Model is gmlvq (the default; glvq with a divergence), glvq, grlvq, lgmlvq, rslvq, mrslvq,
	// lmrslvq or lvq1.
	Model string `json:"model,omitempty"`
	// Distance is euclidean (the default), cauchy-schwarz, renyi, kl or gamma.
	Distance string `json:"distance,omitempty"`
	// Alpha is the order of the Renyi divergence, by default 2.
	Alpha float64 `json:"alpha,omitempty"`
	// Gamma is the order of the gamma divergence, by default 0.5.
	Gamma float64 `json:"gamma,omitempty"`
	// Prototypes is their number in each class, by default 1.
	Prototypes int `json:"prototypes,omitempty"`
	// Rank is the most rows of Ω. By default it is the data's rank, where that is affordable.
	Rank int `json:"rank,omitempty"`
	// Matrices says what has a local matrix of its own: each prototype (the default), or each class.
	Matrices string `json:"matrices,omitempty"`
	// LogDet is η in the penalty -(η/2) ln det(ΩΩᵀ), by default 0.
	LogDet float64 `json:"logdet,omitempty"`
	// Anchor is ρ in the penalty ρ‖Ω - Ω₀‖², which holds Ω near its start. By default it is 0.1 for
	// gmlvq on whitened data without a Rank or an LR, and else Zero.
	Anchor float64 `json:"anchor,omitempty"`
	// Sigma2 is RSLVQ's variance. By default it follows the data's scale.
	Sigma2 float64 `json:"sigma2,omitempty"`
	// Variances is shared (the default), or learnt for each prototype.
	Variances string `json:"variances,omitempty"`
	// Priors of RSLVQ follow the classes (the default), or are uniform.
	Priors string `json:"priors,omitempty"`
	// Activation is sigmoid (the default), identity, tanh, softplus or swish.
	Activation string `json:"activation,omitempty"`
	// Beta is the activation's slope, by default 5. Without a matrix that is raised where all
	// distances are alike.
	Beta float64 `json:"beta,omitempty"`
	// Optimizer is lbfgs (the default; sgd if LR or BatchSize is set), waypoint, adam or sgd.
	Optimizer string `json:"optimizer,omitempty"`
	// LR is the learning rate. By default none is needed.
	LR float64 `json:"lr,omitempty"`
	// Epochs is the most passes over the data. The default depends on the optimiser, and Zero
	// gives the start.
	Epochs int `json:"epochs,omitempty"`
	// BatchSize is the number of samples in a step, by default all.
	BatchSize int `json:"batch-size,omitempty"`
	// Init is mean (the default; kmeans for several prototypes a class), half-mean or kmeans.
	Init string `json:"init,omitempty"`
	// OmegaInit is auto (the default) or random.
	OmegaInit string `json:"omega-init,omitempty"`
	// ClassWeights is none (the default), balanced, or pairs such as "cancer:3+control:1".
	ClassWeights string `json:"class-weights,omitempty"`
	// Preprocess is auto (the default), none, or steps joined by +.
	Preprocess string `json:"preprocess,omitempty"`
	// Reduce is auto (the default), which trains in the span of the data where that is exact, or off.
	Reduce string `json:"reduce,omitempty"`
}

// Zero stands for 0 in Config.Epochs and Config.Anchor, where 0 itself asks for the default.
const Zero = -1

// UsageError is a mistake in the settings, as opposed to one in the data. Its field Setting names the
// setting at fault, such as batch-size.
type UsageError = usage.Error

// Usagef formats a UsageError.
func Usagef(format string, args ...any) error { return usage.Mistakef(format, args...) }

// family is what a model's name stands for.
type family struct {
	cost   graph.Cost
	metric graph.Metric
}

var families = map[string]family{
	"glvq": {graph.GLVQ, graph.Plain}, "grlvq": {graph.GLVQ, graph.Diagonal},
	"gmlvq": {graph.GLVQ, graph.GlobalMatrix}, "lgmlvq": {graph.GLVQ, graph.LocalMatrices},
	"rslvq": {graph.RSLVQ, graph.Plain}, "mrslvq": {graph.RSLVQ, graph.GlobalMatrix},
	"lmrslvq": {graph.RSLVQ, graph.LocalMatrices}, "lvq1": {graph.LVQ1, graph.Plain},
}

func (c Config) family() family { return families[c.Model] }

func (c Config) divergence() bool { return c.Distance != "" && c.Distance != "euclidean" }

func (c Config) hasMatrix() bool {
	return c.family().metric == graph.GlobalMatrix || c.family().metric == graph.LocalMatrices
}

// withDefaults fills in every default that does not depend on the data, needed or not.
func (c Config) withDefaults() Config {
	or := func(field *string, otherwise string) { *field = cmp.Or(*field, otherwise) }
	if c.divergence() {
		or(&c.Model, "glvq")
	}
	if c.LR != 0 || c.BatchSize != 0 || c.Model == "lvq1" {
		or(&c.Optimizer, "sgd")
	}
	if c.Prototypes > 1 {
		or(&c.Init, "kmeans")
	}
	for _, s := range settings {
		if field, ok := s.field(&c).(*string); ok && s.Values != nil {
			or(field, s.Values[0])
		}
	}
	c.Alpha, c.Gamma = cmp.Or(c.Alpha, 2), cmp.Or(c.Gamma, 0.5)
	c.Prototypes = cmp.Or(c.Prototypes, 1)
	c.Epochs = cmp.Or(c.Epochs, map[string]int{"lbfgs": 50, "waypoint": 100, "adam": 200, "sgd": 100}[c.Optimizer])
	or(&c.ClassWeights, "none")
	if c.Preprocess == "" || c.Preprocess == "auto" {
		switch {
		case c.divergence():
			c.Preprocess = "tic"
		case c.family().metric == graph.Diagonal:
			c.Preprocess = "zscore"
		default:
			c.Preprocess = "zscore+whiten"
		}
	}
	// The identity on whitened data is a good classifier already, and an Ω that is free to leave it
	// fits the noise wherever samples are not far more than features.
	if c.Model == "gmlvq" && strings.HasSuffix(c.Preprocess, "whiten") && c.Rank == 0 && c.LR == 0 && c.OmegaInit == "auto" {
		c.Anchor = cmp.Or(c.Anchor, 0.1)
	}
	c.Anchor = cmp.Or(c.Anchor, Zero)
	return c
}

// Resolve checks the settings and fills in their defaults. It refuses one that would have no effect.
func (c Config) Resolve() (Config, error) {
	resolved, ignored, err := c.resolve()
	if err == nil && len(ignored) > 0 {
		err = ignored[0].noEffect()
	}
	return resolved, err
}

// resolve also gives the settings that were set, and cleared because they have no effect.
func (c Config) resolve() (resolved Config, ignored []Setting, err error) {
	for _, s := range settings {
		if err := s.check(c); err != nil {
			return c, nil, err
		}
	}
	resolved = c.withDefaults()
	whole := resolved
	for _, s := range settings {
		if s.applies != nil && !s.applies(whole) {
			if s.clear(&resolved); s.isSet(c) {
				ignored = append(ignored, s)
			}
		}
	}
	return resolved, ignored, resolved.possible()
}

func (c Config) possible() error {
	plan, err := prep.Parse(c.Preprocess)
	if err != nil {
		return UsageError{Setting: "preprocess", Err: err}
	}
	if _, err := parseClassWeights(c.ClassWeights); err != nil {
		return err
	}
	switch {
	case c.divergence() && c.hasMatrix():
		return Usagef("--model %s can't use --distance %s: a matrix would make spectra negative; grlvq learns relevances inside a divergence", c.Model, c.Distance)
	case c.divergence() && c.Model == "lvq1":
		return Usagef("--model lvq1 can't use --distance %s: Kohonen's rule is Euclidean; use glvq or rslvq", c.Distance)
	case c.divergence() && (plan.ZScore || plan.Whiten):
		return Usagef("--distance %s can't follow --preprocess %s, which makes values negative", c.Distance, c.Preprocess)
	case c.Model == "grlvq" && plan.Whiten:
		return Usagef("--model grlvq can't follow whiten, which mixes the features that it weighs: use zscore, or gmlvq")
	case c.Model == "lvq1" && c.Optimizer != "sgd":
		return Usagef("--model lvq1 has no cost for --optimizer %s to work on: it takes sgd", c.Optimizer)
	case c.BatchSize > 0 && !slices.Contains([]string{"sgd", "adam"}, c.Optimizer):
		return Usagef("--optimizer %s compares costs on all samples, and can't take --batch-size: use sgd or adam", c.Optimizer)
	}
	return nil
}
