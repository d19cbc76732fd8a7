package histogram

import (
	"math"
	"slices"

	"github.com/condense-go/condense/kernels"
	"github.com/condense-go/condense/quant/internal/column"
)

// maxSegments lets a byte number the segments and the gaps around them.
const maxSegments = 127

// segment is buckets that lie side by side on the axis, from lo up to hi.
type segment struct {
	origin float64 // where the first starts, in buckets from 0
	lo, hi int
}

// edge returns where a bucket starts, in buckets from 0.
func (s *segment) edge(bucket int) float64 { return s.origin + float64(bucket-s.lo) }

func (s *segment) end() float64 { return s.edge(s.hi) }

// axis places values in buckets of one width. Far groups have a segment each, and what lies
// between those is off the grid.
//
// The kernels know only a grid of one segment. For several, each value first gets the addition
// that the kernels would make, with its own segment's number. That rounds it once, as they would.
type axis struct {
	kernels.Grid // of no buckets if every value is to be gathered
	segments     []segment

	// For several segments: the greatest value before each and in each, and by the number of
	// those below a value, what to add to it. That is NaN between segments.
	thresholds []float64
	lifts      [2*maxSegments + 2]float64
	abs        bool
}

// set lays out a.segments, which number the buckets in order.
func (a *axis) set(scale float64, abs bool) {
	buckets := a.segments[len(a.segments)-1].hi
	if len(a.segments) == 1 {
		a.Grid = kernels.Grid{Scale: scale, Origin: a.segments[0].origin, Buckets: buckets, Abs: abs}
		return
	}
	a.Grid, a.abs = kernels.Grid{Scale: scale, Origin: kernels.MaxBuckets, Buckets: buckets}, abs
	a.thresholds, a.lifts[0] = a.thresholds[:0], math.NaN()
	for i, s := range a.segments {
		// Within half a unit of its end, a value would round into the next segment.
		start, end := s.origin/scale, (s.end()-0x1p-33)/scale
		a.thresholds = append(a.thresholds, math.Nextafter(start, math.Inf(-1)), math.Nextafter(end, math.Inf(-1)))
		a.lifts[2*i+1] = (kernels.MaxBuckets + float64(s.lo) - s.origin) / scale
		a.lifts[2*i+2] = math.NaN()
	}
}

// locate is kernels.Grid.Locate for a position.
func (a *axis) locate(v float64) (bucket int, fraction float64) {
	if len(a.segments) > 1 {
		below, _ := slices.BinarySearch(a.thresholds, v)
		v += a.lifts[below]
	}
	return a.Locate(v)
}

// place returns a batch as the kernels are to see it.
func (a *axis) place(values *column.Column, w *worker) (wide []float64, narrow []float32) {
	if len(a.segments) <= 1 {
		return values.F64, values.F32
	}
	placed, codes := w.placed[:values.Len()], w.codes[:values.Len()]
	x := values.Values(placed, 0)[:len(placed)]
	if a.abs {
		for i, v := range x {
			placed[i] = math.Abs(v)
		}
		x = placed
	}
	kernels.Assign(codes, x, a.thresholds)
	for i, code := range codes {
		placed[i] = x[i] + a.lifts[code]
	}
	return placed, nil
}
