package cudac

import (
	"encoding/json"
	"errors"
	"fmt"
)

// Card is what a module needs to know of its GPU.
type Card struct {
	// SharedBytes is the most shared memory that a block may have.
	SharedBytes int
	// TensorCores is set where three of their products take less time than one in float32.
	TensorCores bool
}

// Tuning replaces some of the generator's choices, to measure or check others. A zero leaves the choice
// to the generator. A wish that a kernel can't meet is cut down to what it can.
type Tuning struct {
	Schedule Schedule `json:",omitempty"`
	// PlainProducts keeps off the tensor cores.
	PlainProducts bool `json:",omitempty"`
	// A block of a tiled product has TileRows × TileCols results, and a warp WarpRows × WarpCols. Each is
	// 32 times a power of two.
	TileRows, TileCols, WarpRows, WarpCols int `json:",omitempty"`
	// Stages is the number of tiles of each operand that are in shared memory at a time.
	Stages int `json:",omitempty"`
	// ProductBlocks is the number of blocks that one run's product is cut into, if its sums are long enough.
	ProductBlocks int `json:",omitempty"`
	// StripSamples is the number of samples that a block takes through a series of small instructions. It is
	// a multiple of 4.
	StripSamples int `json:",omitempty"`
	// Threads is the most in a block, but for a tiled product's.
	Threads int `json:",omitempty"`
	// Registers is the most for a thread. Fewer let more blocks run at a time.
	Registers int `json:",omitempty"`
	// Serial has each kernel of a step wait for the one before, whether it needs to or not.
	Serial bool `json:",omitempty"`
	// Unfused gives large instructions a kernel each, although a tiled product or a strip could do several.
	Unfused bool `json:",omitempty"`
	// LongIndex asks for the 64-bit indices that a matrix of 2³⁰ values gets anyway.
	LongIndex bool `json:",omitempty"`
}

// String is the JSON of what is not zero.
func (t Tuning) String() string {
	text, _ := json.Marshal(t)
	return string(text)
}

// Check refuses a tuning that no kernel could have.
func (t Tuning) Check() error {
	for _, n := range []int{t.TileRows, t.TileCols, t.WarpRows, t.WarpCols, t.Threads} {
		if n != 0 && (n < warp || n > 1024 || n != powerAbove(n)) {
			return fmt.Errorf("expected tiles, warps and threads of 32, 64, … or 1024, got %d", n)
		}
	}
	switch {
	case t.Schedule > Resident:
		return fmt.Errorf("expected schedule %d (wide) or %d (resident), got %d", Wide, Resident, t.Schedule)
	case t.Stages == 1 || t.StripSamples%4 != 0 || min(t.Stages, t.ProductBlocks, t.StripSamples, t.Registers) < 0:
		return errors.New("expected no negative number, two stages or more, and strips of a multiple of 4")
	}
	return nil
}
