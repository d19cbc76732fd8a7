package histogram

import (
	"math/bits"
	"slices"

	"github.com/condense-go/condense/internal/grow"
	"github.com/condense-go/condense/quant/internal/column"
)

// These are tuned. They steer the time taken, and never decide whether a fit is optimal.
const (
	// MinLength is the length below which sorting is always quicker.
	MinLength = 1 << 13

	// The sample has one value in sampleStride, up to maxSample. A larger one finds the tails
	// better, and takes longer to sort. With under minSample usable values it says too little.
	sampleStride = 32
	maxSample    = 1 << 12
	minSample    = 32

	// Merging equal values as they are gathered pays if over this share of the sample repeats.
	repeatShare = 1.0 / 32
	// Every value is gathered, with no grid, if at most unseenShare of the input is likely to be
	// new to the sample, and that has at most distinctPerLevel values for each level.
	unseenShare      = 1.0 / 16
	distinctPerLevel = 4
)

// makePlan chooses between a grid, gathering everything with equal values merged,
// and giving up.
func (f *Front) makePlan() error {
	if err := f.drawSample(); err != nil {
		return err
	}
	s := f.sample
	if len(s) < minSample {
		return ErrUnfit
	}
	f.plan = plan{ordered: slices.IsSorted(s)}
	f.axis.Buckets, f.view.zoom = 0, 1
	slices.Reverse(s)
	f.ordered = f.ordered || slices.IsSorted(s)
	for i, v := range s {
		s[i] = column.Position(f.job, v)
	}
	f.points.Reset()
	f.points.X = append(f.points.X, s...)
	if err := f.points.Order(f.job); err != nil {
		return err
	}
	distinct, seenOnce := f.points.X, 0
	for _, count := range f.points.W {
		if count == 1 {
			seenOnce++
		}
	}
	f.repeats = float64(len(s)-len(distinct)) > repeatShare*float64(len(s))
	// The share seen once is the Good–Turing estimate of the share of values not yet seen.
	f.unseen = float64(seenOnce) / float64(len(s))
	fewDistinct := f.unseen <= unseenShare && len(distinct) <= distinctPerLevel*f.job.K
	if !fewDistinct && f.chooseGrid(distinct, len(s)) {
		return nil
	}
	if !f.repeats {
		return ErrUnfit
	}
	return nil // with a grid of no buckets
}

// drawSample is stratified sampling: it takes one value from each equal part of the input.
// The places follow a quadratic Weyl sequence, which is the same in every run, and does not
// fall into step with periodic input.
func (f *Front) drawSample() error {
	c, reader := f.column, &grow.Keeping(&f.workers, 1)[0].reader
	size := min(maxSample, c.Len()/sampleStride)
	step := uint64(c.Len() / size)
	grow.Empty(&f.sample, size)
	for part := range uint64(size) {
		jitter, _ := bits.Mul64(part*part*goldenRatio, step)
		v, w, err := reader.At(c, int(part*step+jitter))
		if err != nil {
			return err
		}
		if column.Finite(v) && w > 0 {
			f.sample = append(f.sample, v)
		}
	}
	return nil
}
