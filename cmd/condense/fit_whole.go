package main

import (
	"context"
	"errors"
	"fmt"
	"math"
	"time"

	"github.com/condense-go/condense/internal/dtype"
	tables "github.com/condense-go/condense/internal/table"
	"github.com/condense-go/condense/quant"
)

// needsValues reports whether the flags ask for more than a stream can give.
func (cmd *fitCommand) needsValues() bool {
	return !cmd.isPlain() || cmd.Codebook != "" || cmd.Out != "" || cmd.Plot != ""
}

// runOnTables classes a column.
func (cmd *fitCommand) runOnTables(ctx context.Context, j *fitJob, sheets []*sheet, saved *savedCodebook) (*fitResult, error) {
	r := &fitResult{source: j.data.String(), stored: dtype.Float64.String(), valueType: dtype.Float64}
	start := time.Now()
	values, err := cmd.readSheets(j.console, sheets, saved.column(), r)
	if err != nil {
		return nil, err
	}
	if err := cmd.fitWhole(j, values, saved, r, start); err != nil {
		return nil, err
	}
	r.book.Skipped = r.skippedRows
	return r, cmd.writeOutputs(ctx, j.console, sheets[0], values, r)
}

// runOnLoaded does for arrays and plain numbers what needs them all in memory.
func (cmd *fitCommand) runOnLoaded(ctx context.Context, j *fitJob, saved *savedCodebook) (*fitResult, error) {
	r := j.newResult()
	start := time.Now()
	j.streams, j.widens = false, true
	values, counts, err := loadDataset[float64](ctx, j)
	if errors.Is(err, errTooBigToLoad) {
		return nil, fmt.Errorf("%s: does not fit in memory, or in --memory, and only a fit of means at one k, without --plot, --out or --codebook, can stream it", j.data)
	} else if err != nil {
		return nil, err
	}
	r.values = int64(len(values.x))
	if err := cmd.fitWhole(j, values, saved, r, start); err != nil {
		return nil, j.locateIn(counts, err)
	}
	return r, cmd.writeOutputs(ctx, j.console, nil, values, r)
}

// fitWhole fits the values, or applies a saved codebook to them.
func (cmd *fitCommand) fitWhole(j *fitJob, values fitBuffer[float64], saved *savedCodebook, r *fitResult, start time.Time) (err error) {
	r.passes, r.loading = 1, time.Since(start)
	defer j.console.spin("fitting")()
	opts := append(j.optionsWithin(8*int64(cap(values.x)+cap(values.w))), values.weights())
	j.release()
	defer j.release()
	if saved != nil {
		err = saved.apply(values.x, opts, r)
	} else if err = cmd.fit(values.x, opts, j.release, r); err == nil && r.isTable && r.book.Objective != quant.Stochastic {
		r.breaks = roundestBreaks(r.book)
	}
	if err != nil {
		return j.explain(err)
	}
	j.release()
	explained, err := quant.Explained(values.x, r.classing(), opts...)
	r.explained, r.elapsed = new(finite(explained)), time.Since(start)
	return j.explain(err)
}

// roundestBreaks returns thresholds that give the fitted values the same codes.
func roundestBreaks(book *quant.Codebook) []float64 {
	breaks := make([]float64, len(book.Thresholds))
	for i := range breaks {
		breaks[i] = tables.Roundest(math.Max(book.Max[i], book.Levels[i]), math.Min(book.Min[i+1], book.Levels[i+1]))
	}
	return breaks
}

// classing is the codebook with the breaks, if there are any, as its thresholds.
func (r *fitResult) classing() *quant.Codebook {
	book := *r.book
	if r.breaks != nil {
		book.Thresholds = r.breaks
	}
	return &book
}
