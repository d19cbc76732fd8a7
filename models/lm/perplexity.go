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
	// Respelt counts the lines in which [Model.Split] changed more than the spaces.
	Respelt int64 `json:"respelt_lines"`
}

// ErrQuestions is what [Model.Evaluate] returns for a file that [ReadQuestions] should read.
var ErrQuestions = errors.New("this is a question, not a sentence")

// Evaluate scores a text with a sentence a line, which may be gzipped. It skips blank lines. For a quantized model it
// also goes once through all the n-grams, and takes memory for each distinct context of the text.
func (m *Model) Evaluate(ctx context.Context, r io.Reader) (Perplexity, error) {
	if len(m.orders) == 0 {
		return Perplexity{}, modelfile.ErrZero
	}
	text, err := openText(ctx, r)
	if err != nil {
		return Perplexity{}, err
	}
	e := evaluation{model: m}
	if !m.dense {
		e.uses = map[State]int64{}
	}
	if _, err := eachLine(text, func(_ int, line string) error { return e.addLine(line) }); err != nil {
		return Perplexity{}, err
	}
	return e.finish(ctx)
}

type evaluation struct {
	Perplexity
	model        *Model
	unknownLog10 float64
	// uses counts the words that followed each state. It is nil for a dense model.
	uses map[State]int64
}

func (e *evaluation) addLine(line string) error {
	const linesOfTitle = 5
	if e.Sentences <= linesOfTitle && looksLikeQuestion(line) {
		return ErrQuestions
	}
	m := e.model
	words, fields := m.Split(line), m.Verbatim().Split(line)
	if !slices.Equal(words, fields) {
		e.Respelt++
	}
	if len(words) == 0 {
		return nil
	}
	e.Sentences++
	state := m.Start()
	for _, text := range words {
		state = e.addWord(state, m.inSentence(text))
	}
	e.addWord(state, m.end)
	return nil
}

func (e *evaluation) addWord(state State, word Word) State {
	log10, next := e.model.Score(state, word)
	e.Log10 += log10
	e.Tokens++
	if word == e.model.unknown {
		e.unknownLog10 += log10
		e.Unknown++
	}
	if e.uses != nil {
		e.uses[state]++
	}
	return next
}

func (e *evaluation) finish(ctx context.Context) (Perplexity, error) {
	p := e.Perplexity
	if p.Sentences == 0 {
		return Perplexity{}, errNoSentences
	}
	p.Perplexity = power10(-p.Log10 / float64(p.Tokens))
	p.WithoutUnknown = power10((e.unknownLog10 - p.Log10) / float64(p.Tokens-p.Unknown))
	if e.uses != nil {
		excess, err := e.model.sumLogTotals(ctx, e.uses)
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
