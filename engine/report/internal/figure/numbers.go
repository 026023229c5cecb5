package figure

import (
	"encoding/base64"
	"encoding/binary"
	"math"
	"slices"
)

// Numbers is a list that JSON holds as base64 of little-endian float32, at a third of the size.
type Numbers []float64

// MarshalText implements encoding.TextMarshaler.
func (n Numbers) MarshalText() ([]byte, error) {
	packed := make([]byte, 0, 4*len(n))
	for _, v := range n {
		packed = binary.LittleEndian.AppendUint32(packed, math.Float32bits(float32(v)))
	}
	return base64.StdEncoding.AppendEncode(nil, packed), nil
}

// Bins parts 0 to n into at most so many runs of nearly equal length, and gives their edges.
func Bins(n, most int) []int {
	edges := make([]int, min(n, most)+1)
	for i := 1; i < len(edges); i++ {
		edges[i] = i * n / (len(edges) - 1)
	}
	return edges
}

// Thinned gives the figure with at most so many points in a line, and says whether any had more. Of
// each stretch of a line it keeps the lowest and the highest point, so that no peak is lost or moved.
func (f Figure) Thinned(most int) (_ Figure, thinned bool) {
	f.Series = slices.Clone(f.Series)
	for i, s := range f.Series {
		if s.Kind != Line || len(s.X) <= most {
			continue
		}
		kept := []int{0, len(s.X) - 1}
		edges := Bins(len(s.X), max(most/2-1, 1))
		for b, end := range edges[1:] {
			lowest, highest := edges[b], edges[b]
			for j := edges[b]; j < end; j++ {
				if s.Y[j] < s.Y[lowest] {
					lowest = j
				}
				if s.Y[j] > s.Y[highest] {
					highest = j
				}
			}
			kept = append(kept, lowest, highest)
		}
		slices.Sort(kept)
		kept = slices.Compact(kept)
		s.X, s.Y = Pick(s.X, kept), Pick(s.Y, kept)
		s.Low, s.High = Pick(s.Low, kept), Pick(s.High, kept)
		s.Labels = Pick(s.Labels, kept)
		f.Series[i] = s
		thinned = true
	}
	return f, thinned
}

// Pick gives the entries at the given places, and nil for a list that is nil.
func Pick[S ~[]E, E any](list S, places []int) S {
	if list == nil {
		return nil
	}
	picked := make(S, len(places))
	for i, place := range places {
		picked[i] = list[place]
	}
	return picked
}
