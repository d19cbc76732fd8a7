package kernels

import "math"

// columnBits are the low bits of a key. A key is the bits of a sum, with its column in place
// of those, so that one integer minimum finds both.
const columnBits = 0xff

// CheapestColumn adds up the listed rows of the matrix costs, each times its
// weight unless w is nil, and returns the column whose sum is least, and that sum.
// Sums must not be negative; they lose their last 8 bits, and the lowest column
// wins a tie.
//
// The matrix has a multiple of 16 columns, at most 256, and a power of two of
// rows, modulo which the listed ones are taken. At most 4,096 may be listed.
//
//go:noinline
func CheapestColumn(costs []float32, columns int, rows []uint16, w []float32) (column int, sum float32) {
	must(columns > 0 && columns <= 256 && columns%16 == 0, "CheapestColumn needs 16 to 256 columns, in steps of 16")
	rowMask := int(uint32(len(costs))/uint32(columns)) - 1
	must(rowMask >= 0 && rowMask&(rowMask+1) == 0 && (rowMask+1)*columns == len(costs),
		"CheapestColumn needs a power of two of rows")
	must(len(rows) <= longestBlock && (w == nil || len(w) == len(rows)),
		"CheapestColumn needs at most 4,096 rows and a weight for each")
	key, done := cheapestColumnVector(costs, columns, rowMask, rows, w)
	if done == 0 {
		key = cheapestColumn(costs, columns, rowMask, rows, w)
	}
	return int(key & columnBits), math.Float32frombits(key &^ columnBits)
}

// cheapestColumn returns the least key. It takes eight columns at a time.
func cheapestColumn(costs []float32, columns, rowMask int, rows []uint16, w []float32) uint32 {
	least := uint32(math.MaxUint32)
	for first := 0; first < columns; first += 8 {
		var s0, s1, s2, s3, s4, s5, s6, s7 float32 // in registers, as an array would not be
		if w == nil {
			for _, row := range rows {
				c := (*[8]float32)(costs[int(row)&rowMask*columns+first:])
				s0, s1 = s0+c[0], s1+c[1]
				s2, s3 = s2+c[2], s3+c[3]
				s4, s5 = s4+c[4], s5+c[5]
				s6, s7 = s6+c[6], s7+c[7]
			}
		}
		for i, by := range w {
			c := (*[8]float32)(costs[int(rows[i])&rowMask*columns+first:])
			s0, s1 = s0+float32(by*c[0]), s1+float32(by*c[1])
			s2, s3 = s2+float32(by*c[2]), s3+float32(by*c[3])
			s4, s5 = s4+float32(by*c[4]), s5+float32(by*c[5])
			s6, s7 = s6+float32(by*c[6]), s7+float32(by*c[7])
		}
		for lane, sum := range [8]float32{s0, s1, s2, s3, s4, s5, s6, s7} {
			least = min(least, math.Float32bits(sum)&^columnBits|uint32(first+lane))
		}
	}
	return least
}

// LaneRow is 128 lanes of 16 bits. Lane i is in word i/4, from bit 16·(i%4) up.
type LaneRow = [32]uint64

// CheapestLane is [CheapestColumn] on costs of half the size, which is what bounds its speed. It adds whole words,
// so the sum of a lane must stay below 2¹⁶ or it carries into the next. The lowest lane wins a tie.
//
//go:noinline
func CheapestLane(costs []LaneRow, rows []uint16) (lane, sum int) {
	must(len(costs) > 0 && len(costs)&(len(costs)-1) == 0, "CheapestLane needs a power of two of rows")
	must(len(rows) <= longestBlock, "CheapestLane needs at most 4,096 rows")
	key, done := cheapestLaneVector(costs, rows)
	if done == 0 {
		key = cheapestLane(costs, rows)
	}
	return int(key & 0xffff), int(key >> 16)
}

// cheapestLane returns the least sum, above its lane. It takes eight words at a time.
func cheapestLane(costs []LaneRow, rows []uint16) uint32 {
	least := uint32(math.MaxUint32)
	for first := 0; first < len(LaneRow{}); first += 8 {
		var s0, s1, s2, s3, s4, s5, s6, s7 uint64
		for _, row := range rows {
			c := (*[8]uint64)(costs[int(row)&(len(costs)-1)][first:])
			s0, s1 = s0+c[0], s1+c[1]
			s2, s3 = s2+c[2], s3+c[3]
			s4, s5 = s4+c[4], s5+c[5]
			s6, s7 = s6+c[6], s7+c[7]
		}
		for i, word := range [8]uint64{s0, s1, s2, s3, s4, s5, s6, s7} {
			lane := uint32(4 * (first + i))
			low, high := uint32(word), uint32(word>>32)
			least = min(least, low<<16|lane, low&^0xffff|(lane+1), high<<16|(lane+2), high&^0xffff|(lane+3))
		}
	}
	return least
}
