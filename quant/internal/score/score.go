// Package score measures how well a codebook describes sorted points, for
// choosing the number of levels.
package score

import (
	"math"
	"slices"

	"github.com/condense-go/condense/quant/internal/points"
)

// Data is points in units of their span and of their heaviest weight.
type Data struct {
	x, w         []float64
	unit, heft   float64
	total, count float64 // of the weights: scaled, and as given
	scatter      float64
}

// Of returns the data of p, which has points.
func Of(p *points.Points) *Data {
	d := &Data{x: p.X, w: p.W, unit: 1, heft: points.Power(-points.Exponent(slices.Max(p.W)))}
	if len(d.x) > 1 {
		d.unit = points.Power(-points.Exponent(d.x[len(d.x)-1] - d.x[0]))
	}
	all := d.describe(0, len(d.x))
	d.total, d.count, d.scatter = all.weight, all.weight/d.heft, all.scatter
	return d
}

// group is a run of points. Its mean lies shift beyond the anchor.
type group struct {
	lo, hi                         int
	weight, anchor, shift, scatter float64
}

// from returns the scaled distance from origin to point i.
func (d *Data) from(origin float64, i int) float64 {
	return float64(d.x[i]*d.unit) - float64(origin*d.unit)
}

func (d *Data) describe(lo, hi int) group {
	g := group{lo: lo, hi: hi, anchor: d.x[lo+slices.Index(d.w[lo:hi], slices.Max(d.w[lo:hi]))]}
	for i := lo; i < hi; i++ {
		w := float64(d.w[i] * d.heft)
		g.weight, g.shift = g.weight+w, g.shift+float64(w*d.from(g.anchor, i))
	}
	if hi-lo == 1 || g.weight == 0 {
		return g
	}
	g.shift /= g.weight
	for i := lo; i < hi; i++ {
		apart := d.from(g.anchor, i) - g.shift
		g.scatter += float64(d.w[i] * d.heft * apart * apart)
	}
	return g
}

// Explained returns 1 less the squared error about the levels over that about the
// mean. Equal values are explained wholly or not at all.
func (d *Data) Explained(levels, thresholds []float64) float64 {
	code, sse := 0, 0.0
	for i, v := range d.x {
		for code < len(thresholds) && thresholds[code] < v {
			code++
		}
		apart := d.from(levels[code], i)
		sse += float64(d.w[i] * d.heft * apart * apart)
	}
	switch {
	case sse == 0:
		return 1
	case d.scatter == 0:
		return 0
	}
	return 1 - sse/d.scatter
}

// component is a group as a Gaussian.
type component struct {
	group
	logPeak, deviation float64
}

func (d *Data) logDensity(c *component, i int) float64 {
	z := (d.from(c.anchor, i) - c.shift) / c.deviation
	return c.logPeak - z*z/2
}

// A component this far below another in log density adds nothing to it.
const negligible = 40

// BIC returns 2·log likelihood − (3k−1)·ln n for a mixture with one Gaussian for
// each of the k clusters that have points. Weights count as numbers of values.
func (d *Data) BIC(thresholds []float64) float64 {
	mixture, likelihood := d.mixture(thresholds), 0.0
	var near []*component
	var logs []float64
	for _, own := range mixture {
		floor := min(d.logDensity(&own, own.lo), d.logDensity(&own, own.hi-1)) - negligible
		near = near[:0]
		for c := range mixture {
			if other := &mixture[c]; other.lo == own.lo || max(d.logDensity(other, own.lo), d.logDensity(other, own.hi-1)) > floor {
				near = append(near, other)
			}
		}
		for i := own.lo; i < own.hi; i++ {
			logs = logs[:0]
			for _, c := range near {
				logs = append(logs, d.logDensity(c, i))
			}
			likelihood += d.w[i] * logOfSum(logs)
		}
	}
	return 2*likelihood - float64(3*len(mixture)-1)*math.Log(d.count)
}

func logOfSum(logs []float64) float64 {
	top, sum := slices.Max(logs), 0.0
	for _, l := range logs {
		if l > top-negligible {
			sum += math.Exp(l - top)
		}
	}
	return top + math.Log(sum)
}

// mixture gives each cluster its sample variance. One that has none takes the
// distance to the nearest other value as its deviation, or a sixth of that if it
// holds several equal values.
func (d *Data) mixture(thresholds []float64) (mixture []component) {
	for lo, hi := 0, 0; lo < len(d.x); lo = hi {
		code, _ := slices.BinarySearch(thresholds, d.x[lo])
		for hi < len(d.x) && (code == len(thresholds) || d.x[hi] <= thresholds[code]) {
			hi++
		}
		c := component{group: d.describe(lo, hi)}
		several := c.weight > d.heft
		if c.deviation = math.Sqrt(c.scatter / c.weight); several {
			c.deviation = math.Sqrt(c.scatter / (c.weight - d.heft))
		}
		if !(c.deviation > 0) {
			if c.deviation = d.clearance(lo, hi); several {
				c.deviation /= 6
			}
		}
		c.logPeak = math.Log(c.weight/d.total) - math.Log(c.deviation*math.Sqrt(2*math.Pi)) + math.Log(d.unit)
		mixture = append(mixture, c)
	}
	return mixture
}

// clearance returns the distance from a run to the nearest other point, or 1.
func (d *Data) clearance(lo, hi int) float64 {
	if hi-lo == len(d.x) {
		return 1
	}
	nearest := math.Inf(1)
	if lo > 0 {
		nearest = d.from(d.x[lo-1], lo)
	}
	if hi < len(d.x) {
		nearest = min(nearest, d.from(d.x[hi-1], hi))
	}
	return max(nearest, 0x1p-1000)
}
