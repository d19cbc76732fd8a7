package sketch

import (
	"cmp"
	"math"
	"math/bits"
	"slices"
)

const (
	// maxLevel leaves one cell for each sign and exponent.
	maxLevel = 2046 + mantissaBits
	// Past cachedCells, cells are fetched for prefetchBatch values at a time. Both are tuned:
	// a smaller table stays in cache, where prefetching is wasted work.
	cachedCells, prefetchBatch = 1 << 12, 128
)

// table holds the cells of a pass. They lie on an even grid, whose width doubles
// with each level, and are also cut at every power of two and around 0. Only cells
// with values exist, so a tail costs no more than its values do.
//
// The level rises until the cells fit the capacity. Where it stops depends on the
// set of values alone, and so not on the order of adding and merging.
type table struct {
	capacity, level int
	weighted        bool
	cells           []cell
	prefetched      uint64  // keeps the reads of prefetch from being optimised away
	index           []int32 // 1 + a cell's place, by linear probing; a quarter full at most
}

func exponent(value uint64) int { return int(value >> mantissaBits & 0x7ff) }

// freeBits masks the low bits in which the values of a cell may differ. Zero has none, and so
// has a cell of its own. The &63 changes nothing, and spares the shift a check of its range.
func freeBits(value uint64, level int) uint64 {
	return (1<<(uint(min(max(level-exponent(value), 0), mantissaBits))&63) - 1) & -min(value, 1)
}

func sameCell(a, b uint64, level int) bool { return a|freeBits(a, level) == b|freeBits(b, level) }

// find returns the cell of a value, which is new and empty if it had none.
func (t *table) find(value uint64) *cell {
	if 4*len(t.cells) >= len(t.index) {
		t.reindex(t.level)
	}
	mask := freeBits(value, t.level)
	key, last := value|mask, uint64(len(t.index)-1)
	for slot := mix(key) & last; ; slot = (slot + 1) & last {
		at := t.index[slot]
		if at == 0 {
			t.cells = append(t.cells, cell{near: value, far: value})
			t.index[slot] = int32(len(t.cells))
			return &t.cells[len(t.cells)-1]
		}
		c := &t.cells[at-1]
		if c.near|mask == key && (c.near != 0 || value == 0) {
			return c
		}
	}
}

// prefetch reads the cells that values are likely to need. In a loop this short their
// cache misses overlap, which those of add do not.
func (t *table) prefetch(values []uint64) {
	if len(t.cells) < cachedCells || len(t.index) == 0 {
		return
	}
	var places [prefetchBatch]int32
	index, cells := t.index, t.cells
	level, sum := t.level, uint64(0)
	for i, value := range values {
		places[i] = index[mix(value|freeBits(value, level))&uint64(len(index)-1)]
	}
	for _, at := range places[:len(values)] {
		sum += cells[max(at-1, 0)].count
	}
	t.prefetched = sum
}

// add takes in one value, in amortised O(1) time.
func (t *table) add(value uint64, weight float64) {
	c := t.find(value)
	c.near, c.far = min(c.near, value), max(c.far, value)
	c.count++
	switch {
	case !t.weighted:
		high, low := bits.Mul64(value&mantissa, value&mantissa)
		c.addSums(value&mantissa, 0, low, high, 0)
	case c.count == 1:
		c.sums[0], c.sums[2] = math.Float64bits(weight), value
	default:
		one := moments{anchor: value}
		one.weight.High = weight
		c.setMoments(c.moments().join(one))
	}
	if len(t.cells) > t.capacity {
		t.coarsen()
	}
}

// put takes in a cell of this level or a lower one.
func (t *table) put(other cell) {
	c := t.find(other.near)
	if c.count == 0 {
		*c = other
	} else {
		c.join(&other, t.weighted)
	}
}

// merge takes in the cells of a table at the given level.
func (t *table) merge(level int, cells []cell) {
	if level > t.level {
		t.reindex(level)
	}
	for _, c := range cells {
		t.put(c)
		if len(t.cells) > t.capacity {
			t.coarsen()
		}
	}
}

// reindex moves to a level, in place, and joins the cells that meet there.
func (t *table) reindex(level int) {
	cells := t.cells
	size := 4 << bits.Len(uint(len(cells)))
	if size > len(t.index) {
		t.index = make([]int32, size)
	} else {
		clear(t.index)
	}
	t.level, t.cells = level, cells[:0]
	for _, c := range cells {
		t.put(c)
	}
}

// coarsen moves to the lowest level at which two cells meet. That is mostly the next one, so it
// tries that before it sorts the cells to find out.
func (t *table) coarsen() {
	t.reindex(t.level + 1)
	if len(t.cells) <= t.capacity {
		return
	}
	sortCells(t.cells)
	level := maxLevel
	for i := 1; i < len(t.cells); i++ {
		a, b := t.cells[i-1].near, t.cells[i].near
		if a != 0 && a^b <= mantissa { // of one sign and exponent
			level = min(level, exponent(a)+bits.Len64(a^b))
		}
	}
	t.reindex(level)
}

func sortCells(cells []cell) {
	slices.SortFunc(cells, func(a, b cell) int { return cmp.Compare(a.near, b.near) })
}

// sorted returns a copy of the cells in the order of their bits.
func (t *table) sorted() []cell {
	cells := slices.Clone(t.cells)
	sortCells(cells)
	return cells
}
