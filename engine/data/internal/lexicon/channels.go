package lexicon

import (
	"slices"
	"strings"
)

// The names that instruments give to the columns of one spectrum: to the result, and to what it was made from.
var (
	resultNames = strings.Fields(`reflectance absorbance abs transmittance transmission processed intensity counts
		darksubtracted irradiance`)
	ingredientNames = strings.Fields(`dark reference ref raw rawdata background baseline sample scope white
		snr s/n fwhm noise error`)
	// The tables of MZmine, xcms and their like have such a column beside those of the samples.
	peakDescriptions = strings.Fields(`mz m/z rt retentiontime mzmed mzmin mzmax rtmed rtmin rtmax npeaks averagemz
		averagert charge`)
)

// withoutUnit drops a unit in brackets, and the marks of "#Intensity" and "Raw data #1".
func withoutUnit(name string) string {
	name = strings.TrimLeft(name, "#")
	if at := strings.IndexAny(name, "([#"); at > 0 {
		return Trim(name[:at])
	}
	return name
}

// IsResultName knows the names of the column that holds an instrument's spectrum.
func IsResultName(name string) bool { return IsOneOf(withoutUnit(name), resultNames...) }

// AreChannelNames reports whether names are those of the parts of one measurement, such as "Dark" and
// "Absorbance", rather than of samples or classes.
func AreChannelNames(names []string) bool {
	known := map[string]bool{}
	for _, name := range names {
		if IsResultName(name) || IsIngredientName(name) {
			known[withoutUnit(name)] = true
		}
	}
	return 2*len(known) > len(names)
}

// IsIngredientName knows the names of the columns that an instrument writes beside its spectrum.
func IsIngredientName(name string) bool { return IsOneOf(withoutUnit(name), ingredientNames...) }

// MarksPeakTable knows the names by which MZmine and xcms show that each row is a peak.
func MarksPeakTable(name string) bool { return IsOneOf(name, "rowm/z", "mzmed", "mzmin") }

// DescribesPeak knows the names of the columns of a table of peaks that are no samples.
func DescribesPeak(name string) bool {
	_, quantity, ofOneSample := strings.Cut(strings.ToLower(name), " peak ") // as in MZmine's "a.mzML Peak RT"
	return IsOneOf(withoutUnit(name), peakDescriptions...) ||
		ofOneSample && IsOneOf(quantity, "m/z", "rt", "rtstart", "rtend", "durationtime", "charge", "fwhm")
}

// DescribesAxis knows the names of a row that says more about each position than IsAxisName does. The case
// counts, since uM is a concentration.
func DescribesAxis(name string) bool {
	return slices.Contains([]string{"um", "µm", "μm", "eV"}, name) || IsOneOf(withoutUnit(name), "fwhm", "bandwidth")
}

// CountsPoints knows the names of a detector's own numbers for the points of a spectrum.
func CountsPoints(name string) bool {
	return IsOneOf(withoutUnit(name), "pixel", "pixels", "channel", "bin")
}
