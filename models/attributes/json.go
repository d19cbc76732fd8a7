package attributes

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
)

// parseListing reads a line of JSON. Fields that it does not know are ignored.
func parseListing(line string) (Listing, error) {
	if !strings.HasPrefix(line, "{") {
		return Listing{}, fmt.Errorf("%.40q is not a JSON object: each listing is one, on a line of its own", line)
	}
	var fields struct{ ID, Category, Seller, Title, Description, Text, Specs any }
	decoder := json.NewDecoder(strings.NewReader(line))
	decoder.UseNumber()
	if err := decoder.Decode(&fields); err != nil {
		return Listing{}, fmt.Errorf("the JSON is broken, or runs over several lines: %w", err)
	}
	if rest := line[decoder.InputOffset():]; rest != "" {
		return Listing{}, fmt.Errorf("%.40q follows the JSON object", rest)
	}
	var r fieldReader
	l := Listing{
		ID: r.text("id", fields.ID), Category: r.text("category", fields.Category),
		Seller: r.text("seller", fields.Seller), Title: r.text("title", fields.Title),
		Description: cmp.Or(r.text("description", fields.Description), r.text("text", fields.Text)),
		Specs:       r.specs(fields.Specs),
	}
	return l, r.err
}

// fieldReader turns decoded JSON into text, and keeps the first error.
type fieldReader struct{ err error }

// text takes a string, number, truth value, null, or list of those.
func (r *fieldReader) text(field string, value any) string {
	switch value := value.(type) {
	case nil:
		return ""
	case string:
		return value
	case json.Number, bool:
		return fmt.Sprint(value)
	case []any:
		var joined bytes.Buffer
		for i, item := range value {
			if i > 0 {
				joined.WriteString("; ")
			}
			joined.WriteString(r.text(field, item))
		}
		return joined.String()
	}
	r.err = cmp.Or(r.err, fmt.Errorf("%.40q is an object, and not text", field))
	return ""
}

var errSpecs = errors.New(`"specs" must be a list of [name, value], or an object`)

func (r *fieldReader) specs(value any) (pairs [][2]string) {
	add := func(name string, value any) { pairs = append(pairs, [2]string{name, r.text(name, value)}) }
	switch value := value.(type) {
	case nil:
	case map[string]any:
		for _, name := range slices.Sorted(maps.Keys(value)) {
			add(name, value[name])
		}
	case []any:
		for _, item := range value {
			pair, _ := item.([]any)
			if len(pair) != 2 {
				r.err = cmp.Or(r.err, errSpecs)
				return nil
			}
			add(r.text("specs", pair[0]), pair[1])
		}
	default:
		r.err = cmp.Or(r.err, errSpecs)
	}
	return pairs
}
