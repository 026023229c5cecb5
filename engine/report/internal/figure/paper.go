package figure

import (
	"image/color"
	"io"
	"math"
	"strconv"
	"strings"

	"gonum.org/v1/plot"
	"gonum.org/v1/plot/font"
	"gonum.org/v1/plot/text"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"
	"gonum.org/v1/plot/vg/vgpdf"
	"gonum.org/v1/plot/vg/vgsvg"
)

// Few readers have Liberation Sans, and Arial has the same widths.
const (
	family              = "font-family:Liberation Sans"
	familyWithFallbacks = family + ",Arial,sans-serif;"
)

// WriteSVG draws the figure with its words as text.
func (f Figure) WriteSVG(w io.Writer) error {
	canvas := vgsvg.New(vg.Length(f.Width), vg.Length(f.Height))
	f.draw(draw.New(canvas))
	var svg strings.Builder
	if _, err := canvas.WriteTo(&svg); err != nil {
		return err
	}
	_, err := io.WriteString(w, strings.ReplaceAll(svg.String(), family+";", familyWithFallbacks))
	return err
}

// WritePDF draws the figure with its words as outlines.
func (f Figure) WritePDF(w io.Writer) error {
	canvas := pdfCanvas{vgpdf.New(vg.Length(f.Width), vg.Length(f.Height))}
	f.draw(draw.New(canvas))
	_, err := canvas.WriteTo(w)
	return err
}

// Sizes in points.
const (
	titleSize, tickSize, noteSize = 8.5, 7.5, 6.5
	margin, hairline              = 5, 0.5
)

func lettering(size vg.Length, x text.XAlignment, y text.YAlignment) text.Style {
	return text.Style{
		Color: color.Black, Font: font.Font{Typeface: "Liberation", Variant: "Sans", Size: size},
		XAlign: x, YAlign: y, Handler: plot.DefaultTextHandler,
	}
}

func (f Figure) draw(c draw.Canvas) {
	// Print can show no more points than these.
	f, _ = f.Framed().Thinned(max(min(6000, 100_000/max(len(f.Series), 1)), 200))
	c.SetColor(color.White)
	c.Fill(c.Path())
	c = draw.Crop(c, margin, -margin, margin, -margin)
	const colourBarWidth = 52
	if f.Grid != nil {
		c.Max.X -= colourBarWidth
	}
	p := plot.New()
	p.BackgroundColor = nil
	p.Add(marks{&f})
	setAxis(&p.Y, f.Y, c.Size().Y-30, 28)
	across := p.DataCanvas(c).Size().X
	setAxis(&p.X, f.X, across, 50)
	slant(&p.X, f.X.Names, across)
	c.Max.Y -= f.drawLegend(draw.Crop(c, p.DataCanvas(c).Min.X-c.Min.X, 0, 0, 0))
	p.Draw(c)
	if f.Grid != nil {
		bar := p.DataCanvas(c)
		bar.Min.X, bar.Max.X = c.Max.X+6, c.Max.X+colourBarWidth
		f.Grid.drawColourBar(bar)
	}
}

// setAxis gives an axis of some length its ticks, about so far apart.
func setAxis(to *plot.Axis, a Axis, length, apart vg.Length) {
	to.Min, to.Max = Extent(a.Range)
	if a.Range[0] > a.Range[1] {
		to.Scale = plot.InvertedScale{Normalizer: to.Scale}
	}
	to.Label.Text = a.Title
	to.Label.Padding, to.Padding = 3, 0
	to.Label.TextStyle.Font = lettering(titleSize, 0, 0).Font
	to.Tick.Label.Font = lettering(tickSize, 0, 0).Font
	to.Width, to.Tick.Width = hairline, hairline
	to.Tick.Length = 3
	if a.Names == nil {
		to.Tick.Marker = roundTicks(to.Min, to.Max, float64(length/apart), a.Whole)
		return
	}
	// Names shrink to fit, and only then are some left out.
	room := length / vg.Length(len(a.Names))
	to.Tick.Label.Font.Size = max(min(tickSize, room), 3.5)
	var ticks plot.ConstantTicks
	for i := 0; i < len(a.Names); i += int(math.Ceil(float64(to.Tick.Label.Font.Size / room))) {
		ticks = append(ticks, plot.Tick{Value: float64(i), Label: a.Names[i]})
	}
	to.Tick.Marker = ticks
}

// slant stands names on end where they would run into each other.
func slant(x *plot.Axis, names []string, length vg.Length) {
	for _, name := range names {
		if label := &x.Tick.Label; label.Width(name)+2 > length/vg.Length(len(names)) {
			label.Rotation = math.Pi / 2
			label.XAlign, label.YAlign = text.XRight, text.YCenter
			ticks, _ := x.Tick.Marker.(plot.ConstantTicks)
			for i := range ticks {
				ticks[i].Label += " " // or it would touch its tick
			}
			return
		}
	}
}

// roundTicks gives about so many ticks, at multiples of 1, 2 or 5 times a power of ten.
func roundTicks(low, high, about float64, whole bool) (ticks plot.ConstantTicks) {
	rough := (high - low) / min(max(about, 4), 10)
	if whole {
		rough = max(rough, 1)
	}
	power := math.Floor(math.Log10(rough))
	step := math.Pow(10, power)
	switch ratio := rough / step; {
	case ratio > 7:
		step, power = 10*step, power+1
	case ratio > 3:
		step *= 5
	case ratio > 1.4:
		step *= 2
	}
	for i := math.Ceil(low/step - 1e-9); i <= high/step+1e-9; i++ {
		label := strconv.FormatFloat(i*step, 'f', int(max(-power, 0)), 64)
		if largest := max(-low, high); largest < 1e-4 || largest >= 1e7 {
			shorter := strings.NewReplacer("e-0", "e-", "e+0", "e", "e+", "e")
			label = shorter.Replace(strconv.FormatFloat(i*step, 'g', 6, 64))
		}
		if i == 0 {
			label = "0"
		}
		ticks = append(ticks, plot.Tick{Value: min(max(i*step, low), high), Label: strings.ReplaceAll(label, "-", "−")})
	}
	return ticks
}

// The sizes of a legend in points.
const key, legendRow, legendGap = 12, 10, 8

// LegendHeight gives about the room that the legend takes at the figure's Width.
func (f *Figure) LegendHeight() (height float64) {
	const axis = 45
	style, x := lettering(tickSize, text.XLeft, text.YCenter), math.Inf(1)
	for _, s := range f.Series {
		if !s.InLegend {
			continue
		}
		width := key + 3 + float64(style.Width(s.Name))
		if x+width > f.Width-axis {
			x = 0
			height += legendRow
		}
		x += width + legendGap
	}
	return height
}

// drawLegend sets the legend in rows along the top, where it hides no data, and gives its height.
func (f *Figure) drawLegend(c draw.Canvas) (height vg.Length) {
	style := lettering(tickSize, text.XLeft, text.YCenter)
	x := c.Min.X
	for _, s := range f.Series {
		if !s.InLegend {
			continue
		}
		width := key + 3 + style.Width(s.Name)
		if height == 0 || x+width > c.Max.X {
			x = c.Min.X
			height += legendRow
		}
		y := c.Max.Y - height + legendRow/2
		switch s.Kind {
		case Line:
			c.StrokeLine2(s.stroke(1.5), x, y, x+key, y)
		case Bars:
			c.FillPolygon(parseColour(s.Colour, 1), box(x+3, y-3, x+key, y+3))
		case Points:
			s.Size = max(s.Size, 4.5)
			s.drawSymbol(c, vg.Point{X: x + key - 3, Y: y})
		}
		c.FillText(style, vg.Point{X: x + key + 3, Y: y}, s.Name)
		x += width + legendGap
	}
	if height > 0 {
		height += 4
	}
	return height
}

func (g *Grid) drawColourBar(c draw.Canvas) {
	const width, shades = 7, 64
	c.Min.Y = max(c.Min.Y, c.Max.Y-170)
	for i := range shades {
		value := g.Low + (g.High-g.Low)*(float64(i)+0.5)/shades
		c.FillPolygon(g.colour(value), box(c.Min.X, c.Y(float64(i)/shades), c.Min.X+width, c.Max.Y))
	}
	edge := box(c.Min.X, c.Min.Y, c.Min.X+width, c.Max.Y)
	c.StrokeLines(draw.LineStyle{Color: color.Black, Width: hairline}, append(edge, edge[0]))
	style, widest := lettering(noteSize, text.XLeft, text.YCenter), vg.Length(0)
	for _, tick := range roundTicks(g.Low, g.High, 5, false) {
		c.FillText(style, vg.Point{X: c.Min.X + width + 2, Y: c.Y((tick.Value - g.Low) / (g.High - g.Low))}, tick.Label)
		widest = max(widest, style.Width(tick.Label))
	}
	style = lettering(tickSize, text.XCenter, text.YTop)
	style.Rotation = math.Pi / 2
	c.FillText(style, vg.Point{X: c.Min.X + width + widest + 5, Y: c.Y(0.5)}, g.Title)
}
