package readtest

import (
	"bytes"
	"compress/gzip"
	"encoding/binary"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

// WriteFiles writes pairs of name and content, and gives their folder.
func WriteFiles(t testing.TB, pairs ...string) string {
	dir := t.TempDir()
	for pair := range slices.Chunk(pairs, 2) {
		path := filepath.Join(dir, pair[0])
		Check(t, os.MkdirAll(filepath.Dir(path), 0o700))
		Check(t, os.WriteFile(path, []byte(pair[1]), 0o600))
	}
	return dir
}

// WriteFile writes content to a file, and gives its path.
func WriteFile(t testing.TB, content string) string {
	return filepath.Join(WriteFiles(t, "file", content), "file")
}

// Lines writes a header, if there is one, and n rows.
func Lines(header string, n int, row func(i int) string) string {
	var text strings.Builder
	if header != "" {
		text.WriteString(header + "\n")
	}
	for i := range n {
		text.WriteString(row(i) + "\n")
	}
	return text.String()
}

// Noise gives a number in [0, 10) with two decimals that depends on i and j alone.
func Noise(i, j int) float64 {
	_, fraction := math.Modf(math.Abs(math.Sin(float64(i*131+j*17+1))) * 4375.85)
	return math.Floor(fraction*1000) / 100
}

// Gzipped packs content.
func Gzipped(content string) string {
	var packed bytes.Buffer
	w := gzip.NewWriter(&packed)
	Must(w.Write([]byte(content)))
	Must(0, w.Close())
	return packed.String()
}

// Bytes joins strings as they are, and numbers of a fixed size or slices of them in little-endian order.
func Bytes(parts ...any) string {
	var joined []byte
	for _, part := range parts {
		if text, ok := part.(string); ok {
			part = []byte(text)
		}
		joined = Must(binary.Append(joined, binary.LittleEndian, part))
	}
	return string(joined)
}

// Padded fills content up with zeros.
func Padded(content string, size int) string {
	return content + strings.Repeat("\x00", size-len(content))
}

// Patched writes parts over content, from an offset on.
func Patched(content string, offset int, parts ...any) string {
	patch := Bytes(parts...)
	return content[:offset] + patch + content[offset+len(patch):]
}
