package crf

import (
	"math"
	"sort"

	"github.com/condense-go/condense/internal/parallel"
)

// likelihood is the negative log-likelihood of a design's tags. Its vector
// holds the chain, and then one value for each of weights.
type likelihood struct {
	*design
	weights []weight
	threads int

	// cells holds a number for each row and label: first its score, and then
	// the derivative of the loss by that score.
	cells []float64
	// factors holds the exponential of each of the chain's weights.
	factors []float64
	shards  []shard
}

// shard is a run of sentences that one thread works on.
type shard struct {
	from, to int
	loss     float64
	// gradient is that of the chain, and pairs is as in marginals.
	gradient, pairs []float64
	lattice
}

const (
	// shardTokens is the fewest tokens that are worth handing to a thread.
	shardTokens = 1000
	// Each shard has its own sums for the n² transitions. With many labels it needs
	// more tokens, one for so many transitions, to outweigh those.
	transitionsAToken = 4
	// maxShards bounds the memory of those sums, and so the threads that can be of use.
	maxShards = 128
)

// newLikelihood cuts the sentences into shards of about equal tokens. The shards
// depend on the data alone, so that any number of threads gives the same sums.
func newLikelihood(d *design, weights []weight, threads int) *likelihood {
	n := len(d.labels)
	l := &likelihood{
		design: d, weights: weights, threads: threads,
		cells: make([]float64, d.rowCount()*n), factors: make([]float64, chainSize(n)),
	}
	count := min(len(d.gold)/max(shardTokens, n*n/transitionsAToken)+1, maxShards)
	cut := func(k int) int { return sort.SearchInts(d.bounds, int(int64(len(d.gold))*int64(k)/int64(count))) }
	for k := range count {
		l.shards = append(l.shards, shard{
			from: cut(k), to: cut(k + 1),
			gradient: make([]float64, chainSize(n)), pairs: make([]float64, n*n),
		})
	}
	return l
}

// size is the length of the vector.
func (l *likelihood) size() int { return len(l.factors) + len(l.weights) }

// loss returns the loss at w, and readies gradient. It takes one forward-backward
// pass, and one addition for each use of a weight other than zero.
func (l *likelihood) loss(w []float64) (loss float64) {
	n := len(l.labels)
	for i := range l.factors {
		l.factors[i] = math.Exp(w[i])
	}
	clear(l.cells)
	for k, v := range w[len(l.factors):] {
		if v != 0 {
			cells := l.cells[l.weights[k].label:]
			for _, row := range l.rowsOf(l.weights[k].feature) {
				cells[int(row)*n] += v
			}
		}
	}
	factors := newDecoder(chainOf(l.factors, n))
	eachPiece(l.threads, len(l.shards), func(k int) { l.runShard(&l.shards[k], chainOf(w, n), &factors) })
	for k := range l.shards {
		loss += l.shards[k].loss
	}
	return loss
}

// runShard sums log Z less the score of the right tags over a shard's sentences. Each
// derivative is an expected count less the count in the right tags.
func (l *likelihood) runShard(s *shard, c chain, factors *decoder) {
	n := len(l.labels)
	g := chainOf(s.gradient, n)
	clear(s.gradient)
	clear(s.pairs)
	loss := 0.0
	for sentence := s.from; sentence < s.to; sentence++ {
		from, to := l.bounds[sentence], l.bounds[sentence+1]
		cells, gold := l.cells[from*n:to*n], l.gold[from:to]
		for t, y := range gold {
			row := cells[t*n:][:n]
			addTo(row, c.bias)
			// Add what the words around give to the token, if there are built-in features.
			for slot := max(0, reach-t); slot < min(slots, reach+len(gold)-t) && l.vocabulary > 0; slot++ {
				addTo(row, l.cells[l.wordRow(slot, l.words[from+t+slot-reach])*n:])
			}
			loss -= row[y]
			if t > 0 {
				pair := int(gold[t-1])*n + int(y)
				loss -= c.transitions[pair]
				g.transitions[pair]--
			}
		}
		loss += s.marginals(cells, factors, s.pairs) - c.start[gold[0]] - c.end[gold[len(gold)-1]]
		for t, y := range gold {
			cells[t*n+int(y)]--
			addTo(g.bias, cells[t*n:])
		}
		addTo(g.start, cells)
		addTo(g.end, cells[len(cells)-n:])
	}
	for i, count := range s.pairs {
		g.transitions[i] += count * factors.transitions[i]
	}
	s.loss = loss
}

// gradient sets g to the gradient at the w of the last call of loss.
func (l *likelihood) gradient(g []float64) {
	clear(g[:len(l.factors)])
	for k := range l.shards {
		addTo(g[:len(l.factors)], l.shards[k].gradient)
	}
	l.gather(g)
}

// gather sets each feature's weights in sums to the sum of its tokens' cells.
func (l *likelihood) gather(sums []float64) {
	n := len(l.labels)
	l.sumIntoWords(l.cells, l.threads)
	sums = sums[len(l.factors):]
	eachBlock(l.threads, len(l.weights), func(from, to int) {
		for k := from; k < to; k++ {
			sum, cells := 0.0, l.cells[l.weights[k].label:]
			for _, row := range l.rowsOf(l.weights[k].feature) {
				sum += cells[int(row)*n]
			}
			sums[k] = sum
		}
	})
}

// curvature estimates the diagonal of the Hessian at w, as if the tokens'
// labels were independent: each use of a weight that is active with chance p
// adds the Bernoulli variance p·(1 − p).
func (l *likelihood) curvature(h, w []float64) {
	l.loss(w)
	n := len(l.labels)
	clear(h[:len(l.factors)])
	c := chainOf(h, n)
	// Turn the derivatives back into chances.
	for t, y := range l.gold {
		l.cells[t*n+int(y)]++
	}
	eachPiece(l.threads, (n+manyLabels-1)/manyLabels, func(piece int) {
		first, end := parallel.Bounds(piece, manyLabels, n)
		copy(c.transitions[first*n:], l.transitionVariances(first, end))
	})
	for s, end := range l.bounds[1:] {
		for t := end - 1; t >= l.bounds[s]; t-- {
			row := l.cells[t*n:][:n]
			for y, p := range row {
				row[y] = max(0, p*(1-p))
			}
			addTo(c.bias, row)
		}
		addTo(c.start, l.cells[l.bounds[s]*n:])
		addTo(c.end, l.cells[(end-1)*n:])
	}
	l.gather(h)
}

// transitionVariances returns the rows of the transitions that leave the labels from first to end. The cells must
// hold chances.
func (l *likelihood) transitionVariances(first, end int) []float64 {
	n := len(l.labels)
	variances := make([]float64, (end-first)*n)
	for s, stop := range l.bounds[1:] {
		for t := stop - 1; t > l.bounds[s]; t-- {
			row := l.cells[t*n:][:n]
			for from, before := range l.cells[(t-1)*n:][first:end] {
				sums := variances[from*n:][:len(row)]
				for y, p := range row {
					p *= before
					if p > 0 && p < 1 {
						sums[y] += p * (1 - p)
					}
				}
			}
		}
	}
	return variances
}
