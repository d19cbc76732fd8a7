package points

import (
	"math"

	"github.com/condense-go/condense/internal/grow"
	"github.com/condense-go/condense/kernels"
	"github.com/condense-go/condense/quant/internal/dp"
)

// Ratios of largest to smallest, as powers of two, that keep costs within float64.
const (
	wellScaledOctaves = 200 // of gaps and of weights together
	weightOctaves     = 600 // of weights, once wide gaps are capped
	gapOctaves        = 90  // of gaps, once far weights are clamped
)

const (
	// In units of the k-th widest gap, every optimum cuts a gap this wide.
	gapCap = 0x1p360
	// PinWeight times the heaviest weight holds a level in place, to within 2⁻⁶⁵.
	PinWeight = 0x1p96
)

// Weights are used as they are while the heaviest is within this many octaves of 1.
const unscaledWeightOctaves = 40

// scale returns the points as a line that has the same optimal partitions into k
// runs, and the factor from their costs to the line's. It reports false if
// float64 cannot hold such a line. Points that differ only by a power of two give the
// same line, and so the same one of any tied partitions.
func (p *Points) scale(k int) (l dp.Line, factor float64, ok bool) {
	p.measureGaps()
	narrowest, _ := positiveRange(p.line.Gap[:len(p.X)-1])
	lightest, heaviest := positiveRange(p.W)
	gapUnit, weightUnit := Exponent(p.X[len(p.X)-1]-p.X[0]), Exponent(heaviest)
	gaps, weights := gapUnit-Exponent(narrowest), weightUnit-Exponent(lightest)

	switch {
	case max(gaps, weights) <= wellScaledOctaves && max(weightUnit, -weightUnit) <= unscaledWeightOctaves:
		// The usual case: the span becomes about 1, and nothing is capped.
		p.wellScaled = true
		p.scaleGaps(gapUnit)
		l = dp.Line{Gap: p.line.Gap, Weight: p.W}
		if p.pin >= 0 {
			l.Weight = grow.To(&p.line.Weight, len(p.W))
			copy(l.Weight, p.W)
			l.Weight[p.pin] = heaviest * PinWeight
		}
		return l, math.Ldexp(1, -2*gapUnit), true
	case weights <= weightOctaves:
		// The weights fit, and the gaps do once the widest are capped.
		gapUnit = p.unitGap(k)
		p.scaleWeights(weightUnit)
	case gaps <= gapOctaves:
		// The gaps fit, and the weights do once they are clamped around those that matter.
		weightUnit = p.unitWeight(k) + weightOctaves/2
		p.scaleWeights(weightUnit)
	default:
		return dp.Line{}, 0, false
	}
	p.scaleGaps(gapUnit)
	return p.line, math.Ldexp(1, -2*gapUnit-weightUnit), true
}

// measureGaps fills the line's gaps, unscaled.
func (p *Points) measureGaps() {
	grow.To(&p.line.Gap, len(p.X))[len(p.X)-1] = 0
	next := p.X[1:]
	gap, x := p.line.Gap[:len(next)], p.X[:len(next)]
	for i, v := range next {
		gap[i] = v - x[i]
	}
	p.offsetGaps(gap, By(0))
}

// offsetGaps moves the points by their offsets, in gaps that were scaled so.
func (p *Points) offsetGaps(gap []float64, by Scaler) {
	gap = gap[:len(p.X)-1]
	for _, o := range p.Offsets {
		if o.At > 0 {
			gap[o.At-1] += by.Of(o.By)
		}
		if o.At < len(gap) {
			gap[o.At] -= by.Of(o.By)
		}
	}
	// Rounding in a mean must not take it past its neighbour.
	for _, o := range p.Offsets {
		for i := max(o.At-1, 0); i <= o.At && i < len(gap); i++ {
			gap[i] = max(gap[i], 0)
		}
	}
}

// positiveRange returns the least and the greatest number above 0 in x.
func positiveRange(x []float64) (least, greatest float64) {
	least, greatest = kernels.Bounds(x)
	if least == 0 {
		least = greatest
		for _, v := range x {
			if v < least && v > 0 {
				least = v
			}
		}
	}
	return least, greatest
}

// unitGap returns the exponent of the k-th widest gap. Some run must span a gap
// that wide, and none need span a wider one.
func (p *Points) unitGap(k int) int {
	var octaves Octaves
	for _, g := range p.line.Gap {
		octaves.Add(g)
	}
	return octaves.Largest(k)
}

// unitWeight returns the exponent of the (k+1)-th heaviest weight, with the pin as
// the heaviest. Two points that heavy must share a run, so far lighter ones do not
// count, and far heavier ones hold a level each, however heavy they are.
func (p *Points) unitWeight(k int) int {
	var octaves Octaves
	for i, w := range p.W {
		if i == p.pin {
			w = math.Inf(1)
		}
		octaves.Add(w)
	}
	return octaves.Largest(k + 1)
}

// scaleGaps divides the line's gaps by 2^unit, and caps them.
func (p *Points) scaleGaps(unit int) {
	by, gap := By(-unit), p.line.Gap
	for i, g := range gap {
		gap[i] = by.Of(g)
		if gap[i] > gapCap {
			gap[i] = gapCap
			if math.IsInf(g, 1) {
				gap[i] = min(by.Gap(p.X[i], p.X[i+1]), gapCap)
			}
		}
	}
}

// scaleWeights gives the line the weights over 2^unit, clamped to weightOctaves below 1.
func (p *Points) scaleWeights(unit int) {
	by, weight := By(-unit), grow.To(&p.line.Weight, len(p.W))
	for i, w := range p.W {
		weight[i] = min(max(by.Of(w), Power(-weightOctaves)), 2)
	}
	if p.pin >= 0 {
		weight[p.pin] = PinWeight
	}
}
