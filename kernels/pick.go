package kernels

import "math/bits"

// MaxPick is the most values that [Pick] takes at a time.
const MaxPick = 1 << 11

const (
	// sieveBits is log₂ of the bits in each table of a sieve, which fill one AVX2 register.
	sieveBits = 8
	// A bit of the fine table stands for 2^fineOctaves times fewer buckets than one of the coarse.
	// With more, the table wraps around so often that most of its bits are set.
	fineOctaves = 3
	// The sieve does not pay once it passes over one value in sieveShare. It then rests for
	// restingCalls. Both are tuned, and change only the time taken.
	sieveShare   = 8
	restingCalls = 64
	// flagsAtOnce is how many flags of a word are turned into indexes with no branch.
	flagsAtOnce = 4
)

// sieve is a Bloom filter of a set of buckets, in two tables that stay in registers. A bucket's
// key in each is its number shifted right, which keeps a stretch of buckets to a few bits.
type sieve struct {
	tables [2][1 << sieveBits / 32]uint32
	shifts [2]uint32
}

func (s *sieve) reset(set []uint32, buckets int) {
	coarse := max(bits.Len(uint(buckets))-sieveBits, 0)
	*s = sieve{shifts: [2]uint32{uint32(coarse), uint32(max(coarse-fineOctaves, 0))}}
	for word, members := range set {
		for ; members != 0; members &= members - 1 {
			bucket := uint(flagBits*word + bits.TrailingZeros32(members))
			for t, shift := range s.shifts {
				// The low bits choose the word. The others are the shift that makes the key's bit the sign.
				key := bucket >> shift
				s.tables[t][key%8] |= 1 << 31 >> (key / 8 % 32)
			}
		}
	}
}

// Picker lists the values whose bucket is in a set. It is quicker than [Select] where they are few.
type Picker struct {
	grid    Grid
	set     []uint32
	sieve   sieve
	resting int

	flags   [MaxPick / flagBits]uint32
	indexes [MaxPick + 16]uint16 // with room for one more vector
}

// Reset gives p a grid, and a set as [Select] takes it.
func (p *Picker) Reset(g Grid, set []uint32) {
	g.check()
	must(len(set) == flagWords(g.Buckets+1), "Picker needs a set of Buckets+1 bits")
	p.grid, p.set = g, set
	p.resting = 0
	p.sieve.reset(set, g.Buckets)
}

// Pick returns the indexes of the values in p's set, ascending. They last until p is used again.
//
//go:noinline
func Pick[T Float](p *Picker, x []T) []uint16 {
	must(p.set != nil && len(x) <= MaxPick, "Pick needs a Picker that was reset, and at most MaxPick values")
	f := p.grid.fixed()
	if p.resting > 0 {
		p.resting--
		done := selectVector(p.flags[:], p.set, x, f)
		return pickFrom(p.flagged(p.flags[:done/flagBits]), p.set, x, done, f)
	}
	passed, done := sieveVector(p, x, f)
	if len(passed) > done/sieveShare {
		p.resting = restingCalls
	}
	return pickFrom(members(passed, p.set, x, f), p.set, x, done, f)
}

// members keeps the indexes of the values that are in the set. It has no branch to mispredict.
func members[T Float](indexes []uint16, set []uint32, x []T, f fixedPoint) []uint16 {
	kept := uint32(0)
	for _, i := range indexes {
		slot, _ := f.locate(float64(x[i]))
		indexes[kept] = i
		kept += set[slot/flagBits] >> (slot % flagBits) & 1
	}
	return indexes[:kept]
}

// pickFrom appends the indexes of the values in the set, from the first one on. There is room for all.
func pickFrom[T Float](indexes []uint16, set []uint32, x []T, first int, f fixedPoint) []uint16 {
	for i := first; i < len(x); i++ {
		i += outsiders(set, x[i:], f)
		if i < len(x) {
			indexes = append(indexes, uint16(i))
		}
	}
	return indexes
}

// outsiders returns how many of the first values are not in the set.
func outsiders[T Float](set []uint32, x []T, f fixedPoint) int {
	for i, v := range x {
		slot, _ := f.locate(float64(v))
		if set[slot/flagBits]&(1<<(slot%flagBits)) != 0 {
			return i
		}
	}
	return len(x)
}

// flagged returns the index of each flag that is set, as [Pick] does. Like simdjson, it writes a few
// for every word whether they are there or not, since a branch on sparse flags is mispredicted.
func (p *Picker) flagged(flags []uint32) []uint16 {
	count := 0
	for word := 0; word < len(flags); word += 2 {
		set := uint64(flags[word])
		if word+1 < len(flags) {
			set |= uint64(flags[word+1]) << flagBits
		}
		first, at := uint16(flagBits*word), count
		count += bits.OnesCount64(set)
		for more := true; more; more = at < count {
			next := (*[flagsAtOnce]uint16)(p.indexes[at:])
			next[0], set = first+lowest(set), set&(set-1)
			next[1], set = first+lowest(set), set&(set-1)
			next[2], set = first+lowest(set), set&(set-1)
			next[3], set = first+lowest(set), set&(set-1)
			at += flagsAtOnce
		}
	}
	return p.indexes[:count]
}

// lowest returns the place of the lowest bit that is set, if there is one.
func lowest(set uint64) uint16 { return uint16(bits.TrailingZeros64(set | 1<<63)) }
