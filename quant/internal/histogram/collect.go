package histogram

import (
	"math"
	"slices"

	"github.com/condense-go/condense/internal/grow"
	"github.com/condense-go/condense/kernels"
	"github.com/condense-go/condense/quant/internal/column"
	"github.com/condense-go/condense/quant/internal/points"
)

const (
	// batch values go to a kernel at a time, and stay in cache for what follows.
	batch = kernels.MaxPick
	// recentBits sizes the table that merges equal values as they are collected.
	// It is tuned: a larger one catches more repeats, and misses the cache more.
	recentBits = 14
	// goldenRatio is 2⁶⁴/φ, the multiplier of Fibonacci hashing.
	goldenRatio = 0x9e3779b97f4a7c15
)

// stripeState is what a pass takes from one stripe, until that is merged.
type stripeState struct {
	// The first pass's part of Front.sums and Front.squares, and its least weight, or 1.
	sums     [][2]float64
	squares  float64
	lightest float64

	// The values collected from the stripe, and their weights if they need any.
	x, w           []float64
	taken, skipped int64
	recent         []int32 // by hash of a value, 1 + where it is in x

	least, greatest float64 // of its finite values, if the second pass seeks them
}

// worker is what one thread needs for a batch.
type worker struct {
	reader          column.Reader
	picker          kernels.Picker
	flags           [batch / 32]uint32
	weights, placed [batch]float64
	indexes         [batch]uint16
	codes           [batch]uint8
}

func (f *Front) slotOf(piece int) *stripeState { return &f.slots[piece%len(f.slots)] }

func (f *Front) startStripe(piece int) *stripeState {
	slot := f.slotOf(piece)
	slot.x, slot.w = slot.x[:0], slot.w[:0]
	slot.taken, slot.skipped = 0, 0
	if f.repeats {
		grow.Zeroed(&slot.recent, 1<<recentBits)
	}
	return slot
}

// collect checks and keeps some values of the batch that starts at lo.
func (f *Front) collect(slot *stripeState, values *column.Column, lo int, indexes []uint16) error {
	j := f.job
	if !values.Weighted && !f.repeats {
		kept := len(slot.x)
		slot.x = slices.Grow(slot.x, len(indexes))
		done := values.PickFinite(slot.x[kept:][:len(indexes)], indexes, j.Abs)
		slot.x, indexes = slot.x[:kept+done], indexes[done:]
		slot.taken += int64(done)
	}
	for _, i := range indexes {
		v, weight := values.Value(int(i)), values.Weight(int(i))
		if !column.Finite(v) || !column.Usable(weight) {
			if err := column.Check(j, lo+int(i), v, weight); err != nil {
				return err
			}
			slot.skipped++
			continue
		}
		slot.taken++
		v = column.Position(j, v)
		switch {
		case weight == 0:
		case f.repeats:
			slot.merge(v, weight)
		case values.Weighted:
			slot.x, slot.w = append(slot.x, v), append(slot.w, weight)
		default:
			slot.x = append(slot.x, v)
		}
	}
	return nil
}

// merge adds the weight to an equal value if one is at hand, and otherwise keeps v. The table
// is a two-way cache, not a full hash map: a repeat that it misses is merged by the sort.
func (s *stripeState) merge(v, weight float64) {
	key := math.Float64bits(v)
	place := (key ^ key>>32) * goldenRatio >> (64 - recentBits)
	for _, probe := range [...]uint64{place, place ^ 1} {
		at := s.recent[probe] - 1
		if at < 0 {
			place = probe
			break
		}
		sum := s.w[at] + weight
		if s.x[at] == v && sum <= math.MaxFloat64 {
			s.w[at] = sum
			return
		}
	}
	s.x, s.w = append(s.x, v), append(s.w, weight)
	s.recent[place] = int32(len(s.x))
}

// appendPoints appends what a stripe collected to the points, unless they grow so many that
// sorting all the input is better.
func (f *Front) appendPoints(slot *stripeState) error {
	p := f.points
	size := len(p.X) + len(slot.x)
	if size > f.maxGathered() {
		return ErrUnfit
	}
	if err := points.Afford(f.job, size+f.axis.Buckets); err != nil {
		return err
	}
	p.X, p.W = append(p.X, slot.x...), append(p.W, slot.w...)
	p.Skipped += slot.skipped
	f.gathered += slot.taken
	return nil
}

// maxGathered is the number of points past which the histogram saves too little sorting.
func (f *Front) maxGathered() int { return f.column.Len() / 2 }
