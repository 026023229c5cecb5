package scores

import (
	"fmt"
	"slices"
	"strings"

	"github.com/lvqgpu/lvqgpu/engine"
	"github.com/lvqgpu/lvqgpu/engine/report/internal/figure"
	"github.com/lvqgpu/lvqgpu/engine/report/internal/prose"
	"github.com/lvqgpu/lvqgpu/internal/phrase"
)

// paragraph gathers sentences.
type paragraph []string

func (p *paragraph) say(format string, args ...any) { *p = append(*p, fmt.Sprintf(format, args...)) }

const lvqWords = "Learning vector quantization (LVQ; Kohonen, 1997) classifies a sample by its distances from " +
	"prototypes of the classes."

// MethodsSection gives a paragraph for a paper, with its sources. The saved model may be nil.
func (v *Study) MethodsSection(saved *engine.Model) Section {
	var p paragraph
	p.say("%s It was applied to %d samples of %s in %d classes, using lvqgpu %s.", lvqWords,
		v.Data.Samples, phrase.Count(v.Data.Features, "feature"), len(v.Data.Classes), v.Version)
	v.sayClassifiers(&p)
	v.sayBaselines(&p)
	v.sayValidation(&p)
	v.sayResults(&p)
	if saved != nil && (len(v.Configs) > 1 || v.Chooses(0)) {
		p.say("The final model was chosen and fitted in the same way on all samples. %s", prose.Model("It", saved))
	}
	text := strings.Join(p, " ")
	return Section{Title: "Methods", Text: text, References: prose.References(text)}
}

func (v *Study) sayClassifiers(p *paragraph) {
	shared := prose.Shared(v.Settings...)
	if len(v.Settings) > 1 {
		p.say("The study compared %d settings on the same splits: %s.", len(v.Settings), prose.Grid(v.Settings))
		if shared != "" {
			p.say("They had in common: %s.", shared)
		}
	} else if shared != "" && shared != prose.Family(prose.Auto) {
		p.say("The classifier was set up as follows: %s.", shared)
	}
	if v.Learners != nil {
		p.say("The same splits also tested %s.", prose.List(v.Learners, "and"))
	}
	if v.AnyChooses() {
		p.say("The model, and any preprocessing that was not prescribed, were chosen automatically from each split's "+
			"training samples, in an inner cross-validation of up to five folds, by how well the candidates' "+
			"probabilities matched the true classes (the Brier score). "+
			"The candidates were the class means under several kinds of preprocessing and strengths of whitening, "+
			"without iterative training, and then, unless those left nothing to gain, trained variants of %s. "+
			"With too few samples to compare candidates, GMLVQ was trained with its defaults.", prose.Family("gmlvq"))
	}
	if v.calibrates() {
		p.say("Unless the classes had equal priors, each classifier was calibrated on held-out inner folds of its " +
			"training samples, which turns distances into probabilities that allow for those priors.")
	}
}

func (v *Study) sayBaselines(p *paragraph) {
	if v.Baselines == nil {
		return
	}
	steps := "zscore"
	if shared := v.Baselines[0].Preprocess; shared != "none" {
		steps = shared + "+zscore"
	}
	p.say("For comparison, the same splits tested partial least squares discriminant analysis (PLS-DA; Barker and "+
		"Rayens, 2003), with up to 40 components chosen by three-fold cross-validation of the training samples, and "+
		"linear discriminant analysis (LDA) with a shrunk covariance (Ledoit and Wolf, 2004), both after %s.",
		prose.Preprocessing(steps))
}

// screensAndCalibrates tells a study from one of format version 1, which did neither.
func (v *Study) screensAndCalibrates() bool { return v.FormatVersion != 1 }

// calibrates reports whether any setting is calibrated.
func (v *Study) calibrates() bool {
	return slices.ContainsFunc(v.Settings, func(c engine.Config) bool {
		return c.Calibrate != "off" && v.screensAndCalibrates()
	})
}

func (v *Study) sayValidation(p *paragraph) {
	p.say("Performance was estimated by %s (random seed %d).", v.Splits.Description, v.Seed)
	if v.Data.Groups < v.Data.Samples {
		p.say("The samples formed %d groups, none of which was parted between training and testing.", v.Data.Groups)
	}
	p.say("All preprocessing, including that of any missing values, was fitted on each split's training samples alone.")
	if v.screensAndCalibrates() {
		p.say("Any gross outlier among those, 20 times as far from the others as is usual, was left out of the fit.")
	}
	switch {
	case v.Nested != nil:
		p.say("In each split the setting was chosen by its %s in %d-fold cross-validation of the training samples.",
			v.criterion(), v.InnerFolds)
	case len(v.Configs) > 1:
		best := v.names[v.Best]
		if v.Best < len(v.Settings) {
			best = prose.Distinct(v.Settings[v.Best], v.Settings)
		}
		p.say("The setting with the best test %s is reported without nested selection, so its figures are optimistic: %s.",
			v.criterion(), best)
	}
	if v.Headline().TestAccuracy.Interval.Defined() {
		p.say("%s, which was estimated from the variance between %s over all splits, and reduced for the overlap of "+
			"the training sets.", intervalMethod, unitsOf(v.Data.Groups < v.Data.Samples))
	}
	if v.Splits.Count > 1 && (len(v.Configs) > 1 || v.Baselines != nil) {
		p.say("Paired differences have 95%% intervals by the corrected resampled t-test (Nadeau and Bengio, 2003).")
	}
}

func (v *Study) sayResults(p *paragraph) {
	h, how := v.Headline(), "means over the splits"
	if v.Splits.Pool || v.Splits.Count == 1 {
		how = "of all test predictions together"
	}
	p.sayScores(v.tests(), ", all "+how)
	for _, b := range v.Baselines {
		p.say("The %s of %s was %s; that of LVQ less this was %s percentage points.", v.criterion(), b.Title(),
			v.testFigures(&b.Outcome).Named(v.SelectBy).Words(), Points(b.Difference))
	}
	if h.Failed > 0 {
		p.say("%d of the %d runs failed, and are left out of these figures.", h.Failed, h.Runs)
	}
	if v.Permutation != nil {
		p.say("%s", v.permutationWords())
	}
	if len(h.ROC) > 0 {
		p.say("ROC curves are threshold averages (Fawcett, 2006).")
	}
}

// criterion names the figure that ranks the settings.
func (v *Study) criterion() string { return Words(v.SelectBy) }

// RecordSection says how the study came about, for whoever repeats it.
func (v *Study) RecordSection() Section {
	s := Section{Title: "To repeat the study", Command: v.Command}
	if v.Data.Summary != "" {
		s.Text = "The data: " + strings.TrimSuffix(v.Data.Summary, ".") + "."
	}
	return s
}

const intervalMethod = "Intervals are Wilson's (Brown et al., 2001) for an effective number of samples"

func unitsOf(grouped bool) string {
	if grouped {
		return "whole groups of replicates"
	}
	return "samples"
}

// sayScores gives the figures, with some words on how they were taken.
func (p *paragraph) sayScores(t Tests, how string) {
	p.say("Test accuracy was %s, balanced accuracy %s and the area under the ROC curve (AUC) %s%s.",
		t.Figures.Accuracy.Words(), t.Figures.Balanced, t.Figures.AUC, how)
	if t.Positive >= 0 {
		p.say("For the class %s, sensitivity was %s and specificity %s.",
			t.Names[t.Positive], t.Figures.Sensitivity, t.Figures.Specificity)
	}
	p.say("Always naming the majority class would give an accuracy of %s.", figure.Percent(t.Majority.MajorityShare))
	if len(t.Names) > 2 {
		p.say("The AUC is the mean of each class against the rest.")
	}
}
