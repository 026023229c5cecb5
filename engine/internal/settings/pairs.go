package settings

import (
	"cmp"
	"maps"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/lvqgpu/lvqgpu/internal/usage"
)

// pairs is a setting whose text gives names their numbers, as in "a:3+b:1".
type pairs struct {
	setting usage.Name
	// example says what text it takes, and number what numbers.
	example, number string
	takes           func(float64) bool
}

// parse gives nil for no text.
func (p pairs) parse(text string) (map[string]float64, error) {
	if text == "" {
		return nil, nil
	}
	numbers := map[string]float64{}
	// A name may hold + and :, as in "HER2+:3+ER-:1", so a pair ends only where a number does.
	pending := ""
	for part := range strings.SplitSeq(text, "+") {
		pending += part
		colon := strings.LastIndex(pending, ":")
		number, err := strconv.ParseFloat(pending[colon+1:], 64)
		if colon < 1 || err != nil {
			pending += "+"
			continue
		}
		name := pending[:colon]
		if _, twice := numbers[name]; twice {
			return nil, usage.Mistakef("%s: %q is given twice", p.setting, name)
		}
		if !p.takes(number) || math.IsInf(number, 0) {
			return nil, usage.Mistakef("%s: expected %s, got %q", p.setting, p.number, pending)
		}
		numbers[name], pending = number, ""
	}
	if pending != "" {
		return nil, p.misspelt(text)
	}
	return numbers, nil
}

func (p pairs) misspelt(text string) error {
	return usage.Mistakef("%s: expected %s, got %q", p.setting, p.example, text)
}

func (p pairs) checkClasses(named map[string]float64, classes []string) error {
	for _, name := range slices.Sorted(maps.Keys(named)) {
		if !slices.Contains(classes, name) {
			return p.noClass(name, classes)
		}
	}
	return nil
}

func (p pairs) noClass(name string, classes []string) error {
	return usage.Mistakef("%s: there is no class %q; the classes are %s", p.setting, name, strings.Join(classes, ", "))
}

// checkPairs finds the mistakes in such settings that show without the data.
func (c Config) checkPairs() error {
	_, ofWeights := parseClassWeights(c.ClassWeights)
	_, ofPrototypes := c.parsePrototypes()
	_, ofCosts := c.parseCosts()
	return cmp.Or(ofWeights, ofPrototypes, ofCosts)
}
