// Package hashing holds the hashes that the keys of features are made of.
//
// There are three versions, each a form of 64-bit FNV-1a for text and a Join that
// extends a key by another. They differ, and stored models hold keys of each, so
// none may change or replace another. docs/model-format.md has their uses.
//
//	version  used by     FNV-1a over                          Join
//	V1       classifier  the bytes of the lower case          as V2, made odd
//	V2       tagger      the bytes, or whole code points      xorshift, multiply, add
//	V3       parser      lower-case code points, then mixed   multiply, add
//
// A new kind of model should use [TextV2] and [JoinV2]. TextV2 is the standard
// FNV-1a, which any language has and which needs no Unicode tables, and JoinV2
// lets every bit of a key reach its low half.
package hashing

import (
	"unicode"
	"unicode/utf8"
)

// Offset is FNV-1a's offset basis, the hash of nothing.
const Offset uint64 = 14695981039346656037

const fnvPrime = 1099511628211

// Golden is 2⁶⁴ over the golden ratio, the odd multiplier of Fibonacci hashing.
const Golden = 0x9e3779b97f4a7c15

// Step extends an FNV-1a hash by one unit, a byte or a code point.
func Step(hash, unit uint64) uint64 { return (hash ^ unit) * fnvPrime }

// Mix is SplitMix64's finalizer, a bijection in which every bit affects all others.
func Mix(x uint64) uint64 {
	x = (x ^ x>>30) * 0xbf58476d1ce4e5b9
	x = (x ^ x>>27) * 0x94d049bb133111eb
	return x ^ x>>31
}

// TextV1 is FNV-1a over the UTF-8 of a word in lower case, with ’ read as '.
// A byte that is not UTF-8 stays as it is.
func TextV1(word string) uint64 {
	hash := Offset
	for len(word) > 0 {
		var size int
		hash, _, size = StepV1(hash, word)
		word = word[size:]
	}
	return hash
}

// StepV1 extends a hash by the first character of a text, as TextV1 does, for a scanner
// that hashes as it goes. It also returns that character, with ’ read as ', and its bytes.
func StepV1(hash uint64, text string) (next uint64, c rune, size int) {
	c, size = utf8.DecodeRuneInString(text)
	if c == utf8.RuneError && size == 1 {
		return Step(hash, uint64(text[0])), c, size
	}
	if c == '’' {
		c = '\''
	}
	var buffer [utf8.UTFMax]byte
	for _, b := range utf8.AppendRune(buffer[:0], unicode.ToLower(c)) {
		hash = Step(hash, uint64(b))
	}
	return hash, c, size
}

// JoinV1 is JoinV2 made odd, which tells a pair's key from the even key of a word.
func JoinV1(key, next uint64) uint64 { return JoinV2(key, next) | 1 }

// TextV2 is FNV-1a over the bytes of a text.
func TextV2(text string) uint64 {
	hash := Offset
	for i := range len(text) {
		hash = Step(hash, uint64(text[i]))
	}
	return hash
}

// RunesV2 is FNV-1a with a whole code point at each step.
func RunesV2(runes []rune) uint64 {
	hash := Offset
	for _, c := range runes {
		hash = Step(hash, uint64(c))
	}
	return hash
}

// JoinV2 extends a key by one more hash or small number. Their order counts.
func JoinV2(key, next uint64) uint64 { return (key^key>>32)*Golden + next }

// TextV3 is FNV-1a over the lower-case code points of a text, then mixed.
// Each byte that is not UTF-8 counts as U+FFFD.
func TextV3(text string) uint64 {
	hash := Offset
	for _, c := range text {
		hash = Step(hash, uint64(unicode.ToLower(c)))
	}
	return Mix(hash)
}

// JoinV3 extends a key by one more hash or small number. It is only a polynomial
// hash, the cheapest of the three, and relies on TextV3 having mixed its parts.
func JoinV3(key, next uint64) uint64 { return key*Golden + next }
