package settings_test

import (
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/lvqgpu/lvqgpu/engine"
	"github.com/lvqgpu/lvqgpu/engine/data"
	. "github.com/lvqgpu/lvqgpu/engine/internal/enginetest"
	"github.com/lvqgpu/lvqgpu/engine/internal/settings"
	"github.com/lvqgpu/lvqgpu/kernels/standin"
)

func costsOfFile(t *testing.T, text string, classes ...string) (settings.Costs, error) {
	path := filepath.Join(t.TempDir(), "costs.csv")
	Must(0, os.WriteFile(path, []byte(text), 0o600))
	pairs, err := engine.ReadCostMatrix(path)
	if err != nil {
		return nil, err
	}
	return settings.Config{CostMatrix: pairs}.Costs(classes)
}

func TestACostMatrixIsReadAsItIsWritten(t *testing.T) {
	for _, text := range []string{
		",HER2+,x-as-y\nHER2+,0,2.5\nx-as-y,1e7,0\n",
		"\ufefftrue;x-as-y;HER2+\r\nHER2+;2,5;\r\nx-as-y;0;10000000\r\n",
		"\tHER2+\tx-as-y\nx-as-y\t1e7\t0\nHER2+\t0\t2.5\n",
		"x-as-y, HER2+\n0, 1e7\n2.5, 0\n",
		"0,2.5\n1e7,0",
		"0  2.5\n1e7 0\n",
	} {
		if got, err := costsOfFile(t, text, "HER2+", "x-as-y"); fmt.Sprint(got) != "[[0 2.5] [1e+07 0]]" {
			t.Errorf("%q: got %v, %v", text, got, err)
		}
	}
	for text, want := range map[string]string{
		"":                      "square table",
		"0,1,1\n1,0,1\n":        "square table",
		"0,1\n1\n":              "line 2",
		",a,b\na,0,ten\nb,1,0":  `row "a", column "b"`,
		",a,b\na,1,2\nb,1,0":    "must cost 0",
		",a,b\na,0,2\nB,1,1":    `no class "B"`,
		",a,b\na,0,2\na,0,3":    "twice",
		"0,1\n1,0":              "each of the 3 classes, in the order a, b, c",
		"0,1,1\n0,0,0\n1,1,0\n": `the class "b" must cost more`,
	} {
		_, err := costsOfFile(t, text, "a", "b", "c")
		WantError(t, err, want)
	}
}

func FuzzCostMatrix(f *testing.F) {
	for _, text := range []string{",a,b\na,0,2\nb,1,0", "0;2,5\n1;0", "a\tb\n0\t1\n2\t0"} {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		if costs, err := costsOfFile(t, text, "a", "b"); err == nil && costs != nil && !(costs[0][1] > 0 && costs[1][0] > 0) {
			t.Errorf("got %v", costs)
		}
	})
}

// corners has three classes that overlap, each with the others alike.
func corners(samples int, seed uint64) *data.Dataset {
	rng, labels := rand.New(rand.NewPCG(seed, 0)), make([]string, samples)
	x := mat.NewDense(samples, 3, nil)
	for i := range labels {
		labels[i] = "abc"[i%3:][:1]
		x.SetRow(i, []float64{rng.NormFloat64(), rng.NormFloat64(), rng.NormFloat64()})
		x.RawRowView(i)[i%3] += 1.5
	}
	return data.FromMatrix(x, labels)
}

func confusion(t *testing.T, m *engine.Model, d *data.Dataset) (counts [3][3]float64) {
	for i, class := range Predictions(t, m, d).Likeliest {
		counts[i%3][class]++
	}
	return counts
}

func TestATenfoldCostMovesTheErrors(t *testing.T) {
	train, test := corners(600, 1), corners(3000, 2)
	for _, c := range Configs(
		"", "model=glvq,gmlvq,rslvq calibrate=on,off", "model=lvq1", "optimizer=adam batch-size=32 calibrate=off",
	) {
		before := confusion(t, Must(engine.Fit(t.Context(), train, c, OnCPU)), test)
		c.CostMatrix = "a-as-b:10"
		after := confusion(t, Must(engine.Decode(Encoded(Must(engine.Fit(t.Context(), train, c, OnCPU))))), test)
		total := func(n [3][3]float64) float64 { return 3000 - n[0][0] - n[1][1] - n[2][2] + 9*n[0][1] }
		if after[0][1] > before[0][1]/3 || after[1][0] <= before[1][0] || total(after) > 0.75*total(before) {
			t.Errorf("%v: from %v to %v", c, before, after)
		}
	}
}

func TestCostsDecideByProbabilitiesThatStayTrue(t *testing.T) {
	const trainings = 6
	test, expected := corners(3000, 2), 0.0
	for seed := range uint64(trainings) {
		m := Must(engine.Fit(t.Context(), corners(900, 3+seed), engine.Config{CostMatrix: "a-as-b:10+a-as-c:10"}, OnCPU))
		p := Predictions(t, m, test)
		for i, class := range p.Likeliest {
			a, b, c := p.Probabilities.At(i, 0), p.Probabilities.At(i, 1), p.Probabilities.At(i, 2)
			if want := floats.MinIdx([]float64{b + c, 10*a + c, 10*a + b}); class != want {
				t.Fatalf("%v gave the class %d", p.Probabilities.Row(i), class)
			}
			expected += a / trainings
		}
	}
	if expected < 900 || expected > 1100 { // the trained distances alone expect 1800
		t.Errorf("the probabilities expect %.0f of a class that has 1000", expected)
	}
}

func TestEqualCostsChangeNoTraining(t *testing.T) {
	d := corners(90, 3)
	for _, c := range Configs("model=gmlvq,lgmlvq prototypes=2 epochs=5 calibrate=off") {
		plain := Must(engine.Fit(t.Context(), d, c, Exactly))
		c.CostMatrix = "a-as-b:7+a-as-c:7+b-as-a:7+b-as-c:7+c-as-a:7+c-as-b:7"
		if off := Difference(t, Must(engine.Fit(t.Context(), d, c, Exactly)), plain, d); !(off <= 1e-9) {
			t.Errorf("%v: off by %g", c, off)
		}
	}
}

func TestAGPUTakesCostsAndAFallingRate(t *testing.T) {
	standin.Use(t)
	d, onGPU := corners(60, 4), Exactly
	onGPU.Device = "cuda"
	c := Configs("model=glvq preprocess=none cost-matrix=a-as-b:10 lr-decay=1 batch-size=16 epochs=3")[0]
	got, want := Must(engine.Fit(t.Context(), d, c, onGPU)), Must(engine.Fit(t.Context(), d, c, Exactly))
	sure := floats.EqualApprox(Predictions(t, got, d).Probabilities.Data, Predictions(t, want, d).Probabilities.Data, 1e-6)
	if off := Difference(t, got, want, d); !(off <= 1e-6) || !sure {
		t.Errorf("off by %g; the same probabilities: %v", off, sure)
	}
}

func TestEachClassGetsItsOwnNumberOfPrototypes(t *testing.T) {
	d := corners(60, 5)
	for flags, want := range map[string][]int{
		"prototypes=c:2+a:3":                          {0, 0, 0, 1, 2, 2},
		"prototypes=b:9 rows-per-prototype=7":         {0, 1, 1, 2},
		"prototypes=b:2 model=lmrslvq matrices=class": {0, 1, 1, 2},
	} {
		m := Must(engine.Decode(Encoded(Must(engine.Fit(t.Context(), d, Configs(flags + " epochs=2")[0], OnCPU)))))
		if !slices.Equal(m.PrototypeClasses, want) || m.Config.Params()["prototypes"] != GridOf(flags)["prototypes"][0] {
			t.Errorf("%s: got %v from %v", flags, m.PrototypeClasses, m.Config)
		}
	}
	_, err := engine.Fit(t.Context(), d, engine.Config{ClassPrototypes: "d:2"}, OnCPU)
	WantError(t, err, `no class "d"`, "a, b, c")
	_, err = engine.Config{Prototypes: 2, ClassPrototypes: "a:2"}.Resolve()
	WantError(t, err, "Prototypes or ClassPrototypes")
}
