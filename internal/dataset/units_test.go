package dataset

import (
	"strings"
	"testing"
)

func TestUnitsHaveOneVocabulary(t *testing.T) {
	for want, spellings := range map[string][][2]string{
		"wavenumber (cm-1)": {
			{"1/CM"}, {"cm-1"}, {"cm⁻¹"}, {"cm^-1", "y"}, {"Wavenumbers [1/cm]"}, {"wavenumber in cm-1"},
			{"Wavelength (cm-1)"},
		},
		"wavenumber":         {{"Wavenumbers"}, {"wn"}},
		"Raman shift (cm-1)": {{"Raman Shift (cm-1)"}, {"#raman_shift/cm-1"}},
		"wavelength (µm)":    {{"MICROMETERS"}, {"μm"}, {"Wavelength, um"}},
		"intensity against m/z": {
			{"M/Z", "relative abundance"}, {"mz", "#Intensity"}, {"m/z (Da)", "Intensity (a.u.)"}, {"mz_", "counts"},
		},
		"absorbance against wavelength (nm)": {{"NANOMETERS", "ABSORBANCE"}, {"nm", "Abs"}, {"WL [nm]", "log(1/R)"}},
		"transmittance":                      {{"", "%T"}, {"x", "Transmittance [%]"}, {"", "% Transmission"}},
		"":                                   {{}, {"Wave", "ARBITRARY UNITS"}, {"Samples", "T"}, {"(", "["}},
	} {
		for _, stated := range spellings {
			if got := StatedUnits(stated[0], stated[1]).String(); got != want {
				t.Errorf("%q is %q, want %q", stated, got, want)
			}
		}
	}
}

func TestAUsersWordsAreKept(t *testing.T) {
	for title, want := range map[string]string{
		"Temperature [°C]": "Temperature (°C)", "time (days)": "time (days)", "2θ": "2θ", "M/Z": "m/z", "": "",
	} {
		if got := NamedUnits(title, "").AxisTitle(); got != want {
			t.Errorf("%q is %q, want %q", title, got, want)
		}
	}
}

func TestOnlyKnownUnitsDiffer(t *testing.T) {
	infrared := Units{"wavenumber", "cm-1", "absorbance"}
	for other, want := range map[Units]string{
		{}: "", {Axis: "wavenumber"}: "", {"Raman shift", "1/CM", "Abs"}: "", {"2θ", "°", "heat"}: "",
		{Axis: "m/z"}:                        "the axis is m/z in the data, but wavenumber (cm-1) in the model",
		{Axis: "wavelength", AxisUnit: "nm"}: "wavelength (nm) in the data",
		{Quantity: "transmittance"}:          "the values are transmittance in the data, but absorbance in the model",
	} {
		d := &Dataset{X: Matrix[float64]{{1, 2}}, Axis: []float64{1, 2}, Units: other}
		_, err := Match(d, Input{Count: 2, Axis: d.Axis, Units: infrared})
		if (err == nil) != (want == "") || err != nil && !strings.Contains(err.Error(), want) {
			t.Errorf("%v: got the error %v, want %q", other, err, want)
		}
	}
}
