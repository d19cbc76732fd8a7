package table

import (
	"cmp"
	"errors"
	"math"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/condense-go/condense/internal/numbers"
	"github.com/condense-go/condense/internal/remedy"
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
	errInfinite  = remedy.SkipNonFinite.Mark(errors.New("is infinite"))
)

// looksNumeric is true also of cells that are meant as numbers but cannot be used.
func looksNumeric(cell string) bool {
	_, err := parseCell(strings.ToValidUTF8(cell, ""))
	return !errors.Is(err, errNotNumber)
}

func parseCell(cell string) (number, error) {
	if n, ok := parseShort(cell); ok {
		return n, nil
	}
	n, err := new(affixes).parse(cell)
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

// parseDigits reads digits with their marks and exponent. It ends in a digit.
func parseDigits(text string) (n number, err error) {
	if n, ok := parseShort(text); ok {
		return n, nil
	}
	end := len(text)         // of the mantissa
	at := -1                 // its last mark
	var marks [Comma + 1]int // how often each occurs
	for i := 0; i < end; i++ {
		switch c := text[i]; c {
		case '.', ',':
			at = i
			marks[markOf(c)]++
		case 'e', 'E':
			end = i
		}
	}
	whole, exponent := text[:end], text[end:]
	fraction := ""
	if at >= 0 {
		n.mark = markOf(text[at])
		if marks[n.mark] > 1 {
			n.mark = n.mark.other() // what repeats separates thousands
		} else {
			whole, fraction = text[:at], text[at+1:end]
		}
	}
	var buffer [40]byte
	plain, ok := ungroup(buffer[:0], whole)
	if !ok || !allDigits(fraction) || exponent != "" && !isPower(exponent[1:]) {
		return n, errNotNumber
	}
	if fraction != "" {
		plain = append(append(plain, '.'), fraction...)
	}
	plain = append(plain, exponent...)
	if short, ok := parseShort(string(plain[:min(len(plain), 16)])); ok {
		n.value = short.value
		return n, nil
	}
	n.value, err = strconv.ParseFloat(string(plain), 64)
	if err == nil && n.value >= 1<<53 {
		n.value, err = numbers.Parse(string(plain)) // which refuses to round an integer
	}
	if err != nil {
		return n, errRange
	}
	return n, nil
}

func isPower(text string) bool {
	return allDigits(text) || (text[0] == '+' || text[0] == '-') && allDigits(text[1:])
}

func allDigits(text string) bool { return countDigits(text) == len(text) }

// countDigits counts the digits that text starts with.
func countDigits(text string) (n int) {
	for n < len(text) && text[n]-'0' <= 9 {
		n++
	}
	return n
}

// ungroup appends the digits of a whole number, without the one kind of separator
// between its groups of three, or India's groups of two and a last of three.
func ungroup(digits []byte, whole string) (_ []byte, ok bool) {
	n := countDigits(whole)
	digits = append(digits, whole[:n]...)
	if n == len(whole) {
		return digits, true
	}
	mark, size := utf8.DecodeRuneInString(whole[n:])
	if n == 0 || n > 3 || whole[0] == '0' || !strings.ContainsRune(",.'’ \u00a0\u202f\u2009", mark) {
		return nil, false
	}
	separator, rest := whole[n:n+size], whole[n:]
	middle := 0 // the digits in each group but the first and the last
	for {
		rest, ok = strings.CutPrefix(rest, separator)
		if !ok {
			return nil, false
		}
		n = countDigits(rest)
		digits, rest = append(digits, rest[:n]...), rest[n:]
		if rest == "" {
			return digits, n == 3
		}
		middle = cmp.Or(middle, n)
		if n != middle || n != 3 && (n != 2 || mark != ',') {
			return nil, false
		}
	}
}

// asThousands rereads a doubtful value, which has at most six digits.
func asThousands(value float64) float64 { return math.Round(value * 1000) }

// Numbers reads cells that belong together, and gives NaN for one that is no number. 1,234 and 1.234 go by the decimal
// mark that the other cells show, and by a point if they show none or both.
func Numbers(cells []string) []float64 {
	parsed, shown := make([]number, len(cells)), Unknown
	for i, cell := range cells {
		n, err := parseCell(cell)
		if err != nil {
			n = number{value: math.NaN()}
		}
		if !n.doubtful {
			shown |= n.mark
		}
		parsed[i] = n
	}
	if shown != Comma {
		shown = Point
	}
	values := make([]float64, len(cells))
	for i, n := range parsed {
		values[i] = n.value
		if n.doubtful && n.mark != shown {
			values[i] = asThousands(n.value)
		}
	}
	return values
}
