package data

import (
	"errors"
	"fmt"
	"io"
	"regexp"
	"strconv"
	"strings"
	"testing"

	"golang.org/x/text/encoding/charmap"
	"golang.org/x/text/encoding/unicode"

	"github.com/lvqgpu/lvqgpu/internal/dataset"
)

func classOf(i int) string { return []string{"low grade", "élevé"}[i%2] }

func cleanCSV(header string) string {
	return lines(header, 24, func(i int) string {
		return fmt.Sprintf("s%d,%g,%g,%g,%s", i, noise(i, 0), -noise(i, 1), 1000+noise(i, 2), classOf(i))
	})
}

func TestFormsOfOneTable(t *testing.T) {
	clean := cleanCSV("id,a,b,c,class")
	want := must(readText(clean, Options{}))
	same(t, "first row", valuesOf(want)[0], []float64{noise(0, 0), -noise(0, 1), 1000 + noise(0, 2)})
	replace := func(pairs ...string) string { return strings.NewReplacer(pairs...).Replace(clean) }
	rewrite := func(text, pattern, with string) string {
		return regexp.MustCompile(pattern).ReplaceAllString(text, with)
	}
	header, body, _ := strings.Cut(clean, "\n")
	for name, form := range map[string]string{
		"semicolons":            replace(",", ";"),
		"decimal commas":        replace(",", ";", ".", ","),
		"tabs, decimal commas":  replace(",", "\t", ".", ","),
		"quoted decimal commas": rewrite(clean, `(-?\d+)\.(\d+)`, `"$1,$2"`),
		"thousands commas":      rewrite(clean, `,1(\d{3}[.\d]*)`, `,"1,$1"`),
		"thousands points":      rewrite(replace(",", ";", ".", ","), `;1(\d{3})`, `;1.$1`),
		"thousands spaces":      rewrite(clean, `,1(\d{3})`, ",1\u00a0$1"),
		"bars":                  replace(",", " | "),
		"spaces":                replace(",", "   ", "low grade", `"low grade"`, "\n", " \n "),
		"padding tabs":          replace("\ns3,", "\ns3\t\t", ",", "\t", "low grade", `"low grade"`),
		"R's row names":         replace("id,", "", ",", " ", "low grade", `"low grade"`),
		"unnamed index":         replace("id,", ","),
		"all quoted":            rewrite(clean, `[^,\n]+`, `"$0"`),
		"CRLF":                  replace("\n", "\r\n"),
		"CR":                    replace("\n", "\r"),
		"no final line end":     strings.TrimSpace(clean),
		"trailing separator":    replace("\n", ",\n") + ",,,,,\n",
		"trailing, body only":   header + "\n" + strings.ReplaceAll(body, "\n", ",\n"),
		"empty first column":    "," + strings.ReplaceAll(clean, "\n", "\n,"),
		"titles":                "Report 2024,,,,\nDate,5,,,\n,,,,\nby the lab, room 12\n" + clean,
		"comments":              "# one, 1\n" + replace("\ns7,", "\n\n# two\n# s99,1,2,3,élevé\ns7,") + "% end\n",
		"NumPy's header":        "# " + clean,
		"units":                 header + "\n,mg,mg,-,\n" + body,
		"two header rows":       "Details,Values,,,\n" + clean,
		"totals":                clean + "Mean,1,2,3,\nTotal,1,2,3,\n",
		"footnote":              clean + "measured twice,,,,\n",
		"Excel's hint":          "sep=;\n" + replace(",", ";"),
		"typographic minus":     replace("-", "−"),
		"padded labels":         replace("élevé", " e\u0301leve\u0301 "),
		"UTF-8 mark":            "\ufeff" + clean,
		"UTF-16":                must(unicode.UTF16(unicode.BigEndian, unicode.UseBOM).NewEncoder().String(clean)),
		"gzip":                  gzipped(clean),
	} {
		t.Run(name, func(t *testing.T) {
			got, err := readText(form, Options{})
			check(t, err)
			same(t, got.Summary, []any{got.Features, got.IDs, got.Labels, valuesOf(got)}, []any{want.Features, want.IDs, want.Labels, valuesOf(want)})
		})
	}
	latin := must(charmap.Windows1252.NewEncoder().String(clean))
	_, err := readText(latin, Options{})
	refused(t, err, "line 3", "--encoding")
	same(t, "encoding", must(readText(latin, Options{Encoding: "windows-1252"})).Labels, want.Labels)
}

func TestFaultsAreNamed(t *testing.T) {
	clean := cleanCSV("id,a,b,c,class")
	for _, c := range []struct {
		content string
		words   []string
	}{
		{clean + "s99,1,2", []string{"line 26", "column 3 of 5"}},
		{clean + "s99,1,2,3,x,y\n", []string{"line 26", "column 6"}},
		{"id,a,b,c,class\ns99,1\n" + cleanCSV(""), []string{"line 2 is cut short"}},
		{"s99,1,2\n" + cleanCSV(""), []string{"line 1"}},
		{"a,b,c\n" + cleanCSV(""), []string{"line 1"}},
		{"s99,1,oops,3,élevé\n" + cleanCSV(""), []string{"--header"}},
		{clean + "s99,1,-Inf,3,élevé\n", []string{"line 26, column 3 (b)", "infinite"}},
		{clean + "s99,1e999,2,3,élevé\n", []string{"line 26, column 2 (a)", "range"}},
		{clean + "s99,1e-999,2,3,élevé\n", []string{"range"}},
		{clean + "s99,<LOD,2,3,élevé\n", []string{"<LOD", "--ignore a"}},
		{clean + "s99,\"1,234\",2,3,élevé\n", []string{"1,234", "--decimal"}},
		{clean + "\"s99,1,2,3,élevé\ns100,1,2,3,élevé\n", []string{"line 26", "quote"}},
		{clean + "s99,1,2,3,Low Grade\n", []string{"Low Grade", "--label-case"}},
		{clean + clean, []string{"line 26"}},
		{"a\tb\tclass\n1,234\t5\tx\n2,345\t6\ty\n", []string{"--decimal"}},
		{"a,b,class\n1,2 mg,x\n2,3 mg,x\n3,3 mg,y\n4,5 mg,y\n", []string{"2 mg", "--ignore b"}},
		{"a,b,class\n1,2,x\n2,3,\n3,4,\n", []string{"no label", "line 3"}},
		{",a,b,class\np,<LOD,3,x\nq,1,2,x\nr,2,2,y\n", []string{"line 2", "<LOD"}},
		{",a,b,class\np,<LOD,n.d.,x\nq,1,2,x\nr,2,2,y\nr,3,2,y\n", []string{"line 2", "<LOD"}},
		{"a,b,class\n", []string{"no rows"}},
		{"400,402,404,class\n", []string{"no row"}},
		{"", []string{"empty"}},
		{strings.Repeat("\x00\x01", 100), []string{"no format"}},
		{gzipped(clean)[:100], []string{"cut short"}},
		{strings.Repeat("1,", maxColumns+1), []string{"more columns"}},
	} {
		_, err := readText(c.content, Options{})
		refused(t, err, c.words...)
	}
}

type endless byte

func (e endless) Read(p []byte) (int, error) {
	for i := range p {
		p[i] = byte(e)
	}
	return len(p), nil
}

func TestLimits(t *testing.T) {
	_, err := Read("-", Options{Stdin: io.MultiReader(strings.NewReader(strings.Repeat(cleanCSV(""), 2)), endless('7'))})
	refused(t, err, "line 49", "64 MiB")
	bomb := gzipped(cleanCSV("")) + strings.Repeat(gzipped(strings.Repeat(strings.Repeat(" ", 1<<19)+"\n", 2)), 200)
	_, err = readText(bomb, Options{})
	refused(t, err, "unpacks to more")
}

func TestMissingValuesAndLabels(t *testing.T) {
	content := "a,b,class\n1,?,x\nNA,2,x\n,3,y\n4,5,\n6,7,NA\n8,9,y\n"
	d := must(readText(content, Options{}))
	same(t, "values", valuesOf(d), "[[1 NaN] [NaN 2] [NaN 3] [8 9]]")
	same(t, "place", d.Place(3), "standard input, line 7")
	refused(t, errors.New(d.Summary), "2 samples without a label (first: line 5)", "3 missing values")
	_, of := must(readText(content, Options{Unlabelled: true})).Classes()
	same(t, "classes", of, []int{0, 0, 1, -1, -1, 1})
}

func TestLabelSpellings(t *testing.T) {
	content := "a,class\n1,Aa\n3,aa\n2,1.0\n7,1\n"
	same(t, "merged", must(readText(content, Options{LabelCase: "merge"})).Labels, "[Aa Aa 1 1]")
	same(t, "kept", must(readText(content, Options{LabelCase: "keep"})).Labels, "[Aa aa 1 1]")
}

// wideCSV has rows of 1000 values, and ids with a line break, so that blocks end inside quotes.
func wideCSV(rows int, last string) string {
	header, rest := "id", strings.Repeat(",0.1", 998)
	for j := range 1000 {
		header += fmt.Sprintf(",f%d", j)
	}
	return lines(header+",class", rows, func(i int) string {
		end := "7"
		if i == rows-1 {
			end = last
		}
		return fmt.Sprintf("\"s\n%d\",%d.5%s,%s,%d", i, i, rest, end, 2*i/rows)
	})
}

func TestLargeTables(t *testing.T) {
	const rows = 4600
	d := must(readText(wideCSV(rows, "7"), Options{}))
	x, narrow := d.X.(Matrix[float32])
	if !narrow || len(x) != rows {
		t.Fatalf("got %T with %d rows", d.X, len(x))
	}
	for i, row := range x {
		if row[0] != float32(i)+0.5 || row[1] != 0.1 || d.IDs[i] != fmt.Sprintf("s\n%d", i) || dataset.OriginOf(d).Numbers[i] != 2+2*i {
			t.Fatalf("%s: %v", d.Place(i), row[:2])
		}
	}
	for _, value := range []float64{1e-60, 1e60} {
		same(t, "beyond float32", must(readText(wideCSV(rows, fmt.Sprint(value)), Options{})).X.(Matrix[float64])[rows-1][999], value)
	}
	same(t, "Float64", must(readText(wideCSV(rows, "7"), Options{Float64: true})).X.(Matrix[float64])[9][1], 0.1)
}

func TestStreamEqualsRead(t *testing.T) {
	path := writeFile(t, wideCSV(1800, "7"))
	whole := must(Read(path, Options{}))
	var chunks []*Dataset
	check(t, Stream(path, Options{}, func(d *Dataset) error { chunks = append(chunks, d); return nil }))
	want, at := valuesOf(whole), 0
	for _, d := range chunks {
		for i, row := range valuesOf(d) {
			same(t, "row", []any{row[:3], d.Labels[i], d.Place(i)}, []any{want[at][:3], whole.Labels[at], whole.Place(at)})
			at++
		}
	}
	same(t, "rows, chunked, summary", []any{at, len(chunks) > 2, chunks[len(chunks)-1].Summary}, []any{1800, true, whole.Summary})
	stop := errors.New("stop")
	same(t, "the caller's error", Stream(path, Options{}, func(*Dataset) error { return stop }), stop)
	refused(t, Stream(writeFile(t, wideCSV(1800, "x")), Options{}, func(*Dataset) error { return nil }), "line 3600")
}

func BenchmarkReadCSV(b *testing.B) {
	d := Spectra(1500, 3696, 2, 0)
	for _, digits := range []int{6, -1} {
		var text []byte
		for i, row := range append([][]float64{d.Axis}, valuesOf(d)...) {
			for _, v := range row {
				text = append(strconv.AppendFloat(text, v, 'g', digits, 64), ',')
			}
			text = append(text, []string{"class\n", "a\n", "b\n"}[min(i, 1+i%2)]...)
		}
		path := writeFile(b, string(text))
		b.Run(fmt.Sprintf("digits=%d", digits), func(b *testing.B) {
			b.SetBytes(int64(len(text)))
			b.ReportAllocs()
			for b.Loop() {
				must(Read(path, Options{}))
			}
		})
	}
}
