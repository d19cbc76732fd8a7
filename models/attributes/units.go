package attributes

import (
	"regexp"
	"strings"
	"sync"
)

// unitSpellings has a line for each common unit, with its usual spelling first. Any other word can be a unit too.
const unitSpellings = `in inch inches " ” ″ '' ′′ zoll pollici pouces pulgadas 英寸 インチ
	ft foot feet ' ′
	mm millimeter millimeters millimetre millimetres
	cm centimeter centimeters centimetre centimetres
	m meter meters metre metres
	g gm gms gr gram grams gramm
	kg kgs kilogram kilograms
	oz ounce ounces
	lb lbs pound pounds
	ml milliliter milliliters millilitre millilitres
	l liter liters litre litres
	ms millisecond milliseconds msec
	s sec secs second seconds
	min mins minute minutes
	h hr hrs hour hours
	w watt watts
	v volt volts
	ohm ohms ω
	mp megapixel megapixels mpix
	° degree degrees deg
	cd/m2 nit nits`

var usualUnit = func() map[string]string {
	usual := map[string]string{}
	for line := range strings.Lines(unitSpellings) {
		spellings := strings.Fields(line)
		for _, spelling := range spellings {
			usual[spelling] = spellings[0]
		}
	}
	return usual
}()

// measurement matches a number with a currency before it or a unit after it, and perhaps a remark in brackets.
var measurement = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(
		`^(\p{Sc}?) ?([-−]?(?:\d[\d.,]*\d|\d|\.\d+)(?: \d{3}(?:[.,]\d+)?)*)[ -]?` +
			`(|[\pL\p{Sc}%°"”'′][\pL\pM/"'′]{0,15}[23]?|:1)\.?(?: ?\([^()]*\))?$`)
})

// splitMeasurement returns the digits and unit of a value that is one number, and is no code such as an EAN.
func splitMeasurement(value string) (digits, unit string, ok bool) {
	const codeDigits = 8
	parts := measurement().FindStringSubmatch(lower(value))
	if parts == nil {
		return "", "", false
	}
	digits, unit = parts[2], parts[1]+parts[3]
	if usual, known := usualUnit[unit]; known {
		unit = usual
	}
	isWhole := !strings.ContainsAny(digits, "., ")
	isCode := isWhole && (len(digits) >= codeDigits && unit == "" || len(digits) > 1 && digits[0] == '0')
	return digits, unit, !isCode
}
