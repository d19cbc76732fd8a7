package histogram

import (
	"cmp"
	"math"
	"slices"

	"github.com/condense-go/condense/internal/grow"
	"github.com/condense-go/condense/kernels"
	"github.com/condense-go/condense/quant/internal/dp"
	"github.com/condense-go/condense/quant/internal/points"
)

const (
	// Past this many chosen values, one more pass cuts their buckets finer. That bounds the memory
	// of a fit, whatever its length, and from about here it also saves time.
	defaultZoomAbove = 1 << 20
	// maxZoom is how many times finer than the grid's the buckets may get. The grid's rounding is then
	// still within the margin of a block.
	maxZoom = 1 << 12
	// A zoom makes buckets of at least this many values. It is tuned: fewer leave fewer to gather.
	zoomBucketValues = 8
	// indexedBuckets of the grid share an entry in a view's index.
	indexedBuckets = 32
)

// view is the buckets of f.sums: those of the grid at first, and after a zoom, parts of the chosen ones.
type view struct {
	scale    float64
	buckets  int
	segments []segment

	// zoom is how many of these make a bucket of the grid. If that is over 1, each segment starts at a
	// position on the grid, times zoom, and index has the segments that start before every few buckets.
	zoom   float64
	starts []float64
	index  []int32
}

func (v *view) reset(a *axis) {
	v.scale, v.buckets = a.Scale, a.Buckets
	v.segments = append(v.segments[:0], a.segments...)
	v.zoom, v.starts = 1, v.starts[:0]
	for _, s := range v.segments {
		v.starts = append(v.starts, float64(s.lo))
	}
}

// locate is kernels.Grid.Locate in the view.
func (f *Front) locate(x float64) (bucket int, fraction float64) {
	bucket, fraction = f.axis.locate(x)
	if f.view.zoom == 1 {
		return bucket, fraction
	}
	return f.view.refine(bucket, fraction)
}

// refine converts a place on the grid, which has 52 bits, with no rounding.
func (v *view) refine(bucket int, fraction float64) (int, float64) {
	position := float64((float64(bucket) + fraction) * v.zoom)
	lo, hi := v.index[bucket/indexedBuckets], v.index[bucket/indexedBuckets+1]
	after, found := slices.BinarySearch(v.starts[lo:hi], position)
	i := int(lo) + after
	if !found {
		i--
	}
	if i < 0 {
		return v.buckets, 0
	}
	s, within := &v.segments[i], position-v.starts[i]
	if within >= float64(s.hi-s.lo) {
		return v.buckets, 0
	}
	return s.lo + int(within), within - float64(int(within))
}

// zoomFactor returns into how many parts to cut each chosen bucket, or 1 if that does not pay.
func (f *Front) zoomFactor() int {
	values := f.chosenWeight * f.valuesPerWeight * f.unseen
	if f.job.Objective != dp.Mean || !(values > float64(cmp.Or(f.zoomAbove, defaultZoomAbove))) {
		return 1
	}
	v := &f.view
	reach := max(-v.segments[0].origin, v.segments[len(v.segments)-1].end())
	most := min(maxZoom/v.zoom, maxPosition/reach, kernels.MaxBuckets/float64(f.chosenBuckets))
	if most < refinement {
		return 1
	}
	// As many buckets survive again, so the root balances their work against that on the values.
	most = min(most, math.Sqrt(values/float64(f.chosenBuckets)*zoomBucketValues))
	factor := refinement
	for float64(factor*refinement) <= most {
		factor *= refinement
	}
	return factor
}

// zoomIn makes blocks of what is not chosen, and fills a histogram of the rest, finer by a factor.
// Those blocks and the strays are its tails.
func (f *Front) zoomIn(factor int) error {
	f.makeBlocks()
	f.insertBlocks()
	f.narrowView(factor)
	if err := f.job.Afford(int64(f.view.buckets), 2*bucketSize, "buckets"); err != nil {
		return err
	}
	grow.Zeroed(&f.sums, f.view.buckets)
	grow.Zeroed(&f.lows, f.view.buckets)
	f.fineSquares, f.ordered = points.DoubleDouble{}, false
	if err := f.runSecondPass((*zooming)(f)); err != nil {
		return err
	}
	// The part of the earlier squares that lies in these buckets now gives way to their own.
	squares := f.fineSquares.High + f.fineSquares.Low
	replaced := points.DoubleDouble{High: squares}
	for b := range f.sums {
		sum, low := &f.sums[b], f.lows[b]
		sum[0], sum[1] = sum[0]+low[0], sum[1]+low[1]
		part := float64(b % factor)
		replaced = replaced.Plus(float64(part * (float64(part*sum[0]) + float64(2*sum[1]))))
	}
	f.inner = f.inner.Plus(f.unscaled(float64(f.squares*float64(factor*factor)) - (replaced.High + replaced.Low)))
	f.squares, f.group = squares, factor/refinement
	return nil
}

// narrowView makes a segment of each stretch of chosen buckets.
func (f *Front) narrowView(factor int) {
	v, by := &f.view, float64(factor)
	earlier := len(v.segments)
	count := 0
	for i, s := range v.segments[:earlier] {
		for b := s.lo; b < s.hi; b++ {
			if !f.isChosen(b) {
				continue
			}
			if b == s.lo || !f.isChosen(b-1) {
				v.segments = append(v.segments, segment{origin: s.edge(b) * by, lo: count})
				v.starts = append(v.starts, (v.starts[i]+float64(b-s.lo))*by)
			}
			count += factor
			v.segments[len(v.segments)-1].hi = count
		}
	}
	v.segments, v.starts = slices.Delete(v.segments, 0, earlier), slices.Delete(v.starts, 0, earlier)
	v.scale, v.zoom = v.scale*by, v.zoom*by
	v.buckets = count
	for i := range grow.To(&v.index, f.axis.Buckets/indexedBuckets+2) {
		before, _ := slices.BinarySearch(v.starts, float64(i*indexedBuckets)*v.zoom)
		v.index[i] = int32(before)
	}
}

// zooming is a pass that fills the finer histogram.
type zooming Front

// Run collects what the second pass would.
func (pass *zooming) Run(worker, piece int) error { return (*gathering)(pass).Run(worker, piece) }

// Merge adds one stripe, a batch at a time. The buckets may be too many for the cache, and the
// loop that first reads a batch's is short, so that its misses overlap.
func (pass *zooming) Merge(piece int) error {
	const batch = 128
	f := (*Front)(pass)
	slot := f.slotOf(piece)
	var buckets [batch]int
	var fractions [batch]float64
	for start := 0; start < len(slot.x); start += batch {
		x := slot.x[start:min(start+batch, len(slot.x))]
		for i := range x {
			buckets[i], fractions[i] = f.locate(x[i])
		}
		touch(f.sums, f.lows, buckets[:len(x)])
		for i, bucket := range buckets[:len(x)] {
			weight := 1.0
			if len(slot.w) > 0 {
				weight = slot.w[start+i]
			}
			if bucket < f.view.buckets {
				f.addFine(bucket, fractions[i], weight)
			}
		}
	}
	return nil
}

// touch brings buckets into the cache, as Go has no prefetch. Its result only keeps the reads.
//
//go:noinline
func touch(sums, lows [][2]float64, buckets []int) (ignored uint64) {
	for _, bucket := range buckets {
		if bucket < len(sums) {
			ignored += math.Float64bits(sums[bucket][0]) + math.Float64bits(lows[bucket][0])
		}
	}
	return ignored
}

// addFine adds a value to the finer histogram, with compensated sums.
func (f *Front) addFine(bucket int, fraction, weight float64) {
	sum, low := &f.sums[bucket], &f.lows[bucket]
	moment := float64(weight * fraction)
	weights := points.DoubleDouble{High: sum[0], Low: low[0]}.Plus(weight)
	moments := points.DoubleDouble{High: sum[1], Low: low[1]}.Plus(moment)
	sum[0], low[0] = weights.High, weights.Low
	sum[1], low[1] = moments.High, moments.Low
	f.fineSquares = f.fineSquares.Plus(float64(moment * fraction))
}

// dropUnchosen keeps those of a stripe's values that are strays, or in a chosen bucket of the view.
func (f *Front) dropUnchosen(slot *stripeState) {
	kept := 0
	for i, x := range slot.x {
		bucket, fraction := f.axis.locate(x)
		if bucket < f.axis.Buckets {
			bucket, _ = f.view.refine(bucket, fraction)
			if bucket == f.view.buckets || !f.isChosen(bucket) {
				continue
			}
		}
		slot.x[kept] = x
		if len(slot.w) > 0 {
			slot.w[kept] = slot.w[i]
		}
		kept++
	}
	slot.x, slot.w = slot.x[:kept], slot.w[:min(kept, len(slot.w))]
}
