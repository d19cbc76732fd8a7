package dp

import (
	"context"
	"errors"
	"math"
)

const (
	// leastPenalty is below any that a scaled line needs.
	leastPenalty = 0x1p-900
	// maxPasses is far more than a search takes unless its passes contradict each other.
	maxPasses = 400
	// maxPenaltyFactor is the most by which one step of extrapolation changes the penalty.
	// Its steps compound, and would otherwise leave the range of float64.
	maxPenaltyFactor = 0x1p32
)

// ErrUndecided means that rounding kept the search for a penalty from ending.
var ErrUndecided = errors.New("float64 cannot decide the partition")

// path is an optimal partition at some penalty. Its cost leaves the penalties out.
type path struct {
	ends          []int32
	cost, penalty float64
}

func (p *path) runs() int { return len(p.ends) }

func (p *path) set(from *path) { *p = path{append(p.ends[:0], from.ends...), from.cost, from.penalty} }

// search is Lagrangian relaxation. The constraint of k runs gives way to a penalty for each
// run, its multiplier, and each penalty tried costs one pass. The least cost is convex in the
// number of runs, so at some penalty a path of k runs is best.
//
// It extrapolates until it has paths with fewer and with more runs, and then narrows that
// bracket. It stops when the best path has k runs, or when both ends of the bracket are best
// and can be spliced. The last pass, which fills totals, is at the penalty returned.
func (s *Solver) search(ctx context.Context, l Line, k int, hint float64, totals []float64) ([]int32, float64, error) {
	tried, b := &s.tried, &s.bracket
	b.reset(k)
	outward := extrapolation{factor: 1}
	penalty := firstPenalty(l, k, hint)
	for range maxPasses {
		penalty = max(penalty, leastPenalty)
		if err := s.pass.run(ctx, l, penalty, totals); err != nil {
			return nil, 0, err
		}
		s.pass.trace(&tried.ends)
		if tried.runs() == k && costShowsInTotal(s.pass.total, penalty, k) {
			return tried.ends, penalty, nil
		}
		tried.cost, tried.penalty = l.Cost(s.pass.objective, tried.ends), penalty

		switch {
		case tried.runs() == k && !tried.penaltyHidesCost():
			return tried.ends, penalty, nil
		case tried.runs() == k:
			// One more run cannot save more than the cost, so any penalty above that serves as well.
			penalty, b.onChord = 2*tried.cost, false
			continue
		case b.onChord && !b.isBeatenBy(tried):
			return b.splice(), penalty, nil
		case tried.runs() < k && penalty == leastPenalty && b.admits(tried):
			// No further run saves anything, so this path ties with the one of single points.
			b.few.set(tried)
			Singles(&b.many.ends, l.Len())
			return b.splice(), penalty, nil
		}

		widthBefore := b.width()
		b.update(tried)
		if b.isClosed() {
			penalty = b.nextPenalty(widthBefore)
		} else {
			penalty = outward.nextPenalty(tried, k)
		}
	}
	return nil, 0, ErrUndecided
}

// firstPenalty returns the hint if it is usable, and otherwise the penalty of smooth data.
// There each of k runs costs weight·width²/12, and the whole cost falls as 1/k². Its slope,
// which is the penalty, is then twice one run's cost.
func firstPenalty(l Line, k int, hint float64) float64 {
	if hint > 0 && hint < 1/leastPenalty {
		return hint
	}
	return PieceDistortion(l, k) / 6
}

// costShowsInTotal reports whether a pass's total exceeds its k penalties by clearly more than
// their rounding: by 2⁻¹⁴ of them, or by a quarter of one. If so, the cost need not be measured.
func costShowsInTotal(total, penalty float64, k int) bool {
	return total >= penalty*(float64(k)+min(float64(k)*0x1p-14, 0.25))
}

// penaltyHidesCost reports whether the penalty is so far above the cost that rounding may have
// hidden a cheaper path. The search then tries twice the cost, and the factor of 4 lets that pass.
func (p *path) penaltyHidesCost() bool {
	visible := p.penalty <= 4*p.cost || p.penalty == leastPenalty
	return !visible
}

// extrapolation steers the search while every path so far lies to one side of k.
type extrapolation struct {
	runs   int     // of the path before, or 0
	factor float64 // by which the penalty last changed
}

// nextPenalty assumes smooth data, whose cost falls as 1/k², and so its penalty as 1/k³.
// Where the last step did not halve the distance to k, the steps compound.
func (e *extrapolation) nextPenalty(tried *path, k int) float64 {
	runs := tried.runs()
	// A range of penalties gives each count, so the count is taken a quarter nearer to k.
	ratio := (float64(runs) + math.Copysign(0.25, float64(k-runs))) / float64(k)
	factor := ratio * ratio * ratio
	if e.runs > 0 && 2*abs(runs-k) > abs(e.runs-k) {
		factor *= e.factor
	}
	e.runs, e.factor = runs, min(max(factor, 1/maxPenaltyFactor), maxPenaltyFactor)

	penalty := tried.penalty * e.factor
	if runs < k {
		// The missing runs must earn their penalties, and cannot save more than the whole cost.
		penalty = min(penalty, tried.cost/float64(k-runs))
	}
	return penalty
}

func abs(n int) int { return max(n, -n) }
