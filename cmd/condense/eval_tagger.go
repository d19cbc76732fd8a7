package main

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"maps"
	"slices"

	"github.com/condense-go/condense/models/corpus"
	"github.com/condense-go/condense/models/crf"
)

type taggerEvalFlags struct{ columnFlags }

// tagScores are shares from 0 to 1. Plain tags have no entity scores.
type tagScores struct {
	*EntityScores
	Types     map[string]*EntityScores `json:"types,omitempty"`
	Accuracy  float64                  `json:"accuracy"`
	Comp      float64                  `json:"comp"`
	Tokens    int                      `json:"tokens"`
	Sentences int                      `json:"sentences"`
}

// EntityScores is exported only so that encoding/json can fill a pointer to it.
type EntityScores struct {
	F1        float64 `json:"f1"`
	Precision float64 `json:"precision"`
	Recall    float64 `json:"recall"`
	Gold      int     `json:"gold"`
	Found     int     `json:"found"`
	Correct   int     `json:"correct"`
}

func newEntityScores(c corpus.EntityCounts) *EntityScores {
	return &EntityScores{c.F1(), c.Precision(), c.Recall(), c.Gold, c.Found, c.Correct}
}

type taggerEvalReport struct {
	tagScores
	modelSize
}

func (cmd *evalCommand) runTagger(ctx context.Context, c *console, file *modelFile) error {
	model, err := crf.Load(file.data)
	if err != nil {
		return inFile(file.path, err)
	}
	given, err := cmd.columns()
	if err != nil {
		return err
	}
	var scores *tagScores
	err = c.readStream(ctx, cmd.File, func(r io.Reader) error {
		reader := corpus.NewColumnReader(r)
		shape, err := reader.Shape()
		if err != nil {
			return err
		}
		reader.Columns = columnsFor(model, shape, given, true)
		sentences, err := readWithTags(reader)
		if err == nil {
			scores, err = scoreTagger(ctx, c, model, sentences)
		}
		return err
	})
	if err != nil {
		return err
	}
	if cmd.JSON {
		return c.printJSON(taggerEvalReport{*scores, sizeOf(file.Info)})
	}
	t := newTable()
	scores.addRows(t, "")
	addSizeRows(t, file.Info)
	c.printTable(t)
	if len(scores.Types) > 0 {
		t = newTable("type", ">F1", ">precision", ">recall", ">gold", ">found")
		for _, name := range slices.Sorted(maps.Keys(scores.Types)) {
			s := scores.Types[name]
			t.add(name, inPoints(s.F1), inPoints(s.Precision), inPoints(s.Recall), formatCount(s.Gold), formatCount(s.Found))
		}
		c.printf("\n")
		c.printTable(t)
	}
	return nil
}

// columnsFor returns the columns to read from a file. Those not given are the
// model's, if the file is of the kind that trained it and is wide enough.
func columnsFor(model *crf.Model, shape corpus.Shape, given corpus.Columns, withTags bool) corpus.Columns {
	trained, conllu := model.Columns()
	if shape.CoNLLU == conllu && shape.Width >= trained.Token && (!withTags || shape.Width >= trained.Tag) {
		given.Token, given.Tag = cmp.Or(given.Token, trained.Token), cmp.Or(given.Tag, trained.Tag)
	}
	if given.Features == nil {
		given.Features = trained.Features
	}
	return given
}

func scoreTagger(ctx context.Context, c *console, model *crf.Model, sentences []corpus.Tagged) (*tagScores, error) {
	var score corpus.TagScore
	labels := model.Labels()
	var strangers, line int
	var first string
	for _, s := range sentences {
		tags, err := model.Tag(s.Tokens, s.Columns...)
		if err = cmp.Or(err, ctx.Err()); err != nil {
			return nil, err
		}
		score.Add(s.Tags, tags)
		for t, tag := range s.Tags {
			if tag != tags[t] && !slices.Contains(labels, tag) {
				if strangers++; strangers == 1 {
					first, line = tag, s.Lines[t]
				}
			}
		}
	}
	if strangers > 0 {
		c.notef("the model lacks some tags: %s of them, the first %q on line %d", formatCount(strangers), first, line)
	}
	scores := &tagScores{
		Accuracy: float64(score.CorrectTokens) / float64(score.Tokens), Tokens: score.Tokens,
		Comp: float64(score.CorrectSentences) / float64(score.Sentences), Sentences: score.Sentences,
	}
	if model.FindsEntities() {
		scores.EntityScores, scores.Types = newEntityScores(score.Entities), map[string]*EntityScores{}
		spelling := jsonNames(slices.Collect(maps.Keys(score.Types)))
		for name, counts := range score.Types {
			scores.Types[spelling[name]] = newEntityScores(counts)
		}
	}
	return scores, nil
}

func inPoints(share float64) string { return fmt.Sprintf("%.2f", 100*share) }

func (s *tagScores) addRows(t *table, prefix string) {
	if s.EntityScores != nil {
		t.add(prefix+"F1", fmt.Sprintf("%s (precision %s, recall %s)", inPoints(s.F1), inPoints(s.Precision), inPoints(s.Recall)))
	}
	t.add(prefix+"accuracy", fmt.Sprintf("%s%% of %s tokens", inPoints(s.Accuracy), formatCount(s.Tokens)))
	t.add(prefix+"COMP", fmt.Sprintf("%s%% of %s sentences", inPoints(s.Comp), formatCount(s.Sentences)))
}
