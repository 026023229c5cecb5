package study

import (
	"cmp"
	"crypto/sha256"
	"encoding/binary"
	"encoding/hex"
	"encoding/json"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/lvqgpu/lvqgpu/engine"
	"github.com/lvqgpu/lvqgpu/engine/data"
	"github.com/lvqgpu/lvqgpu/engine/prep"
	"github.com/lvqgpu/lvqgpu/engine/split"
)

func describeData(d *data.Dataset, t *engine.Trainer, groups int) Data {
	samples, features := d.X.Dims()
	return Data{
		Source: d.Source, Summary: d.Summary, SHA256: hashData(d), Samples: samples, Features: features, Groups: groups,
		Duplicates: split.Duplicates(d.X), Classes: t.Classes, Positive: t.Positive, ClassOf: t.ClassOf, IDs: d.IDs,
	}
}

func hashData(d *data.Dataset) string {
	samples, features := d.X.Dims()
	hash := sha256.New()
	_, _ = fmt.Fprintf(hash, "%d %d %q %q %q %q %v\n", samples, features, d.Labels, d.Groups, d.IDs, d.Features, d.Axis)
	row, packed := make([]float64, features), make([]byte, 8*features)
	for i := range samples {
		d.X.Row(row, i)
		for j, v := range row {
			if math.IsNaN(v) {
				v = math.NaN() // its bits depend on how it arose
			}
			binary.LittleEndian.PutUint64(packed[8*j:], math.Float64bits(v))
		}
		hash.Write(packed)
	}
	return hex.EncodeToString(hash.Sum(nil))
}

func describeSplits(description string, splits []split.Split, classOf []int) Splits {
	hash, narrow := sha256.New(), 0
	var packed []byte
	for _, s := range splits {
		packed = packed[:0]
		for _, n := range slices.Concat([]int{len(s.Train), len(s.Test)}, s.Train, s.Test) {
			packed = binary.LittleEndian.AppendUint32(packed, uint32(n))
		}
		if hash.Write(packed); oneClass(classOf, s.Test) {
			narrow++
		}
	}
	return Splits{
		Description: description, Count: len(splits), SHA256: hex.EncodeToString(hash.Sum(nil)),
		TestToTrain: split.TestToTrain(splits), Pool: 2*narrow > len(splits),
	}
}

// columnsOf gives the distinct columns that the settings' preprocessing leaves, and each setting's.
func columnsOf(d *data.Dataset, settings []engine.Config) (distinct []Columns, of []int, err error) {
	_, features := d.X.Dims()
	known := map[string]int{}
	for _, c := range settings {
		if _, ok := known[c.Preprocess]; !ok {
			columns, err := columnsAfter(c.Preprocess, prep.Columns{Count: features, Names: d.Features, Axis: d.Axis})
			if err != nil {
				return nil, nil, err
			}
			i := slices.IndexFunc(distinct, func(other Columns) bool {
				return other.Count == columns.Count && slices.Equal(other.Names, columns.Names) && slices.Equal(other.Axis, columns.Axis)
			})
			if i < 0 {
				i, distinct = len(distinct), append(distinct, columns)
			}
			known[c.Preprocess] = i
		}
		of = append(of, known[c.Preprocess])
	}
	return distinct, of, nil
}

func columnsAfter(preprocess string, in prep.Columns) (Columns, error) {
	plan, err := prep.Parse(preprocess)
	if err != nil {
		return Columns{}, err
	}
	// The steps that need fitting leave the columns as they are.
	pipeline, err := prep.New(slices.DeleteFunc(plan.Steps, func(s prep.Step) bool {
		_, fitted := prep.Cut([]prep.Step{s})
		return fitted != nil
	}), in)
	if err != nil {
		return Columns{}, err
	}
	return Columns(pipeline.Out()), nil
}

// traits lists, by name and as text, what must be equal for two folders to hold the same study.
func (m *manifest) traits() [][2]string {
	traits := [][2]string{
		{"the data", fmt.Sprintf("%d × %d with the hash %.16s", m.Data.Samples, m.Data.Features, m.Data.SHA256)},
		{"the splits", m.Splits.Description},
		{"--seed", fmt.Sprint(m.Seed)},
		{"--precision", m.Precision},
		{"--positive", m.Data.Classes[m.Data.Positive]},
		{"--select-by", m.SelectBy},
		{"the number of inner folds", fmt.Sprint(m.InnerFolds)},
		{"--permutations", fmt.Sprint(m.Permutations)},
		{"lvqgpu's version", m.Version},
	}
	for _, s := range engine.Settings() {
		var values []string
		for _, c := range m.Settings {
			if v := s.Get(c); v != nil && !slices.Contains(values, fmt.Sprint(v)) {
				values = append(values, fmt.Sprint(v))
			}
		}
		traits = append(traits, [2]string{"--" + s.Name, cmp.Or(strings.Join(values, ","), "not set")})
	}
	return traits
}

// differences says how a folder's study differs from another, which is "here".
func (m *manifest) differences(here *manifest) (lines []string) {
	others := here.traits()
	for i, trait := range m.traits() {
		if trait != others[i] {
			lines = append(lines, fmt.Sprintf("%s: %s there, %s here", trait[0], trait[1], others[i][1]))
		}
	}
	switch {
	case lines != nil:
	case m.Splits.SHA256 != here.Splits.SHA256:
		lines = []string{"the splits: other rows are in the folds"}
	case !slices.Equal(m.Settings, here.Settings) || m.id() != here.id():
		lines = []string{"the grid: it has other cells, or has them in another order"}
	}
	return lines
}

// id ties a journal's files to their study. It holds only what the manifest says in so many words,
// so that later versions, which know more settings, work it out alike.
func (m *manifest) id() string {
	hash := sha256.New()
	_, _ = fmt.Fprintln(hash, m.Version, m.Seed, m.Precision, m.Data.SHA256, m.Data.Positive, m.Splits.SHA256, m.SelectBy, m.InnerFolds, m.Permutations, m.SplitsPerUnit)
	_ = json.NewEncoder(hash).Encode(m.Settings)
	return hex.EncodeToString(hash.Sum(nil)[:16])
}
