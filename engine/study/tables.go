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
	{"classes.csv", "cell,class,tested,sensitivity,specificity\n", (*table).classes},
	{"roc.csv", "cell,class,theta,fpr,", (*table).roc},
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

// outcomes goes through the cells, then nested selection, each with what the column "cell" calls it.
func (t *table) outcomes(do func(cell any, o *Outcome)) {
	for i := range t.Configs {
		do(i+1, &t.Configs[i].Outcome)
	}
	if t.Nested != nil {
		do("nested", &t.Nested.Outcome)
	}
}

func (t *table) summary() {
	var settings []string
	for _, setting := range engine.Settings() {
		if slices.ContainsFunc(t.Configs, func(c Cell) bool { return c.Params[setting.Name] != nil }) {
			settings = append(settings, setting.Name)
		}
	}
	t.Row("cell", sheet.Each(settings, func(name string) any { return name }), "runs", "failed", "score",
		sheet.Each(figureNames, sheet.WithSD),
		"pooled_accuracy", "pooled_balanced_accuracy", "pooled_sensitivity", "pooled_specificity", "pooled_auc",
		"positive", "majority_share")
	t.outcomes(func(cell any, o *Outcome) {
		var params map[string]any
		if number, ok := cell.(int); ok {
			params = t.Configs[number-1].Params
		}
		t.Row(cell, sheet.Each(settings, func(name string) any { return params[name] }), o.Runs, o.Failed, o.Score,
			sheet.Each(o.fields(), func(f *metrics.Spread) any { return *f }),
			o.Pooled.Accuracy, o.Pooled.BalancedAccuracy, o.Pooled.Sensitivity, o.Pooled.Specificity, o.Pooled.AUC,
			t.Data.PositiveName(), t.MajorityShare)
	})
}

func (t *table) runs() {
	t.Row("cell", "split", "chosen", sheet.Each(figureNames, func(name string) any { return name }), "failure",
		"positive")
	for cell, c := range t.Configs {
		for split, f := range c.PerSplit {
			var chosen any
			if t.Nested != nil {
				chosen = t.Nested.Choices[split] == cell
			}
			t.Row(cell+1, split+1, chosen, sheet.Each(f.fields(), func(v *metrics.Float) any { return *v }), f.Failure,
				t.Data.PositiveName())
		}
	}
}

func (t *table) differences() {
	t.Row("first", "second", "figure", "pairs", sheet.WithSD("difference"), "low", "high", "p", "wins", "ties", "losses")
	for _, p := range t.Pairs {
		t.Row(p.First+1, p.Second+1, t.SelectBy, p.Pairs, p.Mean, p.SD, p.Low, p.High, p.P, p.Wins, p.Ties, p.Losses)
	}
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
	t.Row("cell", "class", "tested", "sensitivity", "specificity")
	t.outcomes(func(cell any, o *Outcome) {
		for class, total := range o.Confusion.Totals() {
			t.Row(cell, t.Data.Classes[class], total.Samples, o.Sensitivities[class], o.Specificities[class])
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
	cell, scored, names := t.Best, t.scoredClasses(), t.Data.Classes
	if t.Nested != nil {
		cell = t.nestedCell()
	}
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
