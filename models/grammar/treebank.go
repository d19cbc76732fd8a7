package grammar

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/condense-go/condense/models/corpus"
)

const (
	// maxSymbols stops a file whose labels are words or numbers of nodes. A rule's key has room for so many.
	maxSymbols = 1 << 16
	// partUses is how often a part must start with one label to have a symbol for that. It was tuned on CRAFT's dev
	// trees: fewer suit a large treebank as well, but leave a small one with more sentences that have no parse.
	partUses = 200
	// maxTreebankWords bounds a treebank to what 32 bits can number, with a vector for each node.
	maxTreebankWords = 1 << 24
)

// none is the parent of a root, and the child of a preterminal.
const none = -1

// node is a node of a binary tree.
type node struct {
	symbol, parent, left, right int32
	// production is the index of its rule or, for a preterminal, of its emission.
	production int32
}

// treebank holds binary trees. A node follows its children, so a tree ends with its root.
type treebank struct {
	nodes []node
	roots []int32
	// leaves holds the preterminals, and leafWords and tags what they cover.
	leaves          []int32
	leafWords, tags []string
}

// binarizer turns trees into a treebank.
type binarizer struct {
	treebank
	symbols []namedSymbol
	byName  map[string]int32
}

// namedSymbol tells symbols apart by a name. That of a preterminal sorts after all others.
type namedSymbol struct {
	name   string
	labels []string
}

// The first letters of names.
const (
	partMark        = "@" // then the phrase's label, a space, and the label of the part's first child
	phraseMark      = "P"
	preterminalMark = "W"
)

// binarize merges each unary chain into one symbol, and joins the children of a phrase from the right. It returns the
// trees, and a grammar that has only their symbols.
func binarize(ctx context.Context, trees []corpus.Phrase) (*treebank, *grammar, error) {
	b := &binarizer{byName: map[string]int32{}}
	for i, tree := range trees {
		if err := ctx.Err(); err != nil {
			return nil, nil, err
		}
		if err := b.addTree(tree); err != nil {
			return nil, nil, fmt.Errorf("tree %d: %w", i+1, err)
		}
		if len(b.symbols) > maxSymbols {
			return nil, nil, fmt.Errorf("the labels and their unary chains make more than %d symbols", maxSymbols)
		}
	}
	if len(b.roots) == 0 {
		return nil, nil, errors.New("there are no trees")
	}
	b.mergeRareParts()
	return &b.treebank, b.numberSymbols(), nil
}

func (b *binarizer) addTree(tree corpus.Phrase) error {
	if tree.Label == corpus.Top && !tree.IsLeaf() {
		if len(tree.Children) == 0 {
			return nil
		}
		tree.Label = ""
	}
	root, err := b.add(tree, nil, 0)
	b.roots = append(b.roots, root)
	return err
}

// add adds a phrase under a chain of labels, and returns its node. Only the outermost phrase may lack a label.
func (b *binarizer) add(p corpus.Phrase, chain []string, depth int) (int32, error) {
	if p.Label != "" {
		chain = append(chain, corpus.Bracketed(p.Label))
	}
	switch {
	case depth > corpus.MaxDepth:
		return none, fmt.Errorf("it is nested more than %d deep", corpus.MaxDepth)
	case p.Label == "" && (depth > 0 || p.IsLeaf()):
		return none, errors.New("a phrase or word has no label")
	case (p.Word == "") == (len(p.Children) == 0):
		return none, fmt.Errorf("the phrase %.40q must have either a word or children", p.Label)
	case len(b.leafWords) == maxTreebankWords:
		return none, fmt.Errorf("the trees have more than %d words", maxTreebankWords)
	case p.IsLeaf():
		return b.addLeaf(chain, p.Word), nil
	case len(p.Children) == 1:
		return b.add(p.Children[0], chain, depth+1)
	}
	return b.addBranching(p, chain, depth)
}

func (b *binarizer) addLeaf(chain []string, word string) int32 {
	leaf := b.addNode(b.symbol(preterminalMark+strings.Join(chain, " "), chain), none, none)
	b.leaves = append(b.leaves, leaf)
	b.leafWords = append(b.leafWords, word)
	b.tags = append(b.tags, chain[len(chain)-1])
	return leaf
}

func (b *binarizer) addBranching(p corpus.Phrase, chain []string, depth int) (int32, error) {
	children := make([]int32, len(p.Children))
	for i, child := range p.Children {
		var err error
		children[i], err = b.add(child, nil, depth+1)
		if err != nil {
			return none, err
		}
	}
	rest := children[len(children)-1]
	for i := len(children) - 2; i > 0; i-- {
		name := partMark + corpus.Bracketed(p.Label) + " " + p.Children[i].Label
		rest = b.addNode(b.symbol(name, nil), children[i], rest)
	}
	return b.addNode(b.symbol(phraseMark+strings.Join(chain, " "), chain), children[0], rest), nil
}

func (b *binarizer) symbol(name string, labels []string) int32 {
	id, known := b.byName[name]
	if !known {
		id = int32(len(b.symbols))
		b.byName[name] = id
		b.symbols = append(b.symbols, namedSymbol{name, slices.Clone(labels)})
	}
	return id
}

func (b *binarizer) addNode(symbol, left, right int32) int32 {
	id := int32(len(b.nodes))
	b.nodes = append(b.nodes, node{symbol: symbol, parent: none, left: left, right: right})
	if left != none {
		b.nodes[left].parent = id
		b.nodes[right].parent = id
	}
	return id
}

// mergeRareParts takes the first child's label out of the names of rare parts, so that those of a phrase become one.
func (b *binarizer) mergeRareParts() {
	uses := make([]int, len(b.symbols))
	for _, n := range b.nodes {
		uses[n.symbol]++
	}
	for i, s := range b.symbols {
		if strings.HasPrefix(s.name, partMark) && uses[i] < partUses {
			b.symbols[i].name, _, _ = strings.Cut(s.name, " ")
		}
	}
}

// numberSymbols gives the nodes the numbers of the distinct names, in ascending order.
func (b *binarizer) numberSymbols() *grammar {
	sorted := slices.Clone(b.symbols)
	slices.SortFunc(sorted, func(x, y namedSymbol) int { return cmp.Compare(x.name, y.name) })
	sorted = slices.CompactFunc(sorted, func(x, y namedSymbol) bool { return x.name == y.name })
	g := &grammar{}
	for i, s := range sorted {
		b.byName[s.name] = int32(i)
		g.symbols = append(g.symbols, symbol{labels: s.labels, states: 1})
		if s.name < preterminalMark {
			g.firstPreterminal++
		}
	}
	renumbered := make([]int32, len(b.symbols))
	for i, s := range b.symbols {
		renumbered[i] = b.byName[s.name]
	}
	for i := range b.nodes {
		b.nodes[i].symbol = renumbered[b.nodes[i].symbol]
	}
	return g
}
