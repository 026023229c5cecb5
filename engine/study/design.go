package study

import (
	"github.com/lvqgpu/lvqgpu/engine"
	"github.com/lvqgpu/lvqgpu/engine/data"
	"github.com/lvqgpu/lvqgpu/engine/split"
	"github.com/lvqgpu/lvqgpu/engine/study/internal/describe"
)

func describeData(d *data.Dataset, t *engine.Trainer, s *split.Samples, duplicates int) Data {
	samples, features := d.X.Dims()
	return Data{
		Source: d.Source, Summary: d.Summary, SHA256: describe.Hash(d), Samples: samples, Features: features,
		Groups: s.Groups(), GroupOf: s.GroupOf(), Duplicates: duplicates,
		Classes: t.Classes, Positive: positiveOf(t), ClassOf: t.ClassOf, IDs: d.IDs,
	}
}

func describeSplits(description string, splits []split.Split, classOf []int) Splits {
	testOneClass := 0
	for _, s := range splits {
		if oneClass(classOf, s.Test) {
			testOneClass++
		}
	}
	return Splits{
		Description: description, Count: len(splits), SHA256: describe.HashSplits(splits),
		TestToTrain: split.TestToTrain(splits), Pool: 2*testOneClass > len(splits),
	}
}
