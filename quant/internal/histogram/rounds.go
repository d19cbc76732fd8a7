package histogram

import (
	"slices"

	"github.com/condense-go/condense/internal/grow"
	"github.com/condense-go/condense/quant/internal/dp"
	"github.com/condense-go/condense/quant/internal/points"
	"github.com/condense-go/condense/quant/internal/prune"
)

const (
	// Each round cuts the surviving cells into this many. It is tuned: more means fewer
	// rounds, each with more cells.
	refinement = 8
	// Costs stay within float64 while the total weight is within this factor of 1,
	// and the tails within this many buckets.
	weightRange = 0x1p300
	tailRange   = 0x1p200
)

// span is buckets that are all live, or all proved free of boundaries.
type span struct {
	lo, hi int
	live   bool
	// Of a dead span: its weight, and the distances from its mean to its ends.
	weight, before, after float64
}

// tails are the points off the grid, in its units. The last gap of low leads to
// the grid, and lead is the gap from the grid to high.
type tails struct {
	all, low, high dp.Line
	lead           float64
}

// prune bounds ever finer cells, down to single buckets, and leaves the outcome
// in f.spans. It returns the penalty of the last round.
func (f *Front) prune() (penalty float64, err error) {
	total := 0.0
	for b := range f.sums {
		total += f.sums[b][0]
	}
	for _, w := range f.points.W {
		total += w
	}
	if total < 1/weightRange || total > weightRange || !f.measureTails(total) {
		return 0, ErrUnfit
	}
	zero, _ := f.grid.Locate(0)
	if f.job.Pin && zero < f.grid.Buckets {
		// Cells of every size have an edge at 0, so the pin is never spread.
		weight := f.sums[zero][0]
		defer func() { f.sums[zero][0] = weight }()
		f.sums[zero][0] = total * points.PinWeight
	}
	// Making cells adds up to two roundings for each bucket and point.
	rounding := prune.Rounding{
		Relative: f.rounding + float64(float64(f.grid.Buckets+f.tails.all.Len())*0x1p-52),
		Shift:    total * f.rounding * f.rounding,
	}
	f.spans = append(f.spans[:0], span{hi: f.grid.Buckets, live: f.job.K > 1})
	for group := f.group; group > 0 && slices.ContainsFunc(f.spans, isLive); group /= refinement {
		first := f.makeCells(group)
		bounds, err := f.bounder.Bound(f.job.Ctx, f.job.K, penalty, rounding)
		if err != nil {
			return 0, err
		}
		f.updateSpans(first, bounds.Live[first:][:len(f.edges)-1])
		penalty = bounds.Penalty
	}
	return penalty, nil
}

func isLive(s span) bool { return s.live }

// measureTails makes lines of the points below and above the grid, with the pin if that is off
// the grid too. It reports false if they reach too far.
func (f *Front) measureTails(total float64) bool {
	p, g := f.points, f.grid
	t := &f.tails
	zero, _ := g.Locate(0)
	if f.job.Pin && zero == g.Buckets {
		pin := p.PlacePin()
		p.W[pin] = total * points.PinWeight
	}
	x, gap := p.X, grow.Zeroed(&t.all.Gap, len(p.X))
	t.all.Weight = append(t.all.Weight[:0], p.W...)
	for i := 1; i < len(x); i++ {
		gap[i-1] = (x[i] - x[i-1]) * g.Scale
	}
	below, _ := slices.BinarySearch(x, g.Origin/g.Scale)
	if below > 0 {
		gap[below-1] = g.Origin - float64(x[below-1]*g.Scale)
	}
	if below < len(x) {
		t.lead = max(float64(x[below]*g.Scale)-(g.Origin+float64(g.Buckets)), 0)
	}
	t.low = dp.Line{Gap: gap[:below], Weight: t.all.Weight[:below]}
	t.high = dp.Line{Gap: gap[below:], Weight: t.all.Weight[below:]}
	return len(x) == 0 || max(-x[0], x[len(x)-1])*g.Scale < tailRange
}

// makeCells lays out the tails, each dead span as a point, and the live spans in
// groups of buckets. It returns the first cell of the grid, from which f.edges
// holds each cell's first bucket, or its complement if the cell is dead.
func (f *Front) makeCells(group int) (first int) {
	cells, size := &f.bounder.Cells, 2*len(f.spans)
	for _, s := range f.spans {
		if s.live {
			size += (s.hi - s.lo) / group
		}
	}
	// The tails get a quarter as many cells as the grid, and 8 for each level. Both are tuned:
	// finer cells there tighten the bounds, and slow the round.
	pieces := size/4 + 8*f.job.K
	cells.Reset(size + min(f.tails.all.Len(), 2*pieces) + 1)
	grow.Empty(&f.edges, size+1)
	maxDistortion := dp.PieceDistortion(f.tails.all, pieces)
	cells.AddGroups(f.tails.low, maxDistortion, nil)
	first = cells.Len()
	for _, s := range f.spans {
		if !s.live {
			cells.Add(s.before, 0, s.weight)
			cells.Add(s.after, 0, 0)
			f.edges = append(f.edges, ^int32(s.lo), ^int32(s.lo))
			continue
		}
		for lo := s.lo; lo < s.hi; lo += group {
			low, high := spread(f.sums[lo : lo+group])
			cells.Add(float64(group), low, high)
			f.edges = append(f.edges, int32(lo))
		}
	}
	f.edges = append(f.edges, int32(f.grid.Buckets))
	if f.tails.high.Len() > 0 {
		cells.Add(f.tails.lead, 0, 0)
		cells.AddGroups(f.tails.high, maxDistortion, nil)
	}
	return first
}

// spread returns the weight that buckets give to the two ends of their cell.
func spread(sums [][2]float64) (low, high float64) {
	width, at := float64(len(sums)), 0.0
	for b := range sums {
		weight, moment := sums[b][0], sums[b][1]
		low += float64(weight*(width-at)) - moment
		high += float64(weight*at) + moment
		at++
	}
	return low / width, high / width
}

// updateSpans joins the grid's cells, from cell first on, into live and dead spans. A cell that
// was dead stays so.
func (f *Front) updateSpans(first int, live []bool) {
	for c := range live {
		if f.edges[c] < 0 {
			f.edges[c], live[c] = ^f.edges[c], false
		}
	}
	f.spans = f.spans[:0]
	for start, stop := 0, 0; start < len(live); start = stop {
		for stop < len(live) && live[stop] == live[start] {
			stop++
		}
		s := span{lo: int(f.edges[start]), hi: int(f.edges[stop]), live: live[start]}
		if !s.live {
			s.weight, s.before, s.after = f.bounder.Cells.Mean(first+start, first+stop)
		}
		f.spans = append(f.spans, s)
	}
}
