package simd

// productInGo is the twin of the products' assembly. It takes four rows of b at a time, which is as
// much reuse as the compiler keeps in registers.
func productInGo[T Float](c, a, b Matrix[T], form Form, mode Mode, depth int) {
	sign := T(signs64[mode])
	rowStep, colStep := a.Stride, 1
	if form == AtB {
		rowStep, colStep = 1, a.Stride
	}
	for i := range c.Rows {
		row := c.Row(i)
		if mode == Set {
			clear(row)
		}
		if form != ABt {
			for first := 0; first < depth; first += shortSum {
				terms := b.Block(first, 0, min(shortSum, depth-first), b.Cols)
				addCombination(row, sign, a.Data[i*rowStep+first*colStep:], colStep, terms)
			}
			continue
		}
		for first := 0; first < b.Rows; first += 4 {
			sums := fourDots(a.Row(i), fourRows(b, first))
			for j, sum := range sums[:min(4, b.Rows-first)] {
				row[first+j] += sign * sum
			}
		}
	}
}

// shortSum is the most terms of a partial sum, which keeps the rounding error as low as the assembly does.
const shortSum = 64

// fourRows repeats the last row where there are no more.
func fourRows[T Float](m Matrix[T], first int) (four [4][]T) {
	for k := range four {
		four[k] = m.Row(min(first+k, m.Rows-1))
	}
	return four
}

// addCombination sums the terms' rows, with weights that lie so far apart, before it adds them to dst.
func addCombination[T Float](dst []T, sign T, weights []T, apart int, terms Matrix[T]) {
	var buffer [256]T
	for left := 0; left < len(dst); left += len(buffer) {
		sums := buffer[:min(len(buffer), len(dst)-left)]
		clear(sums)
		for first := 0; first < terms.Rows; first += 4 {
			var four [4]T
			for k := range min(4, terms.Rows-first) {
				four[k] = weights[(first+k)*apart]
			}
			addFour(sums, four, fourRows(terms.Block(0, left, terms.Rows, len(sums)), first))
		}
		for j, sum := range sums {
			dst[left+j] += sign * sum
		}
	}
}

func fourDots[T Float](x []T, y [4][]T) (sums [4]T) {
	for first := 0; first < len(x); first += shortSum {
		part := x[first:min(first+shortSum, len(x))]
		y0, y1 := y[0][first:][:len(part)], y[1][first:][:len(part)]
		y2, y3 := y[2][first:][:len(part)], y[3][first:][:len(part)]
		var s0, s1, s2, s3 T
		for k, v := range part {
			s0, s1, s2, s3 = s0+v*y0[k], s1+v*y1[k], s2+v*y2[k], s3+v*y3[k]
		}
		sums = [4]T{sums[0] + s0, sums[1] + s1, sums[2] + s2, sums[3] + s3}
	}
	return sums
}

func addFour[T Float](dst []T, w [4]T, y [4][]T) {
	y0, y1, y2, y3 := y[0][:len(dst)], y[1][:len(dst)], y[2][:len(dst)], y[3][:len(dst)]
	w0, w1, w2, w3 := w[0], w[1], w[2], w[3]
	for j := range dst {
		dst[j] += (w0*y0[j] + w1*y1[j]) + (w2*y2[j] + w3*y3[j])
	}
}

// Transpose sets dst to the transpose of src.
func Transpose[T Float](dst, src Matrix[T]) {
	const band = 16 // rows of src, whose lines stay in the cache while they are used up
	for top := 0; top < src.Rows; top += band {
		for j := range src.Cols {
			row := dst.Row(j)[top:min(top+band, src.Rows)]
			for i := range row {
				row[i] = src.Data[(top+i)*src.Stride+j]
			}
		}
	}
}
