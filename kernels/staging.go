package kernels

import (
	"context"
	"unsafe"

	"github.com/lvqgpu/lvqgpu/graph/program"
	"github.com/lvqgpu/lvqgpu/internal/parallel"
	"github.com/lvqgpu/lvqgpu/kernels/internal/cudac"
	"github.com/lvqgpu/lvqgpu/kernels/internal/driver"
)

// Values travel in pieces of half a lane's pinned memory: the host's cores work on one half while the GPU
// copies the other.

// mover fills or empties the part of the pinned memory that stands for the bytes from offset on.
type mover func(pinned []byte, offset int)

// piece gives the pinned memory for the nth piece of that many bytes, which is empty beyond their end.
func (l *lane) piece(n, bytes int) (pinned []byte, offset int) {
	half := len(l.staging) / 2
	offset = n * half
	return l.staging[n%2*half:][:max(min(half, bytes-offset), 0)], offset
}

func (move mover) inParallel(pinned []byte, offset int) {
	const grain = 256 << 10
	parallel.Threads(0).Blocks(len(pinned), grain, func(_, from, to int) { move(pinned[from:to], offset+from) })
}

// upload returns when the bytes that fill gives are on the GPU.
func (l *lane) upload(ctx context.Context, to driver.Pointer, bytes int, fill mover) error {
	for n := 0; ; n++ {
		pinned, offset := l.piece(n, bytes)
		fill.inParallel(pinned, offset)
		if err := l.wait(); err != nil || len(pinned) == 0 {
			return err
		}
		if err := ctx.Err(); err != nil {
			return err
		}
		if err := l.api.Upload(l.stream, to+driver.Pointer(offset), pinned); err != nil {
			return l.blame(err)
		}
	}
}

// download hands bytes of the GPU to take.
func (l *lane) download(from driver.Pointer, bytes int, take mover) error {
	for n := 0; ; n++ {
		pinned, offset := l.piece(n, bytes)
		if len(pinned) > 0 {
			if err := l.api.Download(l.stream, pinned, from+driver.Pointer(offset)); err != nil {
				return l.blame(err)
			}
		}
		if n > 0 {
			take.inParallel(l.piece(n-1, bytes))
		}
		if err := l.wait(); err != nil || len(pinned) == 0 {
			return err
		}
	}
}

// reinterpret gives a slice's memory as one of another type.
func reinterpret[To, From any](values []From) []To {
	var from From
	var to To
	length := len(values) * int(unsafe.Sizeof(from)) / int(unsafe.Sizeof(to))
	return unsafe.Slice((*To)(unsafe.Pointer(unsafe.SliceData(values))), length)
}

// copiesOf fills copies that lie size bytes apart. What is between them is left as it is.
func copiesOf(size int, copies ...[]byte) mover {
	return func(pinned []byte, offset int) {
		for len(pinned) > 0 {
			source, within := copies[offset/size], offset%size
			n := min(size-within, len(pinned))
			copy(pinned[:n], source[min(within, len(source)):])
			pinned, offset = pinned[n:], offset+n
		}
	}
}

// entriesOf pairs each stretch of a row in copies of a matrix with its place among that copy's values,
// which are row by row without padding. The stretch is the only row of a table. A copy without values
// is filled with zeros.
func (b *batch) entriesOf(m *cudac.Matrix, copies [][]float64, convert func(*program.Table, []float64)) mover {
	size := b.code.ValueBytes
	return func(pinned []byte, offset int) {
		var stretch program.Table
		for at, end := offset/size, (offset+len(pinned))/size; at < end; {
			values, row, col := copies[at/m.Size], at%m.Size/m.Stride, at%m.Size%m.Stride
			here, n := pinned[at*size-offset:], min(m.Size-at%m.Size, end-at)
			switch {
			case values == nil:
				clear(here[:n*size])
			case row >= m.Rows:
			case col >= m.Cols:
				n = min(n, m.Stride-col)
			default:
				n = min(n, m.Cols-col)
				if m.Stride == m.Cols { // the rows have no gaps, and can go together
					n = min(len(values)-row*m.Cols-col, end-at)
				}
				if b.Float64 {
					stretch.F64 = reinterpret[float64](here)
				} else {
					stretch.F32 = reinterpret[float32](here)
				}
				convert(&stretch, values[row*m.Cols+col:][:n])
			}
			at += n
		}
	}
}

// send uploads the values of some copies of a matrix.
func (b *batch) send(ctx context.Context, m *cudac.Matrix, first int, copies [][]float64) error {
	fill := b.entriesOf(m, copies, func(pinned *program.Table, values []float64) { pinned.SetRow(0, values) })
	return b.upload(ctx, b.address(m, first), len(copies)*m.Size*b.code.ValueBytes, fill)
}

// fetch downloads the values of count copies of a matrix.
func (b *batch) fetch(m *cudac.Matrix, from driver.Pointer, count int) ([][]float64, error) {
	copies := make([][]float64, count)
	parallel.Threads(0).Blocks(count, 1+(1<<15)/max(m.Size, 1), func(_, from, to int) {
		for i := from; i < to; i++ {
			copies[i] = make([]float64, m.Shape.Size())
		}
	})
	take := b.entriesOf(m, copies, func(pinned *program.Table, values []float64) { pinned.Row(values, 0) })
	return copies, b.download(from, count*m.Size*b.code.ValueBytes, take)
}
