package kernels

import (
	"math"
	"math/bits"
)

// BestSplit evaluates one entry of the dynamic program. It returns the j that
// minimises base[j] + (dist[j]+d)²/(inv[j]+u), the lowest such j on a tie, and
// that cost. A NaN never wins; if no cost is below +Inf it returns 0 and +Inf.
//
// The second term is the squared error added by joining two runs of weights
// 1/inv[j] and 1/u whose means lie dist[j] and d to either side of a point.
func BestSplit(base, dist, inv []float64, d, u float64) (j int, cost float64) {
	must(len(dist) == len(base) && len(inv) == len(base), "BestSplit needs equal lengths")
	cost = math.Inf(1)
	for lo := 0; lo < len(base); lo += chunk {
		hi := min(lo+chunk, len(base))
		at, least := bestSplit(base[lo:hi], dist[lo:hi], inv[lo:hi], d, u)
		if least < cost {
			j, cost = lo+at, least
		}
	}
	return j, cost
}

// BestSplits is [BestSplit] for each pair d[i], u[i], where the best j is known
// never to fall as i grows. It is the divide-and-conquer search for the row minima of a
// monotone matrix: m entries over n candidates cost O(m + n log m). There must be a candidate.
func BestSplits(cost []float64, split []int32, base, dist, inv, d, u []float64) {
	must(len(split) == len(cost) && len(d) == len(cost) && len(u) == len(cost) &&
		len(dist) == len(base) && len(inv) == len(base), "BestSplits needs equal lengths")
	must(len(base) > 0 && len(base) <= math.MaxInt32, "BestSplits needs 1 to 2³¹−1 candidates")
	if len(cost) == 0 {
		return
	}
	if len(cost) <= chunk && len(base) <= chunk {
		bestSplits(cost, split, base, dist, inv, d, u)
		return
	}
	// Too long for one chunk: the middle entry's answer divides the candidates of the two halves.
	mid := len(cost) / 2
	j, least := BestSplit(base, dist, inv, d[mid], u[mid])
	split[mid], cost[mid] = int32(j), least
	BestSplits(cost[:mid], split[:mid], base[:j+1], dist[:j+1], inv[:j+1], d[:mid], u[:mid])
	mid++
	BestSplits(cost[mid:], split[mid:], base[j:], dist[j:], inv[j:], d[mid:], u[mid:])
	for i := mid; i < len(split); i++ {
		split[i] += int32(j)
	}
}

//go:noinline
func bestSplit(base, dist, inv []float64, d, u float64) (int, float64) {
	j, cost, done := bestSplitVector(base, dist, inv, d, u)
	if done > 0 {
		return j, cost
	}
	return bestSplitGeneric(base, dist, inv, d, u)
}

func bestSplitGeneric(base, dist, inv []float64, d, u float64) (best int, least float64) {
	least = math.Inf(1)
	dist, inv = dist[:len(base)], inv[:len(base)]
	for j, b := range base {
		apart := dist[j] + d
		cost := b + apart*apart/(inv[j]+u)
		if cost < least {
			best, least = j, cost
		}
	}
	return best, least
}

// rowGroup entries are searched over the same candidates, as the lanes of a vector are.
const rowGroup = 4

// bestSplits divides and conquers without recursion. For halving strides down to rowGroup, it
// splits entries stride, 3·stride … (counted from 1), each between its solved neighbours. Each group
// is then solved between the splits of its last entry and of the group before. A last group that is
// short overlaps the one before. Every backend searches these same ranges, as where rounding upsets
// the order of the best j, others would give other bits.
//
//go:noinline
func bestSplits(cost []float64, split []int32, base, dist, inv, d, u []float64) {
	done := bestSplitsVector(cost, split, base, dist, inv, d, u)
	if done > 0 {
		return
	}
	solve := func(lo, hi, first, last int) {
		for i := lo; i < hi; i++ {
			j, least := bestSplitGeneric(base[first:last+1], dist[first:], inv[first:], d[i], u[i])
			split[i], cost[i] = int32(first+j), least
		}
	}
	rows := len(cost)
	if rows < rowGroup {
		solve(0, rows, 0, len(base)-1)
		return
	}
	for stride := 1 << (bits.Len(uint(rows)) - 1); stride >= rowGroup; stride /= 2 {
		first := 0
		for i := stride - 1; i < rows; i += 2 * stride {
			last := len(base) - 1
			if i+stride < rows {
				last = int(split[i+stride])
			}
			solve(i, i+1, first, last)
			first = last
		}
	}
	first := 0
	for end := rowGroup; end <= rows; end += rowGroup {
		last := int(split[end-1])
		solve(end-rowGroup, end-1, first, last)
		first = last
	}
	if rows%rowGroup != 0 {
		solve(rows-rowGroup, rows, int(split[rows-rowGroup]), len(base)-1)
	}
}
