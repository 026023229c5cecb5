package main

import (
	"math"
	"slices"

	"github.com/lvqgpu/lvqgpu/internal/simd/internal/abi"
)

// format is the vectors and numbers of a file, which the descriptions and the machine both know.
type format struct {
	abi.Set
	size      int // bytes of an element
	vectors   int // registers that the descriptions may use
	unroll    int // vectors of a row that an inner product takes in each turn of its loop: 1 or 2
	constants []constant
}

// temp gives a register beside a chain's accumulator. There are four, and a fifth for a machine whose
// mulAdd needs a spare one.
func (f *format) temp(i int) vector { return vector(f.StripVectors + i) }

// floatingPoint describes the numbers' bits.
func (f *format) floatingPoint() (mantissaBits, bias int) {
	if f.size == 4 {
		return 23, 127
	}
	return 52, 1023
}

func (f *format) number(v float64) constant {
	if f.size == 4 {
		return constant(math.Float32bits(float32(v)))
	}
	return constant(math.Float64bits(v))
}

// offsetOf gives a constant's place in the file's table, to which it is added if need be.
func (f *format) offsetOf(c constant) int {
	if !slices.Contains(f.constants, c) {
		f.constants = append(f.constants, c)
	}
	return slices.Index(f.constants, c) * f.Width
}

// constantWords gives the table of constants, 8 bytes at a time.
func (f *format) constantWords() (words []uint64) {
	for _, c := range f.constants {
		if f.size == 4 {
			c |= c << 32
		}
		words = append(words, slices.Repeat([]uint64{uint64(c)}, f.Width/8)...)
	}
	return words
}
