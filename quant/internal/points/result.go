package points

import (
	"math"

	"github.com/condense-go/condense/quant/internal/column"
	"github.com/condense-go/condense/quant/internal/grow"
)

// Result is a partition of the points.
type Result struct {
	Ends     []int32
	Clusters []Cluster
	SSE      float64
	Skipped  int64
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
	start := 0
	for i, end := range r.Ends {
		cluster, sse := p.cluster(start, int(end))
		r.Clusters[i], r.SSE, start = cluster, r.SSE+sse, int(end)
	}
}

// cluster measures a run from its heaviest point, or the pin, in units of its span
// and with its weights near the top of float64, so that nothing cancels or vanishes.
func (p *Points) cluster(lo, hi int) (Cluster, float64) {
	x, w := p.X[lo:hi], p.W[lo:hi]
	if len(x) == 1 {
		return Cluster{x[0], w[0], x[0], x[0]}, 0
	}
	c, anchor, heaviest := Cluster{Min: x[0], Max: x[len(x)-1]}, 0, 0.0
	for i, weight := range w {
		if weight > heaviest {
			anchor, heaviest = i, weight
		}
	}
	pinned := lo <= p.pin && p.pin < hi
	if pinned {
		anchor = p.pin - lo
	}
	f := frame{x: x, w: w, unit: Power(-Exponent(c.Max - c.Min)), heft: Power(900 - Exponent(heaviest))}
	if f.origin = float64(x[anchor] * f.unit); len(p.Off) > 0 {
		f.off = p.Off[lo:hi]
	}
	weight, moment, sse := f.moments(0)
	if c.Weight = weight / f.heft; !pinned {
		mean := moment / weight
		_, _, sse = f.moments(mean)
		if c.Level = x[anchor] + float64(mean/f.unit); !column.Finite(c.Level) {
			c.Level = (f.origin + mean) / f.unit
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
	x, w, off          []float64
	unit, heft, origin float64
}

// moments returns the sums of w, w·d and w·d², with d the distance from origin+mean.
// Adding in batches keeps rounding error from growing with the length.
func (f *frame) moments(mean float64) (weight, first, second float64) {
	const batch = 1 << 12
	unit, heft, origin, off := f.unit, f.heft, f.origin, f.off
	for lo := 0; lo < len(f.x); lo += batch {
		var s0, s1, s2 float64
		x := f.x[lo:min(lo+batch, len(f.x))]
		for i, w := range f.w[lo:][:len(x)] {
			d := float64(x[i]*unit) - origin
			if off != nil {
				d += float64(off[lo+i] * unit)
			}
			w, d = float64(w*heft), d-mean
			moment := float64(w * d)
			s0, s1, s2 = s0+w, s1+moment, s2+float64(moment*d)
		}
		weight, first, second = weight+s0, first+s1, second+s2
	}
	return weight, first, second
}
