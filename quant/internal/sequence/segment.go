package sequence

import (
	"cmp"
	"math"
	"slices"

	"github.com/condense-go/condense/quant/internal/job"
)

// Segment returns where each run of an optimal partition of one channel ends.
//
// It is Bellman's dynamic program. The best start of a run may fall as its end grows, so no search by
// monotonicity is exact. It prunes instead, by the bounds and by Rigaill's functional pruning (pDPA):
// a start stays a candidate only while it is the best for some level of the run.
// That prunes least on a smooth trend. Values that only rise or only fall have monotone starts after all.
func (p *Points) Segment(j *job.Job) ([]int, error) {
	if slices.IsSorted(p.X) || slices.IsSortedFunc(p.X, func(a, b float64) int { return cmp.Compare(b, a) }) {
		return p.Cluster(j)
	}
	return p.partition(j, p.segment)
}

// cut is the start of a run, and the place among all cuts of the one before.
type cut struct{ at, previous int32 }

// prefix is the best partition that was found of the points before some place.
type prefix struct {
	cost    float64
	lastCut int32
}

// interval is a closed range of levels. It is empty if lo is above hi.
type interval struct{ lo, hi float64 }

// candidate is a start for the last run. As a function of that run's level μ it costs
// before + scatter + weight·(μ − mean)². Later points add the same to every candidate, so where it
// has once lost to another it always will.
type candidate struct {
	moments
	before float64
	cut    int32
	// It has lost to no later start within unbeaten, and to earlier ones within beaten.
	unbeaten, beaten interval
}

// segmenter fills the table of the dynamic program, a row for each number of runs.
type segmenter struct {
	*Points
	job        *job.Job
	bounds     *bounds
	isFine     bool // whether they are the fine ones
	cuts       []cut
	candidates []candidate
}

// From manyCandidates on, functional pruning is failing, and finer bounds are worth their time. It is tuned.
const manyCandidates = 128

// From this weight up, a cost over it stays finite.
const leastCompared = 0x1p-150

// These are the bytes of a point and of a cut.
const pointSize, cutSize = 64, 16

func (p *Points) segment(j *job.Job) (ends []int, cost float64, err error) {
	n := len(p.X)
	s := segmenter{Points: p, job: j, bounds: newBounds(p, j.K, coarse)}
	unreached := prefix{cost: math.Inf(1), lastCut: -1}
	earlier, row := slices.Repeat([]prefix{unreached}, n+1), make([]prefix, n+1)
	earlier[0].cost = 0
	for runsLeft := j.K; runsLeft > 0; runsLeft-- {
		if err := j.Afford(int64(n)+int64(len(s.cuts))*cutSize/pointSize, pointSize, "points and cuts"); err != nil {
			return nil, 0, err
		}
		row[0] = unreached
		if err := s.fill(row, earlier, runsLeft); err != nil {
			return nil, 0, err
		}
		earlier, row = row, earlier
	}
	ends = []int{n}
	for c := s.cuts[earlier[n].lastCut]; c.previous >= 0; c = s.cuts[c.previous] {
		ends = append(ends, int(c.at))
	}
	slices.Reverse(ends)
	return ends, earlier[n].cost, nil
}

// fill finds the best prefixes that have one run more than the earlier ones.
func (s *segmenter) fill(row, earlier []prefix, runsLeft int) error {
	const betweenChecks = 1 << 10 // points between looks for cancellation
	s.candidates = s.candidates[:0]
	for i, x := range s.X {
		if i%betweenChecks == 0 && s.job.Ctx.Err() != nil {
			return s.job.Ctx.Err()
		}
		if len(s.candidates) >= manyCandidates && !s.isFine {
			s.bounds, s.isFine = newBounds(s.Points, s.job.K, fine), true
		}
		// What a prefix may cost, if the rest is to leave it optimal.
		budget := s.bounds.upper - s.bounds.rest(i, runsLeft)
		beaten := s.prune(s.firstCompared(i), earlier[i].cost, budget)
		if earlier[i].cost <= budget {
			s.candidates = append(s.candidates, candidate{
				before: earlier[i].cost, cut: int32(len(s.cuts)),
				unbeaten: interval{math.Inf(-1), math.Inf(1)}, beaten: beaten,
			})
			s.cuts = append(s.cuts, cut{int32(i), earlier[i].lastCut})
		}
		best, point := prefix{cost: math.Inf(1)}, moments{weight: s.W[0][i], anchor: x}
		for at := range s.candidates {
			c := &s.candidates[at]
			if point.weight <= c.weight {
				c.takeLighter(point.weight, x-c.anchor-c.beyond)
			} else {
				c.join(point)
			}
			if c.before+c.scatter < best.cost {
				best = prefix{c.before + c.scatter, c.cut}
			}
		}
		row[i+1] = best
	}
	return nil
}

// firstCompared returns the oldest candidate to compare with the start at point i. Where there are many,
// comparing drops few, so most points meet only the youngest. The numbers are tuned.
func (s *segmenter) firstCompared(i int) int {
	const youngest, period = 16, 16
	if len(s.candidates) < manyCandidates || i%period == 0 {
		return 0
	}
	return len(s.candidates) - youngest
}

// prune compares the candidates from the first on with a new start, which costs rival at any level.
// It drops those that can no longer win, and returns a range of levels in which the new one loses.
func (s *segmenter) prune(first int, rival, budget float64) (beaten interval) {
	beaten = interval{math.Inf(1), math.Inf(-1)}
	kept := first
	for at := first; at < len(s.candidates); at++ {
		c := &s.candidates[at]
		cost := c.before + c.scatter
		if cost > budget || cost > rival {
			continue
		}
		if rival <= math.MaxFloat64 && c.weight >= leastCompared {
			mean, radius := c.anchor+c.beyond, math.Sqrt((rival-cost)/c.weight)
			// Each range errs, by more than its rounding, on the side that keeps a candidate.
			margin := float64((math.Abs(c.anchor) + math.Abs(c.beyond) + radius) * 0x1p-50)
			c.unbeaten.intersect(interval{mean - (radius + margin), mean + (radius + margin)})
			beaten.extend(interval{mean - (radius - margin), mean + (radius - margin)})
		}
		if c.unbeaten.lo <= c.unbeaten.hi && !c.beaten.contains(c.unbeaten) {
			if kept < at {
				s.candidates[kept] = *c
			}
			kept++
		}
	}
	s.candidates = s.candidates[:kept]
	return beaten
}

func (a *interval) contains(b interval) bool { return a.lo <= b.lo && b.hi <= a.hi }

func (a *interval) intersect(b interval) { a.lo, a.hi = max(a.lo, b.lo), min(a.hi, b.hi) }

// extend makes a the union of the two if they meet. Otherwise it keeps a, unless that is empty.
func (a *interval) extend(b interval) {
	switch {
	case b.lo <= a.hi && a.lo <= b.hi && b.lo <= b.hi:
		a.lo, a.hi = min(a.lo, b.lo), max(a.hi, b.hi)
	case a.lo > a.hi:
		*a = b
	}
}
