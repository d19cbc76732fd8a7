package lm

import (
	"cmp"
	"context"
	"errors"

	"github.com/condense-go/condense/cmd/condense/internal/kind"
	"github.com/condense-go/condense/models/lm"
)

// serve answers as predict --json does. A blank text is a sentence without words.
func serve(file *kind.File) (kind.Predictor, error) {
	splitting, err := lm.Load(file.Data)
	if err != nil {
		return nil, err
	}
	verbatim := splitting.Verbatim()
	return func(ctx context.Context, q *kind.Query) (any, error) {
		options := predictFlags{}
		if err := q.ReadOptions(&options); err != nil {
			return nil, err
		}
		top := *cmp.Or(options.Top, new(defaultTop))
		if top < 1 {
			return nil, errors.New("top must be at least 1")
		}
		model := splitting
		if options.Verbatim {
			model = verbatim
		}
		return kind.Each(ctx, q, "a string", func(text string) (*prediction, error) {
			p, err := predict(model, text, top)
			if p == nil {
				p = scoreSentence(model, "")
			}
			return p.forJSON(0), err
		})
	}, nil
}
