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
func (s *search) learn(from *scaled, drawn sample) error {
	if len(drawn.indices) == 0 {
		s.tabulate()
		return nil
	}
	blocks := from.loadSample(s, drawn)
	if reach := reachOf(blocks); reach < 1 {
		s.setReach(reach)
		blocks = from.loadSample(s, drawn)
	}
	set, weights := from.settings, drawn.weights
	if err := s.seed(blocks, weights, set); err != nil {
		return err
	}
	batch := blocksInBatch(set.size)
	for range learningRounds {
		s.tabulate()
		err := set.inParallel(ceilDiv(len(blocks), batch), func() func(int) {
			return func(job int) { s.choose(blocks[job*batch : min((job+1)*batch, len(blocks))]) }
		})
		if err != nil {
			return err
		}
		s.moveLevels(blocks, weights)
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

// hasZero reports whether a table must have a level of 0. From 4 bits on that costs only 2% of the error, so all
// do, unless the weights lie far from 0. Otherwise a few do, for the blocks that need one.
func (s *search) hasZero(table int) bool { return s.bits >= 4 && s.reach == 1 || table%4 == 0 }

// seed cuts the blocks, in order of shape, into a group for each table, and fits the table to the group.
func (s *search) seed(blocks []block, weights []float64, set *settings) error {
	order, errs := s.byShape(blocks), make([]error, s.tables)
	err := set.inParallel(s.tables, func() func(int) {
		fitter := newTableFitter(s)
		return func(table int) {
			lo := table * len(order) / s.tables
			for _, key := range order[lo:max((table+1)*len(order)/s.tables, lo+1)] {
				fitter.add(&blocks[uint32(key)], weights[uint32(key)])
			}
			book, err := fitter.fit(set.zero || s.hasZero(table))
			if err == nil {
				fillTable(s.table(table), book.Levels, 1)
			}
			errs[table] = err
		}
	})
	return cmp.Or(err, cmp.Or(errs...))
}

// tableFitter fits a table by exact k-means to the values of some blocks, gathered by pairs of cells.
type tableFitter struct {
	levels       int
	sums, masses []float64
}

func newTableFitter(s *search) *tableFitter {
	return &tableFitter{1 << s.bits, make([]float64, s.cells/2), make([]float64, s.cells/2)}
}

func (f *tableFitter) add(b *block, weight float64) {
	for i, cell := range b.cells {
		w := b.weigh(i, weight)
		f.sums[cell/2] += float64(w * float64(b.u[i]))
		f.masses[cell/2] += w
	}
}

// fit forgets the blocks afterwards.
func (f *tableFitter) fit(zero bool) (*quant.Codebook, error) {
	defer clear(f.sums)
	defer clear(f.masses)
	used := 0
	for cell, mass := range f.masses {
		if mass > 0 {
			f.sums[used], f.masses[used] = f.sums[cell]/mass, mass
			used++
		}
	}
	settings := quant.Settings{Zero: zero, Threads: 1}
	return quant.Fit(f.sums[:used], f.levels, append(settings.Options(), quant.WithWeights(f.masses[:used]))...)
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
// A level of 0 stays.
func (s *search) moveLevels(blocks []block, weights []float64) {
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
		if m.square > 0 && s.levels[i] != 0 {
			s.levels[i] += float32(overRelaxation * (m.cross/m.square - float64(s.levels[i])))
		}
	}
}
