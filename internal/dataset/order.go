package dataset

import (
	"errors"
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/stat"
)

// Order says how a file had the points of its spectra, which a dataset holds rising. It matters wherever
// columns are matched by their position.
type Order struct {
	// Direction is Rising, Falling or Shuffled. It is empty where nothing is known.
	Direction string `json:"direction"`
	// Places has, for a Shuffled axis, each point's place in the file, from 0.
	Places []int `json:"places,omitempty"`
}

// The directions of an Order.
const (
	Rising   = "rising"
	Falling  = "falling"
	Shuffled = "shuffled"
)

// OrderOf gives the order of a file that has the points of a rising axis in these columns.
func OrderOf(columns []int) Order {
	sorted := slices.Sorted(slices.Values(columns))
	if slices.Equal(columns, sorted) {
		return Order{Direction: Rising}
	}
	places := make([]int, len(columns))
	for j, column := range columns {
		places[j], _ = slices.BinarySearch(sorted, column)
	}
	if slices.Equal(places, Order{Direction: Falling}.places(len(places))) {
		return Order{Direction: Falling}
	}
	return Order{Shuffled, places}
}

// Fits reports whether the order can be that of so many points.
func (o Order) Fits(points int) bool {
	if o.Direction == Shuffled {
		return slices.Equal(slices.Sorted(slices.Values(o.Places)), Order{}.places(points))
	}
	return o.Places == nil && slices.Contains([]string{"", Rising, Falling}, o.Direction)
}

// places gives each point's place in the file.
func (o Order) places(points int) []int {
	if o.Direction == Shuffled {
		return slices.Clone(o.Places)
	}
	places := make([]int, points)
	for j := range places {
		places[j] = j
	}
	if o.Direction == Falling {
		slices.Reverse(places)
	}
	return places
}

// AxisOrder gives the order that d's axis had in its source. One that was never in a file is as it stands.
func AxisOrder(d *Dataset) Order {
	switch order := d.origin.Order; {
	case d.Axis == nil:
		return Order{}
	case !d.origin.Read || !order.Fits(len(d.Axis)):
		return Order{Direction: Rising}
	default:
		return order
	}
}

// findColumns gives the column of d for each of the model's, where only one of the two has an axis.
// Both are taken to have come in one order, whichever of them has been sorted since.
func (d *Dataset) findColumns(in Input) ([]int, error) {
	switch {
	case in.Axis != nil && !d.origin.Read:
		return d.matchMatrix(in)
	case in.Axis != nil && in.Order.Direction == "":
		return nil, fmt.Errorf("the columns have no positions, and the model doesn't record whether its axis rose or "+
			"fell in the training data; add a header with the positions, from %g to %g, or train the model again",
			in.Axis[0], in.Axis[in.Count-1])
	case d.Axis != nil && AxisOrder(d).Direction == "":
		return nil, errors.New("some spectra rise and some fall, and the model has no axis to match them by")
	}
	columns := in.Order.places(in.Count)
	if d.Axis != nil {
		for j, place := range AxisOrder(d).places(in.Count) {
			columns[place] = j
		}
	}
	if d.fitsBetter(reversed(columns), columns, in.Means) {
		return nil, errBackwards
	}
	return columns, nil
}

var errBackwards = errors.New("the spectra seem to run the other way than the model's training data, and only one " +
	"of the two has an axis; reverse the columns, or give both a header with the positions")

// matchMatrix is for a caller's own matrix, which may be in the order of the model's axis or in that of its file.
func (d *Dataset) matchMatrix(in Input) ([]int, error) {
	sorted, asInFile := Order{}.places(in.Count), in.Order.places(in.Count)
	switch {
	case d.fitsBetter(asInFile, sorted, in.Means):
		return asInFile, nil
	case d.fitsBetter(reversed(sorted), sorted, in.Means):
		return nil, errBackwards
	case slices.Equal(sorted, asInFile) || d.fitsBetter(sorted, asInFile, in.Means):
		return sorted, nil
	}
	return nil, errors.New("the model's axis was sorted in training, and these columns may be in either order; " +
		"put them in rising order, and give the dataset their Axis")
}

func reversed(columns []int) []int {
	columns = slices.Clone(columns)
	slices.Reverse(columns)
	return columns
}

// fitsBetter reports whether most samples are clearly more like the mean spectrum in one order of the columns
// than in another.
func (d *Dataset) fitsBetter(these, others []int, means []float64) bool {
	const fewestPoints, mostRows = 10, 32
	rows, cols := d.X.Dims()
	if len(means) < fewestPoints {
		return false
	}
	row, tried := make([]float64, cols), min(rows, mostRows)
	better, judged := 0, 0
	for k := range tried {
		d.X.Row(row, k*rows/tried)
		own, other := misfit(row, these, means), misfit(row, others, means)
		if !math.IsNaN(own + other) {
			judged++
		}
		if own < 0.5 && 2*own < other {
			better++
		}
	}
	return 4*better > 3*judged
}

// misfit is 1 less the correlation of some columns of a row with the means. It is NaN for a flat or empty row.
func misfit(row []float64, columns []int, means []float64) float64 {
	var x, y []float64
	for j, column := range columns {
		if !math.IsNaN(row[column]) {
			x = append(x, row[column])
			y = append(y, means[j])
		}
	}
	return max(1-stat.Correlation(x, y, nil), 0)
}
