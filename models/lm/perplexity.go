package lm

import (
	"context"
	"errors"
	"io"
	"math"
	"slices"

	"github.com/condense-go/condense/models/internal/modelfile"
)

// Perplexity is how well a model predicts a text.
type Perplexity struct {
	// Perplexity counts every word and each sentence's end, as KenLM does.
	Perplexity float64 `json:"perplexity"`
	// WithoutUnknown leaves out the unknown words.
	WithoutUnknown float64 `json:"perplexity_without_unknown"`
	// Renormalized divides each probability by its context's total over the vocabulary. Quantized probabilities do
	// not sum to one, so only this figure is fair to compare. It is 0 for a dense model.
	Renormalized float64 `json:"renormalized_perplexity,omitempty"`

	Log10     float64 `json:"log10_probability"`
	Sentences int64   `json:"sentences"`
	// Tokens counts words and sentence ends.
	Tokens  int64 `json:"tokens"`
	Unknown int64 `json:"unknown"`
	// Respelt counts the lines that were scored as [Model.Split] changed them.
	Respelt int64 `json:"respelt_lines"`
}

// ErrQuestions is what [Model.Evaluate] returns for a file that [ReadQuestions] should read.
var ErrQuestions = errors.New("this is a question, not a sentence")

// Evaluate scores a text with a sentence a line, which may be gzipped. It skips blank lines.
//
// The lines go through [Model.Split], unless that changes under 1% of them. The text is then prepared as the training
// text was, and is scored as it stands, so that the figure compares with those of other tools.
//
// For a quantized model it also goes once through all the n-grams, and takes memory for each distinct context of
// the text.
func (m *Model) Evaluate(ctx context.Context, r io.Reader) (Perplexity, error) {
	if m.Order() == 0 {
		return Perplexity{}, modelfile.ErrZero
	}
	text, err := openText(ctx, r)
	if err != nil {
		return Perplexity{}, err
	}
	e := evaluation{model: m, unchanged: newTally(m), verbatim: newTally(m), respelt: newTally(m)}
	if _, err := eachLine(text, func(_ int, line string) error { return e.addLine(line) }); err != nil {
		return Perplexity{}, err
	}
	return e.chosen().perplexity(ctx)
}

type evaluation struct {
	model *Model
	// A line that Split changes is in both verbatim and respelt, and any other in unchanged.
	unchanged, verbatim, respelt *tally
}

func (e *evaluation) addLine(line string) error {
	const linesOfTitle = 5
	if e.unchanged.Sentences+e.verbatim.Sentences <= linesOfTitle && looksLikeQuestion(line) {
		return ErrQuestions
	}
	words, fields := e.model.Split(line), e.model.Verbatim().Split(line)
	if slices.Equal(words, fields) {
		e.unchanged.addSentence(words)
		return nil
	}
	e.verbatim.addSentence(fields)
	e.respelt.addSentence(words)
	return nil
}

func (e *evaluation) chosen() *tally {
	const linesForOneChanged = 100
	whole, changed := e.unchanged, e.verbatim.Sentences
	if changed*linesForOneChanged < whole.Sentences+changed {
		whole.add(e.verbatim)
		return whole
	}
	whole.add(e.respelt)
	whole.Respelt = changed
	return whole
}

// tally adds up the scores of some sentences.
type tally struct {
	Perplexity
	model        *Model
	unknownLog10 float64
	// uses counts the words that followed each state. It stays empty for a dense model.
	uses map[State]int64
}

func newTally(m *Model) *tally { return &tally{model: m, uses: map[State]int64{}} }

func (t *tally) addSentence(words []string) {
	if len(words) == 0 {
		return
	}
	t.Sentences++
	state := t.model.Start()
	for _, text := range words {
		state = t.addWord(state, t.model.inSentence(text))
	}
	t.addWord(state, t.model.end)
}

func (t *tally) addWord(state State, word Word) State {
	log10, next := t.model.Score(state, word)
	t.Log10 += log10
	t.Tokens++
	if word == t.model.unknown {
		t.unknownLog10 += log10
		t.Unknown++
	}
	if !t.model.dense {
		t.uses[state]++
	}
	return next
}

func (t *tally) add(other *tally) {
	t.Log10 += other.Log10
	t.Sentences += other.Sentences
	t.Tokens += other.Tokens
	t.Unknown += other.Unknown
	t.unknownLog10 += other.unknownLog10
	for state, count := range other.uses {
		t.uses[state] += count
	}
}

func (t *tally) perplexity(ctx context.Context) (Perplexity, error) {
	p := t.Perplexity
	if p.Sentences == 0 {
		return Perplexity{}, errNoSentences
	}
	p.Perplexity = power10(-p.Log10 / float64(p.Tokens))
	p.WithoutUnknown = power10((t.unknownLog10 - p.Log10) / float64(p.Tokens-p.Unknown))
	if !t.model.dense {
		excess, err := t.model.sumLogTotals(ctx, t.uses)
		if err != nil {
			return Perplexity{}, err
		}
		p.Renormalized = power10((excess - p.Log10) / float64(p.Tokens))
	}
	if sum := p.Perplexity + p.WithoutUnknown + p.Renormalized + p.Log10; math.IsNaN(sum - sum) {
		return Perplexity{}, errors.New("the perplexity is not finite: the model gives this text no probability")
	}
	return p, nil
}
