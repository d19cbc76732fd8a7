package parser

import (
	"context"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/condense-go/condense/cmd/condense/internal/console"
	"github.com/condense-go/condense/cmd/condense/internal/kind"
	"github.com/condense-go/condense/cmd/condense/internal/show"
	"github.com/condense-go/condense/models/corpus"
	"github.com/condense-go/condense/models/parser"
)

type parsedSentence struct {
	Line  int          `json:"line,omitempty"`
	Words []parsedWord `json:"words"`
}

type parsedWord struct {
	ID     int    `json:"id"`
	Form   string `json:"form"`
	Head   int    `json:"head"`
	Deprel string `json:"deprel"`
}

func forJSON(words []corpus.Word, spelling map[string]string) parsedSentence {
	answer := parsedSentence{Words: make([]parsedWord, len(words))}
	for i, w := range words {
		answer.Words[i] = parsedWord{i + 1, w.Form, w.Head, spelling[w.Deprel]}
	}
	return answer
}

func predict(ctx context.Context, c *console.Console, job kind.Job) error {
	model, err := parser.Load(job.Model.Data)
	if err != nil {
		return job.Model.Wrap(err)
	}
	run, encoder := newParserRun(c, model, job.Input), c.JSONLines()
	spelling := show.JSONNames(model.Labels())
	return job.Answer(ctx, c, func(input *kind.Questions) error {
		reader := corpus.NewTreeReader(input)
		reader.Eager = true
		return run.eachTree(ctx, reader, func(t *corpus.Tree) error {
			t.Words = run.parse(t.Words)
			if !job.JSON {
				for i := range t.Words {
					t.Words[i].Deprel = show.PlainLabel(t.Words[i].Deprel)
				}
				_, err := t.WriteTo(c.Stdout)
				return err
			}
			if len(t.Words) == 0 {
				return nil
			}
			answer := forJSON(t.Words, spelling)
			answer.Line = t.Words[0].Line
			return encoder.Encode(answer)
		})
	})
}

// parserRun parses the sentences of one file, and says what makes the result worse.
type parserRun struct {
	c     *console.Console
	model *parser.Model
	path  string
	// unseen lists the model's columns in which no word has had a value.
	unseen []string
	words  int
}

func newParserRun(c *console.Console, model *parser.Model, path string) *parserRun {
	return &parserRun{c: c, model: model, path: path, unseen: model.Columns()}
}

var errLongSentence = fmt.Errorf("a sentence of over %d words is parsed in pieces", parser.MaxWords)

func (p *parserRun) parse(words []corpus.Word) []corpus.Word {
	if len(words) > parser.MaxWords {
		p.c.Note(console.InFile(p.path, fmt.Errorf("line %d: %w", words[0].Line, errLongSentence)))
	}
	return p.parseQuietly(words)
}

func (p *parserRun) parseQuietly(words []corpus.Word) []corpus.Word {
	p.words += len(words)
	for i := 0; i < len(words) && len(p.unseen) > 0; i++ {
		w := words[i]
		values := map[string]string{
			"form": w.Form, "lemma": w.Lemma, "upos": w.UPOS, "xpos": w.XPOS, "feats": w.Feats,
		}
		p.unseen = slices.DeleteFunc(p.unseen, func(name string) bool { return values[name] != "" })
	}
	return p.model.Parse(words)
}

// missing names the model's columns that the input has lacked, if any.
func (p *parserRun) missing() error {
	if p.words == 0 || len(p.unseen) == 0 {
		return nil
	}
	return fmt.Errorf("no word has a value for %s, which the parser relies on", strings.Join(p.unseen, " or "))
}

func (p *parserRun) finish() {
	if note := p.missing(); note != nil {
		p.c.Notef("%v\ntrain it with --feature-columns naming only the columns that you have",
			console.InFile(p.path, note))
	}
}

func (p *parserRun) eachTree(ctx context.Context, reader *corpus.TreeReader, f func(*corpus.Tree) error) error {
	for ctx.Err() == nil {
		t, err := reader.Read()
		if err == io.EOF {
			p.finish()
			return nil
		}
		if err == nil {
			err = f(t)
		}
		if err != nil {
			return err
		}
	}
	return ctx.Err()
}
