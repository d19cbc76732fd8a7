package dp

import (
	"context"
	"errors"
	"math"
	"slices"

	"github.com/condense-go/condense/internal/grow"
)

const (
	// leastPenalty is below any that a scaled line needs.
	leastPenalty = 0x1p-900
	// maxPasses is far more than a search takes unless its passes contradict each other.
	maxPasses = 400
)

// ErrUndecided means that rounding kept the search for a penalty from ending.
var ErrUndecided = errors.New("float64 cannot decide the partition")

// Solver finds optimal partitions in O(points) memory, whatever k.
type Solver struct {
	pass              pass
	tried, few, many  path
	spliced           []int32
	mirror            Line
	forward, backward []float64
}

// path is an optimal partition at some penalty.
type path struct {
	ends         []int32
	sse, penalty float64
}

func (p *path) set(from *path) { *p = path{append(p.ends[:0], from.ends...), from.sse, from.penalty} }

// Partition returns where each of the k runs of an optimal partition ends, and a
// penalty at which it is optimal. The line must have more than k points. A hint of
// the penalty saves time; 0 is none. The result lasts until the next call.
func (s *Solver) Partition(ctx context.Context, l Line, k int, hint float64) ([]int32, float64, error) {
	return s.search(ctx, l, k, hint, nil)
}

// Through is Partition that also returns, for each cut from 0 to l.Len(), the
// least error plus penalties of a partition, into any number of runs, with that cut.
func (s *Solver) Through(ctx context.Context, l Line, k int, hint float64) (ends []int32, penalty float64, totals []float64, err error) {
	m := l.Len()
	totals = grow.To(&s.forward, m+1)
	if ends, penalty, err = s.search(ctx, l, k, hint, totals); err != nil {
		return nil, 0, nil, err
	}
	copy(grow.To(&s.mirror.Weight, m), l.Weight)
	copy(grow.To(&s.mirror.Gap, m), l.Gap)
	slices.Reverse(s.mirror.Weight)
	slices.Reverse(s.mirror.Gap[:m-1])
	if err = s.pass.run(ctx, s.mirror, penalty, grow.To(&s.backward, m+1)); err != nil {
		return nil, 0, nil, err
	}
	for cut, rest := range s.backward {
		totals[m-cut] += rest
	}
	return ends, penalty, totals, nil
}

// search tries penalties until the best path has k runs, or until one with fewer
// and one with more are both best. The last pass is at the penalty returned.
func (s *Solver) search(ctx context.Context, l Line, k int, penalty float64, totals []float64) ([]int32, float64, error) {
	if usable := penalty > 0 && penalty < 1/leastPenalty; !usable {
		penalty = Pitch(l, k) / 6
	}
	s.few.ends, s.many.ends = s.few.ends[:0], s.many.ends[:0]
	onChord, previous, boost := false, 0, 1.0
	for range maxPasses {
		penalty = max(penalty, leastPenalty)
		if err := s.pass.run(ctx, l, penalty, totals); err != nil {
			return nil, 0, err
		}
		s.pass.trace(&s.tried.ends)
		// The error is the total less k penalties, and must not drown in them.
		if len(s.tried.ends) == k && s.pass.total >= penalty*(float64(k)+min(float64(k)*0x1p-14, 0.25)) {
			return s.tried.ends, penalty, nil
		}
		s.tried.sse, s.tried.penalty = l.Cost(s.pass.objective, s.tried.ends), penalty
		count, sse := len(s.tried.ends), s.tried.sse
		width, wasBracketed := len(s.many.ends)-len(s.few.ends), s.bracketed()

		switch {
		case count == k && (penalty <= 4*sse || penalty == leastPenalty):
			return s.tried.ends, penalty, nil
		case count == k:
			// So large a penalty drowns differences in error. One more run cannot
			// save more than sse, so any penalty above that serves as well.
			penalty, onChord = 2*sse, false
			continue
		case onChord && !s.belowChord():
			return s.splice(k), penalty, nil
		case !onChord && wasBracketed && (count < len(s.few.ends) || count > len(s.many.ends)):
			// Only a tie leads outside the bracket, and the chord settles ties.
		case count < k && penalty == leastPenalty:
			s.few.set(&s.tried)
			s.many.ends = Singles(&s.many.ends, l.Len())
			return s.splice(k), penalty, nil
		case count < k:
			s.few.set(&s.tried)
		default:
			s.many.set(&s.tried)
		}

		if s.bracketed() {
			narrowed := len(s.many.ends) - len(s.few.ends)
			stalled := !onChord && wasBracketed && 4*narrowed > 3*width
			onChord = narrowed <= 2 || stalled || s.atCliff(k)
			penalty = s.between(k, onChord)
			continue
		}
		// The error of smooth data falls as 1/k², so the penalty falls as 1/k³.
		// Where that undershoots, the stride grows.
		ratio := (float64(count) + math.Copysign(0.25, float64(k-count))) / float64(k)
		if ratio = ratio * ratio * ratio; 2*abs(count-k) > abs(previous-k) && previous > 0 {
			ratio *= boost
		}
		boost = min(max(ratio, 0x1p-32), 0x1p32)
		if penalty *= boost; count < k {
			penalty = min(penalty, sse/float64(k-count))
		}
		previous = count
	}
	return nil, 0, ErrUndecided
}

func (s *Solver) bracketed() bool { return len(s.few.ends) > 0 && len(s.many.ends) > 0 }

// atCliff reports whether the number of runs falls far faster across the bracket
// than it does for smooth data, as where many penalties tie.
func (s *Solver) atCliff(k int) bool {
	return float64(len(s.many.ends)-len(s.few.ends)) > float64(k)*(s.few.penalty/s.many.penalty-1)
}

func abs(n int) int { return max(n, -n) }

// between picks a penalty within the bracket: the one at which its two paths tie,
// or else one interpolated on a logarithmic scale.
func (s *Solver) between(k int, onChord bool) float64 {
	width := float64(len(s.many.ends) - len(s.few.ends))
	if onChord {
		return (s.few.sse - s.many.sse) / width
	}
	high, low := int64(math.Float64bits(s.few.penalty)), int64(math.Float64bits(s.many.penalty))
	share := float64(k-len(s.few.ends)) / width
	return math.Float64frombits(uint64(high - int64(float64(high-low)*share)))
}

// belowChord reports whether the path just tried, at the penalty where the
// bracket's paths tie, lies between them or beats them by more than rounding.
func (s *Solver) belowChord() bool {
	count := len(s.tried.ends)
	if len(s.few.ends) < count && count < len(s.many.ends) {
		return true
	}
	saved := s.few.sse - s.tried.sse - float64(s.tried.penalty*float64(count-len(s.few.ends)))
	return saved > s.few.sse*0x1p-46 && s.tried.penalty > leastPenalty
}

// splice joins the start of the path with many runs to the end of the one with
// few. Where a run of the first lies within a run of the second, swapping tails
// adds no error (the quadrangle inequality), so both results are optimal too.
func (s *Solver) splice(k int) []int32 {
	few, many := s.few.ends, s.many.ends
	extra, i := k-len(few), 0
	for many[i+extra] > few[i] {
		i++
	}
	s.spliced = append(append(s.spliced[:0], many[:i+extra]...), few[i:]...)
	return s.spliced
}

// Singles sets *ends to the partition that leaves each of n points alone.
func Singles(ends *[]int32, n int) []int32 {
	for i := range grow.To(ends, n) {
		(*ends)[i] = int32(i + 1)
	}
	return *ends
}
