// Package screen looks at samples before training: for rows that can't be processed, are wild or are suspect, for
// columns that give the class away, and for whether the rows are curves.
package screen

import (
	"cmp"
	"math"
	"math/rand/v2"
	"slices"
	"sort"

	"github.com/lvqgpu/lvqgpu/engine/internal/source"
	"github.com/lvqgpu/lvqgpu/internal/dataset"
	"github.com/lvqgpu/lvqgpu/internal/parallel"
)

// Decisive is a column that all but decides the class alone: with a range of its values for each class, Right
// samples get their own.
type Decisive struct{ Column, Right int }

// mostDecisive is how many columns can stand out. More of them mean that the classes are simply far apart.
const mostDecisive = 8

// DecisiveColumns finds the columns that are too good to be chance, the best first.
func DecisiveColumns(threads parallel.Threads, x dataset.Rows, classOf []int, classes int) []Decisive {
	rows, cols := x.Dims()
	members := make([][]int, classes)
	for row, class := range classOf {
		members[class] = append(members[class], row)
	}
	largest := len(slices.MaxFunc(members, func(a, b []int) int { return len(a) - len(b) }))
	mostWrong := min(max(rows/33, 1), (rows-largest)/5)
	suspects := findSuspects(x, classOf, members, mostWrong)
	values, rights := gather(threads, x, suspects), make([]int, len(suspects))
	threads.Blocks(len(suspects), 1, func(_, k, _ int) { rights[k] = rightByRanges(values[k], classOf, members) })
	var found []Decisive
	for k, right := range rights {
		if rows-right <= mostWrong && float64(cols)*chanceOf(members, rows, rows-right) < 0.01 {
			found = append(found, Decisive{suspects[k], right})
		}
	}
	if len(found) > mostDecisive {
		return nil
	}
	slices.SortStableFunc(found, func(a, b Decisive) int { return b.Right - a.Right })
	return found
}

// findSuspects spares most columns the sorting. In a decisive one, a sample hardly ever lies between two of
// another class; in noise it does every third time.
func findSuspects(x dataset.Rows, classOf []int, members [][]int, mostWrong int) []int {
	const mostSuspects, mostBetween = 4 * mostDecisive, 24
	_, cols := x.Dims()
	values, between := dataset.NewMatrix[float64](3, cols), make([]int, cols)
	for _, trio := range drawTrios(classOf, len(members)) {
		for k, row := range trio {
			x.Row(values[k], row)
		}
		for j, stranger := range values[2] {
			if (stranger-values[0][j])*(stranger-values[1][j]) <= 0 {
				between[j]++
			}
		}
	}
	suspects := slices.DeleteFunc(source.Every(cols), func(j int) bool { return between[j] > min(mostWrong, mostBetween) })
	slices.SortStableFunc(suspects, func(a, b int) int { return between[a] - between[b] })
	return suspects[:min(len(suspects), mostSuspects)]
}

// drawTrios gives trios of rows, two of one class and a stranger. No row is in two, so a wrong one spoils only one.
func drawTrios(classOf []int, classes int) (trios [][3]int) {
	const mostTrios = 128
	waiting := make([][]int, classes)
	var pairs []int // the classes of which two rows or more are waiting
	for _, row := range rand.New(rand.NewPCG(1, 1)).Perm(len(classOf)) {
		class := classOf[row]
		k := slices.IndexFunc(pairs, func(other int) bool { return other != class })
		if k < 0 {
			waiting[class] = append(waiting[class], row)
			if len(waiting[class]) == 2 {
				pairs = append(pairs, class)
			}
			continue
		}
		pair := &waiting[pairs[k]]
		trios = append(trios, [3]int{(*pair)[0], (*pair)[1], row})
		*pair = (*pair)[2:]
		if len(*pair) < 2 {
			pairs = slices.Delete(pairs, k, k+1)
		}
		if len(trios) == mostTrios {
			break
		}
	}
	return trios
}

// gather gives some columns, a row each. A missing value becomes the least, since its absence may tell too.
func gather(threads parallel.Threads, x dataset.Rows, columns []int) dataset.Matrix[float64] {
	if len(columns) == 0 {
		return nil
	}
	rows, cols := x.Dims()
	gathered := dataset.NewMatrix[float64](len(columns), rows)
	threads.Blocks(rows, 1024, func(_, from, to int) {
		values := make([]float64, cols)
		for row := from; row < to; row++ {
			x.Row(values, row)
			for k, j := range columns {
				gathered[k][row] = values[j]
				if math.IsNaN(values[j]) {
					gathered[k][row] = math.Inf(-1)
				}
			}
		}
	})
	return gathered
}

// rightByRanges counts the samples that the best cuts classify, with the classes in the order of their medians.
// That is the longest sequence of samples whose values rise while their classes don't fall.
func rightByRanges(values []float64, classOf []int, members [][]int) int {
	order := source.Every(len(values))
	slices.SortFunc(order, func(a, b int) int { return cmp.Compare(values[a], values[b]) })
	rank, seen := make([]int, len(members)), make([]int, len(members))
	for place, row := range order {
		class := classOf[row]
		if seen[class] == len(members[class])/2 {
			rank[class] = place
		}
		seen[class]++
	}
	// Among equal values the classes fall, so that only one of them counts.
	slices.SortFunc(order, func(a, b int) int {
		return cmp.Or(cmp.Compare(values[a], values[b]), rank[classOf[b]]-rank[classOf[a]])
	})
	var ends []int // the least rank that a sequence of each length ends in
	for _, row := range order {
		own := rank[classOf[row]]
		if length := sort.SearchInts(ends, own+1); length < len(ends) {
			ends[length] = own
		} else {
			ends = append(ends, own)
		}
	}
	return len(ends)
}

// chanceOf estimates the probability that a column of noise has the classes in a row, but for so many samples.
func chanceOf(members [][]int, rows, wrong int) float64 {
	logFactorial := func(n int) float64 {
		v, _ := math.Lgamma(float64(n + 1))
		return v
	}
	logChance := logFactorial(len(members)) - logFactorial(rows) + float64(wrong)*math.Log(float64(rows*len(members)))
	logChance -= logFactorial(wrong)
	for _, class := range members {
		logChance += logFactorial(len(class))
	}
	return math.Exp(logChance)
}
