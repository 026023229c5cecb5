package space

import (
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
	// rough takes the Gram matrix in float32. If that can't tell all rows apart, it is taken again in float64.
	rough, again bool
	// twins are further spaces with the same products. They differ in their whitening, or in what they keep.
	twins []*Space
}

// sharesProducts reports whether q's programs would give what p's do.
func (p *pooled) sharesProducts(q *pooled) bool {
	standardising := func(s *Space) Recipe { return Recipe{Geometry: s.Geometry, ZScore: s.ZScore, Curves: s.Curves} }
	return p.pool == q.pool && p.rough == q.rough && standardising(p.Space) == standardising(q.Space) &&
		slices.Equal(p.fitted(), q.fitted()) && slices.Equal(p.others, q.others) &&
		slices.Equal(dense.Values(p.given.Drifts), dense.Values(q.given.Drifts))
}

func (p *pooled) spaces() []*Space { return append([]*Space{p.Space}, p.twins...) }

// wave is some spaces whose pools are in memory together.
type wave struct {
	members []*pooled
	pools   []*pool
	bytes   int64
	byKey   map[poolKey]*pool
	// byRows has the members by a hash of their fitted rows.
	byRows map[int][]*pooled
}

func (w *wave) add(s *Space) {
	key := s.poolKey()
	if w.byKey[key] == nil {
		w.byKey[key] = &pool{samples: s.samples, placeOf: map[int]int{}, set: program.Set{Samples: s.samples.Features}}
		w.pools = append(w.pools, w.byKey[key])
	}
	p := &pooled{Space: s, pool: w.byKey[key]}
	p.rough = s.ZScore && s.whitensInFloat32(s.Fitted, s.Fitted)
	if s.Reduce {
		p.others = slices.Concat(s.given.List[s.Fitted:], s.given.Scored)
	}
	hash := 0
	for _, row := range p.fitted() {
		hash = 31*hash + row
	}
	if i := slices.IndexFunc(w.byRows[hash], p.sharesProducts); i >= 0 {
		first := w.byRows[hash][i]
		first.twins = append(first.twins, s)
		return
	}
	w.bytes += p.pool.add(p.fitted()) + p.pool.add(p.others)
	w.members, w.byRows[hash] = append(w.members, p), append(w.byRows[hash], p)
}

func (w *wave) hasRowsOf(s *Space) bool {
	p := w.byKey[s.poolKey()]
	lacks := func(row int) bool { _, has := p.placeOf[row]; return !has }
	return p != nil && !slices.ContainsFunc(s.given.List[:s.Fitted], lacks)
}

// fillFromSpans takes the spaces in waves.
func (b Builder) fillFromSpans(ctx context.Context, spaces []*Space) error {
	for len(spaces) > 0 {
		w := wave{byKey: map[poolKey]*pool{}, byRows: map[int][]*pooled{}}
		for ; len(spaces) > 0; spaces = spaces[1:] {
			full := w.bytes > b.PoolBytes && len(w.members)%b.Threads.Count() == 0
			if full && !w.hasRowsOf(spaces[0]) {
				break
			}
			w.add(spaces[0])
		}
		if err := b.fillWave(ctx, w.members, w.pools); err != nil {
			return err
		}
	}
	return nil
}

func (b Builder) fillWave(ctx context.Context, members []*pooled, pools []*pool) error {
	moments := jobsFor(members, (*pooled).moments, (*pooled).takeMoments)
	products := jobsFor(members, (*pooled).products, (*pooled).takeProducts)
	program.Foresee(ctx, b.Device, slices.Concat(moments, products)...)
	err := b.Threads.Try(len(pools), func(_, i int) error { return pools[i].fill(ctx, b.Threads.Among(len(pools))) })
	if err != nil {
		return err
	}
	for _, p := range members {
		for _, s := range p.spaces() {
			s.threads = b.Threads.Among(len(members))
			if err := p.pool.check(s.given.List); err != nil {
				return err
			}
		}
	}
	if err := b.Device.Run(ctx, moments...); err != nil {
		return err
	}
	if err := b.Device.Run(ctx, products...); err != nil {
		return err
	}
	again := slices.DeleteFunc(slices.Clone(members), func(p *pooled) bool { return !p.again })
	if err := b.Device.Run(ctx, jobsFor(again, (*pooled).products, (*pooled).takeProducts)...); err != nil {
		return err
	}
	for _, p := range pools {
		giveBack(p.table)
	}
	return nil
}

// jobsFor gives a job for each different program that the spaces need.
func jobsFor[P interface {
	comparable
	Program() *program.Program
}](all []*pooled, of func(*pooled) P, take func(*pooled, [][]float64) error) (jobs []*program.Job) {
	var programs []P
	members := map[P][]*pooled{}
	for _, p := range all {
		key := of(p)
		if members[key] == nil {
			programs = append(programs, key)
		}
		members[key] = append(members[key], p)
	}
	for _, key := range programs {
		var sets []*program.Set
		runs := members[key]
		for _, p := range runs {
			sets = append(sets, &p.pool.set)
		}
		jobs = append(jobs, program.Once(key.Program(), true, sets,
			func(run int) map[string][]float64 { return runs[run].inputs() },
			func(run int, outputs [][]float64) error { return take(runs[run], outputs) }))
	}
	return jobs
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
	return graph.Moments{Pool: p.pool.height(), Fitted: pickCount(p.Fitted)}
}

func (p *pooled) takeMoments(tallied [][]float64) error {
	spread, err := spreadAbout(p.pool.row(p.fitted()[0]), p.Fitted, tallied)
	for _, s := range p.spaces() {
		if err == nil {
			p.cloud, err = s.fitSpread(spread, p.Fitted)
		}
	}
	return err
}

func (p *pooled) products() graph.Products {
	return graph.Products{
		Pool: p.pool.height(), Fitted: pickCount(p.Fitted), Others: pickCount(len(p.others)), Drifts: p.Drifts,
		Scaled: p.ZScore, Bounded: p.ZScore && !p.Curves, Rounded: p.ZScore && !p.Unrounded,
		Rough: p.rough && !p.again,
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
	factor, order, ok := p.factorise(all.gram)
	if !ok {
		p.again = true
		return nil
	}
	for _, s := range p.spaces() {
		if err := s.fillFromSpan(all, factor, order, p.cloud); err != nil {
			return err
		}
		s.notePlaces(slices.Concat(p.fitted(), p.others))
		p.forgetAbsurdRows(s)
	}
	return nil
}

// factorise gives a pivoted Cholesky factor of the spanning rows' Gram matrix, with the order of its columns. It
// reports whether the matrix was exact enough for that.
func (p *pooled) factorise(gram dense.Matrix) (factor dense.Matrix, order []int, ok bool) {
	const roughTolerance = 1e-5
	limit, tolerance := min(p.MostRank(p.Fitted+p.Drifts, p.samples.Features), p.cloud.mostRank), rankTolerance
	rough := p.products().Rough
	if rough {
		tolerance = roughTolerance
	}
	factor, order = dense.PermutedCholesky(p.threads, gram, tolerance, limit)
	return factor, order, !rough || factor.Rows == limit
}

// forgetAbsurdRows leaves it to a model's Scaling to tell whether a Limit may stand in for a huge value.
func (p *pooled) forgetAbsurdRows(s *Space) {
	if p.Limit == nil || len(p.others) == 0 {
		return
	}
	scale := floats.Max(p.Scale)
	for _, row := range p.others {
		if x := p.pool.row(row); !(floats.Dot(x, x)*scale*scale < Absurd) {
			delete(s.placeOf, row)
		}
	}
}
