package study

import (
	"cmp"
	"context"
	"math"
	"slices"
	"strings"

	"github.com/lvqgpu/lvqgpu/engine/metrics"
)

const (
	// mostDetailed is the number of leading cells that get a confusion matrix, curves and errors by sample.
	mostDetailed = 32
	// mostPaired is the largest grid in which all cells are compared with each other.
	mostPaired = 16
	rocPoints  = 100
)

// tally gathers a study's units, in their order.
type tally struct {
	*manifest
	runs    int
	seconds float64
	devices []string

	splits     []splitRecord
	relevances []moments
	final      *unit
	null       []metrics.Float
}

func (t *tally) count(u *unit) {
	if t.runs, t.seconds = t.runs+u.Runs, t.seconds+u.Seconds; u.Runs > 0 && !slices.Contains(t.devices, u.Device) {
		t.devices = append(t.devices, u.Device)
	}
}

func (t *tally) device() string { return strings.Join(slices.Sorted(slices.Values(t.devices)), "+") }

func (m *manifest) tally(ctx context.Context, j journal) (*tally, error) {
	t := &tally{manifest: m, relevances: make([]moments, len(m.Settings)+1)}
	for number := range m.units() {
		u, err := j.get(number)
		if err = cmp.Or(err, ctx.Err()); err != nil {
			return nil, err
		}
		switch t.count(u); {
		case number == m.finalUnit():
			t.final = u
		case number > m.finalUnit():
			t.null = append(t.null, u.Score)
		}
		t.splits = append(t.splits, u.Splits...)
		for slot, relevances := range u.Relevances {
			t.relevances[slot].add(relevances)
		}
	}
	return t, nil
}

// nestedSlot stands, in place of a cell, for each split's choice.
func (t *tally) nestedSlot() int { return len(t.Settings) }

func (t *tally) run(slot, split int) *runRecord {
	s := &t.splits[split]
	if slot == t.nestedSlot() {
		slot = s.Choice
	}
	return &s.Runs[slot]
}

func (t *tally) result(details bool) *Result {
	r := &Result{Design: t.Design, Invocation: Invocation{Command: t.Command, Device: t.device(), TrainSeconds: t.seconds, ResumedRuns: t.runs}}
	r.Model = t.final.Model
	names, scores := cellNames(t.Settings), make([]float64, len(t.Settings))
	for cell, c := range t.Settings {
		r.Configs = append(r.Configs, Cell{Name: names[cell], Params: c.Params(), Outcome: t.outcome(cell)})
		scores[cell] = float64(r.Configs[cell].Score)
	}
	r.Best = best(scores)
	ranking := r.Ranking()
	for _, cell := range ranking[:min(mostDetailed, len(ranking))] {
		t.addDetails(&r.Configs[cell].Outcome, cell, details)
	}
	for i, first := range ranking {
		for _, second := range ranking[i+1:] {
			difference := metrics.Compare(t.criteria(r.Configs[first]), t.criteria(r.Configs[second]), t.Splits.TestToTrain)
			r.Pairs = append(r.Pairs, Pair{first, second, difference})
		}
		if len(ranking) > mostPaired {
			break
		}
	}
	if t.InnerFolds > 0 {
		n := &Nested{Outcome: t.outcome(t.nestedSlot()), Chosen: t.final.Chosen}
		for _, s := range t.splits {
			n.Choices, n.InnerRuns, n.InnerFailed = append(n.Choices, s.Choice), n.InnerRuns+s.InnerRuns, n.InnerFailed+s.InnerFailed
		}
		t.addDetails(&n.Outcome, t.nestedSlot(), details)
		r.Nested = n
	}
	if t.Permutations > 0 {
		observed, reached := r.Headline().Score, 0
		for _, score := range t.null {
			if !(score < observed-tolerance) {
				reached++
			}
		}
		r.Permutation = &PermutationTest{Observed: observed, Null: t.null, P: metrics.Float(1+reached) / metrics.Float(1+len(t.null))}
	}
	return r
}

// Ranking lists the cells by falling Score, the Best first.
func (r *Result) Ranking() []int {
	ranking := []int{r.Best}
	for cell := range r.Configs {
		if cell != r.Best {
			ranking = append(ranking, cell)
		}
	}
	slices.SortStableFunc(ranking[1:], func(a, b int) int { return cmp.Compare(r.Configs[b].Score, r.Configs[a].Score) })
	return ranking
}

func (t *tally) criteria(c Cell) []float64 {
	values := make([]float64, len(c.PerSplit))
	for i, f := range c.PerSplit {
		values[i] = t.criterion(f.Figures)
	}
	return values
}

// trained calls each with the test rows and the record of every run that did not fail.
func (t *tally) trained(slot int, each func(test []int, r *runRecord)) {
	for i, s := range t.splits {
		if r := t.run(slot, i); r.Failure == "" {
			each(s.Test, r)
		}
	}
}

func (t *tally) outcome(slot int) Outcome {
	o := Outcome{Runs: len(t.splits), PerSplit: make([]SplitFigures, len(t.splits))}
	values := make([]float64, o.Runs)
	for i := range t.splits {
		f := t.run(slot, i).figures()
		if o.PerSplit[i], values[i] = f, t.score(f); f.Failure != "" {
			o.Failed, o.Failure = o.Failed+1, cmp.Or(o.Failure, f.Failure)
		}
	}
	o.Score = metrics.Float(metrics.SpreadOf(values).Mean)
	for k, spread := range o.fields() {
		for i := range o.PerSplit {
			values[i] = float64(*o.PerSplit[i].fields()[k])
		}
		*spread = metrics.SpreadOf(values)
	}
	c, positive := t.confusion(slot), t.Data.Positive
	o.Pooled = Pooled{
		Accuracy: metrics.Float(c.Accuracy()), BalancedAccuracy: metrics.Float(c.BalancedAccuracy()),
		Sensitivity: metrics.Float(c.Sensitivity(positive)), Specificity: metrics.Float(c.Specificity(positive)), AUC: metrics.Float(t.pooledAUC(slot)),
	}
	o.Relevances = t.relevances[slot].relevances()
	return o
}

func (t *tally) confusion(slot int) metrics.Confusion {
	c := metrics.NewConfusion(nil, nil, len(t.Data.Classes))
	t.trained(slot, func(test []int, r *runRecord) {
		for i, row := range test {
			c[t.Data.ClassOf[row]][r.Predicted[i]]++
		}
	})
	return c
}

// columnOf gives the test rows' classes as columns of runRecord.Scores, -1 where a class has none.
func (t *tally) columnOf(test []int) []int {
	columns, scored := pick(t.Data.ClassOf, test), t.scoredClasses()
	for i, class := range columns {
		columns[i] = slices.Index(scored, class)
	}
	return columns
}

func (t *tally) pooledAUC(slot int) float64 {
	width := len(t.scoredClasses())
	if !t.Splits.Pool || width < len(t.Data.Classes)-1 {
		return math.NaN()
	}
	var truth []int
	var scores []float64
	t.trained(slot, func(test []int, r *runRecord) {
		truth, scores = append(truth, t.columnOf(test)...), append(scores, r.Scores...)
	})
	return metrics.MacroAUC(truth, scores, width)
}

func (t *tally) addDetails(o *Outcome, slot int, all bool) {
	if o.Confusion = t.confusion(slot); !all || o.Failed == o.Runs {
		return
	}
	o.Tested, o.Wrong = make([]int, t.Data.Samples), make([]int, t.Data.Samples)
	t.trained(slot, func(test []int, r *runRecord) {
		for i, row := range test {
			if o.Tested[row]++; int(r.Predicted[i]) != t.Data.ClassOf[row] {
				o.Wrong[row]++
			}
		}
	})
	if o.ROC = t.roc(slot); slot != t.nestedSlot() {
		o.Curve = t.curve(slot)
	}
}

func (t *tally) roc(slot int) (all []ClassROC) {
	// A class that a split never saw scores -Inf, which ranks below all else but is no bias to draw.
	floor := math.Inf(1)
	t.trained(slot, func(_ []int, r *runRecord) {
		for _, score := range r.Scores {
			if !math.IsInf(score, 0) {
				floor = min(floor, math.Nextafter(score, math.Inf(-1)))
			}
		}
	})
	scored := t.scoredClasses()
	curves := make([][]metrics.Curve, len(scored))
	t.trained(slot, func(test []int, r *runRecord) {
		truth, scores := t.columnOf(test), make([]float64, len(r.Scores))
		for i, score := range r.Scores {
			scores[i] = max(score, floor)
		}
		for column := range scored {
			curves[column] = append(curves[column], metrics.ROC(truth, scores, len(scored), column))
		}
	})
	for column, class := range scored {
		all = append(all, ClassROC{class, metrics.AverageROC(curves[column], rocPoints)})
	}
	return all
}

func (t *tally) curve(cell int) (curve []CurvePoint) {
	var points [][curveWidth][]float64
	t.trained(cell, func(_ []int, r *runRecord) {
		for i, v := range r.Curve {
			if i/curveWidth == len(points) {
				points = append(points, [curveWidth][]float64{})
			}
			values := &points[i/curveWidth][i%curveWidth]
			*values = append(*values, v)
		}
	})
	for _, p := range points {
		curve = append(curve, CurvePoint{int(p[0][0]), metrics.SpreadOf(p[1]), metrics.SpreadOf(p[2]), metrics.SpreadOf(p[3])})
	}
	return curve
}
