package grammar

import (
	"context"
	"errors"
	"fmt"

	"github.com/condense-go/condense/cmd/condense/internal/console"
	"github.com/condense-go/condense/cmd/condense/internal/show"
	"github.com/condense-go/condense/models/corpus"
	"github.com/condense-go/condense/models/grammar"
)

// shortWords is COLLINS.prm's CUTOFF_LEN. Punctuation counts.
const shortWords = 40

// scorer compares trees with the right ones.
type scorer struct {
	all, short       corpus.BracketScore
	words, rightTags int
}

func (s *scorer) add(right, predicted corpus.Phrase) error {
	if err := s.all.Add(right, predicted); err != nil {
		return err
	}
	tags := right.Tagged().Tags
	for i, tag := range predicted.Tagged().Tags {
		if corpus.Bracketed(tag) == corpus.Bracketed(tags[i]) {
			s.rightTags++
		}
	}
	s.words += len(tags)
	if len(tags) > shortWords {
		return nil
	}
	return s.short.Add(right, predicted)
}

// scores is a report. Its shares are from 0 to 1.
type scores struct {
	All   bracketScores `json:"all"`
	Short bracketScores `json:"up_to_40_words"`
	Tags  float64       `json:"tag_accuracy"`
}

type bracketScores struct {
	Sentences int     `json:"sentences"`
	Precision float64 `json:"precision"`
	Recall    float64 `json:"recall"`
	F1        float64 `json:"f1"`
	Exact     float64 `json:"exact"`
}

func newBracketScores(s corpus.BracketScore) bracketScores {
	exact := float64(s.Exact) / float64(max(s.Sentences, 1))
	return bracketScores{s.Sentences, s.Precision(), s.Recall(), s.F1(), exact}
}

func (s *scorer) scores() (*scores, error) {
	if s.all.Sentences == 0 {
		return nil, errors.New("no tree has words to score")
	}
	return &scores{newBracketScores(s.all), newBracketScores(s.short), float64(s.rightTags) / float64(s.words)}, nil
}

func percent(share float64) string { return fmt.Sprintf("%.2f%%", 100*share) }

// table has a heading over the names of its rows.
func (s *scores) table(heading string) *show.Table {
	t := show.NewTable(heading, ">sentences", ">precision", ">recall", ">F1", ">exact")
	add := func(name string, b bracketScores) {
		t.Add(name, show.Count(b.Sentences), percent(b.Precision), percent(b.Recall), percent(b.F1), percent(b.Exact))
	}
	add("all", s.All)
	add(fmt.Sprintf("up to %d words", shortWords), s.Short)
	return t
}

// score parses the words of the trees that each visits, which come from path. An error does not name that.
func (f parseFlags) score(ctx context.Context, c *console.Console, model *grammar.Model, path string,
	each func(visit func(sentence) error) error,
) (*scores, error) {
	var s scorer
	b := &batch{parseFlags: f, model: model}
	b.answer = func(in sentence, r grammar.Result) error { return s.add(in.right, r.Tree) }
	if err := each(func(in sentence) error { return b.add(ctx, in) }); err != nil {
		return nil, err
	}
	if err := b.flush(ctx); err != nil {
		return nil, err
	}
	b.report(c, path)
	return s.scores()
}
