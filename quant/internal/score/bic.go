package score

import (
	"context"
	"math"

	"github.com/condense-go/condense/quant/internal/extended"
	"github.com/condense-go/condense/quant/internal/points"
)

// component is a cluster as a Gaussian.
type component struct {
	// Distances from the anchor are scaled by a power of two that brings the deviation near 1.
	anchor           float64
	scale            points.Scaler
	shift, deviation float64
	logPeak          float64
}

// standardise returns the standard score of v: its distance from the mean, in deviations.
func (c *component) standardise(v float64) float64 {
	return (c.scale.Gap(c.anchor, v) - c.shift) / c.deviation
}

// logDensity takes a standard score.
func (c *component) logDensity(z float64) float64 {
	// The cap keeps a sum finite where a point's weight is below 10⁻³⁰⁰ of its cluster's.
	return c.logPeak - min(z*z, 0x1p1000)/2
}

// BIC returns 2·log likelihood − (3k−1)·ln n for a mixture with one Gaussian for each of
// the k clusters that have points. Weights count as numbers of values. It fails only if ctx ends.
//
// The normalised BIC is the one to compare. It grows with the BIC, but is scaled by the number
// of values and measured in units of their span, so it neither overflows nor depends on their unit.
func (d *Data) BIC(ctx context.Context, thresholds []float64) (bic, normalised float64, err error) {
	mixture := d.mixture(thresholds)
	likelihood, err := d.logLikelihood(ctx, mixture)
	if err != nil {
		return 0, 0, err
	}
	normalised = 2*likelihood - math.Ldexp(float64(3*len(mixture)-1)*d.count.Log(), -d.countOctave())
	inUnits := 2 * d.share.Of(d.all.Weight) * float64(d.unitOctave()) * math.Ln2
	return math.Ldexp(normalised-inUnits, d.countOctave()), normalised, nil
}

// countOctave is the exponent of the unit in which values are counted: that of their number, or 0.
func (d *Data) countOctave() int { return max(d.count.Exponent(), 0) }

// unitOctave is the exponent of the unit in which densities are taken: that of the span.
func (d *Data) unitOctave() int {
	if len(d.x) == 1 {
		return 0
	}
	return points.Exponent(d.x[len(d.x)-1] - d.x[0])
}

// mixture returns a component for each cluster that has points.
func (d *Data) mixture(thresholds []float64) (mixture []component) {
	d.eachCluster(thresholds, func(c cluster) { mixture = append(mixture, d.componentOf(c)) })
	return mixture
}

func (d *Data) componentOf(c cluster) component {
	deviation := d.deviation(c.Spread, c.lo, c.hi)
	octave := deviation.Exponent()
	share := extended.Of(c.Weight).Over(extended.Of(d.all.Weight))
	return component{
		anchor: c.Anchor, scale: points.By(-octave),
		shift:     c.Shift.Scaled(-octave).Float64(),
		deviation: deviation.Scaled(-octave).Float64(),
		logPeak:   share.Over(deviation.Scaled(-d.unitOctave())).Log() - math.Log(2*math.Pi)/2,
	}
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
