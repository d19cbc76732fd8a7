package section

import (
	"math/bits"
	"sort"
)

const (
	// maxRows keeps every position among the high bits below 2³¹.
	maxRows = 1 << 29
	// blockWords make one cache line, which is the most that a search counts through.
	blockWords = 8
	blockBits  = 64 * blockWords
)

// keys is an ascending sequence in the Elias–Fano code, which takes about 2 + log₂(range/n) bits a key.
//
// The low bits of each key are a field. The rest, its bucket, is in unary: key i sets bit
// bucket + i of high. So the keys of bucket b are the ones between the zeros b−1 and b.
type keys struct {
	n, lowBits int
	low        fields
	high       []byte // whole blocks

	// The index is built when the keys are read, and takes one bit for each eight of high.
	// onesBefore has an entry for each block and one more.
	onesBefore []int32
	// zeroHints[k] is the block that holds zero number k·blockBits, and oneHints the same for ones.
	zeroHints, oneHints []int32
}

// appendKeys stores keys that ascend strictly.
func appendKeys(data []byte, sorted []uint64) []byte {
	n := uint64(len(sorted))
	var last uint64
	lowBits := 0
	if n > 0 {
		last = sorted[n-1]
		lowBits = min(max(bits.Len64(last/n)-1, 0), maxFieldBits) // leaves one to two buckets a key
	}
	blocks := (last>>lowBits+n)/blockBits + 1 // with a zero after the last key
	low := make(fields, fieldsSize(n*uint64(lowBits)))
	high := make([]byte, blocks*blockBits/8)
	for i, key := range sorted {
		low.put(uint64(i)*uint64(lowBits), key&(1<<lowBits-1))
		at := key>>lowBits + uint64(i)
		high[at/8] |= 1 << (at % 8)
	}
	data = appendWords(data, n, uint64(lowBits), blocks)
	data = append(data, low...)
	return append(data, high...)
}

func readKeys(c *cursor) keys {
	k := keys{n: c.upTo(maxRows), lowBits: c.upTo(maxFieldBits)}
	blocks := c.upTo(4*maxRows/blockBits - 1)
	k.low = c.take(fieldsSize(uint64(k.n) * uint64(k.lowBits)))
	k.high = c.take(uint64(blocks) * blockBits / 8)
	if !c.check(blocks > 0, "has no keys' bits") {
		return keys{}
	}
	k.index(blocks)
	endsInZero := k.high[len(k.high)-1]>>7 == 0
	c.check(int(k.onesBefore[blocks]) == k.n && endsInZero, "has another number of keys than of rows")
	return k
}

func (k *keys) index(blocks int) {
	k.onesBefore = make([]int32, blocks+1)
	ones := 0
	for block := range blocks {
		for i := range blockWords {
			ones += bits.OnesCount64(k.word(block*blockWords + i))
		}
		k.onesBefore[block+1] = int32(ones)
		if zeros := (block+1)*blockBits - ones; zeros > len(k.zeroHints)*blockBits {
			k.zeroHints = append(k.zeroHints, int32(block))
		}
		if ones > len(k.oneHints)*blockBits {
			k.oneHints = append(k.oneHints, int32(block))
		}
	}
	k.zeroHints = append(k.zeroHints, int32(blocks-1))
	k.oneHints = append(k.oneHints, int32(blocks-1))
}

func (k *keys) word(i int) uint64 { return le.Uint64(k.high[i*wordSize:]) }

func (k *keys) lowOf(i int) uint64 { return k.low.get(uint64(i)*uint64(k.lowBits), k.lowBits) }

// before counts the ones, or else the zeros, in front of a block.
func (k *keys) before(block int, one bool) int {
	if one {
		return int(k.onesBefore[block])
	}
	return block*blockBits - int(k.onesBefore[block])
}

// position is the select operation: it finds the one, or else the zero, that has so many before it.
// It bisects the blocks between two hints, so crowded buckets cost only O(log n).
func (k *keys) position(rank int, one bool) int {
	hints, flip := k.zeroHints, ^uint64(0)
	if one {
		hints, flip = k.oneHints, 0
	}
	block, last := int(hints[rank/blockBits]), int(hints[rank/blockBits+1])
	block += sort.Search(last-block, func(i int) bool { return k.before(block+i+1, one) > rank })
	rank -= k.before(block, one)
	for i := block * blockWords; ; i++ {
		word := k.word(i) ^ flip
		count := bits.OnesCount64(word)
		if rank < count {
			return 64*i + selectInWord(word, rank)
		}
		rank -= count
	}
}

// selectInWord returns the place of the one that has so many below it.
func selectInWord(word uint64, rank int) (place int) {
	for half := 32; half >= 8; half /= 2 {
		count := bits.OnesCount64(word & (1<<half - 1))
		if rank >= count {
			rank -= count
			word >>= half
			place += half
		}
	}
	for range rank {
		word &= word - 1
	}
	return place + bits.TrailingZeros64(word)
}

func (k *keys) at(i int) uint64 { return uint64(k.position(i, true)-i)<<k.lowBits | k.lowOf(i) }

// search returns the number of keys below a key, and whether it is one of them.
func (k *keys) search(key uint64) (i int, found bool) {
	buckets := 8*len(k.high) - k.n
	if key>>k.lowBits >= uint64(buckets) {
		return k.n, false
	}
	bucket, start := int(key>>k.lowBits), 0
	if bucket > 0 {
		start = k.position(bucket-1, false) + 1
	}
	// Mostly the bucket ends in the word where it starts.
	end := start + bits.TrailingZeros64(^k.word(start/64)>>(start%64))
	if end >= start+64 {
		end = k.position(bucket, false)
	}
	first, size := start-bucket, end-start
	low := key & (1<<k.lowBits - 1)
	below := sort.Search(size, func(i int) bool { return k.lowOf(first+i) >= low })
	return first + below, below < size && k.lowOf(first+below) == low
}
