package attributes

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"

	"github.com/condense-go/condense/cmd/condense/internal/kind"
	"github.com/condense-go/condense/models/attributes"
	"github.com/condense-go/condense/models/corpus"
)

// serve answers a whole batch of listings with their one catalog, as "condense attributes --json" does.
func serve(file *kind.File) (kind.Predictor, error) {
	model, err := attributes.Load(file.Data)
	if err != nil {
		return nil, err
	}
	return func(ctx context.Context, q *kind.Query) (any, error) {
		var options struct {
			MinSellers              int `json:"min_sellers"`
			Values, Ranges, Threads int
		}
		if err := q.ReadOptions(&options); err != nil {
			return nil, err
		}
		lines, err := kind.Each(ctx, q, "a listing's fields by name", asLine)
		if err != nil {
			return nil, err
		}
		text := bytes.Join(lines, []byte("\n"))
		listings := &attributes.File{Open: func() io.Reader { return bytes.NewReader(text) }, Threads: options.Threads}
		catalog, err := attributes.Find(ctx, listings.Each, attributes.Settings{
			Model: model, MinSellers: options.MinSellers, Values: options.Values, Ranges: options.Ranges,
			Threads: options.Threads,
		})
		if fault, ok := errors.AsType[*corpus.LineError](err); ok {
			return nil, fmt.Errorf("example %d: %w", fault.Line-1, fault.Err)
		}
		return catalog, err
	}, nil
}

func asLine(listing map[string]json.RawMessage) ([]byte, error) { return json.Marshal(listing) }
