package kind

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"

	"github.com/condense-go/condense/models/corpus"
)

// Predictor is a loaded model that answers the Python package. Its result becomes JSON, or an array
// if it is a []float64.
type Predictor func(ctx context.Context, q *Query) (any, error)

// Query is a batch of examples, which are values and not lines: no character in them is special.
type Query struct {
	Examples []json.RawMessage `json:"examples"`
	Options  json.RawMessage   `json:"options"`
	// Rows are those of a matrix, in place of Examples.
	Rows [][]corpus.Feature `json:"-"`
	// Warnings collects what made the answers worse.
	Warnings []string `json:"-"`
}

// Warnf adds a warning.
func (q *Query) Warnf(format string, args ...any) {
	q.Warnings = append(q.Warnings, fmt.Sprintf(format, args...))
}

// ReadOptions fills a struct, and refuses an option that it lacks.
func (q *Query) ReadOptions(options any) error {
	decoder := json.NewDecoder(bytes.NewReader(q.Options))
	decoder.DisallowUnknownFields()
	if err := decoder.Decode(options); err != nil {
		return fmt.Errorf("the options do not suit this kind of model: %w", err)
	}
	return nil
}

// Each converts every example, and names the first that fails. The shape says what JSON an E is.
func Each[E, A any](ctx context.Context, q *Query, shape string, convert func(E) (A, error)) ([]A, error) {
	converted := make([]A, len(q.Examples))
	for i, text := range q.Examples {
		if err := ctx.Err(); err != nil {
			return nil, err
		}
		var example E
		if string(text) == "null" || json.Unmarshal(text, &example) != nil {
			return nil, fmt.Errorf("example %d: must be %s", i, shape)
		}
		var err error
		converted[i], err = convert(example)
		if err != nil {
			return nil, fmt.Errorf("example %d: %w", i, err)
		}
	}
	return converted, nil
}

// Either is a string, or else a T.
type Either[T any] struct {
	IsText bool
	Text   string
	Other  T
}

// UnmarshalJSON reads whichever it is.
func (e *Either[T]) UnmarshalJSON(data []byte) error {
	e.IsText = data[0] == '"'
	if e.IsText {
		return json.Unmarshal(data, &e.Text)
	}
	return json.Unmarshal(data, &e.Other)
}

// Sentence is raw text or tokens. A token is a string, or a row that starts with one.
type Sentence = Either[[]Either[[]string]]

// Transpose returns the tokens, and each further column of their rows.
func Transpose(rows []Either[[]string]) (tokens []string, columns [][]string, err error) {
	for i, given := range rows {
		row := given.Other
		if given.IsText {
			row = []string{given.Text}
		}
		if len(row) == 0 || row[0] == "" {
			return nil, nil, fmt.Errorf("token %d is empty", i)
		}
		if i == 0 {
			columns = make([][]string, len(row)-1)
		}
		if len(row) != 1+len(columns) {
			return nil, nil, errors.New("its tokens have different numbers of columns")
		}
		tokens = append(tokens, row[0])
		for j, cell := range row[1:] {
			columns[j] = append(columns[j], cell)
		}
	}
	return tokens, columns, nil
}
