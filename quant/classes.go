package quant

import (
	"encoding/json"
	"fmt"
	"maps"
	"math"
	"slices"
)

// Classes is a saved codebook, whole: all that "condense fit --json" prints.
//
// A table's codebook has breaks, which are rounder than its thresholds. The two agree on the
// fitted values, but not on every later one. A [Codebook] ignores the breaks; Classes goes by
// them, as "condense fit --codebook" does.
type Classes struct {
	Codebook Codebook
	// Breaks[i] is the greatest value in class i+1 or below. Without breaks, the thresholds serve.
	Breaks []float64
	// Column and WeightsColumn name the table's columns that were fitted, if any.
	Column, WeightsColumn string

	// others holds the keys that have no field, to be written back.
	others map[string]json.RawMessage
}

// classesJSON has the keys of [Classes] that are not its codebook's.
type classesJSON struct {
	Column        string    `json:"column,omitempty"`
	WeightsColumn string    `json:"weights_column,omitempty"`
	Breaks        []float64 `json:"breaks,omitzero"`
}

// Class returns the class of v, counted from 1 as in a table's class column. A value on a
// break is in the class below. NaN is in none, and gets 0.
func (c *Classes) Class(v float64) int {
	if c == nil || math.IsNaN(v) {
		return 0
	}
	code, _ := slices.BinarySearch(c.cuts(), v)
	return code + 1
}

// Classing returns the codebook with the breaks as its thresholds, for [Encode], [Describe]
// and [Explained]. A value's code under it is its class less 1. It shares the slices of c.
func (c *Classes) Classing() *Codebook {
	if c == nil {
		return nil
	}
	book := c.Codebook
	book.Thresholds = c.cuts()
	return &book
}

func (c *Classes) cuts() []float64 {
	if c.Breaks != nil {
		return c.Breaks
	}
	return c.Codebook.Thresholds
}

// MarshalJSON writes the codebook's object with the other fields, and with any other keys
// that UnmarshalJSON read.
func (c Classes) MarshalJSON() ([]byte, error) {
	keys := maps.Clone(c.others)
	for _, part := range []any{c.Codebook, classesJSON{c.Column, c.WeightsColumn, c.Breaks}} {
		text, err := json.Marshal(part)
		if err != nil {
			return nil, err
		}
		if err := json.Unmarshal(text, &keys); err != nil {
			return nil, err
		}
	}
	return json.Marshal(keys)
}

// UnmarshalJSON reads and checks a codebook of any released version, with or without breaks.
func (c *Classes) UnmarshalJSON(data []byte) error {
	if string(data) == "null" {
		return nil
	}
	var read Classes
	if err := read.Codebook.UnmarshalJSON(data); err != nil {
		return err
	}
	var table classesJSON
	for _, part := range []any{&table, &read.others} {
		if err := json.Unmarshal(data, part); err != nil {
			return fmt.Errorf("not a codebook: %w", err)
		}
	}
	read.Column, read.WeightsColumn = table.Column, table.WeightsColumn
	read.Breaks = table.Breaks
	for _, key := range []string{"column", "weights_column", "breaks"} {
		delete(read.others, key)
	}
	if err := read.checkBreaks(); err != nil {
		return err
	}
	*c = read
	return nil
}

func (c *Classes) checkBreaks() error {
	levels := c.Codebook.Levels
	if c.Breaks != nil && len(c.Breaks) != len(levels)-1 {
		return fmt.Errorf("codebook has %d levels and %d breaks, but needs one break fewer than levels",
			len(levels), len(c.Breaks))
	}
	for i, b := range c.Breaks {
		if b < levels[i] || b >= levels[i+1] {
			return fmt.Errorf("codebook's break %v does not lie between its levels, %v and %v",
				b, levels[i], levels[i+1])
		}
	}
	return nil
}
