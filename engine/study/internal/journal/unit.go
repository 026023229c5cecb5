// Package journal is the stored form of a study's finished work: a file for each unit, as docs/studies.md
// describes it. Every version of that must stay readable.
package journal

import (
	"bytes"
	"cmp"
	"compress/gzip"
	"encoding/base64"
	"encoding/binary"
	"encoding/json"
	"io"

	"github.com/lvqgpu/lvqgpu/engine"
	"github.com/lvqgpu/lvqgpu/engine/metrics"
	"github.com/lvqgpu/lvqgpu/engine/study/internal/label"
)

// Unit is a block of splits, or the choice and the refit on all samples, or a permutation.
type Unit struct {
	// Study is a hash of the design.
	Study   string  `json:"study"`
	Number  int     `json:"unit"`
	Device  string  `json:"device"`
	Seconds float64 `json:"seconds"`
	Runs    int     `json:"runs"`

	// Splits and Relevances are a block's. The latter are by cell, with those of nested selection after the last.
	Splits     []Split             `json:"splits,omitempty"`
	Relevances map[int]*Relevances `json:"relevances,omitempty"`

	// Chosen and Model are the cell that all samples choose, and its refit.
	Chosen int    `json:"chosen,omitempty"`
	Model  *Model `json:"model,omitempty"`

	// Score is a permutation's.
	Score metrics.Float `json:"score,omitempty"`
}

// Split is what is kept of a split.
type Split struct {
	Test []int `json:"test"`
	// Runs has an entry for each cell and then each baseline. Choice is the cell that the inner folds chose.
	Runs        []Run `json:"runs"`
	Choice      int   `json:"choice"`
	InnerRuns   int   `json:"inner_runs"`
	InnerFailed int   `json:"inner_failed"`
}

// Run is what is kept of a run: its Failure, or else the rest.
type Run struct {
	Failure string `json:"failure,omitempty"`
	// Figures are in the order of runs.csv.
	Figures   Packed[float64] `json:"figures,omitempty"`
	Predicted Packed[int32]   `json:"predicted,omitempty"`
	// Scores has a row for each test row, and a column for each class whose scores are kept.
	Scores Packed[float64] `json:"scores,omitempty"`
	// Placements has each test row's part in the AUC, and Confidence the probability of its predicted class, if any.
	Placements Packed[float32] `json:"placements,omitempty"`
	Confidence Packed[float32] `json:"confidence,omitempty"`
	// Curve has the epoch, the cost, and the training and test errors of each point.
	Curve Packed[float64] `json:"curve,omitempty"`
	// Verdicts counts those on the test rows, if there were any. Chosen is what the model auto chose.
	Verdicts *engine.VerdictCounts `json:"verdicts,omitempty"`
	Chosen   *label.Choice         `json:"chosen,omitempty"`
}

// CurveWidth is the numbers in a point of Run.Curve.
const CurveWidth = 4

// Model is the file of a cell that was trained on all samples, or why there is none.
type Model struct {
	Cell    int    `json:"cell"`
	File    string `json:"file,omitempty"`
	SHA256  string `json:"sha256,omitempty"`
	Failure string `json:"failure,omitempty"`
}

// HasModelFile reports whether a model's file belongs to the unit.
func (u *Unit) HasModelFile() bool { return u.Model != nil && u.Model.File != "" }

// Write writes the unit as JSON in gzip, which is there for its checksum too.
func (u *Unit) Write(w io.Writer) error {
	packer, err := gzip.NewWriterLevel(w, gzip.HuffmanOnly)
	if err != nil {
		return err
	}
	return cmp.Or(json.NewEncoder(packer).Encode(u), packer.Close())
}

// Decode reads what Write wrote. Until a Shape fits it, no index in the unit can be trusted.
func Decode(stored []byte) (*Unit, error) {
	unpacker, err := gzip.NewReader(bytes.NewReader(stored))
	if err != nil {
		return nil, err
	}
	text, err := io.ReadAll(unpacker)
	if err != nil {
		return nil, err
	}
	u := &Unit{}
	return u, json.Unmarshal(text, u)
}

// Packed is little-endian base64 in JSON, which is exact and has room for infinities.
type Packed[T int32 | float32 | float64] []T

// MarshalText implements encoding.TextMarshaler.
func (p Packed[T]) MarshalText() ([]byte, error) {
	raw, err := binary.Append(nil, binary.LittleEndian, []T(p))
	return base64.StdEncoding.AppendEncode(nil, raw), err
}

// UnmarshalText implements encoding.TextUnmarshaler.
func (p *Packed[T]) UnmarshalText(text []byte) error {
	raw, err := base64.StdEncoding.AppendDecode(nil, text)
	if err != nil {
		return err
	}
	*p = make([]T, len(raw)/binary.Size(T(0)))
	_, err = binary.Decode(raw, binary.LittleEndian, []T(*p))
	return err
}
