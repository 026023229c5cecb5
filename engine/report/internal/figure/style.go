package figure

import (
	"image/color"
	"math"
	"strconv"
)

// Style tells one series from another.
type Style struct {
	// Colour is #rrggbb.
	Colour string `json:"colour"`
	// Symbol is circle (the default), square, triangle-up, diamond or triangle-down.
	Symbol string `json:"symbol,omitempty"`
	// Dashes are the lengths in points of a line's strokes and gaps.
	Dashes []float64 `json:"dashes,omitempty"`
}

// Grey is for what guides the eye.
const Grey = "#8c8c8c"

// Colours is how many styles have a colour of their own, and Styles how many differ at all.
const Colours, Styles = 8, 40

// Nth gives the style of the nth class or setting. The colours are Okabe and Ito's for the colour-blind,
// with grey for their yellow, which white paper swallows. Symbols and dashes tell the later ones apart.
func Nth(n int) Style {
	colours := [Colours]string{"#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#222222", Grey}
	symbols := [...]string{"circle", "square", "triangle-up", "diamond", "triangle-down"}
	dashes := [Styles / Colours][]float64{nil, {3, 2}, {1, 1.5}, {7, 2}, {4, 1.5, 1, 1.5}}
	return Style{Colour: colours[n%Colours], Symbol: symbols[n%len(symbols)], Dashes: dashes[n%Styles/Colours]}
}

// NewGrid colours rows from white at 0 to blue; or, if they are signed, from blue by white to red.
func NewGrid(x, y Numbers, rows []Numbers, signed bool, title string) *Grid {
	low, high := Extent(rows...)
	g := &Grid{X: x, Y: y, Rows: rows, High: max(-low, high), Title: title}
	if g.High == 0 {
		g.High = 1
	}
	g.Colours = []string{"#ffffff", "#bdd7e7", "#6baed6", "#2b7bba", "#08417e"}
	if signed {
		g.Low = -g.High
		g.Colours = []string{"#1a5a9e", "#67a9cf", "#ffffff", "#ef8a62", "#a8152a"}
	}
	return g
}

// Note gives the words of a cell, in a shade that can be read on it.
func (g *Grid) Note(row, column int, text string) Note {
	return Note{
		X: (g.X[column] + g.X[column+1]) / 2, Y: (g.Y[row] + g.Y[row+1]) / 2,
		Text: text, Light: math.Abs(g.Rows[row][column]) > 0.68*g.High,
	}
}

func (g *Grid) colour(v float64) color.NRGBA {
	last := len(g.Colours) - 1
	place := float64(last) * min(max((v-g.Low)/(g.High-g.Low), 0), 1)
	i := min(int(place), last-1)
	from, to := parseColour(g.Colours[i], 1), parseColour(g.Colours[i+1], 1)
	mix := func(a, b uint8) uint8 { return uint8(float64(a) + (place-float64(i))*(float64(b)-float64(a)) + 0.5) }
	return color.NRGBA{mix(from.R, to.R), mix(from.G, to.G), mix(from.B, to.B), 255}
}

func parseColour(hex string, opacity float64) color.NRGBA {
	rgb, _ := strconv.ParseUint(hex[1:], 16, 24)
	return color.NRGBA{uint8(rgb >> 16), uint8(rgb >> 8), uint8(rgb), uint8(255 * opacity)}
}
