package dp

import "math"

// tieTolerance is the share of a cost by which two paths may differ and still tie. It is
// 128 roundings, and far below the 10⁻⁹ that a fit promises.
const tieTolerance = 0x1p-46

// bracket holds the nearest paths found with fewer than k runs and with more.
//
// On the convex curve of cost against runs, its chord joins those two. At the penalty that is
// the chord's slope they tie, so a pass there finds a path between them, or proves both best.
type bracket struct {
	k         int
	few, many path // of no runs until one is found
	onChord   bool // the penalty being tried is the chord's
	spliced   []int32
}

func (b *bracket) reset(k int) {
	b.k, b.onChord = k, false
	b.few.ends, b.many.ends = b.few.ends[:0], b.many.ends[:0]
}

func (b *bracket) isClosed() bool { return b.few.runs() > 0 && b.many.runs() > 0 }

// width returns how many runs the two ends differ by, or 0 while one is missing.
func (b *bracket) width() int {
	if !b.isClosed() {
		return 0
	}
	return b.many.runs() - b.few.runs()
}

// admits reports whether a path may become an end. Off the chord, only a tie leads outside
// the bracket. Such a path is dropped, so the bracket stalls, and the chord decides the tie.
func (b *bracket) admits(p *path) bool {
	return b.onChord || !b.isClosed() || b.few.runs() <= p.runs() && p.runs() <= b.many.runs()
}

// update makes a path that has not k runs the end on its side, if it is admitted.
func (b *bracket) update(p *path) {
	switch {
	case !b.admits(p):
	case p.runs() < b.k:
		b.few.set(p)
	default:
		b.many.set(p)
	}
}

// nextPenalty picks a penalty within the closed bracket. Interpolation is quicker on smooth
// data, but only the chord is sure to make progress. The chord is taken when k alone lies
// between the ends, when interpolation took less than a quarter off the width, and at a cliff.
func (b *bracket) nextPenalty(widthBefore int) float64 {
	width := b.width()
	stalled := !b.onChord && widthBefore > 0 && 4*width > 3*widthBefore
	b.onChord = width <= 2 || stalled || b.atCliff()
	if b.onChord {
		return (b.few.cost - b.many.cost) / float64(width)
	}
	// A float's bits are nearly its logarithm and, unlike math.Log, the same on every target.
	high, low := int64(math.Float64bits(b.few.penalty)), int64(math.Float64bits(b.many.penalty))
	share := float64(b.k-b.few.runs()) / float64(width)
	return math.Float64frombits(uint64(high - int64(float64(high-low)*share)))
}

// atCliff reports whether the number of runs falls across the bracket over three times as
// fast as it does for smooth data, as where many paths tie at one penalty.
func (b *bracket) atCliff() bool {
	return float64(b.width()) > float64(b.k)*(b.few.penalty/b.many.penalty-1)
}

// isBeatenBy reports whether a path found at the chord's penalty lies between the ends, or
// beats them by more than rounding.
func (b *bracket) isBeatenBy(p *path) bool {
	if b.few.runs() < p.runs() && p.runs() < b.many.runs() {
		return true
	}
	saved := b.few.cost - p.cost - float64(p.penalty*float64(p.runs()-b.few.runs()))
	return saved > b.few.cost*tieTolerance && p.penalty > leastPenalty
}

// splice makes k runs of two tied ends, in O(k) time. It joins the start of the path with many
// runs to the end of the one with few. Where a run of the first lies within a run of the second,
// swapping tails adds no cost (the quadrangle inequality), so both results are optimal too.
func (b *bracket) splice() []int32 {
	few, many := b.few.ends, b.many.ends
	extra, i := b.k-len(few), 0
	for many[i+extra] > few[i] {
		i++
	}
	b.spliced = append(append(b.spliced[:0], many[:i+extra]...), few[i:]...)
	return b.spliced
}
