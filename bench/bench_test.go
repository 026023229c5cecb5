package bench

import (
	"slices"
	"strings"
	"testing"

	"github.com/lvqgpu/lvqgpu/engine"
	"github.com/lvqgpu/lvqgpu/kernels/standin"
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
	note := func(r Row) { tasks[r.Task] = r.Floor > 0 }
	err := Shape{60, 12, 3, 2}.Wide(t.Context(), engine.Options{Device: "cpu"}, Limits{1e9, 1e9}, note)
	if err != nil || len(tasks) != 7*4+1+4*4+5 || !tasks["lmrslvq euclidean, adam"] || !tasks["predict"] {
		t.Errorf("%v: %v", err, tasks)
	}
}

func TestAWrongGPUFailsItsRowAndSparesTheOthers(t *testing.T) {
	s := standin.Use(t)
	w := Workloads(1)[1]
	w.Samples, w.Features, w.Splits, w.Rates, w.Config.Epochs = 20, 30, 2, w.Rates[:1], 3
	var told []string
	contest := Contest{Options: engine.Options{Device: "cuda"}, Python: "no-such-python"}
	contest.Each = func(_, side string, _ Timing) { told = append(told, side) }
	contexts := s.Calls("cuDevicePrimaryCtxRetain")
	rows, err := contest.Compare(t.Context(), w)
	if err != nil || rows[0].Ours.StepSeconds <= 0 || !slices.Equal(told, []string{"lvqgpu", "lvqgpu on the CPU"}) {
		t.Fatalf("told %q of %+v, %v", told, rows[0], err)
	}
	if made := s.Calls("cuDevicePrimaryCtxRetain") - contexts; made > 1 {
		t.Errorf("%d contexts were made", made)
	}

	s.Fail("cuStreamSynchronize", 1, 700)
	rows, err = contest.Compare(t.Context(), w, w)
	if err == nil || !strings.Contains(rows[0].Failure, "illegal address") || rows[1].Failure != "" || rows[1].CPU == nil {
		t.Errorf("after a fault of a kernel: %+v, %+v, %v", rows[0], rows[1], err)
	}

	t.Setenv("STANDIN_FAULT", "zeros")
	if _, err := contest.Compare(t.Context(), w); err == nil || !strings.Contains(err.Error(), "ends at a cost of 0,") {
		t.Errorf("a driver that returns zeros gave %v", err)
	}
}
