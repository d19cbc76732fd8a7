package modelfile

import (
	"encoding/binary"
	"errors"
	"math"
	"math/bits"
)

// writer appends a file's fields: first whole bytes, then bits, which fill
// each byte from its lowest.
type writer struct {
	data []byte
	free int // bits left in the last byte
}

func (w *writer) number(v uint64) { w.data = binary.AppendUvarint(w.data, v) }
func (w *writer) count(n int)     { w.number(uint64(n)) }

func (w *writer) text(s string) {
	w.count(len(s))
	w.data = append(w.data, s...)
}

func (w *writer) floats(values []float64) {
	w.count(len(values))
	for _, v := range values {
		w.data = binary.LittleEndian.AppendUint64(w.data, math.Float64bits(v))
	}
}

// bits writes the low n bits of v.
func (w *writer) bits(v uint64, n int) {
	for n > 0 {
		if w.free == 0 {
			w.data, w.free = append(w.data, 0), 8
		}
		take := min(n, w.free)
		w.data[len(w.data)-1] |= byte(v&(1<<take-1)) << (8 - w.free)
		v >>= take
		n -= take
		w.free -= take
	}
}

// unary writes v zeros and a one.
func (w *writer) unary(v uint64) {
	for range v {
		w.bits(0, 1)
	}
	w.bits(1, 1)
}

// rice writes v >> k in unary, then the low k bits.
func (w *writer) rice(v uint64, k int) {
	w.unary(v >> k)
	w.bits(v, k)
}

// gamma writes v ≥ 1 as the place of its top bit in unary, then the bits below.
func (w *writer) gamma(v int) {
	n := bits.Len(uint(v)) - 1
	w.unary(uint64(n))
	w.bits(uint64(v), n)
}

// reader undoes writer. After its first fault it returns zeros.
type reader struct {
	data []byte
	used int // bits taken from the first byte
	err  error
}

func (r *reader) check(ok bool, fault string) bool {
	if !ok && r.err == nil {
		r.data = nil
		r.used = 0
		r.err = errors.New(fault)
	}
	return r.err == nil
}

const endsEarly = "it ends early"

func (r *reader) number(limit uint64) uint64 {
	v, size := binary.Uvarint(r.data)
	if !r.check(size > 0, endsEarly) || !r.check(v <= limit, "a number is out of range") {
		return 0
	}
	r.data = r.data[size:]
	return v
}

// count reads the length of a list whose items take at least so many bits
// each, and so refuses one that the rest of the file cannot hold.
func (r *reader) count(itemBits uint64) int {
	n := r.number(math.MaxInt32)
	if !r.check(n*itemBits <= 8*uint64(len(r.data)), endsEarly) {
		return 0
	}
	return int(n)
}

func (r *reader) take(size uint64) []byte {
	if !r.check(size <= uint64(len(r.data)), endsEarly) {
		return nil
	}
	taken := r.data[:size:size]
	r.data = r.data[size:]
	return taken
}

func (r *reader) text() string { return string(r.take(uint64(r.count(8)))) }

func (r *reader) floats() []float64 {
	var values []float64
	for range r.count(64) {
		values = append(values, math.Float64frombits(binary.LittleEndian.Uint64(r.data)))
		r.data = r.data[8:]
	}
	for _, v := range values {
		r.check(!math.IsNaN(v) && !math.IsInf(v, 0), "a weight is not finite")
	}
	return values
}

func (r *reader) bits(n int) (v uint64) {
	for have := 0; have < n; {
		if len(r.data) == 0 {
			r.check(false, endsEarly)
			return 0
		}
		take := min(n-have, 8-r.used)
		v |= uint64(r.data[0]>>r.used) & (1<<take - 1) << have
		have += take
		r.used += take
		if r.used == 8 {
			r.data, r.used = r.data[1:], 0
		}
	}
	return v
}

func (r *reader) unary() (v uint64) {
	for r.bits(1) == 0 && r.err == nil {
		v++
	}
	return v
}

func (r *reader) rice(k int) uint64 {
	high := r.unary()
	r.check(high<<k>>k == high, "a key is out of range")
	return high<<k | r.bits(k)
}

func (r *reader) gamma() int {
	n := r.unary()
	if !r.check(n < 30, "a column is out of range") {
		return 1
	}
	return 1<<n | int(r.bits(int(n)))
}
