// Package show writes numbers, tables and users' text for people to read.
package show

import (
	"fmt"
	"math"
	"strconv"
	"strings"
	"time"
)

// Count writes 1234567 as 1,234,567.
func Count[N int | int64](n N) string {
	text := strconv.FormatInt(int64(n), 10)
	for at := len(text) - 3; at > 0 && text[at-1] != '-'; at -= 3 {
		text = text[:at] + "," + text[at:]
	}
	return text
}

// Bytes writes a size in decimal units, such as 12.3 MB.
func Bytes(n int64) string { return withUnit(float64(n), "B", "kB", "MB", "GB", "TB") }

// Duration writes a time such as 12.3 ms.
func Duration(d time.Duration) string { return Seconds(d.Seconds()) }

// Seconds is Duration for a number.
func Seconds(seconds float64) string { return withUnit(seconds*1e9, "ns", "µs", "ms", "s") }

// withUnit writes v to three digits, in the best of units that grow by 1000.
func withUnit(v float64, units ...string) string {
	for v >= 999.5 && len(units) > 1 {
		v, units = v/1000, units[1:]
	}
	if v >= 999.5 {
		return fmt.Sprintf("%.0f %s", v, units[0])
	}
	return fmt.Sprintf("%.3g %s", v, units[0])
}

// Digits rounds v to at most so many significant digits.
func Digits(v float64, digits int) string {
	if rounded, err := strconv.ParseFloat(strconv.FormatFloat(v, 'e', digits-1, 64), 64); err == nil {
		v = rounded
	}
	if size := math.Abs(v); size >= 1e-5 && size < 1e16 {
		return strconv.FormatFloat(v, 'f', -1, 64)
	}
	return strconv.FormatFloat(v, 'g', -1, 64)
}

// Shape writes a tensor's dimensions, such as 3x4.
func Shape[T int | int64](shape []T) string {
	if len(shape) == 0 {
		return "scalar"
	}
	return strings.ReplaceAll(strings.Trim(fmt.Sprint(shape), "[]"), " ", "x")
}

// FirstFew lists words, but of a long list only the start.
func FirstFew(words []string) string {
	const limit = 12
	if len(words) > limit {
		return fmt.Sprintf("%s and %s more", strings.Join(words[:limit], " "), Count(len(words)-limit))
	}
	return strings.Join(words, " ")
}
