package histogram

import (
	"errors"
	"slices"

	"github.com/condense-go/condense/quant/internal/dp"
	"github.com/condense-go/condense/quant/internal/points"
	"github.com/condense-go/condense/quant/internal/prune"
)

const (
	// Each round cuts the surviving cells into this many. It is tuned: more means fewer
	// rounds, each with more cells.
	refinement = 8
	// Costs stay within float64 while the total weight is within this factor of 1.
	weightRange = 0x1p300
)

// prune bounds ever finer cells, down to single buckets, and leaves the outcome
// in f.spans. It takes a hint of the penalty, and returns that of the last round.
func (f *Front) prune(penalty float64) (float64, error) {
	f.viewWeight = 0
	for b := range f.sums {
		f.viewWeight += f.sums[b][0]
	}
	total := f.viewWeight
	for _, w := range f.points.W {
		total += w
	}
	if total < 1/weightRange || total > weightRange {
		return 0, ErrUnfit
	}
	zero, _ := f.locate(0)
	switch {
	case f.job.Pin && zero < f.view.buckets:
		// Cells of every size have an edge at 0, so the pin is never spread.
		weight := f.sums[zero][0]
		defer func() { f.sums[zero][0] = weight }()
		f.sums[zero][0] = total * points.PinWeight
	case f.job.Pin:
		pin := f.points.PlacePin()
		weight := f.points.W[pin]
		defer func() { f.points.W[pin] = weight }()
		f.points.W[pin] = total * points.PinWeight
	}
	if !f.measureTails() {
		return 0, ErrUnfit
	}
	// Making cells adds up to two roundings for each bucket and point.
	rounding := prune.Rounding{
		Relative: f.rounding + float64(float64(f.view.buckets+f.strayLine.Len())*0x1p-52),
		Shift:    total * f.rounding * f.rounding * f.view.zoom * f.view.zoom,
	}
	f.spans = f.spans[:0]
	for i, s := range f.view.segments {
		f.spans = append(f.spans, span{lo: s.lo, hi: s.hi, segment: i, live: f.job.K > 1 || f.job.Objective != dp.Mean})
	}
	for group := f.group; group > 0 && slices.ContainsFunc(f.spans, isLive); group /= refinement {
		f.makeCells(group)
		bounds, err := f.bound(penalty, rounding)
		if err != nil {
			return 0, err
		}
		f.updateSpans(group, bounds.Live)
		penalty = bounds.Penalty
	}
	return penalty, nil
}

func isLive(s span) bool { return s.live }

// bound makes one round on the cells, for the job's objective.
func (f *Front) bound(hint float64, rounding prune.Rounding) (bounds prune.Bounds, err error) {
	ctx, k := f.job.Ctx, f.job.K
	switch {
	case f.job.Objective == dp.Mean:
		return f.bounder.Bound(ctx, k, hint, rounding)
	case f.job.Objective == dp.Median:
		bounds, err = f.bounder.BoundMedians(ctx, k, rounding.Relative, f.rounding)
	case f.tails[0].Len() > 0 && f.tails[len(f.tails)-1].Len() > 0:
		bounds, err = f.bounder.BoundStochastic(ctx, k, rounding.Relative, f.rounding)
	default: // the sample's extremes are gone, so the input has changed
		err = ErrUnfit
	}
	if errors.Is(err, dp.ErrUndecided) {
		err = ErrUnfit
	}
	return bounds, err
}
