package fit

import (
	"fmt"
	"math"
	"strings"

	"github.com/condense-go/condense/cmd/condense/internal/show"
	"github.com/condense-go/condense/files"
	"github.com/condense-go/condense/quant"
)

func costName(objective quant.Objective) string {
	switch objective {
	case quant.Median:
		return "absolute error"
	case quant.Stochastic:
		return "rounding variance"
	}
	return "SSE"
}

// classTable is the report on a column. Its classes count from 1.
func (r *Report) classTable() *show.Table {
	book, centre := r.book(), ">"+r.book().Objective.String()
	if r.codebook != "" || book.Objective == quant.Stochastic {
		centre = ">level"
	}
	heads := []string{">class", ">from", ">to", ">count", centre}
	var channels files.Channels
	if r.Channels != nil {
		channels = *r.Channels
	}
	for _, column := range channels.Columns {
		heads = append(heads, ">by "+column)
	}
	t := show.NewTable(heads...)
	for i, level := range book.Levels {
		if book.Counts[i] == 0 {
			t.Add(i+1, "-", "-", 0, formatWithin(level, math.Abs(level)))
			continue
		}
		low, high := book.Min[i], book.Max[i]
		cells := []any{i + 1, formatExact(low), formatExact(high), show.Count(book.Counts[i])}
		cells = append(cells, formatWithin(level, high-low))
		for _, means := range channels.Means {
			if math.IsNaN(means[i]) {
				cells = append(cells, "-")
			} else {
				cells = append(cells, formatWithin(means[i], high-low))
			}
		}
		t.Add(cells...)
	}
	return t
}

func (r *Report) curveTable() *show.Table {
	t := show.NewTable(">k", ">"+costName(r.book().Objective), ">explained", ">BIC", "")
	for _, s := range r.Curve {
		chosen := ""
		if s.K == len(r.book().Levels) {
			chosen = "chosen"
		}
		t.Add(s.K, show.Digits(s.Cost, 7), formatShare(s.Explained), fmt.Sprintf("%.2f", s.BIC), chosen)
	}
	return t
}

func (r *Report) describeColumn(t *show.Table) {
	column, lacking := r.Classes.Column, "value"
	weights := r.Classes.WeightsColumn
	if r.Channels != nil {
		weights = strings.Join(r.Channels.Columns, " and by ")
	}
	if r.Weighted {
		column, lacking = column+", weighted by "+weights, "value or weight"
	}
	t.Add("column", column)
	if r.Group != nil {
		t.Add("group", fmt.Sprintf("%s is %q", r.Group.Column, r.Group.Text))
	}
	rows := show.Count(r.Count)
	switch missing := r.book().Skipped - r.Totals; {
	case missing > 0 && r.Totals > 0:
		rows += fmt.Sprintf(", of which %s skipped for a missing %s and %d as a total",
			show.Count(missing), lacking, r.Totals)
	case missing > 0:
		rows += fmt.Sprintf(", of which %s skipped for a missing %s", show.Count(missing), lacking)
	case r.Totals > 0:
		rows += fmt.Sprintf(", of which %d skipped as a total", r.Totals)
	}
	t.Add("rows", rows)
}

func (r *Report) describeBreaks() string {
	var breaks []string
	for _, b := range r.Classes.Breaks {
		breaks = append(breaks, formatExact(b))
	}
	return strings.Join(breaks, "  ") + "  (a value on a break is in the class below)"
}

// formatExact writes the fewest digits that identify v.
func formatExact(v float64) string { return show.Digits(v+0, 17) }

// formatShare writes a percentage, which is 100% only if nothing is missing.
func formatShare(share float64) string {
	decimals := 2
	if share < 1 && share > 0.999 {
		decimals = min(int(-math.Log10(1-share)), 14)
	}
	return fmt.Sprintf("%.*f%%", decimals, 100*share)
}
