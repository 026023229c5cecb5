package data

import (
	"bytes"
	"embed"
	"errors"
	"fmt"
	"slices"
	"strings"
)

//go:embed examples/*.csv.gz
var exampleFiles embed.FS

// example is a file that is built in, and read as "example:NAME". Its credit says whose data it is.
type example struct{ name, credit string }

var examples = []example{
	{"wbc", "data of Wolberg and Mangasarian (UCI), from R's MASS"},
	{"pima", "data of the NIDDK, Smith et al. 1988 (UCI), from Weka"},
	{"segmentation", "data of the UMass Vision Group, Brodley (UCI), from Weka"},
}

// syntheticExample is made by Spectra, and has no file.
const syntheticExample = "spectra"

func (r *reading) readExample(name string) error {
	if name == syntheticExample {
		return r.makeSpectra()
	}
	k := slices.IndexFunc(examples, func(e example) bool { return e.name == name })
	if k < 0 {
		var names []string
		for _, e := range examples {
			names = append(names, e.name)
		}
		return fmt.Errorf("there is no such example; there are %s, %s", strings.Join(names, ", "), syntheticExample)
	}
	packed, err := exampleFiles.ReadFile("examples/" + name + ".csv.gz")
	if err != nil {
		return err
	}
	r.credit = "; " + examples[k].credit
	return r.readContent(bytes.NewReader(packed))
}

func (r *reading) makeSpectra() error {
	o := r.request.Options
	if o.Group != "" || o.LabelsFile != "" || len(o.Ignore) > 0 || o.Label != "" && o.Label != syntheticLabel {
		return errors.New("it has no columns to choose from")
	}
	d := Spectra(100, 3696, 2, 0)
	d.Source = r.name
	return r.deliver(d)
}
