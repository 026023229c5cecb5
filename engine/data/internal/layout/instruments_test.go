package layout_test

import (
	"fmt"
	"strconv"
	"strings"
	"testing"

	"github.com/lvqgpu/lvqgpu/engine/data"
	. "github.com/lvqgpu/lvqgpu/engine/data/internal/readtest"
)

// points writes 30 rows of a pattern, in which I counts from 0, X is an axis from 1000.5, Z one from 1000.75,
// W one from 850, and A to D are values that start with 10, 20, 30 and 40.
func points(header, pattern string) string {
	return Lines(header, 30, func(i int) string {
		value := func(first float64) string { return fmt.Sprint(first + float64(min(i, 1))*Noise(i, int(first))) }
		return strings.NewReplacer("I", fmt.Sprint(i), "X", fmt.Sprint(1000.5+2*float64(i)),
			"Z", fmt.Sprint(1000.75+2*float64(i)), "W", fmt.Sprint(850+float64(i)/4),
			"A", value(10), "B", value(20), "C", value(30), "D", value(40)).Replace(pattern)
	})
}

// expectFirst checks a shape with each sample's first value, or the words of an error.
func expectFirst(t *testing.T, source string, o data.Options, want string) {
	t.Helper()
	o.Unlabelled = true
	if want[0] == '!' {
		Expect(t, source, o, want)
		return
	}
	d, err := data.Read(source, o)
	Check(t, err)
	var firsts []string
	for _, row := range ValuesOf(d) {
		firsts = append(firsts, fmt.Sprintf("%.0f", row[0]))
	}
	Same(t, d.Summary, fmt.Sprint(Shape(d), " ", firsts), want)
}

type options = data.Options

func TestColumnsOfInstruments(t *testing.T) {
	severalAxes := points("Laser,785\n\nPixel,Wavelength,Wavenumber,Processed,Raw", "I,W,X,A,B")
	chosen := options{AxisColumn: "Wavenumber", ValueColumn: "Processed"}
	channels := points("Wave;Sample;Dark;Reference;Reflectance\n[nm];[counts];[counts];[counts];[%]", "X;A;B;C;D")
	peaks := "row ID,row m/z,row retention time,p Peak area,p Peak height,q Peak area,mass,\n" +
		"1,531.4,13.3,10,1,20,5,\n2,127.6,6.8,11.5,2,21,6,\n3,449.5,10.6,12,3,22.5,7,\n"
	renishaw := "#X\t\t#Y\t\t#Wave\t\t#Intensity"
	for name, c := range map[string]struct {
		content string
		o       options
		want    string
	}{
		"several axes": {severalAxes, options{}, "!--axis-column Wavenumber --value-column Processed"},
		"chosen":       {severalAxes, chosen, "1x30 axis=1000.5 id=file [10]"},
		"by number": {
			points("", "A,B,X"), options{AxisColumn: "3", ValueColumn: "2"}, "1x30 axis=1000.5 id=file [20]",
		},
		"no such column":  {severalAxes, options{AxisColumn: "Shift"}, "!--axis-column Shift|no such column"},
		"axis of a table": {points("nm,cm-1,p,q", "W,X,A,B"), options{AxisColumn: "nm"}, "2x30 axis=850 id=p [10 20]"},
		"channels":        {channels, options{}, "1x30 axis=1000.5 id=file [40]"},
		"as samples":      {channels, options{Layout: "columns"}, "4x30 axis=1000.5 id=Sample [10 20 30 40]"},
		"two results":     {points("nm,Absorbance,Transmittance", "X,A,B"), options{}, "!--value-column Absorbance"},
		"nanomolar":       {points("Raman Shift,uM,nM,ppm", "X,A,B,C"), options{}, "3x30 axis=1000.5 id=uM [10 20 30]"},
		"pairs": {
			points(",a,,b", "Z,A,X,B"), options{Axis: []float64{1000.75, 1001}}, "2x2 axis=1000.75 id=a [10 20]",
		},
		"named pairs": {
			points("p,,q,\nnm,Abs,nm,Abs", "Z,A,X,B"), options{Axis: []float64{1000.75}}, "2x1 axis=1000.75 id=p [10 20]",
		},
		"pairs apart": {points("p,,,q,", "Z,A,,X,B"), options{Axis: []float64{1000.75}}, "2x1 axis=1000.75 id=p [10 20]"},
		"pixels":      {curves("Pixel,p,q", 40, 2, strconv.Itoa), options{}, "2x40 id=p [4 5]"},
		"uncalibrated": {
			points("Pixel;Wavenumber;Processed\n0;;7", "I;X;A"), chosen, "1x30 axis=1000.5 id=file [10]",
		},
		"pairs and remarks": {
			points("p,,q,,note", "Z,A,X,B,ok"), options{Axis: []float64{1000.75}}, "2x1 axis=1000.75 id=p [10 20]",
		},
		"wide digits":  {points("nm,y\n９９８.５,3", "X,A"), options{}, "!line 2"},
		"counter":      {points("bin_index binned_intensity", "I A"), options{}, "1x30 axis=0 id=file [10]"},
		"stacked":      {points("[Data]", "X\tA") + points("[Data]", "X\tB"), options{}, "!line 33|several spectra"},
		"run together": {points("", "X\tA") + points("", "X\tB"), options{}, "!several spectra"},
		"map": {
			points(renishaw, "0\t0\tX\tA") + points("", "0\t1\tX\tB") + points("", "1\t0\tX\tC") + points("", "1\t1\tX\tD"),
			options{}, "4x30 axis=1000.5 id=0 0 [10 20 30 40]",
		},
		"thousands": {
			strings.ReplaceAll(points("nm;p;q", "X;A;B"), "\n1", "\n1,"), options{}, "2x30 axis=1000.5 id=p [10 20]",
		},
		"thousands spaces": {
			strings.ReplaceAll(points("nm;p;q", "X;A;B"), "\n1", "\n1\u00a0"), options{}, "2x30 axis=1000.5 id=p [10 20]",
		},
		"thousands points": {
			strings.NewReplacer(".", ",", "\n1", "\n1.").Replace(points("nm;p", "X;A")), options{},
			"1x30 axis=1000.5 id=file [10]",
		},
		"remarks":      {points("nm,p,q,note", "X,A,B,ok"), options{}, "2x30 axis=1000.5 id=p [10 20]"},
		"axis last":    {points("p,nm", "A,X"), options{}, "!--axis-column 2"},
		"summed peaks": {peaks + "Total,1,1,1,1,1,1,\n", options{}, "3x3 id=p Peak area [10 20 5]"},
		"cut map":      {points(renishaw, "0\t0\tX\tA") + "0\t1\t1000.5\t3\n", options{}, "!line 32|another axis"},
		"unnamed map":  {points("", "0,0,X,A") + points("", "0,1,X,B"), options{}, "!--axis-column 3"},
		"peak table":   {peaks, options{Ignore: []string{"mass"}}, "2x3 id=p Peak area [10 20]"},
	} {
		t.Run(name, func(t *testing.T) { expectFirst(t, WriteFile(t, c.content), c.o, c.want) })
	}
	folder := WriteFiles(t, "a/1.csv", severalAxes, "b/1.csv", severalAxes)
	expectFirst(t, folder, options{}, "!1.csv|--axis-column Wavenumber --value-column Processed")
	expectFirst(t, folder, chosen, "2x30 axis=1000.5 label=a id=a/1.csv [10 10]")
	expectFirst(t, WriteFiles(t, "1.txt", channels), options{}, "1x30 axis=1000.5 id=1.txt [40]")
	expectFirst(t, WriteFiles(t, "1.txt", points("", "X,A,B")), options{}, "!--axis-column 1 --value-column 2")
}

func TestHeadersOfSeveralRows(t *testing.T) {
	across := func(name string, value func(j int) float64) string {
		return name + strings.ReplaceAll("\n"+strings.TrimSpace(Lines("", 12, func(j int) string {
			return fmt.Sprintf("%.2f", value(j))
		})), "\n", ",") + "\n"
	}
	wavenumber := func(j int) float64 { return 1000 + 2*float64(j) }
	wavelength := func(j int) float64 { return 1e7 / wavenumber(11-j) }
	pixel := func(j int) float64 { return float64(j) }
	falling := func(j int) float64 { return wavenumber(11 - j) }
	samples := across("p", func(j int) float64 { return 10 + Noise(j, 0)/99 }) +
		across("q", func(j int) float64 { return 20 + Noise(j, 1)/99 })
	const body = "10\t1.5\t34.5\tp\ta\n20\t2.5\t22.5\tq\tb\n"
	const orange = "f1\tf2\tage\twho\ttissue\nc\tcontinuous\tc\ts\ta b\n\t\tmeta\tm\tclass\n" + body
	for name, c := range map[string]struct {
		content string
		o       options
		want    string
	}{
		"two axes": {
			across("cm-1", falling) + across("nm", wavelength) + samples, options{}, "2x12 axis=1000 id=p [10 20]",
		},
		"reciprocals": {
			across("id", falling) + across("", wavelength) + samples, options{}, "2x12 axis=1000 id=p [10 20]",
		},
		"pixels above": {
			across("pixel", pixel) + across("Wavenumber", wavenumber) + samples, options{}, "2x12 axis=1000 id=p [10 20]",
		},
		"widths": {
			across("nm", wavenumber) + across("FWHM", pixel) + samples, options{}, "2x12 axis=1000 id=p [10 20]",
		},
		"Orange":        {orange, options{}, "2x2 label=a id=p [10 20]"},
		"below a title": {"Our study\n\n" + orange, options{}, "2x2 label=a id=p [10 20]"},
		"kept meta":     {orange, options{Keep: []string{"age"}}, "2x3 label=a id=p [10 20]"},
		"short flags":   {"type,f1,f2\nd,c,c\nclass\na,10,1.5\nb,20,2.5\n", options{}, "2x2 label=a [10 20]"},
		"prefixes":      {"C#f1\tC#f2\tmC#age\tmS#who\tcD#tissue\n" + body, options{}, "2x2 label=a id=p [10 20]"},
		"pandas index": {
			"Unnamed: 0.1,Unnamed: 0,a,b\n2,1,10,1.5\n0,2,20,2.5\n1,0,30,1\n", options{}, "3x2 id=2 [10 20 30]",
		},
		"unnamed last": {"id,class,a\np,1,2.5,7\nq,1,3,8\nr,2,1,5\ns,2,4,5\n", options{}, "!line 1 has 3 names"},
	} {
		t.Run(name, func(t *testing.T) { expectFirst(t, WriteFile(t, c.content), c.o, c.want) })
	}
}

func FuzzLayouts(f *testing.F) {
	Fuzz(f, "none", points("Pixel,nm,cm-1,Raw", "I,W,X,A"),
		points("nm;Dark;Absorbance\n[nm];[c];[%]", "X;A;B"),
		points(",a,,b", "X,A,Z,B"),
		points("#X\t\t#Wave\t\t#Intensity", "0\tX\tA")+points("", "1\tX\tB"),
		"a,b,t\nc,c,d\n,meta,class\n1,2.5,x\n2,3,y\n", "C#a,mS#b,cD#t\n1,p,x\n2,q,y\n",
		"nm,400,402,404\ncm-1,3,2,1\np,1,5,2\nq,2,2,\"1,000.5\"\nr,1,2,3\nmax,2,5,3\n",
		"row ID,row m/z,p Peak area,q Peak area\n1,5.5,1,2\n2,3.5,2,1\n")
}

func TestUnitsInHeaders(t *testing.T) {
	const rows = "p,1,5,2\nq,2,2,3\n"
	channels := points("Wave;Sample;Dark;Reference;Reflectance\n[nm];[counts];[counts];[counts];[%]", "X;A;B;C;D")
	for content, want := range map[string]string{
		points("Wavenumber (1/cm),Absorbance", "X,A"):                  "absorbance against wavenumber (cm-1)",
		points("TITLE,a\nXUNITS,NANOMETERS\nYUNITS,%T\nXYDATA", "X,A"): "transmittance against wavelength (nm)",
		channels:                   "reflectance against wavelength (nm)",
		points("m/z,p,q", "X,A,B"): "m/z",
		points("x,y", "X,A"):       "",
		points("map,nm,counts", "0,X,A") + points("", "1,X,B"): "intensity against wavelength (nm)",
		"id,mz_90.5,mz_91,mz_97\n" + rows:                      "m/z",
		"id,400 nm,402 nm,404 nm\n" + rows:                     "wavelength (nm)",
		"Raman shift,400,402,404\n" + rows:                     "Raman shift",
		"heat against 2θ (°),400,402,404\n" + rows:             "heat against 2θ (°)",
		"frequency (Hz),1,2,3\n" + rows:                        "frequency (Hz)",
		"time (min),400,402,404\n" + rows:                      "",
		"id,nm,age,size\n" + rows:                              "",
	} {
		d := Must(ReadText(content, options{Unlabelled: true}))
		Same(t, d.Summary, d.Units, want)
	}
	converted := "absorbance against wavelength (nm),400,402,404,class\n7,1,5,2,'+ve\n7,2,2,3,'-ve\n"
	Expect(t, WriteFile(t, converted), options{Group: "none"}, "2x3 axis=400 label=+ve id=7")
	absorbance, transmittance := points("cm-1,Abs", "X,A"), points("1/CM,%T", "X,A")
	d := Must(data.Read(WriteFiles(t, "a/1.csv", points("", "X,A"), "b/1.csv", absorbance), options{AxisTitle: "nm"}))
	Same(t, "named by the caller", d.Units, "absorbance against wavelength (nm)")
	Expect(t, WriteFiles(t, "a/1.csv", absorbance, "b/2.csv", transmittance), options{},
		"!absorbance in|1.csv, but transmittance in|2.csv")
}
