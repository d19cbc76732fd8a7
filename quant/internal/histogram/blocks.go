package histogram

import (
	"math"
	"slices"

	"github.com/condense-go/condense/internal/grow"
	"github.com/condense-go/condense/quant/internal/points"
)

// block is a stretch of buckets that were not gathered, as one point.
type block struct {
	mean   points.DoubleDouble
	weight float64
}

// addBlocks puts the blocks among the gathered points and works out the error
// within them. That error comes from the histogram's rounded sums, so it also returns how much
// weight went into those.
func (f *Front) addBlocks() (roundedWeight float64) {
	f.blocks = f.blocks[:0]
	inner := f.squares - f.gatheredSquares()
	for _, s := range f.spans {
		lo, hi := s.lo, s.hi
		for lo < hi && f.isChosen(lo) {
			lo++
		}
		for lo < hi && f.isChosen(hi-1) {
			hi--
		}
		b, between := f.makeBlock(lo, hi)
		if b.weight > 0 {
			f.blocks = append(f.blocks, b)
			inner += between
			roundedWeight += b.weight
		}
	}
	if len(f.blocks) == 0 {
		return 0
	}
	f.points.Inner = f.unscaled(max(inner, 0))
	f.insertBlocks()
	return roundedWeight + f.squares
}

// gatheredSquares returns the part of f.squares that the points account for. Adding in
// batches keeps rounding error from growing with their number.
func (f *Front) gatheredSquares() float64 {
	p, sum := f.points, 0.0
	for lo := 0; lo < len(p.X); lo += batch {
		part := 0.0
		for i, v := range p.X[lo:min(lo+batch, len(p.X))] {
			_, fraction := f.grid.Locate(v)
			part += float64(p.W[lo+i] * fraction * fraction)
		}
		sum += part
	}
	return sum
}

// makeBlock merges the buckets from lo up to hi, by the two-pass algorithm with compensated sums.
// A value d+fraction from the mean has the error d² + 2·d·fraction + fraction². The sum of the
// last terms is in f.squares, so it returns the sum of the first two.
func (f *Front) makeBlock(lo, hi int) (block, float64) {
	sums := f.sums[lo:hi]
	var weight, moment points.DoubleDouble
	for b := range sums {
		weight = weight.Plus(sums[b][0])
		moment = moment.Plus(float64(sums[b][0]*float64(b)) + sums[b][1])
	}
	total := weight.High + weight.Low
	if total == 0 {
		return block{}, 0
	}
	mean, scatter := (moment.High+moment.Low)/total, points.DoubleDouble{}
	for b := range sums {
		d := float64(b) - mean
		scatter = scatter.Plus(float64(d * (float64(sums[b][0]*d) + float64(2*sums[b][1]))))
	}
	// The rounded part of the mean must stay inside the block, to keep the order. The margin is
	// well above the 2⁻³² of a bucket to which the grid rounds.
	const margin = 0x1p-20
	g, edge := f.grid, f.grid.Origin+float64(lo)
	end := edge + float64(len(sums))
	x := min(edge+mean, end-margin, math.Nextafter(end, math.Inf(-1)))/g.Scale + 0
	rest := ((edge - float64(x*g.Scale)) + mean) / g.Scale
	return block{points.DoubleDouble{High: x, Low: rest}, total}, scatter.High + scatter.Low
}

// insertBlocks merges the blocks into the sorted points, in place, from the back.
func (f *Front) insertBlocks() {
	p := f.points
	end, size := len(p.X), len(p.X)+len(f.blocks)
	x, w := grow.Keeping(&p.X, size), grow.Keeping(&p.W, size)
	grow.To(&p.Offsets, len(f.blocks))
	for i, b := range slices.Backward(f.blocks) {
		at, _ := slices.BinarySearch(x[:end], b.mean.High)
		copy(x[at+i+1:], x[at:end])
		copy(w[at+i+1:], w[at:end])
		x[at+i] = b.mean.High
		w[at+i] = b.weight
		end = at
		p.Offsets[i] = points.Offset{At: at + i, By: b.mean.Low}
	}
}
