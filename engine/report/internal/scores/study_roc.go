package scores

import (
	"fmt"

	"github.com/lvqgpu/lvqgpu/engine/metrics"
	"github.com/lvqgpu/lvqgpu/engine/report/internal/figure"
	"github.com/lvqgpu/lvqgpu/engine/study"
)

func (v *Study) rocFigures() []figure.Figure {
	const averaged = " Both rates are averaged over the splits at each bias θ."
	figures := v.tests().ROCFigures(v.Headline().ROC, averaged, !v.Splits.Pool)
	if figures == nil || len(v.compared) < 2 {
		return figures
	}
	return append(figures, v.rocOfSettings())
}

// rocOfSettings gives each leading setting a curve: that of the positive class, or the mean of the classes.
func (v *Study) rocOfSettings() figure.Figure {
	f := ROCFigure("roc-settings", "ROC of the leading settings")
	if v.Baselines != nil {
		f.Title = "ROC beside the baselines"
	}
	if v.Data.Positive == study.NoClass {
		f.Caption = "Test samples of each class against the rest, averaged likewise, and then over the classes."
		f.Y.Title += ", mean of the classes"
	} else {
		f.Caption = fmt.Sprintf("Test samples of %s against the rest, averaged likewise.", v.Data.PositiveName())
		f.Y.Title += " of " + v.classes[v.Data.Positive]
	}
	var names []string
	for _, row := range v.compared {
		names = append(names, row.name)
	}
	for n, name := range figure.Shorten(names, 48) {
		curves := v.compared[n].ROC
		points := curves[0].Points
		if v.Data.Positive == study.NoClass {
			points = meanROC(curves)
		}
		AddROC(&f, figure.Series{Name: name, Style: figure.Nth(n)}, points, false)
	}
	FitROCs(&f)
	return f
}

func meanROC(classes []study.ClassROC) []metrics.AveragePoint {
	curves := make([]metrics.Curve, len(classes))
	for i, class := range classes {
		for _, p := range class.Points {
			curves[i] = append(curves[i],
				metrics.Point{Theta: p.Theta, FPR: metrics.Float(p.FPR.Mean), TPR: metrics.Float(p.TPR.Mean)})
		}
	}
	return metrics.AverageROC(curves, len(classes[0].Points))
}
