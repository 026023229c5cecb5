package data

import (
	"fmt"
	"strings"
	"testing"
)

// shape sums a reading up: samples, features, first position, label, first id and group.
func shape(d *Dataset) string {
	rows, cols := d.X.Dims()
	text := fmt.Sprintf("%dx%d", rows, cols)
	if d.Axis != nil {
		text += fmt.Sprintf(" axis=%g", d.Axis[0])
	}
	for k, list := range [][]string{d.Labels, d.IDs, d.Groups} {
		if list != nil {
			text += " " + []string{"label", "id", "group"}[k] + "=" + list[0]
		}
	}
	return text
}

// expect checks a shape, or the words of an error if want starts with "!".
func expect(t *testing.T, source string, o Options, want string) {
	t.Helper()
	d, err := Read(source, o)
	if words, ok := strings.CutPrefix(want, "!"); ok {
		if err == nil {
			t.Log(d.Summary)
		}
		refused(t, err, strings.Split(words, "|")...)
		return
	}
	check(t, err)
	same(t, d.Summary, shape(d), want)
}

// cellOf gives the cell in row i and column j of a made-up table, by a letter for the column's kind.
func cellOf(kind rune, i, j int) string {
	return fmt.Sprint(map[rune]any{
		'f': noise(i, j), 'n': i + 1, 'u': 1000003 + i*7919%1009*31, 'k': 1 + i/15, 'w': []string{"a", "b"}[i/15%2],
		's': []string{"m", "f"}[i%2], 'b': i % 2, 't': fmt.Sprintf("s%d", i), 'g': i / 3, 'o': 1 + int(noise(i, j)),
		'r': float64(i*i)/7 + 0.3, 'd': fmt.Sprintf("2024-01-0%d", 1+i%2), 'p': 100 + i*7%30, 'e': "", 'q': i * 17 % 83, 'c': int(100 * noise(i, j)),
	}[kind])
}

func madeUp(header, kinds string) string {
	return lines(header, 30, func(i int) string {
		var cells []string
		for j, kind := range kinds {
			cells = append(cells, cellOf(kind, i, j))
		}
		return strings.Join(cells, ",")
	})
}

func TestColumnRoles(t *testing.T) {
	for _, c := range []struct {
		header, kinds string
		o             Options
		want          string
	}{
		{"", "uffk", Options{}, "30x2 label=1 id=1000003"},
		{"", "nffw", Options{}, "30x2 label=a id=1"},
		{"", "uwff", Options{}, "30x2 label=a id=1000003"},
		{"", "kfff", Options{}, "30x3 label=1"},
		{"", "ooook", Options{}, "30x4 label=1"},
		{"", "cccck", Options{}, "30x4 label=1"},
		{"", "pffk", Options{}, "30x2 label=1 id=100"},
		{"0,1100,1104,1108,1112", "kffff", Options{}, "30x4 axis=1100 label=1"},
		{"", "bffk", Options{}, "!column 1, column 4|--label"},
		{"", "fkff", Options{}, "!column 2|--label 2"},
		{"", "ffff", Options{}, "!--label|--labels"},
		{"", "uffk", Options{Keep: []string{"1"}}, "30x3 label=1"},
		{"", "fffb", Options{Unlabelled: true, Count: 4}, "30x4"},
		{"", "ufffk", Options{Unlabelled: true, Count: 3}, "30x3 label=1 id=1000003"},
		{"a,b,code,class", "ffkw", Options{}, "30x2 label=a"},
		{"a,b,code,kind", "ffkw", Options{}, "30x2 label=a"},
		{"a,b,class,label", "ffws", Options{}, `!"class", "label"`},
		{"a,b,sex,kind", "ffsw", Options{}, `!"sex", "kind"|--label`},
		{"a,sex,b,cancer", "fsfk", Options{}, `!"sex", "cancer"`},
		{"a,b,smoker,kind", "ffbw", Options{}, "30x3 label=a"},
		{"a,b,day,kind", "ffdw", Options{}, "30x2 label=a"},
		{"Label,a,b,kind", "tffw", Options{}, "30x2 label=a id=s0"},
		{"Sample,Group,a,b", "twff", Options{}, "30x2 label=a id=s0"},
		{"Group,sex,a,b", "wsff", Options{}, `!"Group", "sex"`},
		{"group,a,b,class", "gffw", Options{}, "30x2 label=a group=0"},
		{"group,a,b", "gff", Options{}, "!--label"},
		{"a,b,Name", "ffw", Options{}, "30x2 label=a"},
		{"x,y,kind", "fow", Options{}, "30x2 label=a"},
		{"a,sex,y", "fsk", Options{}, "30x1 label=1"},
		{"X,a,b,class", "nffw", Options{}, "30x2 label=a id=1"},
		{"Unnamed: 0,patientID,a,b,class", "ngffw", Options{}, "30x2 label=a id=0"},
		{"a,lipid,refractive index,NO,class", "fccfw", Options{}, "30x4 label=a"},
		{"batch,a,b,empty,class", "bffew", Options{}, "30x2 label=a"},
		{"serial,a,b,class", "uffw", Options{}, "!--id serial|--keep serial"},
		{"serial,a,b,class", "uffw", Options{ID: "serial"}, "30x2 label=a id=1000003"},
		{"Lab no.,a,b,class", "uffw", Options{}, "30x2 label=a id=1000003"},
		{"Probe,a,b,class", "qffw", Options{}, "!--id Probe"},
		{"atom number,a,b,class", "offw", Options{}, "30x3 label=a"},
		{"sorted,a,b,class", "rffw", Options{}, "30x3 label=a"},
		{"", "rffk", Options{}, "30x3 label=1"},
		{"", "rfff", Options{Unlabelled: true}, "!--layout"},
		{"a,b,c,d,class", "ffffw", Options{Ignore: []string{"2-3", "D"}}, "30x1 label=a"},
		{"a,b,class", "ffw", Options{Label: "kind"}, `!--label kind|"class"`},
		{"a,a,class", "ffw", Options{Ignore: []string{"a"}}, "!columns 1 and 2"},
		{"0,1,2,3", "fffk", Options{}, "30x3 label=1"},
		{"0,1,2,3", "fffw", Options{}, "30x3 label=a"},
		{",0,1,2,class", "nfffw", Options{}, "30x3 label=a id=1"},
		{"0,1,2,class", "fffw", Options{Ignore: []string{"1"}}, "!'=1'|'#1'"},
		{"0,1,2,class", "fffw", Options{Ignore: []string{"#1", "=1"}}, "30x1 label=a"},
		{"V1,V2,V3,age,class", "ffffw", Options{}, "30x4 label=a"},
		{"age,X404,X400,X402,kind", "ffffw", Options{}, "30x3 axis=400 label=a"},
		{"age,X404,X400,X402,kind", "ffffw", Options{Keep: []string{"age"}}, "30x4 label=a"},
		{"kind,400 nm,402 nm,404 nm", "kfff", Options{}, "30x3 axis=400 label=1"},
		{"X0.5,X0,X.0.5,class", "fffw", Options{}, "30x3 axis=-0.5 label=a"},
		{"mz_90.5,mz_91.7,mz_99.1,class", "fffw", Options{}, "30x3 axis=90.5 label=a"},
		{"400,402,404,406,408,kind", "fffffw", Options{}, "30x5 axis=400 label=a"},
		{",400,402,404", "wfff", Options{}, "30x3 axis=400 label=a"},
		{"400,402,404", "wfff", Options{}, "30x3 axis=400 label=a"},
		{"400,402,404,406,408", "fffff", Options{Unlabelled: true}, "30x5 axis=400"},
		{"400,402,402,class", "fffw", Options{}, "!same position"},
		{"b,n,extra,kind,a,sex", "fnfwfs", Options{Unlabelled: true, Features: []string{"a", "b", "n"}, LabelName: "kind"}, "30x3 label=a"},
	} {
		t.Run(c.header+" "+c.kinds, func(t *testing.T) { expect(t, writeFile(t, madeUp(c.header, c.kinds)), c.o, c.want) })
	}
}

func TestAnIDWithAGapIsNoFeature(t *testing.T) {
	expect(t, writeFile(t, madeUp("", "uffk")+"?,1,2,2\n"), Options{}, "31x2 label=1 id=1000003")
}

// curves writes n points of k smooth spectra in columns.
func curves(header string, n, k int, position func(i int) string) string {
	return lines(header, n, func(i int) string {
		row := position(i)
		for j := range k {
			row += fmt.Sprintf(",%.3f", float64((i-n/2)*(i-n/2))/99+float64(j)+noise(i, j)/99)
		}
		return row
	})
}

func TestSamplesInColumns(t *testing.T) {
	falling := func(i int) string { return fmt.Sprint(1800.5 - 2*float64(i)) }
	nanometres := func(i int) string { return fmt.Sprint(350 + i) }
	named := func(i int) string { return fmt.Sprintf("gene%c", 'A'+i) }
	free := Options{Unlabelled: true}
	for name, c := range map[string]struct {
		content string
		o       Options
		want    string
	}{
		"three header rows": {curves("No:,1,2,3,4,5,6\nCode:,1,1,1,2,2,2\nWavenumbers,a,a,a,b,b,b", 40, 6, falling), Options{}, "6x40 axis=1722.5 label=a id=1"},
		"label header":      {curves(",a,a,b,b", 40, 4, falling), Options{}, "4x40 axis=1722.5 label=a"},
		"numeric labels":    {curves("Raman shift,1,1,1,2,2,2", 40, 6, falling), Options{}, "6x40 axis=1722.5 label=1"},
		"label row below":   {curves("nm,p,q,r,s", 40, 4, nanometres) + "class,a,a,b,b\n", Options{}, "4x40 axis=350 label=a id=p"},
		"last row":          {curves(",p,q,r,s", 4, 4, named) + "Species,a,a,b,b\n", Options{}, "4x4 label=a id=p"},
		"names only":        {curves("x,p,q,r", 40, 3, nanometres), free, "3x40 axis=350 id=p"},
		"R's row names":     {curves("p,q,r", 40, 3, falling), free, "3x40 axis=1722.5 id=p"},
		"no header":         {curves("", 40, 3, falling), free, "3x40 axis=1722.5"},
		"pandas index":      {curves(",Wavelength (nm),p,q", 40, 2, func(i int) string { return fmt.Sprint(i, ",", 350+i) }), free, "2x40 axis=350 id=p"},
		"named features":    {curves("Sample,p,q,r,s\nLabel,a,a,b,b", 20, 4, named), Options{}, "4x20 label=a id=p"},
		"unnamed label row": {curves(",p,q,r,s\ntissue,a,a,b,b", 20, 4, named), Options{}, "4x20 label=a id=p"},
		"model's names":     {curves(",p,q", 3, 2, named), Options{Unlabelled: true, Features: []string{"geneA", "geneB", "geneC"}}, "2x3 id=p"},
		"by flag":           {curves(",p,q", 20, 2, named), Options{Unlabelled: true, Layout: "columns"}, "2x20 id=p"},
		"settings below":    {curves("nm,p,q,r", 40, 3, nanometres) + "\nScan rate,600\nDone\n", free, "3x40 axis=350 id=p"},
		"faulty cell":       {curves("nm,a,a,b,b", 40, 4, nanometres) + "390,1,2,x,4\n", Options{}, "!column 4, line 42|\"x\""},
		"faulty position":   {curves("nm,a,a,b,b", 40, 4, nanometres) + "39O,1,2,3,4\n", Options{}, "!line 42|39O"},
		"cut row":           {curves("nm,a,a,b,b", 40, 4, nanometres) + "390,1,2", Options{}, "!line 42"},
		"one spectrum":      {curves("TITLE,oil\nSample,7\nNPOINTS,40\nXYDATA", 40, 1, falling) + "\n[Comments]\nScans,16\n", free, "1x40 axis=1722.5 id=file"},
		"values alone":      {"0.5\n0.25\n0.75\n", Options{Unlabelled: true, Count: 3}, "1x3 id=file"},
		"broken spectrum":   {curves("nm,y", 40, 1, nanometres) + "oops\n390,1\n", free, "!line 42|oops"},
		"cut spectrum":      {curves("nm,y", 40, 1, nanometres) + "390", free, "!line 42 is cut short"},
		"long format":       {lines("sample,wavelength,y,class", 60, func(i int) string { return fmt.Sprint("s", i/20, ",", 400+i%20, ",", noise(i, 0), ",", i/40) }), Options{}, "!each point"},
	} {
		t.Run(name, func(t *testing.T) { expect(t, writeFile(t, c.content), c.o, c.want) })
	}
	d := must(readText("m/z,a,a,b,b\n30.5,1,2,3,4\n20.5,5,6,7,8\n10.5,9,10,11,12\n", Options{}))
	same(t, "values", []any{valuesOf(d), d.Place(1)}, "[[[9 5 1] [10 6 2] [11 7 3] [12 8 4]] standard input, column 3]")
}

func TestLabelsApart(t *testing.T) {
	named, bare := writeFile(t, "id,a,b\np,1,2.5\nq,3,4\nr,5,1\ns,2,2\n"), writeFile(t, "1,2.5\n3,4\n5,1\n2,2\n")
	for _, c := range []struct{ data, sheet, label, want string }{
		{bare, "x\nx\ny\ny\n", "", "[x x y y]"},
		{bare, "type 1\ntype 1\ntype 2\ntype 2\n", "", "[type 1 type 1 type 2 type 2]"},
		{bare, "1 1 2 2\n", "", "[1 1 2 2]"},
		{bare, "class\n1\n1\n2\n2\n", "", "[1 1 2 2]"},
		{bare, "\"\",\"x\"\n1,a\n2,a\n3,b\n4,b\n", "", "[a a b b]"},
		{bare, "\"x\"\n\"1\" \"a\"\n\"2\" \"a\"\n\"3\" \"b\"\n\"4\" \"b\"\n", "", "[a a b b]"},
		{bare, "class\n1\n1\n2\n", "", "!3 labels for 4 samples"},
		{bare, "1\n1\n2\n2\n2\n", "", "!5 labels for 4 samples"},
		{named, "s,y\nr,y\nq,x\np,x\nt,z\n", "", "[x x y y]"},
		{named, "s y\nr y\nq x\np x\n", "", "[x x y y]"},
		{named, "kind;sample\ny;S\ny;R\nx;Q\nx;P\n", "", "[x x y y]"},
		{named, "id,kind,sex\ns,y,m\nr,y,f\nq,x,m\np,x,f\n", "", "!--label"},
		{named, "id,kind,sex\ns,y,m\nr,y,f\nq,x,m\np,x,f\n", "sex", "[f m f m]"},
		{named, "id,class\np,x\nq,x\nr,y\n", "", "[x x y]"},
		{named, "id,class\np,x\nq,x\nr,y\nss,y\n", "", "!ss"},
		{named, "id,class\np,x\nq,x\nr,y\ns,y\np,y\n", "", "!more than one row"},
		{named, "id,class\na,x\nb,x\nc,y\nd,y\n", "", "!match none"},
		{named, "a,x\nb,x\nc,y\nd,y\n", "", "!match none"},
	} {
		d, err := Read(c.data, Options{LabelsFile: writeFile(t, c.sheet), Label: c.label})
		if words, ok := strings.CutPrefix(c.want, "!"); ok {
			refused(t, err, words)
		} else if err != nil {
			t.Errorf("%q: %v", c.sheet, err)
		} else {
			same(t, c.sheet, []any{d.Labels, len(d.Files)}, []any{c.want, 2})
		}
	}
}
