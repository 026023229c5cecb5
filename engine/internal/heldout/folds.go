// Package heldout tries settings on inner folds of a run's training rows, and calibrates them on the answers.
package heldout

import (
	"math/rand/v2"
	"slices"

	"github.com/lvqgpu/lvqgpu/engine/internal/schedule"
	"github.com/lvqgpu/lvqgpu/engine/split"
	"github.com/lvqgpu/lvqgpu/internal/dataset"
)

const (
	foldCount = 5
	// Further folds tell little once so many rows have been held out, in all and of each class that has them.
	enoughRows, enoughOfClass = 1000, 40
	// mostScores bounds the memory where the classes are very many.
	mostScores = 4 << 20
)

// Folds deals a run's training rows into stratified folds that keep groups whole. It gives only as many as are
// needed, and none that has nothing to learn from.
func Folds(x dataset.Rows, groups []string, r schedule.Run) (folds []split.Split, err error) {
	samples, err := split.New(dataset.Pick(r.ClassOf, r.Train), dataset.Pick(groups, r.Train))
	if err != nil || samples.Groups() < 2 {
		return nil, err
	}
	all, err := samples.KFold(min(foldCount, samples.Groups()), 1, r.Seed)
	if err != nil {
		return nil, err
	}
	lacking := make([]int, slices.Max(r.ClassOf)+1)
	for _, row := range r.Train {
		lacking[r.ClassOf[row]] = min(lacking[r.ClassOf[row]]+1, enoughOfClass)
	}
	held := 0
	for _, places := range all {
		fold := split.Split{Train: dataset.Pick(r.Train, places.Train), Test: dataset.Pick(r.Train, places.Test)}
		if !teaches(x, r.ClassOf, fold.Train, len(lacking) == 1) {
			continue
		}
		folds = append(folds, fold)
		held += len(fold.Test)
		for _, row := range fold.Test {
			lacking[r.ClassOf[row]]--
		}
		if held >= enoughRows && slices.Max(lacking) <= 0 || held*len(lacking) > mostScores {
			break
		}
	}
	return folds, nil
}

// Sample draws about so many of a run's rows, and gives them in rising order. A rare class keeps a few dozen.
func Sample(r schedule.Run, classes, count int) (sample []int) {
	if len(r.Train) <= count {
		return r.Train
	}
	byClass := make([][]int, classes)
	for _, row := range r.Train {
		byClass[r.ClassOf[row]] = append(byClass[r.ClassOf[row]], row)
	}
	rng, fewest := rand.New(rand.NewPCG(r.Seed, 3)), min(50, count/classes)
	for _, rows := range byClass {
		rng.Shuffle(len(rows), func(i, j int) { rows[i], rows[j] = rows[j], rows[i] })
		sample = append(sample, rows[:min(max(len(rows)*count/len(r.Train), fewest), len(rows))]...)
	}
	slices.Sort(sample)
	return sample
}

// teaches reports whether the rows have a feature that varies, and two classes unless the data has only one.
func teaches(x dataset.Rows, classOf, rows []int, onlyOne bool) bool {
	_, features := x.Dims()
	first, other := make([]float64, features), make([]float64, features)
	x.Row(first, rows[0])
	differs := func(row int) bool {
		x.Row(other, row)
		return !slices.EqualFunc(first, other, func(a, b float64) bool { return !(a < b || a > b) })
	}
	ofOtherClass := func(row int) bool { return classOf[row] != classOf[rows[0]] }
	return (onlyOne || slices.ContainsFunc(rows, ofOtherClass)) && slices.ContainsFunc(rows, differs)
}
