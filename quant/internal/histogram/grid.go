package histogram

import (
	"math"

	"github.com/condense-go/condense/kernels"
	"github.com/condense-go/condense/quant/internal/dp"
	"github.com/condense-go/condense/quant/internal/points"
)

// These are tuned. They steer the time taken, and never decide whether a fit is optimal.
const (
	// A grid of magnitudes starts at 0 if that widens it by less than this share.
	reachToZero = 1.0 / 8
	// A sample seldom holds the extremes, and buckets out there cost little, so the grid grows
	// by this share at each end.
	marginShare = 1.0 / 16

	// About survival·k² cells survive pruning, whatever their size.
	survival = 1.4
	// For medians this many times more do, as levels need cells too, and the bound is looser.
	medianSurvival = 8
	// With under minBucketsPerK2·k² buckets, too little is pruned to beat sorting.
	minBucketsPerK2 = 0.4
	// Past cachedBuckets, buckets miss the cache and cost more, up to uncachedCost times as much.
	cachedBuckets = 1 << 16
	uncachedCost  = 8
	// Pruning buckets of fewer values than this is no quicker than pruning the values.
	minBucketValues = 4

	// The first round has at least firstCellsPerLevel·k cells in the bulk, unless the grid is
	// over maxFirstStretch times as wide as that. Fewer are quicker, and prune less.
	firstCellsPerLevel = 6
	maxFirstStretch    = 8
)

const (
	// usableBuckets leaves room to round the ends out to whole cells.
	usableBuckets = 0.9 * kernels.MaxBuckets
	// maxScaleOctave keeps the square of the scale, by which costs are divided, far within float64.
	maxScaleOctave = 300
	// otherBucketSize is the most bytes that an expected bucket takes, for the objectives other than the mean.
	otherBucketSize = 512
	// maxPosition is the largest origin that a kernels.Grid takes.
	maxPosition = 0x1p52
)

// chooseGrid sets f.axis and f.group from the sample's distinct values, or reports false if no
// grid pays.
func (f *Front) chooseGrid(distinct []float64, sampled int) bool {
	n, k := float64(f.column.Len()), float64(f.job.K)
	stretch := f.chooseRanges(distinct, sampled)
	first := &f.ranges[0]
	if f.job.Abs && first.lo < (first.hi-first.lo)*reachToZero {
		first.lo = 0
	}
	buckets := bucketCount(n, k, stretch)
	if f.job.Objective == dp.Median {
		buckets = bucketCount(n, k, medianSurvival*stretch)
	}
	if f.job.Objective != dp.Mean && f.job.Limit > 0 {
		// The sort may yet be needed, and most of the memory with it.
		buckets = min(buckets, float64(f.job.Limit/otherBucketSize/spareShare))
	}
	pays := first.hi > first.lo && buckets > minBucketsPerK2*k*k
	if !pays {
		return false
	}
	f.group = 1
	cells := firstCellsPerLevel * max(k, float64(len(f.ranges))) * min(stretch, maxFirstStretch)
	for f.job.Objective == dp.Mean && float64(f.group*refinement) < buckets/cells {
		f.group *= refinement
	}
	return f.placeGrid(buckets, distinct[0], distinct[len(distinct)-1])
}

// bucketCount balances the work on b buckets against that on the values that survive, of which
// there are about survival·k²·n·stretch/b. Their sum is least where the two are equal.
func bucketCount(n, k, stretch float64) float64 {
	buckets := k * math.Sqrt(survival*n*stretch)
	if buckets > cachedBuckets {
		buckets = math.Sqrt(buckets * max(cachedBuckets, buckets/uncachedCost))
	}
	return min(buckets, n/minBucketValues)
}

// placeGrid covers f.ranges with about so many buckets, in whole cells of f.group. It reports
// false if the kernels cannot take such a grid. The sample lies from least to greatest.
func (f *Front) placeGrid(buckets, least, greatest float64) bool {
	// The scale is a power of two. With √2, rounding down gives the nearest.
	octave := points.Exponent(min(buckets*math.Sqrt2, usableBuckets) / covered(f.ranges))
	if max(octave, -octave) > maxScaleOctave {
		return false
	}
	scale, group := points.Power(octave), float64(f.group)
	a, count := &f.axis, 0
	a.segments = a.segments[:0]
	for _, r := range f.ranges {
		if buckets < kernels.MaxBuckets/2 { // there is room for margins
			r = r.widened(f.job.Abs)
		}
		origin := float64(math.Floor(r.lo*scale/group) * group)
		end := float64((math.Floor(r.hi*scale/group) + 1) * group)
		if f.job.Objective == dp.Stochastic {
			// The two extremes are levels, so they must be off the grid, where values stay exact.
			origin, end = max(origin, math.Floor(least*scale)+2), min(end, math.Floor(greatest*scale))
		}
		if len(a.segments) > 0 {
			origin = max(origin, a.segments[len(a.segments)-1].end())
		}
		if !(max(-origin, end) <= maxPosition) || end-origin > float64(kernels.MaxBuckets-count) {
			return false
		}
		if end > origin {
			a.segments = append(a.segments, segment{origin, count, count + int(end-origin)})
			count += int(end - origin)
		}
	}
	if count > 0 {
		a.set(scale, f.job.Abs)
	}
	return count > 0
}

// widened returns r with its margins.
func (r valueRange) widened(abs bool) valueRange {
	margin := float64((r.hi - r.lo) * marginShare)
	r.lo, r.hi = r.lo-margin, r.hi+margin
	if abs {
		r.lo = max(r.lo, 0)
	}
	return r
}
