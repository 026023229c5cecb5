package enginetest

import (
	"archive/zip"
	"bytes"
	"encoding/binary"
	"io"
	"math"
	"slices"
	"strings"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/gonum/stat"

	"github.com/lvqgpu/lvqgpu/engine/data"
	"github.com/lvqgpu/lvqgpu/internal/dense"
)

// LeastResidual fits each row of d by least squares to the stored arrays, and gives the least share of a row's
// distance from its class's mean that is left. An array counts if it has whole rows of d's width. Each
// of those is tried in raw and in standardised units, as a point and as a direction.
func LeastResidual(d *data.Dataset, stored ...[]float64) float64 {
	x := MatrixOf(d)
	rows, n := x.Dims()
	mean, deviation := make([]float64, n), make([]float64, n)
	for j := range n {
		mean[j], deviation[j] = stat.PopMeanStdDev(mat.Col(nil, j, x), nil)
	}
	spanning := slices.Clone(mean)
	for _, array := range stored {
		if len(array)%n != 0 {
			continue
		}
		for v := range slices.Chunk(array, n) {
			once := floats.MulTo(make([]float64, n), v, deviation)
			twice := floats.MulTo(make([]float64, n), once, deviation)
			spanning = append(spanning, slices.Concat(v, once, twice)...)
		}
	}
	basis, least := dense.OrthonormalBeyond(dense.Of(spanning, n), n, 1e-10), math.Inf(1)
	for i := range rows {
		rest, whole := slices.Clone(x.RawRowView(i)), floats.Distance(x.RawRowView(i), classMean(d, x, i), 2)
		for k := range basis.Rows {
			floats.AddScaled(rest, -floats.Dot(rest, basis.Row(k)), basis.Row(k))
		}
		least = min(least, floats.Norm(rest, 2)/whole)
	}
	return least
}

func classMean(d *data.Dataset, x *mat.Dense, row int) []float64 {
	mean, members := make([]float64, x.RawMatrix().Cols), 0.0
	for i, label := range d.Labels {
		if label == d.Labels[row] {
			floats.Add(mean, x.RawRowView(i))
			members++
		}
	}
	floats.Scale(1/members, mean)
	return mean
}

// ArraysIn gives the numbers of each entry of a model's file, or of an .npz file.
func ArraysIn(file []byte) (arrays [][]float64) {
	for _, entry := range Must(zip.NewReader(bytes.NewReader(file), int64(len(file)))).File {
		contents := Must(io.ReadAll(Must(entry.Open())))
		if header, rest, _ := bytes.Cut(contents, []byte("\n")); bytes.Contains(header, []byte("'<f8'")) {
			contents = rest
		} else if !strings.HasSuffix(entry.Name, ".f64") {
			continue
		}
		values := make([]float64, len(contents)/8)
		Must(binary.Decode(contents, binary.LittleEndian, values))
		arrays = append(arrays, values)
	}
	return arrays
}
