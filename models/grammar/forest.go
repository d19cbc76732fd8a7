package grammar

import (
	"context"
	"math"

	"github.com/condense-go/condense/internal/grow"
)

// leastPosterior is that of an edge that is kept. It trades time for accuracy, and was tuned on CRAFT's dev trees.
const leastPosterior = 1e-4

// forest is the part of a chart that the plain PCFG finds likely. It grows from the roots down, so that the outside
// pass visits only what is kept. Each item keeps at least its best edge, and so is in some whole tree.
type forest struct {
	chart
	threshold float64

	items []item
	edges []edge
	// newest holds an item of each span, from which the others are linked.
	newest []int32
	// roots lists the items that cover the sentence. topDown lists all by span, the widest first.
	roots, topDown []int32
}

// item is a symbol over a span.
type item struct {
	symbol, start, width int32
	older                int32 // of the same span, or none
	// edges[from:to] build it. Those of one rule are together.
	from, to int32
	// posterior is its chance in the plain PCFG, through the edges that are kept.
	posterior float64
}

// edge builds an item from two others.
type edge struct {
	rule, left, right int32
	// share is its part of the item's inside probability in the plain PCFG.
	share float32
}

func (f *forest) span(start, width int) int { return (width-1)*f.length + start }

// prune builds the forest of a filled chart. It has no roots if the sentence has no parse.
func (f *forest) prune(ctx context.Context) error {
	f.items = f.items[:0]
	f.edges = f.edges[:0]
	f.topDown = f.topDown[:0]
	for i := range grow.To(&f.newest, f.length*f.length) {
		f.newest[i] = none
	}
	f.addRoots()
	for width := f.length; width > 0; width-- {
		if err := ctx.Err(); err != nil {
			return err
		}
		for start := range f.length - width + 1 {
			for i := f.newest[f.span(start, width)]; i != none; i = f.items[i].older {
				f.topDown = append(f.topDown, i)
				f.expand(i)
			}
		}
	}
	return nil
}

func (f *forest) addRoots() {
	f.roots = f.roots[:0]
	joint := func(symbol int) float64 { return f.symbols[symbol].root.weight * f.at(int32(symbol), 0, f.length) }
	var total, best float64
	for symbol := range f.symbols {
		total += joint(symbol)
		best = max(best, joint(symbol))
	}
	if !(total > 0 && total <= math.MaxFloat64) {
		return
	}
	for symbol := range f.symbols {
		if p := joint(symbol); p > f.threshold*total || p == best {
			f.roots = append(f.roots, f.reach(int32(symbol), 0, f.length, p/total))
		}
	}
}

// reach adds to the posterior of an item, which may be new, and returns it.
func (f *forest) reach(symbol int32, start, width int, posterior float64) int32 {
	newest := &f.newest[f.span(start, width)]
	i := *newest
	for i != none && f.items[i].symbol != symbol {
		i = f.items[i].older
	}
	if i == none {
		i = int32(len(f.items))
		f.items = append(f.items, item{symbol: symbol, start: int32(start), width: int32(width), older: *newest})
		*newest = i
	}
	f.items[i].posterior += posterior
	return i
}

// expansion chooses the edges of one item. An edge's score is its term of the item's inside probability.
type expansion struct {
	*forest
	parent       item
	start, width int
	inside       float64
	// cutoff is the score of an edge whose posterior is the threshold.
	cutoff float64

	bestScore float64
	bestRule  int32
	bestSplit int
}

func (f *forest) expand(i int32) {
	e := expansion{forest: f, parent: f.items[i], start: int(f.items[i].start), width: int(f.items[i].width)}
	if e.width == 1 {
		return
	}
	e.inside = f.at(e.parent.symbol, e.start, e.width)
	e.cutoff = f.threshold / e.parent.posterior * e.inside
	from := len(f.edges)
	e.trySteps()
	e.tryJoins()
	if len(f.edges) == from && e.bestScore > 0 {
		e.keep(e.bestRule, e.bestSplit, e.bestScore)
	}
	f.items[i].from = int32(from)
	f.items[i].to = int32(len(f.edges))
}

func (e *expansion) trySteps() {
	last := e.start + e.width - 1
	for _, word := range e.choices[e.start] {
		weight := *e.emission(word.symbol, e.start)
		for _, s := range e.stepsOf(leftSide, word.symbol, e.parent.symbol) {
			e.try(s.rule, 1, s.weight*weight*e.at(s.other, e.start+1, e.width-1))
		}
	}
	for _, word := range e.choices[last] {
		weight := *e.emission(word.symbol, last)
		for _, s := range e.stepsOf(rightSide, word.symbol, e.parent.symbol) {
			e.try(s.rule, e.width-1, s.weight*weight*e.at(s.other, e.start, e.width-1))
		}
	}
}

func (e *expansion) tryJoins() {
	if e.width < 4 {
		return
	}
	for _, j := range e.joins[e.parent.symbol] {
		r := &e.rules[j.rule]
		if !e.found[r.left] || !e.found[r.right] {
			continue
		}
		left, right := e.spans(r.left, 2)[e.start:], e.spans(r.right, 2)[e.start:]
		for split := 2; split <= e.width-2; split++ {
			e.try(j.rule, split, r.weight*left[e.row[split]]*right[e.row[e.width-split]+split])
		}
	}
}

// try takes an edge whose left child has so many words.
func (e *expansion) try(rule int32, split int, score float64) {
	if score > e.cutoff || score > e.bestScore {
		e.take(rule, split, score)
	}
}

func (e *expansion) take(rule int32, split int, score float64) {
	if score > e.cutoff {
		e.keep(rule, split, score)
	}
	if score > e.bestScore {
		e.bestScore = score
		e.bestRule = rule
		e.bestSplit = split
	}
}

func (e *expansion) keep(rule int32, split int, score float64) {
	r, share := &e.rules[rule], score/e.inside
	left := e.reach(r.left, e.start, split, share*e.parent.posterior)
	right := e.reach(r.right, e.start+split, e.width-split, share*e.parent.posterior)
	e.edges = append(e.edges, edge{rule, left, right, float32(share)})
}
