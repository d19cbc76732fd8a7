package sequence

import (
	"math"
	"slices"
)

// These are tuned, and change only the time taken.
const (
	// There are so many times √points blocks, so that the bounds take time in proportion to the points.
	coarse, fine = 2, 8
	mostBlocks   = 1 << 11
	// With fewer than blocksPerRun for each run, the lower bounds would be near 0.
	blocksPerRun = 8
)

// bounds come from the same problem on blocks of points. Cuts between blocks give a cost that can be
// reached. Leaving out each block that holds a cut gives one that cannot be beaten.
type bounds struct {
	size   int // of a block
	blocks []run
	// upper is at least the optimum.
	upper float64
	// after[b][r] is at most the cost of r+1 runs from block b on.
	after [][]float64
}

func newBounds(p *Points, k int, blocksPerRoot float64) *bounds {
	n := len(p.X)
	count := min(int(blocksPerRoot*math.Sqrt(float64(n))), mostBlocks, n/2)
	if count < blocksPerRun*k {
		count = 1
	}
	b := &bounds{size: (n-1)/count + 1}
	for lo := 0; lo < n; lo += b.size {
		block := make(run, len(p.W))
		block.add(p, lo, min(lo+b.size, n))
		b.blocks = append(b.blocks, block)
	}
	b.after, b.upper = solveBlocks(b.blocks, k)
	return b
}

// solveBlocks returns the lower bounds from each block on, and the upper bound of the whole. k is at least 2.
func solveBlocks(blocks []run, k int) (lower [][]float64, upper float64) {
	n := len(blocks)
	lower, reached := make([][]float64, n+1), make([][]float64, n+1)
	lower[n], reached[n] = make([]float64, k), make([]float64, k)
	tail, head := make(run, len(blocks[0])), make(run, len(blocks[0]))
	for first := n - 1; first >= 0; first-- {
		tail.join(blocks[first])
		low := slices.Repeat([]float64{tail.cost()}, k)
		high := slices.Clone(low)
		// The head is the blocks from first up to cut. Once it costs as much as two runs can, it helps no more.
		clear(head)
		for cut, cost := first, 0.0; cut < n && cost < high[1]; cut++ {
			lowerRest(low[1:], cost, lower[cut+1])
			head.join(blocks[cut])
			cost = head.cost()
			lowerRest(high[1:], cost, reached[cut+1])
		}
		lower[first], reached[first] = low, high
	}
	return lower, reached[0][k-1] * (1 + tolerance)
}

// lowerRest lowers each best cost to that of a first run and the rest after it.
func lowerRest(best []float64, first float64, rest []float64) {
	for r, cost := range rest[:len(best)] {
		if first+cost < best[r] {
			best[r] = first + cost
		}
	}
}

// rest returns at most the cost of so many runs from point i on.
func (b *bounds) rest(i, runs int) float64 { return b.after[(i+b.size-1)/b.size][runs-1] }

// bands returns, for the end of each run, the first and the last place at which an optimum can have it.
func (b *bounds) bands(n, k int) [][2]int {
	reversed := slices.Clone(b.blocks)
	slices.Reverse(reversed)
	before, _ := solveBlocks(reversed, k)
	bands := make([][2]int, k)
	for r := range k - 1 {
		first, last := n, 0
		for block := range b.blocks {
			if before[len(b.blocks)-block][r]+b.after[block+1][k-r-2] <= b.upper {
				first, last = min(first, block*b.size), (block+1)*b.size
			}
		}
		// Every run has a point.
		bands[r] = [2]int{max(first, r+1), min(last, n-(k-r-1))}
	}
	bands[k-1] = [2]int{n, n}
	return bands
}
