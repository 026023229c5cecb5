package verdict

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/lvqgpu/lvqgpu/graph"
)

// Pool puts the verdict on a specimen into another result, from those on its replicates. It gives the replicates
// that its class is to rest on, which are none if all are Unusable.
func (r Result) Pool(replicates []int, into Result, specimen int) (pooled []int) {
	without := func(rows []int, kind Kind) []int {
		return slices.DeleteFunc(slices.Clone(rows), func(row int) bool { return r.Kinds[row] == kind })
	}
	usable := without(replicates, Unusable)
	if len(usable) == 0 {
		return nil
	}
	known := without(usable, Unknown)
	if unknown := len(usable) - len(known); unknown >= len(known) {
		first := usable[slices.IndexFunc(usable, func(row int) bool { return r.Kinds[row] == Unknown })]
		into.Typicality[specimen], into.Kinds[specimen], into.Reasons[specimen] = 0, Unknown, r.Reasons[first]
		if len(known) > 0 {
			into.Reasons[specimen] = fmt.Errorf("in %d of %d replicates, %w", unknown, len(usable), r.Reasons[first])
		}
		return usable
	}
	slices.SortStableFunc(usable, func(a, b int) int { return cmp.Compare(r.Typicality[a], r.Typicality[b]) })
	lower, upper := usable[(len(usable)-1)/2], usable[len(usable)/2]
	into.Typicality[specimen] = (r.Typicality[lower] + r.Typicality[upper]) / 2
	if into.Typicality[specimen] < graph.LeastTypical {
		into.Kinds[specimen], into.Reasons[specimen] = Atypical, r.Reasons[lower]
	}
	return known
}
