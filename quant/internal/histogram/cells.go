package histogram

import (
	"slices"

	"github.com/condense-go/condense/internal/grow"
	"github.com/condense-go/condense/quant/internal/dp"
)

// tailRange is how many buckets from 0 a tail may reach, for costs to stay within float64.
const tailRange = 0x1p200

// span is buckets of one segment that are all live, or all proved free of boundaries.
type span struct {
	lo, hi, segment int
	live            bool
	// Its cells in the last round, from start up to stop.
	start, stop int
	// Of a dead span: its weight, and the distances from its mean to its ends.
	weight, before, after float64
}

// tail is the points off the grid before a segment, or after the last, in units of buckets.
// Lead is the gap to them from the segment before, and their last gap leads to the next.
type tail struct {
	lead float64
	dp.Line
}

// measureTails makes f.tails of the points. It reports false if they reach too far.
func (f *Front) measureTails() bool {
	v, p := &f.view, f.points
	x, shifts := p.X, p.Shifts()
	// beyond returns how far point i lies beyond an edge.
	beyond := func(i int, edge float64) float64 {
		if len(shifts) == 0 {
			return float64(x[i]*v.scale) - edge
		}
		return float64(x[i]*v.scale) - edge + float64(shifts[i]*v.scale)
	}
	gap := grow.Zeroed(&f.strayLine.Gap, len(x))
	weight := append(f.strayLine.Weight[:0], p.W...)
	f.strayLine.Weight = weight
	for i := 1; i < len(x); i++ {
		before := float64(x[i-1] * v.scale)
		gap[i-1] = max(beyond(i, before)-beyond(i-1, before), 0)
	}
	start := 0
	for i := range grow.Zeroed(&f.tails, len(v.segments)+1) {
		t, stop := &f.tails[i], len(x)
		if i < len(v.segments) {
			stop, _ = slices.BinarySearch(x, v.segments[i].origin/v.scale)
			if stop > start {
				gap[stop-1] = max(-beyond(stop-1, v.segments[i].origin), 0)
			}
		}
		switch {
		case i > 0 && stop > start:
			t.lead = max(beyond(start, v.segments[i-1].end()), 0)
		case i > 0 && i < len(v.segments):
			t.lead = v.segments[i].origin - v.segments[i-1].end()
		}
		t.Line = dp.Line{Gap: gap[start:stop], Weight: weight[start:stop]}
		start = stop
	}
	return len(x) == 0 || max(-x[0], x[len(x)-1])*v.scale < tailRange
}

// makeCells lays out the tails, each dead span as a point, and the live spans in groups of buckets.
func (f *Front) makeCells(group int) {
	cells, size := &f.bounder.Cells, 2*len(f.spans)+len(f.tails)
	for _, s := range f.spans {
		if s.live {
			size += (s.hi - s.lo) / group
		}
	}
	// For the mean, the tails get a quarter as many cells as the grid, and 8 for each level. Both are
	// tuned: finer cells there tighten the bounds, and slow the round. Otherwise each point is a cell.
	room, maxDistortion := f.strayLine.Len(), -1.0
	if f.job.Objective == dp.Mean {
		pieces := size/4 + 8*f.job.K
		room, maxDistortion = min(room, 2*pieces), dp.PieceDistortion(f.strayLine, pieces)
	}
	cells.Reset(size + room)
	addTail := func(t *tail) {
		if t.lead > 0 {
			cells.Add(t.lead, 0, 0)
		}
		cells.AddGroups(t.Line, maxDistortion, nil)
	}
	for i := range f.spans {
		s := &f.spans[i]
		if s.lo == f.view.segments[s.segment].lo {
			addTail(&f.tails[s.segment])
		}
		s.start = cells.Len()
		if s.live {
			cells.AddBuckets(f.sums[s.lo:s.hi], group)
		} else {
			cells.Add(s.before, 0, s.weight)
			cells.Add(s.after, 0, 0)
		}
		s.stop = cells.Len()
	}
	addTail(&f.tails[len(f.tails)-1])
}

// updateSpans cuts each live span where its cells of so many buckets change between live and dead.
// A span that was dead stays so.
func (f *Front) updateSpans(group int, live []bool) {
	f.earlier = append(f.earlier[:0], f.spans...)
	f.spans = f.spans[:0]
	for _, s := range f.earlier {
		if !s.live {
			f.appendSpan(s)
			continue
		}
		for part := (span{hi: s.lo, segment: s.segment, stop: s.start}); part.stop < s.stop; {
			part.lo, part.start = part.hi, part.stop
			part.live = live[part.start]
			for part.stop < s.stop && live[part.stop] == part.live {
				part.stop++
			}
			part.hi += (part.stop - part.start) * group
			f.appendSpan(part)
		}
	}
	for i := range f.spans {
		s := &f.spans[i]
		if !s.live {
			s.weight, s.before, s.after = f.bounder.Cells.Mean(s.start, s.stop)
		}
	}
}

// appendSpan joins s to the last span if the two are alike.
func (f *Front) appendSpan(s span) {
	if len(f.spans) > 0 {
		last := &f.spans[len(f.spans)-1]
		if last.segment == s.segment && last.live == s.live {
			last.hi, last.stop = s.hi, s.stop
			return
		}
	}
	f.spans = append(f.spans, s)
}
