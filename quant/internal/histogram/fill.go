package histogram

import (
	"github.com/condense-go/condense/kernels"
	"github.com/condense-go/condense/quant/internal/grow"
	"github.com/condense-go/condense/quant/internal/parallel"
)

const (
	leastStripe = 1 << 17
	// Sums of real weights round, so their stripes are no longer than this.
	weightedStripe = 1 << 20
)

// filling is the first pass.
type filling Front

// fill makes the histogram, and leaves the values off the grid in f.points.
func (f *Front) fill() error {
	n := f.column.Len()
	f.stripe = max(leastStripe, 16*f.grid.Buckets)
	if f.column.Weighted {
		f.stripe = min(f.stripe, weightedStripe)
	}
	stripes := (n-1)/f.stripe + 1
	if n > leastStripe {
		stripes += stripes % 2
	}
	f.stripe = ((n-1)/stripes/batch + 1) * batch
	stripes = (n-1)/f.stripe + 1

	workers := min(f.job.Threads, stripes)
	if err := f.job.Afford(int64(f.grid.Buckets), int64(16*workers+32), "buckets"); err != nil {
		return err
	}
	grow.Keeping(&f.workers, workers)
	f.points.Reset()
	f.squares, f.gathered = 0, 0
	if err := parallel.InOrder(f.job.Ctx, workers, stripes, (*filling)(f)); err != nil {
		return err
	}
	f.sums, f.strays = f.sums[:f.grid.Buckets], f.gathered
	return f.points.Order(f.job)
}

// Run fills a worker's histogram with one stripe. The first goes straight to the total.
func (pass *filling) Run(number, stripe int) error {
	f := (*Front)(pass)
	w, c, sums := f.startStripe(number), f.column, &f.sums
	if stripe > 0 {
		sums = &w.sums
	}
	grow.Zeroed(sums, f.grid.Buckets+1)
	w.squares = 0
	for lo, hi := parallel.Bounds(stripe, f.stripe, c.Len()); lo < hi; lo += batch {
		size := min(batch, hi-lo)
		flags, weights := w.flags[:(size+31)/32], c.Wide(w.weights[:size], lo)
		if c.F64 != nil {
			w.squares += kernels.Histogram(*sums, flags, c.F64[lo:][:size], weights, f.grid)
		} else {
			w.squares += kernels.Histogram(*sums, flags, c.F32[lo:][:size], weights, f.grid)
		}
		if err := f.collect(w, lo, flags); err != nil {
			return err
		}
	}
	return nil
}

// Merge adds a worker's stripe to the total.
func (pass *filling) Merge(number, stripe int) error {
	f := (*Front)(pass)
	w := &f.workers[number]
	if stripe > 0 {
		total := f.sums[:len(w.sums)]
		for b := range w.sums {
			total[b][0] += w.sums[b][0]
			total[b][1] += w.sums[b][1]
		}
	}
	f.squares += w.squares
	return f.handIn(w)
}
