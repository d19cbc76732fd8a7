package packed

import (
	"github.com/condense-go/condense/kernels"
)

// plan is the size of the search for a tensor's tables and scales.
type plan struct {
	bits, block int
	tables      int
	ratios      int     // the scales that are tried with each table
	spread      float32 // how far they reach on either side of 1
	cells       int     // a power of two
	sample      int     // the blocks to learn from
}

// newPlan sizes the search so that tables cost at most 1/80 bit a weight, and
// learning them takes time in proportion to the tensor.
func newPlan(n, bits, block int, scales scaleRange) plan {
	const (
		// A block's search takes time in proportion to its candidates, each a table and a ratio.
		mostCandidates, mostRatios = 64, 16
		// valuesPerLevel in the sample put a level within about 1/16 of its values' deviation.
		valuesPerLevel = 256
		// A level takes 16 bits, and each bit of the tables must serve 80 weights.
		weightsPerLevel = 80 * 16
		// widestSpread, over the bits, was tuned. With more levels the best scale lies nearer the extreme.
		widestSpread = 0.4
	)
	p := plan{bits: bits, block: block, spread: widestSpread / float32(max(bits, 2))}
	p.tables = max(1, min(n/(weightsPerLevel<<bits), mostCandidates, scales.roomForTables(bits)))
	p.ratios = min(mostCandidates/p.tables, mostRatios)
	p.cells = min(max(16<<bits, 64), 2048) // 16 to a level, while the costs stay in cache
	p.sample = ceilDiv(p.tables*valuesPerLevel<<bits, block)
	return p
}

// sampleTolerance is how far a tensor's error may exceed what its sample predicted
// before the sample is taken to have missed a kind of block.
const sampleTolerance = 1.25

// packBlocks learns a few tables, and gives each block one of them and a scale.
// If the tables serve some blocks badly, it tries again with those in the sample.
func packBlocks(src *source, h *header, set *settings) (*Tensor, error) {
	extremes, err := src.extremes(set, set.size)
	if err != nil {
		return nil, err
	}
	scales := rangeOf(extremes)
	p := newPlan(src.n, h.bits, set.size, scales)
	shares, costs := sharesOf(extremes, scales.typical), make([]float32, len(extremes))
	attempt := func(drawn sample) (*Tensor, error) {
		s := newSearch(p)
		if err := s.learn(src, extremes, drawn, set); err != nil {
			return nil, err
		}
		return s.encode(src, h, extremes, scales, costs, set)
	}

	drawn := draw(shares, shares, p.sample)
	first, err := attempt(drawn)
	firstCost := totalCost(shares, costs)
	if err != nil || firstCost <= sampleTolerance*drawn.estimateCost(costs) {
		return first, err
	}
	second, err := attempt(draw(shares, sizesAfter(shares, costs), 2*p.sample))
	if err != nil || totalCost(shares, costs) < firstCost {
		return second, err
	}
	return first, nil
}

// encode packs every block with the learned tables, and sets its cost.
func (s *search) encode(
	src *source, h *header, extremes []float32, scales scaleRange, costs []float32, set *settings,
) (*Tensor, error) {
	grid := scales.grid(s.tables, s.reach, magnitude(kernels.Extreme(s.levels)))
	h.levelSize = s.levelSize()
	h.block = s.block
	h.count = s.tables
	h.base = uint32(grid.base)
	h.step = uint32(grid.step)
	t, err := newTensor(h, s.levels)
	if err != nil {
		return nil, err
	}
	batch := min(blocksInBatch(s.block), len(extremes))
	return t, set.inParallel(ceilDiv(len(extremes), batch), func() func(int) {
		room, codes := newBlocks(batch, s.block, src.importance != nil)
		return func(job int) {
			first := job * batch
			blocks := room[:min(batch, len(extremes)-first)]
			for i := range blocks {
				s.load(&blocks[i], src, first+i, extremes[first+i])
			}
			s.choose(blocks)
			for i := range blocks {
				le.PutUint16(t.coded.Words[2*(first+i):], s.roundScale(&blocks[i], extremes[first+i], grid))
				costs[first+i] = blocks[i].cost + s.costBeyondCells(&blocks[i])
			}
			lo := first * s.block
			storeCodes(t, lo, codes[:min(len(codes), src.n-lo)])
		}
	})
}

// roundScale rounds a block's scale to the grid, sets its codes for that scale, and
// returns its word.
func (s *search) roundScale(b *block, extreme float32, grid scaleGrid) uint16 {
	scale, word := grid.nearest(extreme * b.ratio)
	if word == 0 {
		clear(b.codes)
		return 0
	}
	kernels.NearestLevels(b.codes, b.u, nil, s.tree(b.table), s.bits, extreme/scale)
	return word | uint16(b.table)
}

// costBeyondCells returns the error that the search did not see, of a block's
// values below the first cell.
func (s *search) costBeyondCells(b *block) (cost float32) {
	if s.reach == 1 {
		return 0
	}
	for i, u := range b.u {
		if gap := 1 - (s.reach + s.reach) - u; gap > 0 {
			cost += float32(b.weigh(i, float64(gap*gap)))
		}
	}
	return cost
}
