package schedule

import (
	"fmt"
	"slices"

	"github.com/lvqgpu/lvqgpu/engine/internal/given"
	"github.com/lvqgpu/lvqgpu/engine/internal/settings"
	"github.com/lvqgpu/lvqgpu/engine/internal/source"
	"github.com/lvqgpu/lvqgpu/engine/internal/space"
	"github.com/lvqgpu/lvqgpu/graph"
	"github.com/lvqgpu/lvqgpu/graph/program"
	"github.com/lvqgpu/lvqgpu/internal/usage"
)

// Run is one model to train. engine.Run documents the fields.
type Run struct {
	Config      settings.Config
	Train, Test []int
	Curve       bool
	ClassOf     []int
	Seed        uint64
	// Start is set if the run has a given one. Its Config must then come from that.
	Start *given.Start
	// Outer is set for an inner fold: the training rows of the run that it is a fold of, whose alignment it shares.
	Outer []int
	// Siblings is for Expect: about how many further trainings of this size, with programs of their own, come with it.
	Siblings int
}

// plannedRun is a run on its way through a batch. All its defaults are filled in.
type plannedRun struct {
	Run
	number    int
	workspace *workspace
	// classes, counts and weights are by class: its name, its training samples, and the weight of each.
	classes []string
	counts  []int
	weights []float64
	costs   settings.Costs
	// features counts the columns after the steps.
	features int
	// curves says that z-scores are to be taken of curves.
	curves bool
	// training is complete once the workspace is built. rank is then that of Ω, without padding.
	training graph.Training
	rank     int
	// keptBytes is what its result takes until it is delivered, and workingBytes what it needs meanwhile.
	keptBytes, workingBytes int64
	// withoutTestRows hides from the device the test rows that follow the fitted ones in the table.
	withoutTestRows bool
	// trained is what the device gave.
	trained program.Result
}

// plan checks the runs, and gives each its workspace.
func (s *Scheduler) plan(runs []Run) ([]*plannedRun, error) {
	planned := make([]*plannedRun, len(runs))
	workspaces, resolved := workspaceSet{}, map[settings.Config]settings.Config{}
	layouts := layouts{}
	all := source.Every(len(s.ClassOf))
	for i, r := range runs {
		if _, known := resolved[r.Config]; !known {
			config, err := r.Config.Resolve()
			if err != nil {
				return nil, err
			}
			resolved[r.Config] = config
		}
		r.Config = resolved[r.Config]
		if r.Train == nil {
			r.Train = all
		}
		if r.ClassOf == nil {
			r.ClassOf = s.ClassOf
		}
		if err := s.checkRows(r); err != nil {
			return nil, fmt.Errorf("run %d: %w", i+1, err)
		}
		counts := countClasses(r.ClassOf, r.Train, len(s.Classes))
		weights, err := r.Config.TrainingWeights(s.Classes, counts)
		if err != nil {
			return nil, err
		}
		prototypes, err := r.Config.PrototypeCounts(s.Classes, counts)
		if err != nil {
			return nil, err
		}
		if err := r.checkStart(s.Classes, prototypes); err != nil {
			return nil, err
		}
		costs, err := r.Config.Costs(s.Classes)
		if err != nil {
			return nil, err
		}
		p, err := s.preparation(r.Config.Preprocess)
		if err != nil {
			return nil, err
		}
		training := layouts.share(r.Config, r.Config.Training(p.plan, len(r.Train), prototypes, s.options.Precision))
		planned[i] = &plannedRun{
			Run: r, number: i, classes: s.Classes, counts: counts, weights: weights, costs: costs,
			features: p.samples.Features, training: training,
		}
		planned[i].curves = s.curves(p, r)
		workspaces.add(planned[i], planned[i].newWorkspace(p, all, s.options.Precision))
		if err := s.admit(planned[i]); err != nil {
			return nil, err
		}
	}
	return planned, nil
}

// curves reports whether a run takes z-scores of curves.
func (s *Scheduler) curves(p *preparation, r Run) bool {
	return p.plan.Blind || p.plan.ZScore && s.Summary.Curves(r.Train)
}

// layouts holds the last training of each Config.
type layouts map[settings.Config]graph.Training

// share lets runs with the same prototypes have the same lists of them, which may be long.
func (l layouts) share(c settings.Config, t graph.Training) graph.Training {
	if last := l[c]; slices.Equal(last.Classes, t.Classes) {
		t.Classes, t.MatrixOf = last.Classes, last.MatrixOf
	} else {
		l[c] = t
	}
	return t
}

func within(numbers []int, limit int) bool {
	return !slices.ContainsFunc(numbers, func(n int) bool { return n < 0 || n >= limit })
}

func (s *Scheduler) checkRows(r Run) error {
	samples := len(s.ClassOf)
	differsFromFirst := func(row int) bool { return r.ClassOf[row] != r.ClassOf[r.Train[0]] }
	switch {
	case len(r.ClassOf) != samples || !within(r.ClassOf, len(s.Classes)):
		return fmt.Errorf("expected one of %d classes for each of %d samples", len(s.Classes), samples)
	case !within(r.Train, samples) || !within(r.Test, samples):
		return fmt.Errorf("expected rows from 0 to %d", samples-1)
	case len(r.Train) == 0 || len(s.Classes) > 1 && !slices.ContainsFunc(r.Train, differsFromFirst):
		return fmt.Errorf("its %d training rows have fewer than two classes", len(r.Train))
	}
	return nil
}

func (r Run) checkStart(classes []string, prototypes []int) error {
	switch {
	case r.Start != nil:
		return r.Start.Check(classes, prototypes)
	case r.Config.Init == settings.Given || r.Config.OmegaInit == settings.Given:
		return usage.Mistakef("{init} and {omega-init} can be %s only with a start to take them {from}", settings.Given)
	}
	return nil
}

// rankFor gives the rows of Ω, if the training rows have the given rank.
func (r *plannedRun) rankFor(dataRank int) int {
	size := settings.DataSize{Samples: len(r.Train), Features: r.features, Rank: dataRank, Classes: len(r.counts)}
	return r.Config.RankFor(r.training.Model, size)
}

// fitToSpace completes the training with what depends on the coordinates.
func (r *plannedRun) fitToSpace(s space.Form) {
	m := &r.training.Model
	m.Features = s.Columns
	m.NearReference = s.HasReference
	m.WhitensSamples = s.Defers
	if !m.Metric.HasMatrix() {
		return
	}
	r.rank = r.rankFor(r.workspace.recipe.MostRank(len(r.Train)+s.Drifts, s.Rank))
	m.Rank = r.rank
	// Rows of zeros stay zeros, and let splits of nearly the same rank share a program.
	if s.Reduced && r.rank == s.Rank && !m.Penalty {
		m.Rank = m.Features
	}
}
