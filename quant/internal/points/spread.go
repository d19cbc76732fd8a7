package points

import (
	"slices"

	"github.com/condense-go/condense/quant/internal/column"
	"github.com/condense-go/condense/quant/internal/extended"
)

// Spread is the weight, mean and squared error of a run of points.
type Spread struct {
	Weight float64
	// The mean lies Shift beyond Anchor, and may have more digits than a float64.
	Anchor         float64
	Shift, Scatter extended.Float
}

// SpreadOf measures ascending points, whose weights have a finite sum, at any scale.
func SpreadOf(x, w []float64) Spread {
	if len(x) == 1 {
		return Spread{Weight: w[0], Anchor: x[0]}
	}
	f := newFrame(x, w)
	return f.measure()
}

func (s Spread) mean() float64 {
	mean := s.Anchor + s.Shift.Float64()
	if column.Finite(mean) {
		return mean
	}
	return extended.Of(s.Anchor).Plus(s.Shift).Float64()
}

// frame is a run with the powers of two that scale its positions and weights.
type frame struct {
	x, w    []float64
	offsets []Offset
	first   int  // the index of x[0] among all points
	pinned  bool // the level is 0, not the mean

	xScale, wScale float64
	anchor         float64 // the position from which distances are taken
}

// newFrame measures positions in units of the span.
func newFrame(x, w []float64) frame {
	return frame{x: x, w: w, xScale: Power(-Exponent(x[len(x)-1] - x[0])), wScale: 1}
}

// measureQuickly is the shifted-data algorithm: one pass, from the middle point, for weights that
// need no scaling. It reports false if the mean is so far from there that over one bit cancels.
func (f *frame) measureQuickly() (Spread, bool) {
	if f.pinned {
		return f.spread(f.moments(0), 0), true
	}
	f.anchor = f.x[len(f.x)/2]
	if len(f.offsets) > 0 { // that point stands for the middle of the run, and the others for its ends
		f.anchor = f.x[f.offsets[0].At-f.first]
	}
	m := f.moments(0)
	shift := m.first / m.weight
	if shift*m.first > m.second/2 {
		return Spread{}, false
	}
	m.second -= float64(shift * m.first)
	return f.spread(m, shift), true
}

// measure is the two-pass algorithm. It measures from the heaviest point, with the weights
// near the top of float64, so that nothing cancels and little vanishes.
func (f *frame) measure() Spread {
	const (
		topOctave = 900      // leaves room for 2³¹ points, and for an xScale that Power has clamped
		vanishing = 0x1p-800 // what underflows is nothing beside a greater error
	)
	heaviest := slices.Index(f.w, slices.Max(f.w))
	f.wScale = Power(topOctave - Exponent(f.w[heaviest]))
	if !f.pinned {
		f.anchor = f.x[heaviest]
	}
	m, shift := f.moments(0), 0.0
	if !f.pinned {
		shift = m.first / m.weight
		m.second = f.moments(shift).second
	}
	spread := f.spread(m, shift)
	if m.second < vanishing {
		spread.Scatter = f.extendedScatter()
	}
	return spread
}

// spread undoes the scaling.
func (f *frame) spread(m moments, shift float64) Spread {
	xOctave, wOctave := Exponent(f.xScale), Exponent(f.wScale)
	return Spread{
		Weight:  m.weight / f.wScale,
		Anchor:  f.anchor,
		Shift:   extended.Of(shift).Scaled(-xOctave),
		Scatter: extended.Of(m.second).Scaled(-2*xOctave - wOctave),
	}
}

// extendedScatter is the squared error where weights span more than float64. About the
// mean, it takes Lagrange's identity, as dp.Scatter does.
func (f *frame) extendedScatter() extended.Float {
	var sum extended.Sum
	if f.pinned {
		for i, v := range f.x {
			sum.Add(extended.Of(f.w[i]).Times(extended.Of(v)).Times(extended.Of(v)))
		}
		return sum.Total()
	}
	// The points passed so far: their weight, and moments about the current one.
	var first, second extended.Float
	passed := extended.Of(f.w[0])
	for i := 1; i < len(f.x); i++ {
		gap, weight := extended.Distance(f.x[i-1], f.x[i]), extended.Of(f.w[i])
		moved := first.Plus(passed.Times(gap))
		second = second.Plus(first.Plus(moved).Times(gap))
		first, passed = moved, passed.Plus(weight)
		sum.Add(weight.Times(second))
	}
	return sum.Total().Over(passed)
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
	xScale, wScale := f.xScale, f.wScale
	origin, offsets := float64(f.anchor*xScale), f.offsets
	for lo := 0; lo < len(f.x); {
		hi := min(lo+batch, len(f.x))
		if len(offsets) > 0 {
			hi = min(hi, offsets[0].At-f.first)
		}
		x, part := f.x[lo:hi], moments{}
		for i, w := range f.w[lo:hi] {
			part = part.plus(float64(w*wScale), float64(x[i]*xScale)-origin-shift)
		}
		if len(offsets) > 0 && hi == offsets[0].At-f.first {
			// The batch stopped at a point that has an offset.
			d := float64(f.x[hi]*xScale) - origin + float64(offsets[0].By*xScale) - shift
			part = part.plus(float64(f.w[hi]*wScale), d)
			hi, offsets = hi+1, offsets[1:]
		}
		sum = moments{sum.weight + part.weight, sum.first + part.first, sum.second + part.second}
		lo = hi
	}
	return sum
}
