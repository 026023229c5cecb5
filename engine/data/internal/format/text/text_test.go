package text_test

import (
	"fmt"
	"io"
	"regexp"
	"strings"
	"testing"

	"golang.org/x/text/encoding/charmap"
	"golang.org/x/text/encoding/unicode"

	"github.com/lvqgpu/lvqgpu/engine/data"
	"github.com/lvqgpu/lvqgpu/engine/data/internal/limit"
	. "github.com/lvqgpu/lvqgpu/engine/data/internal/readtest"
)

func classOf(i int) string { return []string{"low grade", "élevé"}[i%2] }

func cleanCSV(header string) string {
	return Lines(header, 24, func(i int) string {
		return fmt.Sprintf("s%d,%g,%g,%g,%s", i, Noise(i, 0), -Noise(i, 1), 1000+Noise(i, 2), classOf(i))
	})
}

func TestFormsOfOneTable(t *testing.T) {
	clean := cleanCSV("id,a,b,c,class")
	want := Must(ReadText(clean, data.Options{}))
	Same(t, "first row", ValuesOf(want)[0], []float64{Noise(0, 0), -Noise(0, 1), 1000 + Noise(0, 2)})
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
		"UTF-16":                Must(unicode.UTF16(unicode.BigEndian, unicode.UseBOM).NewEncoder().String(clean)),
		"gzip":                  Gzipped(clean),
	} {
		t.Run(name, func(t *testing.T) {
			got, err := ReadText(form, data.Options{})
			Check(t, err)
			Same(t, got.Summary, []any{got.Features, got.IDs, got.Labels, ValuesOf(got)},
				[]any{want.Features, want.IDs, want.Labels, ValuesOf(want)})
		})
	}
	latin := Must(charmap.Windows1252.NewEncoder().String(clean))
	_, err := ReadText(latin, data.Options{})
	Refused(t, err, "line 3", "--encoding")
	Same(t, "encoding", Must(ReadText(latin, data.Options{Encoding: "windows-1252"})).Labels, want.Labels)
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
		{Gzipped(clean)[:100], []string{"cut short"}},
		{strings.Repeat("1,", limit.Columns+1), []string{"more columns"}},
	} {
		_, err := ReadText(c.content, data.Options{})
		Refused(t, err, c.words...)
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
	unending := io.MultiReader(strings.NewReader(strings.Repeat(cleanCSV(""), 2)), endless('7'))
	_, err := data.Read("-", data.Options{Stdin: unending})
	Refused(t, err, "line 49", "64 MiB")
	bomb := Gzipped(cleanCSV("")) + strings.Repeat(Gzipped(strings.Repeat(strings.Repeat(" ", 1<<19)+"\n", 2)), 200)
	_, err = ReadText(bomb, data.Options{})
	Refused(t, err, "unpacks to more")
}

func FuzzText(f *testing.F) {
	Fuzz(f, "none",
		"# note\nid,a,b,class\n\"s,1\",1.5,?,x\ns2,2e3,3,x\ns3,4,5,y\nTotal,1,2,\n",
		"sep=;\r\na;b\r\n\"x\";1,5;2\r\n\"y\";1.234,5;3\r\n",
		"no:,1,2,3,4\nnm,a,a,b,b\n404,1,2,3,4\n402,2,3,4,5\n400,5,6,7,8\n",
		"TITLE x\nnm y\n400 1\n402 2\n404 3\nend\n", "X400\tX402\tX404\tg\n1\t2\t3\t1\n1\t2\t3\t2\n", "1\n2\n3\n")
}
