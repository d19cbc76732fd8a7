package packed

import (
	"math"

	"github.com/condense-go/condense/kernels"
)

// usualShare is, for each width of code, the most error that a family leaves in weights of a usual shape, as a share
// of what their one optimal table does.
var usualShare = [...]float64{1: 1, 2: 0.9, 3: 0.8, 4: 0.8, 5: 0.8, 6: 0.8, 7: 0.9, 8: 0.9}

// tryFamilies compares the families on a sample of the blocks. The best is poor if the tensor's own tables may beat it.
func (s *scaled) tryFamilies() (best *search, isPoor bool, err error) {
	const (
		// The first tables of a family tell its shape.
		tablesCompared = 32
		// mostTables is as many as pack no slower than learning 64 would.
		mostTables = 128
		// The sample is a share of the blocks, within these bounds.
		share, leastValuesPerLevel, mostBlocks = 32, 64, 512
	)
	bits := s.header.bits
	tables := min(mostTables, familySize(bits), s.scales.roomForTables(bits))
	if s.calibration != nil {
		tables = min(familySize(bits), s.scales.roomForTables(bits)/2)
	}
	tables = max(tables, 1)
	size := max(min(len(s.extremes)/share, mostBlocks), ceilDiv(leastValuesPerLevel<<max(bits, 4), s.size))
	drawn := draw(s.shares, s.shares, size)
	blocks := s.loadSample(builtInSearch(bits, 0, min(tables, tablesCompared)), drawn)
	costUnder := func(family, tables int) (cost float64) {
		with := builtInSearch(bits, family, tables)
		if s.zero {
			with = with.zeroTables()
		}
		for i, b := range blocks {
			_, least := kernels.CheapestColumn(with.costs, with.candidates, b.cells, b.w)
			cost += float64(drawn.weights[i] * float64(least))
		}
		return cost
	}
	chosen, least := 0, math.Inf(1)
	for family := range families {
		if cost := costUnder(family, min(tables, tablesCompared)); cost < least {
			chosen, least = family, cost
		}
	}
	best = builtInSearch(bits, chosen, tables)
	if len(blocks) == 0 {
		return best, false, nil
	}
	fitter := newTableFitter(best)
	for i := range blocks {
		fitter.add(&blocks[i], drawn.weights[i])
	}
	book, err := fitter.fit(s.zero)
	if err != nil {
		return nil, false, err
	}
	return best, costUnder(chosen, tables) >= usualShare[bits]*book.SSE, nil
}
