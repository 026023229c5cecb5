package screen

import (
	"cmp"
	"context"
	"slices"

	"github.com/lvqgpu/lvqgpu/engine/internal/source"
	"github.com/lvqgpu/lvqgpu/internal/parallel"
)

// Fault is what seems wrong with a row. The gravest come first.
type Fault int

// The faults.
const (
	NoFault Fault = iota
	Infinite
	MostlyMissing
	AllZero
	FlatLine
	UpsideDown
	Reversed
	WildRow
	Saturated
	Spike
	Noise
	FarFromClass
	FarFromRest
)

// String gives the fault in a few words, for users.
func (f Fault) String() string {
	return [...]string{
		NoFault: "no fault", Infinite: "an infinite value", MostlyMissing: "mostly missing", AllZero: "all zero",
		FlatLine: "flat", UpsideDown: "upside down against the others", Reversed: "reversed against the others",
		WildRow: "wild: very far from all others", Saturated: "saturated", Spike: "a spike", Noise: "noise",
		FarFromClass: "far from the rest of its class", FarFromRest: "far from the rest",
	}[f]
}

// Suspect is a row with its gravest fault.
type Suspect struct {
	Row   int
	Fault Fault
	// Column is where a Spike or a Saturated top is, and else -1.
	Column int
}

// Suspects finds the rows that deserve a look, the gravest first. classOf has each row's class or -1, or is
// nil. Unlike a Summary's answers these come from all rows, so they are for people, and not for a fit.
func Suspects(ctx context.Context, samples source.Samples, classOf []int, threads parallel.Threads) ([]Suspect, error) {
	summary, err := Summarise(ctx, samples, threads)
	if err != nil {
		return nil, err
	}
	if classOf == nil {
		classOf = slices.Repeat([]int{-1}, samples.Count)
	}
	in := inquiry{summary, make([]Suspect, samples.Count)}
	in.findEmpty()
	rows := in.unblamed()
	for _, row := range summary.Wild(rows, classOf) {
		in.blame(row, WildRow)
	}
	if summary.Curves(rows) {
		shapes, err := summary.shapesOf(ctx, samples, in.unblamed(), threads)
		if err != nil {
			return nil, err
		}
		in.findDamaged(rows, shapes)
		for _, members := range byClass(rows, classOf) {
			in.findTurned(members, rows, shapes)
		}
	}
	in.findFarOff(byClass(in.unblamed(), classOf))
	suspects := slices.DeleteFunc(in.found, func(s Suspect) bool { return s.Fault == NoFault })
	slices.SortStableFunc(suspects, func(a, b Suspect) int { return cmp.Compare(a.Fault, b.Fault) })
	return suspects, nil
}

// inquiry has an entry in found for each row.
type inquiry struct {
	*Summary
	found []Suspect
}

func (in inquiry) blame(row int, fault Fault) { in.blameAt(row, fault, -1) }

func (in inquiry) blameAt(row int, fault Fault, column int) {
	if known := in.found[row].Fault; known == NoFault || fault < known {
		in.found[row] = Suspect{row, fault, column}
	}
}

func (in inquiry) unblamed() []int {
	return slices.DeleteFunc(source.Every(len(in.found)), func(row int) bool { return in.found[row].Fault != NoFault })
}

func byClass(rows, classOf []int) map[int][]int {
	members := map[int][]int{}
	for _, row := range rows {
		members[classOf[row]] = append(members[classOf[row]], row)
	}
	return members
}

// figuresOf gives some figure of each of the rows.
func figuresOf(rows []int, figure func(row int) float64) []float64 {
	values := make([]float64, len(rows))
	for k, row := range rows {
		values[k] = figure(row)
	}
	return values
}

func medianOf(rows []int, figure func(row int) float64) float64 {
	return quantile(figuresOf(rows, figure), 0.5)
}

// findEmpty blames the rows that hold nothing to judge. In a narrow table equal values are no fault.
func (in inquiry) findEmpty() {
	const fewestForZeros = 5
	usual := medianOf(in.unblamed(), func(row int) float64 { return float64(in.rows[row].present) })
	for row, r := range in.rows {
		switch {
		case r.infinite:
			in.blame(row, Infinite)
		case r.present == 0 || float64(2*r.present) < usual:
			in.blame(row, MostlyMissing)
		case r.least == 0 && r.most == 0 && in.features >= fewestForZeros:
			in.blame(row, AllZero)
		case in.Flat(row) && in.features >= fewestCurvePoints:
			in.blame(row, FlatLine)
		}
	}
}

// findDamaged blames clipped tops, spikes and noise, unless most rows have the like.
func (in inquiry) findDamaged(rows []int, shapes []shape) {
	const leastSpike, timesUsual, leastRoughness = 20, 4, 0.7
	usualRoughness := mostUsual(figuresOf(rows, func(row int) float64 { return 1 - in.rows[row].smoothness }))
	usualSpike := quantile(figuresOf(rows, func(row int) float64 { return shapes[row].spike }), 0.75)
	mostAreWhole := medianOf(rows, func(row int) float64 { return float64(shapes[row].clippedAt) }) < 0
	for _, row := range rows {
		switch s := shapes[row]; {
		case s.clippedAt >= 0 && mostAreWhole:
			in.blameAt(row, Saturated, s.clippedAt)
		case s.spike > max(leastSpike, timesUsual*usualSpike):
			in.blameAt(row, Spike, s.spikeAt)
		case 1-in.rows[row].smoothness > max(leastRoughness, 2*usualRoughness):
			in.blame(row, Noise)
		}
	}
}

// findTurned blames the members of a class that fit the typical curve far worse than the others do, and far better
// once they are turned. A tiny class is measured against all rows.
func (in inquiry) findTurned(members, all []int, shapes []shape) {
	const leastCorrelation, timesWorse = 0.4, 2
	peers := members
	if len(members) < 3 {
		peers = all
	}
	usual := mostUsual(figuresOf(source.Evenly(peers, 256), func(row int) float64 { return 1 - shapes[row].forwards }))
	for _, row := range members {
		s, fault := shapes[row], UpsideDown
		turned := max(-s.forwards, s.backwards)
		if s.backwards > -s.forwards {
			fault = Reversed
		}
		if turned > leastCorrelation && 1-s.forwards > timesWorse*max(1-turned, usual) {
			in.blame(row, fault)
		}
	}
}

// findFarOff blames the rows that lie much further from the middle of their class than nine in ten of it do.
func (in inquiry) findFarOff(classes map[int][]int) {
	const fewestMembers, timesUsual = 8, 6
	for class, members := range classes {
		fault := FarFromClass
		if class < 0 {
			fault = FarFromRest
		}
		if len(members) < fewestMembers {
			continue
		}
		distances := in.distances(members, in.middleOf(members))
		usual := mostUsual(distances)
		for k, row := range members {
			if usual > 0 && distances[k] > timesUsual*usual {
				in.blame(row, fault)
			}
		}
	}
}
