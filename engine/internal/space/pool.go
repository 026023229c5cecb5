package space

import (
	"context"
	"math"

	"github.com/lvqgpu/lvqgpu/engine/internal/source"
	"github.com/lvqgpu/lvqgpu/graph"
	"github.com/lvqgpu/lvqgpu/graph/program"
	"github.com/lvqgpu/lvqgpu/internal/parallel"
)

// pool is one copy of the admitted samples that some spaces need, as the programs of their spans take it.
type pool struct {
	samples source.Samples
	rows    []int
	placeOf map[int]int
	// table has NaN in a row that could not be read, and failures says why.
	table    *program.Table
	failures []error
	set      program.Set
}

// poolKey is equal for spaces with the same admitted samples.
type poolKey struct {
	source    string
	geometry  Geometry
	unrounded bool
	alone     *Space
}

func (s *Space) poolKey() poolKey {
	if s.given.Source == "" {
		return poolKey{alone: s}
	}
	admitting := Geometry{Positive: s.Positive, Normalised: s.Normalised}
	return poolKey{source: s.given.Source, geometry: admitting, unrounded: s.Unrounded}
}

// add makes room for some rows, and gives the bytes that they add.
func (p *pool) add(rows []int) int64 {
	before := len(p.rows)
	for _, row := range rows {
		if _, has := p.placeOf[row]; !has {
			p.placeOf[row] = len(p.rows)
			p.rows = append(p.rows, row)
		}
	}
	return 8 * int64(len(p.rows)-before) * int64(p.samples.Features)
}

// height is that of the table. Pools of nearly the same size get the same, and so share their programs.
func (p *pool) height() int {
	const unit = 16
	return (len(p.rows) + unit - 1) / unit * unit
}

// fill reads the rows.
func (p *pool) fill(ctx context.Context, threads parallel.Threads) error {
	const unit = 16
	p.table = borrow(p.height(), p.samples.Features)
	p.set.Inputs = map[string]*program.Table{graph.Samples: p.table}
	p.failures = make([]error, len(p.rows))
	return threads.Try((len(p.rows)+unit-1)/unit, func(_, block int) error {
		for place := block * unit; place < min((block+1)*unit, len(p.rows)); place++ {
			row := doubles(p.table).Row(place)
			if p.failures[place] = p.samples.Read(row, p.rows[place]); p.failures[place] != nil {
				row[0] = math.NaN()
			}
		}
		return ctx.Err()
	})
}

func (p *pool) row(row int) []float64 { return doubles(p.table).Row(p.placeOf[row]) }

// check gives the failure of the first of some rows that has one.
func (p *pool) check(rows []int) error {
	for _, row := range rows {
		if place, has := p.placeOf[row]; has && p.failures[place] != nil {
			return p.failures[place]
		}
	}
	return nil
}

// picks gives the rows' places as a program takes them.
func (p *pool) picks(rows []int) []float64 {
	places := make([]float64, pickCount(len(rows)))
	for i := range places {
		places[i] = places[0]
		if i < len(rows) {
			places[i] = float64(p.placeOf[rows[i]])
		}
	}
	return places
}

// pickCount pads a number of rows, so that splits of slightly different sizes mostly share a program.
func pickCount(rows int) int {
	const unit = 6
	return (rows + unit - 1) / unit * unit
}
