package prose

import (
	"strings"
	"testing"

	"github.com/lvqgpu/lvqgpu/engine"
)

func TestEverySettingModelAndDistanceHasWords(t *testing.T) {
	for _, s := range engine.Settings() {
		if wordings[s.Name].phrase == "" {
			t.Errorf("the setting %s has no words", s.Name)
		}
		for _, value := range s.Values {
			words := wordings[s.Name].values[value]
			if (s.Name == "model" || s.Name == "distance") && words == "" {
				t.Errorf("the %s %s has no words", s.Name, value)
			}
			if s.Name == "model" && value != Auto && len(References(words)) != 1 {
				t.Errorf("%q cites no source", words)
			}
		}
	}
}

func TestAGridIsDescribedAsItIs(t *testing.T) {
	for want, grid := range map[string]engine.Grid{
		"a matrix of rank at most 1, 2 or 3":                                     {"rank": {"1", "2", "3"}},
		"every combination of (1) a matrix of rank at most 1 or 2; (2) at most ": {"rank": {"1", "2"}, "epochs": {"3", "4"}},
		"misclassification costs of 9 for taking a for b, 1 for any other mistake or": {
			"cost-matrix": {"a-as-b:9+b-as-a:1", "a-as-b:3"},
		},
		// The start follows from the prototypes, and is no factor of its own.
		"(1) one prototype per class, a start at the class means; (2) 2 prototypes": {"prototypes": {"1", "2"}},
		"some of the combinations of": {"prototypes": {"1", "2", "3"}, "epochs": {"1", "2", "3"}},
	} {
		configs, err := grid.Configs()
		for i := 0; i < len(configs) && err == nil; i++ {
			configs[i], err = configs[i].Resolve()
		}
		if got := Grid(configs); err != nil || !strings.HasPrefix(got, want) {
			t.Errorf("%v: got %q, %v", grid, got, err)
		}
	}
}

func TestAnUntrainedSettingNamesNoOptimiser(t *testing.T) {
	c, err := engine.Config{Epochs: engine.Zero}.Resolve()
	got := Shared(c)
	if err != nil || strings.Contains(got, "optimis") || !strings.Contains(got, "no iterative training") {
		t.Errorf("got %q, %v", got, err)
	}
}

func TestPreprocessingInWords(t *testing.T) {
	const want = "cropping (from 400, to 1800), a Savitzky–Golay second derivative (9 points, order 3) and " +
		"whitening by the covariance within the classes (ridge 0.01, with simulated instrument drift added)"
	if got := Preprocessing("crop:400:1800+savgol:9:3:2+blind+within:0.01"); got != want {
		t.Errorf("got %s", got)
	}
}
