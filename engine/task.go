package engine

import (
	"cmp"
	"encoding/binary"
	"fmt"
	"math"
	"slices"

	"github.com/lvqgpu/lvqgpu/engine/internal/space"
	"github.com/lvqgpu/lvqgpu/graph"
	"github.com/lvqgpu/lvqgpu/graph/program"
)

// task is a run on its way through a batch. Its Config is resolved.
type task struct {
	Run
	number int
	site   *site
	// counts and weights are by class: the training samples, and the weight of each.
	counts  []int
	weights []float64
	// training is complete once the site has its space. rank is then that of Ω, without padding.
	training graph.Training
	rank     int
	result   program.Result
}

// site is a space with the runs that train in it.
type site struct {
	*preparation
	recipe space.Recipe
	// rows are the dataset's rows in the table, of which the space is fitted to the first fitted.
	rows   []int
	fitted int
	// shared is set where the table holds all samples, and a split is a choice of weights.
	shared bool
	tasks  []*task

	features features
	space    *space.Space
}

type siteKey struct {
	*preparation
	recipe space.Recipe
	rows   string
}

func (t *Trainer) plan(runs []Run) ([]*task, error) {
	tasks, sites, resolved := make([]*task, len(runs)), map[siteKey]*site{}, map[Config]Config{}
	all := everyRow(len(t.ClassOf))
	for i, r := range runs {
		config, ok := resolved[r.Config]
		var err error
		if !ok {
			if config, err = r.Config.Resolve(); err != nil {
				return nil, err
			}
			resolved[r.Config] = config
		}
		if r.Config = config; r.Train == nil {
			r.Train = all
		}
		if r.ClassOf == nil {
			r.ClassOf = t.ClassOf
		}
		if err := t.checkRun(r); err != nil {
			return nil, fmt.Errorf("run %d: %w", i+1, err)
		}
		task := &task{Run: r, number: i, counts: countClasses(r.ClassOf, r.Train, len(t.Classes))}
		if task.weights, err = classWeights(config.ClassWeights, t.Classes, task.counts); err != nil {
			return nil, err
		}
		p, err := t.preparation(config.Preprocess)
		if err != nil {
			return nil, err
		}
		task.training = task.structure(p, t.options.Precision)
		s := task.newSite(p, all)
		key := siteKey{p, s.recipe, ""}
		if !s.shared {
			rows := binary.AppendUvarint(nil, uint64(s.fitted))
			for _, row := range s.rows {
				rows = binary.AppendUvarint(rows, uint64(row))
			}
			key.rows = string(rows)
		}
		task.site = cmp.Or(sites[key], s)
		sites[key], task.site.tasks, tasks[i] = task.site, append(task.site.tasks, task), task
	}
	return tasks, nil
}

func (t *Trainer) checkRun(r Run) error {
	outside := func(limit int) func(int) bool { return func(i int) bool { return i < 0 || i >= limit } }
	switch samples := len(t.ClassOf); {
	case len(r.ClassOf) != samples || slices.ContainsFunc(r.ClassOf, outside(len(t.Classes))):
		return fmt.Errorf("expected one of %d classes for each of %d samples", len(t.Classes), samples)
	case slices.ContainsFunc(r.Train, outside(samples)) || slices.ContainsFunc(r.Test, outside(samples)):
		return fmt.Errorf("expected rows from 0 to %d", samples-1)
	case !slices.ContainsFunc(r.Train, func(row int) bool { return r.ClassOf[row] != r.ClassOf[r.Train[0]] }):
		return fmt.Errorf("its %d training rows have fewer than two classes", len(r.Train))
	}
	return nil
}

// structure gives the training, but for what depends on the space.
func (t *task) structure(p *preparation, precision string) graph.Training {
	c := t.Config
	m := graph.Model{
		Cost: c.family().cost, Metric: c.family().metric, Distance: graph.Distance(c.Distance),
		Activation: graph.Activation(cmp.Or(c.Activation, "identity")), Order: c.Alpha + c.Gamma,
		Penalty: c.LogDet > 0, Anchored: c.Anchor > 0, LearnVariances: c.Variances == "learnt", Float64: precision == "float64",
	}
	normalised := len(p.Steps) > 0 && p.Steps[len(p.Steps)-1].Name == "tic"
	switch {
	case m.Distance == graph.Renyi && m.Order == 1:
		m.Distance, m.Order = graph.KL, 0
	case m.Distance == graph.KL && !normalised:
		m.Distance = graph.GeneralizedKL
	}
	// These have no form that float32 gets right on all data.
	if precision == "" && (m.Distance == graph.GeneralizedKL || m.Order > 3 || m.Order != 0 && min(m.Order, math.Abs(c.Alpha-1)) < 0.1) {
		m.Float64 = true
	}
	present := 0
	for class, count := range t.counts {
		for range c.Prototypes * min(count, 1) {
			if c.Matrices != "" {
				m.MatrixOf = append(m.MatrixOf, map[string]int{"prototype": len(m.Classes), "class": present}[c.Matrices])
			}
			m.Classes = append(m.Classes, class)
		}
		present += min(count, 1)
	}
	training := graph.Training{Model: m, Optimizer: graph.Optimizer(c.Optimizer), Batch: c.BatchSize}
	if c.BatchSize >= len(t.Train) && c.Optimizer == "sgd" {
		training.Batch = 0
	}
	training.Batch = min(training.Batch, len(t.Train))
	switch {
	case c.Optimizer != "sgd" || c.LR > 0:
	case m.Cost != graph.LVQ1:
		training.Optimizer = graph.ScaledSGD
	case c.BatchSize == 0:
		training.Optimizer = graph.Pocket
	}
	return training
}

func geometryOf(m graph.Model) space.Geometry {
	switch {
	case m.Distance == graph.GeneralizedKL:
		return space.Positive
	case m.Distance != graph.Euclidean:
		return space.Simplex
	case m.Metric == graph.Diagonal:
		return space.Aligned
	}
	return space.Rotatable
}

// newSite decides whether the run can share a table of all samples. It can if no result would depend
// on the other rows: nothing is fitted, and origin, scale and basis cancel out of plain descent.
func (t *task) newSite(p *preparation, all []int) *site {
	c, m := t.Config, t.training
	s := &site{preparation: p, recipe: space.Recipe{Geometry: geometryOf(m.Model), ZScore: p.ZScore, Whiten: p.Whiten, Float64: m.Float64}}
	if s.recipe.Geometry == space.Rotatable {
		s.recipe.Reduce = c.Reduce == "auto" && m.Optimizer != graph.Adam
		needsRank := m.Penalty || m.LearnVariances
		bound := min(len(t.Train)-1, p.Features)
		s.recipe.FindSpan = needsRank || c.OmegaInit == "auto" && t.rankFor(bound) == bound
	}
	plain := m.Optimizer == graph.SGD || m.Optimizer == graph.Pocket
	s.shared = len(p.perSplit) == 0 && !p.ZScore && !p.Whiten && !s.recipe.FindSpan &&
		(s.recipe.Geometry == space.Simplex || plain && s.recipe.Geometry != space.Positive)
	// Test rows cost as much as training rows in a shared table.
	if s.shared = s.shared && 3*len(t.Train) >= len(all); s.shared {
		s.rows, s.fitted, s.recipe.Rough = all, len(all), true
		return s
	}
	if s.rows, s.fitted = t.Train, len(t.Train); t.Curve {
		s.rows = slices.Concat(t.Train, t.Test)
	}
	return s
}

// rankFor gives the rows of Ω for data of the given rank. By default that is the full rank while a
// step stays cheap, and else few enough for time and memory to be linear in samples and features.
func (t *task) rankFor(dataRank int) int {
	if t.Config.Rank > 0 {
		return min(t.Config.Rank, dataRank)
	}
	matrices := t.training.Matrices()
	if matrices > 1 {
		return min(dataRank, max(512/matrices, 4), 32)
	}
	const affordable = 1 << 28 // multiplications in a product with Ω
	if len(t.Train)*dataRank*dataRank <= affordable {
		return dataRank
	}
	return min(dataRank, min(max(len(t.counts), 32), 128))
}

// complete fits the training to the site's space.
func (t *task) complete() {
	s := t.site.space
	m := &t.training.Model
	m.Features, m.Centred = s.Table.Cols, s.Reference != nil
	if m.Matrices() == 0 {
		return
	}
	t.rank = t.rankFor(min(s.Rank, len(t.Train)-1))
	// Rows of zeros stay zeros, and let splits of nearly the same rank share a program.
	if m.Rank = t.rank; s.Reduced() && t.rank == s.Rank && !m.Penalty {
		m.Rank = m.Features
	}
}

// epochs gives the steps that the program must take for the moves that were asked for.
func (t *task) epochs() int {
	if t.Config.Epochs > 0 && t.training.LooksAhead() {
		return t.Config.Epochs + 1
	}
	return max(t.Config.Epochs, 0)
}

// checkpoints lie closer early on, where curves are steep.
func (t *task) checkpoints() []int {
	epochs, points := max(t.Config.Epochs, 0), 1
	if t.Curve {
		points = 10
	}
	list := []int{0}
	for i := 1; i <= points && epochs > 0; i++ {
		list = append(list, (epochs*i*i+points*points-1)/(points*points)+t.epochs()-epochs)
	}
	return slices.Compact(list)
}

// size estimates, before there is a space, the table's columns and the rows of all parameters.
func (t *task) size() (cols, rows int) {
	cols = t.site.Features
	if t.site.recipe.Reduce {
		cols = min(cols, t.site.fitted)
	}
	return cols, len(t.training.Classes) + t.training.Matrices()*t.rankFor(min(cols, len(t.Train)))
}

func (t *task) operations() float64 {
	cols, rows := t.size()
	perEntry := 4.0 // a product forward, and one back
	if t.training.Batch > 0 {
		perEntry += 40 / float64(t.training.Batch) // each step goes over the parameters several times
	}
	return perEntry * float64(rows) * float64(cols+20) * float64(len(t.Train)) * float64(t.epochs())
}

// rate gives a parameter's learning rate in the table's units.
func (t *task) rate(parameter string) float64 {
	share := 1.0 // a mini-batch's gradient is a mean too, so an epoch has the more effect the more steps
	if t.training.Batch > 0 {
		share = float64(t.training.Batch) / float64(len(t.Train))
	}
	gain, lr := t.site.space.Gain, t.Config.LR
	switch {
	case t.training.Cost == graph.LVQ1:
		return cmp.Or(lr, 0.05*float64(len(t.training.Classes))*share)
	case t.training.Optimizer == graph.ScaledSGD:
		return 0.1 * share
	case t.training.Optimizer == graph.Adam:
		return cmp.Or(lr, 0.02*math.Sqrt(share))
	case t.training.Optimizer == graph.Waypoint:
		return cmp.Or(lr, 0.1)
	case parameter == graph.Prototypes:
		return lr * gain * gain
	}
	return lr
}

// distanceGain is the factor from a distance in the user's units to one in the table's.
func (t *task) distanceGain() float64 {
	gain := t.site.space.Gain
	if t.training.Distance == graph.Euclidean {
		return gain * gain
	}
	return gain
}
