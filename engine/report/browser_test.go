package report

import (
	"context"
	"fmt"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/chromedp/cdproto/emulation"
	"github.com/chromedp/cdproto/log"
	"github.com/chromedp/cdproto/network"
	"github.com/chromedp/cdproto/runtime"
	"github.com/chromedp/chromedp"

	"github.com/lvqgpu/lvqgpu/engine"
	"github.com/lvqgpu/lvqgpu/engine/data"
	"github.com/lvqgpu/lvqgpu/engine/study"
	"github.com/lvqgpu/lvqgpu/internal/output"
	"github.com/lvqgpu/lvqgpu/internal/testenv"
)

// Names that are markup to HTML, or to plotly.js.
const (
	className   = `<script>hit=1</script>`
	featureName = `<script><a href="a">&lt;</a>`
	sampleID    = `<script></script><img src=a><b>%{x}</b>`
)

func startBrowser(t *testing.T) context.Context {
	path := testenv.Program(t, "chromium")
	options := append(chromedp.DefaultExecAllocatorOptions[:],
		chromedp.ExecPath(path), chromedp.DisableGPU, chromedp.WindowSize(1100, 900),
		chromedp.Flag("disable-quic", true), chromedp.Flag("disable-component-update", true),
		chromedp.Flag("no-sandbox", os.Geteuid() == 0))
	ctx, stop := context.WithTimeout(context.Background(), 4*time.Minute)
	t.Cleanup(stop)
	ctx, stop = chromedp.NewExecAllocator(ctx, options...)
	t.Cleanup(stop)
	ctx, stop = chromedp.NewContext(ctx)
	t.Cleanup(stop)
	if err := chromedp.Do(ctx); err != nil {
		t.Fatal(err)
	}
	return ctx
}

// tab is a report in the browser.
type tab struct {
	*testing.T
	ctx context.Context
}

// open shows a report. When the test ends, it must have logged nothing and asked for no other file.
func open(browser context.Context, t *testing.T, r *Report) tab {
	path := filepath.Join(t.TempDir(), "report.html")
	if err := output.Write(path, r.WriteHTML); err != nil {
		t.Fatal(err)
	}
	var lock sync.Mutex
	var requests, messages []string
	ctx, stop := context.WithCancel(browser)
	err := chromedp.Listen(ctx, func(event any) {
		lock.Lock()
		defer lock.Unlock()
		switch e := event.(type) {
		case *network.EventRequestWillBeSent:
			if !strings.HasPrefix(e.Request.URL, "data:") && !strings.HasPrefix(e.Request.URL, "blob:") {
				requests = append(requests, e.Request.URL)
			}
		case *runtime.EventConsoleAPICalled:
			messages = append(messages, fmt.Sprintf("console.%s(%s)", e.Type, e.Args[0].Value))
		case *runtime.EventExceptionThrown:
			messages = append(messages, e.ExceptionDetails.Exception.Description)
		case *log.EventEntryAdded:
			messages = append(messages, e.Entry.Text)
		}
	})
	if err != nil {
		t.Fatal(err)
	}
	address := (&url.URL{Scheme: "file", Path: path}).String()
	t.Cleanup(func() {
		stop()
		lock.Lock()
		defer lock.Unlock()
		if messages != nil || !slices.Equal(requests, []string{address}) {
			t.Errorf("the console has %q, and the requests were %q", messages, requests)
		}
	})
	page := tab{t, browser}
	page.do(chromedp.Navigate(address), chromedp.WaitReady(chromedp.CSS("body.drawn")))
	return page
}

func (p tab) do(steps ...chromedp.Action[chromedp.Void]) {
	p.Helper()
	if err := chromedp.Do(p.ctx, steps...); err != nil {
		p.Fatal(err)
	}
}

// await gives the value of a JavaScript expression, once it is truthy.
func await[T any](p tab, expression string, args ...any) T {
	p.Helper()
	script := fmt.Sprintf(expression, args...)
	value, err := chromedp.Run(p.ctx, chromedp.Poll[T](script, chromedp.WithPollingInterval(50*time.Millisecond)))
	if err != nil {
		p.Fatalf("%s: %v", script, err)
	}
	return value
}

// centre scrolls to an element, and gives its place in the window.
func (p tab) centre(selector string) (x, y float64) {
	place := await[[2]float64](p, `(e => { e.scrollIntoView({block: "center"}); const r = e.getBoundingClientRect();
		return [r.x + r.width / 2, r.y + r.height / 2] })(document.querySelector(%q))`, selector)
	return place[0], place[1]
}

func (p tab) shows(selector, text string) {
	p.Helper()
	got := await[[]string](p,
		`(all => all.length && all.map(e => e.textContent))([...document.querySelectorAll(%q)])`, selector)
	if !slices.ContainsFunc(got, func(s string) bool { return strings.Contains(s, text) }) {
		p.Errorf("%s has %q, want %q", selector, got, text)
	}
}

func TestInBrowser(t *testing.T) {
	browser := startBrowser(t)
	pima := example("pima")
	pima.Features[1] = featureName
	pima.Source = "<script>.csv"
	pima.IDs = slices.Repeat([]string{sampleID}, len(pima.Labels))
	first := pima.Labels[0]
	for i, label := range pima.Labels {
		if label == first {
			pima.Labels[i] = className
		}
	}
	keepsText := func(p tab, r *Report) {
		p.shows("#prototypes .xtick text", className)
		p.shows("#map .legendtext", className)
		p.shows("#importance .ytick text", featureName)
		p.shows("td", featureName)
		x, y := p.centre("#map .scatterlayer .point")
		p.do(chromedp.MouseEvent("mouseMoved", x, y))
		p.shows("#map .hovertext", sampleID)
		got := await[string](p, `[document.querySelectorAll(".plot .cartesianlayer > .xy").length, document.scripts.length,
			document.querySelectorAll("img, a").length, typeof hit].join()`)
		if want := fmt.Sprintf("%d,2,0,undefined", len(r.Figures())); got != want {
			p.Errorf("figures, scripts, images or links, and what a name's script sets: got %s, want %s", got, want)
		}
	}
	t.Run("model", func(t *testing.T) {
		_, r := trained(t, pima, engine.Config{})
		keepsText(open(browser, t, r), r)
	})
	t.Run("study", func(t *testing.T) {
		_, r := studied(t, pima, engine.Grid{"rank": {"2", "3"}, "epochs": {"3"}},
			study.Spec{Folds: 2, InnerFolds: 2, Permutations: 1, Command: className})
		p := open(browser, t, r)
		keepsText(p, r)
		p.shows("h1", pima.Source)
		p.shows("#confusion .ytick text", className)
		p.shows("td", sampleID)
		p.shows("pre", className)
	})
	t.Run("zoom", func(t *testing.T) {
		d := data.Spectra(12, 300, 2, 1)
		_, r := trained(t, d, engine.Config{Model: "glvq"})
		p := open(browser, t, r)
		x, y := p.centre("#prototypes .nsewdrag")
		p.do(chromedp.DragAndDropXY(x-50, y, x+50, y, 5))
		await[bool](p, `(([from, to]) => to - from < %v)(document.getElementById("prototypes").layout.xaxis.range)`,
			(d.Axis[299]-d.Axis[0])/4)
		const heights = `(([low, high]) => high - low)(document.getElementById("prototypes").layout.yaxis.range)`
		whole := named(t, r, "prototypes").Framed()
		span := whole.Y.Range[1] - whole.Y.Range[0]
		await[bool](p, heights+` < %v`, 0.9*span)
		p.do(chromedp.Click(chromedp.CSS(`#prototypes [data-title="Reset axes"]`)))
		await[bool](p, heights+` > %v`, 0.99*span)
	})
	t.Run("many classes", func(t *testing.T) { manyClassesInBrowser(browser, t) })
	for _, classes := range []int{20, 6, 2} {
		if classes == 20 || !testing.Short() {
			t.Run(fmt.Sprint("external test of ", classes), func(t *testing.T) { externalTestInBrowser(browser, t, classes) })
		}
	}
}

const legend = `new Set([...document.querySelectorAll("#%s .legendtext")].map(e => e.textContent)).size == %d`

// A legend that scrolls would lose entries in a saved image.
const fits = `[...document.querySelectorAll(".plot")].every(plot => {
	const box = selector => plot.querySelector(selector)?.getBoundingClientRect(), legend = box(".legend .bg");
	return Math.abs(box(".main-svg").width - plot.clientWidth) < 1 && (!legend ||
		legend.bottom <= box(".nsewdrag").top + 1 && !box(".scrollbar").height &&
		box(".nsewdrag").height > Math.min(120, 20 * (plot.layout.yaxis.tickvals?.length ?? Infinity)));
})`

func longNamed(samples, classes int) *data.Dataset {
	d := data.Spectra(samples, 60, classes, 1)
	for i, label := range d.Labels {
		d.Labels[i] = "Staphylococcus aureus " + label + " of the reference collection"
	}
	return d
}

// savesWhole checks that each figure's saved image has all the words of the figure, and that its PNG is not blank.
func (p tab) savesWhole() {
	p.Helper()
	faults := await[string](p, `window.saved ??= Promise.all([...document.querySelectorAll(".plot")].map(async plot => {
		const as = format => Plotly.toImage(plot, {format, width: null, height: null});
		const svg = new DOMParser().parseFromString(decodeURIComponent((await as("svg")).split(",")[1]), "image/svg+xml");
		const words = root => [...root.querySelectorAll(".legendtext, .xtick, .ytick, .annotation")].map(e => e.textContent);
		const image = new Image();
		image.src = await as("png");
		await image.decode();
		const canvas = new OffscreenCanvas(image.width, image.height).getContext("2d");
		canvas.drawImage(image, 0, 0);
		const inked = canvas.getImageData(0, 0, image.width, image.height).data.filter(v => v < 128).length;
		const whole = words(svg).join() == words(plot).join() && Math.abs(image.height - plot.clientHeight) < 2;
		return whole && inked > 1000 && inked < image.width * image.height * 2 ? [] : [plot.id];
	})).then(ids => "faults: " + ids.flat())`)
	if faults != "faults: " {
		p.Errorf("saved images with %s", faults)
	}
}

// prints checks that nothing is cut off on paper, and that no heading can end a sheet.
func (p tab) prints() {
	p.Helper()
	media := func(name string) {
		params := emulation.SetEmulatedMediaParams{Media: name}
		if _, err := chromedp.Call(p.ctx, emulation.SetEmulatedMedia, params); err != nil {
			p.Fatal(err)
		}
	}
	media("print")
	defer media("")
	p.do(chromedp.EmulateViewport(720, 900))
	await[bool](p, `[...document.querySelectorAll("h2")].every(h => getComputedStyle(h).breakAfter == "avoid") &&
		[...document.querySelectorAll("table")].every(t => t.offsetWidth <= t.parentNode.offsetWidth &&
			t.offsetHeight <= t.parentNode.offsetHeight) && `+fits)
}

func externalTestInBrowser(browser context.Context, t *testing.T, classes int) {
	d := longNamed(12*classes, classes)
	d.IDs = slices.Repeat([]string{sampleID}, len(d.Labels))
	d.Independent, d.Labels[len(d.Labels)-1] = true, className
	_, r := evaluated(t, d, 6*classes, engine.PredictOptions{})
	p := open(browser, t, r)
	p.do(chromedp.EmulateViewport(1100, 900))
	await[bool](p, `document.body.matches(".drawn:not(.narrow)") && `+fits)
	p.shows("header p", className)
	p.shows("td", sampleID)
	await[bool](p, legend, "roc", classes)
	p.savesWhole()
	p.do(chromedp.EmulateViewport(700, 900))
	await[bool](p, `document.body.matches(".narrow.drawn") && `+fits)
	p.prints()
	if classes > 2 {
		p.showOnly(d.Labels[0], classes)
		await[bool](p, legend, "roc", 2)
		await[bool](p, `document.getElementById("confusion").data[0].z.length == 2`)
	}
}

// showOnly picks a class and the next.
func (p tab) showOnly(class string, classes int) {
	await[bool](p, `(([one, other]) => { one.value = %q; other.selectedIndex = one.selectedIndex %% %d + 1;
		return one.dispatchEvent(new Event("change", {bubbles: true})) })(document.querySelectorAll("select"))`,
		class, classes)
}

func manyClassesInBrowser(browser context.Context, t *testing.T) {
	const classes = 20
	d := longNamed(4*classes, classes)
	_, r := studied(t, d, engine.Grid{"epochs": {"1"}, "rank": {"3"}, "calibrate": {"on"}},
		study.Spec{Folds: 2, Baselines: true})
	p := open(browser, t, r)
	await[bool](p, legend, "prototypes", classes)
	await[bool](p, fits)
	if !testing.Short() {
		p.savesWhole()
	}

	const names = `document.querySelectorAll("#map .annotation").length`
	await[bool](p, names+` > 1`)
	x, y := p.centre("#map .legendtoggle")
	first := await[string](p, `document.getElementById("map").data[0].meta`)
	p.do(chromedp.MouseClickXY(x, y))
	await[bool](p, `document.getElementById("map").data[0].visible == "legendonly"`)
	await[bool](p, `!!Plotly.restyle("map", {visible: "legendonly"})`)
	await[bool](p, names+` == 0`)

	p.do(chromedp.EmulateViewport(700, 900))
	await[bool](p, `document.body.matches(".narrow.drawn") && `+fits)

	p.showOnly(first, classes)
	await[bool](p, legend, "prototypes", 2)
	await[bool](p, legend, "map", 2)
	await[bool](p, `["confusion", "differences"].every(id => document.getElementById(id).data[0].z.length == 2)`)

	p.do(chromedp.EmulateViewport(1100, 900))
	await[bool](p, `document.body.matches(".drawn:not(.narrow)") && `+fits)
	p.prints()
}
