package text

import (
	"iter"
	"maps"
	"slices"
	"strings"
	"unicode"
)

// knownEndings are the English clitics that treebanks split from their words.
var knownEndings = []string{"n't", "'s", "'m", "'d", "'re", "'ve", "'ll"}

// A mark may join in some place if the tokens have it there more than once for so many
// times that it stands alone. These are rules of thumb: a higher one joins more readily.
const (
	aloneForLeading = 1
	aloneForInWords = 2
	// "." and "," mostly end sentences and clauses, even where "3.50" is always one token.
	aloneForInNumbers = 200
)

// LearnSplitter returns a splitter that splits text much as some tokens were split.
func LearnSplitter(tokens iter.Seq[string]) Splitter {
	var s Splitter
	counts := markCounts{map[rune]int{}, map[rune]int{}, map[rune]int{}, map[rune]int{}}
	endings := map[string]bool{}
	isMark := func(c rune) bool { return !isWordPart(c) }
	for token := range tokens {
		if !strings.ContainsFunc(token, isMark) {
			continue
		}
		token = strings.ToLower(strings.Map(plainApostrophe, token))
		switch {
		case isLink(token):
			s.links = true
		case slices.Contains(knownEndings, token):
			endings[token] = true
		default:
			counts.add([]rune(token))
		}
	}
	s.leading = counts.frequent(counts.leading, aloneForLeading)
	s.inWords = counts.frequent(counts.inWords, aloneForInWords)
	s.inNumbers = counts.frequent(counts.inNumbers, aloneForInNumbers)
	s.endings = slices.Sorted(maps.Keys(endings))
	return s
}

// markCounts counts where in their tokens the marks stand.
type markCounts struct {
	alone, leading, inWords, inNumbers map[rune]int
}

func (m markCounts) add(token []rune) {
	for i, c := range token {
		switch {
		case isWordPart(c) || isBlank(c) || isIdeograph(c):
			// It is no mark.
		case len(token) == 1:
			m.alone[c]++
		case i+1 == len(token) || !isWordPart(token[i+1]):
			// A Splitter joins a mark only to a letter or digit after it.
		case i == 0:
			m.leading[c]++
		case unicode.IsDigit(token[i-1]) && unicode.IsDigit(token[i+1]):
			m.inNumbers[c]++
		case isWordPart(token[i-1]):
			m.inWords[c]++
		}
	}
}

// frequent lists, ascending, the marks that were joined more than once for each
// timesAlone times that they stood alone.
func (m markCounts) frequent(joined map[rune]int, timesAlone int) (marks string) {
	for _, c := range slices.Sorted(maps.Keys(joined)) {
		if joined[c] > m.alone[c]/timesAlone {
			marks += string(c)
		}
	}
	return marks
}
