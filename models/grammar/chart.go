package grammar

import (
	"context"
	"math"

	"github.com/condense-go/condense/internal/grow"
	"github.com/condense-go/condense/kernels"
	"github.com/condense-go/condense/models/corpus"
)

// padding is the zeros after each row, which let a kernel take four starts at a time.
const padding = 3

// chart holds the inside probabilities of the plain PCFG. It fills a width at a time, with all starts in the lanes of
// a vector. For n words that takes O(n³·pairs + n²·rules) time.
type chart struct {
	*index
	length int

	// choices lists each word's preterminals. emitted holds their weights, by word and preterminal.
	choices [][]choice
	emitted []float64

	// inside has a triangle of cells for each phrasal symbol, in which the spans of a width are a row.
	inside []float64
	cells  int
	row    []int
	// found is set for a symbol that has a span so far.
	found []bool

	// The rest are rows of a stride, with a value for each word or start.
	stride int
	// beside has a row for each slot: the weight with which each word joins the slot's phrase into its parent.
	beside [2][]float64
	// joinWeights repeats the weight of each join. pairSums has the products of each pair, summed over the splits.
	joinWeights, pairSums []float64

	// These are the terms of each parent's sums, and those of a pair's.
	stepTerms  [2][][]kernels.Term
	joinTerms  [][]kernels.Term
	splitTerms []kernels.Term
	slotUsed   []bool
}

// choice is a preterminal that a word can have.
type choice struct {
	symbol int32
	parameter
}

// floatsFor is the memory of a chart, in values.
func (x *index) floatsFor(length int) int64 {
	rows := int64(2*len(x.rules) + len(x.preterminals))
	return (int64(x.firstPreterminal)*int64(length+padding)/2 + rows) * int64(length+padding)
}

// read starts on a sentence, and returns how many of its tags are unknown.
func (c *chart) read(leaves []corpus.Phrase) (unknown int) {
	c.length = len(leaves)
	grow.Keeping(&c.choices, c.length)
	grow.Zeroed(&c.emitted, c.length*len(c.preterminals))
	for i, leaf := range leaves {
		preterminals, seen, known := c.lookUp(leaf.Word, corpus.Bracketed(leaf.Label))
		if !known {
			unknown++
		}
		c.choices[i] = c.choices[i][:0]
		for _, a := range preterminals {
			p := c.symbols[a].unseen
			if !known {
				p.weight = 1
			}
			if len(seen) > 0 && seen[0].symbol == a {
				p = seen[0].parameter
				seen = seen[1:]
			}
			c.choices[i] = append(c.choices[i], choice{a, p})
			*c.emission(a, i) = p.weight
		}
	}
	return unknown
}

func (c *chart) emission(preterminal int32, word int) *float64 {
	return &c.emitted[word*len(c.preterminals)+int(preterminal-c.firstPreterminal)]
}

// spans returns a phrasal symbol's inside probabilities from the first span of a width on.
func (c *chart) spans(symbol int32, width int) []float64 {
	return c.inside[int(symbol)*c.cells+c.row[width]:]
}

// at returns an inside probability, or 0 if the symbol cannot have such a span.
func (c *chart) at(symbol int32, start, width int) float64 {
	switch {
	case c.isPreterminal(symbol) != (width == 1):
		return 0
	case width == 1:
		return *c.emission(symbol, start)
	}
	return c.spans(symbol, width)[start]
}

// fill computes the inside probabilities, up to a factor for each word.
func (c *chart) fill(ctx context.Context) error {
	c.layOut()
	c.prepareSteps(leftSide)
	c.prepareSteps(rightSide)
	c.prepareJoins()
	for width := 2; width <= c.length; width++ {
		if err := ctx.Err(); err != nil {
			return err
		}
		c.fillWidth(width)
		c.keepInRange(width)
	}
	return nil
}

func (c *chart) layOut() {
	c.stride = c.length + padding
	grow.To(&c.row, c.length+1)
	c.cells = 0
	for width := 2; width <= c.length; width++ {
		c.row[width] = c.cells
		c.cells += c.length - width + 1 + padding
	}
	grow.Zeroed(&c.inside, int(c.firstPreterminal)*c.cells)
	grow.Zeroed(&c.found, int(c.firstPreterminal))
}

func emptyLists(lists *[][]kernels.Term, n int32) [][]kernels.Term {
	for i, list := range grow.Keeping(lists, int(n)) {
		(*lists)[i] = list[:0]
	}
	return *lists
}

// prepareSteps sums each word's steps over its preterminals, once for all widths. Steps that join two words go
// straight into the chart.
func (c *chart) prepareSteps(side int) {
	beside := grow.Zeroed(&c.beside[side], len(c.slots[side])*c.stride)
	used := grow.Zeroed(&c.slotUsed, len(c.slots[side]))
	for i, choices := range c.choices {
		for _, word := range choices {
			for _, s := range c.steps[side][word.symbol] {
				switch {
				case !c.isPreterminal(s.other):
					beside[int(s.slot)*c.stride+i] += s.weight * word.weight
					used[s.slot] = true
				case i+1 < c.length:
					c.spans(s.parent, 2)[i] += s.weight * word.weight * *c.emission(s.other, i+1)
				}
			}
		}
	}
	terms := emptyLists(&c.stepTerms[side], c.firstPreterminal)
	for slot, symbols := range c.slots[side] {
		parent, phrase := symbols[0], symbols[1]
		if used[slot] {
			terms[parent] = append(terms[parent], term(slot*c.stride, int(phrase)*c.cells))
		}
	}
}

func term(x, y int) kernels.Term { return kernels.Term{uint32(x), uint32(y)} }

func (c *chart) prepareJoins() {
	grow.Zeroed(&c.pairSums, len(c.pairs)*c.stride)
	terms := emptyLists(&c.joinTerms, c.firstPreterminal)
	c.joinWeights = c.joinWeights[:0]
	for parent, joins := range c.joins {
		for _, j := range joins {
			terms[parent] = append(terms[parent], term(len(c.joinWeights), int(j.pair)*c.stride))
			weight := c.rules[j.rule].weight
			for range c.stride {
				c.joinWeights = append(c.joinWeights, weight)
			}
		}
	}
}

func (c *chart) fillWidth(width int) {
	if width == 2 {
		return
	}
	starts := (c.length - width + 1 + padding) &^ padding
	c.splitTerms = c.splitTerms[:0]
	for split := 2; split <= width-2; split++ {
		c.splitTerms = append(c.splitTerms, term(c.row[split], c.row[width-split]+split))
	}
	for pair, children := range c.pairs {
		if c.found[children[0]] && c.found[children[1]] {
			sums := c.pairSums[pair*c.stride:][:starts]
			clear(sums)
			kernels.SumProducts(sums, c.spans(children[0], 2), c.spans(children[1], 2), c.splitTerms)
		}
	}
	for parent := range c.firstPreterminal {
		sums, narrower := c.spans(parent, width)[:starts], c.spans(0, width-1)
		kernels.SumProducts(sums, c.joinWeights, c.pairSums, c.joinTerms[parent])
		kernels.SumProducts(sums, c.beside[leftSide], narrower[1:], c.stepTerms[leftSide][parent])
		if terms := c.stepTerms[rightSide][parent]; len(terms) > 0 {
			kernels.SumProducts(sums, c.beside[rightSide][width-1:], narrower, terms)
		}
	}
}

// keepInRange notes the symbols that have a span of a width. If the greatest probability is far from 1, it gives every
// word a factor that brings it back, which changes no posterior.
func (c *chart) keepInRange(width int) {
	const far = 1e40
	greatest := 0.0
	for symbol := range c.firstPreterminal {
		sum := 0.0
		for _, p := range c.spans(symbol, width)[:c.length-width+1] {
			sum += p
		}
		c.found[symbol] = c.found[symbol] || sum > 0
		greatest = max(greatest, sum)
	}
	if greatest == 0 || 1/far < greatest && greatest < far {
		return
	}
	factor := math.Pow(greatest, -1/float64(width))
	scale(c.emitted, factor)
	scale(c.beside[leftSide], factor)
	scale(c.beside[rightSide], factor)
	for narrower := 2; narrower <= width; narrower++ {
		power := math.Pow(factor, float64(narrower))
		for symbol := range c.firstPreterminal {
			scale(c.spans(symbol, narrower)[:c.length-narrower+1], power)
		}
	}
}
