package prefix

import (
	"math"

	"github.com/condense-go/condense/internal/grow"
	"github.com/condense-go/condense/kernels"
)

const (
	unitRoundoff = 0x1p-53
	// leastShare is the least that a weight may be of the heaviest times their number. A run's
	// weight is then right to 10 bits, so errors of second order hardly count.
	leastShare = 0x1p-40
	// Scales that are within so many octaves of 1 neither overflow nor underflow.
	maxOctaves = 300
)

// sums are the prefix sums of points, for each cut from 0 to their number. Positions are scaled
// to a span near 1, and weights to a heaviest near 1. Those are powers of two, so input that
// differs only by such gives the same one of any tied partitions.
type sums struct {
	points Points
	k      int
	// The scales of positions and of costs.
	scale, costScale float64

	// Σw, Σw·x and Σw·x², with the last repeated to give a sweep its room.
	weight, moment, squares []float64
	last                    int // cut
	// pin is the last cut before the pinned point, and otherwise the last of all.
	pin int
	// kept has each cut's number of points before it, once some cuts were dropped.
	kept []int32

	// These bound the error of any run's loss, and that of the runs of any partition into at most
	// k+1. They leave out the additions along a path.
	runError, runsError float64
}

// unit returns the power of two that scales v to between 1 and 2, or 0 if that is too far from 1.
func unit(v float64) float64 {
	const bias = 1023
	exponent := int(math.Float64bits(v)>>52) - bias
	if max(exponent, -exponent) > maxOctaves {
		return 0
	}
	return math.Float64frombits(uint64(bias-exponent) << 52)
}

// load reports false if the points are not tame. There must be more than k.
func (s *sums) load(p Points, k int) bool {
	m := len(p.X)
	lightest, heaviest := kernels.Bounds(p.W)
	if lightest == 0 && p.Pinned {
		below, _ := kernels.Bounds(p.W[:p.Centre])
		above, _ := kernels.Bounds(p.W[p.Centre+1:])
		lightest = min(below, above)
	}
	s.points, s.k = p, k
	s.scale = unit(p.X[m-1] - p.X[0])
	weightScale := unit(heaviest)
	if s.scale == 0 || weightScale == 0 || !(lightest >= leastShare*float64(m)*heaviest) {
		return false
	}
	s.costScale = s.scale * s.scale * weightScale
	s.last, s.pin = m, m
	if p.Pinned {
		s.pin = p.Centre
	}
	s.kept = s.kept[:0]
	size := m + 1 + kernels.SweepRoom
	grow.To(&s.weight, size)[0] = 0
	grow.To(&s.moment, size)[0] = 0
	grow.To(&s.squares, size)[0] = 0
	kernels.PrefixMoments(s.weight[1:m+1], s.moment[1:m+1], s.squares[1:m+1], p.X, p.W,
		p.X[p.Centre], s.scale, weightScale, s.bias())
	s.pad()
	s.boundErrors(lightest * weightScale)
	return true
}

// bias is above twice any sum: a scaled weight is below 2, and so is a position.
func (s *sums) bias() float64 { return 8 * float64(len(s.points.X)) }

func (s *sums) pad() {
	for i := s.last + 1; i <= s.last+kernels.SweepRoom; i++ {
		s.weight[i], s.moment[i] = s.weight[s.last], s.moment[s.last]
		s.squares[i] = s.squares[s.last]
	}
}

// boundErrors takes O(k) time. The loss of a run with mean μ errs by 2μ times the error of its
// moment, and by μ² times that of its weight. Rounding its terms, and the operations on the sums,
// add under 12 roundings of its Σw·x². A mean is no farther out than one of the run's points, so
// those of k+1 runs are no farther out than the k+1 outermost points.
func (s *sums) boundErrors(lightest float64) {
	m := float64(s.last)
	lost := float64(2 * m * m * unitRoundoff * s.bias()) // in adding up the errors of additions
	momentError := 2 * unitRoundoff * (max(-s.moment[s.points.Centre], s.moment[s.last]) + lost)
	weightError := 2 * unitRoundoff * (s.weight[s.last] + lost)
	if s.points.Counts {
		weightError = 0
	}
	meanError := momentError / lightest
	terms := float64(12 * unitRoundoff * s.scatter())
	s.runsError = terms
	low, high := 0, s.last-1
	for run := range s.k + 1 {
		mean := s.position(high)
		if -s.position(low) > mean {
			mean = -s.position(low)
			low++
		} else {
			high--
		}
		mean += meanError
		err := float64(mean * (float64(2*momentError) + float64(mean*weightError)))
		if run == 0 {
			s.runError = err + terms
		}
		s.runsError += err
	}
}

// pathError bounds the error in the cost of a path of at most k+1 runs. Each run makes two additions.
func (s *sums) pathError(penalty float64) float64 {
	runs := float64(s.k + 1)
	return s.runsError + float64(2*runs*unitRoundoff*(s.scatter()+float64(runs*penalty)))
}

// margin is well above any error in comparing two candidates. Even a path of single points errs by
// less, and so does the plain sum of squares.
func (s *sums) margin(penalty float64) float64 {
	points := float64(len(s.points.X) + 4)
	return float64(4 * points * (s.runError + float64(2*unitRoundoff*(s.scatter()+penalty))))
}

func (s *sums) scatter() float64 { return s.squares[s.last] }

// position is that of a point, scaled.
func (s *sums) position(i int) float64 {
	return float64((s.points.X[i] - s.points.X[s.points.Centre]) * s.scale)
}

// pointAt returns the number of points before a cut.
func (s *sums) pointAt(cut int32) int32 {
	if len(s.kept) == 0 {
		return cut
	}
	return s.kept[cut]
}

// isPinned reports whether the run between two cuts holds the pin.
func (s *sums) isPinned(start, end int32) bool { return int(start) <= s.pin && s.pin < int(end) }

// loss returns a run's cost less its Σw·x².
func (s *sums) loss(start, end int32) float64 {
	if s.isPinned(start, end) {
		return 0
	}
	moment := s.moment[start] - s.moment[end]
	return moment * moment / (s.weight[start] - s.weight[end])
}

func (s *sums) lossOf(ends []int32) (sum float64) {
	start := int32(0)
	for _, end := range ends {
		sum += s.loss(start, end)
		start = end
	}
	return sum
}
