package simd

import (
	"runtime"
	"unsafe"

	"github.com/lvqgpu/lvqgpu/internal/simd/internal/abi"
)

// Matrix is a view of memory in which row i starts at Data[i·Stride].
type Matrix[T Float] struct {
	Data               []T
	Rows, Cols, Stride int
}

// Row gives row i.
func (m Matrix[T]) Row(i int) []T { return m.Data[i*m.Stride:][:m.Cols] }

// Block gives the part with that many rows and columns whose first entry is (i, j).
func (m Matrix[T]) Block(i, j, rows, cols int) Matrix[T] {
	return Matrix[T]{m.Data[min(i*m.Stride+j, len(m.Data)):], rows, cols, m.Stride}
}

func (m Matrix[T]) check(rows, cols int) {
	if m.Rows != rows || m.Cols != cols {
		panic("simd: the sizes of a product do not match")
	}
	_ = m.Data[(rows-1)*m.Stride+cols-1]
}

func (m Matrix[T]) at(i, j int) uintptr { return address(&m.Data[i*m.Stride+j]) }

// Form says which factor of a product is transposed.
type Form uint8

// The forms.
const (
	AB Form = iota
	ABt
	AtB
)

// Mode says what a product does to its destination.
type Mode uint8

// The modes.
const (
	Set Mode = iota
	Plus
	Minus
)

// Product sets c to the product of a and b, or adds or subtracts it. It touches nothing outside the
// three views, none of which may be empty, and c may not overlap the others.
func Product[T Float](c, a, b Matrix[T], form Form, mode Mode) {
	c.check(c.Rows, c.Cols)
	depth := a.Cols
	if form == AtB {
		depth = a.Rows
		a.check(depth, c.Rows)
	} else {
		a.check(c.Rows, depth)
	}
	if form == ABt {
		b.check(c.Cols, depth)
	} else {
		b.check(depth, c.Cols)
	}
	switch {
	case routines[T]() == nil:
		productInGo(c, a, b, form, mode, depth)
	case form == ABt:
		dots(c, a, b, mode)
	default:
		outers(c, a, b, form, mode, depth)
	}
	runtime.KeepAlive(a.Data)
	runtime.KeepAlive(b.Data)
	runtime.KeepAlive(c.Data)
}

var (
	signs32 = [...]float32{Set: 1, Plus: 1, Minus: -1}
	signs64 = [...]float64{Set: 1, Plus: 1, Minus: -1}
)

func sign[T Float](mode Mode) uintptr {
	if SizeOf[T]() == 4 {
		return address(&signs32[mode])
	}
	return address(&signs64[mode])
}

// evenly gives the size of the fewest equal parts of n that are at most limit, in whole units.
func evenly(n, limit, unit int) int {
	if n <= limit {
		return n
	}
	parts := (n + limit - 1) / limit
	return ((n+parts-1)/parts + unit - 1) / unit * unit
}

// outers keeps a panel of b in the first cache while the rows of a block of a, in the second, pass by.
func outers[T Float](c, a, b Matrix[T], form Form, mode Mode, depth int) {
	size, lanes, table := SizeOf[T](), Lanes[T](), routines[T]()
	height := min(c.Rows, abi.MaxRows)
	if c.Rows%height != 0 && c.Rows%4 == 0 {
		height = 4
	}
	widest := current.OuterVectors(height)
	t := abi.Tile{ARow: a.Stride * size, ACol: size, BRow: b.Stride * size, CRow: c.Stride * size, Sign: sign[T](mode)}
	if form == AtB {
		t.ARow, t.ACol = t.ACol, t.ARow
	}
	// Wider vectors make a wider panel, which must be shorter to stay in that cache.
	part, block := evenly(depth, min(128, 4096/current.Width), 1), 720/size
	if depth <= 16 && c.Cols > c.Rows {
		block = height // too little of b to keep: writing c in order matters more
	}
	for top := 0; top < c.Rows; top += block {
		rows := min(block, c.Rows-top)
		for k := 0; k < depth; k += part {
			t.K = min(part, depth-k)
			t.Accumulate = k + int(mode) // 0 only for the first part of a Set
			startOfA := a.at(0, 0) + uintptr(top*t.ARow+k*t.ACol)
			for left := 0; left < c.Cols; {
				vectors := (c.Cols - left) / lanes
				if vectors == widest+1 && widest > 2 {
					vectors /= 2 // a last panel of one vector would wait for its own sums
				}
				vectors = min(vectors, widest)
				width := vectors * lanes
				if vectors == 0 {
					width = c.Cols - left
					t.Mask = mask(width * size)
				}
				t.A, t.B, t.C = startOfA, b.at(k, left), c.at(top, left)
				if rows <= height { // one row of tiles: the routine goes along it
					t.Count = (c.Cols - left) / width
					t.AStep, t.BStep, t.CStep = 0, width*size, width*size
					call(table[abi.Outer(rows, vectors)], unsafe.Pointer(&t))
					left += t.Count * width
					continue
				}
				t.Count = rows / height
				t.AStep, t.BStep, t.CStep = height*t.ARow, 0, height*t.CRow
				call(table[abi.Outer(height, vectors)], unsafe.Pointer(&t))
				if rest := rows % height; rest > 0 {
					t.Count = 1
					call(table[abi.Outer(rest, vectors)], unsafe.Pointer(&t))
				}
				left += width
			}
		}
	}
}

// dots keeps a few rows of b in the first cache while a block of a, in the second, passes by.
func dots[T Float](c, a, b Matrix[T], mode Mode) {
	size, lanes, table := SizeOf[T](), Lanes[T](), routines[T]()
	height := current.DotRows()
	t := abi.Tile{ARow: a.Stride * size, BRow: b.Stride * size, CRow: c.Stride * size, Sign: sign[T](mode)}
	t.AStep, t.CStep = height*t.ARow, height*t.CRow
	const partBytes = 3072 // of a row: those of a tile then fill two thirds of the first cache
	part := evenly(a.Cols, partBytes/size, 64/size)
	block := 72 * (partBytes / size / part)
	for top := 0; top < c.Rows; top += block {
		rows := min(block, c.Rows-top)
		for k := 0; k < a.Cols; k += part {
			depth := min(part, a.Cols-k)
			t.K = depth / lanes * current.Width
			t.Accumulate = k + int(mode) // 0 only for the first part of a Set
			t.Mask = 0
			if depth%lanes > 0 {
				t.Mask = mask(depth % lanes * size)
			}
			for left := 0; left < c.Cols; left += abi.MaxDots {
				cols := min(abi.MaxDots, c.Cols-left)
				t.A, t.B, t.C = a.at(top, k), b.at(left, k), c.at(top, left)
				if t.Count = rows / height; t.Count > 0 {
					call(table[abi.Dots(height, cols)], unsafe.Pointer(&t))
				}
				if rest := rows % height; rest > 0 {
					t.Count = 1
					call(table[abi.Dots(rest, cols)], unsafe.Pointer(&t))
				}
			}
		}
	}
}
