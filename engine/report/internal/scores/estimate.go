package scores

import (
	"fmt"
	"strings"

	"github.com/lvqgpu/lvqgpu/engine/metrics"
	"github.com/lvqgpu/lvqgpu/engine/report/internal/figure"
)

// Estimate is a figure with its interval, which may be undefined.
type Estimate struct {
	Value float64
	metrics.Interval
	// plain is set for an AUC, which is not given in percent.
	plain bool
}

// Share is the Estimate of a fraction.
func Share[F ~float64](value F, in metrics.Interval) Estimate {
	return Estimate{float64(value), in, false}
}

// Area is the Estimate of an AUC.
func Area[F ~float64](value F, in metrics.Interval) Estimate {
	return Estimate{float64(value), in, true}
}

// format gives a value in the estimate's unit.
func (e Estimate) format(v float64) string {
	if e.plain {
		return figure.Decimals(v, 3)
	}
	return figure.Percent(v)
}

func (e Estimate) with(form string) string {
	if !e.Defined() {
		return e.format(e.Value)
	}
	return fmt.Sprintf(form, e.format(e.Value), strings.TrimSuffix(e.format(e.Low), "%"), e.format(e.High))
}

// String is for a table.
func (e Estimate) String() string { return e.with("%s (%s–%s)") }

// Words is for a sentence.
func (e Estimate) Words() string { return e.with("%s (95%% interval %s to %s)") }
