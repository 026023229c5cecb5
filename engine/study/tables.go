package study

import (
	"encoding/csv"
	"fmt"
	"io"
	"math"
	"path/filepath"
	"slices"
	"strconv"

	"github.com/lvqgpu/lvqgpu/engine"
	"github.com/lvqgpu/lvqgpu/engine/metrics"
	"github.com/lvqgpu/lvqgpu/internal/output"
	"github.com/lvqgpu/lvqgpu/internal/phrase"
)

// tables are the CSV files of a folder. Cells, splits and samples are numbered from 1 in them.
var tables = []struct {
	name  string
	write func(*sheet)
}{
	{"summary.csv", (*sheet).summary}, {"runs.csv", (*sheet).runs}, {"differences.csv", (*sheet).differences},
	{"confusion.csv", (*sheet).confusion}, {"roc.csv", (*sheet).roc}, {"curves.csv", (*sheet).curves},
	{"relevances.csv", (*sheet).relevances}, {"samples.csv", (*sheet).samples}, {"predictions.csv", (*sheet).predictions},
	{"permutations.csv", (*sheet).permutations},
}

// sheet writes one table.
type sheet struct {
	*Result
	tally  *tally
	csv    *csv.Writer
	fields []string
}

func writeTables(dir string, r *Result, t *tally) error {
	for _, table := range tables {
		err := output.Write(filepath.Join(dir, table.name), func(w io.Writer) error {
			s := &sheet{Result: r, tally: t, csv: csv.NewWriter(w)}
			table.write(s)
			s.csv.Flush()
			return s.csv.Error()
		})
		if err != nil {
			return err
		}
	}
	return nil
}

// row writes values. An undefined one is empty, a spread takes two fields, and a list one an entry.
func (s *sheet) row(values ...any) {
	s.fields = s.fields[:0]
	s.add(values...)
	_ = s.csv.Write(s.fields) // the writer keeps its error
}

func (s *sheet) add(values ...any) {
	for _, value := range values {
		switch v := value.(type) {
		case nil:
			s.fields = append(s.fields, "")
		case string:
			s.fields = append(s.fields, phrase.Cell(v))
		case float64:
			if math.IsNaN(v) {
				s.add(nil)
			} else {
				s.fields = append(s.fields, strconv.FormatFloat(v, 'g', -1, 64))
			}
		case metrics.Float:
			s.add(float64(v))
		case metrics.Spread:
			s.add(v.Mean, v.SD)
		case []any:
			s.add(v...)
		default:
			s.fields = append(s.fields, fmt.Sprint(v))
		}
	}
}

func each[T any](list []T, value func(T) any) []any {
	values := make([]any, len(list))
	for i, entry := range list {
		values[i] = value(entry)
	}
	return values
}

func withSD(name string) any { return []any{name, name + "_sd"} }

// outcomes goes through the cells, then nested selection, each with what the column "cell" calls it.
func (s *sheet) outcomes(do func(cell any, o *Outcome)) {
	for i := range s.Configs {
		do(i+1, &s.Configs[i].Outcome)
	}
	if s.Nested != nil {
		do("nested", &s.Nested.Outcome)
	}
}

func (s *sheet) summary() {
	settings := slices.DeleteFunc(engine.Settings(), func(setting engine.Setting) bool {
		return !slices.ContainsFunc(s.Settings, func(c engine.Config) bool { return setting.Get(c) != nil })
	})
	s.row("cell", each(settings, func(setting engine.Setting) any { return setting.Name }), "runs", "failed", "score", each(figureNames, withSD),
		"pooled_accuracy", "pooled_balanced_accuracy", "pooled_sensitivity", "pooled_specificity", "pooled_auc")
	s.outcomes(func(cell any, o *Outcome) {
		values := make([]any, len(settings))
		if number, ok := cell.(int); ok {
			values = each(settings, func(setting engine.Setting) any { return setting.Get(s.Settings[number-1]) })
		}
		s.row(cell, values, o.Runs, o.Failed, o.Score, each(o.fields(), func(f *metrics.Spread) any { return *f }),
			o.Pooled.Accuracy, o.Pooled.BalancedAccuracy, o.Pooled.Sensitivity, o.Pooled.Specificity, o.Pooled.AUC)
	})
}

func (s *sheet) runs() {
	s.row("cell", "split", "chosen", each(figureNames, func(name string) any { return name }), "failure")
	for cell, c := range s.Configs {
		for split, f := range c.PerSplit {
			var chosen any
			if s.Nested != nil {
				chosen = s.Nested.Choices[split] == cell
			}
			s.row(cell+1, split+1, chosen, each(f.fields(), func(v *metrics.Float) any { return *v }), f.Failure)
		}
	}
}

func (s *sheet) differences() {
	s.row("first", "second", "figure", "pairs", withSD("difference"), "low", "high", "p", "wins", "ties", "losses")
	for _, p := range s.Pairs {
		s.row(p.First+1, p.Second+1, s.SelectBy, p.Pairs, p.Mean, p.SD, p.Low, p.High, p.P, p.Wins, p.Ties, p.Losses)
	}
}

func (s *sheet) confusion() {
	s.row("cell", "class", "prediction", "count")
	s.outcomes(func(cell any, o *Outcome) {
		for class, counts := range o.Confusion {
			for predicted, count := range counts {
				s.row(cell, s.Data.Classes[class], s.Data.Classes[predicted], count)
			}
		}
	})
}

func (s *sheet) roc() {
	s.row("cell", "class", "theta", withSD("fpr"), withSD("tpr"))
	s.outcomes(func(cell any, o *Outcome) {
		for _, curve := range o.ROC {
			for _, p := range curve.Points {
				s.row(cell, s.Data.Classes[curve.Class], p.Theta, p.FPR, p.TPR)
			}
		}
	})
}

func (s *sheet) curves() {
	s.row("cell", "epoch", withSD("cost"), withSD("train_error"), withSD("test_error"))
	s.outcomes(func(cell any, o *Outcome) {
		for _, p := range o.Curve {
			s.row(cell, p.Epoch, p.Cost, p.TrainError, p.TestError)
		}
	})
}

func (s *sheet) relevances() {
	s.row("cell", "feature", withSD("relevance"))
	s.outcomes(func(cell any, o *Outcome) {
		for j, r := 0, o.Relevances; r != nil && j < len(r.Mean); j++ {
			var sd any
			if r.SD != nil {
				sd = r.SD[j]
			}
			s.row(cell, s.Columns[r.Columns].Name(j), r.Mean[j], sd)
		}
	})
}

func (s *sheet) samples() {
	s.row("cell", "sample", "id", "class", "tested", "wrong", "error_rate")
	s.outcomes(func(cell any, o *Outcome) {
		for i, tested := range o.Tested {
			s.row(cell, i+1, s.Data.SampleName(i), s.Data.Classes[s.Data.ClassOf[i]], tested, o.Wrong[i], float64(o.Wrong[i])/float64(tested))
		}
	})
}

// predictions are those of the headline.
func (s *sheet) predictions() {
	slot, scored, names := s.Best, s.scoredClasses(), s.Data.Classes
	if s.Nested != nil {
		slot = s.tally.nestedSlot()
	}
	s.row("split", "sample", "id", "class", "prediction", each(scored, func(class int) any { return "score_" + names[class] }))
	for split, record := range s.tally.splits {
		r := s.tally.run(slot, split)
		for i, predicted := range r.Predicted {
			row, scores := record.Test[i], r.Scores[i*len(scored):(i+1)*len(scored)]
			s.row(split+1, row+1, s.Data.SampleName(row), names[s.Data.ClassOf[row]], names[predicted], each(scores, func(v float64) any { return v }))
		}
	}
}

func (s *sheet) permutations() {
	s.row("permutation", "score")
	for i, score := range s.tally.null {
		s.row(i+1, score)
	}
}
