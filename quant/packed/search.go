package packed

import (
	"slices"
	"sync"

	"github.com/condense-go/condense/kernels"
)

// usualCandidates is how many pairs of a table and a ratio a block tries, unless there are more tables than that.
const usualCandidates = 64

// plan is the size of a search.
type plan struct {
	bits, tables int
	ratios       int     // the scales that are tried with each table
	spread       float32 // how far they reach on either side of 1
	cells        int     // a power of two
}

func newPlan(bits, tables int) plan {
	const (
		mostRatios = 16
		// widestSpread, over the bits, was tuned. With more levels the best scale lies nearer the extreme.
		widestSpread = 0.4
	)
	return plan{
		bits: bits, tables: tables,
		ratios: min(max(usualCandidates/tables, 1), mostRatios), spread: widestSpread / float32(max(bits, 2)),
		cells: min(max(16<<bits, 64), 2048), // 16 to a level, while the costs stay in cache
	}
}

// search finds a good table and scale for a block.
//
// It sees a block in units of its extreme, so that the values lie in [-1, 1] and
// one of them is 1. A candidate is a table times a ratio near 1. The range is cut
// into cells, and the error of every cell under every candidate is tabulated: a
// block's error under all candidates at once is then the sum of one row for each
// of its values.
type search struct {
	plan
	family int // or ownTables
	// numbers has the number in a word of each table, if the search is among only some.
	numbers []uint16
	// zeroTables returns the search among the tables that have a level of 0. The levels must be final.
	zeroTables func() *search
	// The cells cover the values from 1 - 2·reach to 1. Value u lies at u·cellScale + cellOffset.
	reach, cellScale, cellOffset float32

	ratioList []float32
	levels    []float32 // the tables, each ascending
	trees     []float32 // the same, each as a kernels.LevelTree

	candidates int       // table·ratios + ratio, then repeats up to a multiple of 16
	costs      []float32 // by cell, then candidate
	// lanes, if it is set, has the same costs as whole numbers of laneUnit, which add up twice as fast.
	lanes    []kernels.LaneRow
	laneUnit float32
}

func newSearch(p plan) *search {
	s := &search{plan: p, candidates: ceilDiv(p.tables*p.ratios, 16) * 16, ratioList: make([]float32, p.ratios)}
	s.levels, s.trees = make([]float32, p.tables<<p.bits), make([]float32, p.tables*kernels.LevelTreeSize(p.bits))
	s.costs = make([]float32, p.cells*s.candidates)
	s.family, s.zeroTables = ownTables, sync.OnceValue(s.findZeroTables)
	s.setReach(1)
	return s
}

// setReach sizes the cells and the spread of the ratios. Both ends of the cells'
// range and its middle are centres of cells; the very last cell is not used.
func (s *search) setReach(reach float32) {
	half := float32(s.cells/2 - 1)
	s.reach, s.cellScale = reach, half/reach
	s.cellOffset = half + half - s.cellScale
	for i := range s.ratioList {
		s.ratioList[i] = 1 + float32(reach*s.spread*float32(2*i+1-s.ratios))/float32(s.ratios)
	}
}

func (s *search) table(i int) []float32 { return s.levels[i<<s.bits:][:1<<s.bits] }

func (s *search) tree(i int) kernels.LevelTree {
	size := kernels.LevelTreeSize(s.bits)
	return s.trees[i*size:][:size]
}

// tabulate brings the trees and costs up to date with the levels.
func (s *search) tabulate() {
	for i := range s.tables {
		slices.Sort(s.table(i))
		s.tree(i).Set(s.table(i))
	}
	centres, codes := make([]float32, s.cells), make([]uint8, s.cells)
	for cell := range centres {
		centres[cell] = (float32(cell) - s.cellOffset) / s.cellScale
	}
	for candidate := range s.candidates {
		distinct := min(candidate, s.tables*s.ratios-1)
		table, ratio := distinct/s.ratios, s.ratioList[distinct%s.ratios]
		kernels.NearestLevels(codes, centres, nil, s.tree(table), s.bits, 1/ratio)
		levels := s.table(table)
		costs := s.costs[candidate:]
		stride := s.candidates
		for cell, code := range codes {
			miss := centres[cell] - float32(levels[code]*ratio)
			costs[cell*stride] = miss * miss
		}
	}
}

// The costs of up to laneBlock values add up within a lane. A greater cost, as great as a whole usual block's, is cut.
const laneBlock, mostLaneCost = 32, 1<<11 - 1

func (s *search) tabulateLanes() {
	s.lanes = make([]kernels.LaneRow, s.cells)
	s.laneUnit = 0.2 / 64 / float32(int(1)<<(2*s.bits)) // a 64th of a usual value's cost
	for i, cost := range s.costs {
		cell, lane := i/s.candidates, i%s.candidates
		s.lanes[cell][lane/4] |= uint64(min(float32(cost/s.laneUnit)+0.5, mostLaneCost)) << (16 * (lane % 4))
	}
}

// cheapest returns a block's best candidate, and its cost.
func (s *search) cheapest(b *block) (candidate int, cost float32) {
	if s.lanes == nil || b.w != nil || len(b.cells) > laneBlock {
		return kernels.CheapestColumn(s.costs, s.candidates, b.cells, b.w)
	}
	candidate, units := kernels.CheapestLane(s.lanes, b.cells)
	return candidate, float32(units) * s.laneUnit
}

func (s *search) findZeroTables() *search {
	var numbers []uint16
	var levels []float32
	for i := range s.tables {
		if slices.Contains(s.table(i), 0) {
			numbers, levels = append(numbers, uint16(i)), append(levels, s.table(i)...)
		}
	}
	if len(numbers) == s.tables {
		return s
	}
	some := newSearch(newPlan(s.bits, len(numbers)))
	some.numbers, some.levels = numbers, levels
	some.setReach(s.reach)
	some.tabulate()
	return some
}

// block is a block on its way through the search.
type block struct {
	u, w  []float32 // its values in units of its extreme, and their importance or nil
	room  []float32 // for w
	cells []uint16
	codes []uint8

	table int
	ratio float32 // of its scale to its extreme
	cost  float32 // about its squared error, in the units of u
}

// newBlocks returns room for count blocks, whose codes are consecutive.
func newBlocks(count, size int, weighted bool) ([]block, []uint8) {
	n := count * size
	blocks := make([]block, count)
	u := make([]float32, n)
	cells := make([]uint16, n)
	codes := make([]uint8, n)
	var w []float32
	if weighted {
		w = make([]float32, n)
	}
	for i := range blocks {
		lo, hi := i*size, (i+1)*size
		blocks[i] = block{u: u[lo:hi], cells: cells[lo:hi], codes: codes[lo:hi]}
		if weighted {
			blocks[i].room = w[lo:hi]
		}
	}
	return blocks, codes
}

// resize takes a length up to the one that the block was made with.
func (b *block) resize(n int) {
	if n == len(b.u) {
		return
	}
	b.u = b.u[:n]
	b.cells = b.cells[:n]
	b.codes = b.codes[:n]
}

// normalize gives b the values x, whose greatest in magnitude is extreme.
func (s *search) normalize(b *block, x []float32, extreme float32) {
	kernels.Normalize(b.u, b.cells, x, extreme, s.cellScale, s.cellOffset, uint16(s.cells-2))
}

// choose gives each block its best candidate and its codes under that, and then
// the ratio that fits those codes by least squares. The steps are separate loops
// so that the processor can overlap one block's with the next one's.
func (s *search) choose(blocks []block) {
	for i := range blocks {
		b := &blocks[i]
		candidate, cost := s.cheapest(b)
		b.table = candidate / s.ratios
		b.ratio = s.ratioList[candidate%s.ratios]
		b.cost = cost
	}
	for i := range blocks {
		b := &blocks[i]
		cross, square := kernels.NearestLevels(b.codes, b.u, b.w, s.tree(b.table), s.bits, 1/b.ratio)
		if fitted := cross / square; fitted > 0.5 && fitted < 2 {
			b.ratio = fitted
		}
	}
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
	if s.numbers != nil {
		return word | s.numbers[b.table]
	}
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
