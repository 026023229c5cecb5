package figure

import (
	"image/color"
	"math"
	"slices"

	"gonum.org/v1/plot"
	"gonum.org/v1/plot/text"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"
)

// marks draws what lies inside a figure's axes.
type marks struct{ *Figure }

// Plot implements plot.Plotter.
func (m marks) Plot(c draw.Canvas, p *plot.Plot) {
	x, y := p.Transforms(&c)
	if m.Grid != nil {
		m.Grid.draw(c, x, y)
	}
	for _, s := range m.Shades {
		const tint, leastHalf = "#fbe3a6", 0.75
		middle := x(s.Middle())
		half := max(x(s.To)-middle, leastHalf)
		c.FillPolygon(parseColour(tint, 1), box(middle-half, c.Min.Y, middle+half, c.Max.Y))
	}
	for _, s := range m.Shades {
		c.FillText(lettering(tickSize, text.XCenter, text.YTop), vg.Point{X: x(s.Middle()), Y: c.Max.Y - 1}, s.Text)
	}
	guide := draw.LineStyle{Color: parseColour(Grey, 1), Width: hairline}
	if m.X.Zero && c.ContainsX(x(0)) {
		c.StrokeLine2(guide, x(0), c.Min.Y, x(0), c.Max.Y)
	}
	if m.Y.Zero && c.ContainsY(y(0)) {
		c.StrokeLine2(guide, c.Min.X, y(0), c.Max.X, y(0))
	}
	at := func(along, value float64) vg.Point {
		if m.sideways() {
			along, value = value, along
		}
		return vg.Point{X: x(along), Y: y(value)}
	}
	for _, s := range m.Series {
		if m.sideways() {
			s.X, s.Y = s.Y, s.X
		}
		s.draw(c, at)
	}
	for _, note := range m.Notes {
		style, where := lettering(noteSize, text.XCenter, text.YCenter), vg.Point{X: x(note.X), Y: y(note.Y)}
		if note.Light {
			style.Color = color.White
		}
		if m.Grid == nil {
			half := style.Width(note.Text)/2 + 1
			where.X = min(max(where.X, c.Min.X+half), c.Max.X-half)
			where.Y += 8.5
		}
		c.FillText(style, where, note.Text)
	}
}

func box(left, bottom, right, top vg.Length) []vg.Point {
	return []vg.Point{{X: left, Y: bottom}, {X: right, Y: bottom}, {X: right, Y: top}, {X: left, Y: top}}
}

func (g *Grid) draw(c draw.Canvas, x, y func(float64) vg.Length) {
	// Each cell reaches a little under the next, or viewers would show seams.
	const lap = 0.25
	for i, row := range g.Rows {
		from, to := y(g.Y[i]), y(g.Y[i+1])
		to += vg.Length(math.Copysign(lap, float64(to-from)))
		for j, v := range row {
			if finite(v) {
				c.FillPolygon(g.colour(v), box(x(g.X[j]), from, x(g.X[j+1])+lap, to))
			}
		}
	}
}

func (s Series) stroke(width float64) draw.LineStyle {
	style := draw.LineStyle{Color: parseColour(s.Colour, 1), Width: vg.Length(width)}
	for _, length := range s.Dashes {
		style.Dashes = append(style.Dashes, vg.Length(length))
	}
	return style
}

// draw takes X for the places along the series and Y for the values.
func (s Series) draw(c draw.Canvas, at func(along, value float64) vg.Point) {
	var line, above, below []vg.Point
	whisker := func(style draw.LineStyle, i int) {
		c.StrokeLines(style, c.ClipLinesXY([]vg.Point{at(s.X[i], s.Low[i]), at(s.X[i], s.High[i])})...)
	}
	for i, value := range s.Y {
		along := s.X[i]
		if !finite(along) || !finite(value) {
			continue
		}
		bounded := s.Low != nil && finite(s.Low[i]) && finite(s.High[i])
		switch s.Kind {
		case Line:
			line = append(line, at(along, value))
			if bounded {
				above = append(above, at(along, s.High[i]))
				below = append(below, at(along, s.Low[i]))
			}
		case Bars:
			from, to := at(along-s.Size/2, 0), at(along+s.Size/2, value)
			c.FillPolygon(parseColour(s.Colour, 1), box(from.X, from.Y, to.X, to.Y))
			if bounded {
				whisker(draw.LineStyle{Color: color.Black, Width: 0.7}, i)
			}
		case Points:
			if bounded {
				whisker(s.stroke(0.9), i)
			}
			s.drawSymbol(c, at(along, value))
		}
	}
	slices.Reverse(below)
	c.FillPolygon(parseColour(s.Colour, 0.3), c.ClipPolygonXY(append(above, below...)))
	c.StrokeLines(s.stroke(s.Size), c.ClipLinesXY(line)...)
}

// drawSymbol draws a regular polygon with about the area of a circle of the series' Size.
func (s Series) drawSymbol(c draw.Canvas, centre vg.Point) {
	corners, first := 16.0, math.Pi/2
	switch s.Symbol {
	case "square":
		corners, first = 4, math.Pi/4
	case "diamond":
		corners = 4
	case "triangle-up":
		corners = 3
	case "triangle-down":
		corners, first = 3, -math.Pi/2
	}
	turn := 2 * math.Pi / corners
	radius := s.Size / 2 * math.Sqrt(turn/math.Sin(turn)) * 0.95
	var shape []vg.Point
	for i := range int(corners) {
		sin, cos := math.Sincos(first + float64(i)*turn)
		shape = append(shape, centre.Add(vg.Point{X: vg.Length(radius * cos), Y: vg.Length(radius * sin)}))
	}
	if !s.Outlined {
		c.FillPolygon(parseColour(s.Colour, 0.7), shape)
		return
	}
	shape = append(shape, shape[:2]...)
	c.StrokeLines(draw.LineStyle{Color: color.White, Width: 2}, shape)
	c.FillPolygon(parseColour(s.Colour, 1), shape)
	c.StrokeLines(draw.LineStyle{Color: color.Black, Width: 0.8}, shape)
}
