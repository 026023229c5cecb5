package settings

import (
	"cmp"
	"fmt"
	"math"

	"github.com/lvqgpu/lvqgpu/internal/usage"
)

// mostPrototypes is of one class.
const mostPrototypes = 10_000

var prototypePairs = pairs{
	setting: "prototypes", example: "a number, or pairs such as a:3+b:2",
	number: fmt.Sprint("a whole number from 1 to ", mostPrototypes),
	takes:  func(count float64) bool { return count >= 1 && count <= mostPrototypes && count == math.Trunc(count) },
}

func (c Config) parsePrototypes() (map[string]float64, error) {
	if c.Prototypes != 0 && c.ClassPrototypes != "" {
		return nil, usage.Mistakef("give {prototypes} or {class-prototypes}, not both")
	}
	return prototypePairs.parse(c.ClassPrototypes)
}

func (c Config) severalPrototypes() bool { return c.Prototypes > 1 || c.ClassPrototypes != "" }

// PrototypeCounts gives their number in each class, given its training samples. One without samples gets none.
func (c Config) PrototypeCounts(classes []string, samples []int) ([]int, error) {
	named, err := c.parsePrototypes()
	if err := cmp.Or(err, prototypePairs.checkClasses(named, classes)); err != nil {
		return nil, err
	}
	counts := make([]int, len(classes))
	for class, name := range classes {
		if samples[class] == 0 {
			continue
		}
		counts[class] = cmp.Or(int(named[name]), c.Prototypes, defaultPrototypes)
		if c.RowsPerPrototype > 0 {
			counts[class] = min(counts[class], max(samples[class]/c.RowsPerPrototype, 1))
		}
	}
	return counts, nil
}
