package main

import (
	"encoding/json"
	"fmt"
	"math"
	"strings"

	"github.com/condense-go/condense/quant"
)

// finite is a number that JSON shows as null if it is NaN or infinite.
type finite float64

func (f finite) MarshalJSON() ([]byte, error) {
	if !isFinite(float64(f)) {
		return []byte("null"), nil
	}
	return json.Marshal(float64(f))
}

// curvePoint is a quant.Score in JSON.
type curvePoint struct {
	K         int    `json:"k"`
	Cost      finite `json:"cost"`
	Explained finite `json:"explained"`
	BIC       finite `json:"bic"`
}

func (r *fitResult) curvePoints() (points []curvePoint) {
	for _, s := range r.curve {
		points = append(points, curvePoint{s.K, finite(s.Cost), finite(s.Explained), finite(s.BIC)})
	}
	return points
}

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
func (r *fitResult) classTable() *table {
	book, centre := r.book, ">"+r.book.Objective.String()
	if r.codebook != "" || book.Objective == quant.Stochastic {
		centre = ">level"
	}
	t := newTable(">class", ">from", ">to", ">count", centre)
	for i, level := range book.Levels {
		if book.Counts[i] == 0 {
			t.add(i+1, "-", "-", 0, formatWithin(level, math.Abs(level)))
		} else {
			t.add(i+1, formatExact(book.Min[i]), formatExact(book.Max[i]), formatCount(book.Counts[i]), formatWithin(level, book.Max[i]-book.Min[i]))
		}
	}
	return t
}

func (r *fitResult) curveTable() *table {
	t := newTable(">k", ">"+costName(r.book.Objective), ">explained", ">BIC", "")
	for _, s := range r.curve {
		chosen := ""
		if s.K == len(r.book.Levels) {
			chosen = "chosen"
		}
		t.add(s.K, formatDigits(s.Cost, 7), formatShare(s.Explained), fmt.Sprintf("%.2f", s.BIC), chosen)
	}
	return t
}

func (r *fitResult) describeColumn(t *table) {
	column, lacking := r.column, "value"
	if r.weighted {
		column, lacking = column+", weighted by "+r.weightsColumn, "value or weight"
	}
	t.add("column", column)
	rows := formatCount(r.values)
	switch missing := r.skippedRows - r.totals; {
	case missing > 0 && r.totals > 0:
		rows += fmt.Sprintf(", of which %s skipped for a missing %s and %d as a total", formatCount(missing), lacking, r.totals)
	case missing > 0:
		rows += fmt.Sprintf(", of which %s skipped for a missing %s", formatCount(missing), lacking)
	case r.totals > 0:
		rows += fmt.Sprintf(", of which %d skipped as a total", r.totals)
	}
	t.add("rows", rows)
}

func (r *fitResult) describeBreaks() string {
	var breaks []string
	for _, b := range r.breaks {
		breaks = append(breaks, formatExact(b))
	}
	return strings.Join(breaks, "  ") + "  (a value on a break is in the class below)"
}

// formatExact writes the fewest digits that identify v.
func formatExact(v float64) string { return formatDigits(v+0, 17) }

// formatShare writes a percentage, which is 100% only if nothing is missing.
func formatShare(share float64) string {
	decimals := 2
	if share < 1 && share > 0.999 {
		decimals = min(int(-math.Log10(1-share)), 14)
	}
	return fmt.Sprintf("%.*f%%", decimals, 100*share)
}
