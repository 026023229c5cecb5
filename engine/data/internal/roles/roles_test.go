package roles_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/lvqgpu/lvqgpu/engine/data"
	. "github.com/lvqgpu/lvqgpu/engine/data/internal/readtest"
)

// cellOf gives the cell in row i and column j of a made-up table, by a letter for the column's kind.
func cellOf(kind rune, i, j int) string {
	return fmt.Sprint(map[rune]any{
		'f': Noise(i, j), 'n': i + 1, 'u': 1000003 + i*7919%1009*31, 'k': 1 + i/15, 'w': []string{"a", "b"}[i/15%2],
		's': []string{"m", "f"}[i%2], 'b': i % 2, 't': fmt.Sprintf("s%d", i), 'g': i / 3, 'o': 1 + int(Noise(i, j)),
		'r': float64(i*i)/7 + 0.3, 'd': fmt.Sprintf("2024-01-0%d", 1+i%2), 'p': 100 + i*7%30, 'e': "",
		'q': i * 17 % 83, 'c': int(100 * Noise(i, j)),
	}[kind])
}

func madeUp(header, kinds string) string {
	return Lines(header, 30, func(i int) string {
		var cells []string
		for j, kind := range kinds {
			cells = append(cells, cellOf(kind, i, j))
		}
		return strings.Join(cells, ",")
	})
}

func TestColumnRoles(t *testing.T) {
	forModel := data.Options{Unlabelled: true, Features: []string{"a", "b", "n"}, LabelName: "kind"}
	for _, c := range []struct {
		header, kinds string
		o             data.Options
		want          string
	}{
		{"", "uffk", data.Options{}, "30x2 label=1 id=1000003"},
		{"", "nffw", data.Options{}, "30x2 label=a id=1"},
		{"", "uwff", data.Options{}, "30x2 label=a id=1000003"},
		{"", "kfff", data.Options{}, "30x3 label=1"},
		{"", "ooook", data.Options{}, "30x4 label=1"},
		{"", "cccck", data.Options{}, "30x4 label=1"},
		{"", "pffk", data.Options{}, "30x2 label=1 id=100"},
		{"0,1100,1104,1108,1112", "kffff", data.Options{}, "30x4 axis=1100 label=1"},
		{"", "bffk", data.Options{}, "!column 1, column 4|--label"},
		{"", "fkff", data.Options{}, "!column 2|--label 2"},
		{"", "ffff", data.Options{}, "!--label|--labels"},
		{"", "uffk", data.Options{Keep: []string{"1"}}, "30x3 label=1"},
		{"", "fffb", data.Options{Unlabelled: true, Count: 4}, "30x4"},
		{"", "ufffk", data.Options{Unlabelled: true, Count: 3}, "30x3 label=1 id=1000003"},
		{"a,b,code,class", "ffkw", data.Options{}, "30x2 label=a"},
		{"a,b,code,kind", "ffkw", data.Options{}, "30x2 label=a"},
		{"a,b,class,label", "ffws", data.Options{}, `!"class", "label"`},
		{"a,b,sex,kind", "ffsw", data.Options{}, `!"sex", "kind"|--label`},
		{"a,sex,b,cancer", "fsfk", data.Options{}, `!"sex", "cancer"`},
		{"a,b,smoker,kind", "ffbw", data.Options{}, "30x3 label=a"},
		{"a,b,day,kind", "ffdw", data.Options{}, "30x2 label=a"},
		{"Label,a,b,kind", "tffw", data.Options{}, "30x2 label=a id=s0"},
		{"Sample,Group,a,b", "twff", data.Options{}, "30x2 label=a id=s0"},
		{"Group,sex,a,b", "wsff", data.Options{}, `!"Group", "sex"`},
		{"group,a,b,class", "gffw", data.Options{}, "30x2 label=a group=0"},
		{"group,a,b", "gff", data.Options{}, "!--label"},
		{"a,b,Name", "ffw", data.Options{}, "30x2 label=a"},
		{"x,y,kind", "fow", data.Options{}, "30x2 label=a"},
		{"a,sex,y", "fsk", data.Options{}, "30x1 label=1"},
		{"X,a,b,class", "nffw", data.Options{}, "30x2 label=a id=1"},
		{"Unnamed: 0,patientID,a,b,class", "ngffw", data.Options{}, "30x2 label=a id=0 group=0"},
		{"a,lipid,refractive index,NO,class", "fccfw", data.Options{}, "30x4 label=a"},
		{"batch,a,b,empty,class", "bffew", data.Options{}, "30x2 label=a"},
		{"serial,a,b,class", "uffw", data.Options{}, "!--id serial|--keep serial"},
		{"serial,a,b,class", "uffw", data.Options{ID: "serial"}, "30x2 label=a id=1000003"},
		{"Lab no.,a,b,class", "uffw", data.Options{}, "30x2 label=a id=1000003"},
		{"Probe,a,b,class", "qffw", data.Options{}, "!--id Probe"},
		{"atom number,a,b,class", "offw", data.Options{}, "30x3 label=a"},
		{"sorted,a,b,class", "rffw", data.Options{}, "30x3 label=a"},
		{"", "rffk", data.Options{}, "30x3 label=1"},
		{"", "rfff", data.Options{Unlabelled: true}, "!--layout"},
		{"a,b,c,d,class", "ffffw", data.Options{Ignore: []string{"2-3", "D"}}, "30x1 label=a"},
		{"a,b,class", "ffw", data.Options{Label: "kind"}, `!--label kind|"class"`},
		{"a,a,class", "ffw", data.Options{Ignore: []string{"a"}}, "!columns 1 and 2"},
		{"0,1,2,3", "fffk", data.Options{}, "30x3 label=1"},
		{"0,1,2,3", "fffw", data.Options{}, "30x3 label=a"},
		{",0,1,2,class", "nfffw", data.Options{}, "30x3 label=a id=1"},
		{"0,1,2,class", "fffw", data.Options{Ignore: []string{"1"}}, "!'=1'|'#1'"},
		{"0,1,2,class", "fffw", data.Options{Ignore: []string{"#1", "=1"}}, "30x1 label=a"},
		{"V1,V2,V3,age,class", "ffffw", data.Options{}, "30x4 label=a"},
		{"age,X404,X400,X402,kind", "ffffw", data.Options{}, "30x3 axis=400 label=a"},
		{"age,X404,X400,X402,kind", "ffffw", data.Options{Keep: []string{"age"}}, "30x4 label=a"},
		{"kind,400 nm,402 nm,404 nm", "kfff", data.Options{}, "30x3 axis=400 label=1"},
		{"X0.5,X0,X.0.5,class", "fffw", data.Options{}, "30x3 axis=-0.5 label=a"},
		{"mz_90.5,mz_91.7,mz_99.1,class", "fffw", data.Options{}, "30x3 axis=90.5 label=a"},
		{"400,402,404,406,408,kind", "fffffw", data.Options{}, "30x5 axis=400 label=a"},
		{",400,402,404", "wfff", data.Options{}, "30x3 axis=400 label=a"},
		{"400,402,404", "wfff", data.Options{}, "30x3 axis=400 label=a"},
		{"400,402,404,406,408", "fffff", data.Options{Unlabelled: true}, "30x5 axis=400"},
		{"400,402,402,class", "fffw", data.Options{}, "!same position"},
		{"b,n,extra,kind,a,sex", "fnfwfs", forModel, "30x3 label=a"},
	} {
		t.Run(c.header+" "+c.kinds, func(t *testing.T) { Expect(t, WriteFile(t, madeUp(c.header, c.kinds)), c.o, c.want) })
	}
}

func TestAnIDWithAGapIsNoFeature(t *testing.T) {
	Expect(t, WriteFile(t, madeUp("", "uffk")+"?,1,2,2\n"), data.Options{}, "31x2 label=1 id=1000003")
}
