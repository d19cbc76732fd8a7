package numbers

import (
	"math"
	"slices"
	"strings"
)

// NoData is the values that a user has said stand for no data. Its zero value has none.
type NoData struct {
	words  []string
	values []float64
}

// NewNoData takes words, which match in any letter case, and numbers, which match in any spelling.
func NewNoData(codes []string) (n NoData) {
	for _, code := range codes {
		code = strings.TrimSpace(code)
		n.words = append(n.words, code)
		value, err := Parse(strings.Map(plain, code))
		if err == nil {
			n.values = append(n.values, value)
		}
	}
	return n
}

// IsEmpty reports whether nothing matches.
func (n *NoData) IsEmpty() bool { return len(n.words) == 0 }

// Words returns the codes as they were given.
func (n *NoData) Words() []string { return n.words }

// HasWord reports whether text is one of the codes.
func (n *NoData) HasWord(text string) bool {
	if n.IsEmpty() {
		return false
	}
	text = strings.TrimSpace(text)
	return slices.ContainsFunc(n.words, func(word string) bool { return strings.EqualFold(word, text) })
}

// HasValue reports whether v is one of the codes.
func (n *NoData) HasValue(v float64) bool {
	for _, code := range n.values {
		if code == v || math.IsNaN(code) && math.IsNaN(v) {
			return true
		}
	}
	return false
}
