package choose

import (
	"github.com/lvqgpu/lvqgpu/engine/internal/schedule"
	"github.com/lvqgpu/lvqgpu/engine/internal/screen"
	"github.com/lvqgpu/lvqgpu/engine/internal/settings"
	"github.com/lvqgpu/lvqgpu/engine/prep"
)

// A view is a way to look at the rows: a plan of preprocessing without its whitening. The plainest comes first.
var (
	ofAnyTable = plans("zscore", "none")
	// ofAmounts tames the long tails of concentrations and counts.
	ofAmounts = plans("asinh+zscore")
	// A logarithm of a spectrum would magnify an offset where the spectrum is low, so it is taken of the derivative.
	ofAnyCurve    = plans("zscore", "savgol+zscore")
	ofCurveShapes = plans("snv", "snv+savgol:11:2:1+zscore", "snv+savgol:11:2:1+asinh+zscore")
)

// ofMassSpectra gives the usual steps, which take away the drifts that other views must be made blind to. The last
// view is a reserve, for classes that differ only in what those steps remove.
func ofMassSpectra(points int) []prep.Plan {
	steps, reserve := screen.MassSpectrumSteps(points), "zscore"
	if points > prep.DefaultBins {
		reserve = "bin+" + reserve
	}
	views := plans(steps, steps+"+zscore", reserve)
	views[len(views)-1].Blind = true
	return views
}

func plans(texts ...string) (list []prep.Plan) {
	for _, text := range texts {
		plan, err := prep.Parse(text)
		if err != nil {
			panic(err)
		}
		list = append(list, plan)
	}
	return list
}

// takesMassSpectra reports whether a run's views are those of raw mass spectra. A flat row has no peaks to keep.
func takesMassSpectra(s *schedule.Scheduler, r schedule.Run) bool {
	return r.Config.Preprocess == settings.Auto && s.FlatRows == 0 && s.Summary.MassSpectra(s.Data(), r.Train)
}

// MostColumns bounds the features that a run's candidates have.
func MostColumns(s *schedule.Scheduler, r schedule.Run) int {
	_, features := s.Data().X.Dims()
	if features > prep.DefaultBins && takesMassSpectra(s, r) {
		return prep.DefaultBins
	}
	return features
}

// viewsOf lists those that suit a run's rows. Where the user has given a plan, they only complete it.
func viewsOf(s *schedule.Scheduler, r schedule.Run) (views []prep.Plan, err error) {
	curves := s.Summary.Curves(r.Train)
	switch {
	case r.Config.Preprocess != settings.Auto:
		given, err := prep.Parse(r.Config.Preprocess)
		if err != nil || given.Whiten {
			return []prep.Plan{given}, err
		}
		views = append(views, prep.Plan{Steps: given.Steps, ZScore: true})
		if !given.ZScore {
			views = append(views, given)
		}
	case takesMassSpectra(s, r):
		return ofMassSpectra(len(s.Data().Axis)), nil
	case curves:
		views = append(views, ofAnyCurve...)
		if s.FlatRows == 0 { // which have no shape
			views = append(views, ofCurveShapes...)
		}
	default:
		views = append(views, ofAnyTable...)
		if s.Summary.NotNegative(r.Train) {
			views = append(views, ofAmounts...)
		}
	}
	for i := range views {
		views[i].Blind = curves
	}
	return views, nil
}

// whitened gives a view with a whitening, unless the user has given it one.
func whitened(view prep.Plan, within bool, ridge float64) string {
	if !view.Whiten {
		view.Whiten, view.Within, view.Ridge = true, within, ridge
	}
	return view.String()
}
