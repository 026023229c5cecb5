package data

import (
	"errors"
	"fmt"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"

	"github.com/lvqgpu/lvqgpu/internal/decimal"
	"github.com/lvqgpu/lvqgpu/internal/phrase"
)

// labelKey is the same for labels that a person would take for the same.
func labelKey(label string) string {
	key := strings.ToLower(norm.NFKC.String(label))
	if strings.ContainsFunc(key, unicode.IsSpace) {
		key = strings.Join(strings.Fields(key), " ")
	}
	if v, ok := decimal.ParseEither(key); ok && decimal.IsWhole(v) && v < 1e15 && !strings.Contains(key, "e") {
		return decimal.Format(v)
	}
	return strings.TrimSuffix(key, ".")
}

// cleanLabel gives the one spelling of a label that programs write in several, or "" if it is missing.
func cleanLabel(text string) string {
	text = trim(text)
	if isUnknown(text) {
		return ""
	}
	// NumPy writes class 1 as 1.000000e+00, and a workbook holds 0.1 as 0.10000000000000001.
	if v, ok := decimal.ParseEither(text); ok && strings.ContainsAny(text, ".,+") && (decimal.IsWhole(v) || len(text) > 15 || strings.Contains(text, ",")) {
		return decimal.Format(v)
	}
	return norm.NFC.String(text)
}

// speller keeps the labels of a source, over all its chunks, from splitting a class by their spelling.
type speller struct {
	o              Options
	cleaned, byKey map[string]string
	note           string
}

// clean gives the labels of cells. place names a sample for an error.
func (s *speller) clean(cells []string, place func(int) string) ([]string, error) {
	if s.cleaned == nil || len(s.cleaned) > 1<<16 {
		s.cleaned, s.byKey = map[string]string{}, map[string]string{}
	}
	labels := make([]string, len(cells))
	for i, cell := range cells {
		label, seen := s.cleaned[cell]
		if !seen {
			var err error
			if label, err = s.first(cell); err != nil {
				return nil, fmt.Errorf("%s: %w", place(i), err)
			}
			s.cleaned[cell] = label
		}
		labels[i] = label
	}
	return labels, nil
}

func (s *speller) first(cell string) (string, error) {
	if err := checkEncoding(cell); err != nil {
		return "", err
	}
	label := cleanLabel(cell)
	if strings.ContainsFunc(label, unicode.IsControl) || strings.HasPrefix(label, "#") && strings.ContainsAny(label[len(label)-1:], "!?") {
		return "", fmt.Errorf("the label %s is a spreadsheet's error or has a control character in it", phrase.Quote(label))
	}
	if label == "" || s.o.LabelCase == "keep" {
		return label, nil
	}
	key := labelKey(label)
	earlier, seen := s.byKey[key]
	switch {
	case !seen || earlier == label:
		s.byKey[key] = label
	case s.o.LabelCase == "merge":
		s.note = fmt.Sprintf("merged labels such as %s into %s", phrase.Quote(label), phrase.Quote(earlier))
		return earlier, nil
	default:
		s.note = fmt.Sprintf("the labels %s and %s differ only in case or spelling; correct them, or use --label-case merge or --label-case keep", phrase.Quote(earlier), phrase.Quote(label))
		if !s.o.Unlabelled {
			return "", errors.New(s.note)
		}
	}
	return label, nil
}

func checkEncoding(texts ...string) error {
	for _, text := range texts {
		if !utf8.ValidString(text) {
			return fmt.Errorf("%s is not UTF-8; save the file as UTF-8, or name its encoding, as in --encoding windows-1252", phrase.Quote(text))
		}
	}
	return nil
}
