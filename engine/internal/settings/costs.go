package settings

import (
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"gonum.org/v1/gonum/floats"

	"github.com/lvqgpu/lvqgpu/internal/usage"
)

const (
	// CostMatrix is the name of that setting.
	CostMatrix = "cost-matrix"
	// takenFor parts a mistake's true class from the predicted one.
	takenFor = "-as-"
)

var costPairs = pairs{
	setting: CostMatrix, example: "pairs such as cancer-as-control:10",
	number: "a cost of 0 or more, and at most 1e9", takes: func(cost float64) bool { return cost >= 0 && cost <= 1e9 },
}

// Mistake gives one pair of a Config's CostMatrix.
func Mistake(truth, predicted string, cost float64) string {
	return truth + takenFor + predicted + ":" + strconv.FormatFloat(cost, 'f', -1, 64)
}

// byPosition stands for a class in a matrix that names none.
func byPosition(class int) string { return fmt.Sprint("@", class+1) }

func (c Config) parseCosts() (map[string]float64, error) {
	named, err := costPairs.parse(c.CostMatrix)
	for mistake := range named {
		if !strings.Contains(mistake, takenFor) {
			return nil, costPairs.misspelt(c.CostMatrix)
		}
	}
	return named, err
}

// MistakesInWords lists those of a valid CostMatrix that don't cost 1.
func MistakesInWords(matrix string) (words []string) {
	named, _ := costPairs.parse(matrix)
	for _, mistake := range slices.Sorted(maps.Keys(named)) {
		if truth, predicted, _ := strings.Cut(mistake, takenFor); named[mistake] != 1 {
			words = append(words, fmt.Sprintf("%v for taking %s for %s", named[mistake], truth, predicted))
		}
	}
	return words
}

// Costs has a row for each true class: the cost of taking it for each class. It is nil where all mistakes are alike.
type Costs [][]float64

// Costs gives the CostMatrix for some classes.
func (c Config) Costs(classes []string) (costs Costs, _ error) {
	named, err := c.parseCosts()
	if named == nil {
		return nil, err
	}
	names, err := namesIn(named, classes)
	if err != nil {
		return nil, err
	}
	for class := range classes {
		costs = append(costs, slices.Repeat([]float64{1}, len(classes)))
		costs[class][class] = 0
	}
	for _, mistake := range slices.Sorted(maps.Keys(named)) {
		truth, predicted, err := classesOf(mistake, names)
		if err != nil {
			return nil, err
		}
		if truth == predicted && named[mistake] != 0 {
			return nil, usage.Mistakef("{cost-matrix}: %q is no mistake, and must cost 0", mistake)
		}
		costs[truth][predicted] = named[mistake]
	}
	if free := slices.IndexFunc(costs, func(row []float64) bool { return floats.Sum(row) == 0 }); free >= 0 {
		return nil, usage.Mistakef("{cost-matrix}: some mistake in the class %q must cost more than 0", classes[free])
	}
	return costs, nil
}

// namesIn gives what some mistakes call the classes: their names, or else their positions.
func namesIn(named map[string]float64, classes []string) (names []string, _ error) {
	first := byPosition(0)
	if _, unnamed := named[first+takenFor+byPosition(1)]; !unnamed || slices.Contains(classes, first) {
		return classes, nil
	}
	if len(named) != len(classes)*(len(classes)-1) {
		return nil, usage.Mistakef("{cost-matrix}: without names it needs a row and a column for each of the %d classes, "+
			"in the order %s", len(classes), strings.Join(classes, ", "))
	}
	for class := range classes {
		names = append(names, byPosition(class))
	}
	return names, nil
}

// classesOf tries each class as the true one, since a name may itself hold takenFor.
func classesOf(mistake string, names []string) (truth, predicted int, _ error) {
	unknown, _, _ := strings.Cut(mistake, takenFor)
	for truth, name := range names {
		if rest, fits := strings.CutPrefix(mistake, name+takenFor); fits {
			if predicted := slices.Index(names, rest); predicted >= 0 {
				return truth, predicted, nil
			}
			unknown = rest
		}
	}
	return 0, 0, costPairs.noClass(unknown, names)
}

// OfRivals gives graph.RivalCosts for prototypes of some classes, from each class's samples and their weight. They are
// scaled so that the average sample's mistakes cost 1, which keeps the meaning of rates and penalties.
func (c Costs) OfRivals(prototypeClasses, counts []int, weights []float64) (costs []float64) {
	average := 0.0
	for class, count := range counts {
		average += weights[class] * float64(count) * floats.Sum(c[class]) / float64(len(c)-1)
	}
	for _, rival := range prototypeClasses {
		for class := range slices.Max(prototypeClasses) + 1 {
			costs = append(costs, c[class][rival]/average)
		}
	}
	return costs
}
