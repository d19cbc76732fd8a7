package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"reflect"
	"strings"

	"github.com/condense-go/condense/models/corpus"
	"github.com/condense-go/condense/models/crf"
)

type taggerPredictFlags struct {
	Text bool `help:"Read a raw sentence a line, and split it into tokens."`
	columnFlags
}

// taggedSentence is a line of JSON. Offsets count the bytes of Text.
type taggedSentence struct {
	Line     int        `json:"line"`
	Text     string     `json:"text"`
	Tokens   []crf.Span `json:"tokens"`
	Entities []crf.Span `json:"entities"`
}

func (cmd *predictCommand) runTagger(ctx context.Context, c *console, file *modelFile) error {
	model, err := crf.Load(file.data)
	if err != nil {
		return inFile(file.path, err)
	}
	given, err := cmd.columns()
	if err != nil {
		return err
	}
	trained, _ := model.Columns()
	switch {
	case cmd.Text && !reflect.ValueOf(given).IsZero():
		return usageError{errors.New("--text has no columns to choose from")}
	case cmd.Text && len(trained.Features) > 0:
		return usageError{errors.New("the model needs feature columns, which --text lacks")}
	}
	return c.readAnswering(ctx, cmd.File, func(input *answering) error {
		if cmd.Text {
			return cmd.tagText(c, model, input)
		}
		return cmd.tagColumns(c, model, input, given)
	})
}

// answerUpToRows answers what stands before the first sentence of a file, and returns its shape.
func (cmd *predictCommand) answerUpToRows(c *console, reader *corpus.ColumnReader) (corpus.Shape, error) {
	for {
		shape, err := reader.Shape()
		if err != nil || shape.Width > 0 {
			return shape, err
		}
		s, err := reader.Read()
		if err != nil {
			return shape, err
		}
		if !cmd.JSON {
			c.printf("%s", s.AppendLines(nil, nil, 0))
		}
	}
}

func (cmd *predictCommand) tagColumns(c *console, model *crf.Model, r io.Reader, given corpus.Columns) error {
	reader := corpus.NewColumnReader(r)
	reader.Eager = true
	shape, err := cmd.answerUpToRows(c, reader)
	if err == io.EOF {
		return nil
	}
	if err != nil {
		return withTextHint(err)
	}
	reader.Columns = columnsFor(model, shape, given, false)
	spelling := jsonNames(model.Labels())
	replaced := 0
	if _, conllu := model.Columns(); conllu && shape.CoNLLU {
		replaced = shape.Defaults(reader.Columns).Tag
	}
	var out []byte
	for {
		s, err := reader.Read()
		if err == io.EOF {
			return nil
		}
		if err != nil {
			return withTextHint(err)
		}
		tags, err := model.Tag(s.Tokens, s.Columns...)
		switch {
		case err != nil:
		case !cmd.JSON:
			for t, tag := range tags {
				tags[t] = plainLabel(tag)
			}
			out = s.AppendLines(out[:0], tags, replaced)
			_, err = c.stdout.Write(out)
		case len(tags) > 0:
			err = joinTokens(s, tags, model.FindsEntities()).printJSON(c, spelling)
		}
		if err != nil {
			return err
		}
	}
}

func withTextHint(err error) error {
	if fault, ok := errors.AsType[*corpus.LineError](err); ok && fault.Line <= 3 {
		return fmt.Errorf("%w\nIf each line is a raw sentence, give --text", err)
	}
	return err
}

// joinTokens makes a text of tokens, with one space between them.
func joinTokens(s corpus.Tagged, tags []string, withEntities bool) taggedSentence {
	joined := taggedSentence{Line: s.Lines[0], Text: strings.Join(s.Tokens, " ")}
	at := 0
	for t, token := range s.Tokens {
		joined.Tokens = append(joined.Tokens, crf.Span{Text: token, Tag: tags[t], Start: at, End: at + len(token)})
		at += len(token) + 1
	}
	if withEntities {
		for _, e := range corpus.Entities(tags) {
			start, end := joined.Tokens[e.Start].Start, joined.Tokens[e.End-1].End
			joined.Entities = append(joined.Entities, crf.Span{Text: joined.Text[start:end], Tag: e.Type, Start: start, End: end})
		}
	}
	return joined
}

func (cmd *predictCommand) tagText(c *console, model *crf.Model, input *answering) error {
	trained, conllu := model.Columns()
	spelling := jsonNames(model.Labels())
	return corpus.EachLine(input, func(number int, text string) (err error) {
		s := taggedSentence{Line: number, Text: text}
		s.Tokens, s.Entities, err = model.TagText(text)
		switch {
		case err != nil:
			return err
		case len(s.Tokens) == 0 && (cmd.JSON || conllu):
			input.answerBlank()
			return nil
		case cmd.JSON:
			return s.printJSON(c, spelling)
		case conllu:
			s.printCoNLLU(c, corpus.Shape{CoNLLU: true}.Defaults(trained).Tag)
		default:
			for _, token := range s.Tokens {
				c.printf("%s\t%s\n", token.Text, plainLabel(token.Tag))
			}
		}
		c.printf("\n")
		return nil
	})
}

// printJSON takes the spelling of each tag.
func (s taggedSentence) printJSON(c *console, spelling map[string]string) error {
	if s.Entities == nil {
		s.Entities = []crf.Span{}
	}
	for i, token := range s.Tokens {
		s.Tokens[i].Tag = spelling[token.Tag]
	}
	for i, entity := range s.Entities {
		s.Entities[i].Tag = jsonText(entity.Tag)
	}
	return c.jsonLines().Encode(s)
}

// printCoNLLU prints the sentence as a parser reads it.
func (s taggedSentence) printCoNLLU(c *console, tagColumn int) {
	c.printf("# text = %s\n", strings.Join(strings.Fields(s.Text), " "))
	for t, token := range s.Tokens {
		fields := []string{fmt.Sprint(t + 1), token.Text, "_", "_", "_", "_", "_", "_", "_", "_"}
		if t+1 < len(s.Tokens) && s.Tokens[t+1].Start == token.End {
			fields[9] = "SpaceAfter=No"
		}
		fields[min(tagColumn, len(fields))-1] = plainLabel(token.Tag)
		c.printf("%s\n", strings.Join(fields, "\t"))
	}
}
