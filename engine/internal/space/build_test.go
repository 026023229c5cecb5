package space

import (
	"context"
	"math"
	"testing"

	"gonum.org/v1/gonum/floats"

	"github.com/lvqgpu/lvqgpu/cpu"
	"github.com/lvqgpu/lvqgpu/engine/internal/source"
	"github.com/lvqgpu/lvqgpu/graph/program"
	"github.com/lvqgpu/lvqgpu/internal/dense"
)

func wantClose(t *testing.T, what string, got, want dense.Matrix, tolerance float64) {
	t.Helper()
	a, b := dense.Values(got), dense.Values(want)
	if off := floats.Distance(a, b, 2) / floats.Norm(b, 2); !(off <= tolerance) {
		t.Errorf("%s: off by %g", what, off)
	}
}

func TestAWhiteningInFloat32IsThatInFloat64(t *testing.T) {
	for _, shape := range [][2]int{{3000, 300}, {660, 700}} {
		all := random(shape[0]+2, shape[1], 0.3)
		x := all.Block(0, 0, shape[0], all.Cols)
		rows := allOf(x, x.Rows)
		rows.Drifts = all.Block(shape[0], 0, 2, all.Cols)
		for i := range x.Rows {
			rows.ClassOf = append(rows.ClassOf, i%3)
			floats.AddConst(3*math.Sin(float64(i)), x.Row(i)) // one direction far outweighs the others
		}
		recipe := Recipe{Geometry: euclidean, ZScore: true, Whiten: true, Ridge: 0.3, Reduce: true, MayDefer: true}
		got, err := newSpace(t.Context(), 2, rows, recipe)
		if err != nil {
			t.Fatal(err)
		}
		if !recipe.whitensInFloat32(x.Rows, got.Rank) || (got.Deferred != nil) != (x.Rows > x.Cols) {
			t.Fatalf("%v: the space takes another way", shape)
		}
		recipe.Float64 = true
		want, err := newSpace(t.Context(), 2, rows, recipe)
		if err != nil {
			t.Fatal(err)
		}
		some := source.Every(20)
		wantClose(t, "the rows' products", dense.Gram(1, got.Pick(some)), dense.Gram(1, want.Pick(some)), 1e-3)
		wantClose(t, "the rows mapped back", got.Points(1, got.Pick(some)), x.Block(0, 0, len(some), x.Cols), 1e-5)
	}
}

func TestAGramMatrixIsTakenAgainWhereFloat32CannotTellTheRowsApart(t *testing.T) {
	for _, apart := range []float64{1, 1e-4} {
		x := random(660, 700, 0.3)
		floats.Scale(apart, x.Row(1))
		floats.AddScaled(x.Row(1), 1-apart, x.Row(0))
		device, recipe := &countingRuns{}, Recipe{Geometry: euclidean, ZScore: true, Whiten: true, Ridge: 0.3, Reduce: true}
		spaces, err := Builder{Device: device}.Build(t.Context(), Request{allOf(x, x.Rows), recipe})
		if err != nil {
			t.Fatal(err)
		}
		if again := device.runs == 3; again != (apart < 1) || spaces[0].Rank != x.Rows-1 {
			t.Errorf("rows %g apart: %d runs give rank %d", apart, device.runs, spaces[0].Rank)
		}
	}
}

func TestSpacesThatDifferInTheirWhiteningShareTheirProducts(t *testing.T) {
	rows := allOf(random(30, 90, 0.3), 30)
	rows.Source = "x"
	var requests []Request
	for _, ridge := range []float64{0, 0.01, 1} {
		recipe := Recipe{Geometry: euclidean, ZScore: true, Whiten: ridge > 0, Ridge: ridge, Reduce: true}
		requests = append(requests, Request{rows, recipe})
	}
	device := &countingRuns{}
	together, err := Builder{Device: device}.Build(t.Context(), requests...)
	if err != nil || device.runs != 2 {
		t.Fatalf("%d runs, %v", device.runs, err)
	}
	for i, r := range requests {
		alone, err := newSpace(t.Context(), 1, r.Rows, r.Recipe)
		if err != nil {
			t.Fatal(err)
		}
		wantClose(t, "the table", table(together[i], 30), table(alone, 30), 0)
		if got, likely := alone.Form(), r.LikelyForm(30, 90); got != likely {
			t.Errorf("the form is %+v, and was thought to be %+v", got, likely)
		}
	}
}

type countingRuns struct {
	cpu.Backend
	runs int
}

func (c *countingRuns) Run(ctx context.Context, jobs ...*program.Job) error {
	for _, job := range jobs {
		c.runs += len(job.Runs)
	}
	return c.Backend.Run(ctx, jobs...)
}

func TestASpaceDoesNotDependOnThoseBuiltWithIt(t *testing.T) {
	x := random(40, 900, 0.3)
	x.Row(39)[5] = math.NaN()
	var requests []Request
	for first := range 9 {
		rows := Rows{Samples: source.InMemory(x), Source: "x", List: source.Every(30)[first:], Fitted: 30 - first}
		rows.Scored = source.Every(40)[30+first:]
		requests = append(requests, Request{rows, Recipe{
			Geometry: euclidean, ZScore: first%2 == 0, Curves: first%4 == 0, Whiten: true, Ridge: 0.3, Reduce: true,
		}})
	}
	together, err := onCPU(3).Build(t.Context(), requests...)
	if err != nil {
		t.Fatal(err)
	}
	for i, r := range requests {
		r.Scored = nil
		alone, err := newSpace(t.Context(), 1, r.Rows, r.Recipe)
		if err != nil {
			t.Fatal(err)
		}
		wantClose(t, "the table", table(together[i], r.Fitted), table(alone, r.Fitted), 0)
		_, sound := together[i].Located([]int{29, 38})
		if _, spoilt := together[i].Located([]int{39}); spoilt || !sound {
			t.Errorf("split %d: the sound rows are located: %v; that with NaN: %v", i, sound, spoilt)
		}
	}
}
