package histogram

import (
	"github.com/condense-go/condense/internal/grow"
	"github.com/condense-go/condense/internal/parallel"
	"github.com/condense-go/condense/kernels"
)

const (
	stripe = 1 << 18
	// Sums of real weights are merged after each stripe, which is worth a longer one.
	weightedStripe = 1 << 20
	// A worker's own histogram must be worth this many values a bucket.
	valuesPerBucket = 4
	maxWorkers      = 1 << 10
)

// filling is the first pass.
type filling Front

// fill makes the histogram, and leaves the values off the grid in f.points.
func (f *Front) fill() error {
	n, buckets := f.column.Len(), f.grid.Buckets
	// Positions are rounded to 2⁻³³ of a bucket, and sums of real weights round too.
	f.stripe, f.rounding = stripe, 0x1p-33
	if f.column.Weighted {
		f.stripe = min(max(stripe, 16*buckets), weightedStripe)
		f.rounding += float64(float64(f.stripe+n/f.stripe) * 0x1p-53)
	}
	stripes := (n-1)/f.stripe + 1
	workers := min(f.job.Threads, stripes, n/buckets/valuesPerBucket+1, maxWorkers)
	if err := f.job.Afford(int64(buckets), int64(32*workers+16), "buckets"); err != nil {
		return err
	}
	grow.Keeping(&f.hauls, parallel.Slots(workers))
	if !f.column.Weighted {
		for i := range grow.Keeping(&f.counters, workers) {
			f.counters[i].Reset(f.grid)
		}
	}
	f.points.Reset()
	f.squares, f.gathered, f.weightless = 0, 0, false
	if err := parallel.InOrder(f.job.Ctx, workers, len(f.hauls), stripes, (*filling)(f)); err != nil {
		return err
	}
	if grow.To(&f.sums, buckets); !f.column.Weighted {
		kernels.Totals(f.sums, f.counters)
	}
	f.strays = f.gathered
	return f.points.Order(f.job)
}

// Run adds one stripe to a histogram. The first weighted one goes
// straight to the total.
func (pass *filling) Run(worker, piece int) error {
	f := (*Front)(pass)
	h, c := f.startStripe(piece), f.column
	var sums [][2]float64
	if c.Weighted && piece == 0 {
		sums = grow.Zeroed(&f.sums, f.grid.Buckets+1)
	} else if c.Weighted {
		sums = grow.Zeroed(&h.sums, f.grid.Buckets+1)
	}
	h.squares, h.lightest = 0, 1
	for lo, hi := parallel.Bounds(piece, f.stripe, c.Len()); lo < hi; lo += batch {
		size := min(batch, hi-lo)
		flags := h.flags[:(size+31)/32]
		weights := c.Wide(h.weights[:size], lo)
		switch {
		case c.Weighted && c.F64 != nil:
			h.squares += kernels.Histogram(sums, flags, c.F64[lo:][:size], weights, f.grid)
		case c.Weighted:
			h.squares += kernels.Histogram(sums, flags, c.F32[lo:][:size], weights, f.grid)
		case c.F64 != nil:
			h.squares += kernels.Count(&f.counters[worker], flags, c.F64[lo:][:size])
		default:
			h.squares += kernels.Count(&f.counters[worker], flags, c.F32[lo:][:size])
		}
		lightest, _ := kernels.Bounds(weights)
		h.lightest = min(h.lightest, lightest)
		if err := f.collect(h, lo, flags); err != nil {
			return err
		}
	}
	return nil
}

// Merge adds what depends on order to the total.
func (pass *filling) Merge(piece int) error {
	f := (*Front)(pass)
	h := f.haulOf(piece)
	if f.column.Weighted && piece > 0 {
		total := f.sums[:len(h.sums)]
		for b := range h.sums {
			total[b][0] += h.sums[b][0]
			total[b][1] += h.sums[b][1]
		}
	}
	f.squares, f.weightless = f.squares+h.squares, f.weightless || h.lightest == 0
	return f.handIn(h)
}
