package grammar

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/condense-go/condense/internal/parallel"
	"github.com/condense-go/condense/models/corpus"
	"github.com/condense-go/condense/models/internal/modelfile"
	"github.com/condense-go/condense/models/internal/training"
)

// MaxWords is the longest sentence that is parsed whole, since time grows with the cube of its length. With a grammar
// of over a thousand symbols it is less, so that a chart takes at most 1 GiB.
const MaxWords = 450

const (
	maxChartFloats = 1 << 27
	// pieceWords is the length of the pieces of a longer one.
	pieceWords = 50
)

// Result is a parsed sentence.
type Result struct {
	// Tree is a [corpus.Top] over exactly the sentence's words and tags.
	Tree corpus.Phrase
	// Flat is set if the grammar has no tree for the tags, so that the words stand side by side.
	Flat bool
	// Split is set if the sentence was too long, and was parsed in pieces. Flat is then set if it holds of any.
	Split bool
	// UnknownTags counts the words whose tag training never saw. Each was parsed as if it could have any.
	UnknownTags int
}

// Parse returns the tree of a sentence. If that has no Tags, the model's tagger gives them.
func (m *Model) Parse(ctx context.Context, sentence corpus.Tagged) (Result, error) {
	tags, err := m.tagsOf(sentence)
	if err != nil {
		return Result{}, err
	}
	leaves := make([]corpus.Phrase, len(tags))
	for i, tag := range tags {
		leaves[i] = corpus.Phrase{Label: tag, Word: sentence.Tokens[i]}
	}
	result := Result{Tree: corpus.Phrase{Label: corpus.Top}, Split: len(leaves) > m.maxWords}
	size := m.maxWords
	if result.Split {
		size = min(size, pieceWords)
	}
	d := m.decoders.Get().(*decoder)
	defer m.decoders.Put(d)
	for piece := range slices.Chunk(leaves, size) {
		if err := d.parse(ctx, piece, &result); err != nil {
			return Result{}, err
		}
	}
	return result, nil
}

// ParseAll parses sentences on so many threads, or on all for 0. The results do not depend on that.
func (m *Model) ParseAll(ctx context.Context, sentences []corpus.Tagged, threads int) ([]Result, error) {
	if threads < 0 {
		return nil, errors.New("the threads cannot be negative")
	}
	// The longest go first, so that no thread is left with one at the end.
	order := make([]int, len(sentences))
	for i := range order {
		order[i] = i
	}
	slices.SortStableFunc(order, func(i, j int) int { return len(sentences[j].Tokens) - len(sentences[i].Tokens) })
	results := make([]Result, len(sentences))
	err := parallel.For(ctx, training.Threads(threads), len(sentences), func(_, turn int) (err error) {
		i := order[turn]
		results[i], err = m.Parse(ctx, sentences[i])
		if err != nil && ctx.Err() == nil {
			return fmt.Errorf("sentence %d: %w", i+1, err)
		}
		return err
	})
	if err != nil {
		return nil, err
	}
	return results, nil
}

func (m *Model) tagsOf(sentence corpus.Tagged) ([]string, error) {
	words, tags := sentence.Tokens, sentence.Tags
	switch {
	case m.isZero():
		return nil, modelfile.ErrZero
	case slices.Contains(words, "") || slices.Contains(tags, ""):
		return nil, errors.New("a word or tag is empty")
	case len(tags) == len(words):
		return tags, nil
	case len(tags) > 0:
		return nil, fmt.Errorf("there are %d tags for %d words", len(tags), len(words))
	case m.tagger == nil:
		return nil, ErrNoTagger
	}
	asInText := make([]string, len(words))
	for i, word := range words {
		asInText[i] = plain(word)
	}
	return m.tagger.Tag(asInText)
}

func newDecoder(x *index, threshold float64) *decoder {
	d := new(decoder)
	d.index = x
	d.threshold = threshold
	return d
}

// parse adds the phrases of some words to a result.
func (d *decoder) parse(ctx context.Context, leaves []corpus.Phrase, result *Result) error {
	result.UnknownTags += d.read(leaves)
	for _, pass := range []func(context.Context) error{d.fill, d.prune, d.refine} {
		if err := pass(ctx); err != nil {
			return err
		}
	}
	if len(d.roots) == 0 {
		result.Flat = true
		result.Tree.Children = append(result.Tree.Children, wrap(leaves, d.commonestRoot())...)
	} else {
		result.Tree.Children = append(result.Tree.Children, d.decode(leaves)...)
	}
	return nil
}

// commonestRoot returns the label, if any, at the top of the symbol that most trees have there.
func (g *grammar) commonestRoot() []string {
	var best int32
	for a, s := range g.symbols {
		if s.root.weight > g.symbols[best].root.weight {
			best = int32(a)
		}
	}
	labels := g.phrases(best)
	return labels[:min(len(labels), 1)]
}
