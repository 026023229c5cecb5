package figure

import (
	"bytes"
	"encoding/base64"
	"encoding/binary"
	"encoding/xml"
	"errors"
	"io"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
)

func TestThinningKeepsEveryPeakInItsPlace(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for range 200 {
		n, most := 1+random.IntN(3000), 4+random.IntN(300)
		s := Series{Kind: Line, X: Steps(0, n), Y: make(Numbers, n)}
		for i := range s.Y {
			s.Y[i] = random.NormFloat64()
		}
		whole := Figure{Series: []Series{s}}
		f, thinned := whole.Thinned(most)
		kept := f.Series[0]
		if thinned != (n > most) || len(kept.X) > most || len(whole.Series[0].X) != n {
			t.Fatalf("%d points to %d: got %d, thinned %v", n, most, len(kept.X), thinned)
		}
		if slices.Max(kept.Y) != slices.Max(s.Y) || slices.Min(kept.Y) != slices.Min(s.Y) || !slices.IsSorted(kept.X) {
			t.Fatalf("%d points to %d: an extreme or the order is lost", n, most)
		}
		for i, x := range kept.X {
			if kept.Y[i] != s.Y[int(x)] {
				t.Fatalf("the point at %v has moved", x)
			}
		}
	}
}

func TestNumbersAreLittleEndianFloat32(t *testing.T) {
	text, _ := Numbers{1.5, -2, 9069.85}.MarshalText()
	packed, _ := base64.StdEncoding.DecodeString(string(text))
	var got [3]float32
	if _, err := binary.Decode(packed, binary.LittleEndian, &got); err != nil || got != [3]float32{1.5, -2, 9069.85} {
		t.Errorf("got %v, %v", got, err)
	}
}

func TestTicksAreRound(t *testing.T) {
	for _, c := range []struct {
		low, high float64
		whole     bool
		want      string
	}{
		{1100, 2500, false, "1200 1400 1600 1800 2000 2200 2400"},
		{-0.3, 0.3, false, "−0.3 −0.2 −0.1 0 0.1 0.2 0.3"},
		{0.4, 2.6, true, "1 2"},
		{0, 3.1e-5, false, "0 5e−6 1e−5 1.5e−5 2e−5 2.5e−5 3e−5"},
	} {
		var labels []string
		for _, tick := range roundTicks(c.low, c.high, 6, c.whole) {
			labels = append(labels, tick.Label)
		}
		if got := strings.Join(labels, " "); got != c.want {
			t.Errorf("%v to %v: got %s, want %s", c.low, c.high, got, c.want)
		}
	}
}

func TestOddFiguresAreDrawn(t *testing.T) {
	const name = `<script>&"é Λ 肺 😀`
	nan := math.NaN()
	for what, f := range map[string]Figure{
		"empty":    {},
		"constant": {Series: []Series{{Kind: Line, Style: Nth(0), X: Steps(0, 3), Y: Numbers{7, 7, 7}}}},
		"huge":     {Series: []Series{{Kind: Points, Style: Nth(1), X: Numbers{1e300}, Y: Numbers{1e-300}}}},
		"no value": {Series: []Series{
			{Kind: Bars, Style: Nth(9), Size: 1, X: Steps(0, 1), Y: Numbers{nan}, Low: Numbers{nan}, High: Numbers{nan}},
		}},
		"blank": {Grid: NewGrid(Steps(0, 2), Steps(0, 2), []Numbers{{nan}}, true, "")},
	} {
		f.Width, f.Height, f.X.Title = Narrow, 200, Short(name+"\x00\n", 40)
		var svg, pdf bytes.Buffer
		err := errors.Join(f.WriteSVG(&svg), f.WritePDF(&pdf))
		if err != nil || !bytes.HasPrefix(pdf.Bytes(), []byte("%PDF")) {
			t.Fatalf("%s: %v", what, err)
		}
		if text := svg.String(); strings.Contains(text, "NaN") || !strings.Contains(text, "Arial") {
			t.Errorf("%s: the SVG has a NaN, or no second font", what)
		}
		words := ""
		for decoder := xml.NewDecoder(&svg); ; {
			token, err := decoder.Token()
			if errors.Is(err, io.EOF) {
				break
			} else if err != nil {
				t.Fatalf("%s: %v", what, err)
			}
			if text, ok := token.(xml.CharData); ok {
				words += string(text)
			}
		}
		if !strings.Contains(words, name) {
			t.Errorf("%s: the SVG's text lacks %s", what, name)
		}
	}
}
