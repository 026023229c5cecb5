package report

import (
	"compress/gzip"
	"crypto/sha256"
	"embed"
	"encoding/base64"
	"encoding/json"
	"html/template"
	"io"
	"regexp"
	"slices"
	"strings"

	"github.com/lvqgpu/lvqgpu/engine"
	"github.com/lvqgpu/lvqgpu/engine/report/internal/figure"
	"github.com/lvqgpu/lvqgpu/internal/output"
)

//go:embed page
var pageFiles embed.FS

// mostFigureBytes leaves room under 5 MB for the plotting library and the tables.
const mostFigureBytes = 3_000_000

var endsInInterval = regexp.MustCompile(`^(\S+) (\([\d.]+–[\d.]+%?\))$`)

// WriteHTML writes the report as one page that needs no other file and no network.
func (r *Report) WriteHTML(w io.Writer) error {
	functions := template.FuncMap{
		"isWide": func(f figure.Figure) bool { return f.Width > figure.Narrow },
		// A cell may wrap before an interval, but not within it.
		"endsInInterval": endsInInterval.FindStringSubmatch,
	}
	page, err := template.New("page.html").Funcs(functions).ParseFS(pageFiles, "page/page.html", "page/page.css")
	if err != nil {
		return err
	}
	script, err := pageScript()
	if err != nil {
		return err
	}
	figures, thinned, err := encodeFigures(r.Figures())
	if err != nil {
		return err
	}
	hash := sha256.Sum256([]byte(script))
	return page.Execute(w, map[string]any{
		"Report": r, "Version": engine.Version(), "Thinned": thinned,
		"Figures": template.JS(figures), // encoding/json has escaped <, > and &
		"Script":  template.JS(script), "ScriptHash": base64.StdEncoding.EncodeToString(hash[:]),
	})
}

// IsPage reports whether a file is one that WriteHTML wrote.
func IsPage(path string) bool {
	start := output.Start(path, 8<<20)
	return strings.HasPrefix(start, "<!doctype html>") && strings.Contains(start, "<footer>Made by lvqgpu ")
}

// pageScript gives the plotting library under its licence, and then what calls it.
func pageScript() (string, error) {
	licence, _ := pageFiles.ReadFile("page/plotly-LICENSE.txt")
	own, _ := pageFiles.ReadFile("page/page.js")
	packed, _ := pageFiles.Open("page/plotly-cartesian.min.js.gz")
	unpacked, err := gzip.NewReader(packed)
	if err != nil {
		return "", err
	}
	library, err := io.ReadAll(unpacked)
	script := "/* plotly.js\n" + string(licence) + "*/\n" + string(library) + ";\n" + string(own)
	// Git may check files out with CRLF, and a browser hashes a script with LF.
	return strings.ReplaceAll(script, "\r\n", "\n"), err
}

// encodeFigures gives the figures as JSON, with the lines of the largest thinned until all of them fit.
func encodeFigures(figures []figure.Figure) (_ []byte, thinned map[string]bool, err error) {
	const fewestPoints = 64
	thinned = map[string]bool{}
	encoded := make([]json.RawMessage, len(figures))
	points := make([]int, len(figures))     // the most that a figure's lines may have
	shrinkable := make([]int, len(figures)) // a figure's bytes, or 0 if it can't get any smaller
	total := 0
	encode := func(i int) error {
		f, lostPoints := figures[i].Framed().Thinned(points[i])
		text, err := json.Marshal(f)
		total += len(text) - len(encoded[i])
		encoded[i] = text
		thinned[f.Name] = lostPoints
		shrinkable[i] = len(text)
		if points[i] <= fewestPoints {
			shrinkable[i] = 0
		}
		return err
	}
	for i, f := range figures {
		for _, s := range f.Series {
			points[i] = max(points[i], min(len(s.X), mostFigureBytes/8/len(f.Series)))
		}
		if err := encode(i); err != nil {
			return nil, nil, err
		}
	}
	for total > mostFigureBytes && slices.Max(shrinkable) > 0 {
		largest := slices.Index(shrinkable, slices.Max(shrinkable))
		points[largest] = points[largest] * 3 / 4
		if err := encode(largest); err != nil {
			return nil, nil, err
		}
	}
	all, err := json.Marshal(encoded)
	return all, thinned, err
}
