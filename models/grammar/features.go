package grammar

import (
	"math"

	"github.com/condense-go/condense/models/internal/hashing"
)

// describer appends the keys of a node's features, as many for each node of a symbol.
type describer func(keys []uint64, node int32) []uint64

// key hashes a feature: the number of its template, and then its values.
func key(template uint64, values ...uint64) uint64 {
	for _, v := range values {
		template = hashing.Mix(template) + v
	}
	return template
}

// what tells a node's rule or emission from all others.
func (t *treebank) what(node int32) uint64 {
	return uint64(t.nodes[node].symbol)<<32 | uint64(t.nodes[node].production)
}

func (t *treebank) symbolOf(node int32) uint64 {
	if node == none {
		return math.MaxUint64
	}
	return uint64(t.nodes[node].symbol)
}

func (t *treebank) parentOf(node int32) int32 {
	if node == none {
		return none
	}
	return t.nodes[node].parent
}

// place tells the rule above a node, and which of its children the node is.
func (t *treebank) place(node int32) uint64 {
	parent := t.parentOf(node)
	switch {
	case parent == none:
		return math.MaxUint64
	case t.nodes[parent].left == node:
		return 2 * t.what(parent)
	}
	return 2*t.what(parent) + 1
}

// insideFeatures describe what a node covers.
func (t *treebank) insideFeatures(keys []uint64, node int32) []uint64 {
	n, own := t.nodes[node], t.what(node)
	keys = append(keys, key(1, own))
	if n.left == none {
		return keys
	}
	return append(keys,
		key(2, t.symbolOf(n.left)), key(3, t.symbolOf(n.right)),
		key(4, own, t.what(n.left)), key(5, own, t.what(n.right)),
	)
}

// outsideFeatures describe the rest of a node's tree.
func (t *treebank) outsideFeatures(keys []uint64, node int32) []uint64 {
	parent := t.parentOf(node)
	grandparent := t.parentOf(parent)
	return append(keys,
		key(1, t.place(node)),
		key(2, t.place(node), t.place(parent)),
		key(3, t.place(node), t.place(parent), t.place(grandparent)),
		key(4, t.symbolOf(parent)),
		key(5, t.symbolOf(parent), t.symbolOf(grandparent)),
	)
}

// features holds one side's features of a symbol's nodes.
type features struct {
	// ids has perNode features of each node.
	ids     []uint32
	perNode int
	// values has one for each distinct feature.
	values []float32
}

// featureDamping is added to a feature's count, so that the rarest do not get the greatest values by far.
const featureDamping = 5

// newFeatures numbers the features of some nodes. A feature's value is about 1 over its standard deviation.
func newFeatures(nodes []int32, describe describer) *features {
	f := &features{}
	ids := map[uint64]uint32{}
	var keys []uint64
	var counts []int
	for _, node := range nodes {
		keys = describe(keys[:0], node)
		for _, key := range keys {
			id, known := ids[key]
			if !known {
				id = uint32(len(counts))
				ids[key] = id
				counts = append(counts, 0)
			}
			counts[id]++
			f.ids = append(f.ids, id)
		}
	}
	f.perNode = len(keys)
	for _, count := range counts {
		f.values = append(f.values, float32(math.Sqrt(float64(len(nodes))/(float64(count)+featureDamping))))
	}
	return f
}

// of returns the features of the symbol's node i.
func (f *features) of(i int) []uint32 { return f.ids[i*f.perNode:][:f.perNode] }
