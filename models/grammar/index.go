package grammar

import (
	"cmp"
	"slices"
	"strings"
)

// index arranges a grammar for parsing.
type index struct {
	*grammar

	// ofTag lists the preterminals of each tag, and of its upper case if that is no tag. preterminals lists them all.
	ofTag        map[string][]int32
	preterminals []int32
	// ofWord holds the emissions of each key of the lexicon.
	ofWord map[string][]emission

	// pairs are the distinct children of the rules that have two phrases, and joins those rules by their parent.
	pairs [][2]int32
	joins [][]join
	// steps lists, for each side, the other rules by their preterminal on that side, in the order of their parents.
	// A rule of two preterminals is only on the left.
	steps [2][][]step
	// slots are the distinct parents and phrases of each side's steps, in order.
	slots [2][][2]int32

	// brackets numbers the scored labels of each symbol. A label's second use in a chain has a number of its own.
	brackets     [][]int32
	bracketCount int
}

// The sides of a rule.
const (
	leftSide = iota
	rightSide
)

// join is a rule of two phrases.
type join struct{ rule, pair int32 }

// step is a rule that adds one word to a phrase, or to another word.
type step struct {
	rule, parent, other int32
	slot                int32 // unless other is a preterminal
	weight              float64
}

func newIndex(g *grammar) *index {
	x := &index{grammar: g, ofTag: map[string][]int32{}, ofWord: map[string][]emission{}}
	x.indexTags()
	for _, e := range g.emissions {
		x.ofWord[g.words[e.word]] = append(x.ofWord[g.words[e.word]], e)
	}
	x.indexRules()
	x.numberSlots(leftSide)
	x.numberSlots(rightSide)
	x.numberBrackets()
	return x
}

func (s *symbol) tag() string { return s.labels[len(s.labels)-1] }

// phrases returns the labels of a symbol that are not a tag.
func (g *grammar) phrases(symbol int32) []string {
	labels := g.symbols[symbol].labels
	if g.isPreterminal(symbol) {
		return labels[:len(labels)-1]
	}
	return labels
}

func (x *index) indexTags() {
	for a := x.firstPreterminal; int(a) < len(x.symbols); a++ {
		x.preterminals = append(x.preterminals, a)
		x.ofTag[x.symbols[a].tag()] = append(x.ofTag[x.symbols[a].tag()], a)
	}
	for _, a := range x.preterminals {
		tag := x.symbols[a].tag()
		if upper := strings.ToUpper(tag); x.ofTag[upper] == nil {
			x.ofTag[upper] = x.ofTag[tag]
		}
	}
}

func (x *index) indexRules() {
	x.joins = make([][]join, x.firstPreterminal)
	x.steps = [2][][]step{make([][]step, len(x.symbols)), make([][]step, len(x.symbols))}
	pairs := map[[2]int32]int32{}
	for i, r := range x.rules {
		s := step{rule: int32(i), parent: r.parent, weight: r.weight}
		switch {
		case x.isPreterminal(r.left):
			s.other = r.right
			x.steps[leftSide][r.left] = append(x.steps[leftSide][r.left], s)
		case x.isPreterminal(r.right):
			s.other = r.left
			x.steps[rightSide][r.right] = append(x.steps[rightSide][r.right], s)
		default:
			children := [2]int32{r.left, r.right}
			if _, known := pairs[children]; !known {
				pairs[children] = int32(len(x.pairs))
				x.pairs = append(x.pairs, children)
			}
			x.joins[r.parent] = append(x.joins[r.parent], join{int32(i), pairs[children]})
		}
	}
}

func (x *index) numberSlots(side int) {
	compare := func(a, b [2]int32) int { return cmp.Or(cmp.Compare(a[0], b[0]), cmp.Compare(a[1], b[1])) }
	var slots [][2]int32
	for _, s := range slices.Concat(x.steps[side]...) {
		if !x.isPreterminal(s.other) {
			slots = append(slots, [2]int32{s.parent, s.other})
		}
	}
	slices.SortFunc(slots, compare)
	x.slots[side] = slices.Compact(slots)
	for _, steps := range x.steps[side] {
		for i, s := range steps {
			slot, _ := slices.BinarySearchFunc(x.slots[side], [2]int32{s.parent, s.other}, compare)
			steps[i].slot = int32(slot)
		}
	}
}

func (x *index) numberBrackets() {
	type bracket struct {
		label string
		use   int
	}
	numbers := map[bracket]int32{}
	x.brackets = make([][]int32, len(x.symbols))
	for a := range x.symbols {
		uses := map[string]int{}
		for _, label := range x.phrases(int32(a)) {
			uses[label]++
			b := bracket{label, uses[label]}
			if _, known := numbers[b]; !known {
				numbers[b] = int32(len(numbers))
			}
			x.brackets[a] = append(x.brackets[a], numbers[b])
		}
	}
	x.bracketCount = len(numbers)
}

// stepsOf returns the steps of one parent.
func (x *index) stepsOf(side int, preterminal, parent int32) []step {
	steps := x.steps[side][preterminal]
	start, _ := slices.BinarySearchFunc(steps, parent, func(s step, parent int32) int { return int(s.parent - parent) })
	end := start
	for end < len(steps) && steps[end].parent == parent {
		end++
	}
	return steps[start:end]
}

// lookUp returns the preterminals that a word can have, and the emissions that were seen of it. Any preterminal can
// have a word whose tag is unknown.
func (x *index) lookUp(word, tag string) (preterminals []int32, seen []emission, known bool) {
	preterminals = x.ofTag[tag]
	if preterminals == nil {
		preterminals = x.ofTag[strings.ToUpper(tag)]
	}
	if preterminals == nil {
		return x.preterminals, nil, false
	}
	tag = x.symbols[preterminals[0]].tag()
	seen = x.ofWord[wordKey(tag, word)]
	if seen == nil {
		seen = x.ofWord[classKey(tag, word)]
	}
	return preterminals, seen, true
}
