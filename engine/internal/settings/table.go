package settings

import (
	"fmt"
	"math"
	"slices"

	"github.com/lvqgpu/lvqgpu/graph"
	"github.com/lvqgpu/lvqgpu/internal/usage"
)

// The values that only this package acts on.
const (
	perClass   = "class"
	learnt     = "learnt"
	byClasses  = "classes"
	uniform    = "uniform"
	unweighted = "none"
	balanced   = "balanced"
	calibrate  = "calibrate"
)

// scope is the configurations that a setting has an effect in. The zero value is all.
type scope struct {
	includes func(Config) bool
	words    usage.Text
}

func modelScope(wanted func(family) bool) scope {
	return scope{func(c Config) bool { return wanted(c.family()) }, usage.Textf("%s", listed(modelNames(wanted)))}
}

var (
	ofMatrices      = modelScope(func(f family) bool { return f.metric.HasMatrix() })
	ofLocalMatrices = modelScope(func(f family) bool { return f.metric == graph.LocalMatrices })
	ofMixtures      = modelScope(func(f family) bool { return f.cost.Mixture })
	ofActivations   = modelScope(func(f family) bool { return f.cost.Activated })
	ofSlopes        = scope{
		func(c Config) bool { return c.Cost().Activated && graph.Activation(c.Activation) != graph.Identity },
		usage.Textf("the GLVQ models with an activation other than identity"),
	}
	ofRates = scope{
		func(c Config) bool { return c.optimizer() != graph.LBFGS },
		usage.Textf("sgd, adam and waypoint"),
	}
	ofFixedRates = scope{
		func(c Config) bool { return c.optimizer() == graph.SGD || c.optimizer() == graph.Adam },
		usage.Textf("sgd and adam"),
	}
	ofCosts = scope{
		func(c Config) bool { return !c.Cost().RuleOnly || c.Calibrate != Off },
		usage.Textf("a model that has a cost to train by, or probabilities to decide by"),
	}
)

// orderOf is the setting that a distance declares for its order.
func orderOf(d *graph.Distance, field func(*Config) any) Setting {
	return Setting{
		Name: d.Order.Setting, field: field, most: 20, fallback: d.Order.Default,
		Help:  fmt.Sprintf("%s (default %v)", d.Order.Help, d.Order.Default),
		scope: scope{func(c Config) bool { return c.Distance == d.Name }, usage.Textf("{distance} %s", d.Name)},
	}
}

func texts[T ~string](values ...T) (list []string) {
	for _, v := range values {
		list = append(list, string(v))
	}
	return list
}

var table = []Setting{
	{
		Name: "model", field: func(c *Config) any { return &c.Model },
		Help:   "the kind of model; beside another setting the default is gmlvq, or with a divergence glvq",
		Values: append([]string{Auto}, modelNames(func(family) bool { return true })...), besideAuto: true,
	},
	{
		Name: "distance", field: func(c *Config) any { return &c.Distance },
		Help:   "the distance or divergence",
		Values: distanceNames(),
	},
	orderOf(graph.Renyi, func(c *Config) any { return &c.Alpha }),
	orderOf(graph.Gamma, func(c *Config) any { return &c.Gamma }),
	{
		Name: "prototypes", field: func(c *Config) any { return &c.Prototypes },
		byClass: func(c *Config) *string { return &c.ClassPrototypes },
		Help:    fmt.Sprintf("prototypes per class, or pairs such as a:3+b:2 (default %d)", defaultPrototypes),
		most:    mostPrototypes, fallback: defaultPrototypes,
	},
	{
		Name: "rows-per-prototype", field: func(c *Config) any { return &c.RowsPerPrototype },
		Help: "a small class gets only one prototype for every so many of its rows (default: no limit)",
		most: 1e9, scope: scope{Config.severalPrototypes, usage.Textf("several {prototypes}")},
	},
	{
		Name: "rank", field: func(c *Config) any { return &c.Rank },
		Help: "most rows of Ω (default: the data's rank, limited for large data)",
		most: 1e9, scope: ofMatrices,
	},
	{
		Name: "matrices", field: func(c *Config) any { return &c.Matrices },
		Help:   "what has a local matrix of its own",
		Values: []string{"prototype", perClass}, scope: ofLocalMatrices,
	},
	{
		Name: "logdet", field: func(c *Config) any { return &c.LogDet },
		Help: "η of the penalty -(η/2) ln det(ΩΩᵀ) (default 0)",
		most: 1e6, takesZero: true, scope: ofMatrices,
	},
	{
		Name: "anchor", field: func(c *Config) any { return &c.Anchor },
		Help: fmt.Sprintf("ρ of the penalty that holds Ω near its start "+
			"(default %v for gmlvq on whitened data without a given rank or learning rate, else 0)", defaultAnchor),
		most: 1e6, takesZero: true, storesZero: true, scope: ofMatrices,
	},
	{
		Name: "sigma2", field: func(c *Config) any { return &c.Sigma2 },
		Help: "RSLVQ's variance σ² (default: follows the data)",
		most: math.MaxFloat64, scope: ofMixtures,
	},
	{
		Name: "variances", field: func(c *Config) any { return &c.Variances },
		Help:   "one σ² for all prototypes, or one learnt for each",
		Values: []string{"shared", learnt}, scope: ofMixtures,
	},
	{
		Name: "priors", field: func(c *Config) any { return &c.Priors },
		Help:   "RSLVQ's priors P(j)",
		Values: []string{byClasses, uniform}, scope: ofMixtures,
	},
	{
		Name: "activation", field: func(c *Config) any { return &c.Activation },
		Help:   "Φ of the GLVQ cost",
		Values: texts(graph.Sigmoid, graph.Identity, graph.Tanh, graph.Softplus, graph.Swish), scope: ofActivations,
	},
	{
		Name: "beta", field: func(c *Config) any { return &c.Beta },
		Help: fmt.Sprintf("slope of the activation (default %v; without a matrix, more where distances are alike)",
			graph.LeastSlope),
		most: 1e6, scope: ofSlopes,
	},
	{
		Name: "optimizer", field: func(c *Config) any { return &c.Optimizer },
		Help:   "the method of descent; a learning rate or a batch size alone selects sgd",
		Values: texts(graph.LBFGS, graph.Waypoint, graph.Adam, graph.SGD),
	},
	{
		Name: "lr", field: func(c *Config) any { return &c.LR },
		Help: "learning rate (default: none is needed)",
		most: math.MaxFloat64, scope: ofRates,
	},
	{
		Name: "epochs", field: func(c *Config) any { return &c.Epochs },
		Help: "most passes over the data; 0 gives the start (default auto: more while the cost falls fast)",
		most: 1e9, takesZero: true, storesZero: true, takesAuto: true,
	},
	{
		Name: "batch-size", field: func(c *Config) any { return &c.BatchSize },
		Help: "samples per step; 0 is the full batch (default 0)",
		most: 1e9, takesZero: true,
	},
	{
		Name: "init", field: func(c *Config) any { return &c.Init },
		Help:   "where prototypes start; with several a class the default is kmeans",
		Values: []string{"mean", HalfMean, KMeans}, takesGiven: true,
	},
	{
		Name: "omega-init", field: func(c *Config) any { return &c.OmegaInit },
		Help:   "where Ω starts",
		Values: []string{Auto, Random}, takesGiven: true, scope: ofMatrices,
	},
	{
		Name: "class-weights", field: func(c *Config) any { return &c.ClassWeights },
		Help:     unweighted + " (default), balanced, or pairs such as cancer:3+control:1",
		fallback: unweighted, besideAuto: true,
	},
	{
		Name: "preprocess", field: func(c *Config) any { return &c.Preprocess },
		Help:     Auto + " (default), none, or steps joined by +, such as snip+tic+zscore",
		fallback: Auto, besideAuto: true,
	},
	{
		Name: "reduce", field: func(c *Config) any { return &c.Reduce },
		Help:   "train in the span of the data where that is exact",
		Values: []string{Auto, Off},
	},
	{
		Name: calibrate, field: func(c *Config) any { return &c.Calibrate },
		Help:   "fit inner folds for probabilities and verdicts; a study of a named model does only what can change a class",
		Values: []string{Auto, On, Off}, besideAuto: true,
	},
	{
		Name: CostMatrix, field: func(c *Config) any { return &c.CostMatrix },
		Help:  "what each mistake costs, in pairs such as cancer-as-control:10 (default: 1 each)",
		scope: ofCosts, besideAuto: true,
	},
	{
		Name: "lr-decay", field: func(c *Config) any { return &c.LRDecay },
		Help: "δ: after t epochs the learning rate has fallen to 1/(1 + δt) of the first (default 0)",
		most: 1e6, takesZero: true, hidesZero: true, scope: ofFixedRates,
	},
}

// All lists the fields of Config.
func All() []Setting { return slices.Clone(table) }

// Named finds a setting, and reports whether there is one.
func Named(name string) (Setting, bool) {
	i := slices.IndexFunc(table, func(s Setting) bool { return s.Name == name })
	if i < 0 {
		return Setting{}, false
	}
	return table[i], true
}
