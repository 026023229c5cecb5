package engine

import (
	"github.com/lvqgpu/lvqgpu/engine/internal/settings"
	"github.com/lvqgpu/lvqgpu/graph"
	"github.com/lvqgpu/lvqgpu/internal/usage"
)

// Config is the settings of one model. Each field is the flag of the same name, and its zero value asks
// for the default. Resolve gives the defaults, and docs/models.md explains them.
type Config struct {
	// Model is auto, gmlvq, glvq, grlvq, lgmlvq, rslvq, mrslvq, lmrslvq or lvq1. The default is auto, which
	// chooses all but Preprocess and ClassWeights from the training rows. Beside any other setting it is gmlvq.
	Model string `json:"model,omitempty"`
	// Distance is one of that Setting's Values, such as euclidean, or a divergence such as kl.
	Distance string `json:"distance,omitempty"`
	// Alpha is the order of the Renyi divergence.
	Alpha float64 `json:"alpha,omitempty"`
	// Gamma is the order of the gamma divergence.
	Gamma float64 `json:"gamma,omitempty"`
	// Prototypes is their number in each class. See also ClassPrototypes.
	Prototypes int `json:"prototypes,omitempty"`
	// RowsPerPrototype gives a small class fewer prototypes: one for every so many of its training rows.
	RowsPerPrototype int `json:"rows-per-prototype,omitempty"`
	// Rank is the most rows of Ω.
	Rank int `json:"rank,omitempty"`
	// Matrices says what has a local matrix of its own: each prototype, or each class.
	Matrices string `json:"matrices,omitempty"`
	// LogDet is η in the penalty -(η/2) ln det(ΩΩᵀ).
	LogDet float64 `json:"logdet,omitempty"`
	// Anchor is ρ in the penalty ρ‖Ω - Ω₀‖², which holds Ω near its start. Zero turns it off.
	Anchor float64 `json:"anchor,omitempty"`
	// Sigma2 is RSLVQ's variance.
	Sigma2 float64 `json:"sigma2,omitempty"`
	// Variances of RSLVQ is shared, or learnt for each prototype.
	Variances string `json:"variances,omitempty"`
	// Priors of RSLVQ is classes, which follows their sizes, or uniform.
	Priors string `json:"priors,omitempty"`
	// Activation of the GLVQ cost is sigmoid, identity, tanh, softplus or swish.
	Activation string `json:"activation,omitempty"`
	// Beta is the activation's slope.
	Beta float64 `json:"beta,omitempty"`
	// Optimizer is lbfgs, waypoint, adam or sgd. LR or BatchSize alone selects sgd.
	Optimizer string `json:"optimizer,omitempty"`
	// LR is the learning rate. No optimiser needs one.
	LR float64 `json:"lr,omitempty"`
	// Epochs is the most passes over the data. Zero gives the start. By default a run takes more while its cost
	// falls fast, and its Model's Config says how many it had.
	Epochs int `json:"epochs,omitempty"`
	// BatchSize is the number of samples in a step, if that is not all.
	BatchSize int `json:"batch-size,omitempty"`
	// Init is where prototypes start: mean, half-mean or kmeans. A Start makes it given.
	Init string `json:"init,omitempty"`
	// OmegaInit is where Ω starts: auto or random. A Start makes it given.
	OmegaInit string `json:"omega-init,omitempty"`
	// ClassWeights is none, balanced, or pairs such as "cancer:3+control:1".
	ClassWeights string `json:"class-weights,omitempty"`
	// Preprocess is auto, none, or steps joined by +. docs/preprocessing.md lists them.
	Preprocess string `json:"preprocess,omitempty"`
	// Reduce is auto, which trains in the span of the data where that is exact, or off.
	Reduce string `json:"reduce,omitempty"`
	// Calibrate is on or off: whether further fits, on inner folds, give the model its probabilities, its priors
	// and its verdicts. By default they do, but a study of a named model skips those that can't change a class.
	Calibrate string `json:"calibrate,omitempty"`
	// CostMatrix says what mistakes cost, in pairs such as "cancer-as-control:10". Any other costs 1.
	CostMatrix string `json:"cost-matrix,omitempty"`
	// LRDecay is δ: after t epochs, the rate of sgd or adam has fallen to 1/(1 + δt) of the first.
	LRDecay float64 `json:"lr-decay,omitempty"`
	// ClassPrototypes stands in for Prototypes, with pairs such as "a:3+b:2". Any other class gets one. The two
	// fields are one Setting, and one flag.
	ClassPrototypes string `json:"class-prototypes,omitempty"`
}

// Zero stands for 0 in Config.Epochs and Config.Anchor, where 0 itself asks for the default.
const Zero = settings.Zero

// UsageError is a mistake in the settings, as opposed to one in the data. Its field Setting names the
// setting at fault, such as batch-size.
type UsageError = usage.Error

// Resolve checks the settings and fills in their defaults. It refuses one that would have no effect.
func (c Config) Resolve() (Config, error) {
	resolved, err := settings.Config(c).Resolve()
	return Config(resolved), err
}

// LearnsMetric reports whether a resolved Config's model learns a matrix or relevances.
func (c Config) LearnsMetric() bool { return settings.Config(c).Metric() != graph.Plain }

// Params gives a resolved Config's settings that have an effect, by their names.
func (c Config) Params() map[string]any { return settings.Config(c).Params() }

// String gives the command line that makes the Config.
func (c Config) String() string { return settings.Config(c).String() }

// ReadCostMatrix gives a CSV file's costs as Config.CostMatrix takes them. docs/models.md shows such a file.
func ReadCostMatrix(path string) (string, error) { return settings.ReadCostMatrix(path) }

// Grid lists values, as text, for some settings by name.
type Grid map[string][]string

// Configs gives every combination of the values, resolved. A setting is left out of the cells that it
// would not affect, and cells that are then equal count once. An impossible cell is left out too, as
// long as each of its values serves in another.
func (g Grid) Configs() (configs []Config, err error) {
	cells, err := settings.Grid(g)
	for _, c := range cells {
		configs = append(configs, Config(c))
	}
	return configs, err
}

// Setting describes a field of Config, for programs that offer the settings to their users.
type Setting struct {
	// Name is the field's name in JSON and in a Grid.
	Name, Help string
	// Values lists the choices, the default first, where they are few.
	Values []string

	setting settings.Setting
}

// Settings lists the fields of Config.
func Settings() (list []Setting) {
	for _, s := range settings.All() {
		list = append(list, Setting{s.Name, s.Help, s.Values, s})
	}
	return list
}

// Get gives the setting's value in a resolved Config: a string, an int or a float64, or nil if it has
// no effect there or is left to the data.
func (s Setting) Get(c Config) any { return s.setting.Get(settings.Config(c)) }

// Set reads the setting from text.
func (s Setting) Set(c *Config, text string) error { return s.setting.Set((*settings.Config)(c), text) }
