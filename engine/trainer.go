package engine

import (
	"context"
	"errors"
	"sync"

	"gonum.org/v1/gonum/mat"

	"github.com/lvqgpu/lvqgpu/engine/data"
	"github.com/lvqgpu/lvqgpu/engine/internal/learn"
	"github.com/lvqgpu/lvqgpu/engine/internal/schedule"
	"github.com/lvqgpu/lvqgpu/engine/internal/settings"
	"github.com/lvqgpu/lvqgpu/engine/internal/source"
	"github.com/lvqgpu/lvqgpu/internal/parallel"
)

// Fit trains one model on all samples, but for a few that can't be processed: see NewTrainerFor. If all have one
// class, the model's answer is its verdict.
func Fit(ctx context.Context, d *data.Dataset, c Config, o Options) (*Model, error) {
	t, err := NewTrainerFor(ctx, d, []Config{c}, o)
	if err != nil {
		return nil, err
	}
	model, err := t.FitAll(ctx, c)
	return model, errors.Join(err, t.Close())
}

// FitMatrix is Fit for a matrix with a row for each sample. NaN marks a missing value.
func FitMatrix(ctx context.Context, x mat.Matrix, labels []string, c Config, o Options) (*Model, error) {
	return Fit(ctx, data.FromMatrix(x, labels), c, o)
}

// Trainer trains any number of models on the rows of one dataset. NewTrainer makes one. It serves one
// call at a time, and must be closed. Its fields are for reading only.
type Trainer struct {
	// Classes are the sorted class names, ClassOf gives each sample's, and Positive is the positive one.
	Classes  []string
	ClassOf  []int
	Positive int
	// NoPositive is as in a Model.
	NoPositive bool
	// Seconds adds up the wall time from the data to the trained parameters, over all calls.
	Seconds float64
	// Data has the samples, and Rows gives each one's row in the dataset that the Trainer was made for.
	Data *data.Dataset
	Rows []int

	learner *learn.Learner
	options Options
}

// Run is one model to train.
type Run struct {
	Config Config
	// Train lists the training rows, in rising order. By default it is all rows.
	Train []int
	// Test lists rows to draw a learning curve for. They have no effect on the model.
	Test []int
	// Curve asks for the cost and the errors at about ten epochs, not just at the first and the last.
	Curve bool
	// ClassOf, if set, replaces the Trainer's, as a permutation test does.
	ClassOf []int
	// Seed decides the start and the order of samples.
	Seed uint64
	// OnlyClasses says that no probabilities and verdicts are wanted. The inner folds are then not fitted unless
	// they can change a class, which is where the classes differ in size, or mistakes in cost.
	OnlyClasses bool
}

func toLearn(runs []Run) []learn.Run {
	list := make([]learn.Run, len(runs))
	for i, r := range runs {
		list[i] = learn.Run{OnlyClasses: r.OnlyClasses, Run: schedule.Run{
			Config: settings.Config(r.Config), Train: r.Train, Test: r.Test, Curve: r.Curve, ClassOf: r.ClassOf, Seed: r.Seed,
		}}
	}
	return list
}

// NewTrainer checks a labelled dataset for training.
func NewTrainer(d *data.Dataset, o Options) (*Trainer, error) {
	if err := o.Check(); err != nil {
		return nil, err
	}
	meter := &learn.Meter{Report: o.Progress}
	s, err := schedule.New(d, o.forScheduler(meter))
	if err != nil {
		return nil, err
	}
	return newTrainer(s, meter, schedule.Usable{Data: s.Data(), Rows: source.Every(len(s.ClassOf))}, o), nil
}

func (o Options) forScheduler(meter *learn.Meter) schedule.Options {
	start, _ := o.Start.checked() // as Check has
	return schedule.Options{
		Precision: o.Precision, Threads: o.threads(), Memory: o.Memory, Positive: o.Positive,
		KeepMetric: o.KeepMetric, Start: start, Progress: meter.Tell, Open: o.open,
	}
}

func newTrainer(s *schedule.Scheduler, meter *learn.Meter, usable schedule.Usable, o Options) *Trainer {
	if s.Missing {
		noticeFilling(usable.Data, o)
	}
	t := &Trainer{
		Classes: s.Classes, ClassOf: s.ClassOf, Positive: s.Positive, NoPositive: s.NoPositive,
		Seconds: s.Elapsed.Seconds(), Data: usable.Data, Rows: usable.Rows, options: o,
	}
	t.learner = &learn.Learner{Scheduler: s, Groups: sync.OnceValue(t.groups), Meter: meter, Notice: o.notice}
	t.noticeWildRows()
	t.noticeDecisiveColumns(o)
	return t
}

// Close gives a notice if any runs were Unfinished, and lets go of what the Trainer has cached. A GPU stays open
// for the next one, until the process ends.
func (t *Trainer) Close() error {
	t.learner.Close()
	return nil
}

// Device names the back end that the first call chose: cpu or cuda. It is empty before that.
func (t *Trainer) Device() string { return t.learner.Device() }

// ProgramSeconds adds up the wall time in which programs ran on that device, over all calls.
func (t *Trainer) ProgramSeconds() float64 { return t.learner.InPrograms().Seconds() }

// Expect announces runs that several calls of Fit will share, so that the device is chosen, and the
// progress told, for all of them. It must come before those calls.
func (t *Trainer) Expect(ctx context.Context, runs []Run) error {
	return t.learner.Expect(ctx, toLearn(runs))
}

// Fit trains the runs, in as few batches as memory allows, and calls each with every run's number
// and result. Calls come from several goroutines at once, and a Fitted lasts only as long as its
// call. A run's result does not depend on the other runs, and one that fails is no error.
func (t *Trainer) Fit(ctx context.Context, runs []Run, each func(run int, f *Fitted) error) (err error) {
	defer parallel.Recover(&err)
	if each == nil {
		return errors.New("the function that takes the results is nil")
	}
	err = t.learner.Fit(ctx, toLearn(runs), func(run int, r learn.Result) error {
		return each(run, &Fitted{
			Failure: r.Failure, Curve: newCurve(r.Curve), Stopped: r.Stopped, Rank: r.Rank,
			Choice: newChoice(r.Choice), result: r,
		})
	})
	t.Seconds = t.learner.Seconds()
	return err
}

// FitAll trains one model on all samples, ready to be saved. A failed run is an error. There is a
// notice if the model gives training rows away.
func (t *Trainer) FitAll(ctx context.Context, c Config) (model *Model, err error) {
	err = t.Fit(ctx, []Run{{Config: c, Curve: true, Seed: t.options.Seed}}, func(_ int, f *Fitted) (err error) {
		if model, err = f.Model(); err != nil {
			return err
		}
		disclosure, found, err := f.result.Disclosure(t.ClassOf)
		if found {
			t.options.notice("%v: share the model only as you would share the data", disclosure)
		}
		return err
	})
	return model, err
}

// ErrFailedRun marks a run that is not finite, or whose cost ends clearly above where it began. Too
// high a rate can also fling the prototypes to where the cost is low but the classes are lost, so
// gradient descent fails too if its training error rises by a quarter of the samples, and by more than
// chance would move it.
var ErrFailedRun = schedule.ErrFailedRun

// Fitted is the result of a Run.
type Fitted struct {
	// Failure is nil, or says why the run failed. A failed run has only its Curve, and its
	// methods give this error.
	Failure error
	// Curve starts at epoch 0, and ends at the last.
	Curve []CurvePoint
	// Stopped is Converged, AtLimit or Unfinished.
	Stopped string
	// Rank is the rows of each of the model's matrices.
	Rank int
	// Choice is set for the model auto.
	Choice *Choice

	result learn.Result
}

// Predict applies the model to some rows of the training dataset, as Model.Predict would.
func (f *Fitted) Predict(ctx context.Context, rows []int) (*Predictions, error) {
	result, err := f.result.Predict(ctx, rows)
	if err != nil {
		return nil, err
	}
	return newPredictions(result, 0), nil
}

// Relevances gives the model's Relevances, at less cost than Model, and in columns that other runs have too: a
// peak's lies at its top, and that of a bin which the model auto has made is shared by the bin's features.
func (f *Fitted) Relevances() ([]float64, error) { return f.result.Relevances() }

// Model gives the whole model, which outlasts the Fitted.
func (f *Fitted) Model() (*Model, error) {
	m, err := f.result.Model()
	if err != nil {
		return nil, err
	}
	model := newModel(m)
	model.Choice = f.Choice
	return model, nil
}
