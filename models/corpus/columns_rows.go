package corpus

import (
	"fmt"
	"io"
	"regexp"
	"slices"
	"strings"
)

// columnLine is a line of a file in columns. Only a token's row has fields.
type columnLine struct {
	number int
	text   string
	fields []string
}

// rowReader tells a file's rows from its other lines, and splits them.
type rowReader struct {
	lines *lines
	Shape
	first int // the line that set the shape
	// endings holds the first few values of the last column.
	endings map[string]bool
}

var (
	metadataLine = regexp.MustCompile(`^# ?[\pL_][\pL\pN_.:\[\]-]*( id)? ?=( |$)|^# new(doc|par)\b`)
	headingLine  = regexp.MustCompile(`(?i)^(\w+\s+)?(token|word|form)s?\s+(\w+\s+)*(ner_?)?(tags?|labels?|ner)\s*$`)
	wordID       = regexp.MustCompile(`^\d+([-.]\d+)?$`)
	capitalTag   = regexp.MustCompile(`^[A-Z#]+$`)
)

// block returns the lines up to and with the next that ends a sentence.
func (r *rowReader) block() ([]columnLine, error) {
	var block []columnLine
	size := 0 // of the part that may hold rows
	for size == len(block) {
		text, err := r.lines.next()
		if err == io.EOF && size > 0 {
			break
		}
		if err != nil {
			return nil, err
		}
		// Joining files leaves their byte order marks inside the result.
		line := columnLine{number: r.lines.number, text: strings.TrimPrefix(string(text), "\ufeff")}
		block = append(block, line)
		if rest := strings.TrimSpace(line.text); rest != "" && !isDocStart(rest) {
			size++
		}
	}
	return block, r.splitRows(block[:size])
}

func isDocStart(text string) bool {
	const mark = "-DOCSTART-"
	return len(text) >= len(mark) && strings.EqualFold(text[:len(mark)], mark)
}

func (r *rowReader) splitRows(block []columnLine) error {
	if r.Width == 0 {
		block = r.learnShape(block)
	}
	inSentence := false
	for i := range block {
		line := &block[i]
		fields := splitFields(line.text, r.Width)
		if r.Width == 0 || r.isComment(line.text, fields, inSentence) {
			continue
		}
		if len(fields) != r.Width {
			return &LineError{Line: line.number, Err: fmt.Errorf("the row %s has %d columns, but line %d has %d",
				quote([]byte(line.text)), len(fields), r.first, r.Width)}
		}
		inSentence = true
		if r.CoNLLU && strings.ContainsAny(fields[0], "-.") {
			continue // a multiword range or an empty node
		}
		if line.fields = fields; len(r.endings) < 1000 {
			r.endings[fields[r.Width-1]] = true
		}
	}
	return nil
}

// learnShape takes the shape from the first line that is surely a row, and
// returns the lines less a heading such as "token tag".
func (r *rowReader) learnShape(block []columnLine) []columnLine {
	at := slices.IndexFunc(block, func(l columnLine) bool { return !strings.HasPrefix(strings.TrimSpace(l.text), "#") })
	if at < 0 {
		at = slices.IndexFunc(block, func(l columnLine) bool {
			fields := strings.Fields(l.text)
			if len(fields) == 1 { // a hashtag alone
				return strings.Trim(fields[0], "#-=*") != "" && !metadataLine.MatchString(l.text)
			}
			return r.isTagLike(fields[len(fields)-1]) && (len(fields) == 2 || strings.Contains(l.text, "\t"))
		})
	}
	if at < 0 {
		return nil
	}
	fields := splitFields(block[at].text, 0)
	if headingLine.MatchString(block[at].text) && r.first == 0 {
		r.first = block[at].number
		return r.learnShape(block[at+1:])
	}
	r.Width, r.first = len(fields), block[at].number
	// HEAD tells CoNLL-U from other files of ten numbered columns.
	r.CoNLLU = len(fields) == 10 && wordID.MatchString(fields[0]) && (fields[6] == "_" || wordID.MatchString(fields[6]))
	return block
}

// isComment tells a comment from the row of a token that starts with "#".
func (r *rowReader) isComment(text string, fields []string, inSentence bool) bool {
	if text = strings.TrimSpace(text); text[0] != '#' {
		return false
	}
	if r.CoNLLU || metadataLine.MatchString(text) {
		return true
	}
	spaced := strings.HasPrefix(strings.TrimLeft(text, "#"), " ")
	if len(fields) == r.Width {
		return spaced && !r.isTagLike(fields[r.Width-1])
	}
	if strings.Contains(text, "\t") {
		return spaced
	}
	return spaced || !inSentence && (len(fields) > 1 || strings.Trim(text, "#-=*") == "")
}

func (r *rowReader) isTagLike(field string) bool {
	_, _, ok := splitTag(field)
	return ok || r.endings[field] || capitalTag.MatchString(field)
}

// splitFields splits a line at its tabs, so that a field may be empty or hold
// spaces, or at any white space if it has no tab or only that gives the width.
func splitFields(text string, width int) []string {
	atSpaces := func() []string {
		return strings.FieldsFunc(text, func(c rune) bool { return c <= ' ' && isSpace(byte(c)) })
	}
	if !strings.Contains(text, "\t") {
		return atSpaces()
	}
	fields := strings.Split(text, "\t")
	for i := range fields {
		fields[i] = strings.Trim(fields[i], " \r")
	}
	for len(fields) > max(width, 1) && fields[len(fields)-1] == "" {
		fields = fields[:len(fields)-1]
	}
	if len(fields) != width {
		if loose := atSpaces(); len(loose) == width {
			return loose
		}
	}
	return fields
}
