package main

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"math"
	"os"
	"slices"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/condense-go/condense/quant"
)

// maxCodebookSize is several times what 65,536 levels and their curve take.
const maxCodebookSize = 64 << 20

// savedCodebook is the JSON of an earlier fit.
type savedCodebook struct {
	Column string    `json:"column"`
	Breaks []float64 `json:"breaks"`

	path string
	book quant.Codebook
}

// readCodebook returns nil if there is no path.
func readCodebook(ctx context.Context, c *console, path string) (*savedCodebook, error) {
	if path == "" {
		return nil, nil
	}
	text, err := await(ctx, func() ([]byte, error) {
		source := c.stdin
		if path != "-" {
			file, err := os.Open(path)
			if err != nil {
				return nil, err
			}
			defer func() { _ = file.Close() }() // only read
			source = file
		}
		// PowerShell's > saves UTF-16.
		return io.ReadAll(io.LimitReader(transform.NewReader(source, unicode.BOMOverride(transform.Nop)), maxCodebookSize))
	})
	if err != nil {
		return nil, fmt.Errorf("--codebook: %w", err)
	}
	saved := &savedCodebook{path: path}
	if err := saved.parse(text); err != nil {
		return nil, fmt.Errorf("%s: %w; save one with fit --json", path, err)
	}
	return saved, nil
}

func (s *savedCodebook) parse(text []byte) error {
	if err := json.Unmarshal(text, s); err != nil {
		return fmt.Errorf("not a codebook: %w", err)
	}
	if err := json.Unmarshal(text, &s.book); err != nil {
		return err
	}
	levels := s.book.Levels
	switch {
	case len(levels) == 0:
		return errors.New("not a codebook: it has no levels")
	case s.Breaks != nil && len(s.Breaks) != len(levels)-1:
		return fmt.Errorf("codebook has %d levels and %d breaks, but needs one break fewer than levels", len(levels), len(s.Breaks))
	}
	for i, b := range s.Breaks {
		if b < levels[i] || b >= levels[i+1] {
			return fmt.Errorf("codebook's break %v does not lie between its levels, %v and %v", b, levels[i], levels[i+1])
		}
	}
	return nil
}

func (s *savedCodebook) column() string {
	if s == nil {
		return ""
	}
	return s.Column
}

// apply gives r the saved levels and breaks, with the counts, ranges and errors
// of the values.
func (s *savedCodebook) apply(values fitBuffer[float64], skipNonFinite bool, r *fitResult) error {
	levels := s.book.Levels
	book := &quant.Codebook{
		Levels: levels, Thresholds: s.book.Thresholds, Objective: s.book.Objective,
		Counts: make([]int64, len(levels)), Min: slices.Clone(levels), Max: slices.Clone(levels),
	}
	r.book, r.breaks, r.codebook, r.outside = book, s.Breaks, s.path, new(int64(0))
	if r.breaks == nil && r.isTable && book.Objective != quant.Stochastic {
		r.breaks = book.Thresholds
	}
	codes := make([]uint16, len(values.x))
	if err := quant.Encode(codes, values.x, r.classing()); err != nil {
		return err
	}
	for i, v := range values.x {
		weight, code := values.weight(i), codes[i]
		switch {
		case weight < 0 || !isFinite(weight):
			return &quant.InputError{Index: int64(i), Err: quant.ErrWeight}
		case !isFinite(v) && !skipNonFinite:
			return &quant.InputError{Index: int64(i), Err: quant.ErrNotFinite}
		case !isFinite(v):
			book.Skipped++
			continue
		case book.Counts[code] == 0:
			book.Min[code], book.Max[code] = v, v
		}
		book.Counts[code]++
		book.Min[code], book.Max[code] = min(book.Min[code], v), max(book.Max[code], v)
		if len(s.book.Min) > 0 && (v < s.book.Min[0] || v > s.book.Max[len(levels)-1]) {
			*r.outside++
		}
		if weight > 0 {
			book.SSE += weight * (v - levels[code]) * (v - levels[code])
			book.Cost += weight * costOf(v, int(code), book)
		}
	}
	return nil
}

// costOf is the error of one value under the book's objective.
func costOf(v float64, code int, book *quant.Codebook) float64 {
	miss := v - book.Levels[code]
	beyond := code + int(math.Copysign(1, miss))
	switch {
	case book.Objective == quant.Median:
		return math.Abs(miss)
	case book.Objective == quant.Stochastic && beyond >= 0 && beyond < len(book.Levels):
		return miss * (book.Levels[beyond] - v)
	}
	return miss * miss
}

func isFinite(v float64) bool { return !math.IsNaN(v) && !math.IsInf(v, 0) }
