package choose

import (
	"math"

	"github.com/lvqgpu/lvqgpu/engine/internal/schedule"
	"github.com/lvqgpu/lvqgpu/engine/internal/settings"
	"github.com/lvqgpu/lvqgpu/engine/prep"
)

// Without a second class nothing can be compared, so one class has one view. Of a curve that is its shape, in which
// scatter and baseline don't drown a foreign band.
var ofOneTable, ofOneCurve = plans("zscore")[0], plans("snv+savgol:11:2:1+zscore")[0]

// ForOneClass gives the model of a run that has one class: prototypes that stay at their start, and verdicts. It keeps
// the distance, the prototypes and the steps that the user has given. A whitening would hold the rows.
func ForOneClass(s *schedule.Scheduler, r schedule.Run) Choice {
	c, view := r.Config, ofOneTable
	switch {
	case c.Preprocess != settings.Auto:
		view, _ = prep.Parse(c.Preprocess) // as Resolve has
	case takesMassSpectra(s, r):
		view = ofMassSpectra(len(s.Data().Axis))[0]
	case s.Summary.Curves(r.Train) && s.FlatRows == 0:
		view = ofOneCurve
	}
	return Choice{
		Config: settings.Config{
			Model: "glvq", Distance: c.Distance, Alpha: c.Alpha, Gamma: c.Gamma, Epochs: settings.Zero, Init: c.Init,
			Prototypes: c.Prototypes, ClassPrototypes: c.ClassPrototypes, RowsPerPrototype: c.RowsPerPrototype,
			Preprocess: prep.Plan{Steps: view.Steps, ZScore: view.ZScore}.String(), Reduce: c.Reduce,
		},
		What: "an outline of the class, untrained", Why: "there is no other class to tell it from", Accuracy: math.NaN(),
	}
}
