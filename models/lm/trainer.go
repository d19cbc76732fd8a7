package lm

import (
	"context"
	"errors"
	"io"
	"strconv"

	"github.com/condense-go/condense/models/internal/modelfile"
	"github.com/condense-go/condense/models/internal/section"
)

// Trainer makes one model, from any number of texts or from one ARPA file. The zero Trainer has the default settings.
type Trainer struct {
	settings Settings
	// At most one of these is set.
	counter *counter
	arpa    *trie
	// err is the first failure, after which the counts are incomplete.
	err error
}

// NewTrainer returns a trainer that has read nothing.
func NewTrainer(s Settings) (*Trainer, error) {
	if err := s.Validate(); err != nil {
		return nil, err
	}
	return &Trainer{settings: s}, nil
}

// Read takes in a text with a sentence a line and spaces between its words, or an ARPA file. Either may be gzipped.
// A fault in a line is a corpus.LineError. After any error, the trainer only returns it again.
func (t *Trainer) Read(ctx context.Context, r io.Reader) error {
	if t.err == nil {
		t.err = t.read(ctx, r)
	}
	return t.err
}

func (t *Trainer) read(ctx context.Context, r io.Reader) error {
	text, err := openText(ctx, r)
	if err != nil {
		return err
	}
	head, err := peek(text, headSize)
	if err != nil {
		return atLine(lineOfEnd(head), err)
	}
	isARPA := arpaStart.Match(head)
	switch {
	case t.arpa != nil || isARPA && t.counter != nil:
		return errors.New("an ARPA file is a whole model, so it cannot be joined with other input")
	case isARPA:
		t.arpa, err = readARPA(text, t.settings)
		return err
	case t.counter == nil:
		t.counter = newCounter(t.settings)
	}
	return t.counter.read(text)
}

var errTrained = errors.New("the trainer has made its model; make a new one with NewTrainer")

// Train returns the model of all that was read. It gives up the counts as it goes, so it can be called once.
func (t *Trainer) Train(ctx context.Context) (*Model, error) {
	if t.err != nil {
		return nil, t.err
	}
	t.err = errTrained
	counter, arpa := t.counter, t.arpa
	t.counter, t.arpa = nil, nil
	b := &builder{
		settings: t.settings, trie: arpa,
		file: &modelfile.File{Kind: kind, Attributes: map[string]string{}, Sections: map[string]section.Section{}},
	}
	if arpa != nil {
		b.file.Attributes[sourceAttribute] = "arpa"
		return b.build(ctx, nil)
	}
	if counter == nil || counter.sentences == 0 {
		return nil, errNoSentences
	}
	b.trie = counter.trie
	b.file.Attributes[sourceAttribute] = "text"
	b.file.Attributes[sentencesAttribute] = strconv.FormatInt(counter.sentences, 10)
	b.file.Attributes[tokensAttribute] = strconv.FormatInt(counter.tokens, 10)
	return b.build(ctx, counter.history)
}

var errNoSentences = errors.New("there are no sentences")
