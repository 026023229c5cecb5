package flex

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/lvqgpu/lvqgpu/internal/decimal"
	"github.com/lvqgpu/lvqgpu/internal/phrase"
)

// settings are the records "##$NAME= value" of an acqu file.
type settings map[string]string

// readSettings reads the acqu of a folder, or else its twin acqus, and gives its path.
func readSettings(dir string) (found settings, path string, err error) {
	const mostBytes = 1 << 20
	for _, name := range []string{"acqu", "acqus"} {
		path = filepath.Join(dir, name)
		info, err := os.Stat(path)
		if errors.Is(err, fs.ErrNotExist) || err == nil && !info.Mode().IsRegular() {
			continue
		}
		file, err := os.Open(path)
		if err != nil {
			return nil, "", err
		}
		content, err := io.ReadAll(io.LimitReader(file, mostBytes))
		if err := errors.Join(err, file.Close()); err != nil {
			return nil, "", err
		}
		found, err = parseSettings(string(content))
		return found, path, err
	}
	return nil, "", errors.New("a Bruker spectrum needs the file acqu beside it, which has its calibration")
}

func parseSettings(text string) (settings, error) {
	// The better calibrations come late, so a file that was cut would give wrong masses.
	if strings.Contains(text, "##TITLE") && !strings.Contains(text, "##END") {
		return nil, errors.New("its acqu is cut short: it has no ##END=")
	}
	found := settings{}
	for record := range strings.SplitSeq(text, "##") {
		name, value, _ := strings.Cut(record, "=")
		value, _, _ = strings.Cut(value, "$$") // a comment
		if name, isSetting := strings.CutPrefix(name, "$"); isSetting {
			found[name] = strings.Trim(value, " \t\r\n<>")
		}
	}
	return found, nil
}

// numbers gives the values of settings that must be there.
func (s settings) numbers(names ...string) ([]float64, error) {
	values := make([]float64, len(names))
	for k, name := range names {
		text, isThere := s[name]
		value, isNumber := decimal.ParseEither(text)
		switch {
		case !isThere:
			return nil, fmt.Errorf("its acqu lacks the setting %s", name)
		case !isNumber:
			return nil, fmt.Errorf("its acqu has %s for %s, which is no number", phrase.Quote(text), name)
		}
		values[k] = value
	}
	return values, nil
}

// isSet reports whether a setting is a number other than 0.
func (s settings) isSet(name string) bool {
	value, isNumber := decimal.ParseEither(s[name])
	return isNumber && value != 0
}

// numbersAfter gives the run of numbers that follows a word in a setting's value.
func (s settings) numbersAfter(name, word string) (values []float64) {
	_, rest, _ := strings.Cut(s[name], word)
	for field := range strings.FieldsSeq(rest) {
		value, isNumber := decimal.ParseEither(field)
		if !isNumber {
			break
		}
		values = append(values, value)
	}
	return values
}
