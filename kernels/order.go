package kernels

import (
	"math"
	"math/bits"
	"unsafe"
)

// MaxRough is the most values that a [RoughSorter] takes. Their keys stay in the first-level cache.
const MaxRough = 1 << 13

const (
	minKeys = 64
	// There are 2⁸ buckets a key, as far as its 32 bits have room for them beside its index.
	bucketsPerKeyBits = 8
	maxDigits         = 1 << 10 // of half a bucket's bits
	cacheLine         = 64
)

// RoughSorter sorts values by their bucket, of some hundred equal buckets for each. On smooth data,
// that leaves few out of order. Its zero value is ready.
type RoughSorter struct{ room []uint32 }

// Order returns the indexes of x, by bucket and then by index. They last until the next call.
// The buckets cover (v − least)·scale from 0 to below 1, where all of x must lie.
func (s *RoughSorter) Order(x []float64, least, scale float64) []uint32 {
	must(len(x) <= MaxRough, "Order has too many values")
	shift := bits.Len(uint(max(len(x), minKeys) - 1))
	bucketBits := min(shift+bucketsPerKeyBits, 32-shift)
	scale *= float64(int(1) << bucketBits)
	order, keys := s.buffers(1 << shift)
	if roughOrderVector(order, keys, x, least, scale, shift) == 0 {
		makeKeys(order[:len(x)], x, 0, least, scale, shift)
		radixSort(order[:len(x)], keys, shift, (bucketBits+1)/2)
	}
	return order[:len(x)]
}

// buffers returns two that start on cache lines, so that no vector straddles one.
func (s *RoughSorter) buffers(size int) (order, keys []uint32) {
	if len(s.room) < 2*size+cacheLine/4 {
		s.room = make([]uint32, 2*size+cacheLine/4)
	}
	room := s.room[-uintptr(unsafe.Pointer(&s.room[0]))%cacheLine/4:]
	return room[:size], room[size:][:size]
}

// makeKeys sets the keys from first on to bucket<<shift | index, and any after those of x to the greatest.
func makeKeys(keys []uint32, x []float64, first int, least, scale float64, shift int) {
	for i := first; i < len(x); i++ {
		keys[i] = uint32(int32((x[i]-least)*scale))<<(shift&31) | uint32(i)
	}
	for i := len(x); i < len(keys); i++ {
		keys[i] = math.MaxUint32
	}
}

// radixSort is an LSD radix sort by the two digits above the index. It leaves only the indexes.
func radixSort(keys, spare []uint32, shift, digitBits int) {
	var low, high [maxDigits]uint16
	lowShift, highShift := shift&31, (shift+digitBits)&31
	digit := uint32(1<<digitBits-1) & (maxDigits - 1)
	for _, key := range keys {
		low[key>>lowShift&digit]++
		high[key>>highShift&digit]++
	}
	var lowEnd, highEnd uint16
	for d := range digit + 1 {
		low[d], lowEnd = lowEnd, lowEnd+low[d]
		high[d], highEnd = highEnd, highEnd+high[d]
	}
	for _, key := range keys {
		next := &low[key>>lowShift&digit]
		spare[*next] = key
		*next++
	}
	for _, key := range spare[:len(keys)] {
		next := &high[key>>highShift&digit]
		keys[*next] = key & (1<<lowShift - 1)
		*next++
	}
}
