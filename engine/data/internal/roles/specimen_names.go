package roles

import (
	"regexp"
	"slices"
	"strings"

	"github.com/lvqgpu/lvqgpu/engine/data/internal/lexicon"
	"github.com/lvqgpu/lvqgpu/internal/dataset"
	"github.com/lvqgpu/lvqgpu/internal/decimal"
)

// nameHint is what a column's name says of whether it names specimens.
type nameHint int

const (
	// noHint is that of a name that says nothing.
	noHint nameHint = iota
	// circumstance is that of a batch, a sex or a dose, which many specimens share.
	circumstance
	// thing is that of a jar or a fruit, which may be one specimen or a kind of them.
	thing
	// sample is that of an id that may also number the replicates of each specimen.
	sample
	// individual is that of a patient.
	individual
)

var (
	individuals = strings.Fields(`patient subject specimen participant individual animal donor volunteer person proband
		mouse rat biopsy subj`)
	samples = strings.Fields(`sample case id ids identifier barcode accession`)
	things  = strings.Fields(`isolate strain colony culture plant tree leaf fruit seed cow pig dog sheep fish bird jar
		bottle vial tube tablet core object item`)
	circumstances = strings.Fields(`site centre center hospital clinic laboratory cohort instrument device machine
		scanner sensor technician analyst session visit day week month year time timepoint lot scan spot position sex
		gender age stage concentration conc dose level temperature`)
	// numberings may follow any of these, as in patient_no.
	numberings = strings.Fields(`codenumber number index idx names name code ids num id no nr #`)
	word       = regexp.MustCompile(`\p{Lu}?\p{Ll}+|\p{Lu}+`)
)

// hintOf goes by what a name ends in, so that lab_sample_no is a sample, and sample_batch is not.
func hintOf(name string) nameHint {
	name, _, _ = strings.Cut(name, " (")                  // a remark or a unit
	if name == "" || decimal.IsDigit(name[len(name)-1]) { // which spares thousands of numbered features the work
		return noHint
	}
	stem := dataset.LooseName(name)
	words := word.FindAllString(name, -1)
	for _, ending := range numberings {
		if shorter, ok := strings.CutSuffix(stem, ending); ok && shorter != "" {
			stem = shorter
			words = slices.DeleteFunc(words, func(w string) bool { return lexicon.IsOneOf(w, numberings...) })
			break
		}
	}
	last := ""
	if len(words) > 0 {
		last = words[len(words)-1]
	}
	// A long word can be told at the end of another, as in labsampleid.
	endsIn := func(list []string) bool {
		return lexicon.IsOneOf(last, list...) || slices.ContainsFunc(list, func(w string) bool {
			return stem == w || stem == w+"s" || len(w) > 5 && strings.HasSuffix(stem, w)
		})
	}
	switch {
	case lexicon.IsRunName(name) || lexicon.IsRunName(last) || endsIn(circumstances):
		return circumstance
	case lexicon.IsLabelName(last) || lexicon.MayBeLabelName(last):
		return circumstance
	case endsIn(individuals):
		return individual
	case endsIn(samples):
		return sample
	case endsIn(things) || lexicon.IsIDName(name):
		return thing
	}
	return noHint
}
