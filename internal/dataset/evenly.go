package dataset

// Evenly picks at most n of the rows, spread over their order.
func Evenly(rows []int, n int) []int {
	if len(rows) <= n {
		return rows
	}
	picked := make([]int, n)
	for i := range picked {
		picked[i] = rows[i*len(rows)/n]
	}
	return picked
}
