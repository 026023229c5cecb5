package bench

import (
	"testing"

	"github.com/lvqgpu/lvqgpu/engine"
)

func TestEachWorkloadLowersItsCost(t *testing.T) {
	for _, w := range Workloads(1) {
		w.Samples, w.Splits, w.Rates = 100, min(w.Splits, 2), w.Rates[:1]
		var costs []float64
		for _, w.Config.Epochs = range []int{engine.Zero, 3} {
			rows, err := Contest{Options: engine.Options{Device: "cpu"}}.Compare(t.Context(), w)
			if err != nil {
				t.Fatal(err)
			}
			costs = append(costs, rows[len(rows)-1].Ours.Cost)
		}
		if !(costs[1] < costs[0]) {
			t.Errorf("%s: %v", w.Name, costs)
		}
	}
}

func TestWideCoversEveryModelAndOptimiser(t *testing.T) {
	tasks := map[string]bool{}
	err := Shape{60, 12, 3, 2}.Wide(t.Context(), engine.Options{Device: "cpu"}, Limits{1e9, 1e9}, func(r Row) { tasks[r.Task] = r.Floor > 0 })
	if err != nil || len(tasks) != 7*4+1+4*4+5 || !tasks["lmrslvq euclidean, adam"] || !tasks["predict"] {
		t.Errorf("%v: %v", err, tasks)
	}
}
