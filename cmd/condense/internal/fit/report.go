package fit

import (
	"fmt"
	"math"

	"github.com/condense-go/condense/cmd/condense/internal/console"
	"github.com/condense-go/condense/cmd/condense/internal/flags"
	"github.com/condense-go/condense/cmd/condense/internal/show"
	"github.com/condense-go/condense/files"
	"github.com/condense-go/condense/internal/dtype"
	"github.com/condense-go/condense/kernels"
	"github.com/condense-go/condense/quant"
)

// Report is a fit, and what the command knows of it besides.
type Report struct {
	*files.FitResult
	chosen   string // how k was chosen, if it was not given
	codebook string // the file that the levels are from, if they were not fitted
	// hasNoData says that some values were named as missing.
	hasNoData bool
}

func (r *Report) book() *quant.Codebook { return &r.Classes.Codebook }

// Print prints the report, with stats also the time and the threads.
func (r *Report) Print(c *console.Console, f *Flags, stats bool) error {
	if f.JSON {
		object, err := r.toJSON(f, stats)
		if err != nil {
			return err
		}
		return c.PrintJSON(object)
	}
	if len(r.Curve) > 0 {
		c.PrintTable(r.curveTable())
		c.Printf("\n")
	}
	if r.IsTable {
		c.PrintTable(r.classTable())
	} else {
		c.PrintTable(r.levelTable())
	}
	c.Printf("\n")
	summary := r.summary(f)
	if stats {
		summary.Add("time", r.describeTime())
		summary.Add("threads", flags.ThreadCount(f.Threads))
		summary.Add("kernels", kernels.Active())
	}
	c.PrintTable(summary)
	return nil
}

func (r *Report) levelTable() *show.Table {
	book, t := r.book(), show.NewTable(">code", ">level", ">count", ">min", ">max")
	for i, level := range book.Levels {
		if book.Counts[i] == 0 {
			t.Add(i, formatWithin(level, math.Abs(level)), 0, "-", "-")
			continue
		}
		format := func(v float64) string { return r.formatNear(v, book.Max[i]-book.Min[i]) }
		t.Add(i, format(level), book.Counts[i], format(book.Min[i]), format(book.Max[i]))
	}
	return t
}

func (r *Report) summary(f *Flags) *show.Table {
	book, t := r.book(), show.NewTable()
	unit := "levels"
	t.Add("source", r.Source)
	if r.IsTable {
		unit = "classes"
		r.describeColumn(t)
	} else {
		t.Add("values", r.describeValues())
	}
	switch k := len(book.Levels); {
	case r.codebook != "":
		t.Add(unit, fmt.Sprintf("%d, from %s", k, r.codebook))
		t.Add("outside", show.Count(*r.Outside)+" beyond the range that was fitted")
	case r.chosen != "":
		t.Add(unit, fmt.Sprintf("%d: %s", k, r.chosen))
	case k < r.Levels:
		t.Add(unit, fmt.Sprintf("%d: the values need no more", k))
	}
	if len(r.Classes.Breaks) > 0 {
		t.Add("breaks", r.describeBreaks())
	}
	if r.Channels != nil {
		t.Add("SSE", show.Digits(r.Channels.SSE, 12)+" (the least possible, about each channel's own means)")
		return t
	}
	t.Add(costName(book.Objective), r.describeCost(f))
	if !r.Weighted && !r.IsTable && book.Objective == quant.Mean {
		t.Add("RMS error", show.Digits(math.Sqrt(book.SSE/float64(r.Count-book.Skipped)), 6))
	}
	if r.Explained != nil {
		t.Add("explained", formatShare(*r.Explained)+" of the variance")
	}
	return t
}

func (r *Report) describeValues() string {
	values := fmt.Sprintf("%s %s", show.Count(r.Count), r.Stored)
	if r.Weighted {
		values += ", weighted"
	}
	why := "not finite"
	if r.hasNoData {
		why = "missing"
	}
	if r.book().Skipped > 0 {
		values += fmt.Sprintf(", of which %s skipped as %s", show.Count(r.book().Skipped), why)
	}
	return values
}

func (r *Report) describeCost(f *Flags) string {
	quality := "the least possible"
	if r.codebook != "" {
		quality = "about the saved levels"
	} else if f.Quantizer().Method == quant.Bisection {
		quality = "bisection may miss the optimum"
	}
	switch r.book().Cost {
	case math.Inf(1):
		quality = "too large for float64; " + quality
	case math.SmallestNonzeroFloat64:
		quality = "too small for float64; " + quality
	}
	return fmt.Sprintf("%s (%s)", show.Digits(r.book().Cost, 12), quality)
}

func (r *Report) describeTime() string {
	switch {
	case r.Loading > 0:
		return fmt.Sprintf("%s, after %s of loading", show.Duration(r.Elapsed-r.Loading), show.Duration(r.Loading))
	case r.Passes > 0:
		return fmt.Sprintf("%s, streaming (passes: %d)", show.Duration(r.Elapsed), r.Passes)
	}
	return show.Duration(r.Elapsed)
}

// formatNear writes a number of a cluster that is width wide.
func (r *Report) formatNear(v, width float64) string {
	if width == 0 && r.Type != dtype.Float64.String() {
		return show.Digits(v, 9) // enough for any float32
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
	return show.Digits(v, int(digits))
}
