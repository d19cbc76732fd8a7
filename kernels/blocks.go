package kernels

import (
	"math"
	"math/bits"

	"github.com/condense-go/condense/asm"
)

// longestBlock is the most values that the kernels for one block take.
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

//go:noinline
func extremeBits(x []float32) (greatest uint32) {
	if done := len(x) &^ 7; useAVX2() && done > 0 {
		greatest, x = asm.ExtremeBits(x[:done]), x[done:]
	}
	for _, v := range x {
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
	must(len(u) == len(x) && len(cells) == len(x) && len(x) <= longestBlock, "Normalize needs equal lengths of at most 4,096")
	done, middle, last := 0, offset+0.5, float32(lastCell)
	if useAVX2() && len(x) >= 8 {
		done = len(x) &^ 7
		asm.Normalize(u, cells, x[:done], by, scale, middle, last)
	}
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

// LevelTree holds levels for NearestLevels. The children of node i are 2i and
// 2i+1, the root is 1, and the leaves are the levels. Each other node is the
// greatest value that is as near to its left side as to its right.
type LevelTree []float32

// LevelTreeSize is the length of a tree for codes of so many bits.
func LevelTreeSize(bits int) int { return max(2<<bits, 8) }

// Set arranges ascending levels for codes of the fewest bits that number them. Codes
// beyond the levels repeat the last, and no value is nearest to them.
func (tree LevelTree) Set(levels []float32) {
	if len(levels) == 0 {
		return
	}
	n := 1 << bits.Len(uint(len(levels)-1))
	must(len(tree) >= 2*n, "Set needs a tree of LevelTreeSize")
	leaves := tree[n : 2*n]
	for i := range leaves {
		leaves[i] = levels[min(i, len(levels)-1)]
	}
	for first, span := 1, n; first < n; first, span = 2*first, span/2 {
		for i := range first {
			right := i*span + span/2 // the first leaf on the right side
			below, above := leaves[right-1], leaves[right]
			middle := float32((float64(below) + float64(above)) / 2)
			switch {
			case right >= len(levels):
				middle = float32(math.Inf(1))
			case middle == above: // they are adjacent floats, or equal
				middle = below
			}
			tree[first+i] = middle
		}
	}
}

// NearestLevels sets codes[i] to the number of the level q that is nearest to
// u[i]·by. It returns Σw·q·u and Σw·q², whose ratio is the scale that best fits
// those levels to u. A nil w stands for ones. It takes at most 4,096 values.
//
//go:noinline
func NearestLevels(codes []uint8, u, w []float32, tree LevelTree, bits int, by float32) (cross, square float32) {
	must(len(codes) == len(u) && (w == nil || len(w) == len(u)) && len(u) <= longestBlock, "NearestLevels needs equal lengths of at most 4,096")
	must(bits >= 1 && bits <= 8 && len(tree) >= LevelTreeSize(bits), "NearestLevels needs a tree for 1 to 8 bits")
	done := len(u) &^ 7
	switch {
	case !useAVX2() || done == 0:
		cross, square = nearestLevels(codes, u[:done], w, tree, bits, by)
	case w == nil:
		cross, square = asm.NearestLevels(codes, u[:done], tree, bits, by)
	default:
		cross, square = asm.WeightedNearestLevels(codes, u[:done], w, tree, bits, by)
	}
	if done == len(u) {
		return cross, square
	}
	if w != nil {
		w = w[done:]
	}
	lastCross, lastSquare := nearestLevels(codes[done:], u[done:], w, tree, bits, by)
	return cross + lastCross, square + lastSquare
}

// nearestLevels adds in eight lanes, as the assembly does.
func nearestLevels(codes []uint8, u, w, tree []float32, bits int, by float32) (cross, square float32) {
	var crosses, squares [8]float32
	for i, v := range u {
		node, scaled := 1, v*by
		for range bits {
			right := 0 // a flag, not a branch, which random values would mispredict
			if tree[node] < scaled {
				right = 1
			}
			node += node + right
		}
		level, factor := tree[node], tree[node]
		if w != nil {
			factor *= w[i]
		}
		codes[i] = uint8(node - 1<<bits)
		crosses[i&7] += float32(factor * v)
		squares[i&7] += float32(factor * level)
	}
	return foldEight(&crosses), foldEight(&squares)
}

// SquaredError returns Σ(x−y)² and Σx².
func SquaredError(x, y []float32) (miss, total float64) {
	must(len(x) == len(y), "SquaredError needs equal lengths")
	for lo := 0; lo < len(x); lo += chunk {
		hi := min(lo+chunk, len(x))
		s := squaredError(x[lo:hi], y[lo:hi])
		miss += (s[0][0] + s[0][1]) + (s[0][2] + s[0][3])
		total += (s[1][0] + s[1][1]) + (s[1][2] + s[1][3])
	}
	return miss, total
}

//go:noinline
func squaredError(x, y []float32) (sums [2][4]float64) {
	done := 0
	if useAVX2() && len(x) >= 4 {
		done = len(x) &^ 3
		asm.SquaredError(&sums, x[:done], y)
	}
	for i := done; i < len(x); i++ {
		wanted := float64(x[i])
		miss := wanted - float64(y[i])
		sums[0][i&3] += float64(miss * miss)
		sums[1][i&3] += float64(wanted * wanted)
	}
	return sums
}
