package prose

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/lvqgpu/lvqgpu/engine"
	"github.com/lvqgpu/lvqgpu/engine/internal/settings"
)

// Auto is the value of a setting that is chosen from the training samples.
const Auto = "auto"

// families spells each model out, with its source.
var families = map[string]string{
	"gmlvq": "generalized matrix LVQ (GMLVQ; Schneider et al., 2009a)",
	"glvq":  "generalized LVQ (GLVQ; Sato and Yamada, 1996)",
	"grlvq": "generalized relevance LVQ (GRLVQ; Hammer and Villmann, 2002)",
	"lgmlvq": "generalized matrix LVQ with local matrices " +
		"(LGMLVQ; Schneider et al., 2009a)",
	"rslvq":   "robust soft LVQ (RSLVQ; Seo and Obermayer, 2003)",
	"mrslvq":  "matrix robust soft LVQ (MRSLVQ; Schneider et al., 2009b)",
	"lmrslvq": "robust soft LVQ with local matrices (LMRSLVQ; Schneider et al., 2009b)",
	"lvq1":    "the original LVQ rule (LVQ1; Kohonen, 1997)",
	Auto:      "an automatically chosen model",
}

// wording is how a setting is put.
type wording struct {
	// phrase takes one value, or a list of them.
	phrase string
	// values renames some, and silent is one that goes without saying.
	values map[string]string
	silent string
	// ofTraining marks a setting that has no effect without an epoch.
	ofTraining bool
}

// wordings has an entry for each setting.
var wordings = map[string]wording{
	"model": {phrase: "%s", values: families},
	"distance": {phrase: "%s", values: map[string]string{
		"euclidean": "the squared Euclidean distance", "angle": "the angle as the distance",
		"kl": "the Kullback–Leibler divergence", "gamma": "the gamma divergence",
		"cauchy-schwarz": "the Cauchy–Schwarz divergence (Mwebaze et al., 2010)",
		"renyi":          "the Rényi divergence (Mwebaze et al., 2010)",
	}},
	"alpha":              {phrase: "a Rényi order of %s"},
	"gamma":              {phrase: "a gamma order of %s"},
	"prototypes":         {phrase: "%s prototypes per class"},
	"rows-per-prototype": {phrase: "at least %s samples per prototype"},
	"rank":               {phrase: "a matrix of rank at most %s"},
	"matrices":           {phrase: "a matrix for each %s"},
	"logdet":             {phrase: "a log-determinant penalty of %s", silent: "0", ofTraining: true},
	"anchor":             {phrase: "a penalty of %s on changes to the matrix", silent: "0", ofTraining: true},
	"sigma2":             {phrase: "a variance of %s"},
	"variances":          {phrase: "%s variances"},
	"priors":             {phrase: "%s priors", values: map[string]string{"classes": "proportional"}},
	"activation":         {phrase: "the %s activation", ofTraining: true},
	"beta":               {phrase: "an activation slope of %s", ofTraining: true},
	"optimizer": {phrase: "optimisation by %s", ofTraining: true, values: map[string]string{
		"lbfgs": "L-BFGS", "waypoint": "waypoint gradient descent", "adam": "Adam", "sgd": "gradient descent",
	}},
	"lr":         {phrase: "a learning rate of %s", ofTraining: true},
	"epochs":     {phrase: "at most %s epochs", silent: Auto},
	"batch-size": {phrase: "batches of %s samples", silent: "0", ofTraining: true},
	"init": {phrase: "a start at %s", values: map[string]string{
		"mean": "the class means", "half-mean": "the means of random halves of the classes", "kmeans": "k-means centres",
		"given": "given prototypes",
	}},
	"omega-init":    {phrase: "a %s start of the matrix", silent: Auto, values: map[string]string{Auto: "data-based"}},
	"class-weights": {phrase: "class weights that were %s", silent: "none", values: map[string]string{"none": "equal"}},
	"preprocess":    {phrase: "preprocessing by %s", silent: Auto},
	"calibrate":     {phrase: "calibration switched %s", silent: "on"},
	"cost-matrix":   {phrase: "misclassification costs of %s"},
	"lr-decay":      {phrase: "a learning rate that fell as 1/(1 + δt) with the epochs t, for δ = %s", ofTraining: true},
	"reduce":        {phrase: "reduction to the samples' span set to %s"},
}

// level is a setting with the values that it takes in some Configs.
type level struct {
	engine.Setting
	values []string
	// everywhere says that it has an effect in each of them.
	everywhere bool
}

func levels(configs ...engine.Config) (list []level) {
	for _, s := range engine.Settings() {
		l := level{Setting: s, everywhere: true}
		for _, c := range configs {
			value := s.Get(c)
			if value == nil || Untrained(c) && wordings[s.Name].ofTraining {
				l.everywhere = false
			} else if text := fmt.Sprint(value); !slices.Contains(l.values, text) {
				l.values = append(l.values, text)
			}
		}
		if l.values != nil {
			list = append(list, l)
		}
	}
	return list
}

func (l level) varies() bool { return len(l.values) > 1 }

func (l level) goesWithoutSaying() bool {
	return !l.varies() && (l.Name == "reduce" || l.values[0] == wordings[l.Name].silent)
}

func (l level) String() string {
	w := wordings[l.Name]
	values := slices.Clone(l.values)
	for i, value := range values {
		values[i] = cmp.Or(w.values[value], value)
		switch l.Name {
		case "preprocess":
			values[i] = Preprocessing(value)
		case settings.CostMatrix:
			values[i] = costs(value)
		}
	}
	last := "or"
	if l.Name == "preprocess" {
		last = "or by"
	}
	text := fmt.Sprintf(w.phrase, List(values, last))
	return cmp.Or(specialPhrases[text], text)
}

// costs puts a cost matrix into words.
func costs(matrix string) string {
	return strings.Join(append(settings.MistakesInWords(matrix), "1 for any other mistake"), ", ")
}

var specialPhrases = map[string]string{
	"1 prototypes per class":   "one prototype per class",
	"at most 1 epochs":         "one epoch",
	"at most 0 epochs":         "no iterative training",
	"at most auto epochs":      "as many epochs as the cost needed",
	"preprocessing by no step": "no preprocessing",
}

// Untrained reports whether a model stays as it starts.
func Untrained(c engine.Config) bool { return c.Epochs == engine.Zero }

// Family spells out the kind of a model, with its source.
func Family(model string) string { return families[model] }

// Shared lists what the Configs have in common.
func Shared(configs ...engine.Config) string {
	var words []string
	for _, l := range levels(configs...) {
		switch {
		case l.varies() || l.goesWithoutSaying():
		case l.everywhere:
			words = append(words, l.String())
		default:
			words = append(words, l.String()+", where that applied")
		}
	}
	return strings.Join(words, "; ")
}

// Distinct lists what sets one of some Configs apart.
func Distinct(c engine.Config, among []engine.Config) string {
	var words []string
	all := levels(among...)
	for _, l := range levels(c) {
		if slices.ContainsFunc(all, func(other level) bool { return other.Name == l.Name && other.varies() }) {
			words = append(words, l.String())
		}
	}
	return cmp.Or(strings.Join(words, ", "), "the defaults")
}

// Grid says how several Configs differ. It speaks of every combination only where that is so.
func Grid(configs []engine.Config) string {
	const mostListed = 8
	var factors []string
	combinations, crossed := 1, true
	for _, l := range levels(configs...) {
		if l.varies() {
			factors = append(factors, l.String())
			combinations = min(combinations*len(l.values), len(configs)+1)
			crossed = crossed && l.everywhere
		}
	}
	crossed = crossed && combinations == len(configs)
	switch {
	case crossed && len(factors) == 1:
		return factors[0]
	case crossed:
		return "every combination of " + numbered(factors)
	case len(configs) > mostListed:
		return "some of the combinations of " + numbered(factors)
	}
	each := make([]string, len(configs))
	for i, c := range configs {
		each[i] = Distinct(c, configs)
	}
	return numbered(each)
}

func numbered(items []string) string {
	list := make([]string, len(items))
	for i, item := range items {
		list[i] = fmt.Sprintf("(%d) %s", i+1, item)
	}
	return strings.Join(list, "; ")
}
