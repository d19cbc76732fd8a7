package quant

import (
	"math"
	"math/big"
	"slices"
)

// problem is a fit's input, for the oracles in exact rational arithmetic.
type problem struct {
	x, w            []float64
	k               int
	zero, symmetric bool
}

func (p problem) options(more ...Option) []Option {
	opts := append([]Option{WithWeights(p.w)}, more...)
	if p.zero {
		opts = append(opts, WithZero())
	}
	if p.symmetric {
		opts = append(opts, WithSymmetry())
	}
	return opts
}

func (p problem) weight(i int) float64 {
	if p.w == nil {
		return 1
	}
	return p.w[i]
}

func (p problem) pinned() bool { return p.zero || p.symmetric && p.k%2 == 1 }

func rat(v float64) *big.Rat { return new(big.Rat).SetFloat64(v) }

// moments are the sums of w, w·x and w·x².
type moments [3]big.Rat

func (m *moments) add(x, w float64) {
	term := rat(w)
	for i := range m {
		m[i].Add(&m[i], term)
		term.Mul(term, rat(x))
	}
}

func (m *moments) minus(other *moments) *moments {
	var d moments
	for i := range m {
		d[i].Sub(&m[i], &other[i])
	}
	return &d
}

// cost is the squared error about the mean, or about 0 if pinned.
func (m *moments) cost(pinned bool) *big.Rat {
	gain := new(big.Rat)
	if !pinned && m[0].Sign() > 0 {
		gain.Quo(gain.Mul(&m[1], &m[1]), &m[0])
	}
	return gain.Sub(&m[2], gain)
}

// line returns the distinct positions that count, and the moments before each.
func (p problem) line() (positions []float64, before []*moments) {
	at := map[float64][]float64{}
	if p.pinned() {
		at[0] = nil
	}
	for i, v := range p.x {
		if p.symmetric {
			v = math.Abs(v)
		}
		if p.weight(i) > 0 {
			at[v] = append(at[v], p.weight(i))
		}
	}
	for v := range at {
		positions = append(positions, v)
	}
	slices.Sort(positions)
	before = []*moments{{}}
	for _, v := range positions {
		next := before[len(before)-1].minus(&moments{})
		for _, w := range at[v] {
			next.add(v, w)
		}
		before = append(before, next)
	}
	return positions, before
}

// optimum tries every partition into runs.
func (p problem) optimum() *big.Rat {
	positions, before := p.line()
	runs := p.k
	if p.symmetric {
		runs = (p.k + 1) / 2
	}
	runs = min(runs, len(positions))
	best := make([][]*big.Rat, len(before))
	best[0] = make([]*big.Rat, runs+1)
	best[0][0] = new(big.Rat)
	for end := 1; end < len(before); end++ {
		best[end] = make([]*big.Rat, runs+1)
		for start := range end {
			holdsPin := p.pinned() && positions[start] <= 0 && positions[end-1] >= 0
			cost := before[end].minus(before[start]).cost(holdsPin)
			for c, earlier := range best[start][:runs] {
				if earlier == nil {
					continue
				}
				sum := new(big.Rat).Add(earlier, cost)
				if best[end][c+1] == nil || sum.Cmp(best[end][c+1]) < 0 {
					best[end][c+1] = sum
				}
			}
		}
	}
	return best[len(positions)][runs]
}

// lowerBound is a cost that no partition into k runs beats, by Lagrangian duality: the best
// with a penalty for each run, less k penalties. It takes no constraints, and is quick
// where runs are short.
func (p problem) lowerBound() *big.Rat {
	positions, before := p.line()
	weights := make([]float64, len(positions))
	for i := range weights {
		weights[i], _ = before[i+1].minus(before[i])[0].Float64()
	}
	low, high := 1e-30, 1e30
	for range 60 {
		middle := math.Sqrt(low * high)
		if runsAt(positions, weights, middle) > p.k {
			low = middle
		} else {
			high = middle
		}
	}
	penalty := rat(high)
	best := []*big.Rat{new(big.Rat)}
	first := 0
	for end := 1; end < len(before); end++ {
		var least *big.Rat
		for start := first; start < end; start++ {
			sum := before[end].minus(before[start]).cost(false)
			sum.Add(sum, best[start])
			if least == nil || sum.Cmp(least) < 0 {
				least, first = sum, start
			}
		}
		best = append(best, least.Add(least, penalty))
	}
	return penalty.Sub(best[len(positions)], penalty.Mul(penalty, rat(float64(p.k))))
}

// runsAt roughly counts the runs that are best at a penalty.
func runsAt(x, w []float64, penalty float64) int {
	best := make([]float64, len(x)+1)
	runs := make([]int, len(x)+1)
	first := 0
	for end := 1; end <= len(x); end++ {
		var weight, mean, scatter float64
		best[end] = math.Inf(1)
		for start, stop := end-1, first; start >= stop; start-- {
			d := x[start] - x[end-1] - mean
			scatter += d * d * weight * w[start] / (weight + w[start])
			weight += w[start]
			mean += d * w[start] / weight
			cost := best[start] + scatter + penalty
			if cost <= best[end] {
				best[end] = cost
				runs[end] = runs[start] + 1
				first = start
			}
		}
	}
	return runs[len(x)]
}

// cost returns the exact error of the partition that book makes.
func (p problem) cost(book *Codebook) *big.Rat {
	groups := map[float64]*moments{}
	for i, v := range p.x {
		level := book.Levels[codeOf(book, v)]
		if p.symmetric {
			level, v = math.Abs(level), math.Abs(v)
		}
		if groups[level] == nil {
			groups[level] = new(moments)
		}
		groups[level].add(v, p.weight(i))
	}
	sum := new(big.Rat)
	for level, group := range groups {
		sum.Add(sum, group.cost(p.pinned() && level == 0))
	}
	return sum
}

func codeOf(book *Codebook, v float64) int {
	code, _ := slices.BinarySearch(book.Thresholds, v)
	return code
}
