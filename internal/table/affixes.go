package table

import (
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"
)

// affixes are what stands around a number's digits. They mostly repeat down a column,
// so they are read only when they change.
type affixes struct {
	before, after string
	negative      bool
	unit          string // a percent or currency sign
}

// parse reads a number with any sign, thousands separators, exponent and unit.
func (a *affixes) parse(cell string) (n number, err error) {
	first, end := 0, len(cell)
	for first < end && cell[first]-'0' > 9 {
		first++
	}
	if first == end {
		n, unit, err := parseDigitless(cell)
		if err == nil {
			*a = affixes{before: cell, negative: true, unit: unit}
		}
		return n, err
	}
	for cell[end-1]-'0' > 9 {
		end--
	}
	if first > 0 && (cell[first-1] == '.' || cell[first-1] == ',') && !endsInLetter(cell[:first-1]) {
		first--
	}
	if before, after := cell[:first], cell[end:]; before != a.before || after != a.after {
		negative, unit, ok := parseAffixes(before, after)
		if !ok {
			return n, errNotNumber
		}
		*a = affixes{before, after, negative, unit}
	}
	n, err = parseDigits(cell[first:end])
	if a.negative {
		n.value = -n.value
	}
	return n, err
}

func endsInLetter(text string) bool {
	r, _ := utf8.DecodeLastRuneInString(text)
	return unicode.IsLetter(r)
}

func parseDigitless(cell string) (number, string, error) {
	switch strings.ToLower(strings.Trim(cell, " +-−")) {
	case "inf", "infinity", "∞":
		return number{}, "", errInfinite
	}
	// The accounting format shows 0 as a currency sign and a dash.
	if dashed, unit, ok := parseAffixes(cell, ""); ok && dashed && unit != "" && unit != "%" {
		return number{}, unit, nil
	}
	return number{}, "", errNotNumber
}

// parseAffixes reads what stands before and after the digits. Parentheses and a
// trailing minus are how accounts write a negative number.
func parseAffixes(before, after string) (negative bool, unit string, ok bool) {
	before, after = strings.TrimSpace(before), strings.TrimSpace(after)
	if after == "" && (before == "" || before == "-") {
		return before == "-", "", true
	}
	signs := 0
	if strings.Contains(before, "(") && strings.Contains(after, ")") {
		before, after = strings.Replace(before, "(", "", 1), strings.Replace(after, ")", "", 1)
		negative, signs = true, 1
	}
	for _, sign := range []string{"-", "−", "–", "+"} {
		if before == "" && after == "" {
			break
		}
		for _, side := range []*string{&before, &after} {
			if head, tail, found := strings.Cut(*side, sign); found && (side == &before || sign == "-") {
				*side = head + tail
				negative = sign != "+"
				signs++
			}
		}
	}
	before, after = strings.TrimSpace(before), strings.TrimSpace(after)
	unit = before + after
	return negative, unit, signs <= 1 && (before == "" || after == "") && isUnit(unit)
}

var currencyWords = strings.Fields(`
	USD EUR GBP JPY CNY CHF CAD AUD NZD INR BRL MXN SEK NOK DKK PLN CZK HUF ZAR
	kr kr. zł Kč Ft Fr. Rs Rs. lei 円 元`)

// isUnit accepts a currency sign with its country before it, as in US$, but not
// with a multiple after it, as in $M.
func isUnit(unit string) bool {
	if unit == "" || unit == "%" || slices.Contains(currencyWords, unit) {
		return true
	}
	sign, size := utf8.DecodeLastRuneInString(unit)
	return unicode.Is(unicode.Sc, sign) && slices.Contains(dollarCountries, unit[:len(unit)-size])
}

var dollarCountries = []string{"", "US", "R", "A", "AU", "C", "CA", "NZ", "HK", "S", "NT", "MX", "CN", "JP"}
