package scores

import (
	"fmt"
	"slices"
	"strconv"

	"gonum.org/v1/gonum/floats"

	"github.com/lvqgpu/lvqgpu/engine/report/internal/figure"
)

// mostInMatrix is the most classes whose confusion is drawn.
const mostInMatrix = 100

// ConfusionFigures gives none of very many classes.
func (t Tests) ConfusionFigures() []figure.Figure {
	const mostCounted = 24
	n := len(t.Names)
	if t.Confusion == nil || n > mostInMatrix {
		return nil
	}
	predicted := figure.Axis{Title: "Predicted class", Names: t.Short, Classes: t.Names}
	truth := figure.Axis{Title: "True class", Names: t.Short, Classes: t.Names}
	counts := make([][]int, n)
	for i := range counts {
		for _, count := range t.Confusion.Row(i) {
			counts[i] = append(counts[i], count)
		}
	}
	if t.UnknownAs != nil {
		counts = append(counts, t.UnknownAs)
		truth.Names, truth.Classes = slices.Concat(t.Short, []string{"(others)"}), slices.Concat(t.Names, []string{""})
	}
	rows := make([]figure.Numbers, len(counts))
	for i := range counts {
		for _, count := range counts[i] {
			rows[i] = append(rows[i], float64(count))
		}
		floats.Scale(1/floats.Sum(rows[i]), rows[i])
	}
	f := figure.Figure{
		Name: "confusion", Title: "Confusion matrix", Width: figure.Narrow, Height: 200, X: predicted, Y: truth,
		Caption: "The " + t.Samples + ". Colours give the share of each true class",
	}
	x, y := figure.Steps(-0.5, n+1), figure.Steps(-0.5, len(rows)+1)
	f.Grid = figure.NewGrid(x, y, rows, false, "Share of the true class")
	f.Grid.High = 1
	if n > 4 {
		f.Height = 220
	}
	if n > 7 {
		f.Width, f.Height = figure.Wide, min(200+11*float64(n), 520)
	}
	if n <= mostCounted {
		f.Caption += ", and numbers count the predictions"
		for i := range counts {
			for j, count := range counts[i] {
				if count > 0 || n <= 4 {
					f.Notes = append(f.Notes, f.Grid.Note(i, j, strconv.Itoa(count)))
				}
			}
		}
	}
	f.Caption += "." + t.Whose
	return []figure.Figure{f}
}

// ConfusedTables stands for a confusion matrix that is too large to draw.
func (t Tests) ConfusedTables() []Table {
	type mistake struct{ class, predicted, count int }
	var mistakes []mistake
	for class := range t.Confusion {
		for predicted, count := range t.Confusion.Row(class) {
			if predicted != class && count > 0 {
				mistakes = append(mistakes, mistake{class, predicted, count})
			}
		}
	}
	if len(t.Confusion) <= mostInMatrix || mistakes == nil {
		return nil
	}
	slices.SortStableFunc(mistakes, func(a, b mistake) int { return b.count - a.count })
	table := Table{
		Title: "Classes most often confused", Header: []string{"True class", "Predicted class", "Times"},
		Caption: fmt.Sprintf("The commonest of %d kinds of mistake", len(mistakes)) + t.restIn("confusion.csv") + t.Whose,
	}
	for _, m := range mistakes[:min(len(mistakes), mostClassRows)] {
		table.Rows = append(table.Rows, []string{t.Names[m.class], t.Names[m.predicted], strconv.Itoa(m.count)})
	}
	return []Table{table}
}
