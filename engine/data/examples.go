package data

import (
	"bytes"
	"embed"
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

func readExample(name string, o Options) (*Dataset, error) {
	var names []string
	for _, e := range Examples() {
		names = append(names, e.Name)
		if e.Name != name {
			continue
		}
		if name == "spectra" {
			d := Spectra(100, 3696, 2, 0)
			d.Source = "example:spectra"
			return d, nil
		}
		packed, err := exampleFiles.ReadFile("examples/" + name + ".csv.gz")
		if err != nil {
			return nil, err
		}
		d, err := readFrom(bytes.NewReader(packed), "example:"+name, o)
		if err != nil {
			return nil, err
		}
		d.Summary += "; " + e.Credit
		return d, nil
	}
	return nil, fmt.Errorf("there is no example %s; there are %s", quote(name), strings.Join(names, ", "))
}
