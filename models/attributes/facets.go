package attributes

import (
	"cmp"
	"math"
	"slices"
	"strconv"
	"strings"

	"gonum.org/v1/gonum/stat"

	"github.com/condense-go/condense/internal/table"
	"github.com/condense-go/condense/quant"
)

// Facet divides the values that have one unit into the ranges of least squared error.
type Facet struct {
	// Unit is empty for bare numbers.
	Unit string `json:"unit"`
	// Breaks are round numbers that part the ranges. A value on one is in the range below.
	Breaks []float64 `json:"breaks"`
	Ranges []Range   `json:"ranges"`
}

// Range is one of a facet's, such as "20 to 27 in", and the number of values in it.
type Range struct {
	Label  string `json:"label"`
	Values int    `json:"values"`
}

const (
	// maxFacets keeps stray words after numbers from each getting one.
	maxFacets = 4
	// maxMagnitude is past any measurement.
	maxMagnitude = 1e15
)

// measurements are those of one unit.
type measurements struct {
	unit   string
	digits []string
	counts []float64
	total  int
}

// facetsOf returns none unless most values are numbers.
func facetsOf(values []Value, ranges int) (facets []Facet, err error) {
	var units []*measurements
	byUnit, numeric := map[string]*measurements{}, 0
	for _, v := range values {
		digits, unit, ok := splitMeasurement(v.Text)
		if !ok {
			numeric -= v.Listings
			continue
		}
		numeric += v.Listings
		if byUnit[unit] == nil {
			byUnit[unit] = &measurements{unit: asWritten(unit, v.Text)}
			units = append(units, byUnit[unit])
		}
		m := byUnit[unit]
		m.digits = append(m.digits, digits)
		m.counts = append(m.counts, float64(v.Listings))
		m.total += v.Listings
	}
	if numeric <= 0 {
		return nil, nil
	}
	slices.SortFunc(units, func(a, b *measurements) int { return cmp.Or(b.total-a.total, cmp.Compare(a.unit, b.unit)) })
	for _, m := range units[:min(len(units), maxFacets)] {
		facet, err := m.facet(ranges)
		if err != nil {
			return nil, err
		}
		if len(facet.Breaks) > 0 {
			facets = append(facets, facet)
		}
	}
	return facets, nil
}

// asWritten gives a unit the case that it has in a value, if it is spelt the same there.
func asWritten(unit, value string) string {
	end := value[max(len(value)-len(unit), 0):]
	if strings.EqualFold(end, unit) {
		return end
	}
	return unit
}

// facet has no breaks if there are not two different numbers.
func (m *measurements) facet(ranges int) (Facet, error) {
	var numbers, weights []float64
	for i, number := range table.Numbers(m.digits) {
		if math.Abs(number) < maxMagnitude {
			numbers = append(numbers, number)
			weights = append(weights, m.counts[i])
		}
	}
	if len(numbers) == 0 {
		return Facet{}, nil
	}
	inner, innerWeights := withoutStrays(numbers, weights)
	book, err := quant.Fit(inner, ranges, quant.WithWeights(innerWeights), quant.WithThreads(1))
	if err != nil || len(book.Levels) < 2 {
		return Facet{}, err
	}
	f := Facet{Unit: m.unit, Breaks: book.RoundBreaks(), Ranges: make([]Range, len(book.Levels))}
	for i, number := range numbers {
		at, _ := slices.BinarySearch(f.Breaks, number)
		f.Ranges[at].Values += int(weights[i])
	}
	for i := range f.Ranges {
		f.Ranges[i].Label = f.label(i)
	}
	return f, nil
}

// withoutStrays drops numbers so far from the rest that they are slips, and would each take a range for itself.
func withoutStrays(numbers, weights []float64) (inner, innerWeights []float64) {
	const tail, spans = 0.05, 3
	sorted, sortedWeights := slices.Clone(numbers), slices.Clone(weights)
	stat.SortWeighted(sorted, sortedWeights)
	low := stat.Quantile(tail, stat.Empirical, sorted, sortedWeights)
	high := stat.Quantile(1-tail, stat.Empirical, sorted, sortedWeights)
	for i, number := range numbers {
		if low == high || max(low-number, number-high) <= spans*(high-low) {
			inner = append(inner, number)
			innerWeights = append(innerWeights, weights[i])
		}
	}
	return inner, innerWeights
}

func (f Facet) label(i int) string {
	number := func(i int) string { return strconv.FormatFloat(f.Breaks[i], 'f', -1, 64) }
	unit := f.Unit
	if unit != "" && !strings.ContainsRune(":%°", firstRune(unit)) {
		unit = " " + unit
	}
	switch i {
	case 0:
		return "up to " + number(0) + unit
	case len(f.Breaks):
		return "above " + number(i-1) + unit
	}
	return number(i-1) + " to " + number(i) + unit
}
