package lm

import (
	"errors"
	"fmt"
	"io"
	"math"
)

// batchSize words are counted together, an order at a time. Their look-ups do not wait for each other, so their
// cache misses overlap.
const batchSize = 1 << 10

// maxTokens lets a count be a uint32.
const maxTokens = math.MaxUint32 - 1

// counter counts the n-grams of a text, in memory that grows with the distinct ones.
type counter struct {
	trie     *trie
	settings Settings
	// tokens counts words and sentence ends.
	sentences, tokens int64
	// history holds the text for LSA, or is nil.
	history *history

	batch []uint32
	// numbers[n−1][i+1] is the n-gram that ends at word i of the batch, or none if that would start before its
	// sentence. Entry 0 is from the batch before.
	numbers [][batchSize + 1]uint32
}

func newCounter(s Settings) *counter {
	c := &counter{trie: newTrie(s.order()), settings: s, numbers: make([][batchSize + 1]uint32, s.order())}
	c.trie.hasCounts = true
	if s.LSA > 0 {
		c.history = new(history)
	}
	return c
}

func (c *counter) read(r io.Reader) error {
	last, err := eachLine(r, func(_ int, line string) error { return c.addSentence(withoutMarkers(line)) })
	if err != nil {
		return err
	}
	return atLine(last, c.flush())
}

func (c *counter) addSentence(line string) error {
	if line == "" {
		return nil
	}
	const sentencesBetweenReports = 1 << 14
	c.sentences++
	if c.sentences%sentencesBetweenReports == 0 {
		c.settings.progressf("counting n-grams, %.1f million words", float64(c.tokens-c.sentences)/1e6)
	}
	err := c.add(startNumber)
	for line != "" && err == nil {
		var word string
		word, line = cutWord(line)
		number := c.trie.number(word)
		if number == startNumber || number == endNumber {
			return fmt.Errorf("%s stands inside a sentence; give each sentence a line of its own", word)
		}
		err = c.add(number)
	}
	if err != nil {
		return err
	}
	return c.add(endNumber)
}

func (c *counter) add(word uint32) error {
	c.batch = append(c.batch, word)
	if len(c.batch) < batchSize {
		return nil
	}
	return c.flush()
}

func (c *counter) flush() error {
	for i, word := range c.batch {
		c.numbers[0][i+1] = word
		if word != startNumber { // which is never predicted
			c.trie.orders[0].at(word).count++
			c.tokens++
		}
	}
	for n := 2; n <= len(c.numbers); n++ {
		c.countOrder(n)
	}
	for n := range c.numbers {
		c.numbers[n][0] = c.numbers[n][len(c.batch)]
	}
	if c.history != nil {
		c.history.add(c.batch)
	}
	c.batch = c.batch[:0]
	if c.tokens > maxTokens {
		return errors.New("the text has over 4 billion words, which is the most that a model can count")
	}
	return c.settings.checkSize(c.trie, c.history)
}

func (c *counter) countOrder(n int) {
	g := c.trie.orders[n-1]
	shorter, numbers := &c.numbers[n-2], &c.numbers[n-1]
	g.reserve(len(c.batch))
	g.prefetch(shorter[:], c.batch)
	for i, word := range c.batch {
		numbers[i+1] = none
		if word != startNumber && shorter[i] != none {
			number, _ := g.add(shorter[i], word, shorter[i+1])
			g.at(number).count++
			numbers[i+1] = number
		}
	}
}
