package lexicon

import (
	"slices"
	"strings"
	"unicode"

	"github.com/lvqgpu/lvqgpu/internal/dataset"
	"github.com/lvqgpu/lvqgpu/internal/decimal"
)

// The names that people give to columns, as dataset.LooseName spells them.
var (
	labelNames = strings.Fields(`class classes label labels target targets classlabel classlabels classname classid
		classcode diagnosis outcome gnd`)
	possibleLabelNames = strings.Fields(`y type category species variety cultivar status condition disease response
		treatment phenotype origin grade`)
	rowNames = strings.Fields(`rownames rowname row rowid idx index level0 no nr num number obs sno`)
	runNames = strings.Fields(`batch batchid replicate rep repeat run runorder order injection injectionorder plate well
		fold split set subset date timestamp operator note notes comment comments remark remarks`)
	idNames = strings.Fields(`id ids name names identifier barcode accession`)
	// An id may be named for what it identifies, with or without one of idEndings.
	identified = strings.Fields(`sample patient subject specimen spectrum file case animal participant record individual`)
	idEndings  = strings.Fields(`s id ids no nr num number name names code codenumber index #`)
	// An axis's name starts with one of axisQuantities, or is one of axisSymbols.
	axisQuantities = strings.Fields(`wavenumber wavelength ramanshift chemicalshift m/z`)
	axisSymbols    = strings.Fields(`mz nm ppm cm1 1/cm wn wl wave lambda`)
)

// IsOneOf reports whether a name, loosely spelled, is one of some words. Positions never are, which
// spares the thousands of a spectrum the work.
func IsOneOf(name string, words ...string) bool {
	if name == "" || decimal.IsDigit(name[0]) || len(name) > 40 {
		return false
	}
	return slices.Contains(words, dataset.LooseName(name))
}

// IsLabelName knows the names that settle which column is the label.
func IsLabelName(name string) bool { return IsOneOf(name, labelNames...) }

// MayBeLabelName knows the names that make a column of whole numbers a candidate for the label.
func MayBeLabelName(name string) bool { return IsOneOf(name, possibleLabelNames...) }

// IsGroupName knows the names of a column that ties replicates together.
func IsGroupName(name string) bool { return IsOneOf(name, "group", "groups", "groupid") }

// IsRunName knows the names of what describes a measurement's circumstances rather than its sample.
func IsRunName(name string) bool { return IsOneOf(name, runNames...) }

// IsRowName knows the names that R, pandas and people give to a running number.
func IsRowName(name string) bool {
	return name == "#" || name == "...1" || IsOneOf(name, rowNames...) || isUnnamedIndex(name)
}

// isUnnamedIndex knows what pandas calls an index that it has read back as a column: "Unnamed: 0", and
// "Unnamed: 0.1" on the second round.
func isUnnamedIndex(name string) bool {
	if len(name) < len("unnamed") || !strings.EqualFold(name[:len("unnamed")], "unnamed") {
		return false
	}
	number, _, _ := strings.Cut(strings.TrimLeft(name[len("unnamed"):], ":._ "), ".")
	return number == "0"
}

// IsNumberName knows names such as "Lab no.", which a count of something could have too.
func IsNumberName(name string) bool {
	at := strings.LastIndexAny(strings.TrimRight(name, ".:"), " _.")
	return at > 0 && IsOneOf(name[at+1:], "no", "nr", "number", "code")
}

// IsIDName knows names such as "id", "plant_id", "plantID" and "Sample No".
func IsIDName(name string) bool {
	lower := strings.ToLower(name)
	for _, joint := range []string{" ", "_", ".", "-"} {
		if strings.HasSuffix(lower, joint+"id") || strings.HasPrefix(lower, "id"+joint) {
			return true
		}
	}
	if n := len(name) - 2; n > 0 && (name[n:] == "ID" || name[n:] == "Id") && unicode.IsLower(rune(name[n-1])) {
		return true
	}
	if IsOneOf(name, idNames...) {
		return true
	}
	if name == "" || decimal.IsDigit(name[0]) {
		return false
	}
	key := dataset.LooseName(name)
	for _, thing := range identified {
		if ending, ok := strings.CutPrefix(key, thing); ok {
			return ending == "" || IsOneOf(ending, idEndings...)
		}
	}
	return false
}

// IsAxisName knows the names of a spectrum's positions, with or without a unit.
func IsAxisName(name string) bool {
	key := strings.TrimLeft(dataset.LooseName(name), "#")
	for _, quantity := range axisQuantities {
		if strings.HasPrefix(key, quantity) {
			return true
		}
	}
	return IsOneOf(key, axisSymbols...) && Trim(name) != "nM" // which is nanomolar
}

// NamesUnits knows the name of an axis, also after that of the values, as in "absorbance against wavenumber".
func NamesUnits(name string) bool { return IsAxisName(name) || IsConvertedCorner(name) }

// IsConvertedCorner knows the units as convert writes them above the ids. A time or an energy alone may as well
// describe the samples.
func IsConvertedCorner(name string) bool {
	u := dataset.UnitsInTitle(name)
	isWholeTitle := name == u.String() && (u.AxisUnit != "" || u.IsMassSpectrum())
	return u.Quantity != "" || isWholeTitle && !IsOneOf(u.Axis, "time", "energy")
}

// IsMetadataName reports whether a name suggests anything but a feature.
func IsMetadataName(name string) bool {
	return IsLabelName(name) || IsGroupName(name) || IsIDName(name) || IsRowName(name) || IsNumberName(name) ||
		IsRunName(name)
}
