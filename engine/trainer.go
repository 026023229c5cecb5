package engine

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/lvqgpu/lvqgpu/engine/data"
	"github.com/lvqgpu/lvqgpu/engine/prep"
	"github.com/lvqgpu/lvqgpu/internal/device"
)

// Trainer trains any number of models on the rows of one dataset. It serves one call at a time, and
// must be closed.
type Trainer struct {
	// Classes are the sorted class names, ClassOf gives each sample's, and Positive is the positive one.
	Classes  []string
	ClassOf  []int
	Positive int
	// Seconds adds up the wall time from the data to the trained parameters, over all calls.
	Seconds float64

	data    *data.Dataset
	options Options
	missing bool
	device  *device.Device
	// prepared holds, by Config.Preprocess, what needs no fitting.
	prepared map[string]*preparation

	mu          sync.Mutex
	done, total int64
}

// preparation is a plan with the steps that need no fitting done.
type preparation struct {
	prep.Plan
	features
	perSplit []prep.Step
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
}

// Fit trains one model on all samples.
func Fit(ctx context.Context, d *data.Dataset, c Config, o Options) (*Model, error) {
	t, err := NewTrainer(d, o)
	if err != nil {
		return nil, err
	}
	model, err := t.FitAll(ctx, c)
	return model, errors.Join(err, t.Close())
}

// NewTrainer checks a labelled dataset for training.
func NewTrainer(d *data.Dataset, o Options) (*Trainer, error) {
	began := time.Now()
	if err := o.Check(); err != nil {
		return nil, err
	}
	samples, count := d.X.Dims()
	switch {
	case samples == 0 || count == 0:
		return nil, fmt.Errorf("%s has %d samples of %d features: there is nothing to train on", d.Source, samples, count)
	case len(d.Labels) != samples:
		return nil, fmt.Errorf("%s has %d samples but %d labels", d.Source, samples, len(d.Labels))
	}
	t := &Trainer{data: d, options: o, prepared: map[string]*preparation{}}
	t.Classes, t.ClassOf = d.Classes()
	if i := slices.Index(t.ClassOf, -1); i >= 0 {
		return nil, fmt.Errorf("%s: the label is missing", d.Place(i))
	}
	if len(t.Classes) < 2 {
		return nil, fmt.Errorf("%s: every sample, from %s on, has the class %q: a classifier needs two classes or more", d.Source, d.Place(0), t.Classes[0])
	}
	counts := countClasses(t.ClassOf, everyRow(samples), len(t.Classes))
	// Of two equal classes the later is positive, as 1 is beside 0.
	for c, n := range counts {
		if n <= counts[t.Positive] {
			t.Positive = c
		}
	}
	if o.Positive != "" {
		if err := OneOf("positive", o.Positive, t.Classes...); err != nil {
			return nil, err
		}
		t.Positive = slices.Index(t.Classes, o.Positive)
	}
	var missing atomic.Bool
	rows := make([][]float64, o.threads().Count())
	err := o.threads().Try(samples, func(worker, i int) error {
		if rows[worker] == nil {
			rows[worker] = make([]float64, count)
		}
		d.X.Row(rows[worker], i)
		lacks, err := inspectRow(rows[worker], i)
		if lacks {
			missing.Store(true)
		}
		return err
	})
	if t.missing = missing.Load(); t.missing {
		o.notice("missing values are filled with the training rows' means")
	}
	t.Seconds = time.Since(began).Seconds()
	return t, located(d, err)
}

// Close gives back the device.
func (t *Trainer) Close() error {
	if t.device == nil {
		return nil
	}
	return t.device.Close()
}

// Device names the back end that the first call chose: cpu or cuda. It is empty before that.
func (t *Trainer) Device() string {
	if t.device == nil {
		return ""
	}
	return t.device.Name()
}

func everyRow(n int) []int {
	rows := make([]int, n)
	for i := range rows {
		rows[i] = i
	}
	return rows
}

func countClasses(classOf, rows []int, classes int) []int {
	counts := make([]int, classes)
	for _, row := range rows {
		counts[classOf[row]]++
	}
	return counts
}

func (t *Trainer) preparation(spec string) (*preparation, error) {
	if p, ok := t.prepared[spec]; ok {
		return p, nil
	}
	plan, err := prep.Parse(spec)
	if err != nil {
		return nil, err
	}
	steps := plan.Steps
	if t.missing && (len(steps) == 0 || steps[0].Name != prep.Impute) {
		steps = slices.Insert(slices.Clone(steps), 0, prep.Step{Name: prep.Impute})
	}
	p, raw := &preparation{Plan: plan}, rawFeatures(t.data)
	steps, p.perSplit = prep.Cut(steps)
	pipeline, err := prep.New(steps, raw.columns)
	if err != nil {
		return nil, err
	}
	if p.features, err = raw.through(pipeline).stored(t.options.threads(), len(t.ClassOf)); err != nil {
		return nil, err
	}
	t.prepared[spec] = p
	return p, nil
}

// FitAll trains one model on all samples, ready to be saved. A failed run is an error.
func (t *Trainer) FitAll(ctx context.Context, c Config) (model *Model, err error) {
	err = t.Fit(ctx, []Run{{Config: c, Seed: t.options.Seed}}, func(_ int, f *Fitted) (err error) {
		model, err = f.Model()
		return err
	})
	return model, err
}

// Expect announces runs that several calls of Fit will share, so that the device is chosen, and the
// progress told, for all of them. It must come before those calls.
func (t *Trainer) Expect(ctx context.Context, runs []Run) error {
	tasks, err := t.plan(runs)
	if err != nil {
		return located(t.data, err)
	}
	return t.expect(ctx, tasks)
}

func (t *Trainer) expect(ctx context.Context, tasks []*task) (err error) {
	var operations float64
	t.done, t.total = 0, 0
	programs := map[Config]bool{}
	for _, task := range tasks {
		structure := task.Config
		structure.LR, structure.Beta, structure.Sigma2, structure.Epochs = 0, 0, 0, 0
		programs[structure] = true
		operations += task.operations()
		t.total += int64(task.epochs())
	}
	if t.device == nil {
		t.device, err = t.options.open(ctx, device.Work{Operations: operations, Programs: len(programs)})
	}
	return err
}

func (t *Trainer) progress(epochs int) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.done += int64(epochs); t.options.Progress != nil {
		t.options.Progress(t.done, max(t.done, t.total))
	}
}

// Fit trains the runs, in as few batches as memory allows, and calls each with every run's number
// and result. Calls come from several goroutines at once, and a Fitted lasts only as long as its
// call. A run's result does not depend on the other runs, and one that fails is no error.
func (t *Trainer) Fit(ctx context.Context, runs []Run, each func(run int, f *Fitted) error) error {
	began := time.Now()
	tasks, err := t.plan(runs)
	if err == nil && t.done >= t.total {
		err = t.expect(ctx, tasks)
	}
	if err != nil {
		return located(t.data, err)
	}
	batches, err := t.cutIntoBatches(tasks)
	if err != nil {
		return err
	}
	for _, b := range batches {
		if err := b.train(ctx); err != nil {
			return located(t.data, err)
		}
		t.Seconds += time.Since(began).Seconds()
		mappingBack, err := b.deliver(ctx, each)
		if err != nil {
			return located(t.data, err)
		}
		t.Seconds += mappingBack.Seconds()
		began = time.Now()
	}
	return nil
}
