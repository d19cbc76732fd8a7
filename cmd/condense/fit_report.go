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

	asked     int    // the k, if one was given
	chosen    string // or else how it was chosen
	curve     []quant.Score
	explained *finite // nil after a plain fit of arrays
	codebook  string  // the file that the levels are from, if they were not fitted
	outside   *int64  // values beyond those that it was fitted to

	isTable               bool
	column, weightsColumn string
	skippedRows, totals   int64 // the totals are among the skipped
	breaks                []float64
}

// fitExtras are the JSON keys beside the codebook's own.
type fitExtras struct {
	Source string `json:"source"`
	Values int64  `json:"values"`
	Type   string `json:"type"`
	Method string `json:"method"`

	Column        string       `json:"column,omitempty"`
	WeightsColumn string       `json:"weights_column,omitempty"`
	Breaks        []float64    `json:"breaks,omitzero"`
	Explained     *finite      `json:"explained,omitempty"`
	Curve         []curvePoint `json:"curve,omitempty"`
	Outside       *int64       `json:"outside,omitempty"`

	// These differ between runs, so they are left out unless asked for.
	Seconds     *float64        `json:"seconds,omitempty"`
	LoadSeconds float64         `json:"load_seconds,omitempty"`
	Passes      int             `json:"passes,omitempty"`
	Threads     int             `json:"threads,omitempty"`
	Kernels     kernels.Backend `json:"kernels,omitempty"`
}

func (c *console) printFit(r *fitResult, flags *fitFlags, stats bool) error {
	if flags.JSON {
		extras := fitExtras{
			Source: jsonText(r.source), Values: r.values, Type: r.valueType.String(), Method: flags.Method,
			Column: r.column, WeightsColumn: r.weightsColumn, Breaks: r.breaks, Explained: r.explained, Curve: r.curvePoints(), Outside: r.outside,
		}
		if stats {
			extras.Seconds, extras.LoadSeconds, extras.Passes = new(r.elapsed.Seconds()), r.loading.Seconds(), r.passes
			extras.Threads, extras.Kernels = threadCount(flags.Threads), kernels.Active()
		}
		return c.printJSONObjects(r.book, extras)
	}
	if len(r.curve) > 0 {
		c.printTable(r.curveTable())
		c.printf("\n")
	}
	if r.isTable {
		c.printTable(r.classTable())
	} else {
		c.printTable(r.levelTable())
	}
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
	book, t, unit := r.book, newTable(), "levels"
	t.add("source", r.source)
	if r.isTable {
		unit = "classes"
		r.describeColumn(t)
	} else {
		t.add("values", r.describeValues())
	}
	switch k := len(book.Levels); {
	case r.codebook != "":
		t.add(unit, fmt.Sprintf("%d, from %s", k, r.codebook))
		t.add("outside", formatCount(*r.outside)+" beyond the range that was fitted")
	case r.chosen != "":
		t.add(unit, fmt.Sprintf("%d: %s", k, r.chosen))
	case k < r.asked:
		t.add(unit, fmt.Sprintf("%d: the values need no more", k))
	}
	if len(r.breaks) > 0 {
		t.add("breaks", r.describeBreaks())
	}
	t.add(costName(book.Objective), r.describeCost(flags))
	if !r.weighted && !r.isTable && book.Objective == quant.Mean {
		t.add("RMS error", formatDigits(math.Sqrt(book.SSE/float64(r.values-book.Skipped)), 6))
	}
	if r.explained != nil {
		t.add("explained", formatShare(float64(*r.explained))+" of the variance")
	}
	return t
}

func (r *fitResult) describeValues() string {
	values := fmt.Sprintf("%s %s", formatCount(r.values), r.stored)
	if r.weighted {
		values += ", weighted"
	}
	if r.book.Skipped > 0 {
		values += fmt.Sprintf(", of which %s skipped as not finite", formatCount(r.book.Skipped))
	}
	return values
}

func (r *fitResult) describeCost(flags *fitFlags) string {
	quality := "the least possible"
	if r.codebook != "" {
		quality = "about the saved levels"
	} else if fitMethods[flags.Method] == quant.Bisection {
		quality = "bisection may miss the optimum"
	}
	switch r.book.Cost {
	case math.Inf(1):
		quality = "too large for float64; " + quality
	case math.SmallestNonzeroFloat64:
		quality = "too small for float64; " + quality
	}
	return fmt.Sprintf("%s (%s)", formatDigits(r.book.Cost, 12), quality)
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
