package layout_test

import (
	"fmt"
	"testing"

	"github.com/lvqgpu/lvqgpu/engine/data"
	. "github.com/lvqgpu/lvqgpu/engine/data/internal/readtest"
)

// curves writes n points of k smooth spectra in columns.
func curves(header string, n, k int, position func(i int) string) string {
	return Lines(header, n, func(i int) string {
		row := position(i)
		for j := range k {
			row += fmt.Sprintf(",%.3f", float64((i-n/2)*(i-n/2))/99+float64(j)+Noise(i, j)/99)
		}
		return row
	})
}

func TestSamplesInColumns(t *testing.T) {
	falling := func(i int) string { return fmt.Sprint(1800.5 - 2*float64(i)) }
	nanometres := func(i int) string { return fmt.Sprint(350 + i) }
	named := func(i int) string { return fmt.Sprintf("gene%c", 'A'+i) }
	indexed := func(i int) string { return fmt.Sprint(i, ",", 350+i) }
	point := func(i int) string { return fmt.Sprint("s", i/20, ",", 400+i%20, ",", Noise(i, 0), ",", i/40) }
	none, free := data.Options{}, data.Options{Unlabelled: true}
	forModel := data.Options{Unlabelled: true, Features: []string{"geneA", "geneB", "geneC"}}
	for name, c := range map[string]struct {
		content string
		o       data.Options
		want    string
	}{
		"three header rows": {
			curves("No:,1,2,3,4,5,6\nCode:,1,1,1,2,2,2\nWavenumbers,a,a,a,b,b,b", 40, 6, falling),
			none, "6x40 axis=1722.5 label=a id=1",
		},
		"label header":   {curves(",a,a,b,b", 40, 4, falling), none, "4x40 axis=1722.5 label=a"},
		"numeric labels": {curves("Raman shift,1,1,1,2,2,2", 40, 6, falling), none, "6x40 axis=1722.5 label=1"},
		"label row below": {
			curves("nm,p,q,r,s", 40, 4, nanometres) + "class,a,a,b,b\n",
			none, "4x40 axis=350 label=a id=p",
		},
		"last row":          {curves(",p,q,r,s", 4, 4, named) + "Species,a,a,b,b\n", none, "4x4 label=a id=p"},
		"names only":        {curves("x,p,q,r", 40, 3, nanometres), free, "3x40 axis=350 id=p"},
		"R's row names":     {curves("p,q,r", 40, 3, falling), free, "3x40 axis=1722.5 id=p"},
		"no header":         {curves("", 40, 3, falling), free, "3x40 axis=1722.5"},
		"pandas index":      {curves(",Wavelength (nm),p,q", 40, 2, indexed), free, "2x40 axis=350 id=p"},
		"named features":    {curves("Sample,p,q,r,s\nLabel,a,a,b,b", 20, 4, named), none, "4x20 label=a id=p"},
		"unnamed label row": {curves(",p,q,r,s\ntissue,a,a,b,b", 20, 4, named), none, "4x20 label=a id=p"},
		"model's names":     {curves(",p,q", 3, 2, named), forModel, "2x3 id=p"},
		"by flag":           {curves(",p,q", 20, 2, named), data.Options{Unlabelled: true, Layout: "columns"}, "2x20 id=p"},
		"settings below":    {curves("nm,p,q,r", 40, 3, nanometres) + "\nScan rate,600\nDone\n", free, "3x40 axis=350 id=p"},
		"faulty cell":       {curves("nm,a,a,b,b", 40, 4, nanometres) + "390,1,2,x,4\n", none, "!column 4, line 42|\"x\""},
		"faulty position":   {curves("nm,a,a,b,b", 40, 4, nanometres) + "39O,1,2,3,4\n", none, "!line 42|39O"},
		"cut row":           {curves("nm,a,a,b,b", 40, 4, nanometres) + "390,1,2", none, "!line 42"},
		"one spectrum": {
			curves("TITLE,oil\nSample,7\nNPOINTS,40\nXYDATA", 40, 1, falling) + "\n[Comments]\nScans,16\n",
			free, "1x40 axis=1722.5 id=file",
		},
		"values alone":    {"0.5\n0.25\n0.75\n", data.Options{Unlabelled: true, Count: 3}, "1x3 id=file"},
		"broken spectrum": {curves("nm,y", 40, 1, nanometres) + "oops\n390,1\n", free, "!line 42|oops"},
		"cut spectrum":    {curves("nm,y", 40, 1, nanometres) + "390", free, "!line 42 is cut short"},
		"long format":     {Lines("sample,wavelength,y,class", 60, point), none, "3x20 axis=400 label=0 id=s0"},
	} {
		t.Run(name, func(t *testing.T) { Expect(t, WriteFile(t, c.content), c.o, c.want) })
	}
	d := Must(ReadText("m/z,a,a,b,b\n30.5,1,2,3,4\n20.5,5,6,7,8\n10.5,9,10,11,12\n", data.Options{}))
	Same(t, "values", []any{ValuesOf(d), d.Place(1)}, "[[[9 5 1] [10 6 2] [11 7 3] [12 8 4]] standard input, column 3]")
}
