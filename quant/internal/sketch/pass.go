package sketch

import (
	"fmt"
	"math"
	"slices"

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

	pieces []piece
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
	s.table.settle()
	pieces := s.allPieces()
	if s.pass > 0 && (s.seen != s.expected || !inOrder(pieces)) {
		err := s.changedError()
		*s = s.Fork()
		return Outcome{}, err
	}
	return s.advance(pieces)
}

// advance prunes and solves the pieces of a whole pass, and starts the next.
func (s *State) advance(pieces []piece) (Outcome, error) {
	found := pruner{job: &s.Job, weighted: s.table.weighted, gap: math.Inf(1), penalty: s.plan.penalty}
	var err error
	if slices.ContainsFunc(pieces, isOpen) && slices.ContainsFunc(pieces, hasWeight) {
		pieces, err = found.prune(pieces)
		if err != nil {
			return Outcome{}, err
		}
	}
	result, err := s.solve(pieces, found.penalty)
	if err != nil {
		return Outcome{}, err
	}
	exact := !slices.ContainsFunc(pieces, isOpen)
	s.pass++
	s.expected = s.seen
	s.plan = laterPlan(&s.Job, pieces, found.atFloor)
	s.plan.penalty = found.penalty
	s.pieces = pieces
	if exact {
		found.gap = 0
	} else {
		// The next pass replaces the open pieces, and needs only to know where they lie.
		s.pieces, _ = groupOpen(pieces, math.MaxInt)
	}
	s.open = newOpenSet(s.pieces, s.Job.Abs)
	*s = s.Fork()
	return Outcome{result, min(found.gap, result.SSE), exact, pieces}, nil
}

// changedError says how this pass differs from the first.
func (s *State) changedError() error {
	was, is := s.expected.count+s.expected.skipped, s.seen.count+s.seen.skipped
	if was != is {
		return fmt.Errorf("%w: pass %d saw %d values, and the first saw %d", job.ErrChanged, s.pass+1, is, was)
	}
	return fmt.Errorf("%w: pass %d saw other values or weights than the first", job.ErrChanged, s.pass+1)
}

// solve returns the best partition that keeps every piece whole.
func (s *State) solve(pieces []piece, penalty float64) (*points.Result, error) {
	all := points.Points{Hint: penalty, Skipped: int64(s.seen.skipped)}
	all.X, all.W = make([]float64, 0, len(pieces)), make([]float64, 0, len(pieces))
	for i := range pieces {
		p := &pieces[i]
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

// Census tallies the values by code.
func (o *Outcome) Census(thresholds []float64) []census.Tally {
	tallies := make([]census.Tally, len(thresholds)+1)
	var codes [2]int // of the last piece, on each side of 0
	for i := range o.pieces {
		for side, values := range o.pieces[i].sides {
			if values.Count == 0 {
				continue
			}
			code := codes[side]
			for code > 0 && thresholds[code-1] >= values.Min {
				code--
			}
			for code < len(thresholds) && thresholds[code] < values.Min {
				code++
			}
			tallies[code].Add(values)
			codes[side] = code
		}
	}
	return tallies
}
