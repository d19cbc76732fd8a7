package crf

import (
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
	for start, token := range m.splitter.Tokens(text) {
		tokens = append(tokens, Span{Text: token, Start: start, End: start + len(token)})
	}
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
