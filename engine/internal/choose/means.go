package choose

import (
	"slices"

	"github.com/lvqgpu/lvqgpu/engine/internal/heldout"
	"github.com/lvqgpu/lvqgpu/engine/internal/space"
	"github.com/lvqgpu/lvqgpu/graph"
	"github.com/lvqgpu/lvqgpu/graph/program"
	"github.com/lvqgpu/lvqgpu/internal/dense"
)

// meansRun answers for the untrained candidates of one view, on one fold. All folds share the view's coordinates.
type meansRun struct {
	*contest
	in *space.Space
	// candidates has one for each ridge.
	candidates []*candidate
	fold       int
}

// meansJobs gives the jobs that answer for some views, in their spaces.
func meansJobs(views []viewEntry, spaces []*space.Space) (jobs []*program.Job) {
	var shapes []graph.ClassMeans
	runsOf, setsOf := map[graph.ClassMeans][]meansRun{}, map[graph.ClassMeans][]*program.Set{}
	for i, in := range spaces {
		v := views[i]
		shape := graph.ClassMeans{Features: in.Table.Cols, Classes: v.classes, Drifts: in.Drifts, Ridges: len(v.candidates)}
		if runsOf[shape] == nil {
			shapes = append(shapes, shape)
		}
		set := heldout.Labelled(in.Table, len(v.Train), v.Train, v.ClassOf)
		for fold := range v.folds {
			runsOf[shape] = append(runsOf[shape], meansRun{v.contest, in, v.candidates, fold})
			setsOf[shape] = append(setsOf[shape], set)
		}
	}
	for _, shape := range shapes {
		runs := runsOf[shape]
		jobs = append(jobs, program.Once(shape.Program(), true, setsOf[shape],
			func(run int) map[string][]float64 { return runs[run].inputs() },
			func(run int, scores [][]float64) error {
				runs[run].record(scores)
				return nil
			}))
	}
	return jobs
}

// place gives a row's place in the space's table.
func (r meansRun) place(row int) int {
	place, _ := slices.BinarySearch(r.Train, row)
	return place
}

func (r meansRun) inputs() map[string][]float64 {
	var places []int
	for _, row := range r.folds[r.fold].Train {
		places = append(places, r.place(row))
	}
	var ridges []float64
	for _, k := range r.candidates {
		ridges = append(ridges, k.ridge)
	}
	inputs := graph.MeansInputs(len(r.Train), places, ridges, min(r.in.Rank, len(places)-1+r.in.Drifts))
	inputs[graph.Drifts] = dense.Flat(r.in.DriftRows, r.in.Drifts, r.in.Table.Cols)
	return inputs
}

// record takes each ridge's scores of all rows, class after class.
func (r meansRun) record(scores [][]float64) {
	fold := r.folds[r.fold]
	for i, k := range r.candidates {
		of := func(rows []int) dense.Matrix {
			picked := dense.Of(make([]float64, len(rows)*r.classes), r.classes)
			for j, row := range rows {
				place := r.place(row)
				for class := range r.classes {
					picked.Row(j)[class] = scores[i][class*len(r.Train)+place]
				}
			}
			return picked
		}
		k.trial.Record(r.fold, of(fold.Test), heldout.TypicalLead(of(heldout.LeadRows(fold.Train))))
	}
}
