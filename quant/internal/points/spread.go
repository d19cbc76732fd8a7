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
	if mean := s.Anchor + s.Shift.Float64(); column.Finite(mean) {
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

	unit, heft, anchor float64
}

// newFrame measures positions in units of the span.
func newFrame(x, w []float64) frame {
	return frame{x: x, w: w, unit: Power(-Exponent(x[len(x)-1] - x[0])), heft: 1}
}

// measureQuickly takes one pass from the middle point, for weights that need no scaling.
// It reports false if the mean is so far from there that digits cancel.
func (f *frame) measureQuickly() (Spread, bool) {
	if f.pinned {
		return f.spread(f.moments(0), 0), true
	}
	f.anchor = f.x[len(f.x)/2]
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
		topOctave = 900      // leaves room for 2³¹ points, and for a unit that Power has held back
		vanishing = 0x1p-800 // what underflows is nothing beside a greater error
	)
	heaviest := slices.Index(f.w, slices.Max(f.w))
	f.heft = Power(topOctave - Exponent(f.w[heaviest]))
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
	unit, heft := Exponent(f.unit), Exponent(f.heft)
	return Spread{
		Weight:  m.weight / f.heft,
		Anchor:  f.anchor,
		Shift:   extended.Of(shift).Scaled(-unit),
		Scatter: extended.Of(m.second).Scaled(-2*unit - heft),
	}
}

// extendedScatter is the squared error where weights span more than float64. About the
// mean, it is the sum over all pairs of wᵢ·wⱼ·distance², over the total weight.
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
