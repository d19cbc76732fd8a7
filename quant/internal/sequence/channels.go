package sequence

import (
	"math"
	"math/bits"
	"slices"

	"github.com/condense-go/condense/quant/internal/job"
)

// Cluster returns where each run of an optimal partition of sorted points ends.
//
// Each channel's cost meets the quadrangle inequality, and so does their sum. The best start of a run
// therefore never falls as its end grows, and a row of the table is filled by divide and conquer, in
// O(channels·n·log n) time. The bounds keep each row to a band.
func (p *Points) Cluster(j *job.Job) ([]int, error) { return p.partition(j, p.cluster) }

// clusterer fills one row of the table.
type clusterer struct {
	*Points
	job *job.Job
	// An end that costs more than limit is on no optimal path. largest is the greatest cost of any other.
	limit, largest float64

	earlier, row band
	scratch      []run // three for each depth of the recursion
}

// band is the part of a row from some end on: the cost of each prefix, and the start of its last run.
type band struct {
	first  int
	costs  []float64
	starts []int32
}

func (p *Points) cluster(j *job.Job) (ends []int, cost float64, err error) {
	// Rounding at one end misguides the search at others by as much. So if some cost was this many times
	// the optimum, the search is made again with that optimum as its limit.
	const mostAboveOptimum = 1 << 10
	b := newBounds(p, j.K, coarse)
	bands := b.bands(len(p.X), j.K)
	entries := int64(0)
	for _, band := range bands {
		entries += int64(band[1] - band[0] + 1)
	}
	const startSize, floatSize = 4, 8
	held := int64(len(p.X)) * int64(len(p.W)+3) * floatSize
	if err := j.Afford(entries+held/startSize, startSize, "table entries"); err != nil {
		return nil, 0, err
	}
	c := clusterer{Points: p, job: j, limit: b.upper}
	for range 3 * (bits.Len(uint(len(p.X))) + 1) {
		c.scratch = append(c.scratch, make(run, len(p.W)))
	}
	for {
		ends, cost, err = c.solve(bands)
		if err != nil || c.largest <= mostAboveOptimum*cost {
			return ends, cost, err
		}
		c.limit = cost * (1 + tolerance)
	}
}

func (c *clusterer) solve(bands [][2]int) (ends []int, cost float64, err error) {
	c.largest, c.row = 0, band{costs: []float64{0}}
	rows := make([]band, len(bands))
	for r, places := range bands {
		size := places[1] - places[0] + 1
		c.earlier = c.row
		c.row = band{places[0], slices.Repeat([]float64{math.Inf(1)}, size), make([]int32, size)}
		lastStart := c.earlier.first + len(c.earlier.costs) - 1
		between := make(run, len(c.W))
		between.add(c.Points, lastStart, places[0])
		if err := c.fill(places[0], places[1], c.earlier.first, lastStart, between, c.scratch); err != nil {
			return nil, 0, err
		}
		rows[r] = band{first: c.row.first, starts: c.row.starts}
	}
	ends = make([]int, len(bands))
	end := len(c.X)
	for r, row := range slices.Backward(rows) {
		ends[r], end = end, int(row.starts[end-row.first])
	}
	return ends, c.row.costs[0], nil
}

// fill solves the ends from firstEnd to lastEnd, whose best starts lie from firstStart to lastStart.
// between has the points from lastStart up to firstEnd, so nothing is ever taken out of a sum.
func (c *clusterer) fill(firstEnd, lastEnd, firstStart, lastStart int, between run, scratch []run) error {
	const leastChecked = 1 << 10 // ends that are worth a look for cancellation
	if firstEnd > lastEnd {
		return nil
	}
	if (lastEnd-firstEnd >= leastChecked || len(scratch) == len(c.scratch)) && c.job.Ctx.Err() != nil {
		return c.job.Ctx.Err()
	}
	end := (firstEnd + lastEnd) / 2
	tail, last := scratch[0], scratch[1]
	copy(tail, between)
	tail.add(c.Points, max(lastStart, firstEnd), end)
	copy(last, tail)
	start, cost := c.bestStart(last, end, firstStart, lastStart)

	leftLast, rightFirst := lastStart, firstStart
	if cost <= c.limit {
		c.row.costs[end-c.row.first], c.row.starts[end-c.row.first] = cost, int32(start)
		c.largest = max(c.largest, cost)
		leftLast, rightFirst = start, start
	}
	left := scratch[2]
	copy(left, between)
	left.add(c.Points, leftLast, min(lastStart, firstEnd))
	err := c.fill(firstEnd, end-1, firstStart, leftLast, left, scratch[3:])
	if err != nil || end == lastEnd {
		return err
	}
	if cost > c.limit {
		// A run that starts before this end only grows dearer, so only later starts can serve later ends.
		rightFirst = max(firstStart, end)
	}
	if rightFirst > lastStart {
		return nil
	}
	tail.add(c.Points, max(lastStart, end), end+1)
	return c.fill(end+1, lastEnd, rightFirst, lastStart, tail, scratch[3:])
}

// bestStart tries the starts before an end. last has the points from lastStart up to the end.
func (c *clusterer) bestStart(last run, end, firstStart, lastStart int) (best int, least float64) {
	least = math.Inf(1)
	for start := min(lastStart, end-1); start >= firstStart; start-- {
		if start < lastStart {
			last.add(c.Points, start, start+1)
		}
		own := last.cost()
		if own > least || own > c.limit {
			break
		}
		if cost := c.earlier.costs[start-c.earlier.first] + own; cost <= least {
			best, least = start, cost
		}
	}
	return best, least
}
