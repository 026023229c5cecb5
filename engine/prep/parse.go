package prep

import (
	"errors"
	"fmt"
	"strconv"
	"strings"

	"github.com/agnivade/levenshtein"
)

const (
	none   = "none"
	zscore = "zscore"
	blind  = "blind"
	whiten = "whiten"
	within = "within"
)

// DefaultRidge is that of a whitening without an argument.
const DefaultRidge = 0.3

// scalings are the parts of a plan that the engine computes, each with its place in their order.
var scalings = map[string]int{zscore: 1, blind: 2, whiten: 3, within: 3}

// Plan is the preprocessing that a user asked for. The zero value does nothing.
type Plan struct {
	Steps []Step
	// ZScore and Whiten follow the steps, in this order. The engine computes them.
	ZScore, Whiten bool
	// Within whitens by the covariance within the classes. Blind adds to the covariance the ways in which an
	// instrument drifts, and Ridge times its mean eigenvalue is added too. A Ridge of 0 is DefaultRidge.
	Within, Blind bool
	Ridge         float64
}

// String gives the plan as Parse reads it.
func (p Plan) String() string {
	var parts []string
	for _, s := range p.Steps {
		parts = append(parts, s.String())
	}
	if p.ZScore {
		parts = append(parts, zscore)
	}
	if p.Blind {
		parts = append(parts, blind)
	}
	if p.Whiten {
		parts = append(parts, p.whitening().String())
	}
	if len(parts) == 0 {
		return none
	}
	return strings.Join(parts, "+")
}

func (p Plan) whitening() Step {
	step := Step{Name: whiten}
	if p.Within {
		step.Name = within
	}
	if p.Ridge != 0 && p.Ridge != DefaultRidge {
		step.Args = []float64{p.Ridge}
	}
	return step
}

// lastScaling gives the place, among the scalings, of the plan's last one, or 0 if it has none.
func (p Plan) lastScaling() int {
	switch {
	case p.Whiten:
		return scalings[whiten]
	case p.Blind:
		return scalings[blind]
	case p.ZScore:
		return scalings[zscore]
	}
	return 0
}

// SumsToOne reports whether the last of the Steps scales each row to a sum of 1.
func (p Plan) SumsToOne() bool { return len(p.Steps) > 0 && p.Steps[len(p.Steps)-1].Name == TIC }

// Parse reads steps joined by "+", each with its arguments after colons, as in
// "crop:2000:9000+savgol:11:2+tic". The empty plan is "none". Case and spaces around a part don't matter.
func Parse(spec string) (Plan, error) {
	var plan Plan
	spec = strings.ToLower(strings.TrimSpace(spec))
	if spec == none {
		return plan, nil
	}
	for _, text := range splitSteps(spec) {
		if err := plan.add(text); err != nil {
			return Plan{}, err
		}
	}
	if err := checkSequence(plan.Steps); err != nil {
		return Plan{}, err
	}
	if plan.Blind && !plan.Whiten {
		return Plan{}, errors.New("blind acts through a whitening, so whiten or within must follow it")
	}
	return plan, nil
}

// splitSteps cuts at each plus but that of an exponent, as in als:1e+6.
func splitSteps(spec string) []string {
	var texts []string
	start := 0
	for i := range len(spec) {
		inExponent := i >= 2 && spec[i-1] == 'e' && strings.IndexByte("0123456789.", spec[i-2]) >= 0
		if spec[i] == '+' && !inExponent {
			texts = append(texts, spec[start:i])
			start = i + 1
		}
	}
	return append(texts, spec[start:])
}

func (p *Plan) add(text string) error {
	step, err := parseStep(text)
	if err != nil {
		return err
	}
	place, scales := scalings[step.Name]
	if !scales {
		if _, _, err := step.resolve(); err != nil {
			return err
		}
	}
	switch last := p.lastScaling(); {
	case last > 0 && place <= last:
		return fmt.Errorf("%s can't follow %s: zscore, blind, and whiten or within come last, once each and in that order",
			step.Name, p)
	case !scales:
		p.Steps = append(p.Steps, step)
	case place == scalings[whiten]:
		return p.addWhitening(step)
	case len(step.Args) > 0:
		return fmt.Errorf("%s takes no arguments", step.Name)
	case step.Name == zscore:
		p.ZScore = true
	default:
		p.Blind = true
	}
	return nil
}

func (p *Plan) addWhitening(step Step) error {
	p.Whiten, p.Within = true, step.Name == within
	switch len(step.Args) {
	case 0:
		return nil
	case 1:
		p.Ridge = step.Args[0]
		if err := (param{name: "ridge", min: 1e-6, max: 1e6}).admit(p.Ridge); err != nil {
			return fmt.Errorf("%s: %w", step, err)
		}
		return nil
	}
	return fmt.Errorf("%s: too many arguments; it is written %[1]s:RIDGE", step.Name)
}

func parseStep(text string) (Step, error) {
	if strings.Contains(text, ",") {
		return Step{}, fmt.Errorf("%.40q holds a comma: "+
			"join steps by +, put a colon before each argument, and write decimals with a point", text)
	}
	fields := strings.Split(text, ":")
	step := Step{Name: strings.TrimSpace(fields[0])}
	switch step.Name {
	case "":
		return Step{}, errors.New("a preprocessing step has no name; write none for no preprocessing")
	case none, "auto":
		return Step{}, fmt.Errorf("%s stands alone: it takes no arguments and no other steps", step.Name)
	}
	for _, field := range fields[1:] {
		arg, err := strconv.ParseFloat(strings.TrimSpace(field), 64)
		if err != nil {
			return Step{}, fmt.Errorf("%.40q: the argument %.40q is not a number", text, field)
		}
		step.Args = append(step.Args, arg)
	}
	return step, nil
}

func unknownStep(name string) error {
	var names []string
	for _, k := range kinds {
		names = append(names, k.name)
	}
	names = append(names, zscore, blind, whiten, within)
	hint := ""
	if meant := suggest(name, append([]string{none, "auto"}, names...)); meant != "" {
		hint = fmt.Sprintf(" (did you mean %s?)", meant)
	}
	return fmt.Errorf("unknown preprocessing step %.40q%s; the steps are %s", name, hint, strings.Join(names, ", "))
}

// suggest gives the name that was probably meant, or "".
func suggest(typed string, names []string) string {
	switch typed {
	case "sg", "smooth", "derivative", "savitzky-golay":
		return "savgol"
	case "baseline":
		return "snip or als"
	case "warp", "alignment", "calibrate":
		return Align
	case "exclude", "drop", "remove":
		return CutOut
	case "norm", "normalize", "normalise", "sum":
		return TIC
	case "scale", "autoscale", "standardize", "standardise":
		return zscore
	}
	best, fewest := "", 3
	for _, name := range names {
		if len(typed) >= len(name)+fewest {
			if strings.HasPrefix(typed, name) && best == "" {
				best = name
			}
		} else if edits := levenshtein.ComputeDistance(typed, name); edits < fewest && typed != name {
			best, fewest = name, edits
		}
	}
	return best
}
