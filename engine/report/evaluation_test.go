package report

import (
	"fmt"
	"strings"
	"testing"

	"github.com/lvqgpu/lvqgpu/engine"
	"github.com/lvqgpu/lvqgpu/engine/data"
	"github.com/lvqgpu/lvqgpu/engine/internal/enginetest"
	"github.com/lvqgpu/lvqgpu/internal/dataset"
)

// evaluated trains on the first half of some samples, and describes a test on those from a given one on.
func evaluated(t *testing.T, d *data.Dataset, from int, o engine.PredictOptions) (*engine.Evaluation, *Report) {
	train, test := enginetest.Span(0, len(d.Labels)/2), enginetest.Span(from, len(d.Labels))
	m := must(engine.Fit(t.Context(), dataset.Subset(d, train), engine.Config{Model: "glvq", Epochs: 2}, onCPU))
	e := must(m.Evaluate(t.Context(), dataset.Subset(d, test), o))
	return e, must(OfEvaluation(m, e, d.Source, o))
}

func TestAnExternalTestHoldsItsNumbers(t *testing.T) {
	d := enginetest.Blobs(240, 12, 3, 1)
	d.Labels[239] = "stranger"
	e, r := evaluated(t, d, 120, engine.PredictOptions{Reject: 0.01})
	if got := drawAll(t, r); got != "roc calibration confusion" {
		t.Errorf("got the figures %s", got)
	}
	quoted := fmt.Sprintf("%.1f%% (95%% interval %.1f to", 100*e.Accuracy, 100*e.Intervals.Accuracy.Low)
	if !strings.Contains(r.Headline, quoted) || r.Warning != "" {
		t.Errorf("want %q and no warning, got %q and %q", quoted, r.Headline, r.Warning)
	}
	for _, want := range []string{"(stranger) had 1 sample", fmt.Sprintf("left %d sample", e.Rejected)} {
		if !strings.Contains(r.Summary, want) {
			t.Errorf("want %q in %s", want, r.Summary)
		}
	}
	bins, drawn := e.Calibration.Bins, named(t, r, "calibration").Series[1]
	if len(drawn.X) != len(bins) || drawn.Y[0] != bins[0].Observed || drawn.High[0] != bins[0].Interval.High {
		t.Errorf("the bins %+v are drawn as %+v", bins, drawn)
	}
	if names := named(t, r, "confusion").Y.Names; len(names) != 4 {
		t.Errorf("the confusion has the rows %q", names)
	}
	if verdicts := r.Sections[0].Tables[1]; verdicts.Rows[0][1] != fmt.Sprint(e.Verdicts.OK) {
		t.Errorf("got %v, want %v", verdicts, e.Verdicts)
	}
}

func TestATestWithTrainingDataOffersNothingToQuote(t *testing.T) {
	_, r := evaluated(t, enginetest.Blobs(80, 12, 2, 1), 20, engine.PredictOptions{})
	if r.Headline != "" || !strings.Contains(r.Warning, "of these 60 samples are in the model's training data") ||
		!strings.Contains(r.Sections[1].Text, "training data") {
		t.Errorf("got %q, %q and %q", r.Headline, r.Warning, r.Sections[1].Text)
	}
}

func TestAnIntervalThatHoldsChanceSaysSo(t *testing.T) {
	d := enginetest.Blobs(80, 12, 2, 1)
	for i := range d.Labels {
		d.Labels[i] = fmt.Sprint(i / 2 % 2)
	}
	_, r := evaluated(t, d, 40, engine.PredictOptions{})
	if !strings.Contains(r.Headline, "50.0%, so this does not show") {
		t.Errorf("got %s", r.Headline)
	}
}

func TestATestOfOneClassSaysWhatWasAccepted(t *testing.T) {
	d := enginetest.Blobs(160, 12, 2, 1)
	for i := range 80 {
		d.Labels[i] = d.Labels[0]
	}
	m := must(engine.Fit(t.Context(), dataset.Subset(d, enginetest.Span(0, 80)), engine.Config{}, onCPU))
	e := must(m.Evaluate(t.Context(), dataset.Subset(d, enginetest.Span(80, 160)), engine.PredictOptions{}))
	r := must(OfEvaluation(m, e, "", engine.PredictOptions{}))
	want := fmt.Sprintf("and %d of 40 samples with other", e.Acceptance[1].Accepted)
	if !strings.Contains(r.Headline, want) {
		t.Errorf("want %q in %s", want, r.Headline)
	}
}
