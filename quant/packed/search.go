package packed

import (
	"slices"

	"github.com/condense-go/condense/kernels"
)

// search finds a good table and scale for a block.
//
// It sees a block in units of its extreme, so that the values lie in [-1, 1] and
// one of them is 1. A candidate is a table times a ratio near 1. The range is cut
// into cells, and the error of every cell under every candidate is tabulated: a
// block's error under all candidates at once is then the sum of one row for each
// of its values.
type search struct {
	plan
	// The cells cover the values from 1 - 2·reach to 1. Value u lies at u·cellScale + cellOffset.
	reach, cellScale, cellOffset float32

	ratioList []float32
	levels    []float32 // the tables, each ascending
	trees     []float32 // the same, each as a kernels.LevelTree

	candidates int       // table·ratios + ratio, then repeats up to a multiple of 16
	costs      []float32 // by cell, then candidate
}

func newSearch(p plan) *search {
	s := &search{plan: p, candidates: ceilDiv(p.tables*p.ratios, 16) * 16, ratioList: make([]float32, p.ratios)}
	s.levels, s.trees = make([]float32, p.tables<<p.bits), make([]float32, p.tables*kernels.LevelTreeSize(p.bits))
	s.costs = make([]float32, p.cells*s.candidates)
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

// block is a block on its way through the search.
type block struct {
	u, w  []float32 // its values in units of its extreme, and their importance or nil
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
			blocks[i].w = w[lo:hi]
		}
	}
	return blocks, codes
}

// load fills b with the source's block of that index, the last of which may be short.
func (s *search) load(b *block, src *source, index int, extreme float32) {
	lo := index * s.block
	if n := min(s.block, src.n-lo); n != len(b.u) {
		b.u = b.u[:n]
		b.cells = b.cells[:n]
		b.codes = b.codes[:n]
	}
	if b.w != nil {
		b.w = src.importances(b.w[:len(b.u)], lo)
	}
	kernels.Normalize(b.u, b.cells, src.values(b.u, lo), extreme, s.cellScale, s.cellOffset, uint16(s.cells-2))
}

// choose gives each block its best candidate and its codes under that, and then
// the ratio that fits those codes by least squares. The steps are separate loops
// so that the processor can overlap one block's with the next one's.
func (s *search) choose(blocks []block) {
	for i := range blocks {
		b := &blocks[i]
		candidate, cost := kernels.CheapestColumn(s.costs, s.candidates, b.cells, b.w)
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
