package kernels

const (
	// countChunk is small, as each value of a chunk needs room to spill.
	countChunk = 1 << 11
	// countShift is where a word's count starts. The bits below it hold the sum of up to
	// 2¹⁶ fractions of 32 bits.
	countShift = 48
	// From fullCount on, a word's count wraps with the next value.
	fullCount = 1<<64 - 1<<countShift
)

// Counter is a histogram of unweighted values. It adds in integers, so its totals
// do not depend on the order of the values or on how counters shared them.
type Counter struct {
	grid Grid
	// A word has a bucket's count in its top 16 bits, and its fractions below.
	words []uint64
	// When a count wraps, the word's high half spills here, under its bucket.
	spills []uint64
}

// Reset empties c and gives it a grid.
func (c *Counter) Reset(g Grid) {
	g.check()
	c.grid = g
	c.spills = c.spills[:0]
	if cap(c.words) <= g.Buckets {
		c.words = make([]uint64, g.Buckets+1)
		return
	}
	c.words = c.words[:g.Buckets+1]
	clear(c.words)
}

// Count adds x to c and returns the sum of fraction² (see [Grid.Locate]), each to
// within 2⁻⁴⁸. A value off the grid is left out and flagged in bit i%32 of strays[i/32].
func Count[T Float](c *Counter, strays []uint32, x []T) float64 {
	must(len(c.words) > 0 && len(strays) == flagWords(len(x)),
		"Count needs a Counter that was reset, and a flag for each value")
	squares := 0.0
	for lo := 0; lo < len(x); lo += countChunk {
		hi := min(lo+countChunk, len(x))
		squares += float64(float64(count(c, strays[lo/flagBits:flagWords(hi)], x[lo:hi])) * 0x1p-48)
	}
	return squares
}

// count returns the sum of fraction² in units of 2⁻⁴⁸.
//
//go:noinline
func count[T Float](c *Counter, strays []uint32, x []T) uint64 {
	f := c.grid.fixed()
	squares, done := countVector(c, strays, x, f)
	clear(strays[done/flagBits:])
	for i := done; i < len(x); i++ {
		plain, more := countPlain(c.words[:f.buckets], x[i:], f)
		i, squares = i+plain, squares+more
		if i == len(x) {
			break
		}
		slot, fraction := f.locate(float64(x[i]))
		if slot == f.buckets {
			strays[i/flagBits] |= 1 << (i % flagBits)
			continue
		}
		word := c.words[slot] + (1<<countShift | uint64(fraction)) // the count wraps
		c.spills = append(c.spills, uint64(slot)<<32|word>>32)
		c.words[slot] = uint64(uint32(word))
		squares += uint64(fraction) * uint64(fraction) >> 16
	}
	return squares
}

// countPlain counts up to the first value that is off the grid, or whose count would wrap. With
// those left to the caller, all that it needs stays in registers.
//
//go:noinline
func countPlain[T Float](words []uint64, x []T, f fixedPoint) (done int, squares uint64) {
	first := uint64(f.first)
	for i, v := range x {
		sum := f.lifted(float64(v))
		slot, fraction := sum>>32-first, uint64(uint32(sum))
		if slot >= uint64(len(words)) {
			return i, squares
		}
		word := words[slot]
		if word >= fullCount {
			return i, squares
		}
		words[slot] = word + fraction + 1<<countShift
		squares += fraction * fraction >> 16
	}
	return len(x), squares
}

// Totals sets sums[bucket] to the number of values and the sum of their fractions,
// over up to 2¹⁵ counters of one grid. It needs one entry a bucket.
func Totals(sums [][2]float64, counters []Counter) {
	must(len(counters) <= 1<<15, "Totals has too many counters")
	clear(sums)
	for i := range counters {
		must(counters[i].grid == counters[0].grid && len(sums) == counters[i].grid.Buckets,
			"Totals needs one grid, and a sum for each bucket")
		for _, spill := range counters[i].spills {
			if bucket := int(spill >> 32); bucket < len(sums) {
				sums[bucket][0] += 1 << (64 - countShift) // the count at which a word wraps
				sums[bucket][1] += float64(uint32(spill))
			}
		}
	}
	for b := range sums {
		var count, fractions int64
		for i := range counters {
			word := counters[i].words[b]
			count += int64(word >> countShift)
			fractions += int64(word & (1<<countShift - 1))
		}
		// Whole numbers add exactly, which leaves one rounding, the same for any counters.
		sums[b][0] += float64(count)
		sums[b][1] = sums[b][1] + float64(fractions>>32) + float64(float64(uint32(fractions))*0x1p-32)
	}
}
