package dataset

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"unicode"

	"golang.org/x/text/unicode/norm"
)

// Units says what the numbers of spectra are. A field is empty where that is not known.
type Units struct {
	// Axis names the positions, such as "wavenumber" or "m/z", and AxisUnit is such as "cm-1". m/z has none.
	Axis     string `json:"axis,omitempty"`
	AxisUnit string `json:"axis_unit,omitempty"`
	// Quantity is what was measured, such as "absorbance".
	Quantity string `json:"quantity,omitempty"`
}

// term is a word of the vocabulary, with the other ways to write it as squeeze spells them.
type term struct {
	word, spellings string
	// axis is what a unit measures, unless the title says more.
	axis string
}

const (
	massToCharge = "m/z"
	wavenumber   = "wavenumber"
	ramanShift   = "Raman shift"
	against      = " against "
)

var (
	axisTerms = []term{
		{word: massToCharge, spellings: "moverz masstocharge masstochargeratio masscharge massunits"},
		{word: wavenumber, spellings: "wavenumbers wn"},
		{word: ramanShift, spellings: "ramanshifts"},
		{word: "wavelength", spellings: "wavelengths wl lambda"},
		{word: "chemical shift"}, {word: "frequency"}, {word: "energy"}, {word: "time"},
	}
	unitTerms = []term{
		{"cm-1", "1cm percm", wavenumber},
		{"nm", "nanometers nanometres nanometer nanometre", "wavelength"},
		{"µm", "um micrometers micrometres micrometer micrometre microns", "wavelength"},
		{"ppm", "", "chemical shift"},
		{"Hz", "hertz", "frequency"},
		{"eV", "", "energy"},
		{"s", "sec seconds", "time"},
		{"min", "minutes", "time"},
	}
	quantityTerms = []term{
		// Spectroscopists of the near infrared call log(1/R) absorbance.
		{word: "absorbance", spellings: "abs absorbanceunits absorption log1r"},
		{word: "transmittance", spellings: "transmission"},
		{word: "reflectance", spellings: "reflection"},
		{word: "Kubelka-Munk"},
		{word: "intensity", spellings: "intensities counts ramanintensity abundance relativeabundance relativeintensity"},
		{word: "single beam", spellings: "singlechannel"},
		{word: "interferogram"}, {word: "emission"}, {word: "photoacoustic"},
	}
)

// squeeze keeps a text's letters and digits, in lower case.
func squeeze(text string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsLetter(r) || unicode.IsDigit(r) {
			return unicode.ToLower(r)
		}
		return -1
	}, norm.NFKC.String(text))
}

// lookUp gives the term that a text spells, or the zero term.
func lookUp(terms []term, text string) term {
	key := squeeze(text)
	for _, t := range terms {
		if key == squeeze(t.word) || slices.Contains(strings.Fields(t.spellings), key) {
			return t
		}
	}
	return term{}
}

// StatedUnits puts what a file says of its axis and its values into the vocabulary. The axis may have a name, a
// unit or both, as in "1/CM" and "Raman Shift (cm⁻¹)". What the vocabulary lacks stays empty.
func StatedUnits(axis, quantity string) Units {
	u := parseAxis(axis)
	name, _ := cutBrackets(quantity)
	u.Quantity = cmp.Or(lookUp(quantityTerms, quantity).word, lookUp(quantityTerms, name).word)
	switch strings.ReplaceAll(quantity, " ", "") {
	case "%T", "T%", "T(%)", "T[%]":
		u.Quantity = "transmittance"
	case "%R", "R%", "R(%)", "R[%]":
		u.Quantity = "reflectance"
	}
	return u
}

// NamedUnits is StatedUnits for the words of a user, which are kept as they are where the vocabulary lacks them.
func NamedUnits(axis, quantity string) Units {
	u := StatedUnits(axis, quantity)
	name, unit := cutBrackets(axis)
	if u.Axis == "" || u.AxisUnit == "" && unit != "" && u.Axis != massToCharge {
		u.Axis, u.AxisUnit = name, unit
	}
	u.Quantity = cmp.Or(u.Quantity, strings.TrimSpace(quantity))
	return u
}

// UnitsInTitle reads back what String has written, or a title of an axis alone.
func UnitsInTitle(title string) Units {
	if quantity, axis, hasBoth := strings.Cut(title, against); hasBoth {
		return NamedUnits(axis, quantity)
	}
	return StatedUnits(title, "")
}

// cutBrackets splits "name (unit)" and "name [unit]".
func cutBrackets(title string) (name, unit string) {
	title = strings.TrimSpace(title)
	at := strings.IndexAny(title, "([")
	if at <= 0 || !strings.ContainsAny(title[len(title)-1:], ")]") {
		return title, ""
	}
	return strings.TrimSpace(title[:at]), strings.TrimSpace(title[at+1 : len(title)-1])
}

func parseAxis(title string) Units {
	const longestTitle = 60
	if len(title) > longestTitle {
		return Units{}
	}
	key := squeeze(title)
	if axis := lookUp(axisTerms, key); axis.word != "" {
		return Units{Axis: axis.word}
	}
	for at := range key {
		axis, unit := lookUp(axisTerms, strings.TrimSuffix(key[:at], "in")), lookUp(unitTerms, key[at:])
		switch {
		case unit.word == "" || at > 0 && axis.word == "":
		case axis.word == ramanShift && unit.axis == wavenumber:
			return Units{Axis: ramanShift, AxisUnit: unit.word}
		default: // the unit knows better than a title such as "Wavelength (cm-1)"
			return Units{Axis: unit.axis, AxisUnit: unit.word}
		}
	}
	name, _ := cutBrackets(title)
	return Units{Axis: lookUp(axisTerms, name).word}
}

// IsMassSpectrum reports whether the axis is known to be m/z.
func (u Units) IsMassSpectrum() bool { return u.Axis == massToCharge }

// AxisTitle gives the axis as a figure names it, such as "wavenumber (cm-1)". It is empty if that is not known.
func (u Units) AxisTitle() string {
	if u.Axis == "" || u.AxisUnit == "" {
		return u.Axis + u.AxisUnit
	}
	return u.Axis + " (" + u.AxisUnit + ")"
}

// String gives what is known, such as "absorbance against wavenumber (cm-1)".
func (u Units) String() string {
	if u.Quantity == "" || u.AxisTitle() == "" {
		return u.Quantity + u.AxisTitle()
	}
	return u.Quantity + against + u.AxisTitle()
}

// Or fills in from other units what these leave open.
func (u Units) Or(other Units) Units {
	if u.AxisTitle() == "" || u.Axis == other.Axis && u.AxisUnit == "" {
		u.Axis, u.AxisUnit = other.Axis, other.AxisUnit
	}
	u.Quantity = cmp.Or(u.Quantity, other.Quantity)
	return u
}

// CheckUnits refuses spectra whose numbers are known to mean different things. It names each side by its place,
// such as a file or "the model". Words outside the vocabulary differ from nothing.
func CheckUnits(one Units, onePlace string, other Units, otherPlace string) error {
	switch {
	case one == other:
	case differ(axisTerms, one.axisKind(), other.axisKind()) || differ(unitTerms, one.AxisUnit, other.AxisUnit):
		return fmt.Errorf("the axis is %s in %s, but %s in %s", one.AxisTitle(), onePlace, other.AxisTitle(), otherPlace)
	case differ(quantityTerms, one.Quantity, other.Quantity):
		return fmt.Errorf("the values are %s in %s, but %s in %s", one.Quantity, onePlace, other.Quantity, otherPlace)
	}
	return nil
}

// axisKind takes a Raman shift for a wavenumber, as many exports do.
func (u Units) axisKind() string {
	if u.Axis == ramanShift {
		return wavenumber
	}
	return u.Axis
}

func differ(terms []term, one, other string) bool {
	a, b := lookUp(terms, one).word, lookUp(terms, other).word
	return a != "" && b != "" && a != b
}
