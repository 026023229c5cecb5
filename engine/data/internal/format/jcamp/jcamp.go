// Package jcamp reads JCAMP-DX files that list their points as pairs. Such a file is a series of labelled
// records, "##LABEL= value", one of which has the points in the lines below it.
package jcamp

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/lvqgpu/lvqgpu/engine/data/internal/format"
	"github.com/lvqgpu/lvqgpu/engine/data/internal/format/text"
	"github.com/lvqgpu/lvqgpu/engine/data/internal/lexicon"
	"github.com/lvqgpu/lvqgpu/engine/data/internal/limit"
	"github.com/lvqgpu/lvqgpu/engine/data/internal/option"
	"github.com/lvqgpu/lvqgpu/engine/data/internal/seq"
	"github.com/lvqgpu/lvqgpu/engine/data/internal/spectrum"
	"github.com/lvqgpu/lvqgpu/internal/dataset"
	"github.com/lvqgpu/lvqgpu/internal/decimal"
	"github.com/lvqgpu/lvqgpu/internal/phrase"
)

// Format is known by its first label, and by one of the standard's own.
var Format = format.Format{Name: "JCAMP-DX", Matches: matches, Spectra: read, Extensions: []string{"jdx", "dx"}}

func matches(f *format.File) bool {
	if !strings.HasPrefix(lexicon.Trim(f.Head), "##") {
		return false
	}
	for line := range strings.FieldsFuncSeq(f.Head, func(r rune) bool { return r == '\n' || r == '\r' }) {
		if label, _, ok := cutLabel(line); ok && (label == "JCAMPDX" || holdsPoints(label)) {
			return true
		}
	}
	return false
}

func holdsPoints(label string) bool {
	return label == "XYDATA" || label == "XYPOINTS" || label == "PEAKTABLE"
}

// cutLabel splits the first line of a record. Case, spaces, dashes, slashes and underscores don't count in a label.
func cutLabel(line string) (label, value string, ok bool) {
	record, isLabelled := strings.CutPrefix(lexicon.Trim(line), "##")
	label, value, hasValue := strings.Cut(record, "=")
	if !isLabelled || !hasValue {
		return "", "", false
	}
	label = strings.Map(func(r rune) rune {
		if strings.ContainsRune(" -/_", r) {
			return -1
		}
		return r
	}, label)
	return strings.ToUpper(label), lexicon.Trim(value), true
}

type reader struct {
	budget *limit.Budget
	// stated has the numbers that the header gives for some labels.
	stated map[string]float64
	// spectrum is nil until the points start, and inPoints is set while they go on.
	spectrum        *spectrum.Spectrum
	inPoints, ended bool
	xUnits, yUnits  string
}

func read(f *format.File, o option.Options) ([]*spectrum.Spectrum, []string, error) {
	lines, err := text.NewReader(f, o.Encoding)
	if err != nil {
		return nil, nil, err
	}
	r := &reader{budget: f.Budget, stated: map[string]float64{"XFACTOR": 1, "YFACTOR": 1}}
	err = lines.EachLine(func(line string, number int) error {
		if err := r.addLine(line); err != nil {
			return fmt.Errorf("line %d: %w", number, err)
		}
		return nil
	})
	if err == nil {
		err = r.finish()
	}
	if err != nil {
		return nil, nil, err
	}
	r.spectrum.Units = dataset.StatedUnits(r.xUnits, r.yUnits)
	r.spectrum.ID = spectrum.Stem(f.Name)
	return []*spectrum.Spectrum{r.spectrum}, nil, nil
}

func notRead(variant string) error {
	return fmt.Errorf("JCAMP-DX with %s isn't read; export each spectrum as two columns of text", variant)
}

func (r *reader) addLine(line string) error {
	line, _, _ = strings.Cut(line, "$$") // a comment
	label, value, isLabelled := cutLabel(line)
	if !isLabelled {
		return r.addPoints(line)
	}
	r.inPoints = holdsPoints(label)
	switch {
	case label == "BLOCKS" || label == "NTUPLES" || r.inPoints && r.spectrum != nil || r.ended && label == "TITLE":
		return notRead("several spectra")
	case r.inPoints && strings.ReplaceAll(value, " ", "") != "(XY..XY)":
		return notRead("points in the form " + phrase.Printable(value))
	case r.inPoints:
		r.spectrum = &spectrum.Spectrum{}
		if label == "PEAKTABLE" {
			r.spectrum.Mode = spectrum.Peaks
		}
	case label == "XUNITS":
		r.xUnits = value
	case label == "YUNITS":
		r.yUnits = value
	case label == "END":
		r.ended = true
	case label == "XFACTOR" || label == "YFACTOR" || label == "NPOINTS":
		v, ok := decimal.ParseEither(value)
		if !ok || v == 0 {
			return fmt.Errorf("%s is no %s", phrase.Quote(value), label)
		}
		r.stated[label] = v
	}
	return nil
}

func (r *reader) addPoints(line string) error {
	if !r.inPoints {
		return nil
	}
	cells := strings.FieldsFunc(line, func(r rune) bool { return strings.ContainsRune(",; \t\r", r) })
	if len(cells)%2 != 0 {
		return errors.New("a position lacks its value")
	}
	s := r.spectrum
	for pair := range slices.Chunk(cells, 2) {
		x, isPosition := decimal.Parse(pair[0], '.')
		y, isValue := lexicon.Plain.Value(pair[1])
		if !isPosition || !isValue {
			return fmt.Errorf("%s is no pair of numbers", phrase.Quote(strings.Join(pair, ",")))
		}
		s.X, s.Y = append(s.X, x), append(s.Y, y)
	}
	if len(s.X) > limit.Columns {
		return limit.ErrManyColumns
	}
	return r.budget.Take(len(cells), limit.NumberBytes)
}

// finish checks that all points have come, and scales them.
func (r *reader) finish() error {
	s := r.spectrum
	if s == nil || len(s.X) == 0 {
		return errors.New("the JCAMP-DX file has no points")
	}
	count, isStated := r.stated["NPOINTS"]
	if isStated && count != float64(len(s.X)) {
		return fmt.Errorf("NPOINTS is %g, but there are %d points", count, len(s.X))
	}
	if !isStated && !r.ended {
		return errors.New("the file is cut short: it has no ##END=")
	}
	for i := range s.X {
		s.X[i] *= r.stated["XFACTOR"]
		s.Y[i] *= r.stated["YFACTOR"]
	}
	switch {
	case !seq.AllFinite(s.X):
		return errors.New("a position is not finite")
	case s.Mode == spectrum.Peaks:
		return nil
	}
	return s.Order()
}
