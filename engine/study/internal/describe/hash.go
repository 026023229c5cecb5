// Package describe works out what a study records of its data and its splits.
package describe

import (
	"crypto/sha256"
	"encoding/binary"
	"encoding/hex"
	"fmt"
	"math"
	"slices"

	"github.com/lvqgpu/lvqgpu/engine/data"
	"github.com/lvqgpu/lvqgpu/engine/split"
)

// Hash is of a dataset's values, labels, groups and names.
func Hash(d *data.Dataset) string {
	samples, features := d.X.Dims()
	hash := sha256.New()
	_, _ = fmt.Fprintf(hash, "%d %d %q %q %q %q %v\n", samples, features, d.Labels, d.Groups, d.IDs, d.Features, d.Axis)
	row, packed := make([]float64, features), make([]byte, 8*features)
	for i := range samples {
		d.X.Row(row, i)
		for j, v := range row {
			if math.IsNaN(v) {
				v = math.NaN() // its bits depend on how it arose
			}
			binary.LittleEndian.PutUint64(packed[8*j:], math.Float64bits(v))
		}
		hash.Write(packed)
	}
	return hex.EncodeToString(hash.Sum(nil))
}

// HashSplits is of the rows of all splits.
func HashSplits(splits []split.Split) string {
	hash := sha256.New()
	var packed []byte
	for _, s := range splits {
		packed = packed[:0]
		for _, n := range slices.Concat([]int{len(s.Train), len(s.Test)}, s.Train, s.Test) {
			packed = binary.LittleEndian.AppendUint32(packed, uint32(n))
		}
		hash.Write(packed)
	}
	return hex.EncodeToString(hash.Sum(nil))
}
