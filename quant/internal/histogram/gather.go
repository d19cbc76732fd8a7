package histogram

import (
	"math"

	"github.com/condense-go/condense/internal/grow"
	"github.com/condense-go/condense/internal/parallel"
	"github.com/condense-go/condense/kernels"
)

// gathering is the second pass.
type gathering Front

// gatherChosen leaves the tails and the values of the buckets that matter in f.points.
func (f *Front) gatherChosen() error {
	chosen, total := f.choose()
	if f.column.Weighted {
		// Weights do not count values. Their share only guesses at the room needed, halved to
		// err low, and cannot prove that skipping batches lost nothing.
		f.ordered = false
		chosen = chosen / total * float64(f.column.Len()) / 2
	}
	if f.repeats || !(chosen > 0) {
		return f.gatherCounted(int64(chosen), 0)
	}
	if chosen+float64(f.strays) > float64(f.maxGathered()) {
		return ErrUnfit
	}
	return f.gatherCounted(int64(chosen), int(chosen)+int(f.strays)+len(f.spans))
}

// gatherCounted gathers, and skips each batch of sorted input whose two ends show that it holds
// nothing chosen. Finding as many values as the histogram counted proves that right. Otherwise
// the input only looked sorted, and it gathers again without skipping.
func (f *Front) gatherCounted(chosen int64, room int) error {
	skipped := f.points.Skipped // the first pass saw them all
	err := f.gather(room)
	if err == nil && f.ordered && f.gathered != chosen+f.strays {
		f.ordered = false
		err = f.gather(room)
	}
	f.points.Skipped = skipped
	return err
}

// choose marks the live buckets, and the nearest with any weight beside them and
// beside the tails, which hold the least and greatest values of clusters. It
// returns the weight that is chosen, and that of all buckets.
func (f *Front) choose() (chosen, total float64) {
	grow.Zeroed(&f.chosen, f.grid.Buckets/32+1)
	f.mark(f.grid.Buckets) // the tails
	for _, s := range f.spans {
		for b := s.lo; s.live && b < s.hi; b++ {
			f.mark(b)
		}
		if s.live {
			continue
		}
		// Magnitudes have nothing below 0, and are often a spike there.
		if s.lo > 0 || !f.grid.Abs || f.grid.Origin > 0 {
			f.markToWeight(s.lo, s.hi, 1)
		}
		f.markToWeight(s.hi-1, s.lo-1, -1)
	}
	for b := range f.sums {
		total += f.sums[b][0]
		if f.isChosen(b) {
			chosen += f.sums[b][0]
		}
	}
	return chosen, total
}

// markToWeight marks buckets in one direction, up to and including the first that has weight.
func (f *Front) markToWeight(from, to, step int) {
	for b := from; b != to; b += step {
		f.mark(b)
		if f.sums[b][0] > 0 {
			return
		}
	}
}

func (f *Front) mark(bucket int) { f.chosen[uint(bucket)/32] |= 1 << (uint(bucket) % 32) }

func (f *Front) isChosen(bucket int) bool { return f.chosen[uint(bucket)/32]>>(uint(bucket)%32)&1 != 0 }

// gather makes the points, with room for as many values as are expected.
func (f *Front) gather(room int) error {
	p, stripes := f.points, (f.column.Len()-1)/stripe+1
	workers := min(f.job.Threads, stripes)
	grow.Keeping(&f.slots, parallel.Slots(workers))
	const pointSize = 16 // a value and its weight
	if err := f.job.Afford(int64(room), pointSize, "values that must be sorted"); err != nil {
		return err
	}
	grow.To(&p.X, room)
	grow.To(&p.W, room)
	p.Reset()
	f.gathered = 0
	if err := parallel.InOrder(f.job.Ctx, workers, len(f.slots), stripes, (*gathering)(f)); err != nil {
		return err
	}
	return p.Order(f.job)
}

// Run collects the chosen values of one stripe.
func (pass *gathering) Run(_, piece int) error {
	f := (*Front)(pass)
	slot, c := f.startStripe(piece), f.column
	for lo, hi := parallel.Bounds(piece, stripe, c.Len()); lo < hi; lo += batch {
		size := min(batch, hi-lo)
		flags := slot.flags[:(size+31)/32]
		switch {
		case f.grid.Buckets == 0: // there is no grid, and every value is flagged
			for i := range flags {
				flags[i] = math.MaxUint32 >> max(0, 32*(i+1)-size)
			}
		case f.ordered && f.noneChosen(c.Value(lo), c.Value(lo+size-1)):
			continue
		case c.F64 != nil:
			kernels.Select(flags, f.chosen, c.F64[lo:][:size], f.grid)
		default:
			kernels.Select(flags, f.chosen, c.F32[lo:][:size], f.grid)
		}
		if err := f.collect(slot, lo, flags); err != nil {
			return err
		}
	}
	return nil
}

// noneChosen reports whether no value between a and b is in a chosen bucket. It gives up, with
// false, where there are more buckets to look at than a batch has values.
func (f *Front) noneChosen(a, b float64) bool {
	from, _ := f.grid.Locate(a)
	to, _ := f.grid.Locate(b)
	if max(from, to)-min(from, to) > batch || f.grid.Abs && a < 0 != (b < 0) {
		return false
	}
	for bucket := min(from, to); bucket <= max(from, to); bucket++ {
		if f.isChosen(bucket) {
			return false
		}
	}
	return true
}

// Merge takes in one stripe.
func (pass *gathering) Merge(piece int) error {
	f := (*Front)(pass)
	return f.appendPoints(f.slotOf(piece))
}
