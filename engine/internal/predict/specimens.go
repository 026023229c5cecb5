package predict

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/lvqgpu/lvqgpu/cpu"
	"github.com/lvqgpu/lvqgpu/engine/internal/model"
	"github.com/lvqgpu/lvqgpu/engine/internal/source"
	"github.com/lvqgpu/lvqgpu/engine/internal/verdict"
	"github.com/lvqgpu/lvqgpu/graph"
	"github.com/lvqgpu/lvqgpu/graph/program"
	"github.com/lvqgpu/lvqgpu/internal/dataset"
	"github.com/lvqgpu/lvqgpu/internal/dense"
	"github.com/lvqgpu/lvqgpu/internal/parallel"
	"github.com/lvqgpu/lvqgpu/internal/usage"
)

// Specimen is engine.Specimen, which documents the fields.
type Specimen struct {
	Name             string
	Rows             []int
	Pooled, Agreeing int
}

// specimensOf gathers the rows by their group, or for want of groups by an id that repeats. A row without a name is
// a specimen of its own.
func specimensOf(d *dataset.Dataset) (specimens []Specimen, _ error) {
	names := d.Groups
	if names == nil && !d.Independent {
		if doubt := dataset.OriginOf(d).GroupsInDoubt; doubt != nil {
			return nil, fmt.Errorf("%s: %w", d.Source, doubt)
		}
		names = d.IDs
	}
	places := map[string]int{}
	for row, name := range names {
		if _, known := places[name]; !known || name == "" {
			places[name], specimens = len(specimens), append(specimens, Specimen{Name: name})
		}
		specimens[places[name]].Rows = append(specimens[places[name]].Rows, row)
	}
	if d.Groups == nil && len(specimens) == len(names) {
		return nil, usage.Mistakef("{per-group}: nothing in %s says which rows are replicates: name a column with {group}",
			cmp.Or(d.Source, "the dataset"))
	}
	return specimens, nil
}

// PredictSpecimens classifies each specimen of d by its replicates' mean distance to each class. Replicates are no
// independent evidence, so more of them don't make that surer. The samples are the rows of d.
func (p *Predictor) PredictSpecimens(
	ctx context.Context, threads parallel.Threads, samples model.Rows, d *dataset.Dataset, bias float64,
) (*Result, error) {
	specimens, err := specimensOf(d)
	if err != nil {
		return nil, err
	}
	replicates := p.newResult(samples.Count)
	replicates.toPrototypes = dense.New(samples.Count, len(p.model.PrototypeClasses))
	replicates.toClasses = dense.New(samples.Count, len(p.model.Classes))
	if err := p.predictInto(ctx, replicates, threads, samples, source.Every(samples.Count), bias); err != nil {
		return nil, err
	}
	result, pools := p.newResult(len(specimens)), make([][]int, len(specimens))
	result.Specimens = specimens
	toClasses := dense.New(len(specimens), len(p.model.Classes))
	for i, s := range specimens {
		if pools[i] = replicates.Verdicts.Pool(s.Rows, result.Verdicts, i); pools[i] == nil {
			result.Unusable[i] = replicates.Unusable[s.Rows[0]]
		}
		meanOfRows(toClasses.Row(i), replicates.toClasses, pools[i])
	}
	if err := p.decide(result, toClasses, bias); err != nil {
		return nil, err
	}
	distances := make([]float64, len(p.model.PrototypeClasses))
	for i, pool := range pools {
		if result.Unusable[i] != nil {
			continue
		}
		meanOfRows(distances, replicates.toPrototypes, pool)
		result.findWinner(i, distances)
		specimens[i].Pooled = len(pool)
		for _, row := range pool {
			if replicates.Classes[row] == result.Classes[i] {
				specimens[i].Agreeing++
			}
		}
	}
	return result, nil
}

func meanOfRows(mean []float64, m dense.Matrix, rows []int) {
	clear(mean)
	for _, row := range rows {
		floats.AddScaled(mean, 1/float64(len(rows)), m.Row(row))
	}
}

// decide records what follows from each specimen's distances to the classes.
func (p *Predictor) decide(result *Result, toClasses dense.Matrix, bias float64) error {
	prediction := p.model.Prediction()
	prediction.Pooled, prediction.Placed = true, false
	evaluator, err := cpu.NewEvaluator(prediction.Program(), sharedInputs(p.model), verdict.MostInBlock)
	if err != nil {
		return err
	}
	defer evaluator.Release()
	for block := range slices.Chunk(source.Every(toClasses.Rows), verdict.MostInBlock) {
		columns := dense.Values(dense.Transpose(toClasses.Block(block[0], 0, len(block), toClasses.Cols)))
		result.record(block[0], block, evaluator.Tables(&program.Set{Samples: len(block), Inputs: map[string]*program.Table{
			graph.Samples: program.TableOf(columns, len(block), true), graph.Bias: biasTable(len(block), bias),
		}}))
	}
	return nil
}
