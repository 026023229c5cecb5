package kernels

import (
	"cmp"
	"context"
	"fmt"
	"sync"
	"unsafe"

	"github.com/lvqgpu/lvqgpu/graph/program"
	"github.com/lvqgpu/lvqgpu/kernels/internal/cudac"
	"github.com/lvqgpu/lvqgpu/kernels/internal/driver"
)

// stagingBytes bounds the host memory through which runs travel.
var stagingBytes = 64 << 20

func bytesOf[E any](values []E) []byte {
	var e E
	return unsafe.Slice((*byte)(unsafe.Pointer(unsafe.SliceData(values))), len(values)*int(unsafe.Sizeof(e)))
}

// staged is a host's image of some copies of a matrix, in the job's precision.
type staged struct {
	*cudac.Matrix
	table program.Table
}

func (b *batch) stage(m *cudac.Matrix, copies int) *staged {
	s := &staged{Matrix: m, table: program.Table{Stride: 1}} // so that a table's "row" is any position
	if b.Float64 {
		s.table.F64 = make([]float64, copies*m.Size)
	} else {
		s.table.F32 = make([]float32, copies*m.Size)
	}
	return s
}

func tableBytes(t *program.Table) []byte {
	if t.F64 != nil {
		return bytesOf(t.F64)
	}
	return bytesOf(t.F32)
}

func (s *staged) put(index int, name string, values []float64) error {
	if len(values) != s.Shape.Size() {
		return fmt.Errorf("input %s has %d values, expected %d", name, len(values), s.Shape.Size())
	}
	for row := range s.Rows {
		s.table.SetRow(index*s.Size+row*s.Stride, values[row*s.Cols:][:s.Cols])
	}
	return nil
}

func (s *staged) get(index int) []float64 {
	values := make([]float64, s.Shape.Size())
	for row := range s.Rows {
		s.table.Row(values[row*s.Cols:][:s.Cols], index*s.Size+row*s.Stride)
	}
	return values
}

func (b *batch) upload(to driver.Pointer, bytes []byte) error {
	if len(bytes) == 0 {
		return nil
	}
	return b.blame(b.api.Upload(b.stream, to, bytes))
}

// download fetches the copies of a matrix that belong to count runs.
func (b *batch) download(m *cudac.Matrix, from driver.Pointer, count int) (*staged, error) {
	s := b.stage(m, count)
	if count*m.Size == 0 {
		return s, nil
	}
	return s, b.blame(b.api.Download(b.stream, tableBytes(&s.table), from))
}

// inChunks calls work for as many runs at a time as the staging memory holds of these buffers.
func (b *batch) inChunks(buffers []*program.Buffer, work func(first, count int) error) error {
	bytes := 1
	for _, buffer := range buffers {
		bytes += b.code.Matrices[buffer].Size * b.code.ValueBytes
	}
	size := max(stagingBytes/bytes, 1)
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
		case buffer.Storage == program.Shared && named:
			err = b.loadShared(buffer, b.Shared[buffer.Name])
		case buffer.Storage == program.Shared && buffer.Values != nil:
			err = b.loadShared(buffer, buffer.Values)
		case buffer.Storage == program.PerSet && named:
			err = b.loadSets(ctx, buffer)
		case named:
			own = append(own, buffer)
		}
		if err != nil {
			return err
		}
	}
	if err := b.loadRunTables(); err != nil {
		return err
	}
	return b.inChunks(own, func(first, count int) error { return b.loadRuns(ctx, own, first, count) })
}

func (b *batch) loadShared(buffer *program.Buffer, values []float64) error {
	s := b.stage(b.code.Matrices[buffer], 1)
	if err := s.put(0, buffer.Name, values); err != nil {
		return err
	}
	return b.upload(b.address(s.Matrix, 0), tableBytes(&s.table))
}

func (b *batch) loadSets(ctx context.Context, buffer *program.Buffer) error {
	m := b.code.Matrices[buffer]
	for i, set := range b.sets {
		t, size := set.Inputs[buffer.Name], m.Rows*m.Stride*b.code.ValueBytes
		if t == nil || t.Rows != m.Rows || t.Cols != m.Cols || t.Stride != m.Stride || (t.F64 != nil) != b.Float64 || len(tableBytes(t)) < size {
			return fmt.Errorf("input %s is not a table of %d × %d in the job's precision, as NewTable lays it out", buffer.Name, m.Rows, m.Cols)
		}
		if err := cmp.Or(ctx.Err(), b.upload(b.address(m, i), tableBytes(t)[:size])); err != nil {
			return err
		}
	}
	return nil
}

func (b *batch) loadRunTables() error {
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
	return cmp.Or(
		b.upload(driver.Pointer(b.args.Runs), bytesOf(runs)),
		b.upload(driver.Pointer(b.args.FirstRuns), bytesOf(b.firstRuns)),
		b.upload(driver.Pointer(b.args.Orders), bytesOf(orders)))
}

// loadRuns uploads only the inputs that some run gives: most of an optimiser's states start as 0.
func (b *batch) loadRuns(ctx context.Context, buffers []*program.Buffer, first, count int) error {
	images, made := make([]*staged, len(buffers)), make([]sync.Once, len(buffers))
	err := inParallel(ctx, count, func(i int) error {
		inputs, err := b.Load(b.runs[first+i])
		for j, buffer := range buffers {
			if values := inputs[buffer.Name]; err == nil && values != nil {
				made[j].Do(func() { images[j] = b.stage(b.code.Matrices[buffer], count) })
				err = images[j].put(i, buffer.Name, values)
			}
		}
		return err
	})
	for _, s := range images {
		if err == nil && s != nil {
			err = b.upload(b.address(s.Matrix, first), tableBytes(&s.table))
		}
	}
	return err
}

// finish hands each run's result to the job.
func (b *batch) finish(ctx context.Context) error {
	record := &cudac.Matrix{Size: len(b.Program.Traces)}
	record.Rows, record.Cols = 1, record.Size
	traces, err := b.download(record, driver.Pointer(b.args.Traces), len(b.Checkpoints)*len(b.runs))
	if err != nil {
		return err
	}
	return b.inChunks(b.Program.Outputs, func(first, count int) (err error) {
		outputs := make([]*staged, len(b.Program.Outputs))
		for j, buffer := range b.Program.Outputs {
			m := b.code.Matrices[buffer]
			if outputs[j], err = b.download(m, b.address(m, first), count); err != nil {
				return err
			}
		}
		return inParallel(ctx, count, func(i int) error {
			var result program.Result
			for checkpoint := range b.Checkpoints {
				result.Traces = append(result.Traces, traces.get(checkpoint*len(b.runs)+first+i))
			}
			for _, s := range outputs {
				result.Outputs = append(result.Outputs, s.get(i))
			}
			return b.Finish(b.runs[first+i], result)
		})
	})
}
