package space

import (
	"cmp"
	"context"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/lvqgpu/lvqgpu/graph"
	"github.com/lvqgpu/lvqgpu/graph/program"
	"github.com/lvqgpu/lvqgpu/internal/dense"
)

// pooled is a space on its way through the two programs that go over its features.
type pooled struct {
	*Space
	pool *pool
	// others are the rows that are taken to the span without being fitted.
	others []int
	cloud  cloud
}

// fillFromSpans takes the spaces in waves, whose pools fit the memory together.
func (b Builder) fillFromSpans(ctx context.Context, spaces []*Space) error {
	for len(spaces) > 0 {
		var (
			wave  []*pooled
			pools []*pool
			bytes int64
		)
		byKey := map[poolKey]*pool{}
		for _, s := range spaces {
			key := s.poolKey()
			if byKey[key] == nil {
				if bytes > b.PoolBytes && len(pools)%b.Threads.Count() == 0 {
					break
				}
				byKey[key] = &pool{of: s, placeOf: map[int]int{}}
				pools = append(pools, byKey[key])
			}
			p := &pooled{Space: s, pool: byKey[key]}
			if s.Reduce {
				p.others = slices.Concat(s.given.List[s.Fitted:], s.given.Scored)
			}
			bytes += p.pool.add(p.fitted()) + p.pool.add(p.others)
			wave = append(wave, p)
		}
		if err := b.fillWave(ctx, wave, pools); err != nil {
			return err
		}
		spaces = spaces[len(wave):]
	}
	return nil
}

func (b Builder) fillWave(ctx context.Context, wave []*pooled, pools []*pool) error {
	err := b.Threads.Try(len(pools), func(_, i int) error { return pools[i].fill(ctx, b.Threads.Among(len(pools))) })
	if err != nil {
		return err
	}
	for _, p := range wave {
		p.threads = b.Threads.Among(len(wave))
		listed := p.others[:min(len(p.others), len(p.given.List)-p.Fitted)]
		if err := cmp.Or(p.pool.check(p.fitted()), p.pool.check(listed)); err != nil {
			return err
		}
	}
	if err := runAll(ctx, b.Device, wave, (*pooled).moments, (*pooled).takeMoments); err != nil {
		return err
	}
	if err := runAll(ctx, b.Device, wave, (*pooled).products, (*pooled).takeProducts); err != nil {
		return err
	}
	for _, p := range pools {
		giveBack(p.table)
	}
	return nil
}

// runAll runs a program for each space, with a job for each different one.
func runAll[P interface {
	comparable
	Program() *program.Program
}](
	ctx context.Context, device program.Backend, wave []*pooled, of func(*pooled) P,
	take func(*pooled, [][]float64) error,
) error {
	var programs []P
	members := map[P][]*pooled{}
	for _, p := range wave {
		key := of(p)
		if members[key] == nil {
			programs = append(programs, key)
		}
		members[key] = append(members[key], p)
	}
	var jobs []*program.Job
	for _, key := range programs {
		var sets []*program.Set
		runs := members[key]
		for _, p := range runs {
			sets = append(sets, p.pool.set)
		}
		jobs = append(jobs, program.Once(key.Program(), true, sets,
			func(run int) map[string][]float64 { return runs[run].inputs() },
			func(run int, outputs [][]float64) error { return take(runs[run], outputs) }))
	}
	return device.Run(ctx, jobs...)
}

func (p *pooled) fitted() []int { return p.given.List[:p.Fitted] }

// inputs serves both programs, with as much as has been fitted.
func (p *pooled) inputs() map[string][]float64 {
	return map[string][]float64{
		graph.Fitted: p.pool.picks(p.fitted()), graph.Others: p.pool.picks(p.others),
		graph.Mean: p.Mean, graph.Factor: p.Scale, graph.Limit: p.Limit, graph.Drifts: p.drifts.Data,
	}
}

func (p *pooled) moments() graph.Moments {
	return graph.Moments{Pool: p.pool.table.Rows, Fitted: pickCount(p.Fitted)}
}

func (p *pooled) takeMoments(tallied [][]float64) error {
	spread, err := spreadAbout(p.pool.row(p.fitted()[0]), p.Fitted, tallied)
	if err == nil {
		p.cloud, err = p.fitSpread(spread, p.Fitted)
	}
	return err
}

func (p *pooled) products() graph.Products {
	return graph.Products{
		Pool: p.pool.table.Rows, Fitted: pickCount(p.Fitted), Others: pickCount(len(p.others)), Drifts: p.Drifts,
		Scaled: p.Scale != nil, Bounded: p.Limit != nil, Rounded: p.Scale != nil && !p.Unrounded,
	}
}

// takeProducts puts the products together. The drifts stand before the fitted rows, and span with them.
func (p *pooled) takeProducts(outputs [][]float64) error {
	const drifts, fitted, others = graph.Drifts, graph.Fitted, graph.Others
	spanning := p.Drifts + p.Fitted
	all := products{gram: dense.New(spanning, spanning), across: dense.New(len(p.others), spanning)}
	first := map[string]int{fitted: p.Drifts}
	count := map[string]int{drifts: p.Drifts, fitted: p.Fitted, others: len(p.others)}
	for i, pair := range p.products().Pairs() {
		into, stride := all.gram, count[pair.Cols]
		if pair.Cols == others {
			all.squares = outputs[i][:len(p.others)]
			continue
		}
		if pair.Rows == others {
			into = all.across
		}
		if pair.Cols == fitted {
			stride = pickCount(stride)
		}
		for row := range count[pair.Rows] {
			copy(into.Row(first[pair.Rows] + row)[first[pair.Cols]:], outputs[i][row*stride:][:count[pair.Cols]])
		}
	}
	if err := p.fillFromSpan(all, p.cloud); err != nil {
		return err
	}
	p.notePlaces(slices.Concat(p.fitted(), p.others))
	p.forgetAbsurdRows()
	return nil
}

// forgetAbsurdRows leaves it to a model's Scaling to tell whether a Limit may stand in for a huge value.
func (p *pooled) forgetAbsurdRows() {
	if p.Limit == nil || len(p.others) == 0 {
		return
	}
	scale := floats.Max(p.Scale)
	for _, row := range p.others {
		if x := p.pool.row(row); !(floats.Dot(x, x)*scale*scale < Absurd) {
			delete(p.placeOf, row)
		}
	}
}
