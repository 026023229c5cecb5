package report

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"

	"gonum.org/v1/gonum/floats"

	"github.com/lvqgpu/lvqgpu/engine/report/internal/figure"
	"github.com/lvqgpu/lvqgpu/engine/study"
)

// mostInMatrix is the most classes whose confusion is drawn.
const mostInMatrix = 100

func (v *studyView) confusionFigures() []figure.Figure {
	const mostCounted = 24
	confusion, n := v.Headline().Confusion, len(v.Data.Classes)
	if confusion == nil || n > mostInMatrix {
		return nil
	}
	rows := make([]figure.Numbers, n)
	for i := range confusion {
		for _, count := range confusion.Row(i) {
			rows[i] = append(rows[i], float64(count))
		}
		floats.Scale(1/floats.Sum(rows[i]), rows[i])
	}
	f := figure.Figure{
		Name: "confusion", Title: "Confusion matrix", Width: figure.Narrow, Height: 200,
		Caption: "The test samples of all splits together. Colours give the share of each true class",
		X:       figure.Axis{Title: "Predicted class", Names: v.classes, Classes: v.Data.Classes},
		Y:       figure.Axis{Title: "True class", Names: v.classes, Classes: v.Data.Classes},
		Grid:    figure.NewGrid(figure.Steps(-0.5, n+1), figure.Steps(-0.5, n+1), rows, false, "Share of the true class"),
	}
	f.Grid.High = 1
	if n > 4 {
		f.Height = 220
	}
	if n > 7 {
		f.Width, f.Height = figure.Wide, min(200+11*float64(n), 520)
	}
	if n <= mostCounted {
		f.Caption += ", and numbers count the predictions"
		for i := range confusion {
			for j, count := range confusion.Row(i) {
				if count > 0 || n <= 4 {
					f.Notes = append(f.Notes, f.Grid.Note(i, j, strconv.Itoa(count)))
				}
			}
		}
	}
	f.Caption += "." + v.forHeadline()
	return []figure.Figure{f}
}

// mostClassRows is how many classes, or pairs of them, a table lists.
const mostClassRows = 30

func (v *studyView) classTables() []Table {
	h := v.Headline()
	totals := h.Confusion.Totals()
	var tested []int
	for class, total := range totals {
		if total.Samples > 0 {
			tested = append(tested, class)
		}
	}
	if tested == nil {
		return nil
	}
	t := Table{
		Title: "Classes", Header: []string{"Class", "Times tested", "Sensitivity", "Specificity"},
		Caption: "Each class against the rest, on the test samples of all splits together.",
	}
	if len(tested) > mostClassRows {
		t.Caption += fmt.Sprintf(" These are the %d of %d with the lowest sensitivity; classes.csv has all.",
			mostClassRows, len(tested))
		slices.SortStableFunc(tested, func(a, b int) int { return cmp.Compare(h.Sensitivities[a], h.Sensitivities[b]) })
		tested = tested[:mostClassRows]
	}
	t.Caption += v.forHeadline()
	for _, class := range tested {
		t.Rows = append(t.Rows, []string{
			v.Data.Classes[class], strconv.Itoa(totals[class].Samples),
			percent(h.Sensitivities[class]), percent(h.Specificities[class]),
		})
	}
	return []Table{t}
}

// confusedTables stands for a confusion matrix that is too large to draw.
func (v *studyView) confusedTables() []Table {
	type mistake struct{ class, predicted, count int }
	var mistakes []mistake
	confusion := v.Headline().Confusion
	for class := range confusion {
		for predicted, count := range confusion.Row(class) {
			if predicted != class && count > 0 {
				mistakes = append(mistakes, mistake{class, predicted, count})
			}
		}
	}
	if len(confusion) <= mostInMatrix || mistakes == nil {
		return nil
	}
	slices.SortStableFunc(mistakes, func(a, b mistake) int { return b.count - a.count })
	t := Table{
		Title: "Classes most often confused", Header: []string{"True class", "Predicted class", "Times"},
		Caption: fmt.Sprintf("The commonest of %d kinds of mistake; confusion.csv has all.", len(mistakes)) + v.forHeadline(),
	}
	for _, m := range mistakes[:min(len(mistakes), mostClassRows)] {
		t.Rows = append(t.Rows, []string{v.Data.Classes[m.class], v.Data.Classes[m.predicted], strconv.Itoa(m.count)})
	}
	return []Table{t}
}

func (v *studyView) wrongTables() []Table {
	const mostSamples = 20
	h := v.Headline()
	var wrong []int
	for i, count := range h.Wrong {
		if count > 0 {
			wrong = append(wrong, i)
		}
	}
	if wrong == nil {
		return nil
	}
	share := func(i int) float64 { return float64(h.Wrong[i]) / float64(h.Tested[i]) }
	slices.SortStableFunc(wrong, func(a, b int) int {
		return cmp.Or(cmp.Compare(share(b), share(a)), h.Wrong[b]-h.Wrong[a])
	})
	repeated := slices.Max(h.Tested) > 1
	t := Table{Title: "Samples that were wrong", Header: []string{"Sample", "Class"}}
	if h.TakenFor != nil {
		t.Header = append(t.Header, "Taken for")
	}
	if repeated {
		t.Title = "Samples most often wrong"
		t.Header = append(t.Header, "Times tested", "Times wrong", "Share wrong")
	}
	t.Caption = v.wrongCaption(wrong, mostSamples, repeated) + v.forHeadline()
	for _, i := range wrong[:min(len(wrong), mostSamples)] {
		row := []string{v.Data.SampleName(i), v.Data.Classes[v.Data.ClassOf[i]]}
		if h.TakenFor != nil {
			row = append(row, v.className(h.TakenFor[i]))
		}
		if repeated {
			row = append(row, strconv.Itoa(h.Tested[i]), strconv.Itoa(h.Wrong[i]), percent(share(i)))
		}
		t.Rows = append(t.Rows, row)
	}
	return []Table{t}
}

func (v *studyView) wrongCaption(wrong []int, listed int, repeated bool) string {
	h, always := v.Headline(), 0
	for _, i := range wrong {
		if h.Wrong[i] == h.Tested[i] {
			always++
		}
	}
	text := fmt.Sprintf("The study misclassified %d of the %d samples", len(wrong), v.Data.Samples)
	if repeated {
		text += fmt.Sprintf(" at least once, and %d every time. One that is always wrong may have a wrong label "+
			"or a bad measurement.", always)
	} else {
		text += ". None was tested twice, so they stand in the file's order; repeated splits would rank them."
	}
	if repeated && h.TakenFor != nil && len(v.Data.Classes) > 2 {
		text += " Of several wrong classes, the commonest is given."
	}
	if len(wrong) > listed {
		text += fmt.Sprintf(" These are the first %d of the %d; samples.csv has all.", listed, len(wrong))
	}
	return text
}

func (v *studyView) className(class study.Class) string {
	if class == study.NoClass {
		return undefined
	}
	return v.Data.Classes[class]
}
