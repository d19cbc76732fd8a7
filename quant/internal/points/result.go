package points

import (
	"math"

	"github.com/condense-go/condense/internal/grow"
	"github.com/condense-go/condense/quant/internal/dp"
	"github.com/condense-go/condense/quant/internal/extended"
)

// Result is a partition of the points.
type Result struct {
	Ends     []int32
	Clusters []Cluster
	SSE      float64
	// Cost is what the objective minimised.
	Objective dp.Objective
	Cost      float64
	Skipped   int64
}

// Cluster is one run. A pinned one may be empty, and then lies at 0.
type Cluster struct {
	Level, Weight float64
	// Min and Max are its first and last point that has weight.
	Min, Max float64
}

// Threshold returns what parts cluster i from the next: the midpoint of their
// levels, unless rounding puts that past a value of either.
func (r *Result) Threshold(i int) float64 {
	a, b := &r.Clusters[i], &r.Clusters[i+1]
	midpoint := float64(a.Level/2) + float64(b.Level/2)
	next := min(b.Min, b.Level)
	if midpoint >= next {
		midpoint = math.Nextafter(next, math.Inf(-1))
	}
	return max(midpoint, a.Max, a.Level) + 0
}

// measure fills the result from the points themselves, so no scaling or capping shows in it.
func (p *Points) measure(ends []int32) {
	r := &p.result
	copy(grow.To(&r.Ends, len(ends)), ends)
	grow.To(&r.Clusters, len(ends))
	sse := extended.Of(p.Inner)
	start, offsets := 0, p.Offsets
	for i, end := range r.Ends {
		inside := 0
		for inside < len(offsets) && offsets[inside].At < int(end) {
			inside++
		}
		cluster, scatter := p.cluster(start, int(end), offsets[:inside])
		r.Clusters[i], sse = cluster, sse.Plus(scatter)
		start, offsets = int(end), offsets[inside:]
	}
	r.SSE = max(sse.Cost(), p.Inner) // the sum may lose an inner error that overflowed
	r.Skipped = p.Skipped
	r.Objective, r.Cost = dp.Mean, r.SSE
}

// cluster returns the run of points from lo up to hi, and its squared error.
func (p *Points) cluster(lo, hi int, offsets []Offset) (Cluster, extended.Float) {
	x, w := p.X[lo:hi], p.W[lo:hi]
	c := Cluster{Level: x[0], Weight: w[0], Min: x[0], Max: x[len(x)-1]}
	if len(x) == 1 {
		return c, extended.Float{}
	}
	f := newFrame(x, w)
	f.offsets, f.first = offsets, lo
	f.pinned = lo <= p.pin && p.pin < hi
	spread, measured := Spread{}, false
	if p.wellScaled {
		spread, measured = f.measureQuickly()
	}
	if !measured {
		spread = f.measure()
	}
	c.Weight = spread.Weight
	c.Level = min(max(spread.mean(), c.Min), c.Max) + 0
	// Only the pin can have no weight, and it is then no value.
	if w[0] == 0 {
		c.Min = x[1]
	}
	if w[len(w)-1] == 0 {
		c.Max = x[len(x)-2]
	}
	return c, spread.Scatter.Scaled(p.Halvings)
}
