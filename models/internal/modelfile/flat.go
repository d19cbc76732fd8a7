package modelfile

import "math"

// Flat finds the weights in a table's first column, as float32, with one read
// of memory for most keys. Any number of goroutines may use it.
type Flat struct {
	table *Table
	// A stored key's bucket is key >> shift, and its tag the bits below.
	buckets []flatBucket
	shift   int
}

// flatBucket holds up to four weights. A slot that is not used has weight 0.
type flatBucket struct {
	tags    [4]uint32
	weights [4]uint32 // float32 bits
}

// crowded, as the last tag of a bucket, sends the search to the table itself.
const crowded = math.MaxUint32

// NewFlat indexes a table, in 16 to 32 bytes a row.
func NewFlat(t *Table) *Flat {
	f := &Flat{table: t, shift: t.shift + 1, buckets: make([]flatBucket, 1)}
	if t.Rows() == 0 || f.shift > 31 {
		f.shift, f.buckets[0].tags[3] = 64, crowded
		return f
	}
	// The last bucket stays empty, for the keys past all others.
	f.buckets = make([]flatBucket, t.stored[t.Rows()-1]>>f.shift+2)
	used := make([]uint8, len(f.buckets))
	for row, key := range t.stored {
		weight, b := f.first(row), key>>f.shift
		switch bucket := &f.buckets[b]; {
		case weight == 0:
		case int(used[b]) == len(bucket.tags):
			bucket.tags[3] = crowded
		default:
			bucket.tags[used[b]], bucket.weights[used[b]] = uint32(key&(1<<f.shift-1)), math.Float32bits(weight)
			used[b]++
		}
	}
	return f
}

func (f *Flat) first(row int) float32 {
	if row < 0 || f.table.Row(row)[0].Column != 0 {
		return 0
	}
	return float32(f.table.Row(row)[0].Weight)
}

// Gather sets weights[i] to the weight of keys[i], or to 0 if it has none.
func (f *Flat) Gather(weights []float32, keys []uint64) {
	const batch = 256
	var at, tags, ends [batch]uint32
	buckets, shift := f.buckets, uint(f.shift)
	last, low := uint64(len(buckets)-1), uint64(1)<<shift-1
	for len(keys) > 0 {
		n := min(len(keys), batch)
		for i, key := range keys[:n] {
			stored := f.table.shorten(key)
			at[i], tags[i] = uint32(min(stored>>shift, last)), uint32(stored&low)
		}
		// This loop is short and has no branch, so that its cache misses overlap.
		for i, b := range at[:n] {
			ends[i] = buckets[b].tags[3]
		}
		for i, tag := range tags[:n] {
			b := &buckets[at[i]]
			bits := b.weights[0]&same(b.tags[0], tag) | b.weights[1]&same(b.tags[1], tag) |
				b.weights[2]&same(b.tags[2], tag)
			switch {
			case ends[i] != crowded:
				weights[i] = math.Float32frombits(bits | b.weights[3]&same(ends[i], tag))
			case bits != 0:
				weights[i] = math.Float32frombits(bits)
			default:
				weights[i] = f.first(f.table.Find(keys[i]))
			}
		}
		keys, weights = keys[n:], weights[n:]
	}
}

// same returns all ones if two tags, both below 2³¹, are equal, and else 0.
func same(a, b uint32) uint32 { return uint32(int32((a^b)-1) >> 31) }
