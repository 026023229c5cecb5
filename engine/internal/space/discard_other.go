//go:build !linux

package space

// discard leaves the memory to the garbage collector.
func discard[T float32 | float64]([]T) {}

func discardPages[T float32 | float64]([]T) {}
