package split

import (
	"bytes"
	"encoding/binary"
	"hash/maphash"
	"math"
	"slices"

	"github.com/lvqgpu/lvqgpu/internal/dataset"
)

// Duplicates counts the rows that equal an earlier row. Missing values equal each other. A matrix
// that Dataset.Check would refuse has none.
func Duplicates(x dataset.Rows) int {
	if (&dataset.Dataset{X: x}).Check() != nil {
		return 0
	}
	return countRepeats(firstEqual(x))
}

func countRepeats(first []int) (count int) {
	for row, earlier := range first {
		if earlier != row {
			count++
		}
	}
	return count
}

// firstEqual gives for each row the first that equals it, which may be itself.
func firstEqual(x dataset.Rows) []int {
	rows, cols := x.Dims()
	values := make([]float64, cols)
	encode := func(dst []byte, row int) []byte {
		x.Row(values, row)
		for j, v := range values {
			if math.IsNaN(v) {
				v = math.NaN()
			} else if v == 0 {
				v = 0 // not -0
			}
			binary.LittleEndian.PutUint64(dst[8*j:], math.Float64bits(v))
		}
		return dst
	}
	current, other := make([]byte, 8*cols), make([]byte, 8*cols)
	seed, seen := maphash.MakeSeed(), make(map[uint64][]int, rows)
	first := make([]int, rows)
	for row := range rows {
		hash := maphash.Bytes(seed, encode(current, row))
		isSame := func(earlier int) bool { return bytes.Equal(current, encode(other, earlier)) }
		if k := slices.IndexFunc(seen[hash], isSame); k >= 0 {
			first[row] = seen[hash][k]
		} else {
			first[row] = row
			seen[hash] = append(seen[hash], row)
		}
	}
	return first
}
