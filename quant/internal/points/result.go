package points

import (
	"math"
	"slices"

	"github.com/condense-go/condense/quant/internal/column"
	"github.com/condense-go/condense/quant/internal/dp"
	"github.com/condense-go/condense/quant/internal/grow"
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
	if next := min(b.Min, b.Level); midpoint >= next {
		midpoint = math.Nextafter(next, math.Inf(-1))
	}
	return max(midpoint, a.Max, a.Level) + 0
}

func (p *Points) measure(ends []int32) {
	r := &p.result
	copy(grow.To(&r.Ends, len(ends)), ends)
	grow.To(&r.Clusters, len(ends))
	r.SSE, r.Skipped = p.Inner, p.Skipped
	start, offsets := 0, p.Offsets
	for i, end := range r.Ends {
		inside := 0
		for inside < len(offsets) && offsets[inside].At < int(end) {
			inside++
		}
		cluster, sse := p.cluster(start, int(end), offsets[:inside])
		r.Clusters[i], r.SSE, start, offsets = cluster, r.SSE+sse, int(end), offsets[inside:]
	}
	r.Objective, r.Cost = dp.Mean, r.SSE
}

// cluster returns the run of points from lo up to hi, and its squared error.
func (p *Points) cluster(lo, hi int, offsets []Offset) (Cluster, float64) {
	x, w := p.X[lo:hi], p.W[lo:hi]
	c := Cluster{Level: x[0], Weight: w[0], Min: x[0], Max: x[len(x)-1]}
	if len(x) == 1 {
		return c, 0
	}
	f := frame{x: x, w: w, offsets: offsets, first: lo, unit: 1, heft: 1, anchor: x[len(x)/2]}
	pinned := lo <= p.pin && p.pin < hi
	var m moments
	if pinned {
		f.anchor = 0
	}
	if p.tame {
		m = f.moments(0)
	}
	// That pass serves unless the mean is far from the anchor. Otherwise measure from
	// the heaviest point, in units of the span and with the weights near the top of
	// float64, so that nothing cancels or vanishes.
	careful := !p.tame || !pinned && m.first/m.weight*m.first > m.second/2
	if careful {
		heaviest := slices.Index(w, slices.Max(w))
		f.unit, f.heft = Power(-Exponent(c.Max-c.Min)), Power(900-Exponent(w[heaviest]))
		if !pinned {
			f.anchor = x[heaviest]
		}
		m = f.moments(0)
	}
	sse, mean := m.second, m.first/m.weight
	if c.Level, c.Weight = 0, m.weight/f.heft; !pinned {
		if sse -= float64(mean * m.first); careful {
			sse = f.moments(mean).second
		}
		if c.Level = f.anchor + float64(mean/f.unit); !column.Finite(c.Level) {
			c.Level = (float64(f.anchor*f.unit) + mean) / f.unit
		}
		c.Level = min(max(c.Level, c.Min), c.Max) + 0
	}
	if w[0] == 0 {
		c.Min = x[1]
	}
	if w[len(w)-1] == 0 {
		c.Max = x[len(x)-2]
	}
	return c, math.Ldexp(sse, p.halvings-2*Exponent(f.unit)-Exponent(f.heft))
}

// frame is a run with the powers of two that scale its positions and weights.
type frame struct {
	x, w               []float64
	offsets            []Offset
	first              int // the index of x[0] among all points
	unit, heft, anchor float64
}

// moments are the sums of w, w·d and w·d² over distances d.
type moments struct{ weight, first, second float64 }

func (m moments) plus(w, d float64) moments {
	moment := float64(w * d)
	return moments{m.weight + w, m.first + moment, m.second + float64(moment*d)}
}

// moments measures from shift beyond the anchor. Adding in batches keeps rounding
// error from growing with the length.
func (f *frame) moments(shift float64) (sum moments) {
	const batch = 1 << 12
	unit, heft, origin, offsets := f.unit, f.heft, float64(f.anchor*f.unit), f.offsets
	for lo := 0; lo < len(f.x); {
		hi := min(lo+batch, len(f.x))
		if len(offsets) > 0 {
			hi = min(hi, offsets[0].At-f.first)
		}
		x, part := f.x[lo:hi], moments{}
		for i, w := range f.w[lo:hi] {
			part = part.plus(float64(w*heft), float64(x[i]*unit)-origin-shift)
		}
		if len(offsets) > 0 && hi == offsets[0].At-f.first {
			part = part.plus(float64(f.w[hi]*heft), float64(f.x[hi]*unit)-origin+float64(offsets[0].By*unit)-shift)
			hi, offsets = hi+1, offsets[1:]
		}
		sum, lo = moments{sum.weight + part.weight, sum.first + part.first, sum.second + part.second}, hi
	}
	return sum
}
