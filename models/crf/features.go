package crf

import (
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"

	"github.com/condense-go/condense/models/corpus"
	"github.com/condense-go/condense/models/internal/hashing"
)

// A word's features reach this many tokens to each side. Slot reach+d holds
// those that it gives to the token d places before it.
const (
	reach = 2
	slots = 2*reach + 1
)

// The templates of features. They and the hashes are part of the file format.
const (
	lowerTemplate = iota + 1
	shapeTemplate
	outlineTemplate
	prefixTemplate
	suffixTemplate
	gramTemplate
	pairTemplate
	outlinesTemplate
	columnTemplate
	columnPairTemplate
	customTemplate
)

// These too are part of the file format.
const (
	// maxLetters is how much of a long word its shape and inner grams see. It bounds
	// the features of a web address or a formula.
	maxLetters = 40
	// gramSize is the length of the inner character n-grams. It was tuned.
	gramSize = 4
	// maxAffix is the longest prefix and suffix of the token itself. Its neighbours give
	// one suffix only, of neighbourSuffix characters. Each more would add a feature a token.
	maxAffix        = 5
	neighbourSuffix = 3
)

// key is the key of a template's value at some place in the window.
func key(template, place int, value uint64) uint64 {
	return hashing.JoinV2(value, uint64(place<<8|template))
}

// wordHashes is what the features that span neighbouring tokens need of a word.
// It is zero beyond the ends of a sentence.
type wordHashes struct {
	lower uint64
	// outline is the shape with each run cut to one character: Xx-d.
	outline uint64
}

// wordExtractor finds the features that depend on one word alone.
type wordExtractor struct {
	letters []rune
	keys    [slots][]uint64
}

// classOf returns what stands for a character in a word's shape.
func classOf(c rune) rune {
	switch {
	case unicode.IsLower(c):
		return 'x'
	case unicode.IsUpper(c):
		return 'X'
	case unicode.IsDigit(c):
		return 'd'
	case unicode.IsLetter(c) || unicode.IsMark(c):
		return 'l'
	}
	return c
}

// extract fills e.keys with the features of a word.
func (e *wordExtractor) extract(word string) wordHashes {
	word = norm.NFC.String(word)
	e.letters = e.letters[:0]
	shape, outline := hashing.Offset, hashing.Offset
	before := rune(-1)
	for i, c := range word {
		if c == utf8.RuneError { // keeps the words of a Latin-1 file apart
			c = rune(word[i])
		}
		class := classOf(c)
		if len(e.letters) < maxLetters {
			shape = hashing.Step(shape, uint64(class))
		}
		if class != before {
			outline = hashing.Step(outline, uint64(class))
		}
		before = class
		e.letters = append(e.letters, unicode.ToLower(c))
	}
	letters, n := e.letters, len(e.letters)
	hashes := wordHashes{lower: hashing.RunesV2(letters), outline: outline}
	for slot := range slots {
		e.keys[slot] = append(e.keys[slot][:0], key(lowerTemplate, slot, hashes.lower))
	}
	add := func(template, slot int, value uint64) {
		e.keys[slot] = append(e.keys[slot], key(template, slot, value))
	}
	add(shapeTemplate, reach, shape)
	for slot := reach - 1; slot <= reach+1; slot++ {
		add(outlineTemplate, slot, outline)
		if slot != reach && n > neighbourSuffix {
			add(suffixTemplate, slot, hashing.RunesV2(letters[n-neighbourSuffix:]))
		}
	}
	for size := 1; size <= min(n, maxAffix); size++ {
		add(prefixTemplate, reach, hashing.RunesV2(letters[:size]))
		add(suffixTemplate, reach, hashing.RunesV2(letters[n-size:]))
	}
	for i := 1; i+gramSize < min(n, maxLetters); i++ {
		add(gramTemplate, reach, hashing.RunesV2(letters[i:i+gramSize]))
	}
	return hashes
}

// appendContext appends the built-in features of token i that span words.
func appendContext(keys []uint64, words []wordHashes, i int) []uint64 {
	var before, after wordHashes
	if i > 0 {
		before = words[i-1]
	}
	if i+1 < len(words) {
		after = words[i+1]
	}
	this := words[i]
	return append(keys,
		key(pairTemplate, 0, hashing.JoinV2(before.lower, this.lower)),
		key(pairTemplate, 1, hashing.JoinV2(this.lower, after.lower)),
		key(outlinesTemplate, 0, hashing.JoinV2(hashing.JoinV2(before.outline, this.outline), after.outline)))
}

// appendGiven appends the features of token i that come from the feature
// columns and from the caller's function.
func appendGiven(keys []uint64, s *corpus.Tagged, i int, custom Features) []uint64 {
	for c, column := range s.Columns {
		var values [slots]uint64
		for slot := range slots {
			if at := i + slot - reach; at >= 0 && at < len(column) {
				values[slot] = hashing.TextV2(column[at])
			}
			keys = append(keys, key(columnTemplate, c*slots+slot, values[slot]))
		}
		keys = append(keys,
			key(columnPairTemplate, 2*c, hashing.JoinV2(values[reach-1], values[reach])),
			key(columnPairTemplate, 2*c+1, hashing.JoinV2(values[reach], values[reach+1])))
	}
	if custom != nil {
		for _, name := range custom(s.Tokens, i) {
			keys = append(keys, key(customTemplate, 0, hashing.TextV2(name)))
		}
	}
	return keys
}
