package packed

import (
	"math"
	"math/bits"
	"slices"
)

// Scales are handled as the bits of their magnitudes, which grow nearly as
// their logarithms do. An octave is the distance from a number to its double.
const (
	octave       = 1 << 23
	greatestBits = 0x7f7fffff
	// wordValues is how many pairs of a magnitude and a table a word can name.
	wordValues = 1 << 15
)

func magnitudeBits(v float32) int64 { return int64(math.Float32bits(v) &^ (1 << 31)) }

// scaleRange describes the blocks' extremes that are not 0.
type scaleRange struct {
	least, greatest int64
	typical         float32 // about the median magnitude; 0 if there is none
}

// rangeOf leaves out extremes so far below the typical one that float32 could
// not add them to it. Their blocks become 0.
func rangeOf(extremes []float32) scaleRange {
	r, count := scaleRange{least: greatestBits}, 0
	for _, v := range extremes {
		if bits := magnitudeBits(v); bits != 0 {
			r.least, r.greatest = min(r.least, bits), max(r.greatest, bits)
			count++
		}
	}
	if count == 0 {
		return scaleRange{}
	}
	// The median of 64 to 128 evenly spaced ones will do. An odd stride keeps out of step with the rows.
	some := make([]int64, 0, 128)
	stride, skip := count/64|1, 0
	for _, v := range extremes {
		if v == 0 {
			continue
		}
		skip--
		if skip < 0 {
			some, skip = append(some, magnitudeBits(v)), stride-1
		}
	}
	slices.Sort(some)
	median := some[len(some)/2]
	r.least, r.typical = max(r.least, median-24*octave), math.Float32frombits(uint32(median))
	return r
}

// roomForTables returns the most tables that leave a word enough magnitudes:
// about as many in each octave as a table has levels.
func (r scaleRange) roomForTables(codeBits int) int {
	magnitudes := (r.greatest - r.least + 2*octave) << codeBits / octave
	return wordValues >> bits.Len64(uint64(magnitudes))
}

// scaleGrid is the scales that a block's word can name: those whose bits are
// base + m·step, for each positive multiple m of unit.
type scaleGrid struct {
	base, step, unit int64
}

// grid spans the range with a factor of 2 to spare on each side, or less if the
// search's reach is below 1. The greatest extreme is on the grid, so that a
// constant tensor is exact, and no scale times greatestLevel overflows.
func (r scaleRange) grid(tables int, reach, greatestLevel float32) scaleGrid {
	ceiling := int64(greatestBits)
	if greatestLevel > 1 {
		ceiling = magnitudeBits(math.MaxFloat32/greatestLevel) - 1
	}
	// The bits of a subnormal number grow as the number does.
	spare := int64(octave * reach)
	greatest, least := min(r.greatest, ceiling), max(r.least-spare, r.least/2)
	headroom := min(spare, greatest, ceiling-greatest)
	unit := int64(tableMask(tables) + 1)
	last := wordValues - unit
	step := max(1, (greatest+headroom-least)/last)
	spacing := unit * step
	base := greatest + headroom/spacing*spacing - last*step
	return scaleGrid{max(base, greatest%spacing-spacing), step, unit}
}

// nearest returns the scale that is closest to wanted, and its part of a word.
func (g scaleGrid) nearest(wanted float32) (scale float32, word uint16) {
	sign := math.Float32bits(wanted) & (1 << 31)
	bits := magnitudeBits(wanted)
	spacing := g.unit * g.step
	m := int64(uint32(max(bits-g.base, 0)+spacing/2)/uint32(spacing)) * g.unit
	m = min(max(m, g.unit), wordValues-g.unit)
	nearest := g.base + m*g.step
	if bits == 0 || nearest == 0 || bits+2*octave < nearest {
		return 0, 0
	}
	return math.Float32frombits(uint32(nearest) | sign), uint16(m) | uint16(sign>>16)
}
