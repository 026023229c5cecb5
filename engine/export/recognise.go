package export

import (
	"archive/zip"
	"context"
	"encoding/csv"
	"errors"
	"io"
	"os"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/lvqgpu/lvqgpu/engine"
	"github.com/lvqgpu/lvqgpu/internal/output"
	"github.com/lvqgpu/lvqgpu/internal/phrase"
)

// IsONNX reports whether a file is one that ONNX wrote.
func IsONNX(path string) bool {
	const producerField = "\x12\x06" + producer // its tag, its length and its text
	start := output.Start(path, 32)
	return strings.HasPrefix(start, "\x08") && strings.Contains(start, producerField)
}

// IsNPZ reports whether a file is one that NPZ wrote.
func IsNPZ(path string) bool {
	archive, err := zip.OpenReader(path)
	if err != nil {
		return false
	}
	defer func() { _ = archive.Close() }()
	first := legend(&engine.Model{})
	return slices.EqualFunc(archive.File[:min(len(first), len(archive.File))], first,
		func(entry *zip.File, a array) bool { return entry.Name == a.name+".npy" })
}

// ownHeader matches the start of those tables whose header no table of samples has.
var ownHeader = regexp.MustCompile(`^(feature,relevance(,importance)?|number,eigenvalue|kind,id,class(,axis_\d+)+|` +
	strings.Join(bandHeader, ",") + `)\n`)

// IsCSV reports whether a file is one that CSV wrote. Prototypes and Ω look just like samples, so they
// count only with the rows and columns that those of m have.
func IsCSV(path string, m *engine.Model) bool {
	if ownHeader.MatchString(output.Start(path, 1<<20)) {
		return true
	}
	return m != nil && slices.ContainsFunc([]string{Prototypes, RawOmega}, func(name string) bool {
		p, err := Options{}.part(context.Background(), m, name)
		return err == nil && p.couldBe(path)
	})
}

// couldBe reports whether a file has the part's text, and computed numbers in the places of its numbers.
func (p part) couldBe(path string) bool {
	file, err := os.Open(path)
	if err != nil {
		return false
	}
	defer func() { _ = file.Close() }()
	table := csv.NewReader(file)
	isWritten := func(field, text string) bool { return field == phrase.Cell(text) }
	if header, err := table.Read(); err != nil || !slices.EqualFunc(header, p.header, isWritten) {
		return false
	}
	for i := range p.rows {
		texts, _ := p.row(i)
		record, err := table.Read()
		if err != nil || !slices.EqualFunc(record[:len(texts)], texts, isWritten) || !computed(record[len(texts):]) {
			return false
		}
	}
	_, err = table.Read()
	return errors.Is(err, io.EOF)
}

// computed reports whether numbers are spelled as CSV spells them, and are 0 or have more digits than a
// measurement has.
func computed(fields []string) bool {
	const manyDigits = 14
	long, zero := false, true
	for _, field := range fields {
		v, err := strconv.ParseFloat(field, 64)
		if err != nil || formatNumber(v) != field {
			return false
		}
		long = long || len(field) > manyDigits
		zero = zero && v == 0
	}
	return long || zero
}
