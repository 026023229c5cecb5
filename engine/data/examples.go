package data

import (
	"bytes"
	"embed"
	"errors"
	"fmt"
	"strings"
)

//go:embed examples/*.csv.gz
var exampleFiles embed.FS

// Example is a dataset that is built in, and read as "example:NAME".
type Example struct {
	Name, Description string
	// Credit says whose data it is.
	Credit string
}

// Examples lists the built-in datasets.
func Examples() []Example {
	return []Example{
		{"wbc", "Wisconsin breast cancer, 683 × 9, 2 classes", "data of Wolberg and Mangasarian (UCI), from R's MASS"},
		{"pima", "Pima diabetes, 768 × 8, 2 classes", "data of the NIDDK, Smith et al. 1988 (UCI), from Weka"},
		{"segmentation", "Image segmentation, 2310 × 19, 7 classes", "data of the UMass Vision Group, Brodley (UCI), from Weka"},
		{"spectra", "Synthetic mass spectra, 100 × 3696, 2 classes", "synthetic, not measured data"},
	}
}

func (r *reading) example(name string) error {
	var names []string
	for _, e := range Examples() {
		if names = append(names, e.Name); e.Name != name {
			continue
		}
		if name == "spectra" {
			if r.o.Group != "" || r.o.LabelsFile != "" || len(r.o.Ignore) > 0 || r.o.Label != "" && r.o.Label != "class" {
				return errors.New("it has no columns to choose from")
			}
			d := Spectra(100, 3696, 2, 0)
			d.Source = r.source
			return r.deliver(d)
		}
		packed, err := exampleFiles.ReadFile("examples/" + name + ".csv.gz")
		if err != nil {
			return err
		}
		r.credit = "; " + e.Credit
		return r.content(bytes.NewReader(packed))
	}
	return fmt.Errorf("there is no such example; there are %s", strings.Join(names, ", "))
}
