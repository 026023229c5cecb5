package assemble_test

import (
	"errors"
	"testing"

	"github.com/lvqgpu/lvqgpu/engine/data"
	. "github.com/lvqgpu/lvqgpu/engine/data/internal/readtest"
)

func TestMissingValuesAndLabels(t *testing.T) {
	content := "a,b,class\n1,?,x\nNA,2,x\n,3,y\n4,5,\n6,7,NA\n8,9,y\n"
	d := Must(ReadText(content, data.Options{}))
	Same(t, "values", ValuesOf(d), "[[1 NaN] [NaN 2] [NaN 3] [8 9]]")
	Same(t, "place", d.Place(3), "standard input, line 7")
	Refused(t, errors.New(d.Summary), "2 samples without a label (first: line 5)", "3 missing values")
	_, of := Must(ReadText(content, data.Options{Unlabelled: true})).Classes()
	Same(t, "classes", of, []int{0, 0, 1, -1, -1, 1})
}

func TestLabelSpellings(t *testing.T) {
	content := "a,class\n1,Aa\n3,aa\n2,1.0\n7,1\n"
	Same(t, "merged", Must(ReadText(content, data.Options{LabelCase: "merge"})).Labels, "[Aa Aa 1 1]")
	Same(t, "kept", Must(ReadText(content, data.Options{LabelCase: "keep"})).Labels, "[Aa aa 1 1]")
}

func TestSamplesThatAreKeptWithoutALabelAreCounted(t *testing.T) {
	d := Must(ReadText("class,a,b\nx,1,2.5\n,2,3\n,3,1\ny,4,2\n", data.Options{Unlabelled: true}))
	Refused(t, errors.New(d.Summary), "2 samples without a label")
}
