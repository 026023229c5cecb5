package verdict

import (
	"github.com/lvqgpu/lvqgpu/cpu"
	"github.com/lvqgpu/lvqgpu/engine/internal/model"
	"github.com/lvqgpu/lvqgpu/engine/internal/source"
	"github.com/lvqgpu/lvqgpu/graph"
	"github.com/lvqgpu/lvqgpu/graph/program"
	"github.com/lvqgpu/lvqgpu/internal/dense"
)

// MostInBlock is the most samples that a Block holds.
const MostInBlock = 192

// Judge is a model's compiled verdicts. It is safe for concurrent use.
type Judge struct {
	*Reader
	verdicts  graph.Verdicts
	evaluator *cpu.Evaluator
}

// NewJudge compiles the verdicts that the arrays hold.
func NewJudge(r *Reader, arrays map[string]dense.Matrix) (*Judge, error) {
	lowered, inputs := Program(arrays)
	evaluator, err := cpu.NewEvaluator(lowered, inputs, MostInBlock)
	return &Judge{r, model.VerdictsOf(arrays), evaluator}, err
}

// Program gives the graph.Verdicts of some arrays, with its shared inputs.
func Program(arrays map[string]dense.Matrix) (*program.Program, map[string][]float64) {
	verdicts, inputs := model.VerdictsOf(arrays), map[string][]float64{}
	for _, a := range verdicts.Arrays() {
		inputs[a.Name] = dense.Values(arrays[a.Name])
	}
	return verdicts.Program(), inputs
}

// Release lets a later Judge have j's memory. It is optional, and must be the last use of j.
func (j *Judge) Release() { j.evaluator.Release() }

// Block is some samples on their way to their verdicts.
type Block struct {
	*Judge
	raw           source.Samples
	binned, signs *program.Table
	// farthestFeature has that of each sample's graph.SignOvershoot.
	farthestFeature []int
	rawRow, z       []float64
}

// NewBlock has room for so many of the raw samples.
func (j *Judge) NewBlock(raw source.Samples, samples int) *Block {
	return &Block{
		Judge: j, raw: raw, farthestFeature: make([]int, samples),
		binned: program.NewTable(samples, j.verdicts.Bins, true), signs: program.NewTable(graph.SignCount, samples, true),
		rawRow: make([]float64, raw.Features), z: make([]float64, j.model.Columns.Count),
	}
}

// Read makes a raw row the block's sample i, given its values as the model's geometry has admitted them.
func (b *Block) Read(i, row int, admitted []float64) error {
	if err := b.raw.Read(b.rawRow, row); err != nil {
		return err
	}
	var signs signs
	b.readRaw(&signs, b.rawRow)
	copy(b.z, admitted)
	b.farthestFeature[i] = b.standardise(&signs, b.z)
	b.bin(b.binned.F64[i*b.binned.Stride:][:b.binned.Cols], b.z)
	for sign, value := range signs {
		b.signs.F64[sign*b.signs.Stride+i] = value
	}
	return nil
}

// tables runs the program, with the two signs that a prediction gives.
func (b *Block) tables(far, between []float64) []*program.Table {
	copy(b.signs.F64[int(graph.SignFar)*b.signs.Stride:], far)
	copy(b.signs.F64[int(graph.SignBetween)*b.signs.Stride:], between)
	inputs := map[string]*program.Table{graph.Samples: b.binned, graph.Signs: b.signs}
	return b.evaluator.Tables(&program.Set{Samples: len(far), Inputs: inputs})
}
