package verdict

import (
	"context"
	"maps"
	"math"
	"slices"

	"github.com/lvqgpu/lvqgpu/engine/internal/model"
	"github.com/lvqgpu/lvqgpu/engine/internal/source"
	"github.com/lvqgpu/lvqgpu/graph"
	"github.com/lvqgpu/lvqgpu/internal/dense"
	"github.com/lvqgpu/lvqgpu/internal/parallel"
)

// View is a dataset's rows as a model that was trained on some of them sees them.
type View struct {
	// Model needs only its columns, steps, structure and standardisation.
	Model *model.Model
	Raw   source.Prepared
	// Samples are the rows in the model's Columns.
	Samples source.Samples
	Threads parallel.Threads
}

// Placed is some rows, with the signs that their prediction gives.
type Placed struct {
	Rows         []int
	Far, Between []float64
}

// Fold is an inner fold as its own model saw it. Its Test has the Far in that model's typical leads, which makes
// them comparable with other folds'. The zero value is a fold that failed.
type Fold struct {
	View
	Train []int
	Test  Placed
}

// Trained is the model of all the training rows.
type Trained struct {
	View
	Train []int
	// Lead is its typical lead, and Far has that sign of some of those rows.
	Lead float64
	Far  []float64
}

// Fit gives a model's verdicts. It gives nil if too few rows were held out, or if their values overflow.
func (p Plan) Fit(ctx context.Context, t Trained, folds []Fold) (*Fitted, error) {
	const fewestHeldOut = 5
	var whole outline
	byFold := make([][]signs, len(folds))
	err := t.Threads.Try(len(folds)+1, func(_, i int) (err error) {
		if i == len(folds) {
			whole, err = p.outline(t.View, t.Train)
		} else if folds[i].Test.Rows != nil {
			byFold[i], err = p.heldOutSigns(ctx, folds[i], t.Threads.Among(len(folds)))
		}
		return err
	})
	held := slices.Concat(byFold...)
	if err != nil || len(held) < fewestHeldOut {
		return nil, err
	}
	maps.Copy(whole.arrays, limitsOf(held, t, whole).arrays())
	for _, array := range whole.arrays {
		if slices.ContainsFunc(array.Data, func(v float64) bool { return !(math.Abs(v) <= graph.Never) }) {
			return nil, nil
		}
	}
	return &Fitted{whole.arrays, whole.reader, t.View}, nil
}

// heldOutSigns reads a fold's test rows against an outline of its own training rows.
func (p Plan) heldOutSigns(ctx context.Context, f Fold, threads parallel.Threads) ([]signs, error) {
	own, err := p.outline(f.View, f.Train)
	if err != nil {
		return nil, err
	}
	maps.Copy(own.arrays, limits{}.arrays())
	judge, err := NewJudge(own.reader, own.arrays)
	if err != nil {
		return nil, err
	}
	defer judge.Release()
	f.Threads = threads
	read := make([]signs, len(f.Test.Rows))
	return read, judge.eachBlock(ctx, f.View, f.Test.Rows, func(b *Block, first, end int) {
		table := b.tables(f.Test.Far[first:end], f.Test.Between[first:end])[graph.TableSigns]
		for i := range end - first {
			for sign := range graph.SignCount {
				read[first+i][sign] = table.F64[sign*table.Stride+i]
			}
		}
	})
}

// Fitted is the verdicts of a model that has just been trained.
type Fitted struct {
	// Arrays are those of graph.Verdicts.
	Arrays map[string]dense.Matrix
	reader *Reader
	view   View
}

// Judge gives the verdicts on rows of the training dataset.
func (f *Fitted) Judge(ctx context.Context, p Placed) (Result, error) {
	j, err := NewJudge(f.reader, f.Arrays)
	if err != nil {
		return Result{}, err
	}
	defer j.Release()
	result := NewResult(len(p.Rows))
	return result, j.eachBlock(ctx, f.view, p.Rows, func(b *Block, first, end int) {
		b.Record(result, first, p.Far[first:end], p.Between[first:end])
	})
}

func (j *Judge) eachBlock(ctx context.Context, v View, rows []int, do func(b *Block, first, end int)) error {
	samples := v.Model.Geometry().Admit(v.Samples)
	return v.Threads.Try((len(rows)+MostInBlock-1)/MostInBlock, func(_, block int) error {
		first, end := block*MostInBlock, min((block+1)*MostInBlock, len(rows))
		b, admitted := j.NewBlock(v.Raw.Samples, end-first), make([]float64, samples.Features)
		for i, row := range rows[first:end] {
			if err := samples.Read(admitted, row); err != nil {
				return err
			}
			if err := b.Read(i, row, admitted); err != nil {
				return err
			}
		}
		do(b, first, end)
		return ctx.Err()
	})
}
