package split

import (
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/lvqgpu/lvqgpu/internal/dataset"
)

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

type design struct {
	classes []int
	groups  []string
}

func (d design) samples() *Samples { return must(New(d.classes, d.groups)) }

// randomDesign has 3 classes of at least 2 groups each, in shuffled rows.
func randomDesign(seed uint64, replicates int, mixed bool) (d design) {
	rng := rand.New(rand.NewPCG(seed, 0))
	for g := range 10 + rng.IntN(40) {
		class, size := g%3, 1+rng.IntN(replicates)
		if g >= 6 {
			class = rng.IntN(7) / 3
		}
		for range size {
			name := ""
			if size > 1 {
				name = fmt.Sprint(g)
			}
			d.classes, d.groups = append(d.classes, class), append(d.groups, name)
			if mixed {
				class = rng.IntN(3)
			}
		}
	}
	rng.Shuffle(len(d.classes), func(i, j int) {
		d.classes[i], d.classes[j] = d.classes[j], d.classes[i]
		d.groups[i], d.groups[j] = d.groups[j], d.groups[i]
	})
	return d
}

func (d design) all() []int {
	rows := make([]int, len(d.classes))
	for i := range rows {
		rows[i] = i
	}
	return rows
}

func (d design) count(rows []int) (counts [3]int) {
	for _, row := range rows {
		counts[d.classes[row]]++
	}
	return counts
}

// checkSound requires sorted partitions of rows in which no group straddles.
func (d design) checkSound(t *testing.T, splits []Split, rows []int) {
	t.Helper()
	for _, s := range splits {
		both := slices.Sorted(slices.Values(slices.Concat(s.Train, s.Test)))
		sorted := slices.IsSorted(s.Train) && slices.IsSorted(s.Test)
		if len(s.Train) == 0 || len(s.Test) == 0 || !sorted || !slices.Equal(both, rows) {
			t.Fatalf("%v doesn't part %v", s, rows)
		}
		for _, tested := range s.Test {
			name := d.groups[tested]
			if name != "" && slices.ContainsFunc(s.Train, func(row int) bool { return d.groups[row] == name }) {
				t.Fatalf("group %s straddles %v", name, s)
			}
		}
	}
}

func (d design) checkFolds(t *testing.T, splits []Split, rows []int) {
	t.Helper()
	d.checkSound(t, splits, rows)
	var tested []int
	for _, s := range splits {
		tested = append(tested, s.Test...)
	}
	if slices.Sort(tested); !slices.Equal(tested, rows) {
		t.Fatalf("folds test %v, want %v", tested, rows)
	}
}

func TestEverySchemeIsSound(t *testing.T) {
	for seed := range uint64(120) {
		d := randomDesign(seed, []int{1, 3, 9}[seed%3], seed%2 == 0)
		s, k := d.samples(), 2+int(seed%7)
		holdOut, folds := must(s.HoldOut(6, 0.7/float64(k-1), seed)), must(s.KFold(k, 2, seed))
		single := must(s.LeaveOneOut())
		d.checkSound(t, holdOut, d.all())
		d.checkFolds(t, folds[:k], d.all())
		d.checkFolds(t, folds[k:], d.all())
		d.checkFolds(t, single, d.all())
		d.checkFolds(t, must(s.Inner(folds[0].Train, 5, seed, 0)), folds[0].Train)
		for _, split := range slices.Concat(holdOut, folds, single) {
			if counts := d.count(split.Train); slices.Contains(counts[:], 0) {
				t.Fatalf("seed %d: a class has no training row: %v", seed, counts)
			}
		}
		if !reflect.DeepEqual(must(s.HoldOut(2, 0.7/float64(k-1), seed)), holdOut[:2]) ||
			!reflect.DeepEqual(must(s.KFold(k, 1, seed)), folds[:k]) {
			t.Fatalf("seed %d: splits depend on how many are asked for", seed)
		}
		if reflect.DeepEqual(holdOut, must(s.HoldOut(6, 0.7/float64(k-1), seed+1))) ||
			reflect.DeepEqual(folds[:k], folds[k:]) {
			t.Fatalf("seed %d: another seed or repeat gives the same splits", seed)
		}
	}
}

func TestStratificationIsExactWithoutGroups(t *testing.T) {
	for seed := range uint64(100) {
		d := randomDesign(seed, 1, false)
		s, n, totals := d.samples(), float64(len(d.classes)), d.count(d.all())
		within := func(splits []Split, size float64) {
			for _, split := range splits {
				for class, got := range d.count(split.Test) {
					if math.Abs(float64(got)-size*float64(totals[class])/n) >= 1 || math.Abs(float64(len(split.Test))-size) >= 1 {
						t.Fatalf("seed %d: %v of %v are tested, want %g in proportion", seed, d.count(split.Test), totals, size)
					}
				}
			}
		}
		within(must(s.HoldOut(10, 0.25, seed)), math.Round(n/4))
		within(must(s.KFold(4, 3, seed)), n/4)
	}
}

func TestHoldOutTestsEveryRowEquallyOften(t *testing.T) {
	const splits = 4000
	for _, replicates := range []int{1, 9} {
		d := randomDesign(5, replicates, true)
		s, times := d.samples(), make([]float64, len(d.classes))
		for _, split := range must(s.HoldOut(splits, 0.1, 0)) {
			for _, row := range split.Test {
				times[row]++
			}
		}
		p := math.Round(0.1*float64(s.Groups())) / float64(s.Groups())
		for row, got := range times {
			if math.Abs(got-splits*p) > 4.5*math.Sqrt(splits*p*(1-p)) {
				t.Errorf("row %d is tested %g times, want about %g", row, got, splits*p)
			}
		}
	}
}

func TestUnevenGroupsBalanceAcrossFolds(t *testing.T) {
	// Each class has groups of 3, 3, 2, 2 and 2 rows, which a greedy deal alone parts 7 to 5.
	var d design
	for g, size := range []int{3, 3, 2, 2, 2, 3, 3, 2, 2, 2} {
		d.classes = append(d.classes, slices.Repeat([]int{g / 5}, size)...)
		d.groups = append(d.groups, slices.Repeat([]string{fmt.Sprint(g)}, size)...)
	}
	for _, split := range must(d.samples().KFold(2, 20, 0)) {
		if got := d.count(split.Test); got != [3]int{6, 6} {
			t.Errorf("a fold holds %v, want 6 of each class", got)
		}
	}
}

func TestHoldOutNeverTakesALoneRow(t *testing.T) {
	for _, s := range must(design{classes: []int{0, 0, 0, 0, 1, 3}}.samples().HoldOut(50, 0.5, 0)) {
		if len(s.Test) != 3 || s.Test[2] > 3 {
			t.Fatalf("got %v", s)
		}
	}
}

func TestInnerIgnoresOtherRows(t *testing.T) {
	d := randomDesign(1, 3, false)
	outer := must(d.samples().HoldOut(1, 0.3, 0))[0]
	want := must(d.samples().Inner(outer.Train, 3, 0, 7))
	for _, row := range outer.Test {
		d.classes[row], d.groups[row] = 2, ""
	}
	if got := must(d.samples().Inner(outer.Train, 3, 0, 7)); !reflect.DeepEqual(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}

// Published studies name their seed, so what a seed gives must not change.
func TestSeedsAreStable(t *testing.T) {
	s := design{classes: []int{0, 1, 0, 1, 0, 1, 0, 1}}.samples()
	got := fmt.Sprint(must(s.HoldOut(2, 0.25, 0)), must(s.KFold(2, 1, 0)), s.Permutation(0, 0))
	want := "[{[0 1 4 5 6 7] [2 3]} {[0 2 3 5 6 7] [1 4]}] " +
		"[{[1 2 3 4] [0 5 6 7]} {[0 5 6 7] [1 2 3 4]}] [0 1 0 1 1 0 1 0]"
	if got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

func TestImpossibleRequests(t *testing.T) {
	s, errorOf := design{classes: []int{0, 0, 1, 1}}.samples(), func(_ any, err error) error { return err }
	byClass := design{[]int{0, 0, 1, 1}, []string{"a", "a", "b", "b"}}.samples()
	given := func(text string) error { return errorOf(byClass.Given(strings.NewReader(text))) }
	for want, err := range map[string]error{
		"no samples":                    errorOf(New(nil, nil)),
		"1 groups for 2":                errorOf(New([]int{0, 1}, []string{"a"})),
		"negative":                      errorOf(New([]int{-1}, nil)),
		"splits must be at least 1":     errorOf(s.HoldOut(0, 0.1, 0)),
		"not 10":                        errorOf(s.HoldOut(1, 10, 0)),
		"not NaN":                       errorOf(s.HoldOut(1, math.NaN(), 0)),
		"takes 3 of the 4 samples":      errorOf(s.HoldOut(1, 0.8, 0)),
		"too many to hold":              errorOf(s.KFold(2, math.MaxInt, 0)),
		"nothing can be held out":       errorOf(byClass.HoldOut(1, 0.5, 0)),
		"folds must be at least 2":      errorOf(s.KFold(1, 1, 0)),
		"repeats must be at least 1":    errorOf(s.KFold(2, 0, 0)),
		"3 folds of 2 groups":           errorOf(byClass.KFold(3, 1, 0)),
		`split 1: all samples are in`:   errorOf(byClass.Inner([]int{0, 1}, 2, 0, 0)),
		"3 fold numbers for 4":          given("1\n1\n2\n"),
		"5 fold numbers for 4":          given("1\n1\n2\n2\n2"),
		`group "a" straddles`:           given("1\n2\n2\n2\n"),
		"all samples are in fold 7":     given("7\n7\n7\n7\n"),
		"line 2 is empty":               given("1\n\n1\n2\n2\n"),
		"line 3: expected one fold":     given("1\n1\n2.5\n2\n"),
		"line 1: expected one fold":     given("-1\n-1\n2\n2\n"),
		"line 1 is too long":            given(strings.Repeat("1 ", 1<<16)),
		"a single sample can't be":      errorOf(design{classes: []int{0}}.samples().LeaveOneOut()),
		"row 4 is not among the 4 rows": errorOf(s.Inner([]int{0, 4}, 2, 0, 0)),
	} {
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got the error %v, want one with %q", err, want)
		}
	}
}

var foldFiles = []string{
	"10\n2\n10", "\ufeff10\r\n2\r\n10\r\n\r\n \r\n", "\"x\"\n 10\n2\t\n10\n", "1.0e+01\n2.0e+00\n1.0e+01\n",
	"\xff\xfe1\x000\x00\r\x00\n\x002\x00\r\x00\n\x001\x000\x00",
}

func TestGivenFoldsAsPeopleSaveThem(t *testing.T) {
	want := []Split{{Train: []int{0, 2}, Test: []int{1}}, {Train: []int{1}, Test: []int{0, 2}}}
	for _, text := range foldFiles {
		got, err := (design{classes: []int{0, 1, 1}}).samples().Given(strings.NewReader(text))
		if !reflect.DeepEqual(got, want) {
			t.Errorf("%q: got %v (%v)", text, got, err)
		}
	}
	if got := TestToTrain(want); got != 1 {
		t.Errorf("got a ratio of %g, want 1", got)
	}
}

func FuzzGiven(f *testing.F) {
	for _, text := range foldFiles {
		f.Add(text)
	}
	d := design{[]int{0, 1, 1}, []string{"a", "", "a"}}
	f.Fuzz(func(t *testing.T, text string) {
		if splits, err := d.samples().Given(strings.NewReader(text)); err == nil {
			d.checkFolds(t, splits, d.all())
		}
	})
}

func TestPermutationMovesWholeGroups(t *testing.T) {
	// makeup lists the groups' sorted labels; a pure group counts as one label, whatever its size.
	makeup := func(s *Samples, classes []int) (all []string) {
		for _, g := range s.groups {
			var labels []int
			for _, row := range g.rows {
				labels = append(labels, classes[row])
			}
			if slices.Sort(labels); labels[0] == labels[len(labels)-1] {
				labels = labels[:1]
			}
			all = append(all, fmt.Sprint(labels))
		}
		return slices.Sorted(slices.Values(all))
	}
	paired := design{slices.Repeat([]int{0, 1}, 16), strings.Split("aabbccddeeffgghhiijjkkllmmnnoopp", "")}
	for _, d := range []design{randomDesign(1, 1, false), randomDesign(2, 4, false), randomDesign(3, 4, true), paired} {
		s := d.samples()
		got := s.Permutation(0, 1)
		if !slices.Equal(makeup(s, got), makeup(s, d.classes)) || !slices.Equal(got, s.Permutation(0, 1)) {
			t.Errorf("%v is no repeatable permutation of %v", got, d)
		}
		if slices.Equal(got, d.classes) || slices.Equal(got, s.Permutation(0, 2)) {
			t.Errorf("%v is not shuffled", got)
		}
	}
}

func TestDuplicates(t *testing.T) {
	nan, otherNaN := math.NaN(), math.Copysign(math.NaN(), -1)
	x := dataset.Matrix[float64]{{1, 0}, {0, 1}, {1, math.Copysign(0, -1)}, {1, 0}, {nan, 2}, {otherNaN, 2}, {1, 1e-300}}
	if got := Duplicates(x); got != 3 {
		t.Errorf("got %d duplicates, want 3", got)
	}
}

func TestNilAndEmptyInputGiveErrors(t *testing.T) {
	errorOf := func(_ any, err error) error { return err }
	for _, s := range []*Samples{nil, {}} {
		for scheme, err := range map[string]error{
			"hold-out":      errorOf(s.HoldOut(1, 0.5, 0)),
			"folds":         errorOf(s.KFold(2, 1, 0)),
			"leave one out": errorOf(s.LeaveOneOut()),
			"inner":         errorOf(s.Inner([]int{0}, 2, 0, 0)),
			"given":         errorOf(s.Given(strings.NewReader(""))),
		} {
			if !errors.Is(err, errNoSamples) {
				t.Errorf("%s: got %v", scheme, err)
			}
		}
		if s.Groups() != 0 || s.Permutation(0, 0) != nil {
			t.Error("no samples have groups, or a permutation")
		}
	}
	if errorOf(must(New([]int{0, 1}, nil)).Given(nil)) == nil || errorOf(New([]int{math.MaxInt}, nil)) == nil {
		t.Error("a nil reader, or a huge class index, was taken")
	}
	if Duplicates(nil)+Duplicates(dataset.Matrix[float64]{{1, 2}, {1}, {1, 2}}) != 0 {
		t.Error("a nil or ragged matrix has duplicates")
	}
}
