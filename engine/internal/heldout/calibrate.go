package heldout

import (
	"cmp"
	"context"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"
	"gonum.org/v1/gonum/stat/distuv"

	"github.com/lvqgpu/lvqgpu/cpu"
	"github.com/lvqgpu/lvqgpu/engine/internal/schedule"
	"github.com/lvqgpu/lvqgpu/graph"
	"github.com/lvqgpu/lvqgpu/graph/program"
	"github.com/lvqgpu/lvqgpu/internal/dense"
)

// The steps of a calibration: enough to rank settings, and enough to keep.
const (
	Roughly = 10
	Exactly = 40
)

// Calibration holds graph.CalibrationOutputs by name, for distances in typical leads.
type Calibration map[string][]float64

// Arrays gives the calibration for a model with the given TypicalLead.
func (c Calibration) Arrays(lead float64) map[string]dense.Matrix {
	offsets := slices.Clone(c[graph.Offsets])
	floats.AddConst(-floats.Min(offsets), offsets) // so that no distance falls below 0
	floats.Scale(lead, offsets)
	return map[string]dense.Matrix{
		graph.Offsets:     dense.Of(offsets, 1),
		graph.Temperature: dense.Of([]float64{lead * c[graph.Temperature][0]}, 1),
		graph.Doubt:       dense.Of(c[graph.Doubt], 1),
	}
}

// Priors is how much each class of a run weighs.
type Priors struct {
	// Weights has that of one sample of each class.
	Weights []float64
	// Logs has the logarithm of each class's prior, up to a constant.
	Logs []float64
}

// Equal reports whether no class is likelier than another. A calibration then changes no class.
func (p Priors) Equal() bool { return floats.Min(p.Logs) == floats.Max(p.Logs) }

// Brier gives the score of answering with the priors alone.
func (p Priors) Brier() float64 {
	sum, squares := 0.0, 0.0
	for _, log := range p.Logs {
		sum += math.Exp(log)
		squares += math.Exp(2 * log)
	}
	return 1 - squares/(sum*sum)
}

// PriorsOf takes classes whose sizes differ no more than by chance to be equally likely. In cross-validation such a
// difference even points the wrong way: the class with a row less to learn from has one more to be tested on.
func PriorsOf(classes []string, r schedule.Run) (Priors, error) {
	counts := make([]int, len(classes))
	for _, row := range r.Train {
		counts[r.ClassOf[row]]++
	}
	if differByChance(counts) {
		for class, count := range counts {
			counts[class] = min(count, 1)
		}
	}
	weights, err := r.Config.ForCalibration().Weights(classes, counts)
	if err != nil {
		return Priors{}, err
	}
	p := Priors{weights, make([]float64, len(classes))}
	var first float64
	for class, count := range counts {
		const rounding = 1e-9
		share := weights[class] * float64(count)
		first = cmp.Or(first, share)
		if count > 0 && math.Abs(share/first-1) > rounding {
			p.Logs[class] = math.Log(share / first)
		}
	}
	return p, nil
}

// differByChance is Pearson's test, at the 1% level, of the classes that have samples being equally likely.
func differByChance(counts []int) bool {
	var observed []float64
	for _, count := range counts {
		if count > 0 {
			observed = append(observed, float64(count))
		}
	}
	expected := slices.Repeat([]float64{stat.Mean(observed, nil)}, len(observed))
	return distuv.ChiSquared{K: float64(max(len(observed)-1, 1))}.Survival(stat.ChiSquare(observed, expected)) > 0.01
}

// Weights gives each of the Rows its class's weight, or 0 if it has no answer. They sum to 1, or are all 0.
func (t *Trial) Weights(p Priors) []float64 {
	weights := make([]float64, t.distances.Cols)
	for i, row := range t.Rows {
		if t.answered[i] {
			weights[i] = p.Weights[t.ClassOf[row]]
		}
	}
	if sum := floats.Sum(weights); sum > 0 {
		floats.Scale(1/sum, weights)
	}
	return weights[:len(t.Rows)]
}

// Labelled gives a set of so many samples, whose first ones have the classes of the rows.
func Labelled(samples *program.Table, count int, rows, classOf []int) *program.Set {
	labels := program.NewTable(1, count, true)
	for i, row := range rows {
		labels.F64[i] = float64(classOf[row])
	}
	return &program.Set{Samples: count, Inputs: map[string]*program.Table{graph.Samples: samples, graph.Labels: labels}}
}

func (t *Trial) set() *program.Set { return Labelled(t.distances, t.distances.Cols, t.Rows, t.ClassOf) }

// Calibrate fits a calibration to each trial, as one batch.
func Calibrate(ctx context.Context, s *schedule.Scheduler, trials []*Trial, steps int) ([]Calibration, error) {
	calibrations := make([]Calibration, len(trials))
	if len(trials) == 0 {
		return nil, nil
	}
	var jobs []*program.Job
	for _, costed := range []bool{false, true} {
		var own []int
		job := &program.Job{
			Float64: true, Epochs: steps, Checkpoints: []int{steps},
			Load: func(run int) (map[string][]float64, error) { return trials[own[run]].inputs(s.Classes) },
			Finish: func(run int, result program.Result) error {
				for i, name := range graph.CalibrationOutputs {
					calibrations[own[run]][name] = result.Outputs[i]
				}
				return nil
			},
		}
		for i, t := range trials {
			if costed == (t.Config.CostMatrix != "") {
				calibrations[i] = Calibration{}
				own, job.Runs = append(own, i), append(job.Runs, program.Run{Set: t.set()})
			}
		}
		if own != nil {
			job.Program = graph.Calibration{Classes: len(s.Classes), Costed: costed}.Program()
			jobs = append(jobs, job)
		}
	}
	return calibrations, s.Run(ctx, jobs...)
}

func (t *Trial) inputs(classes []string) (map[string][]float64, error) {
	priors, err := PriorsOf(classes, t.Run)
	if err != nil {
		return nil, err
	}
	return map[string][]float64{
		graph.Weights:     t.Weights(priors)[:t.distances.Cols],
		graph.ClassPriors: priors.Logs,
		graph.OneSample:   {1 / float64(max(t.first(t.Reach), 1))},
	}, nil
}

// Losses gives, for each of the Rows, its Brier score under a calibration, and 1 if it is then classified rightly.
func (t *Trial) Losses(c Calibration) (brier, right []float64, err error) {
	set := t.set()
	evaluator, err := cpu.NewEvaluator(graph.Calibration{Classes: t.distances.Rows}.Losses(), c, set.Samples)
	if err != nil {
		return nil, nil, err
	}
	defer evaluator.Release()
	tables := evaluator.Tables(set)
	return tables[graph.TableBrier].F64[:len(t.Rows)], tables[graph.TableRight].F64[:len(t.Rows)], nil
}
