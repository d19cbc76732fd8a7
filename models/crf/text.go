package crf

import (
	"maps"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/condense-go/condense/models/corpus"
	"github.com/condense-go/condense/models/internal/modelfile"
)

// Span is a token or an entity in a text.
type Span struct {
	Text string `json:"text"`
	// Tag is a token's tag, or an entity's type.
	Tag string `json:"tag"`
	// Start and End are byte offsets: Text is text[Start:End].
	Start int `json:"start"`
	End   int `json:"end"`
}

// TagText splits a sentence into tokens, in the manner of the training data,
// and tags them. It fails as Tag does.
func (m *Model) TagText(text string) (tokens, entities []Span, err error) {
	if m.isZero() {
		return nil, nil, modelfile.ErrZero
	}
	tokens = m.splitter.split(text)
	words := make([]string, len(tokens))
	for i, token := range tokens {
		words[i] = token.Text
	}
	tags, err := m.Tag(words)
	if err != nil {
		return nil, nil, err
	}
	for i, tag := range tags {
		tokens[i].Tag = tag
	}
	if m.FindsEntities() {
		for _, e := range corpus.Entities(tags) {
			start, end := tokens[e.Start].Start, tokens[e.End-1].End
			entities = append(entities, Span{Text: text[start:end], Tag: e.Type, Start: start, End: end})
		}
	}
	return tokens, entities, nil
}

// FindsEntities reports whether the tags mark entities, as "O" and "B-PER" do,
// and are not plain, as "NOUN" is. More than half of the tags must.
func (m *Model) FindsEntities() bool {
	if m.isZero() {
		return false
	}
	marks := 0
	for _, label := range m.file.Labels {
		if corpus.IsEntityTag(label) {
			marks++
		}
	}
	return 2*marks > len(m.file.Labels)
}

// splitter splits text into tokens. A mark, which is any character but white
// space, letters and digits, is a token by itself unless a field says otherwise.
type splitter struct {
	// inWords, inNumbers and leading list the marks that may stand inside a
	// word, between two digits and at the start of a word.
	inWords, inNumbers, leading string
	// endings lists, in lower case, those such as "n't" that are split off.
	endings []string
	// links keeps a web address whole.
	links bool
}

var knownEndings = []string{"n't", "'s", "'m", "'d", "'re", "'ve", "'ll"}

func isWordPart(c rune) bool {
	return (unicode.IsLetter(c) || unicode.IsNumber(c) || unicode.IsMark(c) || c == utf8.RuneError) && !isIdeograph(c)
}

func isIdeograph(c rune) bool {
	return c >= 0x2e80 && unicode.In(c, unicode.Han, unicode.Hiragana, unicode.Katakana)
}

func isBlank(c rune) bool { return unicode.IsSpace(c) || unicode.IsControl(c) || c == '\ufeff' }

func isLink(text string) bool {
	return strings.HasPrefix(text, "http://") || strings.HasPrefix(text, "https://")
}

// plain gives the two apostrophes one spelling.
func plain(c rune) rune {
	if c == '’' {
		return '\''
	}
	return c
}

// learnSplitter lets a mark join where the training tokens often have it
// join, compared with how often it stands alone.
func learnSplitter(sentences []corpus.Tagged) (s splitter) {
	alone, inWords, inNumbers, leading := map[rune]int{}, map[rune]int{}, map[rune]int{}, map[rune]int{}
	endings := map[string]bool{}
	for _, sentence := range sentences {
		for _, token := range sentence.Tokens {
			if !strings.ContainsFunc(token, func(c rune) bool { return !isWordPart(c) }) {
				continue
			}
			token = strings.ToLower(strings.Map(plain, token))
			if isLink(token) {
				s.links = true
				continue
			}
			if slices.Contains(knownEndings, token) {
				endings[token] = true
				continue
			}
			runes := []rune(token)
			for i, c := range runes {
				switch {
				case isWordPart(c) || isBlank(c) || isIdeograph(c):
				case len(runes) == 1:
					alone[c]++
				case i+1 == len(runes) || !isWordPart(runes[i+1]):
				case i == 0:
					leading[c]++
				case unicode.IsDigit(runes[i-1]) && unicode.IsDigit(runes[i+1]):
					inNumbers[c]++
				case isWordPart(runes[i-1]):
					inWords[c]++
				}
			}
		}
	}
	often := func(counts map[rune]int, share int) (marks string) {
		for _, c := range slices.Sorted(maps.Keys(counts)) {
			if counts[c] > alone[c]/share {
				marks += string(c)
			}
		}
		return marks
	}
	s.inWords, s.inNumbers, s.leading = often(inWords, 2), often(inNumbers, 200), often(leading, 1)
	s.endings = slices.Sorted(maps.Keys(endings))
	return s
}

func (s splitter) store(attributes map[string]string) {
	attributes["marks in words"], attributes["marks in numbers"], attributes["leading marks"] = s.inWords, s.inNumbers, s.leading
	attributes["endings"] = strings.Join(s.endings, " ")
	if s.links {
		attributes["links"] = "whole"
	}
}

func loadSplitter(attributes map[string]string) splitter {
	return splitter{
		inWords: attributes["marks in words"], inNumbers: attributes["marks in numbers"], leading: attributes["leading marks"],
		endings: strings.Fields(attributes["endings"]), links: attributes["links"] == "whole",
	}
}

func (s splitter) split(text string) (tokens []Span) {
	for at := 0; at < len(text); {
		if c, size := utf8.DecodeRuneInString(text[at:]); isBlank(c) {
			at += size
			continue
		}
		word := text[at : at+s.tokenSize(text[at:])]
		stem := len(word) - s.endingSize(word)
		for _, part := range []string{word[:stem], word[stem:]} {
			if part != "" {
				tokens = append(tokens, Span{Text: part, Start: at, End: at + len(part)})
				at += len(part)
			}
		}
	}
	return tokens
}

// tokenSize returns the bytes of the token that starts the text, with its ending.
func (s splitter) tokenSize(text string) int {
	if s.links && isLink(text) {
		if end := strings.IndexFunc(text, isBlank); end >= 0 {
			text = text[:end]
		}
		return len(strings.TrimRight(text, `.,;:!?)]"'`))
	}
	var before rune
	for at := 0; at < len(text); {
		c, size := utf8.DecodeRuneInString(text[at:])
		if !isWordPart(c) {
			after, afterSize := utf8.DecodeRuneInString(text[at+size:])
			marks := s.inWords
			if at == 0 {
				marks = s.leading
			} else if unicode.IsDigit(before) && unicode.IsDigit(after) {
				marks = s.inNumbers
			}
			joins := strings.ContainsRune(marks, plain(c)) || at > 0 && plain(c) == '\'' && len(s.endings) > 0
			if !joins || afterSize == 0 || !isWordPart(after) {
				if at == 0 {
					return size
				}
				return at
			}
		}
		before, at = c, at+size
	}
	return len(text)
}

// endingSize returns the bytes of the ending of a word, or 0.
func (s splitter) endingSize(word string) int {
	for _, ending := range s.endings {
		for _, spelling := range []string{ending, strings.ReplaceAll(ending, "'", "’")} {
			if len(word) > len(spelling) && strings.EqualFold(word[len(word)-len(spelling):], spelling) {
				return len(spelling)
			}
		}
	}
	return 0
}
