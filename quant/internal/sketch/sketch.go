// Package sketch is the front end for data that comes in chunks. Each pass sums
// the values in a bounded number of cells; pruning proves most of them free of
// boundaries, and the next pass looks, with finer cells, only at those that are still open.
package sketch

import (
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/condense-go/condense/kernels"
	"github.com/condense-go/condense/quant/internal/column"
	"github.com/condense-go/condense/quant/internal/job"
)

const (
	// cellSize is the memory that a cell takes up to the end of a pass, in bytes.
	cellSize = 640

	// Capacities, in cells. A larger one may save a pass, and makes each slower.
	leastCapacity = 1 << 12 // one for each sign and exponent
	firstCapacity = 16_000  // tuned: every value passes through it, so it stays in cache
	laterCapacity = 1 << 17 // tuned: few values reach it
	mostCapacity  = 1 << 29 // a place in the table fits an int32
	// Up to about k² cells stay open, so the first pass has cellsPerK2·k², up to mostFirstCapacity.
	cellsPerK2        = 32
	mostFirstCapacity = 1 << 20
	// A later pass wants to cut each open cell into wantedCuts, and must have room for leastCuts.
	wantedCuts = 16
	leastCuts  = 4

	// MaxWeight keeps the sum of any number of weights finite.
	MaxWeight = 1e280

	// batch values are read at a time, into buffers on the stack.
	batch = 1 << 10
)

// State is a sketch.
type State struct {
	Job job.Job

	// What earlier passes found: the data's fingerprint, and the axis in pieces.
	pass     int
	expected fingerprint
	pieces   []piece
	edges    []float64 // an odd number lie below a value of an open piece

	// This pass.
	seen  fingerprint
	table table
	// failed is set once the pass cannot be finished.
	failed error
}

// fingerprint identifies a set of weighted values, whatever their order.
type fingerprint struct{ count, skipped, hash uint64 }

func (p fingerprint) plus(q fingerprint) fingerprint {
	return fingerprint{p.count + q.count, p.skipped + q.skipped, p.hash + q.hash}
}

// mix is SplitMix64's finaliser. It is one-to-one, so any single change shows.
func mix(v uint64) uint64 {
	v += 0x9e3779b97f4a7c15
	v = (v ^ v>>30) * 0xbf58476d1ce4e5b9
	v = (v ^ v>>27) * 0x94d049bb133111eb
	return v ^ v>>31
}

// New returns an empty sketch.
func New(j job.Job) (State, error) {
	s := State{Job: j}
	k := int64(j.K)
	s.table.capacity = s.allowed(min(max(firstCapacity, cellsPerK2*k*k), mostFirstCapacity))
	return s, j.Afford(leastCapacity, cellSize, "cells")
}

// allowed returns as many of the wanted cells as the memory limit leaves room for.
func (s *State) allowed(wanted int64) int {
	if s.Job.Limit > 0 {
		wanted = min(wanted, s.Job.Limit/cellSize-int64(len(s.pieces)))
	}
	return int(min(max(wanted, leastCapacity), mostCapacity))
}

// Fork returns a sketch at the start of the same pass.
func (s *State) Fork() State {
	fork := State{Job: s.Job, pass: s.pass, expected: s.expected, pieces: s.pieces, edges: s.edges,
		table: table{capacity: s.table.capacity, weighted: s.table.weighted, level: s.firstLevel()}}
	fork.failed = fork.checkRoom()
	return fork
}

func (s *State) hasData() bool { return s.pass > 0 || s.seen != fingerprint{} }

var errMixed = errors.New("a sketch takes weights with every chunk or with none")

// Add takes in a chunk. Bad input leaves s as it was.
func (s *State) Add(j *job.Job, c *column.Column) error {
	switch {
	case s.failed != nil:
		return s.failed
	case c.Len() == 0:
		return j.Ctx.Err()
	case s.hasData() && c.Weighted != s.table.weighted:
		return errMixed
	}
	chunk, err := check(j, c)
	if err != nil {
		return err
	}
	s.seen, s.table.weighted = s.seen.plus(chunk), c.Weighted
	var buf [batch]float64
	var open [batch]uint16
	var kept [batch]uint64 // the bits of the values to add
	var at [batch]int      // and their places in the batch
	for lo := 0; lo < c.Len(); lo += batch {
		if err := j.Ctx.Err(); err != nil {
			s.failed = fmt.Errorf("the sketch holds part of a chunk: %w", err)
			return err
		}
		values := c.Values(buf[:min(batch, c.Len()-lo)], lo)
		s.markOpen(open[:len(values)], values)
		// Every value is written, and only an open one is kept, which spares a branch on that.
		count := 0
		for i, v := range values {
			kept[count], at[count] = math.Float64bits(v+0), i
			if column.Finite(v) {
				count += int(open[i] & 1)
			}
		}
		for from := 0; from < count; from += prefetchBatch {
			part := kept[from:min(from+prefetchBatch, count)]
			s.table.prefetch(part)
			for i, value := range part {
				s.table.add(value, c.Weight(lo+at[from+i])+0)
			}
		}
	}
	return nil
}

// check returns the fingerprint of a chunk, or what is wrong with it.
func check(j *job.Job, c *column.Column) (fingerprint, error) {
	var buf, weightBuf [batch]float64
	var skipped, hash uint64
	for lo := 0; lo < c.Len(); lo += batch {
		if err := j.Ctx.Err(); err != nil {
			return fingerprint{}, err
		}
		size := min(batch, c.Len()-lo)
		weights := c.Wide(weightBuf[:size], lo)
		for i, v := range c.Values(buf[:size], lo) {
			w, salt := 1.0, uint64(0)
			if weights != nil {
				w, salt = weights[i], mix(math.Float64bits(weights[i]+0))
			}
			if column.Finite(v) && w >= 0 && w <= MaxWeight {
				hash += mix(math.Float64bits(v+0) ^ salt)
				continue
			}
			if err := column.Check(j, lo+i, v, w); err != nil {
				return fingerprint{}, err
			}
			if w > MaxWeight {
				tooHeavy := fmt.Errorf("%w: a sketch takes weights up to %g", job.ErrTooLarge, MaxWeight)
				return fingerprint{}, job.BadInput{Index: lo + i, Err: tooHeavy}
			}
			skipped++
		}
	}
	return fingerprint{uint64(c.Len()) - skipped, skipped, hash}, nil
}

// markOpen sets the low bit for the values that this pass must look at.
func (s *State) markOpen(open []uint16, values []float64) {
	if s.pass == 0 {
		for i := range open {
			open[i] = 1
		}
		return
	}
	if len(s.edges) <= math.MaxUint16 {
		kernels.Assign(open, values, s.edges)
		return
	}
	for i, v := range values {
		below, _ := slices.BinarySearch(s.edges, v)
		open[i] = uint16(below & 1)
	}
}

// findEdges puts an edge just below and at the top of each run of open pieces, on both sides
// of 0 for magnitudes.
func (s *State) findEdges() {
	var ranges [][2]float64
	for i, p := range s.pieces {
		if p.open && i > 0 && s.pieces[i-1].open {
			ranges[len(ranges)-1][1] = p.hi
		} else if p.open {
			ranges = append(ranges, [2]float64{p.lo, p.hi})
		}
	}
	s.edges = nil
	for i := len(ranges) - 1; s.Job.Abs && i >= 0; i-- {
		s.edges = append(s.edges, math.Nextafter(-ranges[i][1], math.Inf(-1)), -ranges[i][0])
	}
	for _, r := range ranges {
		s.edges = append(s.edges, math.Nextafter(r[0], math.Inf(-1)), r[1])
	}
}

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
	case s.table.capacity != other.table.capacity:
		return errors.New("sketches with different memory limits do not merge")
	case !other.hasData():
		return nil
	case s.hasData() && s.table.weighted != other.table.weighted:
		return errMixed
	}
	s.seen, s.table.weighted = s.seen.plus(other.seen), other.table.weighted
	s.table.merge(other.table.level, slices.Clone(other.table.cells))
	return nil
}
