// Package figure describes a figure once, as data, and draws it from that as SVG or PDF. In JSON the
// same description is what a report's page draws. The package knows nothing of LVQ.
package figure

// The widths of a figure in points: two columns of a journal, and one.
const (
	Wide   = 504
	Narrow = 252
)

// Figure is one panel. All of its text is plain, never markup.
type Figure struct {
	// Name is the stem of its files, and its anchor in the page.
	Name string `json:"name"`
	// Title and Caption stand beside the drawing, not in it.
	Title   string `json:"-"`
	Caption string `json:"-"`
	// Width and Height are in points.
	Width  float64 `json:"width"`
	Height float64 `json:"height"`

	X      Axis     `json:"x"`
	Y      Axis     `json:"y"`
	Series []Series `json:"series,omitempty"`
	Grid   *Grid    `json:"grid,omitempty"`
	Notes  []Note   `json:"notes,omitempty"`
	Shades []Shade  `json:"shades,omitempty"`
}

// Shade is a stretch of the X axis that has a tinted ground, and any Text at its top.
type Shade struct {
	From float64 `json:"from"`
	To   float64 `json:"to"`
	Text string  `json:"text"`
}

// Middle is where the Text stands.
func (s Shade) Middle() float64 { return (s.From + s.To) / 2 }

// Axis is a scale of numbers, or a list of categories.
type Axis struct {
	Title string `json:"title,omitempty"`
	// Names are the categories at 0, 1, 2 and so on, from the left or from the top.
	Names []string `json:"names,omitempty"`
	// Classes gives the class of each of the Names, if they belong to classes. A page can show a few classes alone.
	Classes []string `json:"classes,omitempty"`
	// Range is its two ends. By default they follow the data.
	Range []float64 `json:"range,omitempty"`
	// Whole keeps the ticks on whole numbers, and Zero puts 0 among the values, with a line there.
	Whole bool `json:"whole,omitempty"`
	Zero  bool `json:"zero,omitempty"`
}

// Kind is how a Series is drawn.
type Kind string

// Bars stand on 0, and lie on their sides where the Y axis has Names.
const (
	Line   Kind = "line"
	Bars   Kind = "bars"
	Points Kind = "points"
)

// Series is a set of points that are drawn alike. NaN leaves one out.
type Series struct {
	Kind Kind `json:"kind"`
	// Name shows under the pointer, and in the legend if InLegend is set.
	Name     string `json:"name,omitempty"`
	InLegend bool   `json:"inLegend,omitempty"`
	// Class is the one that the series belongs to, if any.
	Class string `json:"class,omitempty"`
	Style
	// Size is a line's width or a point's diameter in points, or a bar's width in the axis's units.
	Size float64 `json:"size"`
	// Outlined points are opaque, with a black edge.
	Outlined bool `json:"outlined,omitempty"`

	X Numbers `json:"x"`
	Y Numbers `json:"y"`
	// Low and High bound each value: a band around a line, and otherwise whiskers.
	Low  Numbers `json:"low,omitempty"`
	High Numbers `json:"high,omitempty"`
	// Labels names each point under the pointer.
	Labels []string `json:"labels,omitempty"`
}

// Grid is a table of coloured cells.
type Grid struct {
	// X and Y are the cells' edges.
	X Numbers `json:"x"`
	Y Numbers `json:"y"`
	// Rows has the values from Y[0] on. NaN leaves a cell blank.
	Rows []Numbers `json:"rows"`
	// Colours are spread evenly from Low to High, and Title says what they measure.
	Colours []string `json:"colours"`
	Low     float64  `json:"low"`
	High    float64  `json:"high"`
	Title   string   `json:"title"`
}

// Note is a word that stands above a point, or in the middle of a Grid's cell.
type Note struct {
	X    float64 `json:"x"`
	Y    float64 `json:"y"`
	Text string  `json:"text"`
	// Class is set if the note is to be hidden with the series of that class.
	Class string `json:"class,omitempty"`
	// Light is for a dark ground.
	Light bool `json:"light,omitempty"`
}

// Steps gives n numbers that rise by 1 from the first.
func Steps(first float64, n int) Numbers {
	steps := make(Numbers, n)
	for i := range steps {
		steps[i] = first + float64(i)
	}
	return steps
}
