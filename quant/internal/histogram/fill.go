package histogram

import (
	"github.com/condense-go/condense/internal/grow"
	"github.com/condense-go/condense/internal/parallel"
	"github.com/condense-go/condense/kernels"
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
	// bucketSize is the bytes of a bucket's two sums.
	bucketSize = 16
)

// filling is the first pass.
type filling Front

// fill makes the histogram, and leaves the values off the grid in f.points.
func (f *Front) fill() error {
	n, buckets := f.column.Len(), f.grid.Buckets
	// Positions are rounded to 2⁻³³ of a bucket, and sums of real weights round too.
	f.stripe, f.rounding = stripe, 0x1p-33
	if f.column.Weighted {
		f.stripe = min(max(stripe, stripePerBucket*buckets), weightedStripe)
		// A sum rounds once for each value of a stripe, and once for each stripe.
		f.rounding += float64(float64(f.stripe+n/f.stripe) * 0x1p-53)
	}
	stripes := (n-1)/f.stripe + 1
	workers := min(f.job.Threads, stripes, n/buckets/valuesPerBucket+1, maxWorkers)
	histograms := 2*workers + 1 // two slots a worker, and the total
	if err := f.job.Afford(int64(buckets), int64(bucketSize*histograms), "buckets"); err != nil {
		return err
	}
	grow.Keeping(&f.slots, parallel.Slots(workers))
	if !f.column.Weighted {
		for i := range grow.Keeping(&f.counters, workers) {
			f.counters[i].Reset(f.grid)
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
	f.strays = f.gathered
	return f.points.Order(f.job)
}

// Run adds one stripe to a histogram. The first weighted one goes
// straight to the total.
func (pass *filling) Run(worker, piece int) error {
	f := (*Front)(pass)
	slot, c := f.startStripe(piece), f.column
	var sums [][2]float64
	if c.Weighted && piece == 0 {
		sums = grow.Zeroed(&f.sums, f.grid.Buckets+1)
	} else if c.Weighted {
		sums = grow.Zeroed(&slot.sums, f.grid.Buckets+1)
	}
	slot.squares, slot.lightest = 0, 1
	for lo, hi := parallel.Bounds(piece, f.stripe, c.Len()); lo < hi; lo += batch {
		size := min(batch, hi-lo)
		flags := slot.flags[:(size+31)/32]
		weights := c.Wide(slot.weights[:size], lo)
		switch {
		case c.Weighted && c.F64 != nil:
			slot.squares += kernels.Histogram(sums, flags, c.F64[lo:][:size], weights, f.grid)
		case c.Weighted:
			slot.squares += kernels.Histogram(sums, flags, c.F32[lo:][:size], weights, f.grid)
		case c.F64 != nil:
			slot.squares += kernels.Count(&f.counters[worker], flags, c.F64[lo:][:size])
		default:
			slot.squares += kernels.Count(&f.counters[worker], flags, c.F32[lo:][:size])
		}
		lightest, _ := kernels.Bounds(weights)
		slot.lightest = min(slot.lightest, lightest)
		if err := f.collect(slot, lo, flags); err != nil {
			return err
		}
	}
	return nil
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
