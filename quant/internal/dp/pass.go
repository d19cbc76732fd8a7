package dp

import (
	"context"

	"github.com/condense-go/condense/internal/grow"
	"github.com/condense-go/condense/kernels"
)

const (
	// pointsPerCheck is how often a pass looks for cancellation.
	pointsPerCheck = 1 << 16
	// firstBlockRows is a guess at the length of a run. Later blocks adapt.
	firstBlockRows = 16
)

// pass solves the relaxed problem, which has no k, and in which each run pays a penalty:
//
//	F[i] = min over j < i of F[j] + cost(j … i−1) + penalty
//
// This is the least-weight subsequence problem. Costs meet the quadrangle inequality, so the best
// j never falls as i grows, and divide and conquer takes O(points·log(points in a run)) time.
type pass struct {
	objective Objective
	// start[i] is the best j for F[i+1].
	start []int32
	// total is the last F.
	total float64

	left, right runs
	window      []float64 // F over the live candidates, less F at the anchor
	joined      []float64 // the block's entries, less F at the anchor

	// For medians: the two envelopes, and the bytes that they may take; 0 is any.
	cuts, levels envelope
	room         int64
	atLevel      []float64
}

// run fills p.start and totals with F unless it is nil.
//
// It advances by blocks. With F known up to an anchor, the next entries are
// solved together from the candidates up to the anchor. F never falls, so a later
// candidate costs at least F[anchor+1] + penalty: entries within that are final.
func (p *pass) run(ctx context.Context, l Line, penalty float64, totals []float64) error {
	m := l.Len()
	grow.To(&p.start, m)
	if totals != nil {
		totals[0] = 0
	}
	if p.objective == Median {
		return p.runMedian(ctx, l, penalty, totals)
	}
	grow.Zeroed(&p.window, 1)
	first := 0 // the earliest candidate that can still win
	blockRows, nextCheck := firstBlockRows, 0
	p.total = 0
	for anchor := 0; anchor < m; {
		if anchor >= nextCheck {
			if err := ctx.Err(); err != nil {
				return err
			}
			nextCheck = anchor + pointsPerCheck
		}
		rows := min(blockRows, m-anchor)
		final := p.block(l, first, anchor, rows, penalty)
		if totals != nil {
			base, out := totals[anchor], totals[anchor+1:][:len(final)]
			for i, f := range final {
				out[i] = base + f
			}
		}
		// Rows that are not final are wasted, so the next block is only a little longer than
		// what this one kept. If it kept them all, the length doubles.
		blockRows = len(final) + len(final)/4 + 2
		if len(final) == rows {
			blockRows = 2 * rows
		}
		anchor += len(final)
		p.total += final[len(final)-1]
		p.slide(int(p.start[anchor-1])-first, final)
		first = int(p.start[anchor-1])
	}
	return nil
}

// block solves up to rows entries after the anchor and returns the final ones.
func (p *pass) block(l Line, first, anchor, rows int, penalty float64) []float64 {
	cost, start := grow.To(&p.joined, rows), p.start[anchor:][:rows]
	var own []float64
	if p.objective == Mean {
		own = p.meanBlock(l, first, anchor, cost, start)
	} else {
		own = p.stochasticBlock(l, first, anchor, cost, start)
	}
	limit, own := cost[0]+penalty, own[:len(cost)]
	for i := range cost {
		f := cost[i] + own[i]
		if f > limit {
			return cost[:i]
		}
		cost[i] = f + penalty
		start[i] += int32(first)
	}
	return cost
}

// meanBlock finds each row's best start among the candidates from first to the
// anchor. It returns the cost of each row's points from the anchor on, which is the same for
// every start. A row's F is that, plus its entry in cost, plus the penalty.
func (p *pass) meanBlock(l Line, first, anchor int, cost []float64, start []int32) (own []float64) {
	p.left.upTo(l, first, anchor)
	p.right.from(l, anchor, len(cost))
	base := p.left.scatter[:len(p.window)]
	for t, f := range p.window {
		base[t] += f
	}
	kernels.BestSplits(cost, start, base, p.left.dist, p.left.inv, p.right.dist, p.right.inv)
	return p.right.scatter
}

// slide drops candidates that can no longer win and takes in new ones. Keeping F
// relative to the anchor keeps rounding error to the size of one run's cost.
func (p *pass) slide(dropped int, final []float64) {
	origin, kept := final[len(final)-1], p.window[dropped:]
	window := grow.To(&p.window, len(kept)+len(final))
	for t, f := range kept {
		window[t] = f - origin
	}
	window = window[len(kept):][:len(final)]
	for t, f := range final {
		window[t] = f - origin
	}
}

// trace writes the ends of the best path's runs to *ends.
func (p *pass) trace(ends *[]int32) {
	count := 0
	for end := int32(len(p.start)); end > 0; end = p.start[end-1] {
		count++
	}
	out := grow.To(ends, count)
	for end := int32(len(p.start)); end > 0; end = p.start[end-1] {
		count--
		out[count] = end
	}
}
