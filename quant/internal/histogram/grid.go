package histogram

import (
	"math"

	"github.com/condense-go/condense/kernels"
	"github.com/condense-go/condense/quant/internal/points"
)

// These are tuned. They steer the time taken, and never decide whether a fit is optimal.
const (
	// The bulk is the narrowest range that leaves out one in bulkLeavesOut of the sample.
	bulkLeavesOut = 8
	// One value in a tail costs as much as this many buckets.
	tailCost = 6
	// A grid of magnitudes starts at 0 if that widens it by less than this share.
	reachToZero = 1.0 / 8
	// A sample seldom holds the extremes, and buckets out there cost little, so the grid grows
	// by this share at each end.
	marginShare = 1.0 / 16

	// About survival·k² cells survive pruning, whatever their size.
	survival = 1.4
	// With under minBucketsPerK2·k² buckets, too little is pruned to beat sorting.
	minBucketsPerK2 = 0.4
	// Past cachedBuckets, buckets miss the cache and cost more, up to uncachedCost times as much.
	cachedBuckets = 1 << 14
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
	// maxPosition is the largest origin that a kernels.Grid takes.
	maxPosition = 0x1p52
)

// trims are the shares of the sample that a tail may hold.
var trims = [...]float64{0, 1.0 / 1024, 1.0 / 256, 1.0 / 32, 1.0 / 8}

// chooseGrid sets f.grid and f.group from the sample's distinct values, or reports false if no
// grid pays.
func (f *Front) chooseGrid(distinct []float64, sampled int) bool {
	n, k := float64(f.column.Len()), float64(f.job.K)
	lo, hi, stretch := chooseRange(distinct, sampled, n, k)
	if f.job.Abs && lo < (hi-lo)*reachToZero {
		lo = 0
	}
	buckets := bucketCount(n, k, stretch)
	pays := hi > lo && buckets > minBucketsPerK2*k*k
	if !pays {
		return false
	}
	f.group = 1
	for float64(f.group*refinement) < buckets/(firstCellsPerLevel*k*min(stretch, maxFirstStretch)) {
		f.group *= refinement
	}
	return f.placeGrid(lo, hi, buckets)
}

// chooseRange returns the range to cover, and how many times as wide as the bulk it is. Values
// beyond it are the tails, and are kept exact. It weighs their cost against that of the further
// buckets that a wider grid needs, for n values and k levels.
func chooseRange(distinct []float64, sampled int, n, k float64) (lo, hi, stretch float64) {
	last := len(distinct) - 1
	bulk := math.Inf(1)
	for i, holding := 0, last-last/bulkLeavesOut; i+holding <= last; i++ {
		bulk = min(bulk, distinct[i+holding]-distinct[i])
	}
	least := math.Inf(1)
	for _, trimLow := range trims {
		for _, trimHigh := range trims {
			below, above := int(trimLow*float64(last)), int(trimHigh*float64(last))
			wider := max((distinct[last-above]-distinct[below])/bulk, 1)
			inTails := float64(n*float64(below+above)) / float64(sampled)
			cost := inTails + float64(k*math.Sqrt(n*wider)/tailCost)
			if cost < least {
				least, stretch = cost, wider
				lo, hi = distinct[below], distinct[last-above]
			}
		}
	}
	return lo, hi, stretch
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

// placeGrid covers lo to hi with about so many buckets, in whole cells of f.group. It reports
// false if the kernels cannot take such a grid.
func (f *Front) placeGrid(lo, hi, buckets float64) bool {
	// The scale is a power of two. With √2, rounding down gives the nearest.
	octave := points.Exponent(min(buckets*math.Sqrt2, usableBuckets) / (hi - lo))
	if buckets < kernels.MaxBuckets/2 { // there is room for margins
		margin := float64((hi - lo) * marginShare)
		lo, hi = lo-margin, hi+margin
		if f.job.Abs {
			lo = max(lo, 0)
		}
	}
	scale, group := points.Power(octave), float64(f.group)
	origin := float64(math.Floor(lo*scale/group) * group)
	end := float64((math.Floor(hi*scale/group) + 1) * group)
	if max(octave, -octave) > maxScaleOctave || max(-origin, end) > maxPosition || end-origin > kernels.MaxBuckets {
		return false
	}
	f.grid = kernels.Grid{Scale: scale, Origin: origin, Buckets: int(end - origin), Abs: f.job.Abs}
	return true
}
