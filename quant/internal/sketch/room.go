package sketch

import (
	"fmt"
	"math"
	"math/bits"
	"sort"

	"github.com/condense-go/condense/quant/internal/job"
)

// A larger room may save a pass. It makes each slower, and its message longer.
const (
	// cellSize is the memory that a cell takes up to the end of a pass, in bytes.
	cellSize = 640

	leastCapacity = 1 << 12 // one for each sign and exponent
	mostCapacity  = 1 << 29 // a place in the table fits an int32
	// A cell of one value is a quarter as long in a message, so there may be that many times more.
	distinctPerCell = 4

	// The first pass is exact for smallData distinct values, and has up to mostFirstCapacity cells.
	smallData         = 16_000
	mostFirstCapacity = 1 << 20

	// A later pass may have laterCapacity cells, or wantedCuts for each open one. It must have
	// room for leastCuts.
	laterCapacity = 1 << 17
	wantedCuts    = 16
	leastCuts     = 4
)

// room is how many cells a pass may have.
type room struct {
	// distinct holds at level 0, where a cell has one value, and capacity at all others.
	capacity, distinct int
}

func (r room) at(level int) int {
	if level == 0 {
		return r.distinct
	}
	return r.capacity
}

// plan is what a pass starts from.
type plan struct {
	room
	level int
	// needed is the least room in which the pass makes progress.
	needed int64
	// penalty is where the search at the end of the pass starts, or 0. It changes only the time taken.
	penalty float64
}

// firstPlan has a few times the cells that will stay open, of which there are up to about k².
func firstPlan(j *job.Job) plan {
	k := int64(j.K)
	capacity := min(max(leastCapacity, 512*(k-8), 2*k*k), mostFirstCapacity)
	distinct := min(max(smallData, 32*k*k), distinctPerCell*capacity, mostFirstCapacity)
	return plan{room: room{allowed(j, capacity, 0), allowed(j, distinct, 0)}}
}

// laterPlan plans the pass that cuts the open pieces finer. The work of that pass grows with its
// cells, and that of the next with the values in each, so it aims between the two. Once cells can
// prove no more, it takes the values one by one.
func laterPlan(j *job.Job, pieces []piece, atFloor bool) plan {
	cells, values := openSize(pieces)
	most := max(wantedCuts*cells, laterCapacity)
	balanced := int64(math.Sqrt(float64(cells) * float64(values)))
	capacity := min(max(balanced, leastCuts*cells), most)
	distinct := capacity
	if values <= distinctPerCell*most || atFloor {
		distinct = max(values, capacity)
	}
	return planIn(room{allowed(j, capacity, len(pieces)), allowed(j, distinct, len(pieces))}, pieces)
}

// planIn starts at the lowest level at which the open pieces are sure to fit, which spares the
// pass the climb to it.
func planIn(r room, pieces []piece) plan {
	cells, values := openSize(pieces)
	p := plan{room: r, needed: min(leastCuts*cells, values)}
	if values > int64(r.distinct) {
		p.level = sort.Search(maxLevel, func(level int) bool {
			return mostCells(pieces, level) <= uint64(r.at(level))
		})
	}
	return p
}

// allowed returns as many of the wanted cells as the memory limit leaves room for beside the pieces.
func allowed(j *job.Job, wanted int64, pieces int) int {
	if j.Limit > 0 {
		wanted = min(wanted, j.Limit/cellSize-int64(pieces))
	}
	return int(min(max(wanted, leastCapacity), mostCapacity))
}

// openSize counts the open cells and their values.
func openSize(pieces []piece) (cells, values int64) {
	for i := range pieces {
		p := &pieces[i]
		if p.open {
			cells += min(p.sides[0].Count, 1) + min(p.sides[1].Count, 1)
			values += p.count()
		}
	}
	return cells, values
}

// mostCells bounds the cells that the values of the open pieces fill at a level.
func mostCells(pieces []piece, level int) (cells uint64) {
	for i := range pieces {
		if !pieces[i].open {
			continue
		}
		for _, side := range pieces[i].sides {
			a, b := math.Float64bits(side.Min), math.Float64bits(side.Max)
			shift := bits.Len64(freeBits(a, level))
			cells += min(max(a, b)>>shift-min(a, b)>>shift+1, uint64(side.Count))
		}
	}
	return cells
}

// checkRoom returns an error if this pass has too little room to make progress:
// every open cell must be cut into leastCuts, or into its values.
func (s *State) checkRoom() error {
	if s.plan.needed <= int64(s.plan.at(s.plan.level)) {
		return nil
	}
	if err := s.Job.Afford(s.plan.needed+int64(len(s.pieces)), cellSize, "cells"); err != nil {
		return err
	}
	return fmt.Errorf("%w: an exact answer needs %d cells, and the sketch has room for %d",
		job.ErrMemoryLimit, s.plan.needed, s.plan.capacity)
}
