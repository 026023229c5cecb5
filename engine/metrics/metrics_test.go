package metrics

import (
	"encoding/json"
	"errors"
	"math"
	"math/rand/v2"
	"os"
	"reflect"
	"slices"
	"testing"
)

type storedValues struct {
	Scored []struct {
		Classes                   int
		Truth, Predicted          []int
		Scores                    []float64
		Accuracy, Balanced, Macro float64
		Confusion                 Confusion
		Present                   []struct {
			Sensitivity, Specificity, AUC float64
			FPR, TPR, Thresholds          []float64
		}
	}
	Paired []struct {
		First, Second []float64
		Ratio         float64
		Want          Difference
	}
}

func load(t *testing.T) (stored storedValues) {
	t.Helper()
	text, err := os.ReadFile("../../testdata/metrics/sklearn.json")
	err = errors.Join(err, json.Unmarshal(text, &stored))
	if err != nil || stored.Scored == nil || stored.Paired == nil {
		t.Fatalf("no stored values: %v", err)
	}
	return stored
}

func check[T ~float64](t *testing.T, what string, got T, want float64) {
	t.Helper()
	if g := float64(got); math.IsNaN(g) != math.IsNaN(want) || math.Abs(g-want) > 1e-10 {
		t.Errorf("%s: got %v, want %v", what, got, want)
	}
}

func checkJSON(t *testing.T, value any, want string) {
	t.Helper()
	if got, err := json.Marshal(value); err != nil || string(got) != want {
		t.Errorf("got %s (%v), want %s", got, err, want)
	}
}

func TestEqualsScikitLearn(t *testing.T) {
	for _, c := range load(t).Scored {
		confusion := NewConfusion(c.Truth, c.Predicted, c.Classes)
		if !reflect.DeepEqual(confusion, c.Confusion) {
			t.Errorf("got %v, want %v", confusion, c.Confusion)
		}
		totals := confusion.Totals()
		if direct := NewTotals(c.Truth, c.Predicted, c.Classes); !slices.Equal(direct, totals) {
			t.Errorf("got the totals %v directly, and %v from the table", direct, totals)
		}
		check(t, "accuracy", Accuracy(c.Truth, c.Predicted), c.Accuracy)
		check(t, "the confusion's accuracy", totals.Accuracy(), c.Accuracy)
		check(t, "balanced accuracy", totals.BalancedAccuracy(), c.Balanced)
		check(t, "macro AUC", MacroAUC(c.Truth, c.Scores, c.Classes), c.Macro)
		for class, want := range c.Present {
			check(t, "sensitivity", totals.Sensitivities()[class], want.Sensitivity)
			check(t, "specificity", totals.Specificities()[class], want.Specificity)
			check(t, "AUC", AUC(c.Truth, c.Scores, c.Classes, class), want.AUC)
			curve := ROC(c.Truth, c.Scores, c.Classes, class)
			if len(curve) != len(want.FPR) {
				t.Fatalf("got %d points, want %d", len(curve), len(want.FPR))
			}
			for i, p := range curve {
				check(t, "FPR", p.FPR, want.FPR[i])
				check(t, "TPR", p.TPR, want.TPR[i])
			}
			for i, threshold := range want.Thresholds {
				check(t, "theta", curve[i].Theta, -threshold)
			}
		}
	}
}

func TestCompareEqualsSciPy(t *testing.T) {
	for _, c := range load(t).Paired {
		got, want := Compare(append(c.First, math.NaN(), 1), append(c.Second, 1, math.NaN()), c.Ratio), c.Want
		if got.Pairs != want.Pairs || got.Wins != want.Wins || got.Ties != want.Ties || got.Losses != want.Losses {
			t.Errorf("got %+v, want %+v", got, want)
		}
		check(t, "mean", got.Mean, float64(want.Mean))
		check(t, "sd", got.SD, float64(want.SD))
		check(t, "low", got.Low, float64(want.Low))
		check(t, "high", got.High, float64(want.High))
		check(t, "p", got.P, float64(want.P))
	}
}

func TestCompareWithoutSpread(t *testing.T) {
	checkJSON(t, Compare([]float64{0.5, 0.3}, []float64{0.5, math.Nextafter(0.3, 1)}, 0.1),
		`{"pairs":2,"mean":0,"sd":0,"wins":0,"ties":2,"losses":0,"low":0,"high":0,"p":1}`)
	checkJSON(t, Compare([]float64{1, 1}, []float64{0, 0}, 0.1),
		`{"pairs":2,"mean":1,"sd":0,"wins":2,"ties":0,"losses":0,"low":1,"high":1,"p":0}`)
	checkJSON(t, Compare([]float64{0}, []float64{1}, 0.1),
		`{"pairs":1,"mean":-1,"sd":null,"wins":0,"ties":0,"losses":1,"low":null,"high":null,"p":null}`)
}

func TestUndefinedIsNaN(t *testing.T) {
	nan := math.NaN()
	oneClass := NewTotals([]int{0, 0}, []int{0, 1}, 2)
	check(t, "accuracy of nothing", Accuracy(nil, nil), nan)
	check(t, "sensitivity without positives", oneClass.Sensitivities()[1], nan)
	check(t, "specificity without negatives", oneClass.Specificities()[0], nan)
	check(t, "AUC of one class", MacroAUC([]int{0, 0}, []float64{1, 2, 3, 4}, 2), nan)
	check(t, "AUC of a failed run", MacroAUC([]int{0, 1}, []float64{1, 2, 3, nan}, 2), nan)
	for _, bad := range []float64{nan, math.Inf(1), math.Inf(-1)} {
		checkJSON(t, ROC([]int{0, 1}, []float64{1, bad}, 1, 0), "null")
	}
	checkJSON(t, AverageROC([]Curve{nil}, 10), "null")
}

func TestSpread(t *testing.T) {
	for want, values := range map[string][]float64{
		`{"mean":2,"sd":1}`:       {1, math.NaN(), 2, 3},
		`{"mean":0.1,"sd":0}`:     {0.1, 0.1, 0.1},
		`{"mean":4,"sd":null}`:    {4},
		`{"mean":null,"sd":null}`: {math.NaN()},
	} {
		checkJSON(t, SpreadOf(values), want)
		var read Spread
		if err := json.Unmarshal([]byte(want), &read); err != nil {
			t.Fatal(err)
		}
		checkJSON(t, read, want)
	}
}

// tiedScores gives the scores of two classes, which are each other's negatives.
func tiedScores(rng *rand.Rand, rows int) (truth []int, scores []float64) {
	for range rows {
		class := rng.IntN(2)
		score := math.Round(4*(rng.NormFloat64()+float64(class))) / 4
		truth, scores = append(truth, class), append(scores, -score, score)
	}
	return truth, scores
}

func TestAverageROCFollowsTheBiasedClassifier(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 2))
	for _, rows := range []int{1, 3, 25} { // small splits lack a class
		const splits = 30
		truth, scores, curves := make([][]int, splits), make([][]float64, splits), make([]Curve, splits)
		for s := range splits {
			truth[s], scores[s] = tiedScores(rng, rows)
			curves[s] = ROC(truth[s], scores[s], 2, 1)
		}
		average, unbiased := AverageROC(curves, 20), false
		for _, p := range average {
			var fpr, tpr []float64
			for s := range splits {
				predicted := make([]int, rows)
				for i := range predicted {
					if scores[s][2*i+1]+float64(p.Theta) > 0 {
						predicted[i] = 1
					}
				}
				c := NewTotals(truth[s], predicted, 2)
				fpr, tpr = append(fpr, 1-float64(c.Specificities()[1])), append(tpr, float64(c.Sensitivities()[1]))
			}
			check(t, "FPR", p.FPR.Mean, SpreadOf(fpr).Mean)
			check(t, "TPR", p.TPR.Mean, SpreadOf(tpr).Mean)
			check(t, "TPR's sd", p.TPR.SD, SpreadOf(tpr).SD)
			unbiased = unbiased || p.Theta == 0
		}
		first, last := average[0], average[len(average)-1]
		if !unbiased || first.FPR.Mean+first.TPR.Mean != 0 || last.FPR.Mean+last.TPR.Mean != 2 {
			t.Errorf("the curve lacks an end or θ = 0: %v", average)
		}
	}
}

func BenchmarkMacroAUC(b *testing.B) {
	truth, scores := tiedScores(rand.New(rand.NewPCG(1, 2)), 683)
	b.ReportAllocs()
	for b.Loop() {
		MacroAUC(truth, scores, 2)
	}
}

func TestInputThatDoesNotFitIsUndefined(t *testing.T) {
	truth, scores := []int{0, 1}, []float64{1, 0, 0, 1}
	table := NewConfusion(truth, truth, 2)
	for what, got := range map[string]float64{
		"no samples":        Accuracy(nil, nil),
		"a prediction less": Accuracy(truth, truth[:1]),
		"a score less":      AUC(truth, scores[:3], 2, 0),
		"no scores":         MacroAUC(truth, nil, 2),
		"no classes":        AUC(truth, nil, 0, 0),
		"no such positive":  AUC(truth, scores, 2, 2),
		"no such class":     NewTotals(truth, []int{0, 2}, 2).Accuracy(),
		"negative classes":  NewTotals(nil, nil, -1).BalancedAccuracy(),
		"no such column":    Confusion{{2: 1}, {1: 1}}.Totals().Accuracy(),
		"a name less":       float64(table.Totals().Majority([]string{"a"}).MajorityShare),
		"a split less":      float64(Compare(scores, scores[:3], 0.1).Mean),
	} {
		check(t, what, got, math.NaN())
	}
	if curve := ROC(truth, scores[:3], 2, 0); curve != nil {
		t.Errorf("got the curve %v of too few scores", curve)
	}
	if table.Add(truth, nil) == nil || table.Add(truth, []int{1, -1}) == nil {
		t.Error("Add took predictions that don't fit")
	}
	check(t, "the table after those", table.Totals().Accuracy(), 1)
}

func TestSplitsThatAllTieLeaveTheDoubtOfOneSample(t *testing.T) {
	same := []float64{0.9, 1, 0.8, 1, 0.9}
	const t4 = 2.776445 // Student's t for 4 degrees of freedom
	if d := CompareOn(same, same, 0.25, 50); math.Abs(float64(d.High)-t4/50) > 1e-6 || d.Low != -d.High || d.P != 1 {
		t.Errorf("got %+v", d)
	}
}
