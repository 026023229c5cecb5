// Package schedule takes runs on one dataset through training, in batches that fit the memory.
//
// A run is one model to train. Runs with the same rows and the same recipe share a workspace, which holds
// those rows in training coordinates. A batch is the runs that are in memory together. Those of them that
// have one program go to the device as one program.Job.
package schedule

import (
	"context"
	"fmt"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/lvqgpu/lvqgpu/engine/internal/given"
	"github.com/lvqgpu/lvqgpu/engine/internal/screen"
	"github.com/lvqgpu/lvqgpu/engine/internal/settings"
	"github.com/lvqgpu/lvqgpu/engine/internal/source"
	"github.com/lvqgpu/lvqgpu/internal/dataset"
	"github.com/lvqgpu/lvqgpu/internal/device"
	"github.com/lvqgpu/lvqgpu/internal/parallel"
	"github.com/lvqgpu/lvqgpu/internal/usage"
)

// Options is what a Scheduler needs of engine.Options, which documents the fields.
type Options struct {
	Precision  string
	Threads    parallel.Threads
	Memory     int64
	Positive   string
	KeepMetric bool
	Start      *given.Start
	Progress   func(done, total int64)
	// Open chooses the device, once the size of the work is known.
	Open func(context.Context, device.Work) (*device.Device, error)
}

// Scheduler trains runs on the rows of one dataset. It serves one call at a time, and must be closed.
type Scheduler struct {
	// Classes are the sorted class names, ClassOf gives each sample's, and Positive is the positive one.
	Classes  []string
	ClassOf  []int
	Positive int
	// NoPositive says that no class was named, and that the classes are not two of different sizes.
	NoPositive bool
	// Missing says that some sample lacks a value.
	Missing bool
	// Summary tells wild rows and curves.
	Summary *screen.Summary
	// FlatRows counts the samples whose values are all equal.
	FlatRows int
	// Elapsed adds up the wall time from the data to the trained parameters, over all calls.
	Elapsed time.Duration

	data    *dataset.Dataset
	options Options
	// device is nil until it is chosen. host is the CPU.
	device, host *device.Device
	// budget is the bytes that runs may take, and room those that they share with the storedBytes of preparations.
	budget, room, storedBytes int64
	// preparations is by Config.Preprocess.
	preparations map[string]*preparation
	// Alignments serves runs and their inner folds, until it is cleared.
	Alignments source.Shared

	// mu guards the counts of epochs, and keeps calls of Progress from overlapping.
	mu          sync.Mutex
	done, total int64
}

// New checks a labelled dataset for training.
func New(d *dataset.Dataset, o Options) (*Scheduler, error) {
	began := time.Now()
	if err := d.Check(); err != nil {
		return nil, err
	}
	d, err := o.Start.Align(d)
	if err != nil {
		return nil, err
	}
	s := &Scheduler{data: d, options: o, preparations: map[string]*preparation{}}
	s.host = device.Host(o.Threads)
	s.setBudget()
	if err := s.findClasses(); err != nil {
		return nil, err
	}
	if err := s.inspectRows(); err != nil {
		return nil, source.Located(d, err)
	}
	if s.Summary, err = screen.Summarise(context.Background(), source.Raw(d).Samples, o.Threads); err != nil {
		return nil, err
	}
	for row := range s.ClassOf {
		if s.Summary.Flat(row) {
			s.FlatRows++
		}
	}
	s.Elapsed = time.Since(began)
	return s, nil
}

func (s *Scheduler) findClasses() error {
	d := s.data
	if d.Labels == nil {
		return fmt.Errorf("%s has no label, and training needs one for each sample", d.Place(0))
	}
	s.Classes, s.ClassOf = d.Classes()
	if i := slices.Index(s.ClassOf, -1); i >= 0 {
		return fmt.Errorf("%s: the label is missing", d.Place(i))
	}
	if named := s.options.Start.Positive(s.options.Positive); named != "" {
		s.Positive = slices.Index(s.Classes, named)
		return usage.OneOf("positive", named, s.Classes...)
	}
	// A bias favours the rarest. Of two equal classes it is the later, as 1 is beside 0.
	counts := countClasses(s.ClassOf, source.Every(len(s.ClassOf)), len(s.Classes))
	for class, count := range counts {
		if count <= counts[s.Positive] {
			s.Positive = class
		}
	}
	s.NoPositive = len(counts) != 2 || counts[0] == counts[1]
	return nil
}

func countClasses(classOf, rows []int, classes int) []int {
	counts := make([]int, classes)
	for _, row := range rows {
		counts[classOf[row]]++
	}
	return counts
}

// inspectRows refuses a row that no step could mend, and notes whether any lacks a value.
func (s *Scheduler) inspectRows() error {
	var missing atomic.Bool
	samples := source.Raw(s.data).Then(func(values []float64) error {
		lacks, err := source.Inspect(values)
		if lacks {
			missing.Store(true)
		}
		return err
	})
	buffers := make([][]float64, s.options.Threads.Count())
	err := s.options.Threads.Try(samples.Count, func(worker, row int) error {
		if buffers[worker] == nil {
			buffers[worker] = make([]float64, samples.Features)
		}
		return samples.Read(buffers[worker], row)
	})
	s.Missing = missing.Load()
	return err
}

// Close lets go of the preprocessed samples.
func (s *Scheduler) Close() {
	clear(s.preparations)
	s.Alignments.Clear()
	s.storedBytes = 0
}

// Data gives the dataset.
func (s *Scheduler) Data() *dataset.Dataset { return s.data }

// Start gives the one that the user has given, or nil.
func (s *Scheduler) Start() *given.Start { return s.options.Start }

// Threads gives those that the work may use.
func (s *Scheduler) Threads() parallel.Threads { return s.options.Threads }

// Device names the back end that the first call chose. It is empty before that.
func (s *Scheduler) Device() string {
	if s.device == nil {
		return ""
	}
	return s.device.Name()
}

// InPrograms adds up the wall time in which programs ran on the device, over all calls.
func (s *Scheduler) InPrograms() time.Duration {
	if s.device == nil {
		return s.host.Busy
	}
	return s.host.Busy + s.device.Busy
}

func (s *Scheduler) onCPU() bool { return s.Device() == "cpu" }

// Expect checks runs, and has the device chosen for them unless it is open.
func (s *Scheduler) Expect(ctx context.Context, runs []Run) error {
	planned, err := s.plan(runs)
	if err != nil {
		return source.Located(s.data, err)
	}
	return s.expect(ctx, planned)
}

// expect starts the count of progress, and opens the device unless it is open.
func (s *Scheduler) expect(ctx context.Context, runs []*plannedRun) (err error) {
	var work device.Work
	s.done, s.total = 0, 0
	structures := map[settings.Config]bool{}
	for _, r := range runs {
		structure := r.Config
		structure.LR, structure.Beta, structure.Sigma2, structure.Epochs = 0, 0, 0, 0 // no program depends on these
		structures[structure] = true
		if r.workspace.operations() > 0 { // those that make its space are about as much to compile
			structures[settings.Config{Preprocess: r.Config.Preprocess}] = true
		}
		work.Operations += r.operations() * float64(1+r.Siblings)
		work.Programs = max(work.Programs, r.Siblings)
		if batch := r.training.Batch; batch > 0 {
			work.Steps = max(work.Steps, r.steps()*((len(r.Train)+batch-1)/batch))
		}
		s.total += int64(r.steps())
	}
	work.Programs += len(structures)
	if s.device == nil {
		s.device, err = s.options.Open(ctx, work)
	}
	return err
}

func (s *Scheduler) progress(epochs int) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.done += int64(epochs)
	if s.options.Progress != nil {
		s.options.Progress(s.done, max(s.done, s.total))
	}
}

// Train trains the runs, and calls each with every run's number and result, from several goroutines.
func (s *Scheduler) Train(ctx context.Context, runs []Run, each func(run int, r *Result) error) error {
	return source.Located(s.data, s.train(ctx, runs, each))
}

func (s *Scheduler) train(ctx context.Context, runs []Run, each func(int, *Result) error) error {
	began := time.Now()
	planned, err := s.plan(runs)
	if err != nil {
		return err
	}
	if err := s.expect(ctx, planned); err != nil {
		return err
	}
	for _, b := range s.cutIntoBatches(planned) {
		if err := b.train(ctx); err != nil {
			return err
		}
		s.Elapsed += time.Since(began)
		mappingBack, err := b.deliver(ctx, each)
		if err != nil {
			return err
		}
		s.Elapsed += mappingBack
		began = time.Now()
	}
	return nil
}
