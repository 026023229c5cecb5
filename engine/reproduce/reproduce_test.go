package reproduce

import (
	"errors"
	"math"
	"path/filepath"
	"strings"
	"testing"

	"github.com/lvqgpu/lvqgpu/engine"
	"github.com/lvqgpu/lvqgpu/engine/data"
	"github.com/lvqgpu/lvqgpu/internal/testenv"
)

func repeat(t *testing.T, s Spec) *Comparison {
	t.Helper()
	c, err := Run(t.Context(), s, engine.Options{Device: "cpu"})
	if err != nil {
		t.Fatal(err)
	}
	for _, row := range c.Rows {
		if row.Failed > 0 {
			t.Errorf("%s: %d runs failed", row.Name, row.Failed)
		}
	}
	return c
}

func TestWisconsin(t *testing.T) {
	rows := repeat(t, Spec{Name: "wbc", Splits: 10}).Rows
	for i, published := range []float64{0.8500, 0.8635, 0.8444} {
		if got := rows[i].Figures[0].Measured.Mean; !(math.Abs(got-published) <= 0.015) {
			t.Errorf("%s: training accuracy %v, published %v", rows[i].Name, got, published)
		}
	}
	for i, published := range []float64{0.924, 0.923} {
		if got := rows[i].Figures[2].Measured.Mean; !(math.Abs(got-published) <= 0.01) {
			t.Errorf("%s: training AUC %v, published %v", rows[i].Name, got, published)
		}
	}
}

func TestSegmentationOnTheOriginalSplit(t *testing.T) {
	shared := testenv.Shared(t)
	s := Spec{Name: "segmentation"}
	for _, name := range []string{"segmentation_train.csv", "segmentation_test.csv"} {
		d, err := data.Read(filepath.Join(shared, "data", name), data.Options{})
		if err != nil {
			t.Fatal(err)
		}
		s.Data = append(s.Data, d)
	}
	rows := repeat(t, s).Rows
	for i, published := range []float64{0.17, 0.165, 0.098, 0.056} {
		if got := rows[i].Figures[0].Measured.Mean; !(got <= published+0.01) {
			t.Errorf("%s: test error %v, published %v", rows[i].Name, got, published)
		}
	}
}

func TestSegmentationSaysThatItDrewItsSplit(t *testing.T) {
	c := repeat(t, Spec{Name: "segmentation", Splits: 2})
	plain, local := c.Rows[0].Figures[0].Measured.Mean, c.Rows[3].Figures[0].Measured.Mean
	if !(local < plain && plain < 0.18) || !strings.Contains(strings.Join(c.Notes, " "), "not the original split") {
		t.Errorf("test errors %v and %v, and the notes %q", plain, local, c.Notes)
	}
}

func TestThePenaltyKeepsPimasSecondEigenvalue(t *testing.T) {
	rows := repeat(t, Spec{Name: "pima", Splits: 2}).Rows
	free, penalised := rows[0].Figures[1].Measured.Mean, rows[1].Figures[1].Measured.Mean
	if !(free < 1e-3 && penalised > 0.3) {
		t.Errorf("the second eigenvalue is %v at η = 0 and %v at η = 0.2", free, penalised)
	}
}

func TestSpectraFindsARateThatTrains(t *testing.T) {
	c := repeat(t, Spec{Name: "spectra", Splits: 2, Data: []*data.Dataset{data.Spectra(30, 400, 2, 0)}})
	for _, row := range c.Rows {
		if got := row.Figures[0].Measured.Mean; !(got > 0.8) || !strings.Contains(c.Notes[0], "not public") {
			t.Errorf("%s: training accuracy %v, and the notes %q", row.Name, got, c.Notes)
		}
	}
}

func TestWrongUsage(t *testing.T) {
	d := data.Spectra(6, 20, 2, 0)
	for _, s := range []Spec{
		{Name: "wbx"}, {Name: "wbc", Splits: -1}, {Name: "pima", Data: []*data.Dataset{d, d}},
		{Name: "segmentation", Data: []*data.Dataset{d}}, {Name: "segmentation", Data: []*data.Dataset{d, d}, Splits: 3},
	} {
		_, err := Run(t.Context(), s, engine.Options{})
		if _, ok := errors.AsType[engine.UsageError](err); !ok {
			t.Errorf("%+v: got %v, want wrong usage", s, err)
		}
	}
}

func TestNilDataIsAnError(t *testing.T) {
	s := Spec{Name: "segmentation", Data: []*data.Dataset{nil, {}}}
	if _, err := Run(t.Context(), s, engine.Options{}); err == nil {
		t.Error("got no error")
	}
}
