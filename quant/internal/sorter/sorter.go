// Package sorter sorts finite values, and weights along with them. It is a recursive bucket
// sort, finished by insertion sort, which takes O(n) time on smooth data. On skewed data it
// turns to an MSD radix sort of the bits, which bounds the depth. Short input is first put in
// rough order by a vector sort. The sort is stable, so its result is the same everywhere.
package sorter

import (
	"context"
	"math"
	"math/bits"
	"slices"

	"github.com/condense-go/condense/internal/grow"
	"github.com/condense-go/condense/internal/parallel"
	"github.com/condense-go/condense/kernels"
)

// These are tuned, and change only the time taken.
const (
	// Runs up to this long are left to insertion.
	short = 24
	// Runs too long for a rough sort get buckets of bucketValues, and few enough for each to keep a cache line.
	bucketValues = 256
	wideBuckets  = 1 << 10
	// A run is too lumpy for a rough sort if that leaves more inversions than this for each value.
	maxInversions = 2
	// From this length the first buckets are shared among threads.
	threaded = 1 << 17
	// Buckets of equal width spread the values badly if one gets 1/skew of them.
	skew = 4
)

// Run is values and their weights, which may be nil.
type Run struct{ X, W []float64 }

func (r Run) slice(lo, hi int32) Run {
	if r.W == nil {
		return Run{X: r.X[lo:hi]}
	}
	return Run{r.X[lo:hi], r.W[lo:hi]}
}

// Sorter holds the buffers that sorting reuses.
type Sorter struct {
	workers     []worker
	data, spare Run
	ends        []int32
}

// Sort sorts data, which holds no −0 and fewer than 2³¹ values. spare is scratch
// space of the same shape.
func (s *Sorter) Sort(ctx context.Context, threads int, data, spare Run) error {
	if slices.IsSorted(data.X) {
		return nil
	}
	if strictlyFalls(data) {
		slices.Reverse(data.X)
		slices.Reverse(data.W)
		return nil
	}
	if len(data.X) < threaded {
		grow.Keeping(&s.workers, 1)[0].sort(data, spare, true)
		return nil
	}
	grow.Keeping(&s.workers, min(threads, wideBuckets))
	s.data, s.spare = data, spare
	distribute(grow.Zeroed(&s.ends, wideBuckets), data, spare, true)
	err := parallel.Do(ctx, len(s.workers), len(s.ends), s)
	s.data, s.spare = Run{}, Run{}
	return err
}

// Run sorts one of the first buckets.
func (s *Sorter) Run(thread, bucket int) error {
	lo := int32(0)
	if bucket > 0 {
		lo = s.ends[bucket-1]
	}
	data, spare := s.data.slice(lo, s.ends[bucket]), s.spare.slice(lo, s.ends[bucket])
	copy(data.X, spare.X)
	copy(data.W, spare.W)
	s.workers[thread].sort(data, spare, len(data.X) < len(s.data.X)/skew)
	return nil
}

// strictlyFalls reports whether reversing is a stable sort.
func strictlyFalls(r Run) bool {
	for i := 1; i < len(r.X); i++ {
		if r.X[i] > r.X[i-1] || r.X[i] == r.X[i-1] && r.W != nil {
			return false
		}
	}
	return true
}

// worker is one thread's buffers.
type worker struct {
	stack []int32 // of bucket ends
	rough kernels.RoughSorter
}

// sort distributes by value while that spreads the values well, and otherwise by bit
// pattern, which uses up at least four bits a level.
func (w *worker) sort(data, spare Run, byValue bool) {
	n := len(data.X)
	if n <= short {
		insert(data, data)
		return
	}
	buckets, base := min(n/bucketValues, wideBuckets), len(w.stack)
	if n <= kernels.MaxRough {
		if byValue && w.sortSmooth(data, spare) {
			return
		}
		buckets = 2 * n
	}
	ends := grow.Keeping(&w.stack, base+buckets)[base:]
	clear(ends)
	largest := distribute(ends, data, spare, byValue)
	if largest > short {
		lo := int32(0)
		for _, hi := range ends {
			if hi-lo > short {
				w.sort(spare.slice(lo, hi), data.slice(lo, hi), int(hi-lo) < n/skew)
			}
			lo = hi
		}
	}
	if largest > 0 {
		insert(data, spare) // one sweep sorts all the short buckets
	}
	w.stack = w.stack[:base]
}

// sortSmooth is a rough sort, and then insertion. It reports false if the values are too lumpy for
// that, and leaves equal ones in their order.
func (w *worker) sortSmooth(data, spare Run) bool {
	lo, hi := kernels.Bounds(data.X)
	scale := (1 - 0x1p-32) / (hi - lo)
	if !usable(scale) {
		return lo == hi
	}
	order := w.rough.Order(data.X, lo, scale)
	permute(spare.X, data.X, order)
	if data.W != nil {
		permute(spare.W, data.W, order)
	}
	if !settle(spare, maxInversions*len(order)) {
		return false
	}
	copy(data.X, spare.X)
	copy(data.W, spare.W)
	return true
}

// usable reports whether a scale and its products stay within float64.
func usable(scale float64) bool { return scale > 0x1p-1000 && scale < 0x1p1000 }

func permute(dst, src []float64, order []uint32) {
	dst = dst[:len(order)]
	for i, from := range order {
		dst[i] = src[from]
	}
}

// settle is insertion sort for few inversions. It gives up, with false, after about so many.
func settle(r Run, inversions int) bool {
	x := r.X
	for i := 1; inversions >= 0; i++ {
		i += ascending(x[i-1:]) - 1
		if i == len(x) {
			return true
		}
		for at := i; at > 0 && x[at-1] > x[at]; at-- {
			x[at-1], x[at] = x[at], x[at-1]
			if r.W != nil {
				r.W[at-1], r.W[at] = r.W[at], r.W[at-1]
			}
			inversions--
		}
	}
	return false
}

// ascending returns how many of the first values, of at least one, are in order.
func ascending(x []float64) int {
	previous := x[0]
	for i, v := range x {
		if v < previous {
			return i
		}
		previous = v
	}
	return len(x)
}

// distribute moves src into buckets in dst, sets where each ends, and returns the size
// of the largest. If all values are equal it does nothing and returns 0.
func distribute(ends []int32, src, dst Run, byValue bool) (largest int32) {
	lo, hi := kernels.Bounds(src.X)
	if lo == hi {
		return 0
	}
	// Half a bucket less keeps hi in the last one. A span near either limit of float64 gives
	// no usable scale, and goes by bit pattern.
	scale := (float64(len(ends)) - 0.5) / (hi - lo)
	if byValue && usable(scale) {
		for _, v := range src.X {
			ends[int((v-lo)*scale)]++
		}
		largest = starts(ends)
		for i, v := range src.X {
			place(&ends[int((v-lo)*scale)], dst, v, src.W, i)
		}
		return largest
	}
	first := key(lo)
	shift := uint(max(0, bits.Len64(key(hi)-first)-bits.Len(uint(len(ends)))+1)) & 63
	for _, v := range src.X {
		ends[(key(v)-first)>>shift]++
	}
	largest = starts(ends)
	for i, v := range src.X {
		place(&ends[(key(v)-first)>>shift], dst, v, src.W, i)
	}
	return largest
}

// place puts v, and weight i of w, at a bucket's next position.
func place(next *int32, dst Run, v float64, w []float64, i int) {
	at := *next
	*next = at + 1
	dst.X[at] = v
	if w != nil {
		dst.W[at] = w[i]
	}
}

// starts turns counts into positions and returns the largest count.
func starts(counts []int32) (largest int32) {
	at := int32(0)
	for i, count := range counts {
		counts[i] = at
		at += count
		largest = max(largest, count)
	}
	return largest
}

// key returns an integer that orders as v does: it flips the sign, and all of a negative's bits.
func key(v float64) uint64 {
	b := math.Float64bits(v)
	return b ^ (uint64(int64(b)>>63) | 1<<63)
}

// insert sorts the nearly sorted src into dst, which may be src.
func insert(dst, src Run) {
	x := dst.X[:len(src.X)]
	if src.W == nil {
		for i, v := range src.X {
			for ; i > 0 && x[i-1] > v; i-- {
				x[i] = x[i-1]
			}
			x[i] = v
		}
		return
	}
	for i, v := range src.X {
		w := src.W[i]
		for ; i > 0 && x[i-1] > v; i-- {
			x[i], dst.W[i] = x[i-1], dst.W[i-1]
		}
		x[i], dst.W[i] = v, w
	}
}
