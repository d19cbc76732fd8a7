package section

import (
	"math/bits"
	"sort"
)

const (
	// blockWords make one cache line.
	blockWords = 8
	blockBits  = 64 * blockWords
	// sampleEvery-th ones and zeros have their places kept. Between even keys' samples lie three or four words.
	sampleEvery = 128
	// longestScan is the most bits that are counted through from a sample.
	longestScan = 2 * blockBits
)

// bitVector finds its ones and zeros by their rank. The index takes 5 bits for each 16 of its own.
type bitVector struct {
	data []byte // whole blocks

	// onesBefore has an entry for each block and one more.
	onesBefore []int32
	// zeroSamples[k] is the place of zero number k·sampleEvery, and oneSamples the same for ones.
	// Each ends with the last place of all.
	zeroSamples, oneSamples []int32
}

// newBitVector takes at least one block, and fewer than 2³¹ bits.
func newBitVector(data []byte) bitVector {
	v := bitVector{data: data, onesBefore: make([]int32, 8*len(data)/blockBits+1)}
	ones := 0
	for i := range len(data) / wordSize {
		ones += bits.OnesCount64(v.word(i))
		v.onesBefore[i/blockWords+1] = int32(ones)
	}
	v.oneSamples = v.sample(ones, 0)
	v.zeroSamples = v.sample(8*len(data)-ones, ^uint64(0))
	return v
}

// sample returns the samples of the ones, of which there are count once each word is XORed with flip.
func (v *bitVector) sample(count int, flip uint64) []int32 {
	samples := make([]int32, 0, count/sampleEvery+2)
	before := 0
	for i := range len(v.data) / wordSize {
		word := v.word(i) ^ flip
		if rank := len(samples)*sampleEvery - before; rank < bits.OnesCount64(word) {
			samples = append(samples, int32(64*i+selectInWord(word, rank)))
		}
		before += bits.OnesCount64(word)
	}
	return append(samples, int32(8*len(v.data)-1))
}

func (v *bitVector) word(i int) uint64 { return le.Uint64(v.data[i*wordSize:]) }

func (v *bitVector) ones() int { return int(v.onesBefore[len(v.onesBefore)-1]) }

// before counts the ones, or else the zeros, in front of a block.
func (v *bitVector) before(block int, one bool) int {
	if one {
		return int(v.onesBefore[block])
	}
	return block*blockBits - int(v.onesBefore[block])
}

// position is the select operation: it finds the one, or else the zero, that has so many before it.
// Where two samples are far apart it bisects the blocks between them, so it costs O(log n) at worst.
func (v *bitVector) position(rank uint, one bool) uint {
	samples, flip := v.zeroSamples, ^uint64(0)
	if one {
		samples, flip = v.oneSamples, 0
	}
	from, to := uint(samples[rank/sampleEvery]), uint(samples[rank/sampleEvery+1])
	left := int(rank % sampleEvery)
	if to-from > longestScan {
		from, left = v.blockOf(int(rank), one, int(from/blockBits), int(to/blockBits))
	}
	i := from / 64
	word := (v.word(int(i)) ^ flip) >> (from % 64) << (from % 64)
	for count := bits.OnesCount64(word); left >= count; count = bits.OnesCount64(word) {
		left -= count
		i++
		word = v.word(int(i)) ^ flip
	}
	return 64*i + uint(selectInWord(word, left))
}

// blockOf returns where the block of a rank starts, and the rank within it.
func (v *bitVector) blockOf(rank int, one bool, first, last int) (start uint, left int) {
	block := first + sort.Search(last-first, func(i int) bool { return v.before(first+i+1, one) > rank })
	return uint(block * blockBits), rank - v.before(block, one)
}

// estimateZero guesses position(rank, false) from the samples alone, by interpolation.
func (v *bitVector) estimateZero(rank uint) uint {
	from, to := uint64(v.zeroSamples[rank/sampleEvery]), uint64(v.zeroSamples[rank/sampleEvery+1])
	return uint(from + (to-from)*uint64(rank%sampleEvery)/sampleEvery)
}

// selectInWord returns the place of the one that has so many below it. It is Vigna's broadword selection, which has
// no branch: it sums the ones up to each byte, and counts the bytes whose sum is not above the rank.
func selectInWord(word uint64, rank int) int {
	const lowBits, highBits = 0x0101010101010101, 0x8080808080808080
	sums := word - word>>1&0x5555555555555555
	sums = sums&0x3333333333333333 + sums>>2&0x3333333333333333
	sums = (sums + sums>>4) & 0x0f0f0f0f0f0f0f0f * lowBits
	passed := ((uint64(rank)*lowBits | highBits) - sums) & highBits
	shift := passed >> 7 * lowBits >> 53 & 0x38
	rank -= int(uint8(sums << 8 >> shift))
	return int(shift) + int(selectInByte[uint8(word>>shift)][rank&7])
}

var selectInByte = func() (places [256][8]uint8) {
	for b := range places {
		for rank, rest := 0, uint8(b); rest != 0; rank, rest = rank+1, rest&(rest-1) {
			places[b][rank] = uint8(bits.TrailingZeros8(rest))
		}
	}
	return places
}()
