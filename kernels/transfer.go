package kernels

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/lvqgpu/lvqgpu/graph/program"
	"github.com/lvqgpu/lvqgpu/kernels/internal/cudac"
	"github.com/lvqgpu/lvqgpu/kernels/internal/driver"
)

// hostValues bounds the values of the runs that are in the host's memory together, on their way.
var hostValues = 16 << 20

// inChunks calls work for as many runs at a time as the host may hold of these buffers.
func (b *batch) inChunks(buffers []*program.Buffer, work func(first, count int) error) error {
	values := 1
	for _, buffer := range buffers {
		values += b.code.Matrices[buffer].Size
	}
	size := max(hostValues/values, 1)
	for first := 0; first < len(b.runs); first += size {
		if err := work(first, min(size, len(b.runs)-first)); err != nil {
			return err
		}
	}
	return nil
}

// loadInputs fills the batch's memory from the job.
func (b *batch) loadInputs(ctx context.Context) error {
	if bytes := b.code.Bytes(len(b.runs), len(b.sets))[cudac.StateRegion]; bytes > 0 {
		if err := b.api.Zero(b.stream, driver.Pointer(b.args.Regions[cudac.StateRegion]), bytes); err != nil {
			return b.blame(err)
		}
	}
	var own []*program.Buffer
	for _, buffer := range b.Program.Buffers {
		var err error
		switch named := buffer.Name != ""; {
		case buffer.Storage == program.Shared && b.SharedTables[buffer.Name] != nil:
			err = b.loadTables(ctx, buffer, b.SharedTables[buffer.Name])
		case buffer.Storage == program.Shared && named:
			err = b.loadShared(ctx, buffer, b.Shared[buffer.Name])
		case buffer.Storage == program.Shared && buffer.Values != nil:
			err = b.loadShared(ctx, buffer, buffer.Values)
		case buffer.Storage == program.PerSet && named:
			err = b.loadSets(ctx, buffer)
		case named:
			own = append(own, buffer)
		}
		if err != nil {
			return err
		}
	}
	if err := b.loadRunTables(ctx); err != nil {
		return err
	}
	return b.inChunks(own, func(first, count int) error { return b.loadRuns(ctx, own, first, count) })
}

func (b *batch) checkLength(buffer *program.Buffer, values []float64) error {
	if size := b.code.Matrices[buffer].Shape.Size(); len(values) != size {
		return fmt.Errorf("input %s has %d values, expected %d", buffer.Name, len(values), size)
	}
	return nil
}

func (b *batch) loadShared(ctx context.Context, buffer *program.Buffer, values []float64) error {
	if err := b.checkLength(buffer, values); err != nil {
		return err
	}
	return b.send(ctx, b.code.Matrices[buffer], 0, [][]float64{values})
}

func (b *batch) loadSets(ctx context.Context, buffer *program.Buffer) error {
	tables := make([]*program.Table, len(b.sets))
	for i, set := range b.sets {
		tables[i] = cmp.Or(set.Inputs[buffer.Name], &program.Table{})
	}
	return b.loadTables(ctx, buffer, tables...)
}

// loadTables uploads each copy of a buffer as it is.
func (b *batch) loadTables(ctx context.Context, buffer *program.Buffer, copies ...*program.Table) error {
	m, tables := b.code.Matrices[buffer], make([][]byte, len(copies))
	for i, t := range copies {
		tables[i] = reinterpret[byte](t.F32)
		if b.Float64 {
			tables[i] = reinterpret[byte](t.F64)
		}
		alike := t.Rows == m.Rows && t.Cols == m.Cols && t.Stride == m.Stride
		if !alike || len(tables[i]) < m.Rows*m.Stride*b.code.ValueBytes {
			return fmt.Errorf("input %s is not a table of %d × %d in the job's precision, as NewTable lays it out",
				buffer.Name, m.Rows, m.Cols)
		}
	}
	size := m.Size * b.code.ValueBytes
	return b.upload(ctx, b.address(m, 0), len(tables)*size, copiesOf(size, tables...))
}

func (b *batch) loadRunTables(ctx context.Context) error {
	runs, orders := make([]cudac.Run, len(b.runs)), make([]int32, 0, b.orders)
	for set := range b.sets {
		for i := b.firstRuns[set]; i < b.firstRuns[set+1]; i++ {
			r := b.Runs[b.runs[i]]
			runs[i] = cudac.Run{
				Seed: r.Seed, Order: int64(len(orders)), Set: int32(set),
				Train: int32(len(r.Train)), Steps: int32(b.Program.Steps(r)), Step: -1,
			}
			if b.Program.Batch > 0 {
				orders = append(orders, r.Train...)
			}
		}
	}
	upload := func(to uint64, bytes []byte) error {
		return b.upload(ctx, driver.Pointer(to), len(bytes), copiesOf(len(bytes), bytes))
	}
	return cmp.Or(
		upload(b.args.Runs, reinterpret[byte](runs)),
		upload(b.args.FirstRuns, reinterpret[byte](b.firstRuns)),
		upload(b.args.Orders, reinterpret[byte](orders)))
}

// loadRuns uploads only the inputs that some run gives: most of an optimiser's states start as 0.
func (b *batch) loadRuns(ctx context.Context, buffers []*program.Buffer, first, count int) error {
	given := make([][][]float64, len(buffers)) // by buffer, then by run
	for j := range given {
		given[j] = make([][]float64, count)
	}
	err := inParallel(ctx, count, func(i int) error {
		inputs, err := b.Load(b.runs[first+i])
		for j, buffer := range buffers {
			if values := inputs[buffer.Name]; err == nil && values != nil {
				given[j][i], err = values, b.checkLength(buffer, values)
			}
		}
		return err
	})
	for j, buffer := range buffers {
		if err == nil && slices.ContainsFunc(given[j], func(values []float64) bool { return values != nil }) {
			err = b.send(ctx, b.code.Matrices[buffer], first, given[j])
		}
	}
	return err
}

// finish hands each run's result to the job.
func (b *batch) finish(ctx context.Context) error {
	record := &cudac.Matrix{Size: len(b.Program.Traces), Stride: len(b.Program.Traces)}
	record.Rows, record.Cols = 1, record.Size
	traces, err := b.fetch(record, driver.Pointer(b.args.Traces), len(b.Checkpoints)*len(b.runs))
	if err != nil {
		return err
	}
	return b.inChunks(b.Program.Outputs, func(first, count int) (err error) {
		outputs := make([][][]float64, len(b.Program.Outputs)) // by buffer, then by run
		for j, buffer := range b.Program.Outputs {
			m := b.code.Matrices[buffer]
			if outputs[j], err = b.fetch(m, b.address(m, first), count); err != nil {
				return err
			}
		}
		return inParallel(ctx, count, func(i int) error {
			var result program.Result
			for checkpoint := range b.Checkpoints {
				result.Traces = append(result.Traces, traces[checkpoint*len(b.runs)+first+i])
			}
			for _, copies := range outputs {
				result.Outputs = append(result.Outputs, copies[i])
			}
			if into := b.Into; into != nil {
				for row := range into.Rows {
					into.SetRow(row, result.Outputs[0][row*into.Cols:][:into.Cols])
				}
				result.Outputs[0] = nil
			}
			return b.Finish(b.runs[first+i], result)
		})
	})
}
