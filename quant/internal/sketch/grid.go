package sketch

import "math/bits"

// Cells lie on an even grid, whose width doubles with each level. They are also cut at every power
// of two, and around 0. So the values of a cell differ only in the low bits of their mantissas.

// maxLevel leaves one cell for each sign and exponent.
const maxLevel = 2046 + mantissaBits

func exponent(value uint64) int { return int(value >> mantissaBits & 0x7ff) }

// freeBits masks the low bits in which the values of a cell may differ. Zero has none, and so
// has a cell of its own. The &63 changes nothing, and spares the shift a check of its range.
func freeBits(value uint64, level int) uint64 {
	return (1<<(uint(min(max(level-exponent(value), 0), mantissaBits))&63) - 1) & -min(value, 1)
}

func sameCell(a, b uint64, level int) bool { return a|freeBits(a, level) == b|freeBits(b, level) }

// meetings counts, for each level, the pairs of neighbouring values that first share a cell there.
type meetings [maxLevel + 1]int32

// add notes that value b follows a.
func (m *meetings) add(a, b uint64) {
	switch {
	case a == b:
		m[0]++
	case a != 0 && b != 0 && a^b <= mantissa: // of one sign and exponent
		m[exponent(a)+bits.Len64(a^b)]++
	}
}

// lowestLevel returns the lowest level, from the given one up, at which so many values fit the room.
func (m *meetings) lowestLevel(values, from int, r room) int {
	cells := values
	for level, met := range m {
		cells -= int(met)
		if level >= from && cells <= r.at(level) {
			return level
		}
	}
	return maxLevel
}
