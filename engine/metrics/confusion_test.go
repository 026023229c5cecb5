package metrics

import (
	"context"
	"encoding/json"
	"errors"
	"math/rand/v2"
	"reflect"
	"testing"
)

func TestAConfusionOfAnySizeReadsBackAndGrowsWithTheSamples(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 2))
	for _, classes := range []int{2, 7, MostDense, MostDense + 1, 20_000} {
		truth, predicted := make([]int, 3*classes), make([]int, 3*classes)
		for i := range truth {
			truth[i], predicted[i] = rng.IntN(classes), rng.IntN(classes)
		}
		want := NewConfusion(truth, predicted, classes)
		text, err := json.Marshal(want)
		if err != nil || classes > MostDense && len(text) > 12*len(truth) {
			t.Fatalf("%d classes take %d bytes: %v", classes, len(text), err)
		}
		var got Confusion
		if err := json.Unmarshal(text, &got); err != nil || !reflect.DeepEqual(got, want) {
			t.Errorf("%d classes read back otherwise: %v", classes, err)
		}
		check(t, "accuracy", got.Totals().Accuracy(), Accuracy(truth, predicted))
	}
	checkJSON(t, NewConfusion([]int{0, 0}, []int{1, 1}, 2), "[[0,2],[0,0]]")
	for _, damaged := range []string{"[[1,0],[1]]", `[{"2":1},{}]`, "[[-1]]", `["a"]`, "{}"} {
		if json.Unmarshal([]byte(damaged), new(Confusion)) == nil {
			t.Errorf("%s was read", damaged)
		}
	}
}

func TestTheMajorityIsNamedUnlessItIsATie(t *testing.T) {
	for want, classOf := range map[string][]int{
		`{"majority_share":0.5,"majority_class":"c"}`: {0, 1, 2, 2},
		`{"majority_share":0.4}`:                      {0, 0, 1, 2, 2},
		`{"majority_share":null}`:                     nil,
	} {
		checkJSON(t, NewTotals(classOf, classOf, 3).Majority([]string{"a", "b", "c"}), want)
	}
}

func TestTheAUCOfManyClassesStopsWithItsContext(t *testing.T) {
	ctx, stop := context.WithCancel(t.Context())
	stop()
	if _, err := MacroAUCContext(ctx, []int{0, 1}, []float64{1, 0, 0, 1}, 2); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
}
