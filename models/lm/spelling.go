package lm

import (
	"iter"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"

	"github.com/condense-go/condense/models/internal/text"
)

// spelling is how the training text was cased and split.
type spelling struct {
	// casing is lowerCase, upperCase or mixedCase.
	casing string
	// attached is set if punctuation stayed on its words, so that only spaces split the text.
	attached bool
	splitter text.Splitter
}

const (
	caseAttribute        = "case"
	punctuationAttribute = "punctuation"

	lowerCase, upperCase, mixedCase = "lower", "upper", "mixed"
	attachedMarks, separateMarks    = "attached", "separate"
)

func (s spelling) store(attributes map[string]string) {
	attributes[caseAttribute] = s.casing
	attributes[punctuationAttribute] = attachedMarks
	if !s.attached {
		attributes[punctuationAttribute] = separateMarks
		s.splitter.Store(attributes)
	}
}

func loadSpelling(attributes map[string]string) spelling {
	return spelling{
		casing:   attributes[caseAttribute],
		attached: attributes[punctuationAttribute] == attachedMarks,
		splitter: text.LoadSplitter(attributes),
	}
}

// A text has a habit if more than one in so many of its distinct words show it. Plain prose has capitals in a fifth of
// them, and repeats a third with a mark after them. Prepared text has a few, such as "N" and "mr.".
const wordsForHabit = 50

func learnSpelling(t *trie) spelling {
	words := t.words[specialWords:]
	var capitals, smalls, marked int
	for _, word := range words {
		if strings.ContainsFunc(word, unicode.IsUpper) {
			capitals++
		}
		if strings.ContainsFunc(word, unicode.IsLower) {
			smalls++
		}
		stem := strings.TrimRight(word, ".,;:!?")
		if _, known := t.numbers[stem]; known && stem != word && !isMarks(stem) {
			marked++
		}
	}
	s := spelling{casing: mixedCase, attached: marked > len(words)/wordsForHabit}
	switch {
	case capitals <= smalls/wordsForHabit:
		s.casing = lowerCase
	case smalls <= capitals/wordsForHabit:
		s.casing = upperCase
	}
	s.splitter = text.LearnSplitter(t.sample())
	return s
}

// sample yields words in proportion to their counts, or without those to their probabilities.
// It is systematic sampling, so that rare words have their share between them.
func (t *trie) sample() iter.Seq[string] {
	const greatestSize = 200_000
	unigrams := t.orders[0]
	weights, total := make([]float64, unigrams.len), 0.0
	for i := specialWords; i < unigrams.len; i++ {
		weights[i] = float64(unigrams.at(uint32(i)).count)
		if !t.hasCounts {
			weights[i] = greatestSize * power10(float64(unigrams.probabilities[i]))
		}
		total += weights[i]
	}
	return func(yield func(string) bool) {
		due := 0.0
		for i, weight := range weights {
			for due += weight * min(1, greatestSize/total); due >= 1; due-- {
				if !yield(t.words[i]) {
					return
				}
			}
		}
	}
}

// isMarks reports whether a token is all punctuation and symbols.
func isMarks(token string) bool {
	return !strings.ContainsFunc(token, func(c rune) bool {
		return c == utf8.RuneError || !unicode.IsPunct(c) && !unicode.IsSymbol(c)
	})
}

func (s spelling) recase(word string) string {
	switch {
	case !utf8.ValidString(word):
	case s.casing == lowerCase:
		return strings.ToLower(word)
	case s.casing == upperCase:
		return strings.ToUpper(word)
	}
	return word
}

// Verbatim returns the same model, but one that takes text as it stands: it splits at spaces alone, and keeps case.
func (m *Model) Verbatim() *Model {
	verbatim := *m.orZero()
	verbatim.verbatim = true
	return &verbatim
}

// Split returns the words of a sentence, split and cased as the training text was. What stands between spaces stays
// as it is if the model knows it. Otherwise it is recased and parted from its punctuation, and marks that the
// model does not know are dropped. So is an <s> or </s> around the sentence.
func (m *Model) Split(sentence string) (words []string) {
	for rest := withoutMarkers(sentence); rest != ""; {
		var field string
		field, rest = cutWord(rest)
		words = m.orZero().appendField(words, field)
	}
	return words
}

func (m *Model) appendField(words []string, field string) []string {
	if m.verbatim {
		return append(words, field)
	}
	word, known := m.respell(field)
	if known || m.spelling.attached {
		return append(words, word)
	}
	var pieces []piece
	for start, token := range m.spelling.splitter.Tokens(field) {
		pieces = append(pieces, piece{start, start + len(token)})
	}
	first, anyKnown := len(words), false
	for len(pieces) > 0 {
		joined, taken, known := m.longestKnown(field, pieces)
		pieces = pieces[taken:]
		anyKnown = anyKnown || known
		if known || !isMarks(joined) {
			words = append(words, joined)
		}
	}
	if !anyKnown && len(words) > first+1 { // one unknown word is not made into several
		return append(slices.Delete(words, first, len(words)), word)
	}
	return words
}

// piece is a range of a field's bytes.
type piece struct{ start, end int }

// longestKnown joins as many of the first pieces as make a known word, such as "mr" and ".", or else takes one.
func (m *Model) longestKnown(field string, pieces []piece) (word string, taken int, known bool) {
	const mostPieces = 8 // as in "u.s.s.r."
	for taken = min(len(pieces), mostPieces); ; taken-- {
		word, known = m.respell(field[pieces[0].start:pieces[taken-1].end])
		if known || taken == 1 {
			return word, taken, known
		}
	}
}

// plainQuotes respells what word processors make of the keyboard's quotation marks.
var plainQuotes = strings.NewReplacer("’", "'", "‘", "'", "“", `"`, "”", `"`)

// respell returns the spelling of a word that the model has, or else the word recased.
func (m *Model) respell(word string) (spelt string, known bool) {
	if _, found := m.find(word); found {
		return word, true
	}
	word = m.spelling.recase(word)
	for _, spelt := range []string{word, norm.NFC.String(plainQuotes.Replace(word))} {
		if _, found := m.find(spelt); found {
			return spelt, true
		}
	}
	return word, false
}
