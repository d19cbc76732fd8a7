package sketch

import (
	"math"
	"slices"

	"github.com/condense-go/condense/kernels"
)

// filterOctaves is log₂ of the buckets in a filter. It is tuned: their bits stay in cache.
const filterOctaves = 17

// openSet is the values that a later pass must look at. Forks share it, and it never changes.
type openSet struct {
	// An odd number of edges lie below an open value.
	edges []float64
	// filter picks the values whose bucket of a grid has an open one. Only copies of it are used. It
	// is nil where no grid suits the scale.
	filter *kernels.Picker
}

// newOpenSet puts an edge just below and at the top of each run of open pieces, on both sides
// of 0 for magnitudes.
func newOpenSet(pieces []piece, abs bool) openSet {
	var ranges [][2]float64
	for i := range pieces {
		p := &pieces[i]
		if p.open && i > 0 && pieces[i-1].open {
			ranges[len(ranges)-1][1] = p.hi
		} else if p.open {
			ranges = append(ranges, [2]float64{p.lo, p.hi})
		}
	}
	var o openSet
	for i := len(ranges) - 1; abs && i >= 0; i-- {
		o.edges = append(o.edges, math.Nextafter(-ranges[i][1], math.Inf(-1)), -ranges[i][0])
	}
	for _, r := range ranges {
		o.edges = append(o.edges, math.Nextafter(r[0], math.Inf(-1)), r[1])
	}
	if len(ranges) > 0 {
		o.makeFilter(ranges, abs)
	}
	return o
}

// makeFilter marks the buckets from each range's first to its last. A value's bucket never falls as
// the value grows, so none of the range is missed.
func (o *openSet) makeFilter(ranges [][2]float64, abs bool) {
	const mostOctave, mostOrigin = 900, 0x1p51 // within the limits of a Grid
	lo, hi := ranges[0][0], ranges[len(ranges)-1][1]
	_, octave := math.Frexp(hi - lo)
	scale := math.Ldexp(1, filterOctaves-octave)
	origin := math.Floor(lo * scale)
	suits := max(octave, -octave)+filterOctaves <= mostOctave && hi-lo <= math.MaxFloat64
	if !suits || math.Abs(origin) > mostOrigin {
		return
	}
	// One bucket more is for the origin's rounding, and one for a value's.
	grid := kernels.Grid{Scale: scale, Origin: origin, Buckets: int((hi-lo)*scale) + 3, Abs: abs}
	buckets := make([]uint32, grid.Buckets/32+1)
	for _, r := range ranges {
		first, _ := grid.Locate(r[0])
		last, _ := grid.Locate(r[1])
		for bucket := first; bucket <= last; bucket++ {
			buckets[bucket/32] |= 1 << (bucket % 32)
		}
	}
	o.filter = new(kernels.Picker)
	o.filter.Reset(grid, buckets)
}

// mark sets the low bit for each value that is open.
func (o *openSet) mark(open []uint16, values []float64) {
	if len(o.edges) <= math.MaxUint16 {
		kernels.Assign(open, values, o.edges)
		return
	}
	for i, v := range values {
		below, _ := slices.BinarySearch(o.edges, v)
		open[i] = uint16(below & 1)
	}
}
