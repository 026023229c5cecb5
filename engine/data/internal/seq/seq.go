// Package seq counts and picks the items of slices, and tells the shape of a sequence of numbers.
package seq

// Count gives the number of items for which a test holds.
func Count[E any](items []E, is func(E) bool) int {
	n := 0
	for _, item := range items {
		if is(item) {
			n++
		}
	}
	return n
}

// Distinct counts the different cells that are not empty.
func Distinct(cells []string) int {
	seen := map[string]bool{"": true}
	for _, cell := range cells {
		seen[cell] = true
	}
	return len(seen) - 1
}

// Head gives the first n items, or all if there are fewer.
func Head[S ~[]E, E any](items S, n int) S { return items[:min(len(items), n)] }

// Pick gives the items at the indices, or nil for nil.
func Pick[S ~[]E, E any](items S, indices []int) S {
	if items == nil {
		return nil
	}
	picked := make(S, len(indices))
	for k, i := range indices {
		picked[k] = items[i]
	}
	return picked
}

// From gives n numbers that count up from first.
func From(first, n int) []int {
	numbers := make([]int, n)
	for i := range numbers {
		numbers[i] = first + i
	}
	return numbers
}
