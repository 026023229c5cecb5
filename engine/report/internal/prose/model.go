package prose

import (
	"fmt"

	"github.com/lvqgpu/lvqgpu/engine"
	"github.com/lvqgpu/lvqgpu/engine/prep"
	"github.com/lvqgpu/lvqgpu/internal/phrase"
)

// OfMeans reports whether a model's prototypes are simply the means of its classes.
func OfMeans(c engine.Config) bool { return Untrained(c) && c.Init == "mean" && c.Prototypes == 1 }

// Model says in a few sentences what a model is, and what it does to a sample. The first begins with the subject.
func Model(subject string, m *engine.Model) string {
	c, classes := m.Config, fmt.Sprint(len(m.Classes), " classes")
	if len(m.Classes) == 1 {
		classes = "one class"
	}
	text := fmt.Sprintf("%s is %s with %s for %s", subject, Family(c.Model),
		phrase.Count(len(m.PrototypeClasses), "prototype"), classes)
	if m.Rank() > 0 && c.LearnsMetric() {
		text += fmt.Sprint(", a matrix rank of ", m.TrainedRank())
	}
	text += " and " + level{Setting: engine.Setting{Name: "distance"}, values: []string{c.Distance}}.String() + ". "
	plan, _ := prep.Parse(c.Preprocess) // the model was made by it
	switch {
	case !Untrained(c):
	case !OfMeans(c):
		text += "It had no iterative training, and is as it started. "
	case plan.Within && c.Distance == "euclidean" && c.OmegaInit == Auto && m.TrainedRank() == len(m.Classes)-1:
		text += "It had no iterative training: its prototypes are the class means, and its matrix follows from their " +
			"differences and the whitening, as in regularised linear discriminant analysis. "
	default:
		text += "It had no iterative training: its prototypes are the class means. "
	}
	if len(m.Classes) == 1 {
		text += "It accepts a sample that is no less typical of that class than 95% of the held-out ones. "
	}
	if c.CostMatrix != "" {
		text += "Mistakes were weighed by their costs: " + costs(c.CostMatrix) + ". "
	}
	if c.Preprocess == "none" {
		return text + "Samples are not preprocessed."
	}
	return text + "Samples are preprocessed by " + Preprocessing(c.Preprocess) + "."
}
