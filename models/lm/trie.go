package lm

import "strings"

// The numbers that the special words have during training.
const (
	unknownNumber = iota
	startNumber
	endNumber
	specialWords
)

// neverLog is the log10 probability that ARPA files write for zero.
const neverLog = -99

// trie is a model during training.
type trie struct {
	words     []string
	numbers   map[string]uint32
	wordBytes int64
	// orders[n−1] holds the n-grams.
	orders []*grams

	// hasCounts is set if the model comes from text.
	hasCounts bool
	// lacksSuffixes is set if some n-gram is listed and its suffix is not, as after SRILM's pruning.
	lacksSuffixes bool
}

func newTrie(order int) *trie {
	t := &trie{numbers: map[string]uint32{}}
	for range order {
		t.orders = append(t.orders, new(grams))
	}
	for _, word := range []string{unknownText, startText, endText} {
		t.number(word)
	}
	return t
}

// number returns that of a word, and lists its unigram if it is new.
func (t *trie) number(word string) uint32 {
	number, known := t.numbers[word]
	if known {
		return number
	}
	word = strings.Clone(word) // or it would keep its whole line
	number = t.orders[0].append(gram{word: uint32(len(t.words))})
	t.words = append(t.words, word)
	t.numbers[word] = number
	t.wordBytes += int64(len(word))
	return number
}

func (t *trie) gramCount() (count int64) {
	for _, g := range t.orders {
		count += int64(g.len)
	}
	return count
}

// isPruned reports whether an n-gram is left out of the model.
func (t *trie) isPruned(n int, g *gram, threshold int) bool {
	return t.hasCounts && int64(g.count) <= int64(threshold) && (n > 1 || g.word >= specialWords)
}
