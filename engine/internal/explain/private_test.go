package explain_test

import (
	"io"
	"os"
	"slices"
	"strconv"
	"strings"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/lvqgpu/lvqgpu/engine"
	"github.com/lvqgpu/lvqgpu/engine/data"
	. "github.com/lvqgpu/lvqgpu/engine/internal/enginetest"
	"github.com/lvqgpu/lvqgpu/engine/internal/model"
	"github.com/lvqgpu/lvqgpu/internal/check"
)

func TestNinetySpectraStayOutOfTheirModel(t *testing.T) {
	const rows, features = 90, 3696
	d := Blobs(rows, features, 3, 1)
	for _, c := range Configs("model=gmlvq,glvq epochs=5") {
		cut, whole := Encoded(Must(engine.Fit(t.Context(), d, c, OnCPU))), Encoded(Must(engine.Fit(t.Context(), d, c, Whole)))
		if Must(engine.Decode(cut)).HoldsRows() || !Must(engine.Decode(whole)).HoldsRows() {
			t.Errorf("%s: the wrong model says that it holds the rows", c.Model)
		}
		if left := LeastResidual(d, ArraysIn(cut)...); left < 0.8 || len(cut) > 8*rows*features/6 {
			t.Errorf("%s: %d bytes leave only %.2f of a row", c.Model, len(cut), left)
		}
		if left := LeastResidual(d, ArraysIn(whole)...); left > 1e-3 {
			t.Errorf("%s: the test does not find the rows in the whole metric: %.2g is left", c.Model, left)
		}
	}
}

func TestTheCutChangesNoClassAndNothingThatPeopleRead(t *testing.T) {
	for _, features := range []int{20, 50} {
		d, unseen := Blobs(36, features, 3, 1), Blobs(60, features, 3, 2)
		for _, c := range slices.Concat(Varied, Configs("model=gmlvq,glvq,mrslvq prototypes=3 epochs=5")) {
			cut, whole := Must(engine.Fit(t.Context(), d, c, Exactly)), Must(engine.Fit(t.Context(), d, c, Whole))
			got, want := Predictions(t, cut, unseen), Predictions(t, whole, unseen)
			off := max(
				check.RelativeError(cut.Relevances(), whole.Relevances()),
				check.RelativeError(cut.Eigenvalues(), whole.Eigenvalues()),
				check.RelativeError(cut.Importance, whole.Importance),
			)
			if cut.Distance != "angle" {
				off = max(off, check.RelativeError(got.Scores.Data, want.Scores.Data),
					check.RelativeError(got.Probabilities.Data, want.Probabilities.Data))
			}
			if !slices.Equal(got.Classes, want.Classes) || !(off <= 1e-9) || whole.Cut || cut.TrainedRank() != whole.Rank() {
				t.Errorf("%d features, %v: other classes, or off by %g", features, c, off)
			}
		}
	}
}

func TestTheSubspaceGivesTheScoresOfAModelThatIsNotCut(t *testing.T) {
	d := Shapes["tall"]
	for _, c := range Configs("model=glvq,grlvq,gmlvq preprocess=none,zscore,zscore+whiten epochs=5") {
		m := Must(engine.Fit(t.Context(), d, c, Exactly))
		axes := Must(model.Behind(m)).Subspace()
		distances := make([]float64, m.Prototypes.Rows)
		for j := range distances {
			difference := floats.SubTo(make([]float64, axes.Cols), MatrixOf(d).RawRowView(0), m.Prototypes.Row(j))
			if m.Scale != nil {
				floats.Mul(difference, m.Scale)
			}
			for k := range axes.Rows {
				along := floats.Dot(axes.Row(k), difference)
				distances[j] += along * along
			}
		}
		got, want := slices.Min(distances[1:])-distances[0], Predictions(t, m, d).Scores.Row(0)[:1]
		if m.Cut || axes.Rows != 3 || check.RelativeError([]float64{got}, want) > 1e-9 {
			t.Errorf("%v: %d axes give the score %v, want %v", c, axes.Rows, got, want)
		}
	}
}

func TestCoincidingPrototypesLeaveAModel(t *testing.T) {
	d := data.FromMatrix(mat.NewDense(4, 3, []float64{1, 2, 3, 3, 2, 1, 1, 2, 3, 3, 2, 1}), []string{"a", "a", "b", "b"})
	m := Must(engine.Decode(Encoded(Must(engine.Fit(t.Context(), d, engine.Config{Epochs: engine.Zero}, Exactly)))))
	if scores := Predictions(t, m, d).Scores.Data; !m.Cut || floats.Norm(scores, 1) > 1e-12 {
		t.Errorf("the scores are %v", scores)
	}
}

func TestTwoClassesStillHaveAMap(t *testing.T) {
	d := Blobs(30, 80, 2, 1)
	for _, c := range Configs("model=gmlvq,glvq epochs=5") {
		m := Must(engine.Fit(t.Context(), d, c, Exactly))
		p, scores := Must(m.Project(t.Context(), d, 2)), Predictions(t, m, d).Scores
		if len(p.Shares) != 2 || p.Shares[1] != 0 || p.Samples.At(0, 1) == p.Samples.At(2, 1) {
			t.Fatalf("%s: the shares are %v", c.Model, p.Shares)
		}
		a, b := p.Samples.At(0, 0)-p.Prototypes.At(0, 0), p.Samples.At(0, 0)-p.Prototypes.At(1, 0)
		if check.RelativeError([]float64{b*b - a*a}, scores.Row(0)[:1]) > 1e-9 {
			t.Errorf("%s: the first axis gives the score %v, want %v", c.Model, b*b-a*a, scores.At(0, 0))
		}
	}
}

func TestWhatStillGivesRowsAwayIsNamed(t *testing.T) {
	lone := Blobs(24, 200, 2, 1)
	lone.Labels[0] = "rare"
	replicates := Blobs(24, 200, 2, 1)
	for i := range 24 {
		replicates.Groups = append(replicates.Groups, strconv.Itoa(i*(i%2)))
	}
	for _, c := range []struct {
		d           *data.Dataset
		flags, want string
	}{
		{Blobs(24, 200, 2, 1), EveryModel, ""},
		{Blobs(24, 200, 2, 1), "model=mrslvq variances=learnt", ""},
		{Blobs(24, 200, 2, 1), "model=rslvq variances=learnt", "the whole whitening"},
		{Blobs(24, 200, 2, 1), "model=lgmlvq rank=12", "Rank is high"},
		{Blobs(24, 200, 12, 1), "model=gmlvq", "few rows for each prototype"},
		{Blobs(32, 200, 2, 1), "model=glvq prototypes=4 init=kmeans epochs=0", "can nearly be worked out"},
		{replicates, "model=gmlvq", `class "0" has one specimen`},
		{lone, "model=gmlvq,glvq", `class "rare"`},
	} {
		for _, config := range Configs("epochs=3 " + c.flags) {
			o, told := OnCPU, ""
			o.Notice = func(text string) {
				if strings.Contains(text, "share the model") {
					told += text
				}
			}
			Must(engine.Fit(t.Context(), c.d, config, o))
			if (told == "") != (c.want == "") || !strings.Contains(told, c.want) {
				t.Errorf("%v: got the notice %q, want %q", config, told, c.want)
			}
		}
	}
}

func TestAnOlderModelDoesNotPassItsRowsOn(t *testing.T) {
	d := Blobs(12, 14, 3, 7)
	older := func(name string) *engine.Model {
		return Must(engine.Decode(Must(os.ReadFile("../../../testdata/models/v1/" + name + ".lvq"))))
	}
	for _, name := range []string{"glvq", "gmlvq"} {
		m := older(name)
		saved, kept := Must(engine.Decode(Encoded(m))), Must(engine.Decode(Encoded(m.KeepingMetric())))
		want := Predictions(t, m, d)
		if m.Cut || !saved.Cut || check.RelativeError(Predictions(t, saved, d).Scores.Data, want.Scores.Data) > 1e-9 {
			t.Errorf("%s was not cut as it was saved, or has other scores", name)
		}
		if !slices.Equal(Predictions(t, kept, d).Margins, want.Margins) {
			t.Errorf("%s has other margins although it kept its metric", name)
		}
	}
	WantError(t, older("lmrslvq").Write(io.Discard), "train it again", "KeepMetric")
	Must(0, older("lmrslvq").KeepingMetric().Write(io.Discard))
}
