//go:build !purego

package simd

import (
	"slices"
	"testing"
)

// The other tests try the levels that there are, and would pass without NEON.
func TestArm64HasNEON(t *testing.T) {
	if got, want := Levels(), []string{"go", "neon"}; !slices.Equal(got, want) {
		t.Errorf("the levels are %v, want %v", got, want)
	}
}
