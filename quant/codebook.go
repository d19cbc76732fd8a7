package quant

import (
	"math"
	"slices"

	"github.com/condense-go/condense/internal/grow"
	"github.com/condense-go/condense/quant/internal/census"
	"github.com/condense-go/condense/quant/internal/points"
)

// Codebook is the result of a fit. A value's code is the index of its level.
type Codebook struct {
	// Levels ascend. Each is the weighted mean of its cluster, unless a constraint
	// or another objective puts it elsewhere.
	Levels []float64
	// Thresholds[i] is the greatest value whose code is i or less: the midpoint of
	// two levels, at least Max[i] and below Min[i+1].
	Thresholds []float64
	// Counts are the numbers of fitted values with each code, those of weight 0 too.
	Counts []int64
	// Min and Max are the least and greatest of those values, or the level itself
	// where there are none.
	Min, Max []float64
	// SSE is the sum of weight·(value − level)², with the levels not yet rounded
	// to float64. It is +Inf if it overflows. It is 0 only if there is no error: one
	// that underflows is [math.SmallestNonzeroFloat64].
	SSE float64
	// Skipped counts the values that [WithSkipNonFinite] left out.
	Skipped int64
	// Objective is what the levels minimise, and Cost how much of it is left. For
	// [Mean], that is the SSE. It overflows and underflows in the same way.
	Objective Objective
	Cost      float64
}

// setLevels takes levels and thresholds from r, mirrored if it is of magnitudes.
func (b *Codebook) setLevels(r *points.Result, mirrored bool) {
	b.SSE, b.Skipped = r.SSE, r.Skipped
	b.Objective, b.Cost = Objective(r.Objective), r.Cost
	size := len(r.Clusters)
	if mirrored {
		size *= 2
	}
	grow.Empty(&b.Levels, size)
	grow.Empty(&b.Thresholds, size)
	if mirrored {
		b.appendNegativeLevels(r)
	}
	for i, c := range r.Clusters {
		b.Levels = append(b.Levels, c.Level)
		if i > 0 {
			b.Thresholds = append(b.Thresholds, r.Threshold(i-1))
		}
	}
}

// appendNegativeLevels appends the mirror image of each level of r above 0, and the threshold after it.
func (b *Codebook) appendNegativeLevels(r *points.Result) {
	for i := len(r.Clusters) - 1; i >= 0 && r.Clusters[i].Level > 0; i-- {
		threshold := 0.0
		if i > 0 {
			threshold = -r.Threshold(i - 1)
			// A value on a threshold belongs below it, and its mirror image above.
			if -threshold == r.Clusters[i-1].Max {
				threshold = math.Nextafter(threshold, math.Inf(-1))
			}
		}
		b.Levels = append(b.Levels, -r.Clusters[i].Level)
		b.Thresholds = append(b.Thresholds, threshold)
	}
}

// countClusters takes counts and bounds from r, whose weights are counts.
func (b *Codebook) countClusters(r *points.Result) {
	b.resizeCounts()
	for i, c := range r.Clusters {
		b.Counts[i] = int64(c.Weight)
		b.Min[i], b.Max[i] = c.Min, c.Max
	}
}

// countPoints is countClusters where each point of r is one value.
func (b *Codebook) countPoints(r *points.Result) {
	b.countClusters(r)
	start := int32(0)
	for i, end := range r.Ends {
		b.Counts[i], start = int64(end-start), end
	}
}

// count takes counts and bounds from a tally for each level.
func (b *Codebook) count(tallies []census.Tally) {
	b.resizeCounts()
	for i, t := range tallies {
		if t.Count == 0 {
			t.Min, t.Max = b.Levels[i], b.Levels[i]
		}
		b.Counts[i] = t.Count
		b.Min[i], b.Max[i] = t.Min+0, t.Max+0 // −0 + 0 is +0
	}
}

func (b *Codebook) resizeCounts() {
	grow.To(&b.Counts, len(b.Levels))
	grow.To(&b.Min, len(b.Levels))
	grow.To(&b.Max, len(b.Levels))
}

// set copies from into the memory of b.
func (b *Codebook) set(from *Codebook) {
	*b = Codebook{
		Levels:     refill(b.Levels, from.Levels),
		Thresholds: refill(b.Thresholds, from.Thresholds),
		Counts:     refill(b.Counts, from.Counts),
		Min:        refill(b.Min, from.Min),
		Max:        refill(b.Max, from.Max),
		SSE:        from.SSE,
		Skipped:    from.Skipped,
		Objective:  from.Objective,
		Cost:       from.Cost,
	}
}

// refill copies src into the memory of dst. An empty src does not give nil, which JSON would write as null.
func refill[T any](dst, src []T) []T {
	if dst == nil {
		return slices.Clone(src)
	}
	return append(dst[:0], src...)
}
