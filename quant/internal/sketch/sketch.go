// Package sketch is the front end for data that comes in chunks. Each pass sums
// the values in a bounded number of cells; pruning proves most of them free of
// boundaries, and the next pass looks, with finer cells, only at those that are still open.
package sketch

import (
	"errors"
	"fmt"
	"slices"

	"github.com/condense-go/condense/quant/internal/job"
)

// State is a sketch. Its zero value is unmade: it has no k.
type State struct {
	Job job.Job

	// What earlier passes found: the data's fingerprint, and the axis in pieces.
	pass     int
	expected fingerprint
	pieces   []piece
	open     openSet
	plan     plan

	// This pass.
	seen  fingerprint
	table table
	// failed is set once the pass cannot be finished.
	failed error
}

// New returns an empty sketch.
func New(j job.Job) (State, error) {
	s := State{Job: j, plan: firstPlan(&j)}
	return s.Fork(), j.Afford(leastCapacity, cellSize, "cells")
}

// Fork returns a sketch at the start of the same pass.
func (s *State) Fork() State {
	return State{
		Job: s.Job, pass: s.pass, expected: s.expected, pieces: s.pieces, open: s.open, plan: s.plan,
		table:  table{room: s.plan.room, level: s.plan.level, weighted: s.pass > 0 && s.table.weighted},
		failed: s.checkRoom(),
	}
}

func (s *State) hasData() bool { return s.pass > 0 || s.seen != fingerprint{} }

var errMixed = errors.New("a sketch takes weights with every chunk or with none")

// Merge takes in what other has seen in this pass.
func (s *State) Merge(other *State) error {
	a, b := &s.Job, &other.Job
	switch {
	case s.failed != nil || other.failed != nil:
		return errors.Join(s.failed, other.failed)
	case a.K != b.K || a.Abs != b.Abs || a.Pin != b.Pin || a.Skip != b.Skip:
		return errors.New("sketches with different k or options do not merge")
	case s.pass != other.pass:
		return fmt.Errorf("a sketch in pass %d does not merge into one in pass %d", other.pass+1, s.pass+1)
	case s.expected != other.expected || !slices.Equal(s.pieces, other.pieces):
		return errors.New("sketches whose earlier passes differ do not merge: fork them from one")
	case s.plan != other.plan:
		return errors.New("sketches with different memory limits do not merge")
	case !other.hasData():
		return nil
	case s.hasData() && s.table.weighted != other.table.weighted:
		return errMixed
	}
	// Limits may differ where they leave the same room. The lower holds, in any order of merging.
	if a.Limit == 0 || b.Limit > 0 && b.Limit < a.Limit {
		a.Limit = b.Limit
	}
	s.seen, s.table.weighted = s.seen.plus(other.seen), other.table.weighted
	s.table.merge(other.table.settled())
	return nil
}
