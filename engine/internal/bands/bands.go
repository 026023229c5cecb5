// Package bands finds the stretches of a spectrum, or the features of a table, that tell the classes apart.
//
// Windows of many widths are screened by how much of the labels they explain, which is linear in the labels: the
// folds, and the shuffles that say what chance gives, are only further columns of one product. The best windows of
// each width then classify held-out rows alone, and are ranked by that.
package bands

import (
	"context"
	"slices"

	"github.com/lvqgpu/lvqgpu/engine/internal/heldout"
	"github.com/lvqgpu/lvqgpu/engine/internal/model"
	"github.com/lvqgpu/lvqgpu/engine/internal/schedule"
	"github.com/lvqgpu/lvqgpu/engine/internal/source"
	"github.com/lvqgpu/lvqgpu/engine/split"
	"github.com/lvqgpu/lvqgpu/internal/dataset"
	"github.com/lvqgpu/lvqgpu/internal/dense"
	"github.com/lvqgpu/lvqgpu/internal/parallel"
)

const (
	// mostBands is the most that a spectrum gets, and mostFeatures a table.
	mostBands, mostFeatures = 10, 20
	// shuffles and level make a band supported if at most one shuffle reaches it.
	shuffles, level = 199, 0.01
	fewestRows      = 10
)

// Training is what a model was trained on.
type Training struct {
	schedule.Run
	// Samples are in the model's Columns, and Raw in its Input.
	Samples source.Samples
	Raw     dataset.Rows
	// Groups may be nil. Curves says that the raw rows are curves.
	Groups  []string
	Curves  bool
	Threads parallel.Threads
}

// search is a sample of the training rows. Those are numbered from 0 here.
type search struct {
	model   *model.Model
	threads parallel.Threads
	// features has a centred row for each feature, and a column for each sample.
	features dense.Matrix
	classOf  []int
	groups   []string
	folds    []split.Split
}

// Find gives a model's bands, the best first. It gives none if the rows are too few to hold any out.
func Find(ctx context.Context, m *model.Model, t Training) ([]model.Band, error) {
	t.Train = heldout.Sample(t.Run, len(m.Classes), affordableRows(m))
	if len(t.Train) < max(fewestRows, 2*len(m.Classes)) {
		return nil, nil
	}
	s, err := newSearch(m, t)
	if err != nil || len(s.folds) < 2 {
		return nil, err
	}
	labels, err := s.labellings(t.Seed)
	if err != nil {
		return nil, err
	}
	ordered := dataset.IsProfile(m.Columns.Axis) || m.Columns.Axis == nil && t.Curves
	lines := linesOf(m.Columns, ordered, len(t.Train))
	chance, err := s.screen(ctx, lines, labels)
	if err != nil {
		return nil, err
	}
	most := mostFeatures
	if ordered {
		most = mostBands
	}
	candidates := shortlist(lines, most, chance)
	if err := s.holdOut(ctx, candidates); err != nil {
		return nil, err
	}
	var bands []model.Band
	for place, c := range rank(candidates, most) {
		bands = append(bands, s.describe(c, place))
	}
	return bands, nil
}

// affordableRows bounds the memory of the features, and the scores of the held-out rows.
func affordableRows(m *model.Model) int {
	const fewest, most, values, scores = 200, 1000, 4 << 20, 100_000
	return min(max(min(values/m.Columns.Count, most), fewest), scores/len(m.Classes))
}

func newSearch(m *model.Model, t Training) (*search, error) {
	s := &search{
		model: m, threads: t.Threads, classOf: dataset.Pick(t.ClassOf, t.Train), groups: dataset.Pick(t.Groups, t.Train),
	}
	folds, err := heldout.Folds(t.Raw, t.Groups, t.Run)
	if err != nil {
		return nil, err
	}
	placesOf := func(rows []int) (places []int) {
		for _, row := range rows {
			place, _ := slices.BinarySearch(t.Train, row)
			places = append(places, place)
		}
		return places
	}
	for _, fold := range folds {
		s.folds = append(s.folds, split.Split{Train: placesOf(fold.Train), Test: placesOf(fold.Test)})
	}
	s.features, err = centredFeatures(t.Threads, m.Geometry().Admit(t.Samples), t.Train)
	return s, err
}
