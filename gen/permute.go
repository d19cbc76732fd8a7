package main

import (
	"fmt"

	op "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// This file looks levels up by permuting the vectors that hold their table.

// permuting serves tables of float32.
func permuting(bits int) decodeGroup {
	var spreads []func(op.Mem) reg.VecVirtual
	for first := 0; first < groupSize; first += vectorBytes / 4 {
		spreads = append(spreads, spreading(bits, first))
	}
	return func(codes op.Mem) lookUpGroup {
		var indexes []reg.VecVirtual
		for _, spread := range spreads {
			indexes = append(indexes, spread(codes))
		}
		return func(table op.Mem) []reg.VecVirtual { return permuted(indexes, table, bits) }
	}
}

// spreading returns what moves a vector's worth of a group's codes, from first on, to the low bits of
// a lane each. The bits above a code are left as they fall.
func spreading(bits, first int) func(codes op.Mem) reg.VecVirtual {
	lanes := vectorBytes / 4
	size := 4 // of the load that holds them
	for 8*size < lanes*bits {
		size *= 2
	}
	offset := min(first*bits/8, groupSize*bits/8-size)
	var picks, shifts []uint32
	for lane := range lanes {
		bit := (first+lane)*bits - 8*offset
		if size > 4 { // a shuffle first brings each lane the two bytes that hold its code
			picks = append(picks, uint32(twoBytesFrom(bit/8)))
			bit %= 8
		}
		shifts = append(shifts, uint32(bit))
	}
	name := sized(fmt.Sprintf("Of%dBitsFrom%d", bits, first))
	shift := dwords("shifts"+name, shifts...)
	var counts op.Op = shift
	if isWide() { // AVX2 has no registers to spare
		counts = loaded(shift)
	}
	var pick reg.VecVirtual
	if picks != nil {
		pick = loaded(dwords("picks"+name, picks...))
	}
	return func(codes op.Mem) reg.VecVirtual {
		v := repeated(codes.Offset(offset), size)
		if picks != nil {
			g.VPSHUFB(pick, v, v)
		}
		g.VPSRLVD(counts, v, v)
		return v
	}
}

// permuted looks up the low bits of each index in a table of 2^bits doublewords. A table that is
// smaller than a vector is repeated, so that the other bits do not matter. A larger one needs AVX-512.
func permuted(indexes []reg.VecVirtual, table op.Mem, bits int) (found []reg.VecVirtual) {
	if 4<<bits > vectorBytes {
		return pairLookUp{4, g.VPERMI2PS, g.VPTESTMD, g.VBLENDMPS}.find(indexes, table, bits)
	}
	entries := repeated(table, 4<<bits)
	for _, index := range indexes {
		v := vector()
		if bits <= 2 {
			g.VPERMILPS(index, entries, v)
		} else {
			g.VPERMPS(entries, index, v)
		}
		found = append(found, v)
	}
	return found
}

// permutingHalves serves tables of float16 with AVX-512. They take a quarter of the permutations of
// float32, and half the cache.
func permutingHalves(bits int) decodeGroup {
	spread := spreadingToWords(bits)
	return func(codes op.Mem) lookUpGroup {
		indexes := []reg.VecVirtual{spread(codes)}
		return func(table op.Mem) []reg.VecVirtual {
			halves := pairLookUp{2, g.VPERMI2W, g.VPTESTMW, g.VPBLENDMW}.find(indexes, table, bits)[0]
			low, high := vector(), vector()
			g.VCVTPH2PS(halves.AsY(), low)
			g.VCVTPH2PS(upperHalf(halves), high)
			return []reg.VecVirtual{low, high}
		}
	}
}

// spreadingToWords is spreading for a whole group, to 16-bit lanes.
func spreadingToWords(bits int) func(codes op.Mem) reg.VecVirtual {
	if bits == 8 {
		return func(codes op.Mem) reg.VecVirtual {
			v := vector()
			g.VPMOVZXBW(codes, v)
			return v
		}
	}
	// A shuffle works within 16 bytes, so those first get the doublewords that hold their eight codes.
	firstDword := func(part int) int { return part * bits / 4 }
	bit := func(lane int) int { return lane*bits - 32*firstDword(lane/8) }
	name := fmt.Sprintf("Of%dBits", bits)
	deal := loaded(eachLane("deal"+name, func(lane int) int { return firstDword(lane/4) + lane%4 }))
	pick := loaded(eachWord("wordPicks"+name, func(lane int) int { return twoBytesFrom(bit(lane) / 8) }))
	shift := loaded(eachWord("wordShifts"+name, func(lane int) int { return bit(lane) % 8 }))
	group := firstLanes(immediate(uint32(bits)))
	return func(codes op.Mem) reg.VecVirtual {
		v := vector()
		g.VMOVDQU32_Z(codes, group, v)
		g.VPERMD(v, deal, v)
		g.VPSHUFB(pick, v, v)
		g.VPSRLVW(shift, v, v)
		return v
	}
}

// pairLookUp holds the instructions of AVX-512 that look up entries of one size.
type pairLookUp struct {
	size                 int
	permute, test, blend func(...op.Op)
}

// find looks up the low bits of each index in each pair of vectors of the table, and lets the
// higher bits choose among the results.
func (l pairLookUp) find(indexes []reg.VecVirtual, table op.Mem, bits int) (found []reg.VecVirtual) {
	if l.size<<bits == 2*vectorBytes {
		low, high := loaded(table), loaded(table.Offset(vectorBytes))
		for _, index := range indexes {
			v := vector()
			g.VMOVAPS(index, v)
			l.permute(high, low, v)
			found = append(found, v)
		}
		return found
	}
	top := bits - 1
	found = l.find(indexes, table, top)
	high := l.find(indexes, table.Offset(l.size<<top), top)
	topBit := equalDwords(fmt.Sprint("bit", top), 1<<top)
	if l.size == 2 {
		topBit = eachWord(fmt.Sprint("wordBit", top), func(int) int { return 1 << top })
	}
	for i, index := range indexes {
		isHigh := g.K()
		l.test(topBit, index, isHigh)
		l.blend(high[i], found[i], isHigh, found[i])
	}
	return found
}
