package sketch

import (
	"fmt"
	"math"
	"math/bits"
	"slices"
	"sort"

	"github.com/condense-go/condense/quant/internal/census"
	"github.com/condense-go/condense/quant/internal/job"
	"github.com/condense-go/condense/quant/internal/points"
)

// Outcome is the best partition of what the passes so far have told apart.
type Outcome struct {
	*points.Result
	// Bound is at least the SSE less the optimal one.
	Bound float64
	Exact bool
}

// EndPass solves what is known and starts the next pass. If the data has changed,
// it starts this pass again.
func (s *State) EndPass() (Outcome, error) {
	switch {
	case s.failed != nil:
		return Outcome{}, s.failed
	case !s.hasData():
		return Outcome{}, job.ErrEmpty
	}
	pieces := s.allPieces()
	if s.pass > 0 && (s.seen != s.expected || !inOrder(pieces)) {
		err := s.changedError()
		*s = s.Fork()
		return Outcome{}, err
	}
	var bound float64
	var err error
	if slices.ContainsFunc(pieces, func(p piece) bool { return p.weight > 0 }) {
		pieces, bound, err = prunePieces(&s.Job, pieces, s.table.weighted)
		if err != nil {
			return Outcome{}, err
		}
	}
	result, err := s.solve(pieces)
	if err != nil {
		return Outcome{}, err
	}
	s.pass++
	s.expected, s.pieces = s.seen, slices.Clone(pieces)
	cells, values := s.openSize()
	s.table.capacity = s.allowed(max(min(wantedCuts*cells, values), int64(s.table.capacity), laterCapacity))
	s.findEdges()
	*s = s.Fork()
	if cells == 0 {
		bound = 0
	}
	return Outcome{result, min(bound, result.SSE), cells == 0}, nil
}

// changedError says how this pass differs from the first.
func (s *State) changedError() error {
	was, is := s.expected.count+s.expected.skipped, s.seen.count+s.seen.skipped
	if was != is {
		return fmt.Errorf("%w: pass %d saw %d values, and the first saw %d", job.ErrChanged, s.pass+1, is, was)
	}
	return fmt.Errorf("%w: pass %d saw other values or weights than the first", job.ErrChanged, s.pass+1)
}

// openSize counts the open cells and their values.
func (s *State) openSize() (cells, values int64) {
	for _, p := range s.pieces {
		if p.open {
			cells += min(p.sides[0].Count, 1) + min(p.sides[1].Count, 1)
			values += p.count()
		}
	}
	return cells, values
}

// firstLevel returns the lowest level at which the open pieces are sure to fit,
// which spares a later pass the climb to it.
func (s *State) firstLevel() int {
	return sort.Search(maxLevel, func(level int) bool {
		cells := uint64(0)
		for i := range s.pieces {
			for _, side := range s.pieces[i].sides {
				if s.pieces[i].open {
					a, b := math.Float64bits(side.Min), math.Float64bits(side.Max)
					shift := bits.Len64(freeBits(a, level))
					cells += min(max(a, b)>>shift-min(a, b)>>shift+1, uint64(side.Count))
				}
			}
		}
		return cells <= uint64(s.table.capacity)
	})
}

// checkRoom returns an error if this pass has too little room to make progress:
// every open cell must be cut into leastCuts, or into its values.
func (s *State) checkRoom() error {
	cells, values := s.openSize()
	needed := min(leastCuts*cells, values)
	if needed <= int64(s.table.capacity) {
		return nil
	}
	if err := s.Job.Afford(needed+int64(len(s.pieces)), cellSize, "cells"); err != nil {
		return err
	}
	return fmt.Errorf("%w: an exact answer needs %d cells, and the sketch has room for %d",
		job.ErrTooLarge, needed, s.table.capacity)
}

// solve returns the best partition that keeps every piece whole.
func (s *State) solve(pieces []piece) (*points.Result, error) {
	all := points.Points{Skipped: int64(s.seen.skipped)}
	for _, p := range pieces {
		if p.weight == 0 {
			continue
		}
		if p.mean.Low != 0 {
			all.Offsets = append(all.Offsets, points.Offset{At: len(all.X), By: p.mean.Low})
		}
		all.X, all.W = append(all.X, p.mean.High), append(all.W, p.weight)
		all.Inner += p.scatter
	}
	r, err := all.Solve(&s.Job)
	if err != nil {
		return nil, err
	}
	// Thresholds must part no piece, not even one without weight.
	for i := range r.Clusters {
		c := &r.Clusters[i]
		c.Min, c.Max = pieces[pieceAt(pieces, c.Min)].lo, pieces[pieceAt(pieces, c.Max)].hi
	}
	for i := range len(r.Clusters) - 1 {
		t := r.Threshold(i)
		p := pieces[pieceAt(pieces, t)]
		if p.lo <= t {
			r.Clusters[i].Max = p.hi
		}
	}
	return r, nil
}

// Census tallies the values of the last whole pass by code.
func (s *State) Census(thresholds []float64) []census.Tally {
	tallies := make([]census.Tally, len(thresholds)+1)
	for _, p := range s.pieces {
		for _, side := range p.sides {
			code, _ := slices.BinarySearch(thresholds, side.Min)
			tallies[code].Add(side)
		}
	}
	return tallies
}
