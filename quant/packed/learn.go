package packed

import (
	"cmp"
	"slices"

	"github.com/condense-go/condense/quant"
)

const (
	// Each of the learningRounds costs a search of the whole sample.
	learningRounds = 2
	// overRelaxation moves a level past its mean, as further rounds would. It converges below 2.
	overRelaxation = 1.6
)

// learn fits the tables to a sample of the blocks. Blocks of similar shape first
// share the table that is optimal for them. Then, in each round, every block
// chooses a table and a scale, and every level moves to the values that chose it:
// Lloyd's algorithm for a gain-shape quantizer with several codebooks.
func (s *search) learn(src *source, extremes []float32, drawn sample, set *settings) error {
	if len(drawn.indices) == 0 {
		s.tabulate()
		return nil
	}
	blocks, _ := newBlocks(len(drawn.indices), s.block, src.importance != nil)
	load := func() {
		for i, index := range drawn.indices {
			s.load(&blocks[i], src, index, extremes[index])
		}
	}
	load()
	if reach := reachOf(blocks); reach < 1 {
		s.setReach(reach)
		load()
	}
	weights := drawn.weights
	if err := s.seed(blocks, weights, set); err != nil {
		return err
	}
	batch := blocksInBatch(s.block)
	for range learningRounds {
		s.tabulate()
		err := set.inParallel(ceilDiv(len(blocks), batch), func() func(int) {
			return func(job int) { s.choose(blocks[job*batch : min((job+1)*batch, len(blocks))]) }
		})
		if err != nil {
			return err
		}
		s.moveLevels(blocks, weights, set.zero)
	}
	if s.levelSize() == 2 {
		for i, level := range s.levels {
			s.levels[i] = roundToHalf(level)
		}
	}
	s.tabulate()
	return nil
}

// reachOf returns the least power of two that is a sufficient reach for the
// blocks. It is below 1 only if each block's values have one sign.
func reachOf(blocks []block) float32 {
	reach := float32(0x1p-12)
	for i := 0; i < len(blocks) && reach < 1; i++ {
		for _, u := range blocks[i].u {
			for reach+reach < 1-u {
				reach *= 2
			}
		}
	}
	return reach
}

// levelSize returns the bytes to store a level in. Just below 1, float16 has
// steps of 2⁻¹¹, which may be too coarse beside the cells.
func (s *search) levelSize() int {
	isInexact := func(level float32) bool { return roundToHalf(level) != level }
	if s.cellScale > 1<<11 && slices.ContainsFunc(s.levels, isInexact) {
		return 4
	}
	return 2
}

// seed cuts the blocks, in order of shape, into a group for each table, and
// fits the table by exact k-means to the group's values, gathered by pairs of cells.
func (s *search) seed(blocks []block, weights []float64, set *settings) error {
	var zero quant.Option
	if set.zero {
		zero = quant.WithZero()
	}
	order, errs := s.byShape(blocks), make([]error, s.tables)
	err := set.inParallel(s.tables, func() func(int) {
		var book quant.Codebook
		var workspace quant.Workspace
		sums, masses := make([]float64, s.cells/2), make([]float64, s.cells/2)
		return func(table int) {
			clear(sums)
			clear(masses)
			lo := table * len(order) / s.tables
			for _, key := range order[lo:max((table+1)*len(order)/s.tables, lo+1)] {
				b, weight := &blocks[uint32(key)], weights[uint32(key)]
				for i, cell := range b.cells {
					w := b.weigh(i, weight)
					sums[cell/2] += float64(w * float64(b.u[i]))
					masses[cell/2] += w
				}
			}
			used := 0
			for cell, mass := range masses {
				if mass > 0 {
					sums[used], masses[used] = sums[cell]/mass, mass
					used++
				}
			}
			errs[table] = quant.FitInto(&book, &workspace, sums[:used], 1<<s.bits,
				quant.WithWeights(masses[:used]), quant.WithThreads(1), zero)
			if errs[table] == nil {
				fillTable(s.table(table), book.Levels, 1)
			}
		}
	})
	return cmp.Or(err, cmp.Or(errs...))
}

// byShape orders blocks by how far their values lie below their extreme. The low
// 32 bits of each key are a block's index.
func (s *search) byShape(blocks []block) []uint64 {
	keys := make([]uint64, len(blocks))
	for i := range keys {
		keys[i] = uint64(i)
	}
	if s.tables == 1 {
		return keys
	}
	zero := max(int(s.cellOffset), 0)
	for i := range blocks {
		distance := 0
		for _, cell := range blocks[i].cells {
			distance += max(int(cell)-zero, zero-int(cell))
		}
		keys[i] |= uint64(distance) << 32
	}
	slices.Sort(keys)
	return keys
}

// weigh returns the weight of value i in a block of the given weight.
func (b *block) weigh(i int, weight float64) float64 {
	if b.w == nil {
		return weight
	}
	return float64(weight * float64(b.w[i]))
}

// moveLevels moves each level to where it best serves the values that chose it.
// If zero is set, a level of 0 stays.
func (s *search) moveLevels(blocks []block, weights []float64, zero bool) {
	type moments struct{ cross, square float64 }
	all := make([]moments, len(s.levels))
	for i := range blocks {
		b := &blocks[i]
		table := all[b.table<<s.bits:]
		ratio := float64(b.ratio)
		u := b.u[:len(b.codes)]
		weight := float64(weights[i] * ratio)
		for j, code := range b.codes {
			w, m := b.weigh(j, weight), &table[code]
			m.cross += float64(w * float64(u[j]))
			m.square += float64(w * ratio)
		}
	}
	for i, m := range all {
		if m.square > 0 && (!zero || s.levels[i] != 0) {
			s.levels[i] += float32(overRelaxation * (m.cross/m.square - float64(s.levels[i])))
		}
	}
}
