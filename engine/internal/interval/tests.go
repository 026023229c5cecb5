package interval

import (
	"math"
	"slices"

	"github.com/lvqgpu/lvqgpu/engine/metrics"
)

// Tests is the test predictions of one model, or of all splits of a study, one split after another.
type Tests struct {
	truth   []int
	classes int
	// groups lists the predictions of each group that has any.
	groups [][]int
	// tested is the share of a study's groups that were tested, and instability, up to 1, how much its models follow
	// single training rows. Both are 0 for one given model.
	tested, instability float64
}

// OfModel takes the true class and the group, a number from 0, of each sample that a given model was tested on.
func OfModel(truth, groupOf []int, classes int) *Tests {
	t := &Tests{truth: truth, classes: classes}
	if len(groupOf) == 0 {
		return t
	}
	sizes, all := make([]int, slices.Max(groupOf)+1), make([]int, len(groupOf))
	for _, group := range groupOf {
		sizes[group]++
	}
	t.groups = make([][]int, len(sizes))
	for group, size := range sizes {
		t.groups[group], all = all[:0:size], all[size:]
	}
	for i, group := range groupOf {
		t.groups[group] = append(t.groups[group], i)
	}
	t.groups = slices.DeleteFunc(t.groups, func(members []int) bool { return len(members) == 0 })
	return t
}

// OfSplits is OfModel for the predictions of models that were trained on the rest of so many groups. It takes their
// accuracies on the training rows and on the test rows.
func OfSplits(truth, groupOf []int, classes, groups int, trainAccuracy, testAccuracy float64) *Tests {
	t := OfModel(truth, groupOf, classes)
	t.tested, t.instability = float64(len(t.groups))/float64(groups), 1
	// The part of their lead over chance that does not carry over to the test rows is noise that they have learnt.
	if lead := trainAccuracy - slices.Max(countClasses(truth, classes))/float64(len(truth)); lead > 0 {
		t.instability = min(max(2*(trainAccuracy-testAccuracy)/lead, 0.1), 1)
	}
	return t
}

// mutual says how far the predictions depend on each other through their models. That takes two tested groups.
func (t *Tests) mutual() float64 { return t.instability * t.tested * t.tested }

// Accuracy gives the size for that figure.
func (t *Tests) Accuracy(predicted []int) Size {
	var all tally
	for _, members := range t.groups {
		wrong := 0.0
		for _, i := range members {
			wrong += one(predicted[i] != t.truth[i])
		}
		all.add(1, float64(len(members)), wrong)
	}
	return all.size(t.mutual() * sharedInAccuracy)
}

func one(holds bool) float64 {
	if holds {
		return 1
	}
	return 0
}

// Balanced gives the size for the balanced accuracy.
func (t *Tests) Balanced(predicted []int) Size {
	counts := countClasses(t.truth, t.classes)
	weights, right := make([]float64, len(t.truth)), make([]float64, len(t.truth))
	for i, class := range t.truth {
		weights[i], right[i] = 1/counts[class], one(predicted[i] == class)
	}
	mean, variance, squaredWeights := t.meanOfClasses(weights, right)
	return sizeOf(mean, variance, squaredWeights, t.mutual()*sharedInAccuracy)
}

func countClasses(truth []int, classes int) []float64 {
	counts := make([]float64, classes)
	for _, class := range truth {
		counts[class]++
	}
	return counts
}

// meanOfClasses gives what sizeOf takes, for a weighted mean in which each class has a fixed part.
func (t *Tests) meanOfClasses(weights, values []float64) (mean, variance, squaredWeights float64) {
	type class struct {
		weight, sum, groups float64
		lastGroup           int
	}
	classes, total := make([]class, t.classes), 0.0
	for g, members := range t.groups {
		for _, i := range members {
			c := &classes[t.truth[i]]
			c.weight += weights[i]
			c.sum += weights[i] * values[i]
			c.groups += one(c.lastGroup != g+1)
			c.lastGroup = g + 1
			total += weights[i]
			mean += weights[i] * values[i]
		}
	}
	mean /= total
	for _, members := range t.groups {
		var weight, deviation float64
		for _, i := range members {
			from := values[i] - mean
			if c := classes[t.truth[i]]; c.groups > 1 && c.weight > 0 {
				from = (values[i] - c.sum/c.weight) * math.Sqrt(c.groups/(c.groups-1))
			}
			weight += weights[i] / total
			deviation += weights[i] / total * from
		}
		variance += deviation * deviation
		squaredWeights += weight * weight
	}
	return mean, variance, squaredWeights
}

// classTally has the tallies of one class against the rest.
type classTally struct{ sensitivity, specificity, ppv, npv tally }

// tallyClasses takes time by the predictions, and not by groups times classes.
func (t *Tests) tallyClasses(predicted []int) []classTally {
	// To a class that a group neither has nor is taken for, the group is all true negatives.
	var negatives tally
	for _, members := range t.groups {
		negatives.add(1, float64(len(members)), 0)
	}
	tallies := slices.Repeat([]classTally{{specificity: negatives, npv: negatives}}, t.classes)
	totals := make(metrics.Totals, t.classes)
	for _, members := range t.groups {
		for _, i := range members {
			totals[t.truth[i]].Samples++
			totals[predicted[i]].Predicted++
			totals[t.truth[i]].Right += int(one(predicted[i] == t.truth[i]))
		}
		for _, i := range members {
			for _, class := range [...]int{t.truth[i], predicted[i]} {
				tallies[class].add(float64(len(members)), totals[class])
				totals[class] = metrics.Total{}
			}
		}
	}
	return tallies
}

// add counts a group of so many predictions, in place of as many true negatives.
func (c *classTally) add(all float64, in metrics.Total) {
	if in == (metrics.Total{}) {
		return
	}
	has, given, right := float64(in.Samples), float64(in.Predicted), float64(in.Right)
	c.sensitivity.add(1, has, has-right)
	c.ppv.add(1, given, given-right)
	c.specificity.add(-1, all, 0)
	c.specificity.add(1, all-has, given-right)
	c.npv.add(-1, all, 0)
	c.npv.add(1, all-given, has-right)
}

// OfClass gives the sizes for one class's sensitivity and specificity.
func (t *Tests) OfClass(predicted []int, class int) (sensitivity, specificity Size) {
	c := t.tallyClasses(predicted)[class]
	return t.sizeOfPart(c.sensitivity), t.sizeOfPart(c.specificity)
}

// ByClass gives the intervals of the first so many classes.
func (t *Tests) ByClass(predicted []int, classes int) (intervals metrics.ClassIntervals) {
	for _, c := range t.tallyClasses(predicted)[:classes] {
		intervals.Sensitivity = append(intervals.Sensitivity, t.intervalOf(c.sensitivity))
		intervals.Specificity = append(intervals.Specificity, t.intervalOf(c.specificity))
		intervals.PPV = append(intervals.PPV, t.intervalOf(c.ppv))
		intervals.NPV = append(intervals.NPV, t.intervalOf(c.npv))
	}
	return intervals
}
