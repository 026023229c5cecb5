package study

import (
	"context"
	"fmt"

	"github.com/lvqgpu/lvqgpu/engine"
	"github.com/lvqgpu/lvqgpu/engine/study/internal/journal"
	"github.com/lvqgpu/lvqgpu/engine/study/internal/label"
)

// Learner trains a kind of classifier on rows of the study's dataset. A study hands it many runs at a time, so
// that it can train them as one batch.
type Learner interface {
	// Name is what the results call it.
	Name() string
	// Fit trains the runs, of which there may be none, and calls each once with every run's position and result.
	// It may do so from several goroutines at once, and returns an error that each gives.
	//
	// A run learns the classes in its ClassOf, which may be shuffled, from its Train rows alone. Its result may
	// depend on its Seed, but not on the other runs.
	Fit(ctx context.Context, runs []engine.Run, each func(run int, f Fitted) error) error
}

// Fitted is a learner's result of a run. It need last only as long as the call that is given it.
type Fitted struct {
	// Failure says why the run gave no classifier. Such a run is counted, and is no error.
	Failure error
	// Predict classifies rows of the dataset.
	Predict func(ctx context.Context, rows []int) (Predictions, error)
	// Curve is the learning curve, if there is one. Its last point gives the run's cost.
	Curve []engine.CurvePoint

	relevances func() ([]float64, error)
	choice     *Choice
}

// Predictions are a classifier's answers for some rows. Classes are positions in Data.Classes.
type Predictions struct {
	Classes []int
	// Scores has, row after row, a score for each class. The likelier the class, the higher its score.
	Scores []float64
	// Probabilities are laid out as the Scores. They and the Verdicts are optional.
	Probabilities []float64
	Verdicts      *engine.VerdictCounts
}

// predict also checks that the answers fit the rows and the classes.
func (f Fitted) predict(ctx context.Context, rows []int, classes int) (Predictions, error) {
	p, err := f.Predict(ctx, rows)
	fits := len(p.Classes) == len(rows) && len(p.Scores) == len(rows)*classes && journal.Within(classes, p.Classes...)
	fits = fits && (len(p.Probabilities) == 0 || len(p.Probabilities) == len(p.Scores))
	if err == nil && !fits {
		err = fmt.Errorf("expected a class from 0 to %d and %d scores for each of %d rows, got %d classes and %d scores",
			classes-1, classes, len(rows), len(p.Classes), len(p.Scores))
	}
	return p, err
}

// lvq is the learner of all settings, which therefore train as one batch. Each run's Config says which it has.
type lvq struct{ trainer *engine.Trainer }

func (lvq) Name() string { return "lvq" }

func (l lvq) Fit(ctx context.Context, runs []engine.Run, each func(int, Fitted) error) error {
	return l.trainer.Fit(ctx, runs, func(run int, f *engine.Fitted) error {
		predict := func(ctx context.Context, rows []int) (Predictions, error) {
			p, err := f.Predict(ctx, rows)
			if err != nil {
				return Predictions{}, err
			}
			return Predictions{p.Likeliest, p.Scores.Data, p.Probabilities.Data, p.CountVerdicts()}, nil
		}
		return each(run, Fitted{f.Failure, predict, f.Curve, f.Relevances, label.ChoiceOf(f.Choice)})
	})
}
