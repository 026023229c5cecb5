package explain

import (
	"math"
	"slices"
	"strconv"
	"strings"

	"gonum.org/v1/gonum/floats"

	"github.com/lvqgpu/lvqgpu/engine/internal/model"
	"github.com/lvqgpu/lvqgpu/engine/prep"
	"github.com/lvqgpu/lvqgpu/internal/dataset"
	"github.com/lvqgpu/lvqgpu/internal/dense"
)

// MostNamed is how many features a figure can name.
const MostNamed = 40

// AlongLine reports whether the columns' order means something, and they are better drawn along a line than named.
func AlongLine(c prep.Columns) bool { return c.Axis != nil || c.Count > MostNamed && numbered(c.Names) }

// numbered says whether names are no more than one word and a number, as V1, V2 and V3 are.
func numbered(names []string) bool {
	stem := func(name string) string { return strings.TrimRight(name, "0123456789.") }
	last := math.Inf(-1)
	for _, name := range names {
		number, err := strconv.ParseFloat(strings.TrimPrefix(name[len(stem(name)):], "."), 64)
		if err != nil || stem(name) != stem(names[0]) || number <= last {
			return false
		}
		last = number
	}
	return true
}

// Pairs gives the Λ of a model with a matrix: between bins that cover the columns if those lie AlongLine,
// and else between the top columns. Λ is never formed: a block's sum is the product of Ω's sums over two bins.
func Pairs(m *model.Model) model.Pairs {
	if m.Cut != nil {
		return m.Cut.Pairs
	}
	bins, omega := binsOf(m), StandardOmega(m)
	sums, diagonal := dense.New(len(bins), omega.Rows), make([]float64, len(bins))
	for g, bin := range bins {
		for i := range omega.Rows {
			part := omega.Row(i)[bin[0]:bin[1]]
			sums.Row(g)[i] = floats.Sum(part)
			diagonal[g] += floats.Dot(part, part)
		}
	}
	means := dense.Clone(dense.Gram(1, sums))
	for g, bin := range bins {
		size, row := bin[1]-bin[0], means.Row(g)
		for h, other := range bins {
			switch {
			case h != g:
				row[h] /= float64(size * (other[1] - other[0]))
			case size > 1:
				row[h] = (row[h] - diagonal[g]) / float64(size*(size-1))
			default:
				row[h] = 0
			}
		}
	}
	return model.Pairs{Bins: bins, Means: means}
}

func binsOf(m *model.Model) (bins []dataset.Span) {
	n, most := m.Columns.Count, 100
	if m.Guarded() {
		// With more bins than rows, Λ would span the rows in those bins.
		most = min(most, max(m.TrainingRows()/2, 1))
	}
	if AlongLine(m.Columns) {
		count := min(n, most)
		for b := range count {
			bins = append(bins, dataset.Span{b * n / count, (b + 1) * n / count})
		}
		return bins
	}
	columns := TopFeatures(m, min(most, MostNamed))
	if len(columns) == n {
		slices.Sort(columns)
	}
	for _, j := range columns {
		bins = append(bins, dataset.Span{j, j + 1})
	}
	return bins
}
