package attributes

import (
	"strings"
	"unicode"
	"unicode/utf8"
)

const (
	// maxNameWords is the most that are looked at before a site. A character of a script without spaces is half a word.
	maxNameWords = 5
	// maxNameBytes bounds the work at a site.
	maxNameBytes = 200
)

// boundary is what stands before a phrase.
type boundary int

const (
	// runsOn is more words, a comma or other light punctuation.
	runsOn boundary = iota
	// opensClause is the start of a line, sentence or item of a list.
	opensClause
	// followsName is the last site, so that the phrase holds its value too.
	followsName
)

// phrase is the words before a site. Each of its endings is a candidate for the name.
type phrase struct {
	// candidates run from the shortest to the whole phrase.
	candidates []candidate
	boundary   boundary
}

type candidate struct {
	start int
	name  string
	// glued is set if it starts at a capital in the middle of a word.
	glued bool
}

// phraseBefore reads the phrase that ends a text, back to from at most.
func phraseBefore(text string, from int, suffix string) (p phrase) {
	text = strings.TrimRightFunc(text, func(c rune) bool { return c != '\n' && unicode.IsSpace(c) || c == '*' })
	limit := max(from, len(text)-maxNameBytes)
	at := limit + len(strings.TrimRight(withoutAside(text[limit:]), " .#?"))
	for halves := 0; halves < 2*maxNameWords; halves++ {
		start, glued := wordStart(text[limit:at])
		if limit+start == at {
			break
		}
		at = limit + start
		if !isUnspaced(firstRune(text[at:])) {
			halves++
		}
		p.candidates = append(p.candidates, candidate{at, normalName(text[at:] + suffix), glued})
		at = limit + len(withoutJoiner(text[limit:at], firstRune(text[at:])))
	}
	if len(p.candidates) > 0 {
		p.boundary = boundaryBefore(text[limit:p.candidates[len(p.candidates)-1].start], text[at:], from, limit)
	}
	return p
}

// withoutAside drops a closing remark in brackets, such as (WxH).
func withoutAside(text string) string {
	if lastRune(text) != ')' && lastRune(text) != '）' {
		return text
	}
	if open := strings.LastIndexAny(text, "(（"); open >= 0 {
		return text[:open]
	}
	return text
}

// wordStart finds the word that ends a text.
func wordStart(text string) (start int, glued bool) {
	var next, afterNext rune
	for start = len(text); start > 0; {
		c, size := utf8.DecodeLastRuneInString(text[:start])
		switch {
		case isApart(c):
			return start, false
		case isUnspaced(c) && next != 0 && !unicode.IsMark(next), isUnspaced(next) && !unicode.IsMark(next):
			return start, false
		case unicode.IsUpper(next) && (unicode.IsLower(afterNext) || unicode.IsUpper(afterNext) && !unicode.IsUpper(c)):
			return start, true
		}
		next, afterNext = c, next
		start -= size
	}
	return 0, false
}

var abbreviations = setOf("max min approx ca incl")

// withoutJoiner drops from the end of a text what may join two words of a name, the second of which starts with next.
func withoutJoiner(text string, next rune) string {
	if isUnspaced(next) && lastRune(text) == ' ' {
		return text
	}
	if rest, ok := strings.CutSuffix(strings.TrimSuffix(text, " "), "."); ok {
		start, _ := wordStart(rest)
		if abbreviations[strings.ToLower(rest[start:])] {
			return rest
		}
	}
	for _, joiner := range []string{" & ", " / ", " ", "\u00a0", "-", "/", "_", "'", "’", "\u200c"} {
		if rest, ok := strings.CutSuffix(text, joiner); ok && isWordPart(lastRune(rest)) {
			return rest
		}
	}
	return text
}

// boundaryBefore takes the text from limit up to a phrase, and that from there on.
func boundaryBefore(before, phrase string, from, limit int) boundary {
	rest := strings.TrimRightFunc(before, func(c rune) bool {
		return c != '\n' && c != '\r' && unicode.IsSpace(c) || strings.ContainsRune(`*"-–—【[`, c)
	})
	gap := before[len(rest):]
	switch c := lastRune(rest); {
	case rest == "" && limit == 0:
		return opensClause
	case rest == "" && limit == from:
		return followsName
	case isStop(c), c == '.' && endsSentence(gap+phrase), strings.Contains(gap, " - "), strings.ContainsAny(gap, "\t【"):
		return opensClause
	case c == '，' || c == '、' || gap != "" && isUnspaced(firstRune(phrase)):
		return opensClause
	}
	return runsOn
}
