package grammar

import (
	"slices"

	"github.com/condense-go/condense/kernels"
)

// grammar is a plain PCFG in Chomsky normal form, whose every probability is refined by hidden states.
type grammar struct {
	// symbols holds those of phrases, and from firstPreterminal on those of words.
	symbols          []symbol
	firstPreterminal int32
	// rules ascend by parent, left child and right child.
	rules []rule
	// words holds the keys of the lexicon, in ascending order. emissions ascend by word and symbol.
	words     []string
	emissions []emission
}

// parameter is a weight of the plain PCFG. That of the latent grammar is the weight times the values.
type parameter struct {
	weight float64
	values []float32
}

// symbol is a chain of phrases that cover the same words, or a part of a phrase that binarizing has made.
type symbol struct {
	// labels run from the top of the chain down. A preterminal's last is its tag, and a part has none.
	labels []string
	states int
	root   parameter
	// unseen is a preterminal's emission of a word that it has no other for.
	unseen parameter
}

// emission is the chance that a preterminal gives a word, over the chance that its tag does.
type emission struct {
	word, symbol int32
	parameter
}

// rule is parent → left right. Its values are a tensor, whose indices are the states of those three. A compact rule
// has three vectors instead, whose outer product is the tensor.
type rule struct {
	parent, left, right int32
	compact             bool
	parameter
}

func (g *grammar) isPreterminal(symbol int32) bool { return symbol >= g.firstPreterminal }

// shape returns the states of a rule's three symbols.
func (g *grammar) shape(r *rule) (parent, left, right int) {
	return g.symbols[r.parent].states, g.symbols[r.left].states, g.symbols[r.right].states
}

// size is the number of a rule's values.
func (g *grammar) size(r *rule) int {
	parent, left, right := g.shape(r)
	if r.compact {
		return parent + left + right
	}
	return parent * left * right
}

// factors returns the three vectors of a compact rule.
func (g *grammar) factors(r *rule) (parent, left, right []float32) {
	a, b, _ := g.shape(r)
	return r.values[:a], r.values[a : a+b], r.values[a+b:]
}

// addProduct adds matrix·x to dst.
func addProduct(dst, matrix, x []float32) {
	row := 0
	for ; row+kernels.TileRows <= len(dst); row += kernels.TileRows {
		kernels.MulTile(dst[row:], matrix[row*len(x):][:kernels.TileRows*len(x)], x, 1, kernels.TileRows, len(x))
	}
	for ; row < len(dst); row++ {
		dst[row] += dot(x, matrix[row*len(x):])
	}
}

// dot takes as much of b as a is long.
func dot(a, b []float32) (sum float32) {
	b = b[:len(a)]
	for i, v := range a {
		sum += v * b[i]
	}
	return sum
}

// addMultiple adds factor·x to dst.
func addMultiple(dst, x []float32, factor float32) {
	x = x[:len(dst)]
	for i, v := range x {
		dst[i] += factor * v
	}
}

func scale[T kernels.Float](x []T, factor T) {
	for i := range x {
		x[i] *= factor
	}
}

func largestMagnitude(x []float32) (largest float32) {
	for _, v := range x {
		if v > largest {
			largest = v
		}
		if -v > largest {
			largest = -v
		}
	}
	return largest
}

func ones(n int) []float32 { return slices.Repeat([]float32{1}, n) }
