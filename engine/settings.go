package engine

import (
	"fmt"
	"math"
	"reflect"
	"slices"
	"strconv"
	"strings"

	"github.com/agnivade/levenshtein"

	"github.com/lvqgpu/lvqgpu/graph"
)

// Setting is a field of Config as a flag.
type Setting struct {
	Name, Help string
	// Values lists the choices, the default first, where they are few.
	Values []string

	field func(*Config) any
	// most bounds a number. Unless zeroMeans something, 0 can't be given as text: it is the default.
	most      float64
	zeroMeans bool
	// zeroStored is set where a 0 is stored as Zero, since the default is not 0.
	zeroStored bool
	applies    func(Config) bool
	scope      string
}

func isRSLVQ(c Config) bool { return c.family().cost == graph.RSLVQ }

const (
	ofMatrices = "gmlvq, lgmlvq, mrslvq and lmrslvq"
	ofRSLVQ    = "rslvq, mrslvq and lmrslvq"
)

var settings = []Setting{
	{
		Name: "model", Help: "the kind of model; with a divergence the default is glvq", field: func(c *Config) any { return &c.Model },
		Values: []string{"gmlvq", "glvq", "grlvq", "lgmlvq", "rslvq", "mrslvq", "lmrslvq", "lvq1"},
	},
	{
		Name: "distance", Help: "the distance or divergence", field: func(c *Config) any { return &c.Distance },
		Values: []string{"euclidean", "cauchy-schwarz", "renyi", "kl", "gamma"},
	},
	{
		Name: "alpha", Help: "order of the Renyi divergence (default 2)", field: func(c *Config) any { return &c.Alpha }, most: 20,
		applies: func(c Config) bool { return c.Distance == "renyi" }, scope: "--distance renyi",
	},
	{
		Name: "gamma", Help: "order of the gamma divergence (default 0.5)", field: func(c *Config) any { return &c.Gamma }, most: 20,
		applies: func(c Config) bool { return c.Distance == "gamma" }, scope: "--distance gamma",
	},
	{Name: "prototypes", Help: "prototypes per class (default 1)", field: func(c *Config) any { return &c.Prototypes }, most: 1e4},
	{
		Name: "rank", Help: "most rows of Ω (default: the data's rank, limited for large data)", field: func(c *Config) any { return &c.Rank }, most: 1e9,
		applies: Config.hasMatrix, scope: ofMatrices,
	},
	{
		Name: "matrices", Help: "what has a local matrix of its own", field: func(c *Config) any { return &c.Matrices },
		Values:  []string{"prototype", "class"},
		applies: func(c Config) bool { return c.family().metric == graph.LocalMatrices }, scope: "lgmlvq and lmrslvq",
	},
	{
		Name: "logdet", Help: "η of the penalty -(η/2) ln det(ΩΩᵀ) (default 0)", field: func(c *Config) any { return &c.LogDet }, most: 1e6, zeroMeans: true,
		applies: Config.hasMatrix, scope: ofMatrices,
	},
	{
		Name: "anchor", Help: "ρ of the penalty that holds Ω near its start (default 0.1 for gmlvq on whitened data without --rank or --lr, else 0)",
		field: func(c *Config) any { return &c.Anchor }, most: 1e6, zeroMeans: true, zeroStored: true,
		applies: Config.hasMatrix, scope: ofMatrices,
	},
	{
		Name: "sigma2", Help: "RSLVQ's variance σ² (default: follows the data)", field: func(c *Config) any { return &c.Sigma2 }, most: math.MaxFloat64,
		applies: isRSLVQ, scope: ofRSLVQ,
	},
	{
		Name: "variances", Help: "one σ² for all prototypes, or one learnt for each", field: func(c *Config) any { return &c.Variances },
		Values: []string{"shared", "learnt"}, applies: isRSLVQ, scope: ofRSLVQ,
	},
	{
		Name: "priors", Help: "RSLVQ's priors P(j)", field: func(c *Config) any { return &c.Priors },
		Values: []string{"classes", "uniform"}, applies: isRSLVQ, scope: ofRSLVQ,
	},
	{
		Name: "activation", Help: "Φ of the GLVQ cost", field: func(c *Config) any { return &c.Activation },
		Values:  []string{"sigmoid", "identity", "tanh", "softplus", "swish"},
		applies: func(c Config) bool { return c.family().cost == graph.GLVQ }, scope: "glvq, grlvq, gmlvq and lgmlvq",
	},
	{
		Name: "beta", Help: "slope of the activation (default 5; without a matrix, more where distances are alike)", field: func(c *Config) any { return &c.Beta }, most: 1e6,
		applies: func(c Config) bool { return c.family().cost == graph.GLVQ && c.Activation != "identity" },
		scope:   "the GLVQ models with an activation other than identity",
	},
	{
		Name: "optimizer", Help: "the method of descent; --lr or --batch-size alone selects sgd", field: func(c *Config) any { return &c.Optimizer },
		Values: []string{"lbfgs", "waypoint", "adam", "sgd"},
	},
	{
		Name: "lr", Help: "learning rate (default: none is needed)", field: func(c *Config) any { return &c.LR }, most: math.MaxFloat64,
		applies: func(c Config) bool { return c.Optimizer != "lbfgs" }, scope: "sgd, adam and waypoint",
	},
	{
		Name: "epochs", Help: "most passes over the data; 0 gives the start (default: by optimizer)",
		field: func(c *Config) any { return &c.Epochs }, most: 1e9, zeroMeans: true, zeroStored: true,
	},
	{
		Name: "batch-size", Help: "samples per step; 0 is the full batch (default 0)",
		field: func(c *Config) any { return &c.BatchSize }, most: 1e9, zeroMeans: true,
	},
	{
		Name: "init", Help: "where prototypes start; with several a class the default is kmeans", field: func(c *Config) any { return &c.Init },
		Values: []string{"mean", "half-mean", "kmeans"},
	},
	{
		Name: "omega-init", Help: "where Ω starts", field: func(c *Config) any { return &c.OmegaInit },
		Values: []string{"auto", "random"}, applies: Config.hasMatrix, scope: ofMatrices,
	},
	{Name: "class-weights", Help: "none (default), balanced, or pairs such as cancer:3+control:1", field: func(c *Config) any { return &c.ClassWeights }},
	{Name: "preprocess", Help: "auto (default), none, or steps joined by +, such as snip+tic+zscore", field: func(c *Config) any { return &c.Preprocess }},
	{
		Name: "reduce", Help: "train in the span of the data where that is exact", field: func(c *Config) any { return &c.Reduce },
		Values: []string{"auto", "off"},
	},
}

// Settings lists the fields of Config.
func Settings() []Setting { return slices.Clone(settings) }

func (s Setting) value(c *Config) reflect.Value { return reflect.ValueOf(s.field(c)).Elem() }
func (s Setting) isSet(c Config) bool           { return !s.value(&c).IsZero() }
func (s Setting) clear(c *Config)               { s.value(c).SetZero() }

func (s Setting) storedZero(c Config) reflect.Value {
	return reflect.ValueOf(Zero).Convert(s.value(&c).Type())
}
func (s Setting) isZero(c Config) bool { return s.zeroStored && s.value(&c).Equal(s.storedZero(c)) }

func (s Setting) noEffect() error {
	return Usagef("--%s would have no effect: it is for %s", s.Name, s.scope)
}

// Get gives the setting's value in a resolved Config: a string, an int or a float64, or nil if it has
// no effect there or is left to the data.
func (s Setting) Get(c Config) any {
	switch {
	case s.applies != nil && !s.applies(c) || !s.isSet(c) && !s.zeroMeans:
		return nil
	case s.isZero(c):
		s.clear(&c)
	}
	return s.value(&c).Interface()
}

// Set reads the setting from text.
func (s Setting) Set(c *Config, text string) (err error) {
	text = strings.TrimSpace(text)
	kind := "a value"
	switch field := s.field(c).(type) {
	case *string:
		*field = text
	case *int:
		*field, err = strconv.Atoi(text)
		kind = "a whole number"
	case *float64:
		*field, err = strconv.ParseFloat(text, 64)
		kind = "a number"
	}
	switch {
	case err != nil || text == "":
		return Usagef("--%s: expected %s, got %q", s.Name, kind, text)
	case s.most > 0 && (strings.HasPrefix(text, "-") || !s.isSet(*c) && !s.zeroMeans):
		return s.outOfRange(text)
	case s.zeroStored && !s.isSet(*c):
		s.value(c).Set(s.storedZero(*c))
	}
	return s.check(*c)
}

func (s Setting) outOfRange(got any) error {
	expected := "above 0"
	if s.zeroMeans {
		expected = "of 0 or more"
	}
	if s.most < math.MaxFloat64 {
		expected += fmt.Sprintf(", and at most %.0f", s.most)
	}
	return Usagef("--%s: expected a number %s, got %v", s.Name, expected, got)
}

func (s Setting) check(c Config) error {
	v := s.value(&c)
	switch {
	case v.IsZero() || s.isZero(c):
	case s.Values != nil:
		return OneOf(s.Name, v.String(), s.Values...)
	case v.Kind() != reflect.String:
		if number := v.Convert(reflect.TypeFor[float64]()).Float(); !(number > 0 && number <= s.most) {
			return s.outOfRange(v)
		}
	}
	return nil
}

// OneOf checks a flag's value against its choices, and suggests one for a mistyped value.
func OneOf(flag, value string, choices ...string) error {
	if slices.Contains(choices, value) {
		return nil
	}
	distance := func(choice string) int { return levenshtein.ComputeDistance(strings.ToLower(value), choice) }
	nearest, hint := slices.MinFunc(choices, func(a, b string) int { return distance(a) - distance(b) }), ""
	if distance(nearest) <= 1+len(nearest)/4 || len(value) > 2 && strings.HasPrefix(nearest, strings.ToLower(value)) {
		hint = fmt.Sprintf("; did you mean %s?", nearest)
	}
	return Usagef("--%s: expected one of %s, got %q%s", flag, strings.Join(choices, ", "), value, hint)
}
