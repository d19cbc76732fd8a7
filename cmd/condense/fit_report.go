package main

import (
	"encoding/json"
	"fmt"
	"math"
	"slices"
	"strconv"
	"time"

	"github.com/condense-go/condense/internal/dtype"
	"github.com/condense-go/condense/kernels"
	"github.com/condense-go/condense/quant"
)

// fitResult is a codebook and how it came about.
type fitResult struct {
	book      *quant.Codebook
	source    string
	values    int64      // the skipped ones too
	stored    string     // the types in the files
	valueType dtype.Type // the type that was fitted
	weighted  bool
	passes    int
	elapsed   time.Duration
	loading   time.Duration // the part of elapsed that loaded the data, if it was
}

// fitExtras are the JSON keys beside the codebook's own.
type fitExtras struct {
	Source string `json:"source"`
	Values int64  `json:"values"`
	Type   string `json:"type"`
	Method string `json:"method"`
	// These differ between runs, so they are left out unless asked for.
	Seconds     *float64        `json:"seconds,omitempty"`
	LoadSeconds float64         `json:"load_seconds,omitempty"`
	Passes      int             `json:"passes,omitempty"`
	Threads     int             `json:"threads,omitempty"`
	Kernels     kernels.Backend `json:"kernels,omitempty"`
}

func (c *console) printFit(r *fitResult, flags *fitFlags, stats bool) error {
	if flags.JSON {
		extras := fitExtras{Source: r.source, Values: r.values, Type: r.valueType.String(), Method: flags.Method}
		if stats {
			extras.Seconds, extras.LoadSeconds, extras.Passes = new(r.elapsed.Seconds()), r.loading.Seconds(), r.passes
			extras.Threads, extras.Kernels = threadCount(flags.Threads), kernels.Active()
		}
		return c.printJSONObjects(r.book, extras)
	}
	c.printTable(r.levelTable())
	c.printf("\n")
	summary := r.summary(flags)
	if stats {
		summary.add("time", r.describeTime())
		summary.add("threads", threadCount(flags.Threads))
		summary.add("kernels", kernels.Active())
	}
	c.printTable(summary)
	return nil
}

// printJSONObjects prints one object with the keys of two, neither empty.
func (c *console) printJSONObjects(first, second any) error {
	a, err := json.Marshal(first)
	if err != nil {
		return err
	}
	b, err := json.Marshal(second)
	if err != nil {
		return err
	}
	return c.printJSON(json.RawMessage(slices.Concat(a[:len(a)-1], []byte(","), b[1:])))
}

func (r *fitResult) levelTable() *table {
	book, t := r.book, newTable(">code", ">level", ">count", ">min", ">max")
	for i, level := range book.Levels {
		if book.Counts[i] == 0 {
			t.add(i, formatWithin(level, math.Abs(level)), 0, "-", "-")
			continue
		}
		format := func(v float64) string { return r.formatNear(v, book.Max[i]-book.Min[i]) }
		t.add(i, format(level), book.Counts[i], format(book.Min[i]), format(book.Max[i]))
	}
	return t
}

func (r *fitResult) summary(flags *fitFlags) *table {
	book, t := r.book, newTable()
	t.add("source", r.source)
	values := fmt.Sprintf("%s %s", formatCount(r.values), r.stored)
	if r.weighted {
		values += ", weighted"
	}
	if book.Skipped > 0 {
		values += fmt.Sprintf(", of which %s skipped as not finite", formatCount(book.Skipped))
	}
	t.add("values", values)
	if len(book.Levels) < flags.K {
		t.add("levels", fmt.Sprintf("%d: the values need no more", len(book.Levels)))
	}
	quality := "the least possible"
	if fitMethods[flags.Method] == quant.Bisection {
		quality = "bisection may miss the optimum"
	}
	if math.IsInf(book.SSE, 0) {
		quality = "too large for float64; " + quality
	}
	t.add("SSE", fmt.Sprintf("%s (%s)", formatDigits(book.SSE, 12), quality))
	if !r.weighted {
		t.add("RMS error", formatDigits(math.Sqrt(book.SSE/float64(r.values-book.Skipped)), 6))
	}
	return t
}

func (r *fitResult) describeTime() string {
	switch {
	case r.loading > 0:
		return fmt.Sprintf("%s, after %s of loading", formatDuration(r.elapsed-r.loading), formatDuration(r.loading))
	case r.passes > 0:
		return fmt.Sprintf("%s, streaming (passes: %d)", formatDuration(r.elapsed), r.passes)
	}
	return formatDuration(r.elapsed)
}

// formatNear writes a number of a cluster that is width wide.
func (r *fitResult) formatNear(v, width float64) string {
	if width == 0 && r.valueType != dtype.Float64 {
		return formatDigits(v, 9) // enough for any float32
	}
	return formatWithin(v, width)
}

// formatWithin writes v to 7 digits, and more if those would not tell it from
// numbers within a range of the given width.
func formatWithin(v, width float64) string {
	digits := 7.0
	if v != 0 {
		digits = min(max(digits, 5+math.Ceil(math.Log10(math.Abs(v)/width))), 17)
	}
	return formatDigits(v, int(digits))
}

// formatDigits rounds v to at most so many significant digits.
func formatDigits(v float64, digits int) string {
	if rounded, err := strconv.ParseFloat(strconv.FormatFloat(v, 'e', digits-1, 64), 64); err == nil {
		v = rounded
	}
	if size := math.Abs(v); size >= 1e-5 && size < 1e16 {
		return strconv.FormatFloat(v, 'f', -1, 64)
	}
	return strconv.FormatFloat(v, 'g', -1, 64)
}
