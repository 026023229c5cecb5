package lexicon

// Statistic is what a row below a table may hold for each column.
type Statistic int

// The statistics that such rows are named for.
const (
	NoStatistic Statistic = iota
	Sum
	Mean
	Median
	Deviation
	Least
	Greatest
	Count
)

var statisticNames = [][]string{
	Sum: {"total", "totals", "grandtotal", "sum"}, Mean: {"mean", "average", "avg"}, Median: {"median"},
	Deviation: {"sd", "std", "stdev"}, Least: {"min"}, Greatest: {"max"}, Count: {"count"},
}

// StatisticNamed gives the statistic that a row's name promises, if any.
func StatisticNamed(name string) Statistic {
	for statistic, names := range statisticNames {
		if IsOneOf(name, names...) {
			return Statistic(statistic)
		}
	}
	return NoStatistic
}

// IsTotalName knows the names of the rows of totals and means below a table.
func IsTotalName(name string) bool { return StatisticNamed(name) != NoStatistic }
