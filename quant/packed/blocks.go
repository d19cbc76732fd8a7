package packed

import (
	"github.com/condense-go/condense/kernels"
)

// scaled is a tensor on its way into blocks with scales.
type scaled struct {
	*settings
	src    *source
	header header

	extremes []float32
	scales   scaleRange
	shares   []float32
}

// encoding is a tensor, and what chose its blocks' tables and scales.
type encoding struct {
	*Tensor
	search *search
	grid   scaleGrid
	// costs are the blocks' errors, in the units of their extremes.
	costs []float32
}

func newScaled(src *source, h *header, set *settings) (*scaled, error) {
	extremes, err := src.extremes(set, set.size)
	if err != nil {
		return nil, err
	}
	s := &scaled{settings: set, src: src, header: *h, extremes: extremes, scales: rangeOf(extremes)}
	s.header.block = set.size
	s.shares = sharesOf(extremes, s.scales.typical)
	return s, nil
}

// pack gives each block a table and a scale. The tables are the format's, unless the tensor's own serve it better.
func (s *scaled) pack() (*encoding, error) {
	best, isPoor, err := s.tryFamilies()
	if err != nil {
		return nil, err
	}
	builtIn, err := s.encode(best)
	if err != nil || !isPoor {
		return builtIn, err
	}
	own, err := s.withOwnTables()
	if err != nil {
		return nil, err
	}
	// The searches' costs cannot be compared, as their cells may differ.
	var errors [2]float64
	for i, e := range []*encoding{builtIn, own} {
		stretches, err := stretchesOf(e.Tensor, s.src, s.settings)
		if err != nil {
			return nil, err
		}
		errors[i] = robustError(stretches)
	}
	// As one more bit of code, the tables' bytes would have cut the error by 4.
	extraBits := 8 * float64(len(own.data)-len(builtIn.data)) / float64(s.src.n)
	if errors[1]*(1+float64(3*extraBits)) < errors[0] {
		return own, nil
	}
	return builtIn, nil
}

// sampleTolerance is how far a tensor's error may exceed what its sample predicted
// before the sample is taken to have missed a kind of block.
const sampleTolerance = 1.25

// withOwnTables learns as many tables as 1/80 bit a weight pays for, from a sample in proportion to them.
// If they serve some blocks badly, it tries again with those in the sample.
func (s *scaled) withOwnTables() (*encoding, error) {
	const (
		// valuesPerLevel in the sample put a level within about 1/16 of its values' deviation.
		valuesPerLevel = 256
		// A level takes 16 bits, and each bit of the tables must serve 80 weights.
		weightsPerLevel = 80 * 16
	)
	bits := s.header.bits
	tables := min(s.src.n/(weightsPerLevel<<bits), usualCandidates, s.scales.roomForTables(bits))
	tables = max(tables, 2) // one has a 0, and the other need not
	size := ceilDiv(tables*valuesPerLevel<<bits, s.size)
	attempt := func(drawn sample) (*encoding, error) {
		learned := newSearch(newPlan(bits, tables))
		if err := learned.learn(s, drawn); err != nil {
			return nil, err
		}
		return s.encode(learned)
	}
	drawn := draw(s.shares, s.shares, size)
	first, err := attempt(drawn)
	if err != nil {
		return nil, err
	}
	firstCost := totalCost(s.shares, first.costs)
	if firstCost <= sampleTolerance*drawn.estimateCost(first.costs) {
		return first, nil
	}
	second, err := attempt(draw(s.shares, sizesAfter(s.shares, first.costs), 2*size))
	if err != nil || totalCost(s.shares, second.costs) < firstCost {
		return second, err
	}
	return first, nil
}

// encode packs every block with a search's tables.
func (s *scaled) encode(with *search) (*encoding, error) {
	e := &encoding{search: with, costs: make([]float32, len(s.extremes))}
	e.grid = s.scales.grid(with.tables, with.reach, magnitude(kernels.Extreme(with.levels)))
	h := s.header
	h.family, h.count = with.family, with.tables
	h.base, h.step = uint32(e.grid.base), uint32(e.grid.step)
	var stored []float32
	if with.family == ownTables {
		h.levelSize, stored = with.levelSize(), with.levels
	}
	var err error
	e.Tensor, err = newTensor(&h, stored)
	if err != nil {
		return nil, err
	}
	if s.zero {
		e.search = with.zeroTables()
	}
	batch := min(blocksInBatch(s.size), len(s.extremes))
	return e, s.inParallel(ceilDiv(len(s.extremes), batch), func() func(int) {
		room, codes := newBlocks(batch, s.size, s.src.isWeighted())
		return func(job int) {
			first := job * batch
			s.encodeRun(e, e.search, first, room[:min(batch, len(s.extremes)-first)], codes)
		}
	})
}

// encodeRun packs consecutive blocks from the first on, whose codes are the given ones.
func (s *scaled) encodeRun(e *encoding, with *search, first int, blocks []block, codes []uint8) {
	for i := range blocks {
		s.load(&blocks[i], with, first+i)
	}
	with.choose(blocks)
	for i := range blocks {
		le.PutUint16(e.coded.Words[2*(first+i):], with.roundScale(&blocks[i], s.extremes[first+i], e.grid))
		e.costs[first+i] = blocks[i].cost + with.costBeyondCells(&blocks[i])
	}
	lo := first * s.size
	storeCodes(e.Tensor, lo, codes[:min(len(blocks)*s.size, s.src.n-lo)])
}

// load fills b with the block of that index, the last of which may be short.
func (s *scaled) load(b *block, with *search, index int) {
	lo := index * s.size
	b.resize(min(s.size, s.src.n-lo))
	b.w = nil
	if !s.src.isPlain(lo, len(b.u)) {
		b.w = s.src.importances(b.room[:len(b.u)], lo)
	}
	with.normalize(b, s.src.values(b.u, lo), s.extremes[index])
}

// loadSample returns the drawn blocks.
func (s *scaled) loadSample(with *search, drawn sample) []block {
	blocks, _ := newBlocks(len(drawn.indices), s.size, s.src.isWeighted())
	for i, index := range drawn.indices {
		s.load(&blocks[i], with, index)
	}
	return blocks
}
