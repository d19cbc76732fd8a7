package sketch

import (
	"encoding/binary"
	"math/bits"
)

// wide is an integer modulo 2¹⁹². That holds the sum of the squares of 2⁶⁴ mantissas.
type wide struct{ low, middle, high uint64 }

func wideOf(v uint64) wide { return wide{low: v} }

func (a wide) plus(b wide) wide {
	low, carry := bits.Add64(a.low, b.low, 0)
	middle, carry := bits.Add64(a.middle, b.middle, carry)
	return wide{low, middle, a.high + b.high + carry}
}

func (a wide) minus(b wide) wide {
	low, borrow := bits.Sub64(a.low, b.low, 0)
	middle, borrow := bits.Sub64(a.middle, b.middle, borrow)
	return wide{low, middle, a.high - b.high - borrow}
}

func (a wide) times(b uint64) wide {
	fromLow, low := bits.Mul64(a.low, b)
	fromMiddle, middle := bits.Mul64(a.middle, b)
	return wide{low, middle, a.high * b}.plus(wide{0, fromLow, fromMiddle})
}

func (a wide) exceeds(b wide) bool {
	_, borrow := bits.Sub64(b.low, a.low, 0)
	_, borrow = bits.Sub64(b.middle, a.middle, borrow)
	_, borrow = bits.Sub64(b.high, a.high, borrow)
	return borrow != 0
}

// halved returns a/2ⁿ, for an n below 64.
func (a wide) halved(n int) wide {
	return wide{a.low>>n | a.middle<<(64-n), a.middle>>n | a.high<<(64-n), a.high >> n}
}

// trailingZeros counts up to 128 of them.
func (a wide) trailingZeros() int {
	if a.low != 0 {
		return bits.TrailingZeros64(a.low)
	}
	return 64 + bits.TrailingZeros64(a.middle)
}

func (a wide) float() float64 {
	return float64(float64(a.high)*0x1p128) + (float64(float64(a.middle)*0x1p64) + float64(a.low))
}

// wideBytes is the size of a wide.
const wideBytes = 24

// appendTo appends the lowest size bytes of a, the lowest first.
func (a wide) appendTo(data []byte, size int) []byte {
	data = binary.LittleEndian.AppendUint64(data, a.low)
	data = binary.LittleEndian.AppendUint64(data, a.middle)
	data = binary.LittleEndian.AppendUint64(data, a.high)
	return data[:len(data)-wideBytes+size]
}

// wideFrom reads what appendTo wrote.
func wideFrom(data []byte) wide {
	var whole [wideBytes]byte
	copy(whole[:], data)
	word := binary.LittleEndian.Uint64
	return wide{word(whole[:]), word(whole[8:]), word(whole[16:])}
}
