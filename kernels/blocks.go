package kernels

import "math"

// longestBlock is the most values that the kernels for one block take. It is below chunk,
// so they need no loop over chunks.
const longestBlock = 4096

// Extreme returns the value of greatest magnitude, with NaN above all and the
// negative one on a tie. It returns 0 for no values.
func Extreme(x []float32) float32 {
	var greatest uint32 // with the sign as its lowest bit
	for ; len(x) > 0; x = x[min(chunk, len(x)):] {
		greatest = max(greatest, extremeBits(x[:min(chunk, len(x))]))
	}
	return math.Float32frombits(greatest>>1 | greatest<<31)
}

// extremeBits rotates each sign to the lowest bit, so that magnitudes order as integers.
//
//go:noinline
func extremeBits(x []float32) uint32 {
	greatest, done := extremeVector(x)
	for _, v := range x[done:] {
		bits := math.Float32bits(v)
		greatest = max(greatest, bits<<1|bits>>31)
	}
	return greatest
}

// Normalize sets u to x/by, and cells to the integer from 0 to lastCell that is
// nearest to u·scale + offset. NaN gets cell 0. It takes at most 4,096 values.
//
//go:noinline
func Normalize(u []float32, cells []uint16, x []float32, by, scale, offset float32, lastCell uint16) {
	must(len(u) == len(x) && len(cells) == len(x) && len(x) <= longestBlock,
		"Normalize needs equal lengths of at most 4,096")
	middle, last := offset+0.5, float32(lastCell) // with the half added, truncating rounds
	done := normalizeVector(u, cells, x, by, scale, middle, last)
	for i := done; i < len(x); i++ {
		u[i] = x[i] / by
		place := float32(u[i]*scale) + middle
		if !(place > 0) {
			place = 0
		} else if place > last {
			place = last
		}
		cells[i] = uint16(int32(place))
	}
}

// SquaredError returns Σ(x−y)² and Σx².
func SquaredError(x, y []float32) (miss, total float64) {
	must(len(x) == len(y), "SquaredError needs equal lengths")
	for lo := 0; lo < len(x); lo += chunk {
		hi := min(lo+chunk, len(x))
		lanes := squaredError(x[lo:hi], y[lo:hi])
		miss += foldFour(&lanes[0])
		total += foldFour(&lanes[1])
	}
	return miss, total
}

// squaredError returns the four lanes of each of the two sums.
//
//go:noinline
func squaredError(x, y []float32) (sums [2][4]float64) {
	done := squaredErrorVector(&sums, x, y)
	for i := done; i < len(x); i++ {
		wanted := float64(x[i])
		miss := wanted - float64(y[i])
		sums[0][i&3] += float64(miss * miss)
		sums[1][i&3] += float64(wanted * wanted)
	}
	return sums
}
