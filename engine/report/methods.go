package report

import (
	"fmt"
	"slices"
	"strings"

	"github.com/lvqgpu/lvqgpu/engine"
)

// methods gives a paragraph for a paper.
func (v *studyView) methods() string {
	var sentences []string
	say := func(format string, args ...any) { sentences = append(sentences, fmt.Sprintf(format, args...)) }
	say("Learning Vector Quantization classifiers were trained with lvqgpu %s on %d samples of %d features in %d classes.",
		v.Version, v.Data.Samples, v.Data.Features, len(v.Data.Classes))
	say("They were validated by %s (seed %d).", v.Splits.Description, v.Seed)
	if v.Data.Groups < v.Data.Samples {
		say("The samples formed %d groups, and no split parted a group.", v.Data.Groups)
	}
	say("All preprocessing was fitted on each split's training samples alone.")
	common, varied := v.settingWords()
	say("The settings were: %s.", strings.Join(common, ", "))
	if len(v.Configs) > 1 {
		say("A grid of %d settings was compared on the same splits: %s.", len(v.Configs), strings.Join(varied, "; "))
		say("Differences between them have 95%% intervals by the corrected resampled t-test (Nadeau and Bengio, 2003).")
	}
	switch {
	case v.Nested != nil:
		say("In each split the setting was chosen by its %s in %d-fold cross-validation of the training samples; "+
			"on all samples, this chose %s.", v.SelectBy, v.InnerFolds, v.names[v.Nested.Chosen])
	case len(v.Configs) > 1:
		say("The setting with the best test %s (%s) is reported without nested selection, so its figures are optimistic.",
			v.SelectBy, v.headlineName())
	}
	h, how := v.Headline(), "mean ± standard deviation over the splits"
	if v.Splits.Pool {
		how = "of all test predictions together"
	}
	test := v.testFigures(h)
	say("Test accuracy was %s, balanced accuracy %s and AUC %s (%s).", test.accuracy, test.balanced, test.auc, how)
	say("Always naming the majority class would give an accuracy of %s.", percent(v.MajorityShare))
	if len(v.Data.Classes) > 2 {
		say("The AUC is the mean of each class against the rest.")
	}
	if h.Failed > 0 {
		say("%d of the %d runs failed, and are left out of these figures.", h.Failed, h.Runs)
	}
	if p := v.Permutation; p != nil {
		say("Repeating the study on %d permutations of the labels gave p = %s.", len(p.Null), rounded(float64(p.P)))
	}
	if h.ROC != nil {
		say("ROC curves are threshold averages (Fawcett, 2006).")
	}
	if v.Data.Summary != "" {
		say("The data: %s.", strings.TrimSuffix(v.Data.Summary, "."))
	}
	return strings.Join(sentences, " ")
}

// settingWords gives the settings that have one value wherever they apply, and those that have several.
func (v *studyView) settingWords() (common, varied []string) {
	for _, s := range engine.Settings() {
		var values []string
		applies := 0
		for _, c := range v.Settings {
			value := s.Get(c)
			if value == nil {
				continue
			}
			applies++
			if text := fmt.Sprint(value); !slices.Contains(values, text) {
				values = append(values, text)
			}
		}
		words := s.Name + " " + strings.Join(values, ", ")
		switch {
		case len(values) > 1:
			varied = append(varied, words)
		case applies == len(v.Settings):
			common = append(common, words)
		case applies > 0:
			common = append(common, words+" where it applies")
		}
	}
	for _, name := range v.Learners {
		varied = append(varied, "the classifier "+name+" in place of LVQ")
	}
	return common, varied
}
