package space

import (
	"context"

	"gonum.org/v1/gonum/floats"

	"github.com/lvqgpu/lvqgpu/graph/program"
	"github.com/lvqgpu/lvqgpu/internal/dense"
	"github.com/lvqgpu/lvqgpu/internal/parallel"
)

// Request asks for a space that is fitted to some rows, and has those and any others in its table.
type Request struct {
	Rows
	Recipe
}

// Builder makes spaces, many at a time. No space depends on the others.
type Builder struct {
	// Device runs the programs, and Threads do all else.
	Device  program.Backend
	Threads parallel.Threads
	// PoolBytes is about the most that copies of the samples should take together, beyond one for each thread.
	PoolBytes int64
}

// Build gives a space for each request.
func (b Builder) Build(ctx context.Context, requests ...Request) ([]*Space, error) {
	var all, inSpan, onHost []*Space
	for _, r := range requests {
		s := r.empty()
		all = append(all, s)
		switch features := s.samples.Features; {
		case s.InSpan(s.Fitted, features):
			inSpan = append(inSpan, s)
		case s.Defers(s.Fitted, features):
			s.threads = b.Threads
			if err := s.fillWithoutWhitening(ctx, b.Device); err != nil {
				return nil, err
			}
		default:
			onHost = append(onHost, s)
		}
	}
	if err := b.fillFromSpans(ctx, inSpan); err != nil {
		return nil, err
	}
	err := b.Threads.Try(len(onHost), func(_, i int) error {
		s := onHost[i]
		s.threads = b.Threads.Among(len(onHost))
		if s.Positive {
			return s.fillWithSpectra(ctx, s.given.List)
		}
		return s.fillFromFeatures(ctx, s.given.List)
	})
	if err != nil {
		return nil, err
	}
	return all, b.Threads.Try(len(all), func(_, i int) error {
		all[i].scaleDrifts()
		all[i].tameOtherRows()
		return nil
	})
}

func (r Request) empty() *Space {
	features := r.Samples.Features
	s := &Space{
		Recipe: r.Recipe, Coordinates: features, Fitted: r.Fitted, Drifts: r.Drifts.Rows,
		Rank: r.MostRank(r.Fitted+r.Drifts.Rows, features),
		Gain: 1, given: r.Rows, samples: r.Admit(r.Samples), rest: 1,
	}
	if s.Normalised && !s.Positive && !s.Unrounded {
		s.samples = s.samples.Then(round)
	}
	return s
}

// scaleDrifts completes the DriftRows.
func (s *Space) scaleDrifts() {
	if s.Drifts == 0 || s.Whiten {
		return
	}
	if !s.Reduced() {
		s.DriftRows = s.drifts
	}
	s.DriftRows = dense.Clone(s.DriftRows)
	floats.Scale(s.Gain, s.DriftRows.Data)
}
