package assemble

import (
	"fmt"
	"strings"
	"unicode"

	"github.com/lvqgpu/lvqgpu/engine/data/internal/lexicon"
	"github.com/lvqgpu/lvqgpu/engine/data/internal/option"
	"github.com/lvqgpu/lvqgpu/internal/dataset"
	"github.com/lvqgpu/lvqgpu/internal/phrase"
	"github.com/lvqgpu/lvqgpu/internal/usage"
)

// speller keeps the labels of a source, over all its chunks, from splitting a class by their spelling.
type speller struct {
	o option.Options
	// byCell has the label of each cell seen so far, and byKey the first label with each lexicon.LabelKey.
	byCell, byKey map[string]string
	// note is for the summary.
	note string
}

// setLabels gives a dataset the labels that some cells spell.
func (s *speller) setLabels(d *dataset.Dataset, cells []string) error {
	const mostRemembered = 1 << 16
	if s.byCell == nil || len(s.byCell) > mostRemembered {
		s.byCell, s.byKey = map[string]string{}, map[string]string{}
	}
	d.Labels = make([]string, len(cells))
	for i, cell := range cells {
		label, seen := s.byCell[cell]
		if !seen {
			var err error
			label, err = s.learn(cell)
			if err != nil {
				return fmt.Errorf("%s: %w", d.Place(i), err)
			}
			s.byCell[cell] = label
		}
		d.Labels[i] = label
	}
	return nil
}

// learn gives the label of a cell that is new.
func (s *speller) learn(cell string) (string, error) {
	if err := lexicon.CheckEncoding(cell); err != nil {
		return "", err
	}
	label := lexicon.CleanLabel(cell)
	if strings.ContainsFunc(label, unicode.IsControl) || isSpreadsheetError(label) {
		return "", fmt.Errorf("the label %s is a spreadsheet's error or has a control character in it", phrase.Quote(label))
	}
	if label == "" || s.o.LabelCase == "keep" {
		return label, nil
	}
	key := lexicon.LabelKey(label)
	earlier, seen := s.byKey[key]
	if !seen || earlier == label {
		s.byKey[key] = label
		return label, nil
	}
	if s.o.LabelCase == "merge" {
		s.note = fmt.Sprintf("merged labels such as %s into %s", phrase.Quote(label), phrase.Quote(earlier))
		return earlier, nil
	}
	err := usage.Errorf("the labels %s and %s differ only in case or spelling; "+
		"correct them, or use {label-case} merge or {label-case} keep", phrase.Quote(earlier), phrase.Quote(label))
	if !s.o.Unlabelled {
		return "", err
	}
	s.note = usage.Spell(s.o.Spell, err)
	return label, nil
}

// isSpreadsheetError knows cells such as #DIV/0! and #NAME?.
func isSpreadsheetError(cell string) bool {
	return strings.HasPrefix(cell, "#") && (strings.HasSuffix(cell, "!") || strings.HasSuffix(cell, "?"))
}
