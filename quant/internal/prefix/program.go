package prefix

import (
	"math"
	"slices"

	"github.com/condense-go/condense/internal/grow"
	"github.com/condense-go/condense/kernels"
)

const (
	// maxPasses is more than smooth data needs. Many tied paths need dp's search.
	maxPasses = 5
	// A sweep scans about a third of a run for every four rows. Past maxMeanRun points, or
	// workPerRow scans, dp's divide and conquer is quicker. Both are tuned.
	maxMeanRun = 256
	workPerRow = 32
)

// program is the dynamic program on some sums.
type program struct {
	sums
	sweep kernels.Sweep
	// Of the best partition of the points before each cut: its loss and penalties, and a cut at or
	// before the start of its last run.
	cost  []float64
	start []int32

	pinnedWeight []float64 // see rows
	ends, bands  []int32
}

// partition leaves k runs in p.ends, and returns how far rounding can have put them from the optimum.
// It reports false if it finds none quickly.
func (p *program) partition(penalty float64) (rounding float64, found bool) {
	penalty, found = p.search(penalty, 1)
	// The path that was found can look too cheap by its error, and the best too dear by its own.
	rounding = 2 * p.pathError(penalty)
	if !found || len(p.ends) == p.k {
		return rounding, found
	}
	return 3 * rounding, p.interlace() // each side of the bands relies on the first path too
}

// search tries penalties until the best path misses k runs by at most the slack. It returns the last.
func (p *program) search(penalty float64, slack int) (_ float64, found bool) {
	var tooHigh, tooLow float64
	for range maxPasses {
		if !p.relax(penalty) {
			break
		}
		p.trace()
		miss := len(p.ends) - p.k
		if max(miss, -miss) <= slack {
			return penalty, true
		}
		if miss < 0 {
			tooHigh = penalty
		} else {
			tooLow = penalty
		}
		// The penalty of smooth data falls as 1/k³. A range of them gives each count, so the count is
		// taken a quarter nearer to k.
		ratio := (float64(len(p.ends)) - math.Copysign(0.25, float64(miss))) / float64(p.k)
		penalty *= ratio * ratio * ratio
		if tooHigh > 0 && tooLow > 0 && !(tooLow < penalty && penalty < tooHigh) {
			penalty = math.Sqrt(tooLow * tooHigh)
		}
	}
	return penalty, false
}

// prepare readies a sweep over about all the cuts.
func (p *program) prepare(penalty float64) {
	size := p.last + 1 + p.k + kernels.SweepRoom // see interlace
	grow.To(&p.cost, size)[0] = 0
	grow.To(&p.start, size)
	p.sweep = kernels.Sweep{
		Cost: p.cost, Start: p.start, Base: p.cost, Weight: p.weight, Moment: p.moment, Squares: p.squares,
		Penalty: penalty, Margin: p.margin(penalty), Work: workPerRow * (p.last + p.k),
	}
	if p.pin < p.last {
		p.pinnedWeight = append(p.pinnedWeight[:0], p.weight...)
		for cut := range p.pin + 1 {
			p.pinnedWeight[cut] = math.Inf(-1)
		}
	}
}

// rows is kernels.Sweep.Rows with a pin. To the rows after it, the cuts before it are of endless
// weight, so that the pinned run loses nothing.
func (p *program) rows(lo, hi, first, last int) bool {
	s := &p.sweep
	if lo <= p.pin {
		s.From = p.weight
		solved := s.Rows(lo, min(hi, p.pin+1), first, last)
		if !solved || hi <= p.pin+1 {
			return solved
		}
		lo, first = p.pin+1, int(s.Start[p.pin])
	}
	s.From = p.pinnedWeight
	return s.Rows(lo, hi, first, last)
}

// relax finds the cost of the best partition before each cut, into any number of runs, when each
// pays a penalty. That is Lagrangian relaxation.
func (p *program) relax(penalty float64) bool {
	if p.last > maxMeanRun*p.k {
		return false
	}
	p.prepare(penalty)
	return p.rows(1, p.last+1, 0, p.last+1)
}

// bestStart finds the candidate that gave a row its cost, by making the same sums again.
func (p *program) bestStart(base []float64, first, last, end int32, cost, penalty float64) int32 {
	for first < last && base[first]+p.loss(first, end)+penalty != cost {
		first++
	}
	return first
}

// trace sets p.ends to the best path of relax.
func (p *program) trace() {
	grow.Empty(&p.ends, p.k+1)
	for end := int32(p.last); end > 0; {
		p.ends = append(p.ends, end)
		end = p.bestStart(p.cost, p.start[end], end-1, end, p.cost[end], p.sweep.Penalty)
	}
	slices.Reverse(p.ends)
}

// interlace turns an optimal partition into k−1 or k+1 runs into one of k. By the quadrangle
// inequality, two paths that cross can swap their tails at no cost. So some optimum has one cut in
// each band between the given cuts, and the table of k rows needs only those entries.
func (p *program) interlace() bool {
	// Cut c, from 1, lies from edges[c−1] to edges[c]. Neighbouring bands share an edge, so the
	// entry of cut c at i is kept at i+c.
	edges := p.bands[:0]
	if len(p.ends) < p.k {
		edges = append(edges, 1)
	}
	edges = append(append(edges, p.ends...)[:p.k], int32(p.last))
	p.bands = edges
	p.prepare(0)
	s := &p.sweep
	first, last := 0, 0
	for c := 1; c <= p.k; c++ {
		lo, hi := int(edges[c-1]), int(edges[c])
		s.Cost, s.Start = p.cost[c:], p.start[c:]
		s.Base = p.cost[c-1:]
		if !p.rows(lo, hi+1, first, last) {
			return false
		}
		first, last = lo, hi
		if math.IsInf(s.Cost[first], 1) && first < last { // there are too few points before it
			first++
		}
	}
	ends, end := grow.To(&p.ends, p.k), int32(p.last)
	for c := p.k; c > 0; c-- {
		ends[c-1] = end
		at := int(end) + c
		end = p.bestStart(p.cost[c-1:], p.start[at], min(edges[c-1], end-1), end, p.cost[at], 0)
	}
	return true
}
