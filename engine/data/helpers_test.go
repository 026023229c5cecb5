package data

import (
	"bytes"
	"compress/gzip"
	"compress/zlib"
	"encoding/base64"
	"encoding/binary"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/xuri/excelize/v2"

	"github.com/lvqgpu/lvqgpu/internal/dataset"
)

func fixture(name string) string { return filepath.Join("..", "..", "testdata", "data", name) }

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func check(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func readText(content string, o Options) (*Dataset, error) {
	o.Stdin = strings.NewReader(content)
	return Read("-", o)
}

func valuesOf(d *Dataset) [][]float64 {
	m := dataset.NewMatrix[float64](d.X.Dims())
	for i, row := range m {
		d.X.Row(row, i)
	}
	return m
}

func same(t *testing.T, what string, got, want any) {
	t.Helper()
	if fmt.Sprint(got) != fmt.Sprint(want) {
		t.Errorf("%s:\n got %.400s\nwant %.400s", what, fmt.Sprint(got), fmt.Sprint(want))
	}
}

func refused(t *testing.T, err error, words ...string) {
	t.Helper()
	for _, word := range words {
		if err == nil || !strings.Contains(err.Error(), word) {
			t.Errorf("got the error %v, want one with %q", err, word)
		}
	}
}

// writeFiles writes pairs of name and content, and gives their folder.
func writeFiles(t testing.TB, pairs ...string) string {
	dir := t.TempDir()
	for pair := range slices.Chunk(pairs, 2) {
		path := filepath.Join(dir, pair[0])
		check(t, os.MkdirAll(filepath.Dir(path), 0o700))
		check(t, os.WriteFile(path, []byte(pair[1]), 0o600))
	}
	return dir
}

func writeFile(t testing.TB, content string) string {
	return filepath.Join(writeFiles(t, "file", content), "file")
}

// lines writes a header, if there is one, and n rows.
func lines(header string, n int, row func(i int) string) string {
	var text strings.Builder
	if header != "" {
		text.WriteString(header + "\n")
	}
	for i := range n {
		text.WriteString(row(i) + "\n")
	}
	return text.String()
}

// noise gives a number in [0, 10) with two decimals that depends on i and j alone.
func noise(i, j int) float64 {
	_, fraction := math.Modf(math.Abs(math.Sin(float64(i*131+j*17+1))) * 4375.85)
	return math.Floor(fraction*1000) / 100
}

func gzipped(content string) string {
	var packed bytes.Buffer
	w := gzip.NewWriter(&packed)
	must(w.Write([]byte(content)))
	must(0, w.Close())
	return packed.String()
}

type sheet struct {
	name string
	rows [][]any
}

func workbookOf(sheets ...sheet) string {
	book := excelize.NewFile()
	must(0, book.SetSheetName("Sheet1", sheets[0].name))
	rounded := must(book.NewStyle(&excelize.Style{NumFmt: 1}))
	for _, s := range sheets {
		must(book.NewSheet(s.name))
		for i, row := range s.rows {
			for j, value := range row {
				cell := must(excelize.CoordinatesToCellName(j+1, i+1))
				must(0, book.SetCellValue(s.name, cell, value))
				if _, isFloat := value.(float64); isFloat {
					must(0, book.SetCellStyle(s.name, cell, cell, rounded))
				}
			}
		}
	}
	return must(book.WriteToBuffer()).String()
}

// mzSpectrumXML writes a spectrum: m/z in 64 bits with zlib by way of a group, intensities in 32.
func mzSpectrumXML(id string, level int, centroid bool, x []float64, y []float32) string {
	var packed bytes.Buffer
	w := zlib.NewWriter(&packed)
	must(0, binary.Write(w, binary.LittleEndian, x))
	must(0, w.Close())
	mode := "MS:1000128"
	if centroid {
		mode = termCentroid
	}
	return fmt.Sprintf(`<spectrum id=%q defaultArrayLength="%d"><cvParam accession="MS:1000511" value="%d"/><cvParam accession=%q/>
<binaryDataArrayList><binaryDataArray><referenceableParamGroupRef ref="mz"/><binary>%s</binary></binaryDataArray>
<binaryDataArray><cvParam accession="MS:1000521"/><cvParam accession="MS:1000576"/><cvParam accession="MS:1000515"/><binary>%s</binary></binaryDataArray>
</binaryDataArrayList></spectrum>`, id, len(x), level, mode, base64.StdEncoding.EncodeToString(packed.Bytes()),
		base64.StdEncoding.EncodeToString(must(binary.Append(nil, binary.LittleEndian, y))))
}

func mzMLOf(spectra ...string) string {
	return `<?xml version="1.0" encoding="ISO-8859-1"?><mzML><referenceableParamGroup id="mz"><cvParam accession="MS:1000523"/>
<cvParam accession="MS:1000574"/><cvParam accession="MS:1000514"/></referenceableParamGroup><run><spectrumList>` +
		strings.Join(spectra, "") + `</spectrumList></run></mzML>`
}
