// Package column gives the stages one view of a caller's values and weights,
// whatever their types, without copying them.
package column

import (
	"math"

	"github.com/condense-go/condense/quant/internal/job"
)

// Kind is the type of the values.
type Kind uint8

// The kinds.
const (
	Float64 Kind = iota
	Float32
	Float16
	BFloat16
)

// Column is values in the slice that Kind names, and any weights. If it has a source, the slices are
// empty, and only a [Reader] gets at the values.
type Column struct {
	Kind Kind
	F64  []float64
	F32  []float32
	Bits []uint16
	Weights
	Source *Source
}

// Weights are in one of the two slices, if Weighted.
type Weights struct {
	Weighted bool
	W64      []float64
	W32      []float32
}

// Count returns the number of weights.
func (w *Weights) Count() int { return len(w.W64) + len(w.W32) }

// Len returns the number of values.
func (c *Column) Len() int {
	if c.Source != nil {
		return c.Source.length
	}
	return len(c.F64) + len(c.F32) + len(c.Bits)
}

// Slice returns the values and weights from lo up to hi.
func (c *Column) Slice(lo, hi int) Column {
	return Column{c.Kind, part(c.F64, lo, hi), part(c.F32, lo, hi), part(c.Bits, lo, hi),
		Weights{c.Weighted, part(c.W64, lo, hi), part(c.W32, lo, hi)}, nil}
}

func part[T any](s []T, lo, hi int) []T {
	if len(s) == 0 {
		return nil
	}
	return s[lo:hi]
}

// Value returns value i.
func (c *Column) Value(i int) float64 {
	switch c.Kind {
	case Float64:
		return c.F64[i]
	case Float32:
		return float64(c.F32[i])
	}
	return float64(c.Kind.Widen(c.Bits[i]))
}

// Weight returns weight i, which is 1 if there are none.
func (w *Weights) Weight(i int) float64 {
	switch {
	case w.W64 != nil:
		return w.W64[i]
	case w.W32 != nil:
		return float64(w.W32[i])
	}
	return 1
}

// Values returns len(buf) values from lo, widened into buf where they need it.
func (c *Column) Values(buf []float64, lo int) []float64 {
	switch c.Kind {
	case Float64:
		return c.F64[lo:][:len(buf)]
	case Float32:
		return widen(buf, c.F32[lo:])
	}
	for i, bits := range c.Bits[lo:][:len(buf)] {
		buf[i] = float64(c.Kind.Widen(bits))
	}
	return buf
}

// Wide is [Column.Values] for the weights. It returns nil if there are none.
func (w *Weights) Wide(buf []float64, lo int) []float64 {
	if w.W32 != nil {
		return widen(buf, w.W32[lo:])
	}
	return part(w.W64, lo, lo+len(buf))
}

func widen(dst []float64, src []float32) []float64 {
	for i, v := range src[:len(dst)] {
		dst[i] = float64(v)
	}
	return dst
}

// Finite reports whether v is neither NaN nor infinite.
func Finite(v float64) bool { return v-v == 0 }

// Usable reports whether w may be a weight.
func Usable(w float64) bool { return w >= 0 && w <= math.MaxFloat64 }

// Check returns an error, naming the index, if the job cannot take value v with weight w.
func Check(j *job.Job, index int, v, w float64) error {
	switch {
	case !Finite(v) && !j.Skip:
		return job.BadInput{Index: index, Err: job.ErrNotFinite}
	case !Usable(w):
		return job.BadInput{Index: index, Err: job.ErrWeight}
	}
	return nil
}

// Position returns where v lies on the job's axis, which has no −0: adding 0 makes that +0.
func Position(j *job.Job, v float64) float64 {
	if j.Abs {
		return math.Abs(v)
	}
	return v + 0
}

// loadFinite stores positions up to the first value that is not finite.
func loadFinite(dst, src []float64, abs bool) (stored int) {
	keep := uint64(math.MaxUint64)
	if abs {
		keep = math.MaxInt64
	}
	for i, v := range src[:len(dst)] {
		bits := math.Float64bits(v) & keep
		if bits<<1 >= 0x7ff<<53 { // without the sign, the exponent is all ones
			return i
		}
		dst[i] = math.Float64frombits(bits) + 0
	}
	return len(dst)
}

// PickFinite stores the positions of the values at some indexes, up to the first that is not finite.
func (c *Column) PickFinite(dst []float64, indexes []uint16, abs bool) (stored int) {
	dst = dst[:len(indexes)]
	if c.Kind == Float64 {
		for at, i := range indexes {
			dst[at] = c.F64[i]
		}
	} else {
		for at, i := range indexes {
			dst[at] = float64(c.F32[i])
		}
	}
	return loadFinite(dst, dst, abs)
}

// loadPositive stores weights up to the first that is not positive and finite.
func loadPositive(dst, src []float64) (stored int) {
	for i, w := range src[:len(dst)] {
		if math.Float64bits(w)-1 >= 0x7ff<<52-1 { // 0 wraps around, and a sign is above infinity
			return i
		}
		dst[i] = w
	}
	return len(dst)
}

// Load checks a batch that starts at index lo. It stores in x the positions of the values that are
// finite and of positive weight, and in w their weights, if any. It also counts the skipped ones.
func (c *Column) Load(j *job.Job, x, w []float64, lo int) (stored, skipped int, err error) {
	values := c.Values(x, 0)
	if !c.Weighted {
		stored = loadFinite(x, values, j.Abs)
		for i := stored; i < len(x); i++ {
			if v := values[i]; Finite(v) {
				x[stored] = Position(j, v)
				stored++
			} else if !j.Skip {
				return 0, 0, Check(j, lo+i, v, 1)
			}
		}
		return stored, len(x) - stored, nil
	}
	weights := c.Wide(w, 0)
	stored = loadPositive(w, weights)
	stored = loadFinite(x[:stored], values, j.Abs)
	for i := stored; i < len(x); i++ {
		if v, weight := values[i], weights[i]; !Finite(v) || !Usable(weight) {
			if err := Check(j, lo+i, v, weight); err != nil {
				return 0, 0, err
			}
			skipped++
		} else if weight > 0 {
			x[stored], w[stored] = Position(j, v), weight
			stored++
		}
	}
	return stored, skipped, nil
}
