package histogram

import (
	"math"
	"math/bits"
	"slices"

	"github.com/condense-go/condense/internal/grow"
	"github.com/condense-go/condense/kernels"
	"github.com/condense-go/condense/quant/internal/column"
	"github.com/condense-go/condense/quant/internal/points"
)

const (
	// Pays is the length below which sorting is always quicker.
	Pays = 1 << 13

	maxSample = 1 << 12
	// Past this many, buckets miss the cache, and fewer are worth having.
	cachedBuckets = 1 << 14
	// About this many times k² cells survive pruning, whatever their size.
	survival = 1.4
)

// makePlan chooses between a grid, gathering everything with equal values merged,
// and giving up.
func (f *Front) makePlan() error {
	f.drawSample()
	s := f.sample
	if len(s) < 32 {
		return ErrUnfit
	}
	f.plan = plan{ordered: slices.IsSorted(s)}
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
	f.repeats = len(distinct) < len(s)-len(s)/32
	// The share seen once estimates the share that repeats no value seen so far.
	fewDistinct := seenOnce <= len(s)/16
	if fewDistinct && len(distinct) <= 4*f.job.K || !f.chooseGrid(distinct, len(s)) {
		if f.grid.Buckets = 0; !f.repeats {
			return ErrUnfit
		}
	}
	return nil
}

// drawSample takes one value, from an irregular place, of each equal part of the input.
func (f *Front) drawSample() {
	c := f.column
	size := min(maxSample, c.Len()/32)
	step := uint64(c.Len() / size)
	grow.Empty(&f.sample, size)
	for part := range uint64(size) {
		jitter, _ := bits.Mul64(part*part*0x9e3779b97f4a7c15, step)
		if i := int(part*step + jitter); column.Finite(c.Value(i)) && c.Weight(i) > 0 {
			f.sample = append(f.sample, c.Value(i))
		}
	}
}

// chooseGrid covers the sample but for tails, which are kept as exact values. It
// weighs their cost against that of stretching the grid over them.
func (f *Front) chooseGrid(distinct []float64, sampled int) bool {
	n, k, last := float64(f.column.Len()), float64(f.job.K), len(distinct)-1
	bulk := math.Inf(1)
	for i, holding := 0, last-last/8; i+holding <= last; i++ {
		bulk = min(bulk, distinct[i+holding]-distinct[i])
	}
	var lo, hi, waste float64
	least := math.Inf(1)
	for _, trimLow := range trims {
		for _, trimHigh := range trims {
			a, b := int(trimLow*float64(last)), int(trimHigh*float64(last))
			stretch := max((distinct[last-b]-distinct[a])/bulk, 1)
			cost := float64(n*float64(a+b))/float64(sampled) + float64(k*math.Sqrt(n*stretch)/6)
			if cost < least {
				least, lo, hi, waste = cost, distinct[a], distinct[last-b], stretch
			}
		}
	}
	if f.job.Abs && lo < (hi-lo)/8 {
		lo = 0
	}
	// This many balance the work on cells against that on the values that survive.
	buckets := k * math.Sqrt(survival*n*waste)
	if buckets > cachedBuckets {
		buckets = math.Sqrt(buckets * max(cachedBuckets, buckets/8))
	}
	buckets = min(buckets, n/4)
	if pays := hi > lo && buckets > 0.4*k*k; !pays {
		return false
	}
	// Leave room to round the ends out to whole cells.
	octave := points.Exponent(min(buckets*math.Sqrt2, 0.9*kernels.MaxBuckets) / (hi - lo))
	f.group = 1
	for float64(f.group*refinement) < buckets/(6*k*min(waste, 8)) {
		f.group *= refinement
	}
	// A sample seldom holds the extremes, and buckets out there cost little.
	if margin := float64((hi - lo) / 16); buckets < kernels.MaxBuckets/2 {
		if lo, hi = lo-margin, hi+margin; f.job.Abs {
			lo = max(lo, 0)
		}
	}
	scale, group := points.Power(octave), float64(f.group)
	origin, end := float64(math.Floor(lo*scale/group)*group), float64((math.Floor(hi*scale/group)+1)*group)
	if max(octave, -octave) > 300 || max(-origin, end) > 0x1p52 || end-origin > kernels.MaxBuckets {
		return false
	}
	f.grid = kernels.Grid{Scale: scale, Origin: origin, Buckets: int(end - origin), Abs: f.job.Abs}
	return true
}

// trims are the shares of the sample that a tail may hold.
var trims = [...]float64{0, 1.0 / 1024, 1.0 / 256, 1.0 / 32, 1.0 / 8}
