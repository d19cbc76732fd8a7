package table

import (
	"errors"
	"math"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/condense-go/condense/internal/numbers"
)

// Mark is a decimal mark.
type Mark uint8

// The marks are bits, so that a Mark can also be a set.
const (
	Unknown Mark = iota
	Point
	Comma
)

func (m Mark) String() string { return [...]string{"unknown", "point", "comma", "point and comma"}[m] }

func (m Mark) other() Mark { return m ^ (Point | Comma) }

// number is a cell's value.
type number struct {
	value float64
	// mark is the decimal mark that the cell needs, or Unknown if any will do.
	mark Mark
	// doubtful says that mark could also separate thousands, as in 1,234.
	doubtful bool
}

var (
	errNotNumber = errors.New("is not a number")
	errRange     = errors.New("is too large for float64 to hold exactly; rescale the column")
	errInfinite  = errors.New("is infinite; --skip-non-finite leaves such values out")
)

var missingWords = []string{"", "na", "n/a", "#n/a", "#na", "n.a.", "<na>", "nan", "-nan", "null", "none", "nil", "missing", `\n`, "?", "-", "--", "–", "—", ".", "..", "...", "…"}

func isMissing(cell string) bool {
	cell = strings.TrimSpace(cell)
	return len(cell) < 8 && slices.Contains(missingWords, strings.ToLower(cell))
}

// looksNumeric is true also of cells that are meant as numbers but cannot be used.
func looksNumeric(cell string) bool {
	_, err := parseCell(strings.ToValidUTF8(cell, ""))
	return !errors.Is(err, errNotNumber)
}

func parseCell(cell string) (number, error) {
	if n, ok := parseShort(cell); ok {
		return n, nil
	}
	n, _, err := parseDressed(cell)
	return n, err
}

var powersOfTen = [...]float64{1, 1e1, 1e2, 1e3, 1e4, 1e5, 1e6, 1e7, 1e8, 1e9, 1e10, 1e11, 1e12, 1e13, 1e14, 1e15}

// parseShort reads up to 15 characters of digits with at most one mark. Both the
// digits and the power of ten are exact, so their quotient is correctly rounded.
func parseShort(cell string) (n number, ok bool) {
	text := strings.TrimPrefix(cell, "-")
	if text == "" || len(text) > 15 {
		return n, false
	}
	digits, at := int64(0), -1
	for i := range len(text) {
		switch c := text[i]; {
		case c-'0' <= 9:
			digits = 10*digits + int64(c-'0')
		case at < 0 && (c == '.' || c == ',') && len(text) > 1:
			at = i
		default:
			return n, false
		}
	}
	n.value = float64(digits)
	if at >= 0 {
		decimals := len(text) - at - 1
		n.value /= powersOfTen[decimals]
		n.mark, n.doubtful = markOf(text[at]), decimals == 3 && at >= 1 && at <= 3 && text[0] != '0'
	}
	if len(text) < len(cell) {
		n.value = -n.value
	}
	return n, true
}

func markOf(c byte) Mark {
	if c == ',' {
		return Comma
	}
	return Point
}

// parseDressed reads a number with any sign, thousands separators, exponent, and
// percent or currency sign, which it returns as unit.
func parseDressed(cell string) (n number, unit string, err error) {
	first, last := strings.IndexFunc(cell, isDigit), strings.LastIndexFunc(cell, isDigit)
	if first < 0 {
		return parseDigitless(cell)
	}
	if first > 0 && (cell[first-1] == '.' || cell[first-1] == ',') && !endsInLetter(cell[:first-1]) {
		first--
	}
	negative, unit, ok := parseAffixes(cell[:first], cell[last+1:])
	if !ok {
		return n, "", errNotNumber
	}
	if n, err = parseDigits(cell[first : last+1]); negative {
		n.value = -n.value
	}
	return n, unit, err
}

func isDigit(r rune) bool { return '0' <= r && r <= '9' }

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
				*side, negative, signs = head+tail, sign != "+", signs+1
			}
		}
	}
	before, after = strings.TrimSpace(before), strings.TrimSpace(after)
	unit = before + after
	return negative, unit, signs <= 1 && (before == "" || after == "") && isUnit(unit)
}

var currencyWords = strings.Fields("USD EUR GBP JPY CNY CHF CAD AUD NZD INR BRL MXN SEK NOK DKK PLN CZK HUF ZAR kr kr. zł Kč Ft Fr. Rs Rs. lei 円 元")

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

// parseDigits reads digits with their marks and exponent.
func parseDigits(text string) (n number, err error) {
	if n, ok := parseShort(text); ok {
		return n, nil
	}
	mantissa, exponent := text, ""
	if at := strings.IndexAny(text, "eE"); at >= 0 {
		mantissa, exponent = text[:at], text[at:]
		if power := exponent[1:]; !allDigits(power) && (!strings.ContainsAny(power[:1], "+-") || !allDigits(power[1:])) {
			return n, errNotNumber
		}
	}
	whole, fraction := mantissa, ""
	if at := strings.LastIndexAny(mantissa, ".,"); at >= 0 && strings.IndexByte(mantissa, mantissa[at]) < at {
		n.mark = markOf(mantissa[at]).other() // what repeats separates thousands
	} else if at >= 0 {
		n.mark, whole, fraction = markOf(mantissa[at]), mantissa[:at], mantissa[at+1:]
	}
	digits, ok := ungroup(whole)
	if !ok || !allDigits(fraction) {
		return n, errNotNumber
	}
	if len(digits) < len(whole) || n.mark == Comma {
		if text = digits + exponent; fraction != "" {
			text = digits + "." + fraction + exponent
		}
	}
	if n.value, err = numbers.Parse(text); err != nil {
		return n, errRange
	}
	return n, nil
}

func allDigits(text string) bool {
	for i := range len(text) {
		if text[i]-'0' > 9 {
			return false
		}
	}
	return true
}

// ungroup removes one kind of separator from between groups of three digits, or
// India's groups of two and a last of three.
func ungroup(whole string) (digits string, ok bool) {
	if allDigits(whole) {
		return whole, true
	}
	separator, _ := utf8.DecodeRuneInString(strings.TrimLeftFunc(whole, isDigit))
	if !strings.ContainsRune(".,'’ \u00a0\u202f\u2009", separator) {
		return "", false
	}
	groups := strings.Split(whole, string(separator))
	first, middle, last := groups[0], groups[1:len(groups)-1], groups[len(groups)-1]
	ok = len(first) >= 1 && len(first) <= 3 && first[0] != '0' && len(last) == 3
	for _, group := range middle {
		ok = ok && len(group) == len(middle[0]) && (len(group) == 3 || len(group) == 2 && separator == ',')
	}
	digits = strings.Join(groups, "")
	return digits, ok && allDigits(digits)
}

// asThousands rereads a doubtful value, which has at most six digits.
func asThousands(value float64) float64 { return math.Round(value * 1000) }
