package histogram

import (
	"math"

	"github.com/condense-go/condense/internal/grow"
	"github.com/condense-go/condense/internal/parallel"
	"github.com/condense-go/condense/kernels"
	"github.com/condense-go/condense/quant/internal/column"
)

// gathering is the second pass.
type gathering Front

// gatherChosen leaves the tails and the values of the chosen buckets in f.points.
func (f *Front) gatherChosen() error {
	chosen := f.chosenWeight
	if f.column.Weighted {
		// Weights do not count values. Their share only guesses at the room needed, halved to
		// err low, and cannot prove that skipping batches lost nothing.
		f.ordered = false
		chosen = chosen * f.valuesPerWeight / 2
	}
	if f.repeats || !(chosen > 0) {
		return f.gatherCounted(int64(chosen), 0)
	}
	if chosen+float64(f.strays) > float64(f.maxGathered()) {
		return ErrUnfit
	}
	return f.gatherCounted(int64(chosen), int(chosen)+int(f.strays)+len(f.spans)+len(f.blocks))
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

// gather makes the points, with room for as many values as are expected.
func (f *Front) gather(room int) error {
	p := f.points
	const pointSize = 16 // a value and its weight
	if err := f.job.Afford(int64(room), pointSize, "values that must be sorted"); err != nil {
		return err
	}
	grow.To(&p.X, room)
	grow.To(&p.W, room)
	p.Reset()
	f.gathered = 0
	f.least, f.greatest = math.Inf(1), math.Inf(-1)
	if err := f.runSecondPass((*gathering)(f)); err != nil {
		return err
	}
	return p.Order(f.job)
}

// runSecondPass runs a pass that picks the values of the grid's chosen buckets.
func (f *Front) runSecondPass(pass parallel.Merger) error {
	stripes := (f.column.Len()-1)/stripe + 1
	workers := min(f.job.Threads, stripes, f.affordableWorkers(0))
	grow.Keeping(&f.slots, parallel.Slots(workers))
	set := f.chosen
	if f.view.zoom > 1 {
		set = f.picked
	}
	for i := range grow.Keeping(&f.workers, workers) {
		if f.axis.Buckets > 0 {
			f.workers[i].picker.Reset(f.axis.Grid, set)
		}
	}
	return parallel.InOrder(f.job.Ctx, workers, len(f.slots), stripes, pass)
}

// Run collects the chosen values of one stripe.
func (pass *gathering) Run(worker, piece int) error {
	f := (*Front)(pass)
	slot, w := f.startStripe(piece), &f.workers[worker]
	slot.least, slot.greatest = math.Inf(1), math.Inf(-1)
	for lo, hi := parallel.Bounds(piece, stripe, f.column.Len()); lo < hi; lo += batch {
		values, err := w.reader.Batch(f.column, lo, min(lo+batch, hi))
		if err != nil {
			return err
		}
		if err := f.collect(slot, &values, lo, f.pick(&values, w)); err != nil {
			return err
		}
		if f.seeksLeast || f.seeksGreatest {
			slot.widen(values.Values(w.placed[:values.Len()], 0))
		}
	}
	return nil
}

// pick returns the indexes of a batch's chosen values.
func (f *Front) pick(values *column.Column, w *worker) []uint16 {
	size := values.Len()
	if f.axis.Buckets == 0 { // there is no grid, and every value is chosen
		return everyIndex[:size]
	}
	if f.ordered && f.noneChosen(values.Value(0), values.Value(size-1)) {
		return nil
	}
	wide, narrow := f.axis.place(values, w)
	if wide != nil {
		return kernels.Pick(&w.picker, wide)
	}
	return kernels.Pick(&w.picker, narrow)
}

var everyIndex = func() (indexes [batch]uint16) {
	for i := range indexes {
		indexes[i] = uint16(i)
	}
	return indexes
}()

// noneChosen reports whether no value between a and b is in a chosen bucket. It gives up, with
// false, where there are more buckets to look at than a batch has values.
func (f *Front) noneChosen(a, b float64) bool {
	from, _ := f.axis.locate(column.Position(f.job, a))
	to, _ := f.axis.locate(column.Position(f.job, b))
	if max(from, to)-min(from, to) > batch || f.job.Abs && a < 0 != (b < 0) {
		return false
	}
	for bucket := min(from, to); bucket <= max(from, to); bucket++ {
		if f.isChosen(bucket) {
			return false
		}
	}
	return true
}

// widen takes the finite values of x into the stripe's bounds.
func (s *stripeState) widen(x []float64) {
	least, greatest := kernels.Bounds(x)
	if column.Finite(least) && column.Finite(greatest) {
		s.least, s.greatest = min(s.least, least), max(s.greatest, greatest)
		return
	}
	for _, v := range x {
		if column.Finite(v) {
			s.least, s.greatest = min(s.least, v+0), max(s.greatest, v+0)
		}
	}
}

// Merge takes in one stripe.
func (pass *gathering) Merge(piece int) error {
	f := (*Front)(pass)
	slot := f.slotOf(piece)
	f.least, f.greatest = min(f.least, slot.least), max(f.greatest, slot.greatest)
	if f.view.zoom > 1 {
		f.dropUnchosen(slot)
	}
	return f.appendPoints(slot)
}
