package jcamp_test

import (
	"fmt"
	"math/rand/v2"
	"strconv"
	"strings"
	"testing"

	"github.com/lvqgpu/lvqgpu/engine/data"
	. "github.com/lvqgpu/lvqgpu/engine/data/internal/readtest"
)

const pairs = "##TITLE=t\n##JCAMP-DX=4.24 $$ a comment\n##XFACTOR=2\n##Y_FACTOR= 0.5\n##NPOINTS=3\n" +
	"##XYPOINTS=(XY..XY)\n502,10; 501,20\n500, 30\n##END=\n"

func TestPairs(t *testing.T) {
	free := data.Options{Unlabelled: true}
	d := Must(ReadText(pairs, free))
	Same(t, d.Summary, []any{d.Axis, ValuesOf(d)}, "[[1000 1002 1004] [[15 10 5]]]")
	replace := func(old, with string) string { return WriteFile(t, strings.Replace(pairs, old, with, 1)) }
	Expect(t, replace("XYPOINTS", "PEAK TABLE"), free, "1x41 axis=1000 id=file")
	Expect(t, replace("500, 30\n", ""), free, "!NPOINTS is 3")
	Expect(t, replace("30", "3O"), free, "!line 8|3O")
	Expect(t, replace("(XY..XY)", "(XYZ..XYZ)"), free, "!JCAMP-DX|XYZ")
	Expect(t, WriteFile(t, pairs+pairs), free, "2x3 axis=1000 id=1")
	Expect(t, WriteFiles(t, "a/1.jdx", pairs, "b/1.jdx", pairs, "b/1.txt", "1000 1\n1002 2\n1004 3\n"), data.Options{},
		"2x3 axis=1000 label=a id=a/1.jdx")
}

// even is a block of so many points, at 1, 2, 3 and so on.
func even(count int, lines string) string {
	return fmt.Sprintf("##TITLE=t\n##JCAMP-DX=4.24\n##FIRSTX=1\n##LASTX=%d\n##NPOINTS=%[1]d\n"+
		"##XYDATA=(X++(Y..Y))\n%s\n##END=\n", count, lines)
}

func TestCompressions(t *testing.T) {
	const want = "[1 2 3 4 5 6 7 8 9 10] [[1 2 3 3 2 1 0 -1 -2 -3]]"
	for _, lines := range []string{
		"1 1 2 3 3 2\n6, 1, 0, -1.0, -0.2E1, -30e-01", "1+1+2+3+3+2+1+0-1-2E+00-3", "1ABCCBA@abc", "1AJJ%jjjjjj",
		"1AJT%jX", "1 A JT $$ a comment\n\n3CTjX\n10c", "1ABCT\n5BjW\n10@",
	} {
		ExpectSpectra(t, even(10, lines), want)
	}
	ExpectSpectra(t, even(3, "1.0E12?e"), "[1 2 3] [[512 NaN -5]]")
	for lines, words := range map[string]string{
		"1AJ\n2CJ": "!line 8|ends at 2, but its check is 3", "1AJ": "!NPOINTS is 3", "1JJJ": "!no value", "1A*": `!"*"`,
		"1As999999999": "!more columns",
	} {
		ExpectSpectra(t, even(3, lines), words)
	}
	RefusedIfCut(t, strings.TrimSpace(even(3, "1 10 20 30")), 20)
	ExpectSpectra(t, strings.Repeat(even(2000000, "1AT000000"), 5), "!unpacks to more")
}

// compress writes differences and repeats, a few to a line.
func compress(values []int) string {
	spell := func(v int, positive, negative string) string {
		digits, letters := strconv.Itoa(max(v, -v)), positive
		if v < 0 {
			letters = negative
		}
		return string(letters[digits[0]-'0']) + digits[1:]
	}
	text := ""
	for i := 0; ; {
		text += fmt.Sprint(i+1, spell(values[i], "@ABCDEFGHI", " abcdefghi"))
		if i == len(values)-1 {
			return text
		}
		for tokens := 0; tokens < 4 && i+1 < len(values); tokens++ {
			step, count := values[i+1]-values[i], 0
			for ; i+1 < len(values) && values[i+1]-values[i] == step; i++ {
				count++
			}
			text += spell(step, "%JKLMNOPQR", " jklmnopqr")
			if count > 1 {
				text += spell(count, " STUVWXYZs", "")
			}
		}
		text += "\n"
	}
}

func TestCompressedValuesComeBack(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for range 100 {
		values, step := []int{random.IntN(2000) - 1000}, 0
		for range 1 + random.IntN(80) {
			if random.IntN(4) == 0 {
				step = (random.IntN(200) - 100) * random.IntN(3)
			}
			values = append(values, values[len(values)-1]+step)
		}
		d := Must(ReadText(even(len(values), compress(values)), data.Options{Unlabelled: true}))
		Same(t, compress(values), ValuesOf(d)[0], values)
	}
}

const pages = `##TITLE=t
##JCAMP-DX=5.00
##DATA TYPE= NMR SPECTRUM
##NTUPLES= NMR SPECTRUM
##SYMBOL=  X,  R,   I
##VAR_DIM= 3,  3,   3
##UNITS=   HZ, ARBITRARY UNITS, ARBITRARY UNITS
##FIRST=   4,  0,   0
##LAST=    0,  0,   0
##FACTOR=  2,  0.5, 1
##PAGE= N=1
##DATA TABLE= (X++(R..R)), XYDATA
2BDF
##PAGE= N=2
##DATA TABLE= (X++(I..I)), XYDATA
2AAA
##END NTUPLES= NMR SPECTRUM
##END=
`

var linked = "##TITLE=all\n##JCAMP-DX=5\n##DATA TYPE=LINK\n##BLOCKS=2\n" +
	strings.Replace(pairs, "XYPOINTS", "PEAK TABLE", 1) +
	strings.Replace(even(2, "1 5 6"), "##FIRSTX", "##DATA TYPE=RAMAN SPECTRUM\n##XUNITS=1/CM\n##FIRSTX", 1) + "##END="

func TestBlocksAndPages(t *testing.T) {
	ExpectSpectra(t, linked, "Raman shift (cm-1) [1 2] [[5 6]]")
	RefusedIfCut(t, linked, 20)
	ExpectSpectra(t, pages, "frequency (Hz) [0 2 4] [[3 2 1]]")
	ExpectSpectra(t, strings.Replace(pages, "NMR SPECTRUM", "NMR FID", 1), "!FID")
	ExpectSpectra(t, strings.Replace(pages, "NMR", "nD NMR", 1), "!several dimensions")
	ExpectSpectra(t, "##TITLE=t\n##NTUPLES=MASS SPECTRUM\n##SYMBOL=X,Y,T\n##VAR_DIM=,,2\n##UNITS=M/Z,COUNTS,SECONDS\n"+
		"##PAGE=T=1\n##NPOINTS=1\n##DATA TABLE=(XY..XY), PEAKS\n5,2\n"+
		"##PAGE=T=2\n##NPOINTS=2\n##DATA TABLE=(XY..XY), PEAKS\n5,3; 5.1,4\n##END NTUPLES=\n##END=",
		"intensity against m/z [5 5.1] [[2 0] [3 4]]")
	ExpectSpectra(t, "##TITLE=t\n##PEAK TABLE=(XYW..XYW)\n5,2,9 5.1,3,9\n##END=", "[5 5.1] [[2 3]]")
}

func FuzzJCAMP(f *testing.F) {
	Fuzz(f, "none", pairs, linked, pages, even(10, "1 A JT\n3CTjX\n10c"), even(3, "1+1-2.5E+01 3"))
}
