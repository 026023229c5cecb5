package main

import (
	"strings"
	"testing"
)

func TestTrainSaysHowItsRunEnded(t *testing.T) {
	for epochs, want := range map[string]string{"auto": "converged", "2": "unfinished", "0": "limit"} {
		line := "train example:spectra --model gmlvq --epochs " + epochs
		got := jsonOf(t, line+" --json")
		history := got["history"].([]any)
		first, last := history[0].(map[string]any), history[len(history)-1].(map[string]any)
		given := got["params"].(map[string]any)["epochs"]
		if got["stopped"] != want || first["epoch"] != 0.0 || last["epoch"] != given || last["cost"] != got["cost"] {
			t.Errorf("%s: got %v, want it %s", line, got, want)
		}
		if _, notices := succeed(t, line, ""); strings.Contains(notices, "falling fast") != (want == "unfinished") {
			t.Errorf("%s: the notices are %q", line, notices)
		}
	}
}
