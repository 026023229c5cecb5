package model

import (
	"fmt"

	"github.com/lvqgpu/lvqgpu/internal/phrase"
)

// Rank gives the rows of each matrix that the model has learnt, or 0 if it has learnt none.
func (m *Model) Rank() int {
	if !m.HasMatrix() {
		return 0
	}
	return m.Structure().Rank
}

// TrainedRank is the Rank that the model had before it was Cut.
func (m *Model) TrainedRank() int {
	if m.Cut != nil {
		return m.Cut.Rank
	}
	return m.Rank()
}

// Describe says in a line what the model is.
func (m *Model) Describe() string {
	kind, classes := fmt.Sprintf("%s, %s", m.Config.Model, m.Distance), fmt.Sprint(len(m.Classes), " classes")
	if m.HasMatrix() {
		kind += fmt.Sprint(", rank ", m.TrainedRank())
	}
	if len(m.Classes) == 1 {
		classes = "one class"
	}
	return fmt.Sprintf("%s: %s for %s, %d features, preprocessed by %s",
		kind, phrase.Count(len(m.PrototypeClasses), "prototype"), classes, m.Columns.Count, m.Config.Preprocess)
}
