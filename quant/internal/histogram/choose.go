package histogram

import (
	"github.com/condense-go/condense/internal/grow"
)

// An outermost bucket with over this share of the weight is not gathered just for its extreme value.
// Looking at every value takes about as long as gathering that many.
const heavyShare = 1.0 / 128

// choose marks the live buckets, and the nearest with any weight beside them and beside the tails,
// which hold the least and greatest values of clusters.
func (f *Front) choose() {
	f.chooseTails()
	first, last := f.nextWeight(0, f.view.buckets, 1), f.nextWeight(f.view.buckets-1, -1, -1)
	// Magnitudes have nothing below 0, and are often a spike there.
	sparesFirst := f.isHeavy(first) || f.job.Abs && f.view.segments[0].origin == 0
	sparesFirst = sparesFirst && f.tails[0].Len() == 0
	sparesLast := f.isHeavy(last) && f.tails[len(f.tails)-1].Len() == 0
	for _, s := range f.spans {
		for b := s.lo; s.live && b < s.hi; b++ {
			f.mark(b)
		}
		if !s.live && (!sparesFirst || s.lo > first) {
			f.markToWeight(s.lo, s.hi, 1)
		}
		if !s.live && (!sparesLast || s.hi <= last) {
			f.markToWeight(s.hi-1, s.lo-1, -1)
		}
	}
	// A census finds the extremes of symmetric levels.
	f.seeksLeast = f.seeksLeast || sparesFirst && !f.isChosen(first) && !f.job.Abs
	f.seeksGreatest = f.seeksGreatest || sparesLast && !f.isChosen(last) && !f.job.Abs
}

// chooseTails marks only what is off the grid.
func (f *Front) chooseTails() {
	grow.Zeroed(&f.chosen, f.view.buckets/32+1)
	f.chosen[f.view.buckets/32] = 1 << (f.view.buckets % 32)
	f.chosenWeight, f.chosenBuckets = 0, 0
}

func (f *Front) isHeavy(bucket int) bool { return f.sums[bucket][0] > heavyShare*f.viewWeight }

// nextWeight returns the first bucket in one direction that has weight, or else the last before to.
func (f *Front) nextWeight(from, to, step int) int {
	for from+step != to && f.sums[from][0] == 0 {
		from += step
	}
	return from
}

// markToWeight marks buckets in one direction, up to and including the first that has weight.
func (f *Front) markToWeight(from, to, step int) {
	if from == to {
		return
	}
	for b, last := from, f.nextWeight(from, to, step); b != last+step; b += step {
		f.mark(b)
	}
}

func (f *Front) mark(bucket int) {
	if !f.isChosen(bucket) {
		f.chosen[uint(bucket)/32] |= 1 << (uint(bucket) % 32)
		f.chosenWeight += f.sums[bucket][0]
		f.chosenBuckets++
	}
}

func (f *Front) isChosen(bucket int) bool { return f.chosen[uint(bucket)/32]>>(uint(bucket)%32)&1 != 0 }
