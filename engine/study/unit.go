package study

import (
	"encoding/base64"
	"encoding/binary"
	"math"
	"slices"

	"github.com/lvqgpu/lvqgpu/engine/metrics"
)

// A study's work is a row of units: blocks of splits with all cells, then the choice and the refit on
// all samples, then one for each permutation.

func (m *manifest) finalUnit() int { return (m.Splits.Count + m.SplitsPerUnit - 1) / m.SplitsPerUnit }
func (m *manifest) units() int     { return m.finalUnit() + 1 + m.Permutations }

// splitsOf gives the range of splits in a unit before the final one.
func (m *manifest) splitsOf(unit int) (from, to int) {
	return unit * m.SplitsPerUnit, min((unit+1)*m.SplitsPerUnit, m.Splits.Count)
}

// unit is a file of the journal.
type unit struct {
	Study   string  `json:"study"`
	Number  int     `json:"unit"`
	Device  string  `json:"device"`
	Seconds float64 `json:"seconds"`
	Runs    int     `json:"runs"`

	Splits []splitRecord `json:"splits,omitempty"`
	// Relevances are by cell, with those of nested selection after the last.
	Relevances map[int]*storedMoments `json:"relevances,omitempty"`

	Chosen int    `json:"chosen,omitempty"`
	Model  *Refit `json:"model,omitempty"`

	// Score is a permutation's.
	Score metrics.Float `json:"score,omitempty"`
}

type splitRecord struct {
	Test []int `json:"test"`
	// Runs has an entry for each cell, and Choice is the one that the inner folds chose.
	Runs        []runRecord `json:"runs"`
	Choice      int         `json:"choice"`
	InnerRuns   int         `json:"inner_runs"`
	InnerFailed int         `json:"inner_failed"`
}

type runRecord struct {
	Failure string `json:"failure,omitempty"`
	// Figures are in the order of figureNames.
	Figures   packed[float64] `json:"figures,omitempty"`
	Predicted packed[int32]   `json:"predicted,omitempty"`
	// Scores has a row for each test row, and a column for each of Design.scoredClasses.
	Scores packed[float64] `json:"scores,omitempty"`
	// Curve has the epoch, the cost, and the training and test errors of each point.
	Curve packed[float64] `json:"curve,omitempty"`
}

const curveWidth = 4

// scoredClasses are those whose scores are kept, the positive one first.
func (d *Design) scoredClasses() []int {
	scored, classes := []int{d.Data.Positive}, len(d.Data.Classes)
	for class := 0; class < classes && classes > 2 && classes <= 16; class++ {
		if class != d.Data.Positive {
			scored = append(scored, class)
		}
	}
	return scored
}

func (r *runRecord) figures() (f SplitFigures) {
	f.Failure = r.Failure
	for i, field := range f.fields() {
		if *field = metrics.Float(math.NaN()); r.Failure == "" {
			*field = metrics.Float(r.Figures[i])
		}
	}
	return f
}

// criterion gives the figure that ranks settings.
func (d *Design) criterion(f Figures[metrics.Float]) float64 {
	switch d.SelectBy {
	case "auc":
		return float64(f.TestAUC)
	case "balanced-accuracy":
		return float64(f.BalancedAccuracy)
	}
	return float64(f.TestAccuracy)
}

// score is the criterion, but 0 for a failed run, so that no setting gains by failing a hard split.
func (d *Design) score(f SplitFigures) float64 {
	if f.Failure != "" {
		return 0
	}
	return d.criterion(f.Figures)
}

// tolerance is above the rounding error of a mean score, and below any true difference of two.
const tolerance = 1e-12

// best gives the first of the highest scores.
func best(scores []float64) (first int) {
	for i, score := range scores {
		if score > scores[first]+tolerance || math.IsNaN(scores[first]) && !math.IsNaN(score) {
			first = i
		}
	}
	return first
}

// fits reports whether a unit read from a file has the shape that the study calls for.
func (m *manifest) fits(u *unit) bool {
	cells, scored := len(m.Settings), len(m.scoredClasses())
	if u.Number >= m.finalUnit() {
		return u.Splits == nil && u.Relevances == nil && within(cells, u.Chosen) && (u.Model == nil || u.Model.Cell == u.Chosen)
	}
	for slot, r := range u.Relevances {
		if r == nil || !within(cells+1, slot) || !within(len(m.Columns), r.Columns) || r.Runs < 1 ||
			len(r.Mean) != m.Columns[r.Columns].Count || !sized(r.Squares, len(r.Mean)) {
			return false
		}
	}
	from, to := m.splitsOf(u.Number)
	return len(u.Splits) == to-from && !slices.ContainsFunc(u.Splits, func(s splitRecord) bool {
		return len(s.Runs) != cells || !within(cells, s.Choice) || !within(m.Data.Samples, s.Test...) ||
			slices.ContainsFunc(s.Runs, func(r runRecord) bool {
				return r.Failure == "" && (len(r.Figures) != len(figureNames) || len(r.Predicted) != len(s.Test) ||
					len(r.Scores) != len(s.Test)*scored || len(r.Curve)%curveWidth != 0 ||
					slices.ContainsFunc(r.Predicted, func(class int32) bool { return !within(len(m.Data.Classes), int(class)) }))
			})
	})
}

// packed is little-endian base64 in JSON, which is exact and has room for infinities.
type packed[T int32 | float32 | float64] []T

func (p packed[T]) MarshalText() ([]byte, error) {
	raw, err := binary.Append(nil, binary.LittleEndian, []T(p))
	return base64.StdEncoding.AppendEncode(nil, raw), err
}

func (p *packed[T]) UnmarshalText(text []byte) error {
	raw, err := base64.StdEncoding.AppendDecode(nil, text)
	if err != nil {
		return err
	}
	*p = make([]T, len(raw)/binary.Size(T(0)))
	_, err = binary.Decode(raw, binary.LittleEndian, []T(*p))
	return err
}
