package report

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"

	"gonum.org/v1/gonum/floats"

	"github.com/lvqgpu/lvqgpu/engine/report/internal/figure"
)

func (v *studyView) confusionFigures() []figure.Figure {
	const mostCounted = 24
	confusion, n := v.Headline().Confusion, len(v.Data.Classes)
	if confusion == nil {
		return nil
	}
	rows := make([]figure.Numbers, n)
	for i, counts := range confusion {
		for _, count := range counts {
			rows[i] = append(rows[i], float64(count))
		}
		floats.Scale(1/floats.Sum(rows[i]), rows[i])
	}
	names := short(v.Data.Classes...)
	f := figure.Figure{
		Name: "confusion", Title: "Confusion matrix", Width: figure.Narrow, Height: 200,
		Caption: "The test samples of all splits together. Colours give the share of each true class",
		X:       figure.Axis{Title: "Predicted class", Names: names}, Y: figure.Axis{Title: "True class", Names: names},
		Grid: figure.NewGrid(figure.Steps(-0.5, n+1), figure.Steps(-0.5, n+1), rows, false, "Share of the true class"),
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
		for i, counts := range confusion {
			for j, count := range counts {
				if count > 0 || n <= 4 {
					f.Notes = append(f.Notes, f.Grid.Note(i, j, strconv.Itoa(count)))
				}
			}
		}
	}
	f.Caption += "." + v.forHeadline()
	return []figure.Figure{f}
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
	t := Table{
		Title: "Samples most often wrong", Header: []string{"Sample", "Class", "Times tested", "Times wrong", "Share wrong"},
		Caption: fmt.Sprintf("%d of the %d samples were wrong at least once. ", len(wrong), v.Data.Samples),
	}
	if slices.Max(h.Tested) > 1 {
		t.Caption += "One that is always wrong may have a wrong label or a bad measurement."
	} else {
		t.Caption += "None was tested twice, so they stand in the file's order; repeated splits would rank them."
	}
	t.Caption += v.forHeadline()
	for _, i := range wrong[:min(len(wrong), mostSamples)] {
		t.Rows = append(t.Rows, []string{
			v.Data.SampleName(i), v.Data.Classes[v.Data.ClassOf[i]],
			strconv.Itoa(h.Tested[i]), strconv.Itoa(h.Wrong[i]), percent(share(i)),
		})
	}
	return []Table{t}
}
