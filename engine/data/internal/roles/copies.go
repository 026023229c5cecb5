package roles

import (
	"math"
	"slices"

	"github.com/lvqgpu/lvqgpu/engine/data/internal/lexicon"
	"github.com/lvqgpu/lvqgpu/engine/data/internal/table"
)

// copiesOf finds the numeric columns that are the labels in another spelling.
func (r *Roles) copiesOf(labels []string) []*table.Column {
	numeric := r.undecidedNumeric()
	modelNeedsAll := r.o.ModelWidth() >= len(numeric) && !r.featuresKnown()
	if labels == nil || modelNeedsAll {
		return nil
	}
	copies := slices.DeleteFunc(slices.Clone(numeric), func(c *table.Column) bool {
		return !pairUp(len(labels), func(i int) (string, float64, bool) {
			v := r.Value(i, c)
			return labels[i], v, labels[i] != "" && !math.IsNaN(v)
		})
	})
	if len(copies) == len(numeric) && !r.featuresKnown() {
		return nil // each class is one point, as in a toy example
	}
	return copies
}

// sameClasses reports whether two columns of labels divide the samples alike.
func sameClasses(a, b []string) bool {
	return a != nil && pairUp(len(a), func(i int) (string, string, bool) {
		return lexicon.LabelKey(a[i]), lexicon.LabelKey(b[i]), !lexicon.IsUnknown(a[i]) && !lexicon.IsUnknown(b[i])
	})
}

// pairUp reports whether two columns match one to one, in rows enough to rule out chance.
func pairUp[A, B comparable](rows int, pair func(i int) (a A, b B, known bool)) bool {
	there, back, count := map[A]B{}, map[B]A{}, 0
	for i := range rows {
		a, b, known := pair(i)
		if !known {
			continue
		}
		if other, seen := there[a]; seen && other != b {
			return false
		}
		if other, seen := back[b]; seen && other != a {
			return false
		}
		there[a], back[b] = b, a
		count++
	}
	return len(there) > 1 && count >= max(6, 2*len(there)) && 2*count > rows
}
