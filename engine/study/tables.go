package study

import (
	"path/filepath"
	"slices"

	"github.com/lvqgpu/lvqgpu/engine"
	"github.com/lvqgpu/lvqgpu/engine/metrics"
	"github.com/lvqgpu/lvqgpu/engine/study/internal/sheet"
)

// tables are the CSV files of a folder. Cells, splits and samples are numbered from 1 in them.
var tables = []struct {
	name string
	// start is a regular expression that the file has started with in every version.
	start string
	write func(*table)
}{
	{"summary.csv", "cell,.*,runs,failed,score,", (*table).summary},
	{"runs.csv", "cell,split,chosen,cost,", (*table).runs},
	{"differences.csv", "first,second,figure,pairs,", (*table).differences},
	{"confusion.csv", "cell,class,prediction,count\n", (*table).confusion},
	{"classes.csv", "cell,class,tested,sensitivity,specificity", (*table).classes},
	{"roc.csv", "cell,class,theta,fpr,", (*table).roc},
	{"calibration.csv", "cell,class,from,to,", (*table).calibration},
	{"curves.csv", "cell,epoch,cost,cost_sd,", (*table).curves},
	{"relevances.csv", "cell,feature,relevance,relevance_sd\n", (*table).relevances},
	{"samples.csv", "cell,sample,id,class,tested,", (*table).samples},
	{"predictions.csv", "split,sample,id,class,prediction", (*table).predictions},
	{"permutations.csv", "permutation,score\n", (*table).permutations},
}

// table writes one of the tables.
type table struct {
	*sheet.Sheet
	*Result
	tally *tally
}

func writeTables(dir string, r *Result, t *tally) error {
	for _, file := range tables {
		err := sheet.Write(filepath.Join(dir, file.name), func(s *sheet.Sheet) { file.write(&table{s, r, t}) })
		if err != nil {
			return err
		}
	}
	return nil
}

// outcomes goes through all outcomes, each with what the column "cell" calls it.
func (t *table) outcomes(do func(cell any, o *Outcome)) {
	t.Result.outcomes(func(cell int, o *Outcome) { do(t.label(cell), o) })
}

func (t *table) label(cell int) any {
	switch {
	case cell == t.nestedCell():
		return "nested"
	case cell >= t.cells():
		return t.BaselineNames[cell-t.cells()]
	}
	return cell + 1
}

func (t *table) summary() {
	var settings []string
	for _, setting := range engine.Settings() {
		if slices.ContainsFunc(t.Configs, func(c Cell) bool { return c.Params[setting.Name] != nil }) {
			settings = append(settings, setting.Name)
		}
	}
	testFigures := []string{"test_accuracy", "test_balanced_accuracy", "test_sensitivity", "test_specificity", "test_auc"}
	pooledFigures := []string{
		"pooled_accuracy", "pooled_balanced_accuracy", "pooled_sensitivity", "pooled_specificity", "pooled_auc",
	}
	t.Row("cell", sheet.Each(settings, func(name string) any { return name }), "runs", "failed", "score",
		sheet.Each(figureNames, sheet.WithSD),
		sheet.Each(pooledFigures, func(name string) any { return name }), "positive", "majority_share",
		sheet.Each(testFigures, sheet.Ends), sheet.Each(pooledFigures, sheet.Ends))
	t.outcomes(func(cell any, o *Outcome) {
		pooled := o.Pooled.Intervals
		var params map[string]any
		if number, ok := cell.(int); ok {
			params = t.Configs[number-1].Params
		}
		t.Row(cell, sheet.Each(settings, func(name string) any { return params[name] }), o.Runs, o.Failed, o.Score,
			sheet.Each(o.fields(), func(f *metrics.Spread) any { return *f }),
			o.Pooled.Accuracy, o.Pooled.BalancedAccuracy, o.Pooled.Sensitivity, o.Pooled.Specificity, o.Pooled.AUC,
			t.Data.PositiveName(), t.MajorityShare,
			o.TestAccuracy.Interval, o.BalancedAccuracy.Interval, o.Sensitivity.Interval, o.Specificity.Interval,
			o.TestAUC.Interval, pooled.Accuracy, pooled.BalancedAccuracy, pooled.Sensitivity, pooled.Specificity, pooled.AUC)
	})
}

func (t *table) runs() {
	t.Row("cell", "split", "chosen", sheet.Each(figureNames, func(name string) any { return name }), "failure",
		"positive")
	t.Result.outcomes(func(cell int, o *Outcome) {
		if cell == t.nestedCell() { // its runs are those that are chosen
			return
		}
		for split, f := range o.PerSplit {
			var chosen any
			if t.Nested != nil {
				chosen = t.Nested.Choices[split] == cell
			}
			t.Row(t.label(cell), split+1, chosen, sheet.Each(f.fields(), func(v *metrics.Float) any { return *v }),
				f.Failure, t.Data.PositiveName())
		}
	})
}

func (t *table) differences() {
	t.Row("first", "second", "figure", "pairs", sheet.WithSD("difference"), "low", "high", "p", "wins", "ties", "losses")
	row := func(first, second int, d metrics.Difference) {
		t.Row(t.label(first), t.label(second), t.SelectBy, d.Pairs, d.Mean, d.SD, d.Low, d.High, d.P,
			d.Wins, d.Ties, d.Losses)
	}
	for _, p := range t.Pairs {
		row(p.First, p.Second, p.Difference)
	}
	for i, b := range t.Baselines {
		row(t.headlineCell(), t.cells()+i, b.Difference)
	}
}

func (t *table) headlineCell() int {
	if t.Nested != nil {
		return t.nestedCell()
	}
	return t.Best
}

func (t *table) confusion() {
	t.Row("cell", "class", "prediction", "count")
	t.outcomes(func(cell any, o *Outcome) {
		for class := range o.Confusion {
			for predicted, count := range o.Confusion.Row(class) {
				t.Row(cell, t.Data.Classes[class], t.Data.Classes[predicted], count)
			}
		}
	})
}

func (t *table) classes() {
	t.Row("cell", "class", "tested", "sensitivity", "specificity", "ppv", "npv",
		sheet.Each([]string{"sensitivity", "specificity", "ppv", "npv"}, sheet.Ends))
	t.outcomes(func(cell any, o *Outcome) {
		for class, total := range o.Confusion.Totals() {
			in := o.ClassIntervals.Of(class)
			t.Row(cell, t.Data.Classes[class], total.Samples, o.Sensitivities[class], o.Specificities[class],
				o.PPVs[class], o.NPVs[class], in[0], in[1], in[2], in[3])
		}
	})
}

func (t *table) calibration() {
	t.Row("cell", "class", "from", "to", "count", "probability", "observed", sheet.Ends("observed"))
	t.outcomes(func(cell any, o *Outcome) {
		if c := o.Calibration; c != nil {
			for _, b := range c.Bins {
				t.Row(cell, t.Data.name(Class(c.Class)), b.From, b.To, b.Count, b.Probability, b.Observed, b.Interval)
			}
		}
	})
}

func (t *table) roc() {
	t.Row("cell", "class", "theta", sheet.WithSD("fpr"), sheet.WithSD("tpr"))
	t.outcomes(func(cell any, o *Outcome) {
		for _, curve := range o.ROC {
			for _, p := range curve.Points {
				t.Row(cell, t.Data.Classes[curve.Class], p.Theta, p.FPR, p.TPR)
			}
		}
	})
}

func (t *table) curves() {
	t.Row("cell", "epoch", sheet.WithSD("cost"), sheet.WithSD("train_error"), sheet.WithSD("test_error"))
	t.outcomes(func(cell any, o *Outcome) {
		for _, p := range o.Curve {
			t.Row(cell, p.Epoch, p.Cost, p.TrainError, p.TestError)
		}
	})
}

func (t *table) relevances() {
	t.Row("cell", "feature", sheet.WithSD("relevance"))
	t.outcomes(func(cell any, o *Outcome) {
		r := o.Relevances
		if r == nil {
			return
		}
		for j, mean := range r.Mean {
			var sd any
			if r.SD != nil {
				sd = r.SD[j]
			}
			t.Row(cell, t.Columns[r.Columns].Name(j), mean, sd)
		}
	})
}

func (t *table) samples() {
	t.Row("cell", "sample", "id", "class", "tested", "wrong", "error_rate")
	t.outcomes(func(cell any, o *Outcome) {
		for i, tested := range o.Tested {
			class := t.Data.Classes[t.Data.ClassOf[i]]
			t.Row(cell, i+1, t.Data.SampleName(i), class, tested, o.Wrong[i], float64(o.Wrong[i])/float64(tested))
		}
	})
}

// predictions are those of the headline.
func (t *table) predictions() {
	cell, scored, names := t.headlineCell(), t.scoredClasses(), t.Data.Classes
	t.Row("split", "sample", "id", "class", "prediction",
		sheet.Each(scored, func(class int) any { return "score_" + names[class] }))
	for split, r := range t.runsOfCell(cell, t.tally.splits) {
		for i, predicted := range r.Predicted {
			row := t.tally.splits[split].Test[i]
			scores := sheet.Each(r.Scores[i*len(scored):][:len(scored)], func(v float64) any { return v })
			t.Row(split+1, row+1, t.Data.SampleName(row), names[t.Data.ClassOf[row]], names[predicted], scores)
		}
	}
}

func (t *table) permutations() {
	t.Row("permutation", "score")
	for i, score := range t.tally.null {
		t.Row(i+1, score)
	}
}
