package figure

import (
	"image/color"

	imagefont "golang.org/x/image/font"
	"golang.org/x/image/font/sfnt"
	"golang.org/x/image/math/fixed"
	"gonum.org/v1/plot/font"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/vgpdf"
)

// pdfCanvas mends two faults of vgpdf.
type pdfCanvas struct{ *vgpdf.Canvas }

// SetColor undoes the multiplication by alpha, which vgpdf takes for the colour itself.
func (c pdfCanvas) SetColor(colour color.Color) {
	if straight, ok := colour.(color.NRGBA); ok {
		colour = color.RGBA(straight)
	}
	c.Canvas.SetColor(colour)
}

// FillString draws outlines, as vgpdf's own text garbles all but ASCII: Λ, é, a minus sign. A letter
// that the font lacks is a box.
func (c pdfCanvas) FillString(face font.Face, at vg.Point, words string) {
	em := fixed.I(int(face.Face.UnitsPerEm()))
	scale := face.Font.Size / vg.Length(em)
	var path vg.Path
	var buffer sfnt.Buffer
	for _, letter := range words {
		// The font is built in and sound, so none of these fails.
		glyph, _ := face.Face.GlyphIndex(&buffer, letter)
		advance, _ := face.Face.GlyphAdvance(&buffer, glyph, em, imagefont.HintingNone)
		segments, _ := face.Face.LoadGlyph(&buffer, glyph, em, nil)
		point := func(p fixed.Point26_6) vg.Point {
			return at.Add(vg.Point{X: vg.Length(p.X), Y: -vg.Length(p.Y)}.Scale(scale))
		}
		var pen vg.Point
		for _, segment := range segments {
			to := point(segment.Args[0])
			switch segment.Op {
			case sfnt.SegmentOpMoveTo:
				path.Move(to)
			case sfnt.SegmentOpLineTo:
				path.Line(to)
			case sfnt.SegmentOpQuadTo: // TrueType has no other curve, and PDF has only cubic ones.
				control := to.Scale(2.0 / 3)
				to = point(segment.Args[1])
				path.CubeTo(pen.Scale(1.0/3).Add(control), to.Scale(1.0/3).Add(control), to)
			}
			pen = to
		}
		at.X += vg.Length(advance) * scale
	}
	if len(path) > 0 {
		c.Fill(path)
	}
}
