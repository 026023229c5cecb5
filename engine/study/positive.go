package study

import (
	"context"
	"encoding/json"

	"github.com/lvqgpu/lvqgpu/engine"
	"github.com/lvqgpu/lvqgpu/engine/internal/assess"
	"github.com/lvqgpu/lvqgpu/engine/metrics"
)

// Class is a position in Data.Classes, or NoClass.
type Class int

// NoClass is null in JSON.
const NoClass Class = -1

// MarshalJSON implements json.Marshaler.
func (c Class) MarshalJSON() ([]byte, error) {
	if c == NoClass {
		return []byte("null"), nil
	}
	return json.Marshal(int(c))
}

// UnmarshalJSON implements json.Unmarshaler.
func (c *Class) UnmarshalJSON(text []byte) error {
	*c = NoClass // null leaves it so
	return json.Unmarshal(text, (*int)(c))
}

func positiveOf(t *engine.Trainer) Class {
	if t.NoPositive {
		return NoClass
	}
	return Class(t.Positive)
}

// PositiveName gives the positive class, or "" if there is none.
func (d Data) PositiveName() string { return d.name(d.Positive) }

func (d Data) name(class Class) string {
	if class == NoClass {
		return ""
	}
	return d.Classes[class]
}

// ofPositive gives the positive class's figure, or without one the mean of the classes.
func (d Data) ofPositive(byClass []metrics.Float) float64 {
	if d.Positive == NoClass {
		return metrics.Mean(byClass)
	}
	return float64(byClass[d.Positive])
}

// auc is that of the positive class of two, and else the mean of each class against the rest.
func (d Data) auc(ctx context.Context, truth []int, scores []float64) (float64, error) {
	if len(d.Classes) > 2 || d.Positive == NoClass {
		return metrics.MacroAUCContext(ctx, truth, scores, len(d.Classes))
	}
	return metrics.AUC(truth, scores, 2, int(d.Positive)), nil
}

// scoredClasses are those whose scores are kept.
func (d *Design) scoredClasses() []int {
	const mostScored = 16
	return assess.Scored(len(d.Data.Classes), int(d.Data.Positive), mostScored)
}
