package engine_test

import (
	"errors"
	"strings"
	"testing"

	"github.com/lvqgpu/lvqgpu/engine"
)

func TestGridCells(t *testing.T) {
	for flags, want := range map[string]string{
		"":                                       "gmlvq euclidean lbfgs",
		"lr=0.1":                                 "gmlvq euclidean sgd",
		"batch-size=0,8":                         "gmlvq euclidean sgd, gmlvq euclidean sgd",
		"distance=euclidean,kl":                  "glvq euclidean lbfgs, glvq kl lbfgs",
		"model=glvq,gmlvq rank=1,2":              "glvq euclidean lbfgs, gmlvq euclidean lbfgs, gmlvq euclidean lbfgs",
		"model=glvq,gmlvq distance=euclidean,kl": "glvq euclidean lbfgs, glvq kl lbfgs, gmlvq euclidean lbfgs",
	} {
		var cells []string
		for _, c := range configs(flags) {
			cells = append(cells, c.Model+" "+c.Distance+" "+c.Optimizer)
			if again, err := c.Resolve(); again != c || err != nil {
				t.Errorf("%v resolves to %v, %v", c, again, err)
			}
		}
		if got := strings.Join(cells, ", "); got != want {
			t.Errorf("%s: got %s", flags, got)
		}
	}
}

func TestWrongSettingsAreRefusedWithTheReason(t *testing.T) {
	for flags, want := range map[string]string{
		"model=gmlqv": "did you mean gmlvq?", "alpha=3": "Alpha would have no effect", "model=glvq,grlvq rank=2": "Rank would have no effect",
		"activation=identity beta=2": "Beta would have no effect", "optimizer=lbfgs lr=1": "LR would have no effect",
		"model=gmlvq distance=kl": "a matrix would make spectra negative", "distance=kl preprocess=zscore": "makes values negative",
		"model=grlvq preprocess=whiten": "mixes the features", "model=lvq1 optimizer=adam": "no cost", "optimizer=waypoint batch-size=4": "all samples",
		"lr=0": "above 0", "lr=NaN": "above 0", "epochs=-1": "0 or more", "rank=2.5": "a whole number", "prototypes=": "a whole number",
		"class-weights=a": "pairs such as", "class-weights=a:0": "above 0", "preprocess=zscroe": "zscore",
	} {
		_, err := gridOf(flags).Configs()
		if _, usage := errors.AsType[engine.UsageError](err); !usage || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want wrong usage with %q", flags, err, want)
		}
	}
}

func FuzzSettings(f *testing.F) {
	for i := range engine.Settings() {
		f.Add(uint8(i), "HER2+:3+ER-:1")
		f.Add(uint8(i), "2")
	}
	f.Fuzz(func(t *testing.T, which uint8, text string) {
		all := engine.Settings()
		cells, err := engine.Grid{all[int(which)%len(all)].Name: {text}}.Configs()
		if (err == nil) != (len(cells) == 1) {
			t.Errorf("%v, %v", cells, err)
		}
	})
}
