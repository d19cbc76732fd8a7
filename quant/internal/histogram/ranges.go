package histogram

import (
	"math"

	"github.com/condense-go/condense/internal/grow"
	"github.com/condense-go/condense/quant/internal/dp"
	"github.com/condense-go/condense/quant/internal/points"
)

// These are tuned. They steer the time taken, and never decide whether a fit is optimal.
const (
	// The bulk is the narrowest range that leaves out one in bulkLeavesOut of the sample.
	bulkLeavesOut = 8
	// One value in a tail costs as much as this many buckets.
	tailCost = 6

	// A gap parts two groups if it is farGap times the span of the minGroup values on either side.
	farGap   = 8
	minGroup = 16
	// Segments slow both passes, so they must cover minSaving times less than one grid would.
	minSaving = 32

	// Past this stretch, the boundaries may well lie outside the bulk.
	greatStretch = 16
	// The bulk of normal data is this share of the width over which it has the density at its boundaries.
	bulkShare = 0.6
)

// trims are the shares of the sample that a tail may hold.
var trims = [...]float64{0, 1.0 / 1024, 1.0 / 256, 1.0 / 32, 1.0 / 8}

// valueRange is a stretch of the axis for buckets to cover, and the width of its bulk.
type valueRange struct{ lo, hi, bulk float64 }

func covered(ranges []valueRange) (width float64) {
	for _, r := range ranges {
		width += r.hi - r.lo
	}
	return width
}

// chooseRanges sets f.ranges from the sample's distinct values. It returns their stretch: how
// many times as wide they are as the bulk, whose density decides how many values survive.
func (f *Front) chooseRanges(distinct []float64, sampled int) (stretch float64) {
	whole := f.chooseRange(distinct, sampled)
	f.ranges = f.ranges[:0]
	bulk := 0.0
	for start, stop := 0, 0; stop < len(distinct) && len(f.ranges) <= maxSegments; start = stop {
		stop = groupEnd(distinct, start)
		if stop-start == len(distinct) {
			break
		}
		r := f.chooseRange(distinct[start:stop], sampled)
		f.ranges = append(f.ranges, r)
		bulk += r.bulk
	}
	count := len(f.ranges)
	if count > 1 && count <= maxSegments && minSaving*covered(f.ranges) < f.ranges[count-1].hi-f.ranges[0].lo {
		return max(covered(f.ranges)/bulk, 1)
	}
	f.ranges = append(f.ranges[:0], whole)
	bulk = whole.bulk
	if whole.hi-whole.lo > greatStretch*bulk && f.job.Objective == dp.Mean {
		bulk = max(bulk, bulkShare*f.widthAtBoundaries(distinct))
	}
	return max((whole.hi-whole.lo)/bulk, 1)
}

// groupEnd returns where the group that starts at start ends: at a far gap, or with the sample.
func groupEnd(distinct []float64, start int) int {
	for i := start + minGroup; i+minGroup <= len(distinct); i++ {
		near := (distinct[i] - distinct[i-1]) / farGap
		if near > distinct[i-1]-distinct[i-minGroup] && near > distinct[i+minGroup-1]-distinct[i] {
			return i
		}
	}
	return len(distinct)
}

// chooseRange returns the range to cover. Values beyond it are the tails, and are kept exact. It
// weighs their cost against that of the further buckets that a wider grid needs.
func (f *Front) chooseRange(distinct []float64, sampled int) valueRange {
	n, k := float64(f.column.Len()), float64(f.job.K)
	last := len(distinct) - 1
	r := valueRange{bulk: math.Inf(1)}
	for i, holding := 0, last-last/bulkLeavesOut; i+holding <= last; i++ {
		r.bulk = min(r.bulk, distinct[i+holding]-distinct[i])
	}
	least := math.Inf(1)
	for _, trimLow := range trims {
		for _, trimHigh := range trims {
			below, above := int(trimLow*float64(last)), int(trimHigh*float64(last))
			wider := max((distinct[last-above]-distinct[below])/r.bulk, 1)
			inTails := float64(n*float64(below+above)) / float64(sampled)
			cost := inTails + float64(k*math.Sqrt(n*wider)/tailCost)
			if cost < least {
				least = cost
				r.lo, r.hi = distinct[below], distinct[last-above]
			}
		}
	}
	return r
}

// widthAtBoundaries returns the width over which the sample would have the mean density that it has
// at its boundaries, or 0. Clusters are guessed as pieces of like distortion.
func (f *Front) widthAtBoundaries(distinct []float64) float64 {
	last := len(distinct) - 1
	unit := points.Exponent(distinct[last] - distinct[0])
	line := dp.Line{Gap: grow.Zeroed(&f.strayLine.Gap, last+1), Weight: f.points.W}
	for i := range last {
		line.Gap[i] = points.By(-unit).Gap(distinct[i], distinct[i+1])
	}
	cells := &f.bounder.Cells
	cells.Reset(2 * f.job.K)
	cells.AddGroups(line, dp.PieceDistortion(line, f.job.K), nil)
	density := func(c int) float64 { return (cells.Low[c] + cells.High[c]) / cells.Width[c] }
	sum := 0.0
	for c := 1; c < cells.Len(); c++ {
		sum += min(density(c-1), density(c))
	}
	if !(sum > 0) {
		return 0
	}
	return points.By(unit).Of(float64(len(f.sample)) * float64(cells.Len()-1) / sum)
}
