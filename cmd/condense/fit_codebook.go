package main

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"math"

	"github.com/condense-go/condense/internal/textio"
	"github.com/condense-go/condense/quant"
)

// maxCodebookSize is several times what 65,536 levels and their curve take.
const maxCodebookSize = 64 << 20

// savedCodebook is the JSON of an earlier fit.
type savedCodebook struct {
	quant.Classes
	path string
}

// readCodebook returns nil if there is no path.
func readCodebook(ctx context.Context, c *console, path string) (*savedCodebook, error) {
	if path == "" {
		return nil, nil
	}
	var text []byte
	err := c.readStream(ctx, path, func(r io.Reader) (err error) {
		// PowerShell's > saves UTF-16.
		text, err = io.ReadAll(io.LimitReader(textio.Decode(r), maxCodebookSize))
		return err
	})
	if err != nil {
		return nil, fmt.Errorf("--codebook: %w", err)
	}
	saved := &savedCodebook{path: path}
	err = saved.UnmarshalJSON(bytes.TrimSpace(text))
	if err == nil && len(saved.Codebook.Levels) == 0 {
		err = errors.New("not a codebook: it has no levels")
	}
	if err != nil {
		return nil, fmt.Errorf("%s: %w; save one with fit --json", path, err)
	}
	return saved, nil
}

func (s *savedCodebook) column() string {
	if s == nil {
		return ""
	}
	return s.Column
}

// apply gives r the saved levels and breaks, with the counts, ranges and errors of x.
func (s *savedCodebook) apply(x []float64, opts []quant.Option, r *fitResult) (err error) {
	r.book, err = quant.Describe(x, s.Classing(), opts...)
	if err != nil {
		return err
	}
	fitted := &s.Codebook
	r.book.Thresholds = fitted.Thresholds
	r.breaks, r.codebook, r.outside = s.Breaks, s.path, new(int64(0))
	if r.breaks == nil && r.isTable && fitted.Objective != quant.Stochastic {
		r.breaks = fitted.Thresholds
	}
	if len(fitted.Min) == 0 {
		return nil
	}
	for _, v := range x {
		if isFinite(v) && (v < fitted.Min[0] || v > fitted.Max[len(fitted.Max)-1]) {
			*r.outside++
		}
	}
	return nil
}

func isFinite(v float64) bool { return !math.IsNaN(v) && !math.IsInf(v, 0) }
