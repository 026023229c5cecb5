package prep

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"sync"

	"gonum.org/v1/gonum/floats"

	"github.com/lvqgpu/lvqgpu/internal/dataset"
)

// Columns describes the columns of a row.
type Columns struct {
	Count int
	// Names has an entry per column, or is nil.
	Names []string
	// Axis is the rising position of each column, or nil.
	Axis []float64
}

func (c Columns) validate() error {
	switch {
	case c.Count < 1 || c.Count > maxColumns:
		return fmt.Errorf("%d features, but preprocessing takes from 1 to %d", c.Count, maxColumns)
	case c.Names != nil && len(c.Names) != c.Count:
		return fmt.Errorf("%d names for %d features", len(c.Names), c.Count)
	case c.Axis != nil && len(c.Axis) != c.Count:
		return fmt.Errorf("an axis of %d positions for %d features", len(c.Axis), c.Count)
	case firstNotFinite(c.Axis) >= 0 || !slices.IsSorted(c.Axis):
		return errors.New("the axis must be finite and rising")
	}
	return nil
}

// describe names column j for a message.
func (c Columns) describe(j int) string {
	switch {
	case c.Names != nil:
		return fmt.Sprintf("feature %.60q", c.Names[j])
	case c.Axis != nil:
		return fmt.Sprintf("the feature at %g", c.Axis[j])
	}
	return fmt.Sprintf("feature %d", j+1)
}

// pick gives some of the columns.
func (c Columns) pick(columns []int) Columns {
	return Columns{len(columns), dataset.Pick(c.Names, columns), dataset.Pick(c.Axis, columns)}
}

// requireFinite names the first value of row that is missing or infinite.
func (c Columns) requireFinite(row []float64) error {
	j := firstNotFinite(row)
	switch {
	case j < 0:
		return nil
	case math.IsNaN(row[j]):
		return fmt.Errorf("%s is missing", c.describe(j))
	}
	return fmt.Errorf("%s is infinite", c.describe(j))
}

func finite(v float64) bool { return math.Abs(v) <= math.MaxFloat64 }

// firstNotFinite gives -1 where all values are finite, which a fast sum nearly always shows.
func firstNotFinite(x []float64) int {
	if finite(floats.Sum(x)) {
		return -1
	}
	return slices.IndexFunc(x, func(v float64) bool { return !finite(v) })
}

var errTooLarge = errors.New("the values are too large or too small to compute with")

// Stage is a step bound to its columns.
type Stage struct {
	// Step has all its arguments. New([]Step{s.Step}, s.In) runs the stage alone.
	Step
	In, Out Columns
	// Matrix is set if the stage is a product with a constant matrix. It gives a Band for each column of Out.
	Matrix func() []Band
	// Trends is set for emsc: the polynomials that it takes off beside a constant. They are orthonormal, and sum to 0.
	Trends [][]float64
	// Windows is set for peaks. It has, for each column of Out, the first column of In and the one after the last.
	Windows [][2]int
	// TakesMissing says that the stage accepts a missing value.
	TakesMissing bool
	// Rounding is set if the stage takes a baseline off. It refuses a flat row, and any other of whose summed
	// magnitudes it leaves no more than this share.
	Rounding float64

	// kernel must allow dst and src to start at the same element.
	kernel kernel
	// work is the length of the kernel's scratch space.
	work      int
	unguarded bool
}

// Band is a weighted sum of neighbouring columns, from First on.
type Band struct {
	First   int
	Weights []float64
}

func (s *Stage) run(dst, src, work []float64) error {
	if s.unguarded {
		return s.kernel(dst, src, work)
	}
	if err := s.In.requireFinite(src); err != nil {
		return err
	}
	if err := s.kernel(dst, src, work); err != nil {
		return err
	}
	if firstNotFinite(dst) >= 0 {
		return errTooLarge
	}
	return nil
}

// Pipeline applies steps to rows. It is safe for concurrent use.
type Pipeline struct {
	in, out Columns
	stages  []Stage
	work    int
	scratch sync.Pool // of *[]float64: a row, then the kernels' work
}

// New checks steps, which may come from a damaged file, and binds them to their input columns.
// Steps that need fitting must have been through Fit.
func New(steps []Step, in Columns) (*Pipeline, error) {
	return assemble(steps, in, func(_ *Pipeline, s Step) ([]float64, error) { return s.Fitted, nil })
}

// assemble asks fitted for the values of each step that needs some, given the stages before it.
func assemble(steps []Step, in Columns, fitted func(before *Pipeline, s Step) ([]float64, error)) (*Pipeline, error) {
	if err := errors.Join(in.validate(), checkSequence(steps)); err != nil {
		return nil, err
	}
	p := &Pipeline{in: in, out: in}
	for _, step := range steps {
		k, args, err := step.resolve()
		if err != nil {
			return nil, err
		}
		if k.defaults != nil {
			k.defaults(args, p.out)
		}
		if k.fit != nil {
			if step.Fitted, err = fitted(p, Step{step.Name, args, step.Fitted}); err != nil {
				return nil, err
			}
		}
		if err := p.add(k, args, step.Fitted); err != nil {
			return nil, fmt.Errorf("%s: %w", step, err)
		}
	}
	return p, nil
}

func (p *Pipeline) add(k *kind, args, fitted []float64) error {
	want := 0
	if k.fit != nil {
		want = p.out.Count
	}
	if len(fitted) > want || len(fitted) < want && !k.findsColumns {
		return fmt.Errorf("expected %d fitted values, got %d", want, len(fitted))
	}
	if j := firstNotFinite(fitted); j >= 0 {
		return fmt.Errorf("the fitted value of %s is %g", p.out.describe(j), fitted[j])
	}
	stage := Stage{
		Step: Step{Name: k.name, Args: args, Fitted: fitted},
		In:   p.out, Out: p.out, TakesMissing: k.takesMissing, unguarded: k.unguarded,
	}
	if err := k.build(&stage); err != nil {
		return err
	}
	p.stages = append(p.stages, stage)
	p.out = stage.Out
	p.work = max(p.work, stage.work)
	return nil
}

// In describes the rows that Apply takes.
func (p *Pipeline) In() Columns { return p.in }

// Out describes the rows that Apply gives. They are never longer than those it takes.
func (p *Pipeline) Out() Columns { return p.out }

// Stages gives the steps with the columns before and after each.
func (p *Pipeline) Stages() []Stage { return p.stages }

// Steps gives what to store: the steps with their fitted values, and with their defaults written
// out, so that a later change of a default leaves a saved model as it is.
func (p *Pipeline) Steps() []Step {
	var steps []Step
	for _, s := range p.stages {
		steps = append(steps, s.Step)
	}
	return steps
}

// SpreadBack takes an amount for each column of Out, such as its relevance, back to the columns before the stage
// first, and keeps the sum. A bin's is shared by its columns, and a peak's lies at its top.
func (p *Pipeline) SpreadBack(amounts []float64, first int) []float64 {
	for _, s := range slices.Backward(p.stages[first:]) {
		if s.Out.Count == s.In.Count {
			continue
		}
		spread := make([]float64, s.In.Count)
		if s.Matrix != nil {
			for k, band := range s.Matrix() {
				floats.AddScaled(spread[band.First:][:len(band.Weights)], amounts[k], band.Weights)
			}
		}
		for k := range s.Windows {
			spread[int(s.Fitted[k])] = amounts[k]
		}
		amounts = spread
	}
	return amounts
}

// Apply writes the processed row to dst, which has Out().Count elements and may be the start of
// row itself. A value that is missing or infinite passes only through crop, cut and the empty pipeline.
func (p *Pipeline) Apply(dst, row []float64) error {
	if len(row) != p.in.Count || len(dst) != p.out.Count {
		return fmt.Errorf("preprocessing turns %d features into %d, not %d into %d",
			p.in.Count, p.out.Count, len(row), len(dst))
	}
	if len(p.stages) == 0 {
		copy(dst, row)
		return nil
	}
	scratch, _ := p.scratch.Get().(*[]float64)
	if size := p.in.Count + p.work; scratch == nil || len(*scratch) < size {
		scratch = new(make([]float64, size))
	}
	defer p.scratch.Put(scratch)
	between, work := (*scratch)[:p.in.Count], (*scratch)[p.in.Count:]
	for i := range p.stages {
		s := &p.stages[i]
		out := between[:s.Out.Count]
		if i == len(p.stages)-1 {
			out = dst
		}
		if err := s.run(out, row, work[:s.work]); err != nil {
			return fmt.Errorf("%s: %w", s.Name, err)
		}
		row = out
	}
	return nil
}
