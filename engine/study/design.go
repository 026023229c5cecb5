package study

import (
	"crypto/sha256"
	"encoding/binary"
	"encoding/hex"
	"fmt"
	"math"
	"slices"

	"github.com/lvqgpu/lvqgpu/engine"
	"github.com/lvqgpu/lvqgpu/engine/data"
	"github.com/lvqgpu/lvqgpu/engine/prep"
	"github.com/lvqgpu/lvqgpu/engine/split"
)

func describeData(d *data.Dataset, t *engine.Trainer, groups, duplicates int) Data {
	samples, features := d.X.Dims()
	return Data{
		Source: d.Source, Summary: d.Summary, SHA256: hashData(d), Samples: samples, Features: features, Groups: groups,
		Duplicates: duplicates, Classes: t.Classes, Positive: positiveOf(t), ClassOf: t.ClassOf, IDs: d.IDs,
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
	hash, testOneClass := sha256.New(), 0
	var packed []byte
	for _, s := range splits {
		packed = packed[:0]
		for _, n := range slices.Concat([]int{len(s.Train), len(s.Test)}, s.Train, s.Test) {
			packed = binary.LittleEndian.AppendUint32(packed, uint32(n))
		}
		hash.Write(packed)
		if oneClass(classOf, s.Test) {
			testOneClass++
		}
	}
	return Splits{
		Description: description, Count: len(splits), SHA256: hex.EncodeToString(hash.Sum(nil)),
		TestToTrain: split.TestToTrain(splits), Pool: 2*testOneClass > len(splits),
	}
}

// columnsOf gives the distinct columns that the settings' preprocessing leaves, and each setting's position in those.
func columnsOf(d *data.Dataset, settings []engine.Config) (distinct []Columns, positions []int, err error) {
	_, features := d.X.Dims()
	known := map[string]int{}
	for _, c := range settings {
		if _, ok := known[c.Preprocess]; !ok {
			columns, err := columnsAfter(c.Preprocess, prep.Columns{Count: features, Names: d.Features, Axis: d.Axis})
			if err != nil {
				return nil, nil, err
			}
			if !slices.ContainsFunc(distinct, columns.equal) {
				distinct = append(distinct, columns)
			}
			known[c.Preprocess] = slices.IndexFunc(distinct, columns.equal)
		}
		positions = append(positions, known[c.Preprocess])
	}
	return distinct, positions, nil
}

func (c Columns) equal(other Columns) bool {
	return c.Count == other.Count && slices.Equal(c.Names, other.Names) && slices.Equal(c.Axis, other.Axis)
}

func columnsAfter(preprocess string, in prep.Columns) (Columns, error) {
	plan, err := prep.Parse(preprocess)
	if err != nil && preprocess != "auto" { // whose own steps keep the columns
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
