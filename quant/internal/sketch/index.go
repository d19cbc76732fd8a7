package sketch

import (
	"math"
	"math/bits"

	"github.com/condense-go/condense/internal/grow"
)

const (
	// binades is the number of signs and exponents.
	binades = 1 << (64 - mantissaBits)
	// slotsPerCell bounds the size of an index. It is tuned: in a second pass, about one place of
	// the grid in ten has a cell.
	slotsPerCell = 32
	// Fewer cells than this stay in cache, where fetching them ahead is wasted work. It is tuned too.
	cachedCells = 1 << 13
)

// index finds a value's cell from its bits, by a shift and two loads. Where cells lie far apart,
// several share a slot, and it finds only the fullest.
type index struct {
	stale   bool // the cells have moved since it was built
	binades *[binades]binade
	places  []int32 // by slot, a cell's place in the table; any, if the slot has none
	fetched uint64  // keeps the reads of fetch from being optimised away
}

// binade has the slots for one sign and exponent.
type binade struct {
	first uint64 // the lowest bits of its first slot
	free  uint64 // masks the bits in which the values of a cell may differ
	// It has so many slots, from the start in places, of 2^shift values each.
	slots, start uint32
	shift        uint8
}

// update makes x serve the cells, which must not be empty.
func (x *index) update(cells []cell, level int) {
	switch {
	case x.binades == nil:
		x.binades = new([binades]binade)
	case !x.stale:
		return
	}
	x.stale = false
	x.places = x.places[:0]
	// A binade that had cells still has some, so all that were in use are written again.
	for lo, hi := 0, 0; lo < len(cells); lo = hi {
		which := cells[lo].near >> mantissaBits
		for hi < len(cells) && cells[hi].near>>mantissaBits == which {
			hi++
		}
		x.binades[which] = x.addBinade(cells, lo, hi, level)
	}
	x.places = append(x.places, 0) // for the values past the last slot
}

// addBinade gives slots to the cells from lo up to hi.
func (x *index) addBinade(cells []cell, lo, hi, level int) binade {
	first, last := cells[lo].near, cells[hi-1].near
	free := freeBits(last, level)
	if first>>mantissaBits == 0 {
		free = 0 // or 0 would share a cell with the least subnormals
	}
	// The slots of all binades must be counted in an int32.
	perCell := min(slotsPerCell, max(math.MaxInt32/2/len(cells), 1))
	shift := bits.Len64(free)
	for last>>shift-first>>shift >= uint64(perCell*(hi-lo)) {
		shift++
	}
	b := binade{
		first: first >> shift << shift, free: free, shift: uint8(shift),
		slots: uint32(last>>shift - first>>shift + 1), start: uint32(len(x.places)),
	}
	places := grow.Keeping(&x.places, int(b.start+b.slots))[b.start:]
	clear(places)
	previous := uint64(math.MaxUint64)
	for i := lo; i < hi; i++ {
		slot := (cells[i].near - b.first) >> shift
		if slot != previous || cells[i].count > cells[places[slot]].count {
			places[slot] = int32(i)
		}
		previous = slot
	}
	return b
}

// locate stores the place of each value's cell, if the index has it, and otherwise of any cell.
// It is a loop of its own so that count knows early where it will store.
func (x *index) locate(found []int32, values []float64) {
	binades, places := (*[binades]binade)(x.binades[:]), x.places
	for i, v := range values[:len(found)] {
		value := math.Float64bits(v + 0)
		b := &binades[value>>mantissaBits]
		slot := (value - b.first) >> (b.shift & 63)
		found[i] = places[uint64(b.start)+min(slot, uint64(b.slots))]
	}
}

// fetch reads the cells that were found. In a loop this short their cache misses overlap, which
// those of count do not.
func (x *index) fetch(cells []cell, found []int32) {
	if len(cells) < cachedCells {
		return
	}
	sum := uint64(0)
	for _, place := range found {
		sum += cells[place].count
	}
	x.fetched = sum
}

// count adds values without weights to the cells that were found, up to the first that belongs
// elsewhere. With that one left to the caller, all that the loop needs stays in registers.
//
//go:noinline
func (x *index) count(cells []cell, found []int32, values []float64) (done int) {
	values = values[:len(found)]
	for i, place := range found {
		value := math.Float64bits(values[i])
		c := &cells[place]
		if value-c.near > c.far-c.near { // seldom, once a cell has many values
			value = math.Float64bits(values[i] + 0)
			if !x.holds(c, value) {
				return i
			}
			c.near = min(c.near, value)
			c.far = max(c.far, value)
		}
		c.count++
		c.addToSum(value & mantissa)
		c.addToSquares(value & mantissa)
	}
	return len(found)
}

// weigh is count for values with weights.
func (x *index) weigh(cells []cell, found []int32, values, weights []float64) (done int) {
	for i, v := range values[:len(found)] {
		value := math.Float64bits(v + 0)
		c := &cells[found[i]]
		if !x.holds(c, value) {
			return i
		}
		c.add(value, weights[i]+0, true)
	}
	return len(found)
}

// holds reports whether a value belongs in c.
func (x *index) holds(c *cell, value uint64) bool {
	return (value^c.near)&^x.binades[value>>mantissaBits].free == 0
}
