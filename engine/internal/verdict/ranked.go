package verdict

import (
	"math"
	"slices"

	"github.com/lvqgpu/lvqgpu/graph"
)

// ranked is a value of each of two rows or more, rising.
type ranked []float64

func rankedBy(rows []signs, value func(signs) float64) ranked {
	values := make([]float64, len(rows))
	for i, s := range rows {
		values[i] = value(s)
	}
	slices.Sort(values)
	return values
}

func rankedBySign(rows []signs, sign graph.Sign) ranked {
	return rankedBy(rows, func(s signs) float64 { return s[sign] })
}

// quantile takes the n values to part all that may come into n + 1 equal shares.
func (r ranked) quantile(share float64) float64 {
	place := min(max(share*float64(len(r)+1)-1, 0), float64(len(r)-1))
	below := int(place)
	return r[below] + (place-float64(below))*(r[min(below+1, len(r)-1)]-r[below])
}

func (r ranked) median() float64 { return r.quantile(0.5) }
func (r ranked) last() float64   { return r[len(r)-1] }

// top is the greatest value but for a few odd ones: one, and one more in fifty.
func (r ranked) top() float64 { return r[len(r)-2-len(r)/50] }

// deviation is the standard deviation, if the values are normal but for a few.
func (r ranked) deviation() float64 { return (r.quantile(0.84) - r.quantile(0.16)) / 2 }

// caution is a factor on a margin, which is large where the values are too few to tell how far others may go.
func (r ranked) caution() float64 { return 1 + 20/float64(len(r)) }

// without leaves out one of the values, unless they are so many that it makes no difference.
func (r ranked) without(value float64) ranked {
	const many = 400
	if len(r) >= many {
		return r
	}
	i, _ := slices.BinarySearch(r, value)
	return slices.Concat(r[:i], r[i+1:])
}

// percentiles leave a new row one chance in n + 1 to pass the last, so that small sets have their share of
// atypical samples too.
func (r ranked) percentiles() (p [graph.PercentileCount]float64) {
	const apart = 1e-9
	extended := slices.Concat(ranked{r[0] - (r.median()-r[0])/2}, r, ranked{r.last() + (r.last()-r.median())/2})
	for i := range p {
		place := float64(i*(len(extended)-1)) / float64(len(p)-1)
		p[i] = extended.quantile((place + 1) / float64(len(extended)+1))
		if i > 0 {
			p[i] = max(p[i], p[i-1]+apart*(1+math.Abs(p[i-1])))
		}
	}
	return p
}
