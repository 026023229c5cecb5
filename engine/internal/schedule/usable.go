package schedule

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/lvqgpu/lvqgpu/engine/internal/screen"
	"github.com/lvqgpu/lvqgpu/engine/internal/settings"
	"github.com/lvqgpu/lvqgpu/engine/internal/source"
	"github.com/lvqgpu/lvqgpu/engine/internal/space"
	"github.com/lvqgpu/lvqgpu/engine/prep"
	"github.com/lvqgpu/lvqgpu/internal/dataset"
)

// Usable is the part of a dataset that some settings can all process.
type Usable struct {
	Data *dataset.Dataset
	// Rows has each sample's row in the whole dataset, and Refusals names each that was left out.
	Rows     []int
	Refusals []error
}

// NewFor is New for the rows that some settings can process. It is an error if more than a few can't be.
func NewFor(ctx context.Context, d *dataset.Dataset, configs []settings.Config, o Options) (*Scheduler, Usable, error) {
	began := time.Now()
	ways, err := waysOf(configs, o)
	if err == nil {
		d, err = o.Start.Align(d)
	}
	if err != nil {
		return nil, Usable{}, err
	}
	s, err := New(d, o)
	if err == nil {
		ways = append(ways, s.waysOfAuto(configs)...)
		err = s.tryRows(ctx, ways)
	}
	if err == nil {
		s.Elapsed = time.Since(began)
		return s, Usable{Data: d, Rows: source.Every(len(s.ClassOf))}, nil
	}
	if !source.IsAboutRow(err) {
		return nil, Usable{}, err
	}
	usable, err := sift(ctx, d, ways, o)
	if err != nil {
		return nil, Usable{}, err
	}
	s, err = New(usable.Data, o)
	return s, usable, err
}

// way is all of some settings that decides which rows they can process.
type way struct {
	preprocess string
	geometry   space.Geometry
}

func waysOf(configs []settings.Config, o Options) (ways []way, err error) {
	for _, c := range configs {
		if c, err = o.Start.Resolve(c); err == nil {
			c, err = c.StandIn().Resolve()
		}
		if err != nil {
			return nil, err
		}
		plan, err := prep.Parse(c.Preprocess)
		if err != nil {
			return nil, err
		}
		w := way{c.Preprocess, space.GeometryOf(c.Training(plan, 0, nil, o.Precision).Model, plan.ZScore)}
		canRefuse := len(plan.Steps) > 0 || w.geometry.RefusesZero()
		if canRefuse && !slices.Contains(ways, w) {
			ways = append(ways, w)
		}
	}
	return ways, nil
}

// waysOfAuto has a few flat spectra left out, so that the model auto may look at the others' shapes.
func (s *Scheduler) waysOfAuto(configs []settings.Config) []way {
	chooses := len(configs) == 0 || slices.ContainsFunc(configs, func(c settings.Config) bool {
		c, _ = s.options.Start.Resolve(c) // as waysOf has
		return c.Model == settings.Auto && c.Preprocess == settings.Auto
	})
	all := source.Every(len(s.ClassOf))
	switch {
	case !chooses || s.FlatRows > len(all)/20:
		return nil
	case s.Summary.MassSpectra(s.data, all):
		return []way{{preprocess: screen.MassSpectrumSteps(len(s.data.Axis))}}
	case s.FlatRows > 0 && s.Summary.Curves(all):
		return []way{{preprocess: "snv"}}
	}
	return nil
}

// tryRows gives the error of a row that can't be processed, if there is one. What it prepares serves the runs.
func (s *Scheduler) tryRows(ctx context.Context, ways []way) error {
	for _, w := range ways {
		p, err := s.preparation(w.preprocess)
		if err != nil {
			return err
		}
		sieve := screen.NewSieve(p.samples.Count, s.options.Threads)
		if err := sieve.Process(ctx, p.samples, p.stepsFor(sieve.Kept), w.geometry); err != nil {
			return err
		}
		if sieve.Refusals != nil {
			return sieve.Refusals[0]
		}
	}
	return nil
}

// sift leaves out every row that can't be processed.
func sift(ctx context.Context, d *dataset.Dataset, ways []way, o Options) (Usable, error) {
	raw := source.Raw(d)
	sieve := screen.NewSieve(raw.Count, o.Threads)
	err := sieve.Read(ctx, raw.Then(func(values []float64) error {
		_, err := source.Inspect(values)
		return err
	}))
	for _, w := range ways {
		plan, _ := prep.Parse(w.preprocess) // as waysOf has
		steps := slices.Concat(screen.Filling(raw.Samples, sieve.Kept), plan.Steps)
		err = cmp.Or(err, sieve.Process(ctx, raw, steps, w.geometry))
	}
	if err != nil {
		return Usable{}, source.Located(d, err)
	}
	u := Usable{Data: dataset.Subset(d, sieve.Kept), Rows: sieve.Kept}
	for _, refusal := range sieve.Refusals {
		u.Refusals = append(u.Refusals, source.Located(d, refusal))
	}
	return u, u.checkFewLeftOut(d)
}

// checkFewLeftOut refuses to leave out so much that the settings are more likely at fault than the rows.
func (u Usable) checkFewLeftOut(whole *dataset.Dataset) error {
	rows := len(whole.Labels)
	if len(u.Refusals) > max(rows/10, min(rows/4, 3)) {
		return fmt.Errorf("%d of %d samples can't be processed, too many to leave out; the first is %w",
			len(u.Refusals), rows, u.Refusals[0])
	}
	before, _ := whole.Classes()
	after, _ := u.Data.Classes()
	if len(after) == len(before) {
		return nil
	}
	k := slices.IndexFunc(before, func(class string) bool { return !slices.Contains(after, class) })
	return fmt.Errorf("no sample of the class %q can be processed; the first that can't is %w", before[k], u.Refusals[0])
}
