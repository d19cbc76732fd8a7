package score

import (
	"math"
	"slices"

	"github.com/condense-go/condense/quant/internal/extended"
	"github.com/condense-go/condense/quant/internal/points"
)

// A component this far below another in log density adds nothing to it: e⁻⁴⁰ is below 2⁻⁵³.
const negligible = 40

// component is a cluster as a Gaussian.
type component struct {
	lo, hi int // its points
	// Distances from the anchor are scaled by a power of two that brings the deviation near 1.
	anchor           float64
	scale            points.Scaler
	shift, deviation float64
	logPeak          float64
}

func (c *component) logDensity(v float64) float64 {
	z := (c.scale.Gap(c.anchor, v) - c.shift) / c.deviation
	// The cap keeps a sum finite where a point's weight is below 10⁻³⁰⁰ of its cluster's.
	return c.logPeak - min(z*z, 0x1p1000)/2
}

// BIC returns 2·log likelihood − (3k−1)·ln n for a mixture with one Gaussian for each of
// the k clusters that have points. Weights count as numbers of values.
//
// The normalised BIC is the one to compare. It grows with the BIC, but is scaled by the number
// of values and measured in units of their span, so it neither overflows nor depends on their unit.
func (d *Data) BIC(thresholds []float64) (bic, normalised float64) {
	count := extended.Of(d.all.Weight).Scaled(d.halvings)
	countOctave := max(count.Exponent(), 0)
	share := points.By(d.halvings - countOctave)

	mixture := d.mixture(thresholds)
	likelihood := 0.0
	var near []*component
	var logs []float64
	for _, own := range mixture {
		near = d.appendNear(near[:0], mixture, &own)
		for i := own.lo; i < own.hi; i++ {
			logs = logs[:0]
			for _, c := range near {
				logs = append(logs, c.logDensity(d.x[i]))
			}
			likelihood += share.Of(d.w[i]) * logSumExp(logs)
		}
	}
	normalised = 2*likelihood - math.Ldexp(float64(3*len(mixture)-1)*count.Log(), -countOctave)
	inUnits := 2 * share.Of(d.all.Weight) * float64(d.unitOctave()) * math.Ln2
	return math.Ldexp(normalised-inUnits, countOctave), normalised
}

// unitOctave is the exponent of the unit in which densities are taken: that of the span.
func (d *Data) unitOctave() int {
	if len(d.x) == 1 {
		return 0
	}
	return points.Exponent(d.x[len(d.x)-1] - d.x[0])
}

// appendNear appends the components that add to the density anywhere in own.
func (d *Data) appendNear(near []*component, mixture []component, own *component) []*component {
	first, last := d.x[own.lo], d.x[own.hi-1]
	floor := min(own.logDensity(first), own.logDensity(last)) - negligible
	for i := range mixture {
		other := &mixture[i]
		if other.lo == own.lo || max(other.logDensity(first), other.logDensity(last)) > floor {
			near = append(near, other)
		}
	}
	return near
}

// logSumExp returns ln Σ exp(logs), with the greatest taken out so that nothing overflows.
func logSumExp(logs []float64) float64 {
	top, sum := slices.Max(logs), 0.0
	for _, l := range logs {
		if l-top > -negligible {
			sum += math.Exp(l - top)
		}
	}
	return top + math.Log(sum)
}

// mixture returns a component for each cluster that has points.
func (d *Data) mixture(thresholds []float64) (mixture []component) {
	for lo, hi := 0, 0; lo < len(d.x); lo = hi {
		code, _ := slices.BinarySearch(thresholds, d.x[lo])
		for hi < len(d.x) && (code == len(thresholds) || d.x[hi] <= thresholds[code]) {
			hi++
		}
		spread := points.SpreadOf(d.x[lo:hi], d.w[lo:hi])
		deviation := d.deviation(spread, lo, hi)
		octave := deviation.Exponent()
		share := extended.Of(spread.Weight).Over(extended.Of(d.all.Weight))
		mixture = append(mixture, component{
			lo: lo, hi: hi, anchor: spread.Anchor, scale: points.By(-octave),
			shift:     spread.Shift.Scaled(-octave).Float64(),
			deviation: deviation.Scaled(-octave).Float64(),
			logPeak:   share.Over(deviation.Scaled(-d.unitOctave())).Log() - math.Log(2*math.Pi)/2,
		})
	}
	return mixture
}

// deviation is the root of a cluster's sample variance. As in Ckmeans.1d.dp, one that has none
// takes the distance to the nearest other value, or a sixth of that if it holds several values.
func (d *Data) deviation(spread points.Spread, lo, hi int) extended.Float {
	one := math.Ldexp(1, -d.halvings) // the weight of one value
	several := spread.Weight > one
	switch {
	case hi-lo > 1 && several:
		return spread.Scatter.Over(extended.Of(spread.Weight - one)).Sqrt()
	case hi-lo > 1:
		return spread.Scatter.Over(extended.Of(spread.Weight)).Sqrt()
	case several:
		return d.clearance(lo).Over(extended.Of(6))
	}
	return d.clearance(lo)
}

// clearance returns the distance from a point to the nearest other, or 1.
func (d *Data) clearance(i int) extended.Float {
	x, last := d.x, len(d.x)-1
	switch {
	case last == 0:
		return extended.Of(1)
	case i == last || i > 0 && x[i]-x[i-1] < x[i+1]-x[i]:
		return extended.Distance(x[i-1], x[i])
	}
	return extended.Distance(x[i], x[i+1])
}
