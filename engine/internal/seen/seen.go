// Package seen lets a model tell that a set of samples overlaps its training rows, without holding those.
//
// Each training row sets one bit of a sketch, by a hash of its values. About one of any 16 other rows falls on a set
// bit too. So no search through possible rows can single out the true ones, and one match proves nothing, but a set
// in which far more than that share match has training rows in it.
package seen

import (
	"math"
	"math/bits"

	"gonum.org/v1/gonum/mathext"

	"github.com/lvqgpu/lvqgpu/internal/dataset"
	"github.com/lvqgpu/lvqgpu/internal/parallel"
)

const (
	bytesPerRow = 2
	// falseAlarm is how often a set without any training row is said to have some.
	falseAlarm = 1e-4
	// fewColumns is the width below which different samples may well have the same values.
	fewColumns = 10
)

// Sketch is what a model keeps of its training rows. The zero value knows none.
type Sketch struct {
	Bits []byte `json:"bits"`
	// Twins is, for a narrow table, the share of the training rows that equal another. New samples equal a
	// training row about as often.
	Twins float64 `json:"twins,omitempty"`
}

// Of sketches some rows.
func Of(threads parallel.Threads, x dataset.Rows, rows []int) Sketch {
	s, times := Sketch{Bits: make([]byte, bytesPerRow*len(rows))}, hashes(threads, x, rows)
	twins := 0
	for hash, count := range times {
		at, bit := s.place(hash)
		s.Bits[at] |= bit
		if count > 1 {
			twins += count
		}
	}
	if _, cols := x.Dims(); cols < fewColumns && twins > 0 {
		s.Twins = float64(twins) / float64(len(rows))
	}
	return s
}

func (s Sketch) place(hash uint64) (at int, bit byte) {
	position := hash % uint64(8*len(s.Bits))
	return int(position / 8), 1 << (position % 8)
}

// Among estimates how many of some rows are training rows. It is 0 unless chance can't explain the matches.
func (s Sketch) Among(threads parallel.Threads, x dataset.Rows, rows []int) int {
	if len(s.Bits) == 0 {
		return 0
	}
	times, matches := hashes(threads, x, rows), 0.0
	for hash := range times {
		if at, bit := s.place(hash); s.Bits[at]&bit != 0 {
			matches++
		}
	}
	distinct, chance := float64(len(times)), s.chance()
	// The incomplete beta function gives the binomial odds of so many matches or more.
	if matches == 0 || mathext.RegIncBeta(matches, distinct-matches+1, chance) > falseAlarm {
		return 0
	}
	return int(math.Round(float64(len(rows)) * (matches/distinct - chance) / (1 - chance)))
}

// chance is how often a new sample matches.
func (s Sketch) chance() float64 {
	set := 0
	for _, b := range s.Bits {
		set += bits.OnesCount8(b)
	}
	filled := float64(set) / float64(8*len(s.Bits))
	return min(filled+(1-filled)*max(s.Twins, 0), 1)
}

// hashes counts the rows that have each hash.
func hashes(threads parallel.Threads, x dataset.Rows, rows []int) map[uint64]int {
	const rowsInBlock = 256
	_, cols := x.Dims()
	list := make([]uint64, len(rows))
	threads.Blocks(len(rows), rowsInBlock, func(_, from, to int) {
		values := make([]float64, cols)
		for i := from; i < to; i++ {
			x.Row(values, rows[i])
			list[i] = hash(values)
		}
	})
	times := make(map[uint64]int, len(rows))
	for _, h := range list {
		times[h]++
	}
	return times
}

// hash is part of the model file's format. It takes values as float32, since a file may be read in either precision.
func hash(values []float64) uint64 {
	// Each of the two lanes takes every other pair of values, so that neither waits for the other's product.
	var a, b uint64
	for ; len(values) >= 4; values = values[4:] {
		a = mix(a, word(values[0])<<32|word(values[1]))
		b = mix(b, word(values[2])<<32|word(values[3]))
	}
	for _, v := range values {
		a = mix(a, word(v))
	}
	return mix(mix(a, 0), b)
}

func mix(h, next uint64) uint64 {
	const odd = 0x9e3779b97f4a7c15
	h = (h + next + 1) * odd
	return h ^ h>>32
}

// word has the same bits for all NaN, and for both zeros.
func word(v float64) uint64 {
	const missing = 0x7fc00000
	if math.IsNaN(v) {
		return missing
	}
	return uint64(math.Float32bits(float32(v) + 0))
}
