package histogram

import (
	"math"
	"math/bits"

	"github.com/condense-go/condense/internal/grow"
	"github.com/condense-go/condense/quant/internal/column"
	"github.com/condense-go/condense/quant/internal/points"
)

const (
	// batch values go to a kernel at a time, and stay in cache for what follows.
	batch = 1 << 11
	// recentBits sizes the table that merges equal values as they are collected.
	recentBits = 14
)

// haul is what a pass takes from one stripe.
type haul struct {
	sums     [][2]float64
	squares  float64
	lightest float64

	// The values collected from the stripe, and their weights if they need any.
	x, w           []float64
	taken, skipped int64
	recent         []int32 // by hash of a value, 1 + where it is in x

	flags   [batch / 32]uint32
	weights [batch]float64
}

func (f *Front) haulOf(piece int) *haul { return &f.hauls[piece%len(f.hauls)] }

func (f *Front) startStripe(piece int) *haul {
	h := f.haulOf(piece)
	h.x, h.w, h.taken, h.skipped = h.x[:0], h.w[:0], 0, 0
	if f.repeats {
		grow.Zeroed(&h.recent, 1<<recentBits)
	}
	return h
}

// collect checks and keeps the flagged values of the batch that starts at lo.
func (f *Front) collect(h *haul, lo int, flags []uint32) error {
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
				h.skipped++
				continue
			}
			h.taken++
			switch v = column.Position(j, v); {
			case weight == 0:
			case f.repeats:
				h.merge(v, weight)
			case c.Weighted:
				h.x, h.w = append(h.x, v), append(h.w, weight)
			default:
				h.x = append(h.x, v)
			}
		}
	}
	return nil
}

// merge adds the weight to an equal value if one is at hand, and otherwise keeps v.
func (h *haul) merge(v, weight float64) {
	key := math.Float64bits(v)
	slot := (key ^ key>>32) * 0x9e3779b97f4a7c15 >> (64 - recentBits)
	for _, probe := range [...]uint64{slot, slot ^ 1} {
		at := h.recent[probe] - 1
		if at < 0 {
			slot = probe
			break
		}
		if sum := h.w[at] + weight; h.x[at] == v && sum <= math.MaxFloat64 {
			h.w[at] = sum
			return
		}
	}
	h.x, h.w = append(h.x, v), append(h.w, weight)
	h.recent[slot] = int32(len(h.x))
}

// handIn appends what h collected to the points, unless they grow so many that
// sorting all the input is better.
func (f *Front) handIn(h *haul) error {
	p := f.points
	size := len(p.X) + len(h.x)
	if size > f.crowd() {
		return ErrUnfit
	}
	if err := points.Afford(f.job, size+f.grid.Buckets); err != nil {
		return err
	}
	p.X, p.W, p.Skipped = append(p.X, h.x...), append(p.W, h.w...), p.Skipped+h.skipped
	f.gathered += h.taken
	return nil
}

func (f *Front) crowd() int { return f.column.Len() / 2 }
