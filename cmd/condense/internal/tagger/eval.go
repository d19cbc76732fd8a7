package tagger

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"

	"github.com/condense-go/condense/cmd/condense/internal/console"
	"github.com/condense-go/condense/cmd/condense/internal/kind"
	"github.com/condense-go/condense/cmd/condense/internal/show"
	"github.com/condense-go/condense/models/corpus"
	"github.com/condense-go/condense/models/crf"
)

type evalFlags struct {
	columnFlags `group:"Taggers"`
}

// tagScores are shares from 0 to 1. Plain tags have no entity scores.
type tagScores struct {
	*entityScores
	Types     map[string]*entityScores `json:"types,omitempty"`
	Accuracy  float64                  `json:"accuracy"`
	Comp      float64                  `json:"comp"`
	Tokens    int                      `json:"tokens"`
	Sentences int                      `json:"sentences"`
}

type entityScores struct {
	F1        float64 `json:"f1"`
	Precision float64 `json:"precision"`
	Recall    float64 `json:"recall"`
	Gold      int     `json:"gold"`
	Found     int     `json:"found"`
	Correct   int     `json:"correct"`
}

func newEntityScores(c corpus.EntityCounts) *entityScores {
	return &entityScores{c.F1(), c.Precision(), c.Recall(), c.Gold, c.Found, c.Correct}
}

type evalReport struct {
	tagScores
	kind.Size
}

func (f *evalFlags) run(ctx context.Context, c *console.Console, job kind.Job) error {
	model, given, err := f.load(job)
	if err != nil {
		return err
	}
	sentences, err := readTagged(ctx, c, job.Input, func(shape corpus.Shape) corpus.Columns {
		return model.ColumnsFor(shape, given, true)
	})
	if err != nil {
		return err
	}
	scores, err := scoreTagger(ctx, c, model, sentences)
	if err != nil {
		return console.InFile(job.Input, err)
	}
	size := kind.SizeOf(job.Model.Info)
	if job.JSON {
		return c.PrintJSON(evalReport{*scores, size})
	}
	t := show.NewTable()
	scores.addRows(t, "")
	size.AddRows(t)
	c.PrintTable(t)
	if len(scores.Types) > 0 {
		t = show.NewTable("type", ">F1", ">precision", ">recall", ">gold", ">found")
		for _, name := range slices.Sorted(maps.Keys(scores.Types)) {
			s := scores.Types[name]
			t.Add(name, inPoints(s.F1), inPoints(s.Precision), inPoints(s.Recall),
				show.Count(s.Gold), show.Count(s.Found))
		}
		c.Printf("\n")
		c.PrintTable(t)
	}
	return nil
}

func scoreTagger(ctx context.Context, c *console.Console, model *crf.Model, sentences []corpus.Tagged) (
	*tagScores, error,
) {
	var score corpus.TagScore
	labels := model.Labels()
	var unknown oddTags
	for _, s := range sentences {
		tags, err := model.Tag(s.Tokens, s.Columns...)
		if err := cmp.Or(err, ctx.Err()); err != nil {
			return nil, err
		}
		score.Add(s.Tags, tags)
		for t, tag := range s.Tags {
			if tag != tags[t] && !slices.Contains(labels, tag) {
				unknown.add(tag, s.Lines[t])
			}
		}
	}
	if unknown.count > 0 {
		c.Notef("the model lacks some tags: %s", &unknown)
	}
	scores := &tagScores{
		Accuracy: float64(score.CorrectTokens) / float64(score.Tokens), Tokens: score.Tokens,
		Comp: float64(score.CorrectSentences) / float64(score.Sentences), Sentences: score.Sentences,
	}
	if model.FindsEntities() {
		scores.entityScores, scores.Types = newEntityScores(score.Entities), map[string]*entityScores{}
		spelling := show.JSONNames(slices.Collect(maps.Keys(score.Types)))
		for name, counts := range score.Types {
			scores.Types[spelling[name]] = newEntityScores(counts)
		}
	}
	return scores, nil
}

func inPoints(share float64) string { return fmt.Sprintf("%.2f", 100*share) }

func (s *tagScores) addRows(t *show.Table, prefix string) {
	if s.entityScores != nil {
		t.Add(prefix+"F1", fmt.Sprintf("%s (precision %s, recall %s)",
			inPoints(s.F1), inPoints(s.Precision), inPoints(s.Recall)))
	}
	t.Add(prefix+"accuracy", fmt.Sprintf("%s%% of %s tokens", inPoints(s.Accuracy), show.Count(s.Tokens)))
	t.Add(prefix+"COMP", fmt.Sprintf("%s%% of %s sentences", inPoints(s.Comp), show.Count(s.Sentences)))
}
