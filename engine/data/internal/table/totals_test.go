package table_test

import (
	"strings"
	"testing"

	"github.com/lvqgpu/lvqgpu/engine/data"
	. "github.com/lvqgpu/lvqgpu/engine/data/internal/readtest"
)

func TestTotalsAreKnownByTheirValues(t *testing.T) {
	const samples = "a,b,class\n1.5,10,low\n2.5,20,high\n4.5,50,low\n"
	for name, values := range map[string]string{
		"Total": "8.5,80", "mean": "2.83,26.7", "median": "2.5,20", "SD": "1.528,20.82", "min": "1.5,10", "max": "4.5,50",
		"count": "3,3",
	} {
		Expect(t, WriteFile(t, samples+values+","+name+"\n"), data.Options{}, "3x2 label=low")
		Expect(t, WriteFile(t, samples+"3.5,31,"+name+"\n"), data.Options{}, "4x2 label=low")
	}
}

func TestTotalsOfAStream(t *testing.T) {
	const rows = 400_000
	samples := "id,a,b\n" + strings.Repeat("p,1,2.5\n", rows)
	for last, want := range map[string]int{"sum,400000,1000000": rows, "sum,1,2.5": rows + 1} {
		count := 0
		o := data.Options{Unlabelled: true, Count: 2, Stdin: strings.NewReader(samples + last)}
		Check(t, data.Stream("-", o, func(d *data.Dataset) error {
			n, _ := d.X.Dims()
			count += n
			return nil
		}))
		Same(t, last, count, want)
	}
}
