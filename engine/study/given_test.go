package study

import (
	"context"
	"slices"
	"testing"

	"github.com/lvqgpu/lvqgpu/engine"
	"github.com/lvqgpu/lvqgpu/engine/data"
	"github.com/lvqgpu/lvqgpu/engine/internal/enginetest"
	"github.com/lvqgpu/lvqgpu/engine/split"
)

// oracle knows the class of each row of the whole dataset, and notes the rows that it is shown.
type oracle struct {
	classOf      []int
	train, shown *[]int
}

func (oracle) Name() string { return "oracle" }

func (o oracle) Fit(_ context.Context, runs []engine.Run, each func(int, Fitted) error) error {
	for i, r := range runs {
		*o.train, *o.shown = r.Train, r.ClassOf
		if err := each(i, Fitted{Predict: o.predict}); err != nil {
			return err
		}
	}
	return nil
}

func (o oracle) predict(_ context.Context, rows []int) (p Predictions, err error) {
	for _, row := range rows {
		p.Classes = append(p.Classes, o.classOf[row])
		p.Scores = append(p.Scores, float64(1-o.classOf[row]), float64(o.classOf[row]))
	}
	return p, nil
}

func TestLearnersAndGivenSplitsCountTheRowsThatWereLeftOut(t *testing.T) {
	blobs := enginetest.Blobs(20, 6, 2, 1)
	x := enginetest.MatrixOf(blobs)
	clear(x.RawRowView(2))
	_, classOf := blobs.Classes()
	learner := oracle{classOf, new([]int), new([]int)}
	r, err := Run(t.Context(), data.FromMatrix(x, blobs.Labels), Spec{
		Settings: []engine.Config{{Preprocess: "snv"}}, Learners: []Learner{learner}, NoNested: true,
		Given: []split.Split{{Train: enginetest.Span(0, 12), Test: enginetest.Span(12, 20)}},
	}, enginetest.OnCPU)
	if err != nil {
		t.Fatal(err)
	}
	wantTrain := slices.Delete(enginetest.Span(0, 12), 2, 3)
	if !slices.Equal(*learner.train, wantTrain) || !slices.Equal(*learner.shown, classOf) {
		t.Errorf("the learner got the rows %v and the classes %v", *learner.train, *learner.shown)
	}
	if r.Data.Samples != 19 || r.Configs[1].TestAccuracy.Mean != 1 {
		t.Errorf("%d samples, and an accuracy of %v", r.Data.Samples, r.Configs[1].TestAccuracy)
	}
}
