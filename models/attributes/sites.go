package attributes

import (
	"strings"
	"unicode"
	"unicode/utf8"
)

// pattern is a way to write a name and its value. A set of them is their sum.
type pattern uint8

const (
	colonPattern  pattern = 1 << iota // name: value
	numberPattern                     // name# value
	dashPattern                       // name - value, or name = value
	linePattern                       // a name, with its value on the next line
	htmlPattern                       // a row of a table, or an entry of a definition list
)

// site is a place in a text where a name may end and its value start.
type site struct {
	pattern             pattern
	nameEnd, valueStart int
}

func isColon(c rune) bool { return c == ':' || c == '：' || c == '﹕' }

// findSites returns a text's sites in order.
func findSites(text string, patterns pattern) (sites []site) {
	for at, c := range text {
		if c == ' ' || c < utf8.RuneSelf && isWordPart(c) {
			continue
		}
		if s := siteAt(text, at, c); s.pattern&patterns != 0 {
			sites = append(sites, s)
		}
	}
	return sites
}

func siteAt(text string, at int, c rune) site {
	_, size := utf8.DecodeRuneInString(text[at:])
	before, after := text[:at], text[at+size:]
	s := site{nameEnd: at, valueStart: len(text) - len(after)}
	switch c {
	case ':', '：', '﹕':
		if !isRatioOrAddress(before, after) {
			s.pattern = colonPattern
		}
	case '#':
		if startsCode(strings.TrimPrefix(after, " ")) {
			s.pattern = numberPattern
			s.nameEnd = s.valueStart
		}
	case '-', '–', '—', '=':
		if c == '=' || lastRune(before) == ' ' && firstRune(after) == ' ' {
			s.pattern = dashPattern
		}
	case '\n':
		s.pattern = linePattern
	}
	return s
}

func isRatioOrAddress(before, after string) bool {
	if unicode.IsDigit(lastRune(before)) && startsWithDigit(after) {
		return true
	}
	return strings.HasPrefix(after, "//") || isColon(firstRune(after)) || isColon(lastRune(before))
}

// codeSize is the length of the part number that starts a text.
func codeSize(text string) int {
	const maxCode = 40
	text = text[:min(len(text), maxCode)]
	end := strings.IndexFunc(text, func(c rune) bool { return isApart(c) && c != '-' && c != '/' && c != '.' })
	if end >= 0 {
		text = text[:end]
	}
	// A word may be glued to its end, as in 529FGSeagate.
	for at, c := range text {
		if at > 1 && unicode.IsLower(c) && unicode.IsUpper(lastRune(text[:at])) {
			text = text[:at-utf8.RuneLen(lastRune(text[:at]))]
			break
		}
	}
	return len(strings.TrimRightFunc(text, isApart))
}

func startsCode(text string) bool {
	const leastCode = 3 // so that "rated #1" is none
	size := codeSize(text)
	return size >= leastCode && strings.ContainsFunc(text[:size], unicode.IsDigit)
}

// value returns that of the site, in a text that ends before the next name.
func (s site) value(text string) string {
	rest := strings.TrimLeftFunc(text[s.valueStart:], func(c rune) bool { return unicode.IsSpace(c) || c == '*' })
	if s.pattern == numberPattern {
		return rest[:codeSize(rest)]
	}
	return trimValue(rest[:valueSize(rest)])
}

// valueSize is the length of a value that runs to the end of its line, clause or sentence.
func valueSize(text string) int {
	for at, c := range text {
		if isStop(c) || c == '.' && endsSentence(text[at+1:]) {
			return at
		}
	}
	return len(text)
}

// isStop reports whether a character always ends both a value and the search for a name.
func isStop(c rune) bool {
	return strings.ContainsRune("\n\r;|•¦·●▪■◆★►；。｜؛!?！？", c)
}

// endsSentence takes what follows a full stop.
func endsSentence(after string) bool {
	rest := strings.TrimLeft(after, " ")
	return len(rest) < len(after) && unicode.IsLetter(firstRune(rest)) && !unicode.IsLower(firstRune(rest))
}

// trimValue drops what parts a value from its name and from the next.
func trimValue(value string) string {
	value = strings.TrimRightFunc(value, func(c rune) bool {
		return unicode.IsSpace(c) || strings.ContainsRune(",.-–—/*(，、،", c)
	})
	if strings.Count(value, `"`) == 1 && !unicode.IsDigit(lastRune(strings.TrimSuffix(value, `"`))) {
		value = strings.TrimSuffix(value, `"`) // it closes a quotation around the whole text
	}
	return value
}
