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
	const mostCandidates, mostRatios, valuesPerLevel = 64, 16, 256
	p := plan{bits: bits, block: block, spread: 0.4 / float32(max(bits, 2))}
	p.tables = max(1, min(n/(80*16<<bits), mostCandidates, scales.roomForTables(bits)))
	p.ratios = min(mostCandidates/p.tables, mostRatios)
	p.cells = min(max(16<<bits, 64), 2048)
	p.sample = ceilDiv(p.tables*valuesPerLevel<<bits, block)
	return p
}

// packBlocks learns a few tables, and gives each block one of them and a scale.
func packBlocks(src *source, h *header, set *settings) (*Tensor, error) {
	extremes, err := src.extremes(set, set.size)
	if err != nil {
		return nil, err
	}
	scales := rangeOf(extremes)
	s := newSearch(newPlan(src.n, h.bits, set.size, scales))
	if err := s.learn(src, extremes, scales.typical, set); err != nil {
		return nil, err
	}
	grid := scales.grid(s.tables, magnitude(kernels.Extreme(s.levels)))
	h.levelSize, h.block, h.count, h.base, h.step = 2, s.block, s.tables, uint32(grid.base), uint32(grid.step)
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
				le.PutUint16(t.coded.Words[2*(first+i):], s.settle(&blocks[i], extremes[first+i], grid))
			}
			lo := first * s.block
			storeCodes(t, lo, codes[:min(len(codes), src.n-lo)])
		}
	})
}

// settle rounds a block's scale to the grid, sets its codes for that scale, and
// returns its word.
func (s *search) settle(b *block, extreme float32, grid scaleGrid) uint16 {
	scale, word := grid.nearest(extreme * b.ratio)
	if word == 0 {
		clear(b.codes)
		return 0
	}
	kernels.NearestLevels(b.codes, b.u, nil, s.tree(b.table), s.bits, extreme/scale)
	return word | uint16(b.table)
}
