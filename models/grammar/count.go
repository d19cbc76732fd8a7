package grammar

import (
	"maps"
	"slices"
)

// These were tuned on CRAFT's dev trees.
const (
	// rareWord is the most times that a word is seen with its tag, and still replaced by its class.
	rareWord = 10
	// unseenUses is how many uses of each preterminal are shared out among all the words of its tag.
	unseenUses = 10
	// tensorUses is the fewest uses of a rule that is not compact.
	tensorUses = 200
	// usesAState is how many nodes a symbol needs for each of its states.
	usesAState = 50
)

// counted is a treebank with its plain PCFG, and the nodes that each part of that was counted from.
type counted struct {
	*treebank
	*grammar
	// ofSymbol, ofRule and ofEmission list nodes in ascending order.
	ofSymbol, ofRule, ofEmission [][]int32
	// share is each word's share of its tag.
	share []float64
}

// count gives a grammar the rules and words of a treebank, and their relative frequencies as weights.
func count(t *treebank, g *grammar) *counted {
	c := &counted{treebank: t, grammar: g, ofSymbol: make([][]int32, len(g.symbols))}
	for i, n := range t.nodes {
		c.ofSymbol[n.symbol] = append(c.ofSymbol[n.symbol], int32(i))
	}
	for _, root := range t.roots {
		g.symbols[t.nodes[root].symbol].root.weight += 1 / float64(len(t.roots))
	}
	c.countRules()
	c.countEmissions(c.chooseWords())
	return c
}

func (c *counted) uses(symbol int32) float64 { return float64(len(c.ofSymbol[symbol])) }

// mostStates is what a symbol's nodes can support, up to a limit.
func (c *counted) mostStates(symbol, limit int) int {
	return min(max(len(c.ofSymbol[symbol])/usesAState, 1), limit)
}

func ruleKey(parent, left, right int32, symbols int) uint64 {
	n := uint64(symbols)
	return (uint64(parent)*n+uint64(left))*n + uint64(right)
}

// group sorts nodes into productions, which it numbers in the order of their keys.
func (c *counted) group(byKey map[uint64][]int32) (groups [][]int32) {
	for production, key := range slices.Sorted(maps.Keys(byKey)) {
		groups = append(groups, byKey[key])
		for _, i := range byKey[key] {
			c.nodes[i].production = int32(production)
		}
	}
	return groups
}

func (c *counted) countRules() {
	byKey := map[uint64][]int32{}
	for i, n := range c.nodes {
		if n.left != none {
			key := ruleKey(n.symbol, c.nodes[n.left].symbol, c.nodes[n.right].symbol, len(c.symbols))
			byKey[key] = append(byKey[key], int32(i))
		}
	}
	c.ofRule = c.group(byKey)
	for _, nodes := range c.ofRule {
		n := c.nodes[nodes[0]]
		r := rule{parent: n.symbol, left: c.nodes[n.left].symbol, right: c.nodes[n.right].symbol}
		r.compact = len(nodes) < tensorUses
		r.weight = float64(len(nodes)) / c.uses(n.symbol)
		c.rules = append(c.rules, r)
	}
}

// chooseWords makes the lexicon, and returns the word of each leaf there.
func (c *counted) chooseWords() (words []int32) {
	keys := make([]string, len(c.leaves))
	seen, tagUses := map[string]int{}, map[string]int{}
	for i, tag := range c.tags {
		keys[i] = wordKey(tag, c.leafWords[i])
		seen[keys[i]]++
		tagUses[tag]++
	}
	index := map[string]int32{}
	for i, tag := range c.tags {
		if seen[keys[i]] <= rareWord {
			keys[i] = classKey(tag, c.leafWords[i])
		}
		index[keys[i]] = 0
	}
	c.words = slices.Sorted(maps.Keys(index))
	for i, key := range c.words {
		index[key] = int32(i)
	}
	c.share = make([]float64, len(c.words))
	for i, key := range keys {
		words = append(words, index[key])
		c.share[words[i]] += 1 / float64(tagUses[c.tags[i]])
	}
	return words
}

func emissionKey(word, symbol int32, symbols int) uint64 {
	return uint64(word)*uint64(symbols) + uint64(symbol)
}

func (c *counted) countEmissions(words []int32) {
	byKey := map[uint64][]int32{}
	for i, leaf := range c.leaves {
		key := emissionKey(words[i], c.nodes[leaf].symbol, len(c.symbols))
		byKey[key] = append(byKey[key], leaf)
	}
	c.ofEmission = c.group(byKey)
	for _, nodes := range c.ofEmission {
		leaf, _ := slices.BinarySearch(c.leaves, nodes[0])
		e := emission{word: words[leaf], symbol: c.nodes[nodes[0]].symbol}
		e.weight = (float64(len(nodes))/c.share[e.word] + unseenUses) / (c.uses(e.symbol) + unseenUses)
		c.emissions = append(c.emissions, e)
	}
	for a := c.firstPreterminal; int(a) < len(c.symbols); a++ {
		c.symbols[a].unseen.weight = unseenUses / (c.uses(a) + unseenUses)
	}
}

// seenShare is the part of an emission's weight that comes from its uses.
func (c *counted) seenShare(e *emission) float64 {
	return 1 - c.symbols[e.symbol].unseen.weight/e.weight
}
