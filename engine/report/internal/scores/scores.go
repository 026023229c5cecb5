// Package scores draws and tabulates what the pages of a study and of an external test both show.
package scores

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/lvqgpu/lvqgpu/engine"
	"github.com/lvqgpu/lvqgpu/engine/metrics"
	"github.com/lvqgpu/lvqgpu/engine/report/internal/figure"
)

// Tests is the test results of a study or of one model.
type Tests struct {
	// Names and Short have an entry for each class. Positive is one of them, or -1.
	Names, Short []string
	Positive     int
	Majority     metrics.Majority
	Figures      Figures
	// ByClass has the figures that the Intervals are of, in their order.
	ByClass   [4][]metrics.Float
	Intervals metrics.ClassIntervals
	// Confusion and Calibration may be nil. So may UnknownAs, the Confusion's row for the classes that a model lacks.
	Confusion   metrics.Confusion
	UnknownAs   []int
	Calibration *metrics.Calibration
	// Samples says which were tested, and Whose ends a caption.
	Samples, Whose string
	// InFolder says that CSV files have what a table leaves out.
	InFolder bool
}

// Figures has the sensitivity and the specificity of the positive class, if there is one.
type Figures struct{ Accuracy, Balanced, Sensitivity, Specificity, AUC Estimate }

// Fact is report.Fact.
type Fact struct{ Name, Value string }

// Section is report.Section.
type Section struct {
	Title, Text, Command string
	Figures              []figure.Figure
	Tables               []Table
	References           []string
}

// Table is report.Table.
type Table struct {
	Title, Caption string
	Header         []string
	Rows           [][]string
}

// Named takes a value of study.Spec.SelectBy.
func (f Figures) Named(criterion string) Estimate {
	switch criterion {
	case "auc":
		return f.AUC
	case "balanced-accuracy":
		return f.Balanced
	}
	return f.Accuracy
}

// Words names a value of study.Spec.SelectBy.
func Words(criterion string) string {
	return strings.NewReplacer("-", " ", "auc", "AUC").Replace(criterion)
}

// chance gives what a figure would be without any use of the features, and how.
func (t Tests) chance(criterion string) (value float64, how string) {
	switch criterion {
	case "auc":
		return 0.5, "guessing"
	case "balanced-accuracy":
		return 1 / float64(len(t.Names)), "guessing"
	}
	return float64(t.Majority.MajorityShare), "always naming the largest class"
}

// Quote says which figure to quote, and how it compares with chance.
func (t Tests) Quote(criterion string) string {
	e := t.Figures.Named(criterion)
	if math.IsNaN(e.Value) {
		return ""
	}
	chance, how := t.chance(criterion)
	text := fmt.Sprintf("The figure to quote is the test %s: %s. Chance, by %s, gives %s",
		Words(criterion), e.Words(), how, e.format(chance))
	if e.Defined() && e.Low <= chance {
		return text + ", so this does not show that the model does any better."
	}
	return text + "."
}

// OfClass gives a class's sensitivity, specificity and predictive values.
func (t Tests) OfClass(class int) (figures [4]Estimate) {
	for k, in := range t.Intervals.Of(class) {
		figures[k] = Share(t.ByClass[k][class], in)
	}
	return figures
}

// restIn ends the words on a table that is cut short.
func (t Tests) restIn(file string) string {
	if t.InFolder {
		return "; " + file + " has all."
	}
	return "; the results in JSON have all."
}

// mostClassRows is how many classes, or pairs of them, a table lists.
const mostClassRows = 30

// ClassTables gives none where nothing was tested.
func (t Tests) ClassTables() []Table {
	totals := t.Confusion.Totals()
	var tested []int
	for class, total := range totals {
		if total.Samples > 0 {
			tested = append(tested, class)
		}
	}
	if tested == nil {
		return nil
	}
	table := Table{
		Title: "Classes", Header: []string{"Class", "Samples", "Sensitivity", "Specificity", "PPV", "NPV"},
		Caption: "Each class against the rest, on the " + t.Samples + ". The positive predictive value (PPV) is how " +
			"often a prediction of the class is right, and the negative one (NPV) how often that of another rightly " +
			"rules it out. Both hold only where the classes are as common as here.",
	}
	if t.InFolder {
		table.Header[1] = "Times tested"
	}
	if len(tested) > mostClassRows {
		table.Caption += fmt.Sprintf(" These are the %d of %d with the lowest sensitivity", mostClassRows, len(tested)) +
			t.restIn("classes.csv")
		slices.SortStableFunc(tested, func(a, b int) int { return cmp.Compare(t.ByClass[0][a], t.ByClass[0][b]) })
		tested = tested[:mostClassRows]
	}
	table.Caption += t.Whose
	for _, class := range tested {
		row := []string{t.Names[class], strconv.Itoa(totals[class].Samples)}
		for _, e := range t.OfClass(class) {
			row = append(row, e.String())
		}
		table.Rows = append(table.Rows, row)
	}
	return []Table{table}
}

// CalibrationFigures gives none without probabilities.
func (t Tests) CalibrationFigures() []figure.Figure {
	c := t.Calibration
	if c == nil {
		return nil
	}
	f := unitSquare("calibration", "Calibration", "Probability of the predicted class", "Share that was right")
	if c.Class >= 0 {
		f.X.Title, f.Y.Title = "Probability of "+t.Short[c.Class], "Share that was "+t.Short[c.Class]
	}
	f.Caption = "The " + t.Samples + ", in bins of the model's probability, with 95% intervals. Where a whisker " +
		"misses the diagonal, the probabilities can't be taken at their word. Numbers count the predictions." + t.Whose
	s := figure.Series{Kind: figure.Points, Style: figure.Nth(0), Size: 5}
	for _, b := range c.Bins {
		s.X, s.Y = append(s.X, b.Probability), append(s.Y, b.Observed)
		s.Low, s.High = append(s.Low, b.Interval.Low), append(s.High, b.Interval.High)
		s.Labels = append(s.Labels, fmt.Sprintf("%d from %.1f to %.1f", b.Count, b.From, b.To))
		f.Notes = append(f.Notes, figure.Note{X: b.Probability, Y: b.Interval.High + 0.005, Text: strconv.Itoa(b.Count)})
	}
	f.X.Range, f.Y.Range = []float64{-0.05, 1.05}, []float64{-0.02, 1.1}
	f.Series = append(f.Series, s)
	return []figure.Figure{f}
}

// VerdictTables gives none where there are no counts. The unit heads their column.
func VerdictTables(counts *engine.VerdictCounts, unusable int, unit, caption string) []Table {
	if counts == nil {
		return nil
	}
	t := Table{
		Title: "Verdicts", Header: []string{"Verdict", unit, "Share"},
		Caption: caption + " Of samples like those of the training, about 5% are atypical and hardly any unknown. " +
			"Many more point to another instrument, batch or kind of sample. " +
			"Each was scored by its likeliest class, whatever its verdict.",
	}
	all := float64(counts.OK + counts.Atypical + counts.Unknown + unusable)
	add := func(verdict string, count int) {
		t.Rows = append(t.Rows, []string{verdict, strconv.Itoa(count), figure.Percent(float64(count) / all)})
	}
	add("ok: like the training samples", counts.OK)
	add("atypical: less typical than 95% of them", counts.Atypical)
	add("unknown: far beyond all of them", counts.Unknown)
	if unusable > 0 {
		add("unusable: could not be processed or scored", unusable)
	}
	return []Table{t}
}
