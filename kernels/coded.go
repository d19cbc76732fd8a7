package kernels

import (
	"encoding/binary"
	"math"
)

// Coded is a sequence of values, each a level of a table times a scale. The
// values of a block share a 16-bit word that names their table and scale.
type Coded struct {
	// Codes holds Bits bits for each value, 1 to 8, from the low bit of byte 0 on.
	Codes []byte
	Bits  int
	// Words holds a little-endian word for each Block values, a multiple of 8.
	Words []byte
	Block int
	// TableMask is one less than a power of two: the bits of a word that number
	// its table. The top bit is the scale's sign, and the rest is its magnitude m.
	// The scale's float32 bits are Base + m·Step, or 0 where m is 0.
	TableMask  int
	Base, Step uint32
	// Levels holds TableMask+1 tables of 2^Bits levels, and 8 more values.
	Levels []float32
	// Planes is set by Prepare. It is nil, or has the same number of bytes for each of Levels.
	Planes []byte
}

// ExpandCoded sets dst to the values of c from index start on. None is −0.
func ExpandCoded(dst []float32, c *Coded, start int) {
	c.check(start, len(dst))
	for lo := 0; lo < len(dst); lo += chunk {
		c.expand(dst[lo:min(lo+chunk, len(dst))], start+lo)
	}
}

// check panics unless c holds n values from index start on.
func (c *Coded) check(start, n int) {
	must(c.Bits >= 1 && c.Bits <= 8 && c.Block > 0 && c.Block%8 == 0,
		"Coded needs 1 to 8 bits and blocks of a multiple of 8")
	must(c.TableMask >= 0 && c.TableMask < 1<<15 && len(c.Levels) >= (c.TableMask+1)<<c.Bits+8, "Coded lacks levels")
	must(c.hasPlanes(), "Coded lacks planes")
	end := uint64(start) + uint64(n)
	must(start >= 0 && end <= 8*uint64(len(c.Codes)) && end*uint64(c.Bits) <= 8*uint64(len(c.Codes)),
		"Coded lacks codes")
	must(n == 0 || (start+n-1)/c.Block < len(c.Words)/2, "Coded lacks words")
}

// block returns the table and scale of the value at index.
func (c *Coded) block(index int) (levels []float32, scale float32) {
	word := uint32(binary.LittleEndian.Uint16(c.Words[index/c.Block*2:]))
	bits := word & 0x7fff &^ uint32(c.TableMask)
	if bits != 0 {
		bits = c.Base + bits*c.Step
	}
	return c.Levels[int(word)&c.TableMask<<c.Bits:], math.Float32frombits(bits | word>>15<<31)
}

// eightCodes returns the codes from index on, a multiple of 8, in its low bits.
func (c *Coded) eightCodes(index int) uint64 {
	rest := c.Codes[index/8*c.Bits:]
	if len(rest) < 8 {
		var padded [8]byte
		copy(padded[:], rest)
		rest = padded[:]
	}
	return binary.LittleEndian.Uint64(rest)
}

// aligned returns the part of n values from start on that is whole groups of
// size, a power of two.
func aligned(start, n, size int) (lo, hi int) {
	lo = min(-start&(size-1), n)
	return lo, lo + (n-lo)&^(size-1)
}

// codeGroup is how many codes the quickest kernels take at a time, whatever their bits.
const codeGroup = 32

// groups is aligned for groups of codeGroup. There are none if one could span two blocks.
func (c *Coded) groups(start, n int) (lo, hi int) {
	if c.Block%codeGroup != 0 {
		return 0, 0
	}
	return aligned(start, n, codeGroup)
}

// eights is aligned for groups of 8, without the last groups of all, where
// reading 8 bytes would pass the end of the codes.
func (c *Coded) eights(start, n int) (lo, hi int) {
	lo, hi = aligned(start, n, 8)
	for hi > lo && (start+hi-8)/8*c.Bits+8 > len(c.Codes) {
		hi -= 8
	}
	return lo, hi
}

// expand takes the whole groups, if there are any, and leaves the rest to expandEights.
//
//go:noinline
func (c *Coded) expand(dst []float32, start int) {
	lo, hi := c.groups(start, len(dst))
	done := expandGroupsVector(c, dst[lo:hi], start+lo)
	if done == 0 {
		c.expandEights(dst, start)
	} else if done < len(dst) {
		c.expandEights(dst[:lo], start)
		c.expandEights(dst[hi:], start+hi)
	}
}

func (c *Coded) expandEights(dst []float32, start int) {
	lo, hi := c.eights(start, len(dst))
	done := expandEightsVector(c, dst[lo:hi], start+lo)
	if done == 0 {
		c.expandGeneric(dst, start)
		return
	}
	c.expandGeneric(dst[:lo], start)
	c.expandGeneric(dst[lo+done:], start+lo+done)
}

func (c *Coded) expandGeneric(dst []float32, start int) {
	bits, mask := uint(c.Bits)&63, uint64(1)<<c.Bits-1
	for len(dst) > 0 {
		levels, scale := c.block(start)
		for left := min(len(dst), c.Block-start%c.Block); left > 0; {
			n := min(left, 8-start&7)
			codes := c.eightCodes(start&^7) >> (uint(start&7) * bits)
			for i := range dst[:n] {
				dst[i] = float32(levels[codes&mask]*scale) + 0 // −0 + 0 is +0
				codes >>= bits
			}
			dst = dst[n:]
			start += n
			left -= n
		}
	}
}
