package kernels

import (
	"math"
	"math/bits"
)

// LevelTree holds levels for NearestLevels, as a binary search tree in the Eytzinger layout.
// The children of node i are 2i and 2i+1, the root is 1, and the leaves are the levels. Each
// other node is the greatest value that is as near to its left side as to its right.
type LevelTree []float32

// LevelTreeSize is the length of a tree for codes of so many bits. It is at least 8, so that
// a vector load from a small tree stays within it.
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
	must(len(codes) == len(u) && (w == nil || len(w) == len(u)) && len(u) <= longestBlock,
		"NearestLevels needs equal lengths of at most 4,096")
	must(bits >= 1 && bits <= 8 && len(tree) >= LevelTreeSize(bits), "NearestLevels needs a tree for 1 to 8 bits")
	whole := len(u) &^ 7
	cross, square, done := nearestLevelsVector(codes, u[:whole], w, tree, bits, by)
	if done == 0 {
		cross, square = nearestLevels(codes, u[:whole], w, tree, bits, by)
	}
	if whole == len(u) {
		return cross, square
	}
	if w != nil {
		w = w[whole:]
	}
	lastCross, lastSquare := nearestLevels(codes[whole:], u[whole:], w, tree, bits, by)
	return cross + lastCross, square + lastSquare
}

// nearestLevels walks each value down the tree, and adds in eight lanes.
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
