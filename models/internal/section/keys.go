package section

import "math/bits"

// maxRows keeps every position among the high bits below 2³¹.
const maxRows = 1 << 29

// keys is an ascending sequence in the Elias–Fano code, which takes about 2 + log₂(range/n) bits a key.
//
// The low bits of each key start its row, so that a search brings the row's values into the cache. The rest, its
// bucket, is in unary: key i sets bit bucket + i of high. So the keys of bucket b are the ones between the zeros
// b−1 and b.
type keys struct {
	n, lowBits int
	high       bitVector
	buckets    uint64

	rows    fields
	rowBits uint64
}

// lowBitsOf leaves one to two buckets a key.
func lowBitsOf(sorted []uint64) int {
	if len(sorted) == 0 {
		return 0
	}
	return min(max(bits.Len64(sorted[len(sorted)-1]/uint64(len(sorted)))-1, 0), maxFieldBits)
}

// appendKeys stores the buckets of keys that ascend strictly.
func appendKeys(data []byte, sorted []uint64, lowBits int) []byte {
	n := uint64(len(sorted))
	var last uint64
	if n > 0 {
		last = sorted[n-1]
	}
	blocks := (last>>lowBits+n)/blockBits + 1 // with a zero after the last key
	high := make([]byte, blocks*blockBits/8)
	for i, key := range sorted {
		at := key>>lowBits + uint64(i)
		high[at/8] |= 1 << (at % 8)
	}
	return append(appendWords(data, n, uint64(lowBits), blocks), high...)
}

// readKeys leaves the rows to its caller.
func readKeys(c *cursor) keys {
	k := keys{n: c.upTo(maxRows), lowBits: c.upTo(maxFieldBits)}
	blocks := c.upTo(4*maxRows/blockBits - 1)
	high := c.take(uint64(blocks) * blockBits / 8)
	if !c.check(blocks > 0, "has no keys' bits") {
		return keys{}
	}
	k.high = newBitVector(high)
	k.buckets = uint64(8*len(high) - k.n)
	endsInZero := high[len(high)-1]>>7 == 0
	c.check(k.high.ones() == k.n && endsInZero, "has another number of keys than of rows")
	return k
}

func (k *keys) lowOf(i uint) uint64 { return k.rows.get(uint64(i)*k.rowBits, k.lowBits) }

func (k *keys) at(i uint) uint64 { return uint64(k.high.position(i, true)-i)<<k.lowBits | k.lowOf(i) }

func (k *keys) all(yield func(i int, key uint64) bool) {
	i := 0
	for w := 0; i < k.n; w++ {
		for word := k.high.word(w); word != 0; word &= word - 1 {
			bucket := 64*w + bits.TrailingZeros64(word) - i
			if !yield(i, uint64(bucket)<<k.lowBits|k.lowOf(uint(i))) {
				return
			}
			i++
		}
	}
}

// search returns the number of keys below a key, and whether it is one of them.
func (k *keys) search(key uint64) (i int, found bool) {
	shift := uint(k.lowBits) % 64
	if key>>shift >= k.buckets {
		return k.n, false
	}
	bucket, start := uint(key>>shift), uint(0)
	if bucket > 0 {
		start = k.high.position(bucket-1, false) + 1
	}
	// Mostly the bucket ends in the word where it starts.
	end := start + uint(bits.TrailingZeros64(^k.high.word(int(start/64))>>(start%64)))
	if end >= start+64 {
		end = k.high.position(bucket, false)
	}
	low := key & (1<<shift - 1)
	first, last := start-bucket, end-bucket
	for first < last {
		middle := (first + last) / 2
		switch have := k.lowOf(middle); {
		case have == low:
			return int(middle), true
		case have < low:
			first = middle + 1
		default:
			last = middle
		}
	}
	return int(first), false
}
