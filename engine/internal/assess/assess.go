// Package assess compares one model's predictions with the labels of some samples.
package assess

import (
	"fmt"
	"slices"

	"github.com/lvqgpu/lvqgpu/engine/internal/interval"
	"github.com/lvqgpu/lvqgpu/engine/internal/predict"
	"github.com/lvqgpu/lvqgpu/engine/internal/source"
	"github.com/lvqgpu/lvqgpu/engine/metrics"
	"github.com/lvqgpu/lvqgpu/engine/split"
	"github.com/lvqgpu/lvqgpu/internal/dataset"
	"github.com/lvqgpu/lvqgpu/internal/memory"
	"github.com/lvqgpu/lvqgpu/internal/phrase"
	"github.com/lvqgpu/lvqgpu/internal/usage"
)

// CheckRoom refuses more samples than the AUC can hold the scores and the probabilities of.
func CheckRoom(samples, classes int) error {
	need := 2 * 8 * int64(samples) * int64(classes)
	if available := memory.Budget(0); need > available {
		return fmt.Errorf("the scores of %d samples for %d classes need %s of memory, and %s is available: "+
			"score fewer samples at a time", samples, classes, memory.Format(need), memory.Format(available))
	}
	return nil
}

// samples are those that could be processed.
type samples struct {
	// Names are the model's classes, of which there are Known, and then the other labels.
	Names []string
	Known int
	// Truth and GroupOf have an entry for each sample.
	Truth, GroupOf []int
	Groups         int
	// doubt is the reader's, about which column names the specimens.
	doubt error

	// rows has each sample's row in the data, or the first row of each of the specimens.
	data      *dataset.Dataset
	rows      []int
	specimens []predict.Specimen
}

// label takes some rows of a dataset or, unless those are nil, some of its specimens.
func label(whole *dataset.Dataset, specimens []predict.Specimen, usable []int, classes []string) (*samples, error) {
	s := &samples{Names: slices.Clone(classes), Known: len(classes), data: whole, rows: usable}
	if specimens != nil {
		if err := s.takeSpecimens(dataset.Pick(specimens, usable)); err != nil {
			return nil, err
		}
	}
	d := dataset.Subset(whole, s.rows)
	numbers := make(map[string]int, len(classes))
	for class, name := range classes {
		numbers[name] = class
	}
	for _, label := range d.Labels {
		if _, seen := numbers[label]; !seen {
			numbers[label] = len(s.Names)
			s.Names = append(s.Names, label)
		}
		s.Truth = append(s.Truth, numbers[label])
	}
	ties, err := split.TiesOf(d)
	if err != nil { // which need not stop an evaluation as it does a study
		ties.Groups, s.doubt = d.Groups, err
	}
	grouped, err := split.New(s.Truth, ties.Groups)
	if err != nil {
		return nil, err
	}
	s.GroupOf, s.Groups = grouped.GroupOf(), grouped.Groups()
	if s.GroupOf == nil {
		s.GroupOf = source.Every(s.Groups)
	}
	return s, nil
}

func (s *samples) takeSpecimens(specimens []predict.Specimen) error {
	s.specimens, s.rows = specimens, nil
	for _, specimen := range specimens {
		first := specimen.Rows[0]
		for _, row := range specimen.Rows {
			if label := s.data.Labels[row]; label != s.data.Labels[first] {
				return usage.Errorf("%s: the specimen %s has the labels %s and %s, so {per-group} can't score it",
					s.data.Place(row), phrase.Quote(specimen.Name), phrase.Quote(s.data.Labels[first]), phrase.Quote(label))
			}
		}
		s.rows = append(s.rows, first)
	}
	return nil
}

// mistakes takes each sample's class, which is negative if it was rejected.
func (s *samples) mistakes(predicted []int) (list []Mistake) {
	for i, class := range predicted {
		if class >= 0 && class != s.Truth[i] {
			list = append(list, Mistake{s.name(i), s.Names[s.Truth[i]], s.Names[class]})
		}
	}
	return list
}

func (s *samples) name(i int) string {
	switch row := s.rows[i]; {
	case s.specimens != nil && s.specimens[i].Name != "":
		return s.specimens[i].Name
	case s.data.IDs != nil && s.data.IDs[row] != "":
		return s.data.IDs[row]
	default:
		return dataset.OriginOf(s.data).Of(row)
	}
}

// decided is the samples that were given a class.
type decided struct {
	Confusion metrics.Confusion
	*interval.Tests
	Predicted []int
}

// decide takes each sample's class, which is negative if it was rejected.
func (s *samples) decide(predicted []int) decided {
	kept := slices.DeleteFunc(source.Every(len(predicted)), func(i int) bool { return predicted[i] < 0 })
	truth, predicted := dataset.Pick(s.Truth, kept), dataset.Pick(predicted, kept)
	return decided{
		metrics.NewConfusion(truth, predicted, len(s.Names)),
		interval.OfModel(truth, dataset.Pick(s.GroupOf, kept), len(s.Names)), predicted,
	}
}

// unknown counts the samples of each label that is no class of the model, and how many of them were given each class.
func (s *samples) unknown(all metrics.Confusion) (byLabel map[string]int, given []int) {
	byLabel = map[string]int{}
	for _, class := range s.Truth {
		if class >= s.Known {
			byLabel[s.Names[class]]++
		}
	}
	if len(byLabel) > 0 {
		given = make([]int, s.Known)
	}
	for _, row := range all[s.Known:] {
		for class, count := range row {
			given[class] += count
		}
	}
	return byLabel, given
}

func (s *samples) tests() *interval.Tests { return interval.OfModel(s.Truth, s.GroupOf, len(s.Names)) }

// roc gives the curves of those Scored classes that have samples on both sides.
func (s *samples) roc(scores []float64, positive int) (curves []metrics.ClassROC) {
	const mostCurves, mostPoints = 40, 400
	for _, class := range Scored(s.Known, positive, mostCurves) {
		if !slices.Contains(s.Truth, class) || slices.Min(s.Truth) == slices.Max(s.Truth) {
			continue
		}
		if curve := metrics.ROC(s.Truth, scores, s.Known, class); curve != nil {
			points := metrics.AverageROC([]metrics.Curve{curve}, mostPoints)
			curves = append(curves, metrics.ClassROC{Class: class, Points: points})
		}
	}
	return curves
}

// Scored lists the classes that get a ROC: the positive one first, unless that is -1, and all others unless they are
// more than the most, or the mirror image of that.
func Scored(classes, positive, most int) (scored []int) {
	if positive >= 0 {
		scored = append(scored, positive)
	}
	if classes > most || classes == 2 && scored != nil {
		return scored
	}
	for class := range classes {
		if class != positive {
			scored = append(scored, class)
		}
	}
	return scored
}
