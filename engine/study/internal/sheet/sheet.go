// Package sheet writes tables of mixed values as CSV files that a spreadsheet can open safely.
package sheet

import (
	"encoding/csv"
	"fmt"
	"io"
	"math"
	"strconv"

	"github.com/lvqgpu/lvqgpu/engine/metrics"
	"github.com/lvqgpu/lvqgpu/internal/output"
	"github.com/lvqgpu/lvqgpu/internal/phrase"
)

// Sheet is a table that is being written.
type Sheet struct {
	csv    *csv.Writer
	fields []string
}

// Write makes a file of the rows that fill gives.
func Write(path string, fill func(*Sheet)) error {
	return output.Write(path, func(w io.Writer) error {
		s := &Sheet{csv: csv.NewWriter(w)}
		fill(s)
		s.csv.Flush()
		return s.csv.Error()
	})
}

// Row writes values. Nil and NaN are empty, a Spread or an Interval takes two fields, and a []any one an entry.
func (s *Sheet) Row(values ...any) {
	s.fields = s.fields[:0]
	s.add(values...)
	_ = s.csv.Write(s.fields) // the writer keeps its error
}

func (s *Sheet) add(values ...any) {
	for _, value := range values {
		switch v := value.(type) {
		case nil:
			s.fields = append(s.fields, "")
		case string:
			s.fields = append(s.fields, phrase.Cell(v))
		case float64:
			if math.IsNaN(v) {
				s.add(nil)
			} else {
				s.fields = append(s.fields, strconv.FormatFloat(v, 'g', -1, 64))
			}
		case metrics.Float:
			s.add(float64(v))
		case metrics.Spread:
			s.add(v.Mean, v.SD)
		case metrics.Interval:
			if v.Defined() {
				s.add(v.Low, v.High)
			} else {
				s.add(nil, nil)
			}
		case []any:
			s.add(v...)
		default:
			s.fields = append(s.fields, fmt.Sprint(v))
		}
	}
}

// Each gives a value for each entry of a list, to stand side by side in a Row.
func Each[T any](list []T, value func(T) any) []any {
	values := make([]any, len(list))
	for i, entry := range list {
		values[i] = value(entry)
	}
	return values
}

// WithSD gives the headers of a metrics.Spread.
func WithSD(name string) any { return []any{name, name + "_sd"} }

// Ends gives the headers of a metrics.Interval.
func Ends(name string) any { return []any{name + "_low", name + "_high"} }
