package roles_test

import (
	"fmt"
	"path/filepath"
	"strings"
	"testing"

	"github.com/lvqgpu/lvqgpu/engine/data"
	. "github.com/lvqgpu/lvqgpu/engine/data/internal/readtest"
	"github.com/lvqgpu/lvqgpu/engine/split"
)

// A table of 60 rows has 20 specimens in triplicate, the first half of class a. describe gives the cell in row i
// of a column that is of one kind.
func describe(kind rune, i int) string {
	return fmt.Sprint(map[rune]any{
		'n': 101 + i/3, 't': fmt.Sprint("P", i/3), 'u': fmt.Sprint("s", i), 'c': "ab"[i/30:][:1], 'r': 1 + i%3,
		's': "mf"[i/3%2:][:1], 'b': fmt.Sprint("B", i/6), 'p': fmt.Sprint("P", i%30/3), 'f': 1 + i%5,
		'd': fmt.Sprint(i/3, ".5"),
		'1': fmt.Sprint("s", max(i, 1)), 'm': []string{fmt.Sprint("P", i/3), fmt.Sprint("p", i/3), ""}[i%3],
	}[kind])
}

func triplicates(names, kinds, feature string, transposed bool) string {
	rows := [][]string{strings.Split(names+",class", ",")}
	for j := range 20 {
		rows[0] = append(rows[0], fmt.Sprint(feature, 400+2*j))
	}
	for i := range 60 {
		var cells []string
		for _, kind := range kinds + "c" {
			cells = append(cells, describe(kind, i))
		}
		for j := range 20 {
			cells = append(cells, fmt.Sprint(Noise(i, j)))
		}
		rows = append(rows, cells)
	}
	if !transposed {
		return Lines("", len(rows), func(i int) string { return strings.Join(rows[i], ",") })
	}
	return Lines("", len(rows[0]), func(j int) string {
		var cells []string
		for _, row := range rows {
			cells = append(cells, row[j])
		}
		return strings.Join(cells, ",")
	})
}

// wantGroups expects the number of groups that a study would have, or the words of its question after a "!".
func wantGroups(t *testing.T, d *data.Dataset, want string) {
	t.Helper()
	ties, err := split.TiesOf(d)
	if words, asks := strings.CutPrefix(want, "!"); asks {
		Refused(t, err, append(strings.Split(words, "|"), "--group none")...)
		return
	}
	Check(t, err)
	_, classOf := d.Classes()
	Same(t, d.Summary, Must(split.New(classOf, ties.Groups)).Groups(), want)
}

func TestARepeatedSpecimenIsTheGroup(t *testing.T) {
	for _, c := range []struct {
		names, kinds string
		o            data.Options
		want         string
	}{
		{"patient", "t", data.Options{}, "20"},
		{"Subject", "n", data.Options{}, "20"},
		{"Sample Number:", "n", data.Options{}, "20"},
		{"id", "t", data.Options{}, "20"},
		{"id,patient_no", "un", data.Options{}, "20"},
		{"PatientID,id", "tu", data.Options{}, "20"},
		{"id,donor", "un", data.Options{}, "20"},
		{"id,Mouse #", "ut", data.Options{}, "20"},
		{"id,lab_sample_code", "ut", data.Options{}, "20"},
		{"id,plant_id", "un", data.Options{}, "20"},
		{"id,Sample ID (lab)", "un", data.Options{}, "20"},
		{"id,subj_idx", "un", data.Options{}, "20"},
		{"sample", "d", data.Options{}, "20"},
		{"id,jar", "ut", data.Options{}, "20"},
		{"patient,sex,batch,replicate", "tsbr", data.Options{}, "20"},
		{"patient,spectrum,weight", "tfn", data.Options{}, "20"},
		{"patient,sample", "tr", data.Options{}, "20"},
		{"patient,subject", "tn", data.Options{}, "20"},
		{"id,patient", "1t", data.Options{}, "20"},
		{"patient", "p", data.Options{}, "10"}, // each has samples of both classes
		{"patient", "m", data.Options{}, "40"}, // case doesn't count, and a row without a name is alone
		{"id", "1", data.Options{}, "59"},
		{"Probe", "t", data.Options{ID: "Probe"}, "20"},
		{"group,patient", "bt", data.Options{}, "10"},
		{"group,patient", "ct", data.Options{}, "20"},

		{"id,batch,sex,replicate", "ubsr", data.Options{}, "60"},
		{"batch_id,site_id,sample_batch", "bbb", data.Options{}, "60"},
		{"patient_age,sample_type", "ns", data.Options{}, "60"},
		{"sample", "c", data.Options{}, "60"},
		{"spectrum,colour", "fs", data.Options{}, "60"},
		{"patient", "t", data.Options{Group: data.NoGroups}, "60"},
		{"group", "t", data.Options{Group: data.NoGroups}, "60"},

		{"patient,sample", "bt", data.Options{}, `!"patient", "sample"|--group patient`},
		{"patient,sample", "bt", data.Options{Group: "sample"}, "20"},
		{"group,patient", "ft", data.Options{}, `!across the groups|"patient"`},
		{"id,Probe", "ut", data.Options{}, "!--group Probe"},
		{"id,Kuh", "un", data.Options{}, "!--group Kuh"},
		{"sample", "f", data.Options{}, "!--group sample"},
	} {
		for _, layout := range []struct {
			feature    string
			transposed bool
		}{{"", false}, {"protein", false}, {"", true}} {
			t.Run(fmt.Sprint(c.names, c.kinds, layout), func(t *testing.T) {
				d, err := ReadText(triplicates(c.names, c.kinds, layout.feature, layout.transposed), c.o)
				Check(t, err)
				wantGroups(t, d, c.want)
			})
		}
	}
}

func TestANumberedSpecimenIsNoFeatureWithOrWithoutGroups(t *testing.T) {
	for _, group := range []string{"", data.NoGroups} {
		d := Must(ReadText(triplicates("donor", "n", "protein", false), data.Options{Group: group}))
		Same(t, d.Summary, len(d.Features), 20)
	}
}

func TestASampleSheetNamesTheSpecimens(t *testing.T) {
	files := []string{
		"sheet.csv", Lines("file,batch,patient,class", 60, func(i int) string {
			return strings.Join([]string{describe('u', i), describe('b', i), describe('t', i), describe('c', i)}, ",")
		}),
		"table.csv", Lines("id,a,b", 60, func(i int) string { return fmt.Sprint("s", 59-i, ",", Noise(i, 0), ",1.5") }),
	}
	for i := range 60 {
		spectrum := Lines("", 12, func(j int) string { return fmt.Sprint(400+2*j, " ", Noise(i, j)) })
		files = append(files, "spectra/"+describe('u', i)+".txt", spectrum)
	}
	dir := WriteFiles(t, files...)
	for _, source := range []string{"table.csv", "spectra"} {
		for group, want := range map[string]string{"": "20", "batch": "10", data.NoGroups: "60"} {
			o := data.Options{LabelsFile: filepath.Join(dir, "sheet.csv"), Group: group}
			wantGroups(t, Must(data.Read(filepath.Join(dir, source), o)), want)
		}
	}
}
