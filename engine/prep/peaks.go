package prep

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"slices"
	"strconv"

	"gonum.org/v1/gonum/floats"

	"github.com/lvqgpu/lvqgpu/internal/dataset"
	"github.com/lvqgpu/lvqgpu/internal/dense"
)

// fewestWithPeak keeps the peaks of one sample, and of its replicate, out of a model.
const fewestWithPeak = 3

// defaultPeaks has MALDIquant's half window for a raw spectrum, and a narrower one for fewer columns.
func defaultPeaks(args []float64, in Columns) {
	if args[1] == fromData {
		args[1] = float64(min(max(in.Count/1000, 2), 20))
	}
}

// buildPeaks gives a row's highest value near each of the fitted columns.
func buildPeaks(s *Stage) error {
	in, near := s.In, int(s.Args[1])/2
	columns := make([]int, len(s.Fitted))
	for k, column := range s.Fitted {
		if column < 0 || column >= float64(in.Count) || column != math.Trunc(column) || k > 0 && column <= s.Fitted[k-1] {
			return fmt.Errorf("the fitted peaks must be rising columns from 0 to %d", in.Count-1)
		}
		columns[k] = int(column)
		s.Windows = append(s.Windows, [2]int{max(columns[k]-near, 0), min(columns[k]+near+1, in.Count)})
	}
	if len(columns) == 0 {
		return errors.New("expected the fitted peaks, got none")
	}
	s.Out = in.pick(columns)
	if in.Names == nil && in.Axis == nil {
		for _, j := range columns {
			s.Out.Names = append(s.Out.Names, "peak at "+strconv.Itoa(j+1))
		}
	}
	s.work = len(columns)
	s.kernel = func(dst, src, heights []float64) error {
		for k, window := range s.Windows {
			heights[k] = floats.Max(src[window[0]:window[1]])
		}
		copy(dst, heights)
		return nil
	}
	return nil
}

// top is a peak of one training row.
type top struct{ column, row int }

// fitPeaks gives the columns at which enough rows have a peak.
func fitPeaks(t training) ([]float64, error) {
	const mostRows = 1024
	t.rows = dataset.Evenly(t.rows, mostRows)
	snr, half, share := t.args[0], int(t.args[1]), t.args[2]
	var tops []top
	rows := 0
	err := t.eachComplete(func(row []float64) {
		for _, column := range topsOf(row, half, snr*noiseOf(row)) {
			tops = append(tops, top{column, rows})
		}
		rows++
	})
	if err != nil {
		return nil, err
	}
	fewest := max(int(math.Ceil(share*float64(rows)-1e-9)), fewestWithPeak)
	columns := gather(tops, rows, half, fewest)
	if columns == nil {
		return nil, t.named(fmt.Errorf("no peak is %g times the noise in %d of the %d training rows", snr, fewest, rows))
	}
	return columns, nil
}

// noiseOf gives the median absolute deviation, as a standard deviation.
func noiseOf(row []float64) float64 {
	const enough, toDeviation = 1024, 1.4826
	sample := dense.Sampled(row, enough)
	median := dense.Median(sample)
	for i, v := range sample {
		sample[i] = math.Abs(v - median)
	}
	return toDeviation * dense.Median(sample)
}

// topsOf gives the columns whose value is above the floor, and the first highest within half columns.
func topsOf(row []float64, half int, floor float64) (columns []int) {
	for j := 1; j < len(row)-1; j++ {
		if v := row[j]; v <= floor || v <= row[j-1] || v < row[j+1] {
			continue
		}
		first := max(j-half, 0)
		if first+floats.MaxIdx(row[first:min(j+half+1, len(row))]) == j {
			columns = append(columns, j)
			j += half
		}
	}
	return columns
}

// gather groups the tops into peaks, and gives the mean column of each that the fewest rows or more have. The most
// crowded place comes first, and takes from each row the nearest top within half columns.
func gather(tops []top, rows, half, fewest int) (columns []float64) {
	slices.SortStableFunc(tops, func(a, b top) int { return a.column - b.column })
	around := func(column, reach int) (first, end int) {
		byColumn := func(t top, column int) int { return t.column - column }
		first, _ = slices.BinarySearchFunc(tops, column-reach, byColumn)
		end, _ = slices.BinarySearchFunc(tops, column+reach+1, byColumn)
		return first, end
	}
	type place struct{ column, crowd int }
	var places []place
	for i, t := range tops {
		if i == 0 || t.column != tops[i-1].column {
			first, end := around(t.column, half/2)
			places = append(places, place{t.column, end - first})
		}
	}
	slices.SortStableFunc(places, func(a, b place) int { return cmp.Compare(b.crowd, a.crowd) })
	taken := make([]bool, len(tops))
	for _, p := range places {
		if first, _ := around(p.column, 0); taken[first] {
			continue
		}
		nearest := make(map[int]int, rows) // by row
		distance := func(i int) int { return max(tops[i].column-p.column, p.column-tops[i].column) }
		for i, end := around(p.column, half); i < end; i++ {
			if known, has := nearest[tops[i].row]; !taken[i] && (!has || distance(i) < distance(known)) {
				nearest[tops[i].row] = i
			}
		}
		sum := 0
		for _, i := range nearest {
			sum += tops[i].column
			taken[i] = true
		}
		if len(nearest) >= fewest {
			columns = append(columns, math.Round(float64(sum)/float64(len(nearest))))
		}
	}
	slices.Sort(columns)
	return slices.Compact(columns)
}
