package numbers

import (
	"bytes"
	"errors"
	"fmt"
	"math"
	"regexp"
	"strconv"
	"strings"
)

var (
	fortranExponent    = strings.NewReplacer("D+", "e+", "D-", "e-", "d+", "e+", "d-", "e-")
	accountingNegative = regexp.MustCompile(`^(\([\d.]+\)|[\d.]+-)$`)
)

// Parse reads one number as a Reader would.
func Parse(word string) (float64, error) { return parseNumber([]byte(word)) }

// parseNumber returns the float64 nearest to word.
func parseNumber(word []byte) (float64, error) {
	value, err := strconv.ParseFloat(string(word), 64)
	if errors.Is(err, strconv.ErrSyntax) {
		if bytes.EqualFold(word, []byte("-nan")) { // as C's printf writes it
			return math.NaN(), nil
		}
		value, err = strconv.ParseFloat(fortranExponent.Replace(string(word)), 64)
	}
	switch {
	case errors.Is(err, strconv.ErrRange):
		return 0, fmt.Errorf("%.40q overflows float64", word)
	case err != nil && isMissingValue(string(word)):
		return 0, fmt.Errorf("%q is not a number; remove missing values or write them as NaN", word)
	case err != nil && accountingNegative.MatchString(string(word)):
		return 0, fmt.Errorf("%.40q is not a number; write a negative number like -1.5", word)
	case err != nil:
		return 0, fmt.Errorf("%.40q is not a number", word)
	case math.Abs(value) >= 1<<53 && isRoundedInteger(string(word), value):
		return 0, fmt.Errorf("float64 would round the integer %.40s; subtract an offset, or append .0 to accept that",
			word)
	}
	return value, nil
}

// isRoundedInteger reports whether word is an integer literal and no spelling
// of value: neither the exact one, nor the shortest digits padded with zeros,
// which is how JavaScript and Go print a large float.
func isRoundedInteger(word string, value float64) bool {
	digits := strings.ReplaceAll(strings.TrimLeft(word, "+-0_"), "_", "")
	if strings.Trim(digits, "0123456789") != "" {
		return false
	}
	return digits != strconv.FormatFloat(math.Abs(value), 'f', 0, 64) &&
		digits != strconv.FormatFloat(math.Abs(value), 'f', -1, 64)
}
