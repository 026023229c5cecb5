package prose

import (
	"cmp"
	"fmt"

	"github.com/lvqgpu/lvqgpu/engine/prep"
)

// stepWords has no arguments, which Step adds where they were given.
var stepWords = map[string]struct {
	what string
	args []string
}{
	prep.Crop:        {"cropping", []string{"from %v", "to %v"}},
	prep.CutOut:      {"leaving out a range", []string{"from %v", "to %v"}},
	prep.Bin:         {"binning", []string{"%v bins"}},
	"sqrt":           {what: "a square root"},
	"log":            {"a logarithm", []string{"offset %v"}},
	prep.Asinh:       {what: "a log-like compression of each feature (asinh)"},
	"clip":           {what: "setting negative values to zero"},
	"savgol":         {"Savitzky–Golay smoothing", []string{"%v points", "order %v"}},
	"snip":           {"SNIP baseline removal", []string{"%v iterations"}},
	"als":            {"asymmetric least squares baseline removal", []string{"λ = %v", "p = %v", "%v iterations"}},
	prep.TIC:         {what: "scaling to a sum of 1"},
	"area":           {what: "scaling to an area of 1"},
	"snv":            {what: "standard normal variate scaling (SNV)"},
	"msc":            {what: "multiplicative scatter correction"},
	"emsc":           {"extended multiplicative scatter correction", []string{"order %v"}},
	prep.Align:       {"alignment to the mean training spectrum", []string{"by up to %v points"}},
	prep.Peaks:       {"peak picking", []string{"signal-to-noise ratio %v", "half window %v", "least share %v"}},
	prep.Impute:      {what: "filling missing values with their feature's mean"},
	prep.Interpolate: {what: "interpolation of missing points"},
}

// Step says what a step does.
func Step(s prep.Step) string {
	words := stepWords[s.Name]
	text := cmp.Or(words.what, s.Name)
	if order := Derivative(s); order > 0 {
		text = "a Savitzky–Golay " + derivativeName(order)
	}
	for i, arg := range s.Args[:min(len(s.Args), len(words.args))] {
		if i == 0 {
			text += " ("
		} else {
			text += ", "
		}
		text += fmt.Sprintf(words.args[i], arg)
	}
	if len(s.Args) > 0 && len(words.args) > 0 {
		text += ")"
	}
	return text
}

// Derivative gives the order of the derivative that some steps take together, which is 0 for most.
func Derivative(steps ...prep.Step) (order int) {
	for _, s := range steps {
		if s.Name == "savgol" && len(s.Args) > 2 {
			order += int(s.Args[2])
		}
	}
	return order
}

func derivativeName(order int) string {
	switch order {
	case 1:
		return "first derivative"
	case 2:
		return "second derivative"
	}
	return fmt.Sprint("derivative of order ", order)
}

// Quantity names what steps have made of a measured value, briefly enough for an axis. It is empty if they only
// scale, shift or smooth.
func Quantity(steps []prep.Step) (quantity string) {
	for _, s := range steps {
		var name string
		switch order := Derivative(s); {
		case order > 0:
			name = derivativeName(order)
		case s.Name == prep.Asinh || s.Name == "log" || s.Name == "sqrt":
			name = s.Name
		default:
			continue
		}
		if quantity != "" {
			name += " of " + quantity
		}
		quantity = name
	}
	return quantity
}

// Preprocessing says what a plan does, in its order.
func Preprocessing(text string) string {
	plan, err := prep.Parse(text)
	if err != nil {
		return "an automatic choice of steps"
	}
	var words []string
	for _, s := range plan.Steps {
		words = append(words, Step(s))
	}
	if plan.ZScore {
		words = append(words, "standardisation of each feature")
	}
	if plan.Whiten {
		words = append(words, whitening(plan))
	}
	return cmp.Or(List(words, "and"), "no step")
}

func whitening(plan prep.Plan) string {
	covariance, drift := "the total covariance", ""
	if plan.Within {
		covariance = "the covariance within the classes"
	}
	if plan.Blind {
		drift = ", with simulated instrument drift added"
	}
	return fmt.Sprintf("whitening by %s (ridge %v%s)", covariance, cmp.Or(plan.Ridge, prep.DefaultRidge), drift)
}
