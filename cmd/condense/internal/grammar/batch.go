package grammar

import (
	"context"
	"fmt"

	"github.com/condense-go/condense/cmd/condense/internal/console"
	"github.com/condense-go/condense/cmd/condense/internal/show"
	"github.com/condense-go/condense/models/corpus"
	"github.com/condense-go/condense/models/grammar"
)

// batchWords is enough to keep many cores at work, and takes a second or two on one.
const batchWords = 1 << 15

// sentence is one to parse, and where it stood.
type sentence struct {
	corpus.Tagged
	line int
	// right is the tree that it came from, if any.
	right corpus.Phrase
}

// batch gathers sentences to parse them on all cores, and answers them in order.
type batch struct {
	parseFlags
	model  *grammar.Model
	answer func(sentence, grammar.Result) error

	waiting []sentence
	words   int

	flat, split, unknownTags tally
}

// tally counts a trouble, and remembers its first line.
type tally struct{ count, firstLine int }

func (t *tally) add(happened bool, line int) {
	if !happened {
		return
	}
	if t.count == 0 {
		t.firstLine = line
	}
	t.count++
}

func (b *batch) add(ctx context.Context, s sentence) error {
	if b.Retag {
		s.Tags = nil
	}
	b.waiting = append(b.waiting, s)
	b.words += len(s.Tokens) + 1
	if b.words < batchWords {
		return nil
	}
	return b.flush(ctx)
}

// flush answers all that wait.
func (b *batch) flush(ctx context.Context) error {
	sentences := b.waiting
	b.waiting, b.words = nil, 0
	tagged := make([]corpus.Tagged, len(sentences))
	for i, s := range sentences {
		tagged[i] = s.Tagged
	}
	results, err := b.model.ParseAll(ctx, tagged, b.Threads)
	if err != nil {
		return err
	}
	for i, s := range sentences {
		b.flat.add(results[i].Flat, s.line)
		b.split.add(results[i].Split, s.line)
		b.unknownTags.add(results[i].UnknownTags > 0, s.line)
		if err := b.answer(s, results[i]); err != nil {
			return err
		}
	}
	return nil
}

// report says what made the trees of a file worse.
func (b *batch) report(c *console.Console, path string) {
	note := func(t tally, what string) {
		if t.count > 0 {
			text := fmt.Errorf("sentences %s: %s, the first at line %d", what, show.Count(t.count), t.firstLine)
			c.Note(console.InFile(path, text))
		}
	}
	note(b.unknownTags, "with a tag that training never saw")
	note(b.flat, "that have no parse, and got a flat tree")
	note(b.split, "that are too long, and were parsed in pieces")
}
