package histogram

import (
	"math"
	"math/bits"

	"github.com/condense-go/condense/quant/internal/column"
	"github.com/condense-go/condense/quant/internal/grow"
	"github.com/condense-go/condense/quant/internal/points"
)

const (
	// batch values go to a kernel at a time, and stay in cache for what follows.
	batch = 1 << 11
	// recentBits sizes the table that merges equal values as they are collected.
	recentBits = 14
)

// worker is one thread's share of a pass.
type worker struct {
	sums    [][2]float64
	squares float64

	// The values collected from the stripe, and their weights if they need any.
	x, w           []float64
	taken, skipped int64
	recent         []int32 // by hash of a value, 1 + where it is in x

	flags   [batch / 32]uint32
	weights [batch]float64
}

func (f *Front) startStripe(number int) *worker {
	w := &f.workers[number]
	w.x, w.w, w.taken, w.skipped = w.x[:0], w.w[:0], 0, 0
	if f.repeats {
		grow.Zeroed(&w.recent, 1<<recentBits)
	}
	return w
}

// collect checks and keeps the flagged values of the batch that starts at lo.
func (f *Front) collect(w *worker, lo int, flags []uint32) error {
	c, j := f.column, f.job
	for word, set := range flags {
		for ; set != 0; set &= set - 1 {
			i := lo + 32*word + bits.TrailingZeros32(set)
			var v float64
			if c.F64 != nil {
				v = c.F64[i]
			} else {
				v = float64(c.F32[i])
			}
			weight := c.Weight(i)
			if !column.Finite(v) || !column.Usable(weight) {
				if err := column.Check(j, i, v, weight); err != nil {
					return err
				}
				w.skipped++
				continue
			}
			w.taken++
			switch v = column.Position(j, v); {
			case weight == 0:
			case f.repeats:
				w.merge(v, weight)
			case c.Weighted:
				w.x, w.w = append(w.x, v), append(w.w, weight)
			default:
				w.x = append(w.x, v)
			}
		}
	}
	return nil
}

// merge adds the weight to an equal value if one is at hand, and otherwise keeps v.
func (w *worker) merge(v, weight float64) {
	key := math.Float64bits(v)
	slot := (key ^ key>>32) * 0x9e3779b97f4a7c15 >> (64 - recentBits)
	for _, probe := range [...]uint64{slot, slot ^ 1} {
		at := w.recent[probe] - 1
		if at < 0 {
			slot = probe
			break
		}
		if sum := w.w[at] + weight; w.x[at] == v && sum <= math.MaxFloat64 {
			w.w[at] = sum
			return
		}
	}
	w.x, w.w = append(w.x, v), append(w.w, weight)
	w.recent[slot] = int32(len(w.x))
}

// handIn appends what w collected to the points, unless they grow so many that
// sorting all the input is better.
func (f *Front) handIn(w *worker) error {
	p := f.points
	size := len(p.X) + len(w.x)
	if size > f.crowd() {
		return ErrUnfit
	}
	if err := points.Afford(f.job, size+f.grid.Buckets); err != nil {
		return err
	}
	p.X, p.W, p.Skipped = append(p.X, w.x...), append(p.W, w.w...), p.Skipped+w.skipped
	f.gathered += w.taken
	return nil
}

func (f *Front) crowd() int { return f.column.Len() / 2 }
