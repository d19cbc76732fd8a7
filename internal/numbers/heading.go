package numbers

import (
	"bytes"
	"regexp"
	"strings"
	"unicode"

	"github.com/condense-go/condense/internal/remedy"
)

const (
	maxHeadings    = 50
	maxHeadingSize = 4096
)

// Heading is a line of text above the numbers, such as a title or the name of
// a column.
type Heading struct {
	Line int64
	Text string
}

var (
	underline = regexp.MustCompile(`^[-=_*~]{3}[-=_*~ ]*$`)
	// mistypedNumber has a letter in place of its first digit, 0 or 1.
	mistypedNumber = regexp.MustCompile(`^[-+]?[OolI](\.\d+|\d[\d.]+)$`)
)

// skipHeading consumes the line ahead if it is a heading. Anything else is left
// to the scanner, which names what is wrong with it.
func (r *Reader) skipHeading() error {
	if r.depth > 0 {
		return nil
	}
	line, _ := r.text.Peek(maxHeadingSize)
	if end := bytes.IndexFunc(line, func(c rune) bool { return classify(c) == lineEnd }); end >= 0 {
		line = line[:end]
	}
	text := strings.Map(plain, string(line))
	if len(line) == maxHeadingSize || !isHeading(text, len(r.headings) == 0) {
		return nil
	}
	if words := splitWords(text); len(words) > 0 && r.NoData.HasWord(words[0]) {
		return nil
	}
	if len(r.headings) == maxHeadings {
		return r.noNumbersError()
	}
	r.headings = append(r.headings, Heading{r.line, strings.TrimRight(text, " ")})
	_, err := r.text.Discard(len(line))
	return err
}

func (r *Reader) noNumbersError() error {
	first := r.headings[0]
	return remedy.GiveOneColumn.Mark(lineError(first.Line, "expected numbers, found %.60q", first.Text))
}

// isHeading reports whether line starts with a word that cannot be meant as a
// value, and is not mostly numbers.
func isHeading(line string, isFirst bool) bool {
	if strings.ContainsFunc(line, func(c rune) bool { return classify(c) == control }) {
		return false
	}
	line, _, _ = strings.Cut(line, "#")
	if underline.MatchString(strings.Trim(line, " \t,;")) {
		return true
	}
	start := strings.TrimLeftFunc(line, func(c rune) bool { return !unicode.IsLetter(c) && !unicode.IsNumber(c) })
	if strings.IndexFunc(start, unicode.IsLetter) != 0 {
		return false
	}
	words := splitWords(line)
	if first := words[0]; isNumber(first) || isMissingValue(first) || mistypedNumber.MatchString(first) {
		return false
	}
	// "Table 1" may open a file, but "about 5" under a header is a value.
	if len(words) == 2 && isNumber(words[1]) && (!isFirst || strings.Contains(words[1], ".")) {
		return false
	}
	numbers := 0
	for _, word := range words {
		if isNumber(word) {
			numbers++
		}
	}
	return numbers < 2 || 2*numbers < len(words)
}

func isNumber(word string) bool {
	_, err := parseNumber([]byte(word))
	return err == nil
}

func splitWords(line string) []string {
	return strings.FieldsFunc(line, func(c rune) bool { return classify(c) != wordPart })
}
