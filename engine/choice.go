package engine

import (
	"fmt"

	"github.com/lvqgpu/lvqgpu/engine/internal/choose"
)

// Choice is what the model auto chose, or what one class left of any other.
type Choice struct {
	// Config gives the same model, with the same seed.
	Config Config
	// What says in a few words what kind of model that is, and Why why it was chosen.
	What, Why string
	// Candidates counts the settings that were compared. Accuracy is the chosen one's on the inner folds, or NaN if
	// there were none. It is optimistic, since those also chose it.
	Candidates int
	Accuracy   float64
}

func newChoice(c *choose.Choice) *Choice {
	if c == nil {
		return nil
	}
	return &Choice{Config(c.Config), c.What, c.Why, c.Candidates, c.Accuracy}
}

// String says all of it in a line.
func (c *Choice) String() string {
	return fmt.Sprintf("chose %s: %s; the same model comes from %v", c.What, c.Why, c.Config)
}
