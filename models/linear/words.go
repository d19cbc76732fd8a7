package linear

import (
	"unicode"
	"unicode/utf8"
)

// Stored models rely on everything in this file: see docs/model-format.md.

// Words are hashed by 64-bit FNV-1a as they are scanned.
const (
	fnvOffset = 14695981039346656037
	fnvPrime  = 1099511628211
)

type class uint8

const (
	letter class = iota // continues a word
	space               // ends a word
	single              // is a word by itself
)

func classify(r rune) class {
	switch {
	case r == '\'' || r == '-':
		return letter
	case unicode.IsSpace(r) || unicode.IsControl(r):
		return space
	case unicode.In(r, unicode.P, unicode.S, unicode.Han, unicode.Hiragana, unicode.Katakana):
		return single
	}
	return letter
}

var ascii = func() (table [utf8.RuneSelf]struct {
	class class
	lower byte
}) {
	for c := range table {
		table[c].class, table[c].lower = classify(rune(c)), byte(unicode.ToLower(rune(c)))
	}
	return table
}()

// appendKeys appends the keys of a text's words, with the key of each pair of
// neighbours between them. A pair's key is odd and a word's even.
func appendKeys(keys []uint64, text string) []uint64 {
	for first := true; ; first = false {
		word, size := nextWord(text)
		if size == 0 {
			return keys
		}
		if word <<= 1; !first {
			previous := keys[len(keys)-1]
			keys = append(keys, ((previous^previous>>32)*0x9e3779b97f4a7c15+word)|1)
		}
		keys, text = append(keys, word), text[size:]
	}
}

func isPair(key uint64) bool { return key&1 == 1 }

// nextWord returns the hash of the first word in lower case and the offset of
// its end, which is 0 if there is no word.
func nextWord(text string) (hash uint64, end int) {
	hash = fnvOffset
	for i := 0; i < len(text); {
		var kind class
		var next uint64
		size := 1
		if c := text[i]; c < utf8.RuneSelf {
			kind, next = ascii[c].class, (hash^uint64(ascii[c].lower))*fnvPrime
		} else {
			kind, next, size = hashRune(hash, text[i:])
		}
		i += size
		switch {
		case kind == letter:
			hash, end = next, i
		case end > 0:
			return hash, end
		case kind == single:
			return next, i
		}
	}
	return hash, end
}

// hashRune adds a character beyond ASCII to a hash. A byte that is not UTF-8
// counts as a letter.
func hashRune(hash uint64, text string) (kind class, next uint64, size int) {
	r, size := utf8.DecodeRuneInString(text)
	if size == 1 {
		return letter, (hash ^ uint64(text[0])) * fnvPrime, 1
	}
	if r == '’' {
		r = '\''
	}
	var buffer [utf8.UTFMax]byte
	for _, c := range utf8.AppendRune(buffer[:0], unicode.ToLower(r)) {
		hash = (hash ^ uint64(c)) * fnvPrime
	}
	return classify(r), hash, size
}
