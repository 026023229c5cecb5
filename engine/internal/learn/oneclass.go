package learn

import (
	"fmt"

	"github.com/lvqgpu/lvqgpu/engine/internal/choose"
	"github.com/lvqgpu/lvqgpu/engine/internal/settings"
	"github.com/lvqgpu/lvqgpu/internal/phrase"
	"github.com/lvqgpu/lvqgpu/internal/usage"
)

// fewestOfOneClass is the specimens that a model of one class needs, for the limits of its verdicts.
const fewestOfOneClass = 5

func (l *Learner) hasOneClass() bool { return len(l.Classes) == 1 }

// outlineOneClass gives each run the settings of a model whose answer is its verdict.
func (l *Learner) outlineOneClass(runs []*plannedRun) (err error) {
	class := phrase.Quote(l.Classes[0])
	for _, r := range runs {
		if specimens := l.specimens(r.Train); specimens < fewestOfOneClass {
			return fmt.Errorf("there is only one class, %s, with %s of %s: training needs two classes, or %d specimens of one",
				class, phrase.Count(len(r.Train), "sample"), phrase.Count(specimens, "specimen"), fewestOfOneClass)
		}
		if r.Config.Calibrate == settings.Off {
			return usage.Mistakef("{calibrate} off leaves a model of one class without the verdicts that are its answer")
		}
		r.choice, r.OnlyClasses = new(choose.ForOneClass(l.Scheduler, r.Run.Run)), false
		if r.Config, err = r.choice.Config.Resolve(); err != nil {
			return err
		}
	}
	l.tell(usage.Textf("every sample has the class %s, so the model's answer is its verdict: ok accepts a sample, and "+
		"atypical or unknown refuses it", class))
	return nil
}
