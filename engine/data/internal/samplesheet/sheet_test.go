package samplesheet_test

import (
	"os"
	"strings"
	"testing"

	"github.com/lvqgpu/lvqgpu/engine/data"
	. "github.com/lvqgpu/lvqgpu/engine/data/internal/readtest"
	"github.com/lvqgpu/lvqgpu/engine/data/internal/samplesheet"
	"github.com/lvqgpu/lvqgpu/engine/data/internal/table"
)

func TestLabelsApart(t *testing.T) {
	named, bare := WriteFile(t, "id,a,b\np,1,2.5\nq,3,4\nr,5,1\ns,2,2\n"), WriteFile(t, "1,2.5\n3,4\n5,1\n2,2\n")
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
		{named, "code,class,site\np,x,n\nq,x,n\nr,y,s\ns,y,s,retested\n", "", "!line 5 has 4 cells"},
		{named, "code,class,site\np,x,n,\nq,x,n,\nr,y,s,\ns,y,s,retested\n", "", "!line 5 has 4 cells"},
		{named, "code,class,site\np,x,n,a\nq,x,n,a\nr,y,s,b\ns,y,s,b\n", "", "!line 2 has 4 cells"},
		{named, "code,class,site\np,x,n,\nq,x,s,\nr,y,n,\ns,y,s,\n", "", "[x x y y]"},
		{named, "class,site\np,x,n\nq,x,s\nr,y,n\ns,y,s\n", "", "[x x y y]"},
		{named, "Plate,7\nid,site,class\np,n,x\nq,s,x\nr,n,y\ns,s,y\n", "", "[x x y y]"},
		{named, "Run 7 of 12\nid,class\np,x\nq,x\nr,y\ns,y\n", "", "[x x y y]"},
		{named, "id,class,site\np,,n\nq,,n\nr,,s\ns,,s\n", "", "!\"class\" is empty"},
		{named, "a,x\nb,x\nc,y\nd,y\n", "", "!match none"},
	} {
		d, err := data.Read(c.data, data.Options{LabelsFile: WriteFile(t, c.sheet), Label: c.label})
		if words, ok := strings.CutPrefix(c.want, "!"); ok {
			Refused(t, err, words)
		} else if err != nil {
			t.Errorf("%q: %v", c.sheet, err)
		} else {
			Same(t, c.sheet, []any{d.Labels, len(d.Files)}, []any{c.want, 2})
		}
	}
}

func FuzzSampleSheet(f *testing.F) {
	for _, seed := range []string{
		"x\ny\nx\n", "id,class,group\ns3,x,1\ns1,y,1\ns2,x,2\n", "\"x\"\n\"1\" \"a\"\n\"2\" \"a\"\n\"3\" \"b\"\n",
	} {
		f.Add([]byte(seed), uint8(0))
	}
	path := WriteFile(f, "")
	f.Fuzz(func(t *testing.T, content []byte, bits uint8) {
		Check(t, os.WriteFile(path, content, 0o600))
		o := FuzzOptions(bits)
		o.LabelsFile = path
		CheckRead(t, []byte("id,a,b\ns1,1.5,2\ns2,3,4\ns3,5,1\n"), o)
	})
}

func TestASheetWithoutAnyCellIsRefused(t *testing.T) {
	empty := table.Record{Cells: []string{""}}
	for _, rows := range [][]table.Record{nil, {empty}, {empty, empty}} {
		_, err := samplesheet.New(rows)
		Refused(t, err, "empty")
	}
}
