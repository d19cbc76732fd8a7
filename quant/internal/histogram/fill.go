package histogram

import (
	"math/bits"

	"github.com/condense-go/condense/internal/grow"
	"github.com/condense-go/condense/internal/parallel"
	"github.com/condense-go/condense/kernels"
	"github.com/condense-go/condense/quant/internal/column"
	"github.com/condense-go/condense/quant/internal/points"
)

// The lengths are tuned: a longer stripe is merged less often, and shares less evenly among
// threads. They fix the order of additions, so changing them changes bits.
const (
	// stripe is the values that a thread takes at a time.
	stripe = 1 << 18
	// Sums of real weights are merged after each stripe, bucket by bucket. Such a stripe has
	// stripePerBucket values for each, up to weightedStripe.
	stripePerBucket = 16
	weightedStripe  = 1 << 20
)

const (
	// A worker's own histogram must be worth this many values a bucket.
	valuesPerBucket = 4
	// maxWorkers is well within the counters that kernels.Totals takes.
	maxWorkers = 1 << 10
	// bucketSize is the bytes of a bucket's two sums, and counterSize those of its counter.
	bucketSize, counterSize = 16, 8
	// workerSize is the most bytes that a worker takes beside its histograms: a window and its batches.
	workerSize = 1 << 20
	// What only saves time, such as further workers, may take one part in spareShare of the memory limit.
	spareShare = 4
)

// filling is the first pass.
type filling Front

// fill makes the histogram, and leaves the values off the grid in f.points.
func (f *Front) fill() error {
	n, buckets := f.column.Len(), f.axis.Buckets
	// Positions are rounded to 2⁻³³ of a bucket, and sums of real weights round too.
	f.stripe, f.rounding = stripe, 0x1p-33
	if f.column.Weighted {
		f.stripe = min(max(stripe, stripePerBucket*buckets), weightedStripe)
		f.stripe -= f.stripe % column.Window
		// A sum rounds once for each value of a stripe, and once for each stripe.
		f.rounding += float64(float64(f.stripe+n/f.stripe) * 0x1p-53)
	}
	stripes := (n-1)/f.stripe + 1
	if err := f.job.Afford(int64(buckets), bucketSize+f.workerBucketSize(), "buckets"); err != nil {
		return err
	}
	workers := min(f.job.Threads, stripes, n/buckets/valuesPerBucket+1, f.affordableWorkers(buckets))
	grow.Keeping(&f.workers, workers)
	grow.Keeping(&f.slots, parallel.Slots(workers))
	if !f.column.Weighted {
		for i := range grow.Keeping(&f.counters, workers) {
			f.counters[i].Reset(f.axis.Grid)
		}
	}
	f.points.Reset()
	f.squares = 0
	f.gathered = 0
	f.zeroWeight = false
	if err := parallel.InOrder(f.job.Ctx, workers, len(f.slots), stripes, (*filling)(f)); err != nil {
		return err
	}
	grow.To(&f.sums, buckets)
	if !f.column.Weighted {
		kernels.Totals(f.sums, f.counters)
	}
	f.strays, f.gridSquares = f.gathered, f.squares
	f.view.reset(&f.axis)
	f.blocks, f.inner = f.blocks[:0], points.DoubleDouble{}
	return f.points.Order(f.job)
}

// workerBucketSize is the bytes that a worker takes for a bucket: a counter, or the sums of two slots.
func (f *Front) workerBucketSize() int64 {
	if f.column.Weighted {
		return 2 * bucketSize
	}
	return counterSize
}

// affordableWorkers returns how many may each have so many buckets.
func (f *Front) affordableWorkers(buckets int) int {
	if f.job.Limit == 0 {
		return maxWorkers
	}
	each := workerSize + int64(buckets)*f.workerBucketSize()
	return int(min(1+f.job.Limit/spareShare/each, maxWorkers))
}

// Run adds one stripe to a histogram. The first weighted one goes
// straight to the total.
func (pass *filling) Run(worker, piece int) error {
	f := (*Front)(pass)
	slot, w := f.startStripe(piece), &f.workers[worker]
	c, grid := f.column, f.axis.Grid
	var sums [][2]float64
	if c.Weighted && piece == 0 {
		sums = grow.Zeroed(&f.sums, grid.Buckets+1)
	} else if c.Weighted {
		sums = grow.Zeroed(&slot.sums, grid.Buckets+1)
	}
	slot.squares, slot.lightest = 0, 1
	for lo, hi := parallel.Bounds(piece, f.stripe, c.Len()); lo < hi; lo += batch {
		size := min(batch, hi-lo)
		values, err := w.reader.Batch(c, lo, lo+size)
		if err != nil {
			return err
		}
		flags, weights := w.flags[:(size+31)/32], values.Wide(w.weights[:size], 0)
		wide, narrow := f.axis.place(&values, w)
		switch {
		case c.Weighted && wide != nil:
			slot.squares += kernels.Histogram(sums, flags, wide, weights, grid)
		case c.Weighted:
			slot.squares += kernels.Histogram(sums, flags, narrow, weights, grid)
		case wide != nil:
			slot.squares += kernels.Count(&f.counters[worker], flags, wide)
		default:
			slot.squares += kernels.Count(&f.counters[worker], flags, narrow)
		}
		lightest, _ := kernels.Bounds(weights)
		slot.lightest = min(slot.lightest, lightest)
		if err := f.collect(slot, &values, lo, w.strays(flags)); err != nil {
			return err
		}
	}
	return nil
}

// strays returns the index of each flag. They are so rare that a branch on each word is quickest.
func (w *worker) strays(flags []uint32) []uint16 {
	indexes := w.indexes[:0]
	if w.flags == [len(w.flags)]uint32{} {
		return indexes
	}
	for word, set := range flags {
		for ; set != 0; set &= set - 1 {
			indexes = append(indexes, uint16(32*word+bits.TrailingZeros32(set)))
		}
	}
	return indexes
}

// Merge adds what depends on order to the total.
func (pass *filling) Merge(piece int) error {
	f := (*Front)(pass)
	slot := f.slotOf(piece)
	if f.column.Weighted && piece > 0 {
		total := f.sums[:len(slot.sums)]
		for b := range slot.sums {
			total[b][0] += slot.sums[b][0]
			total[b][1] += slot.sums[b][1]
		}
	}
	f.squares += slot.squares
	f.zeroWeight = f.zeroWeight || slot.lightest == 0
	return f.appendPoints(slot)
}
