package settings_test

import (
	"errors"
	"reflect"
	"strings"
	"testing"

	"github.com/lvqgpu/lvqgpu/engine"
	. "github.com/lvqgpu/lvqgpu/engine/internal/enginetest"
	"github.com/lvqgpu/lvqgpu/engine/internal/settings"
)

func TestGridCells(t *testing.T) {
	for flags, want := range map[string]string{
		"":               "auto  ",
		"calibrate=off":  "auto  ",
		"preprocess=snv": "gmlvq euclidean lbfgs",
		"model=auto preprocess=snv class-weights=balanced": "auto  ",
		"model=auto,glvq prototypes=1,2 batch-size=0,8":    "auto  " + strings.Repeat(", glvq euclidean sgd", 4),
		"lr-decay=0,0.1":                         "gmlvq euclidean sgd, gmlvq euclidean sgd",
		"prototypes=2,a:3+b:1":                   "gmlvq euclidean lbfgs, gmlvq euclidean lbfgs",
		"lr=0.1":                                 "gmlvq euclidean sgd",
		"batch-size=0,8":                         "gmlvq euclidean sgd, gmlvq euclidean sgd",
		"distance=euclidean,kl":                  "glvq euclidean lbfgs, glvq kl lbfgs",
		"distance=euclidean,angle":               "gmlvq euclidean lbfgs, gmlvq angle lbfgs",
		"distance=angle,kl":                      "glvq angle lbfgs, glvq kl lbfgs",
		"model=glvq,gmlvq rank=1,2":              "glvq euclidean lbfgs, gmlvq euclidean lbfgs, gmlvq euclidean lbfgs",
		"model=glvq,gmlvq distance=euclidean,kl": "glvq euclidean lbfgs, glvq kl lbfgs, gmlvq euclidean lbfgs",
	} {
		var cells []string
		for _, c := range Configs(flags) {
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

func TestTheDefaultPreprocessingKeepsWhatTheDistanceDependsOn(t *testing.T) {
	for flags, want := range map[string]string{
		"model=gmlvq":                "zscore+whiten",
		"model=grlvq":                "zscore",
		"distance=angle":             "whiten",
		"distance=angle model=grlvq": "none",
		"distance=gamma":             "tic",
	} {
		if got := Configs(flags)[0].Preprocess; got != want {
			t.Errorf("%s: got %s, want %s", flags, got, want)
		}
	}
}

func TestWrongSettingsAreRefusedWithTheReason(t *testing.T) {
	for _, c := range []struct{ flags, setting, want string }{
		{"model=gmlqv", "model", "did you mean gmlvq?"},
		{"distance=generalized-kl", "distance", "expected one of"},
		{"alpha=3", "alpha", "Alpha would have no effect"},
		{"model=glvq,grlvq rank=2", "rank", "Rank would have no effect"},
		{"activation=identity beta=2", "beta", "Beta would have no effect"},
		{"optimizer=lbfgs lr=1", "lr", "LR would have no effect"},
		{"model=gmlvq distance=kl", "model", "a matrix would make spectra negative"},
		{"distance=kl preprocess=zscore", "distance", "makes values negative"},
		{"model=grlvq preprocess=whiten", "model", "mixes the features"},
		{"model=grlvq distance=angle preprocess=whiten", "model", "mixes the features"},
		{"model=lvq1 distance=angle", "model", "Kohonen's rule is Euclidean"},
		{"distance=angle rank=1", "rank", "use 2 or more"},
		{"model=lvq1 optimizer=adam", "model", "no cost"},
		{"optimizer=waypoint batch-size=4", "optimizer", "all samples"},
		{"lr=0", "lr", "above 0"},
		{"lr=NaN", "lr", "above 0"},
		{"epochs=-1", "epochs", "0 or more"},
		{"rank=2.5", "rank", "a whole number"},
		{"prototypes=", "prototypes", "a whole number"},
		{"class-weights=a", "class-weights", "pairs such as"},
		{"class-weights=a:0", "class-weights", "above 0"},
		{"prototypes=a:0", "prototypes", "a whole number from 1"},
		{"prototypes=a:1.5", "prototypes", "a whole number from 1"},
		{"prototypes=a:2+b", "prototypes", "pairs such as"},
		{"prototypes=a:2+a:3", "prototypes", "twice"},
		{"model=auto prototypes=a:2", "prototypes", "no effect"},
		{"cost-matrix=a-as-b:-1", "cost-matrix", "0 or more"},
		{"cost-matrix=a:2", "cost-matrix", "pairs such as"},
		{"model=lvq1 calibrate=off cost-matrix=a-as-b:2", "cost-matrix", "no effect"},
		{"optimizer=waypoint lr-decay=1", "lr-decay", "LRDecay would have no effect"},
		{"preprocess=zscroe", "preprocess", "zscore"},
	} {
		_, err := GridOf(c.flags).Configs()
		mistake, ok := errors.AsType[engine.UsageError](err)
		if !ok || mistake.Setting != c.setting || !strings.Contains(err.Error(), c.want) {
			t.Errorf("%s: got %v about %q, want a mistake in %s with %q", c.flags, err, mistake.Setting, c.setting, c.want)
		}
	}
}

// A conversion between the two Configs ignores their tags.
func TestEveryFieldIsTheSettingOfItsJSONName(t *testing.T) {
	public, internal := reflect.TypeFor[engine.Config](), reflect.TypeFor[settings.Config]()
	all := engine.Settings()
	if len(all)+1 != public.NumField() { // the last is another form of a setting
		t.Fatalf("%d settings for %d fields", len(all), public.NumField())
	}
	for i, s := range all {
		want := s.Name + ",omitempty"
		if a, b := public.Field(i).Tag.Get("json"), internal.Field(i).Tag.Get("json"); a != want || b != want {
			t.Errorf("%s is tagged %s and %s", s.Name, a, b)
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
