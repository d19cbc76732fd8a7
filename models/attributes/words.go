package attributes

import (
	"iter"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/cases"
	"golang.org/x/text/language"
	"golang.org/x/text/unicode/norm"
)

func isWordPart(c rune) bool {
	if c < utf8.RuneSelf {
		return 'a' <= c && c <= 'z' || 'A' <= c && c <= 'Z' || '0' <= c && c <= '9'
	}
	return unicode.IsLetter(c) || unicode.IsDigit(c) || unicode.IsMark(c)
}

// isUnspaced reports whether a character's script puts no spaces between words.
func isUnspaced(c rune) bool {
	const firstThai, longVowel = 0xe00, 'ー'
	return c >= firstThai && (c == longVowel || unicode.In(c, unicode.Han, unicode.Hiragana, unicode.Katakana,
		unicode.Thai, unicode.Lao, unicode.Khmer, unicode.Myanmar))
}

// lower removes the differences of case and Unicode form.
func lower(text string) string {
	for i := range len(text) {
		if text[i] >= utf8.RuneSelf {
			return cases.Lower(language.Und).String(norm.NFKC.String(strings.Map(withoutSigns, text)))
		}
	}
	return strings.ToLower(text)
}

// withoutSigns drops what cannot be seen, and the trademark signs that NFKC would make letters of.
func withoutSigns(c rune) rune {
	if c == '™' || c == '℠' || unicode.Is(unicode.Cf, c) {
		return -1
	}
	return c
}

// normalName returns a text's runs of letters and digits, in lower case, with a space between them.
func normalName(text string) string {
	text = lower(text)
	name, apart := make([]byte, 0, 64), false
	for _, c := range text {
		if !isWordPart(c) {
			apart = len(name) > 0
			continue
		}
		if apart {
			name = append(name, ' ')
		}
		name = utf8.AppendRune(name, c)
		apart = false
	}
	if string(name) == text {
		return text
	}
	return string(name)
}

// tidy returns a value on one line, with single spaces.
func tidy(value string) string {
	for i := range len(value) {
		c := value[i]
		if c < ' ' || c >= utf8.RuneSelf || c == ' ' && (i == 0 || i == len(value)-1 || value[i-1] == ' ') {
			return strings.Join(strings.Fields(strings.ToValidUTF8(value, "\ufffd")), " ")
		}
	}
	return value
}

// tokens yields a text's numbers, its runs of letters, and each character of a script without spaces.
func tokens(text string) iter.Seq[string] {
	return func(yield func(string) bool) {
		for text = strings.TrimLeftFunc(text, isApart); text != ""; text = strings.TrimLeftFunc(text, isApart) {
			size := tokenSize(text)
			if !yield(text[:size]) {
				return
			}
			text = text[size:]
		}
	}
}

func isApart(c rune) bool { return !isWordPart(c) }

func tokenSize(text string) int {
	first, size := utf8.DecodeRuneInString(text)
	if isUnspaced(first) {
		return size
	}
	for at, c := range text {
		if unicode.IsDigit(first) && c == '.' && startsWithDigit(text[at+1:]) {
			continue
		}
		if isApart(c) || isUnspaced(c) || unicode.IsDigit(c) != unicode.IsDigit(first) {
			return at
		}
	}
	return len(text)
}

func firstRune(text string) rune {
	c, _ := utf8.DecodeRuneInString(text)
	return c
}

func lastRune(text string) rune {
	c, _ := utf8.DecodeLastRuneInString(text)
	return c
}

func startsWithDigit(text string) bool { return unicode.IsDigit(firstRune(text)) }

func setOf(words string) map[string]bool {
	set := map[string]bool{}
	for word := range strings.FieldsSeq(words) {
		set[word] = true
	}
	return set
}

// functionWords neither start nor end a name that is found in running text.
var functionWords = setOf(`a an and are as at be by for from has have in is it its of on or our that the these this to
	with you your der die das und mit für von ist le la les et avec pour de du des est el los las y con para il di e`)
