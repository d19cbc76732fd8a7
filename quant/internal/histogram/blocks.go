package histogram

import (
	"cmp"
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

// makeBlocks adds to f.blocks each stretch of the view that is not chosen.
func (f *Front) makeBlocks() {
	for _, s := range f.spans {
		lo, hi := s.lo, s.hi
		for lo < hi && f.isChosen(lo) {
			lo++
		}
		for lo < hi && f.isChosen(hi-1) {
			hi--
		}
		f.appendBlock(&f.view.segments[s.segment], lo, hi)
	}
	if f.view.zoom > 1 { // there are earlier ones
		slices.SortFunc(f.blocks, func(a, b block) int { return cmp.Compare(a.mean.High, b.mean.High) })
	}
}

// makeBuckets makes a block of each bucket that is not chosen.
func (f *Front) makeBuckets() {
	grow.Empty(&f.blocks, f.view.buckets)
	f.inner = points.DoubleDouble{}
	for _, s := range f.view.segments {
		for b := s.lo; b < s.hi; b++ {
			if f.sums[b][0] > 0 && !f.isChosen(b) {
				f.appendBlock(&s, b, b+1)
			}
		}
	}
}

// isBlock reports whether a point's position is that of a block.
func (f *Front) isBlock(x float64) bool {
	_, found := slices.BinarySearchFunc(f.blocks, x, func(b block, x float64) int {
		return cmp.Compare(b.mean.High, x)
	})
	return found
}

// completePoints puts the blocks among the gathered points, and works out the error within them.
func (f *Front) completePoints() {
	if len(f.blocks) > 0 {
		inner := f.inner.Plus(f.unscaled(f.squares - f.gatheredSquares()))
		f.points.Inner = max(inner.High+inner.Low, 0)
		f.insertBlocks()
	}
}

// gatheredSquares returns the part of f.squares that the points account for. Adding in
// batches keeps rounding error from growing with their number.
func (f *Front) gatheredSquares() float64 {
	p, sum := f.points, 0.0
	for lo := 0; lo < len(p.X); lo += batch {
		part := 0.0
		for i, v := range p.X[lo:min(lo+batch, len(p.X))] {
			_, fraction := f.locate(v)
			part += float64(p.W[lo+i] * fraction * fraction)
		}
		sum += part
	}
	return sum
}

// plainBuckets are added plainly, from the first of them, before they enter a compensated sum. That
// rounds far less than the histogram did.
const plainBuckets = 32

// appendBlock merges a segment's buckets from lo up to hi, by the two-pass algorithm, if they have weight.
// A value d+fraction from the mean has the error d² + 2·d·fraction + fraction². The sum of the last
// terms is in f.squares, so it adds that of the first two to f.inner.
func (f *Front) appendBlock(s *segment, lo, hi int) {
	sums := f.sums[lo:hi]
	var weight, moment, between points.DoubleDouble
	for first := 0; first < len(sums); first += plainBuckets {
		var w, m float64
		for b, sum := range sums[first:min(first+plainBuckets, len(sums))] {
			w, m = w+sum[0], m+(float64(sum[0]*float64(b))+sum[1])
		}
		weight, moment = weight.Plus(w), moment.Plus(float64(w*float64(first))+m)
	}
	total := weight.High + weight.Low
	if total == 0 {
		return
	}
	mean := (moment.High + moment.Low) / total
	for first := 0; first < len(sums); first += plainBuckets {
		part := 0.0
		for b, sum := range sums[first:min(first+plainBuckets, len(sums))] {
			d := float64(first+b) - mean
			part += float64(d * (float64(sum[0]*d) + float64(2*sum[1])))
		}
		between = between.Plus(part)
	}
	// The rounded part of the mean must stay inside the block, to keep the order. The margin is
	// well above the 2⁻³³ of its own bucket by which the grid rounds.
	const margin = 0x1p-20
	scale := f.view.scale
	edge, end := s.edge(lo), s.edge(hi)
	x := min(edge+mean, end-margin, math.Nextafter(end, math.Inf(-1)))/scale + 0
	rest := ((edge - float64(x*scale)) + mean) / scale
	f.blocks = append(f.blocks, block{points.DoubleDouble{High: x, Low: rest}, total})
	f.inner = f.inner.Plus(f.unscaled(between.High + between.Low))
}

// insertBlocks merges the blocks into the sorted points, in place, from the back. Any that were there go.
func (f *Front) insertBlocks() {
	p := f.points
	for _, o := range slices.Backward(p.Offsets) {
		p.X, p.W = slices.Delete(p.X, o.At, o.At+1), slices.Delete(p.W, o.At, o.At+1)
	}
	end, size := len(p.X), len(p.X)+len(f.blocks)
	p.X, p.W = slices.Grow(p.X, len(f.blocks))[:size], slices.Grow(p.W, len(f.blocks))[:size]
	x, w := p.X, p.W
	grow.To(&p.Offsets, len(f.blocks))
	for i, b := range slices.Backward(f.blocks) {
		if end > 0 && x[end-1] >= b.mean.High {
			at, _ := slices.BinarySearch(x[:end], b.mean.High)
			copy(x[at+i+1:], x[at:end])
			copy(w[at+i+1:], w[at:end])
			end = at
		}
		x[end+i], w[end+i] = b.mean.High, b.weight
		p.Offsets[i] = points.Offset{At: end + i, By: b.mean.Low}
	}
}
