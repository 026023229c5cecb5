// Package verdict tells how like the training samples a new one is. It reads the signs of graph.Verdicts off a
// sample, and fits what they are compared with: an outline of the training rows, and limits from held-out rows.
package verdict

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/lvqgpu/lvqgpu/engine/internal/model"
	"github.com/lvqgpu/lvqgpu/graph"
)

// Kind is engine.SampleVerdict, which documents the values.
type Kind string

// The kinds.
const (
	OK       Kind = "ok"
	Atypical Kind = "atypical"
	Unknown  Kind = "unknown"
	Unusable Kind = "unusable"
)

// Kinds names the values of a graph.TableVerdict.
var Kinds = []Kind{graph.VerdictOK: OK, graph.VerdictAtypical: Atypical, graph.VerdictUnknown: Unknown}

const outsideItsRange = " is far outside its range in training"

// Reasons puts each sign in words.
var Reasons = [graph.SignCount]string{
	graph.SignMissing:   "most of its values are missing",
	graph.SignZeros:     "all its values are zero",
	graph.SignFlat:      "a flat line: all its values are equal",
	graph.SignNoisy:     "it looks like noise",
	graph.SignInverted:  "it looks upside down: transmittance for absorbance?",
	graph.SignReversed:  "it looks reversed along the axis",
	graph.SignShapeless: "it has nothing of the usual shape",
	graph.SignExtremes:  "many of its values are far outside their range in training",
	graph.SignOvershoot: "a feature" + outsideItsRange,
	graph.SignResidual:  "it has a pattern that the training samples lack",
	graph.SignLeverage:  "it has much more or less of a usual pattern",
	graph.SignFar:       "it is far from every class",
	graph.SignBetween:   "it lies between the classes",
}

// Result has an entry for each sample.
type Result struct {
	Typicality []float64
	Kinds      []Kind
	// Reasons is nil for a sample that is OK.
	Reasons []error
}

// NewResult gives that of samples that have not been judged: they are OK, and their typicality is NaN.
func NewResult(samples int) Result {
	return Result{
		slices.Repeat([]float64{math.NaN()}, samples), slices.Repeat([]Kind{OK}, samples), make([]error, samples),
	}
}

// Refuse makes a sample Unusable.
func (r Result) Refuse(sample int, reason error) {
	r.Typicality[sample], r.Kinds[sample], r.Reasons[sample] = math.NaN(), Unusable, reason
}

// Record puts the verdicts on the block's samples in a result, from a sample on.
func (b *Block) Record(r Result, first int, far, between []float64) {
	tables := b.tables(far, between)
	for i := range far {
		kind := Kinds[int(tables[graph.TableVerdict].F64[i])]
		r.Typicality[first+i], r.Kinds[first+i] = tables[graph.TableTypicality].F64[i], kind
		if kind != OK {
			r.Reasons[first+i] = b.reason(graph.Sign(tables[graph.TableReason].F64[i]), i)
		}
	}
}

func (b *Block) reason(sign graph.Sign, i int) error {
	if sign != graph.SignOvershoot {
		return errors.New(Reasons[sign])
	}
	return fmt.Errorf("feature %s%s", model.FeatureName(b.model.Columns, b.farthestFeature[i]), outsideItsRange)
}

// Counts is engine.VerdictCounts.
type Counts struct {
	OK       int `json:"ok"`
	Atypical int `json:"atypical"`
	Unknown  int `json:"unknown"`
}

// Count counts the samples that have a typicality. It gives nil if none has.
func Count(kinds []Kind, typicality []float64) *Counts {
	byKind := map[Kind]int{}
	for i, kind := range kinds {
		if !math.IsNaN(typicality[i]) {
			byKind[kind]++
		}
	}
	if len(byKind) == 0 {
		return nil
	}
	return &Counts{byKind[OK], byKind[Atypical], byKind[Unknown]}
}

// Plus gives the sums. Either may be nil.
func (c *Counts) Plus(d *Counts) *Counts {
	if c == nil || d == nil {
		return cmp.Or(c, d)
	}
	return &Counts{c.OK + d.OK, c.Atypical + d.Atypical, c.Unknown + d.Unknown}
}

// String gives each count with its share.
func (c Counts) String() string {
	percent := 100 / float64(max(c.OK+c.Atypical+c.Unknown, 1))
	return fmt.Sprintf("%d ok, %d atypical (%.1f%%), %d unknown (%.1f%%)",
		c.OK, c.Atypical, percent*float64(c.Atypical), c.Unknown, percent*float64(c.Unknown))
}
