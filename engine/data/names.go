package data

import (
	"strconv"
	"strings"
	"unicode"

	"golang.org/x/text/unicode/norm"

	"github.com/lvqgpu/lvqgpu/internal/dataset"
	"github.com/lvqgpu/lvqgpu/internal/decimal"
)

func isWordRune(r rune) bool { return unicode.IsLetter(r) || unicode.IsDigit(r) }

// among reports whether a name, loosely spelled, is in a list of words with a space at each end.
func among(words, name string) bool {
	if name == "" || name[0]-'0' <= 9 || len(name) > 40 {
		return false
	}
	return strings.Contains(words, " "+dataset.LooseName(name)+" ")
}

// isLabelName knows the names that settle which column is the label.
func isLabelName(name string) bool {
	return among(" class classes label labels target targets classlabel classlabels classname classid classcode diagnosis outcome gnd ", name)
}

// mayBeLabelName knows the names that make a column of whole numbers a candidate for the label.
func mayBeLabelName(name string) bool {
	return among(" y type category species variety cultivar status condition disease response treatment phenotype origin grade ", name)
}

func isGroupName(name string) bool { return among(" group groups groupid ", name) }

// isRowName knows the names that R, pandas and people give to a running number.
func isRowName(name string) bool {
	return name == "#" || name == "...1" || among(" rownames rowname row rowid idx index level0 unnamed0 unnamed:0 no nr num number obs sno ", name)
}

// isNumberName knows names such as "Lab no.", which a count of something could have too.
func isNumberName(name string) bool {
	at := strings.LastIndexAny(strings.TrimRight(name, ".:"), " _.")
	return at > 0 && among(" no nr number code ", name[at+1:])
}

func isIDName(name string) bool {
	lower := strings.ToLower(name)
	for _, joint := range []string{" ", "_", ".", "-"} {
		if strings.HasSuffix(lower, joint+"id") || strings.HasPrefix(lower, "id"+joint) {
			return true
		}
	}
	if n := len(name) - 2; n > 0 && (name[n:] == "ID" || name[n:] == "Id") && unicode.IsLower(rune(name[n-1])) {
		return true
	}
	if among(" id ids name names identifier barcode accession ", name) {
		return true
	}
	if name == "" || name[0]-'0' <= 9 {
		return false
	}
	key := dataset.LooseName(name)
	for thing := range strings.FieldsSeq("sample patient subject specimen spectrum file case animal participant record individual") {
		if rest, ok := strings.CutPrefix(key, thing); ok {
			return rest == "" || among(" s id ids no nr num number name names code codenumber index # ", rest)
		}
	}
	return false
}

// isRunName knows the names of what describes a measurement's circumstances rather than its sample.
func isRunName(name string) bool {
	return among(" batch batchid replicate rep repeat run runorder order injection injectionorder plate well fold split set subset date timestamp operator note notes comment comments remark remarks ", name)
}

func isTotalName(name string) bool {
	return among(" total totals grandtotal sum mean average avg median sd std stdev min max count ", name)
}

// isAxisName knows the names of a spectrum's positions, with or without a unit.
func isAxisName(name string) bool {
	key := strings.TrimLeft(dataset.LooseName(name), "#")
	for _, start := range []string{"wavenumber", "wavelength", "ramanshift", "chemicalshift", "m/z"} {
		if strings.HasPrefix(key, start) {
			return true
		}
	}
	return among(" mz nm ppm cm1 1/cm wn wl wave lambda ", key)
}

// isMetadataName reports whether a name suggests anything but a feature.
func isMetadataName(name string) bool {
	return isLabelName(name) || isGroupName(name) || isIDName(name) || isRowName(name) || isNumberName(name) || isRunName(name)
}

// cleanName is a feature's name as a model keeps it.
func cleanName(c *column) string {
	if c.name == "" {
		return "column " + strconv.Itoa(c.number)
	}
	if v, ok := decimal.ParseEither(c.name); ok && len(c.name) > 15 {
		return decimal.Format(v)
	}
	return norm.NFC.String(c.name)
}
