package grammar

import (
	"strings"
	"unicode"
)

var brackets = strings.NewReplacer("-LRB-", "(", "-RRB-", ")", "-LSB-", "[", "-RSB-", "]", "-LCB-", "{", "-RCB-", "}")

// plain returns a word as a text has it, and not as a treebank spells brackets.
func plain(word string) string {
	if !strings.Contains(word, "B-") {
		return word
	}
	return brackets.Replace(word)
}

// wordKey is the lexicon's key for a word with its tag. A tag holds no space or tab.
func wordKey(tag, word string) string { return tag + " " + strings.ToLower(plain(word)) }

// classKey stands in for the key of a rare word. It tells only of digits and capitals.
func classKey(tag, word string) string {
	word = plain(word)
	switch {
	case strings.ContainsFunc(word, unicode.IsDigit):
		return tag + "\t0"
	case strings.ContainsFunc(word, unicode.IsUpper):
		return tag + "\tA"
	}
	return tag + "\ta"
}
