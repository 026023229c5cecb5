package jcamp

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/lvqgpu/lvqgpu/engine/data/internal/lexicon"
	"github.com/lvqgpu/lvqgpu/internal/dataset"
	"github.com/lvqgpu/lvqgpu/internal/decimal"
	"github.com/lvqgpu/lvqgpu/internal/phrase"
)

// block has the values of a block's records by their labels, as far as they are used.
type block map[string]string

var usedLabels = strings.Fields(`DATATYPE NUMDIM NPOINTS FIRSTX LASTX XFACTOR YFACTOR XUNITS YUNITS
	SYMBOL VARDIM FIRST LAST FACTOR UNITS`)

// unreadForm names a kind of table that isn't read.
type unreadForm string

func (u unreadForm) Error() string { return string(u) }

// The forms of a table name its variables: a line has a position and a run of values, or it has whole points.
var (
	evenForm   = regexp.MustCompile(`^\((\w+)\+\+\((\w+)\.\.\w+\)\)`)
	listedForm = regexp.MustCompile(`^\((\w)(\w)([WM]?)(?:\.\.\w+)?\)`)
)

// newTable prepares for the points below a record.
func (b block) newTable(label, form string) (*table, error) {
	form = strings.ToUpper(strings.Join(strings.Fields(form), ""))
	kind := strings.ToUpper(b["DATATYPE"])
	t := &table{rank: curve, width: 2}
	variables := evenForm.FindStringSubmatch(form)
	t.isEven = variables != nil
	if !t.isEven {
		variables = listedForm.FindStringSubmatch(form)
	}
	switch {
	case variables == nil:
		return nil, unreadForm("JCAMP-DX with points in the form " + phrase.Printable(form))
	case strings.HasPrefix(kind, "ND") || cmp.Or(b["NUMDIM"], "1") != "1":
		return nil, unreadForm("JCAMP-DX with a spectrum of several dimensions")
	case strings.Contains(kind, "FID"):
		return nil, unreadForm("JCAMP-DX with an NMR signal (FID) in place of its spectrum")
	case !t.isEven && (label == "PEAKTABLE" || strings.HasSuffix(form, "PEAKS")):
		t.rank = peakTable
	case t.isEven && variables[2] == "I": // the imaginary part
		t.rank = passedOver
	case strings.Contains(kind, "INTERFEROGRAM"):
		t.rank = interferogram
	}
	if !t.isEven {
		t.width += len(variables[3])
	}
	if label == "DATATABLE" {
		b = b.page(variables[1], variables[2], t.isEven)
	}
	t.units = dataset.StatedUnits(b["XUNITS"], b["YUNITS"])
	if strings.Contains(kind, "RAMAN") && t.units.AxisUnit == "cm-1" {
		t.units = dataset.StatedUnits("Raman shift (cm-1)", b["YUNITS"])
	}
	return t, b.readNumbers(t)
}

// page gives the records of a plain block for a page of NTUPLES, whose own records list a value for each variable.
func (b block) page(x, y string, isEven bool) block {
	list := func(label string) []string {
		items := strings.Split(b[label], ",")
		for k, item := range items {
			items[k] = lexicon.Trim(item)
		}
		return items
	}
	of := func(symbol, label string) string {
		k := slices.IndexFunc(list("SYMBOL"), func(listed string) bool { return strings.EqualFold(listed, symbol) })
		if items := list(label); k >= 0 && k < len(items) {
			return items[k]
		}
		return ""
	}
	plain := block{
		"NPOINTS": b["NPOINTS"], "FIRSTX": of(x, "FIRST"), "LASTX": of(x, "LAST"),
		"XFACTOR": of(x, "FACTOR"), "YFACTOR": of(y, "FACTOR"), "XUNITS": of(x, "UNITS"), "YUNITS": of(y, "UNITS"),
	}
	if isEven {
		plain["NPOINTS"] = cmp.Or(b["NPOINTS"], of(x, "VARDIM"))
	}
	return plain
}

// readNumbers gives a table those that it needs.
func (b block) readNumbers(t *table) error {
	for _, number := range []struct {
		label, usual string
		into         *float64
		isNeeded     bool
	}{
		{"NPOINTS", "-1", &t.count, true},
		{"YFACTOR", "1", &t.yFactor, true},
		{"XFACTOR", "1", &t.xFactor, !t.isEven},
		{"FIRSTX", "", &t.first, t.isEven},
		{"LASTX", "", &t.last, t.isEven},
	} {
		text := cmp.Or(b[number.label], number.usual)
		value, ok := decimal.ParseEither(text)
		switch {
		case !number.isNeeded:
		case text == "":
			return fmt.Errorf("the JCAMP-DX header lacks %s", number.label)
		case !ok || value == 0 && number.usual == "1":
			return fmt.Errorf("%s is no %s", phrase.Quote(text), number.label)
		}
		*number.into = value
	}
	return nil
}
