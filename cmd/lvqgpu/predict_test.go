package main

import (
	"encoding/csv"
	"fmt"
	"math"
	"math/rand/v2"
	"os"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/xuri/excelize/v2"
)

// plate is a table of cells, whose first row is the header.
type plate [][]string

// bandsAt makes spectra of two classes on an axis, with an id before and the class after. Class b has a band
// where a has its mirror image, so that reversed spectra swap their classes.
func bandsAt(axis []float64, samples int) plate {
	rng := rand.New(rand.NewPCG(5, 6))
	p := plate{{"id"}}
	for _, at := range axis {
		p[0] = append(p[0], fmt.Sprint(at))
	}
	p[0] = append(p[0], "class")
	for i := range samples {
		row := []string{fmt.Sprint("s", i)}
		band := []float64{1030, 1088}[i%2]
		for _, at := range axis {
			v := 2 + math.Exp(-(at-band)*(at-band)/30) + 3*math.Exp(-(at-1012)*(at-1012)/60) + 0.05*rng.Float64()
			row = append(row, strconv.FormatFloat(v, 'f', 4, 64))
		}
		p = append(p, append(row, "ab"[i%2:][:1]))
	}
	return p
}

func risingAxis() (axis []float64) {
	for j := range 60 {
		axis = append(axis, float64(1000+2*j))
	}
	return axis
}

func (p plate) String() string {
	var text strings.Builder
	for _, row := range p {
		text.WriteString(strings.Join(row, ",") + "\n")
	}
	return text.String()
}

// cut gives the columns from one up to another.
func (p plate) cut(from, to int) (part plate) {
	for _, row := range p {
		part = append(part, row[from:to])
	}
	return part
}

func (p plate) transposed() plate {
	turned := make(plate, len(p[0]))
	for _, row := range p {
		for j, cell := range row {
			turned[j] = append(turned[j], cell)
		}
	}
	if turned[0][0] == "id" {
		turned[0][0] = "wavenumber"
	}
	return turned
}

func succeed(t *testing.T, line, stdin string) (stdout, stderr string) {
	t.Helper()
	status, stdout, stderr := shell(t, line, stdin)
	if status != done {
		t.Fatalf("%s: status %d: %s", line, status, stderr)
	}
	return stdout, stderr
}

func wantRefusal(t *testing.T, line, stdin string, words ...string) {
	t.Helper()
	status, _, stderr := shell(t, line, stdin)
	for _, word := range words {
		if status != failed || !strings.Contains(stderr, word) {
			t.Errorf("%s: status %d, and %q, want a refusal with %q", line, status, stderr, word)
		}
	}
}

// predicted gives a letter for each row that predict writes: its class, or - with a reason.
func predicted(t *testing.T, arguments, stdin string) (letters string, reasons []string) {
	t.Helper()
	stdout, _ := succeed(t, "predict m.lvq "+arguments, stdin)
	rows, err := csv.NewReader(strings.NewReader(stdout)).ReadAll()
	if err != nil {
		t.Fatal(err)
	}
	at, verdictAt := slices.Index(rows[0], "prediction"), slices.Index(rows[0], "verdict")
	var all strings.Builder
	for _, row := range rows[1:] {
		verdict, reason := row[verdictAt], row[verdictAt+1]
		switch {
		case verdict == "ok" && reason == "", verdict == "atypical" && reason != "":
			all.WriteString(row[at])
		case verdict == "unusable" && reason != "" && strings.Join(row[at:verdictAt+4], "") == verdict+reason:
			all.WriteString("-")
			reasons = append(reasons, reason)
		default:
			t.Fatalf("%q fits no verdict", row)
		}
	}
	return all.String(), reasons
}

func wantPredicted(t *testing.T, what, arguments, stdin, want string) []string {
	t.Helper()
	got, reasons := predicted(t, arguments, stdin)
	if got != want {
		t.Errorf("%s: predicted %.80s (%d), want %.80s (%d)", what, got, len(got), want, len(want))
	}
	return reasons
}

func TestColumnsWithoutAHeaderAreInTheOrderOfTheFile(t *testing.T) {
	t.Chdir(t.TempDir())
	falling, shuffled := risingAxis(), risingAxis()
	slices.Reverse(falling)
	shuffled = slices.Concat(shuffled[40:], shuffled[:40])
	want := strings.Repeat("ab", 10)
	for name, axis := range map[string][]float64{"rising": risingAxis(), "falling": falling, "shuffled": shuffled} {
		p := bandsAt(axis, 20)
		succeed(t, "train - -o m.lvq", p.String())
		wantPredicted(t, name+", to no header", "-", p[1:].cut(1, 61).String(), want)
		wantPredicted(t, name+", to a rising header", "-", bandsAt(risingAxis(), 20).String(), want)
		succeed(t, "train - -o m.lvq", p[1:].cut(1, 62).String())
		wantPredicted(t, name+", from no header", "-", p.String(), want)
	}
	down, up := bandsAt(falling, 20), bandsAt(risingAxis(), 20)
	succeed(t, "train - -o m.lvq", down[1:].cut(1, 62).String())
	wantPredicted(t, "in columns", "-", down.cut(0, 61).transposed().String(), want)
	wantPredicted(t, "one spectrum", "-", down[:2].cut(1, 61).transposed().String(), "a")
	wantRefusal(t, "predict m.lvq -", up.String(), "the other way", "header")
	succeed(t, "train - -o m.lvq", down.String())
	wantRefusal(t, "predict m.lvq -", up[1:].cut(1, 61).String(), "the other way", "header")
}

func TestAGapInTheAxisIsRefused(t *testing.T) {
	t.Chdir(t.TempDir())
	axis := risingAxis()
	// With so little noise, verdicts would refuse half the resolution.
	succeed(t, "train - -o m.lvq --calibrate off", bandsAt(axis, 20).String())
	var halved, shifted []float64
	for at := 998.0; at < 1123; at += 4 {
		halved = append(halved, at)
		shifted = append(shifted, at+0.7, at+2.7)
	}
	wantPredicted(t, "half the points", "-", bandsAt(halved, 4).String(), "abab")
	wantPredicted(t, "shifted points", "-", bandsAt(shifted, 4).String(), "abab")
	for words, gappy := range map[string][]float64{
		"between 1018 and 1100":     slices.Concat(axis[:10], axis[50:]),
		"between 1018 and 1030":     slices.Concat(axis[:10], axis[15:]),
		"between 1016.7 and 1028.7": slices.Concat(shifted[:10], shifted[15:]),
		"between 1000 and 1030":     {1000, 1030, 1060, 1090, 1118},
		"between 1008 and 1060":     {1000, 1002, 1008, 1060, 1074, 1118},
		"doesn't cover":             axis[:55],
	} {
		wantRefusal(t, "predict m.lvq -", bandsAt(gappy, 4).String(), words)
		wantRefusal(t, "predict m.lvq - --layout columns", bandsAt(gappy, 1).cut(1, 1+len(gappy)).transposed().String(),
			words)
	}
	if err := os.Mkdir("new", 0o700); err != nil {
		t.Fatal(err)
	}
	for name, own := range map[string][]float64{"whole": shifted, "cut": slices.Concat(axis[:10], axis[30:])} {
		spectrum := bandsAt(own, 1).cut(1, 1+len(own)).transposed()
		if err := os.WriteFile("new/"+name+".csv", []byte(spectrum.String()), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	wantRefusal(t, "predict m.lvq new", "", "cut.csv", "between 1018 and 1060")
	withGap := slices.Concat(axis[:20], axis[40:])
	succeed(t, "train - -o m.lvq", bandsAt(withGap, 20).String())
	wantPredicted(t, "the model's own gap", "-", bandsAt(slices.Concat(shifted[:22], shifted[40:]), 4).String(), "abab")
	succeed(t, "train - -o m.lvq", bandsAt([]float64{1012, 1030, 1060, 1088}, 20).String())
	wantRefusal(t, "predict m.lvq -", bandsAt(slices.Concat(shifted[:10], shifted[25:]), 4).String(), "gap from 1016.7")
}

func TestAGapOfEmptyCellsMakesItsRowUnusable(t *testing.T) {
	t.Chdir(t.TempDir())
	training, p := bandsAt(risingAxis(), 20), bandsAt(risingAxis(), 6)
	clear(p[1][1:6])
	clear(p[2][25:35])
	clear(p[3][25:28])
	clear(p[5][56:61])
	succeed(t, "train - -o m.lvq", training.String())
	reasons := wantPredicted(t, "gaps", "-", p.String(), "--ab-b")
	if want := "the 10 points from 1048 to 1066"; !strings.Contains(strings.Join(reasons, ""), want) {
		t.Errorf("got the reasons %q, want %q", reasons, want)
	}
	if got := jsonOf(t, "eval m.lvq "+saved(t, p)); got["samples"] != 3.0 || got["unusable"] != 3.0 {
		t.Error(got)
	}
	succeed(t, "train - -o m.lvq --preprocess crop:1020:1100+zscore", training.String())
	wantPredicted(t, "gaps that are cropped", "-", p.String(), "a-abab")
	clear(training[4][25:35])
	succeed(t, "train - -o m.lvq", training.String())
	wantPredicted(t, "a gap that training had", "-", p.String(), "-bab-b")
}

func saved(t *testing.T, p plate) string {
	t.Helper()
	if err := os.WriteFile("plate.csv", []byte(p.String()), 0o600); err != nil {
		t.Fatal(err)
	}
	return "plate.csv"
}

func TestPredictWritesARowForEachRow(t *testing.T) {
	t.Chdir(t.TempDir())
	p := bandsAt(risingAxis(), 20)
	succeed(t, "train - -o m.lvq --preprocess savgol+snip:10+tic+zscore", p.String())
	head, a, b := p[0], p[1], p[2]
	filled := func(id, cell string) []string {
		return slices.Concat([]string{id}, slices.Repeat([]string{cell}, 60), []string{""})
	}
	empty, blank, named, infinite := filled("", ""), []string{""}, filled("s7", ""), slices.Clone(a)
	infinite[9] = "-Inf"
	for _, c := range []struct {
		rows plate
		want string
	}{
		{plate{head, empty, a, empty, empty, b, a, empty}, "-a--ba-"},
		{plate{head, blank, a, b, blank, a, blank, blank}, "-ab-a"},
		{plate{head, named, filled("s8", "NA"), a, b, named}, "--ab-"},
		{plate{head, a, filled("flat", "0.3"), filled("zero", "0"), infinite, b}, "a---b"},
		{plate{head, blank, a, blank, b, blank, empty, blank, a, blank}, "ab-a"},
		{plate{head, infinite, a, b}, "-ab"},
		{plate{blank, empty, a, b, empty, a, b}, "-ab-ab"},
		{plate{filled("", "NaN"), a, b, a, b}, "-abab"},
	} {
		wantPredicted(t, "text", "-", c.rows.String(), c.want)
	}
	rows := plate{head, empty, a, b, empty, empty, a, named, b}
	wantPredicted(t, "in columns", "-", rows.cut(0, 61).transposed().String(), "-ab--a-b")
	book := excelize.NewFile()
	for i, row := range rows {
		if err := book.SetSheetRow("Sheet1", fmt.Sprint("A", i+1), &row); err != nil {
			t.Fatal(err)
		}
	}
	if err := book.SaveAs("plate.xlsx"); err != nil {
		t.Fatal(err)
	}
	wantPredicted(t, "a workbook", "plate.xlsx", "", "-ab--a-b")

	rng, long := rand.New(rand.NewPCG(7, 8)), plate{head}
	var want strings.Builder
	for range 30000 { // several chunks
		k := rng.IntN(4)
		long = append(long, plate{a, b, empty, blank}[k])
		want.WriteByte("ab--"[k])
	}
	wantPredicted(t, "a stream", "-", append(long, a).String(), want.String()+"a")
}

func TestPredictNamesGroupsAndPoolsThem(t *testing.T) {
	t.Chdir(t.TempDir())
	p := bandsAt(risingAxis(), 24)
	succeed(t, "train - -o m.lvq", p.String())
	p[0][0] = "patient"
	for i, row := range p[1:] {
		row[0] = []string{"=p", "q"}[i%2]
	}
	for flags, want := range map[string][]string{
		"":            {",reason,prototype,distance,group\n", ",'=p\n", ",q\n"},
		"--per-group": {"group,prediction,", ",distance,replicates,pooled,agreeing\n'=p,a,", ",12,12,12\nq,b,"},
	} {
		stdout, _ := succeed(t, "predict m.lvq - --group patient "+flags, p.String())
		for _, part := range want {
			if !strings.Contains(stdout, part) {
				t.Errorf("%s: %q lacks %q", flags, stdout, part)
			}
		}
	}
}
