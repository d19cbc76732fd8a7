package table

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/condense-go/condense/internal/remedy"
)

// separators are in the order that breaks ties: a comma is the likeliest to be
// part of a cell.
var separators = []rune{'\t', ';', '|', ','}

// separatorsToTry takes 0 if none is given.
func separatorsToTry(given rune) []rune {
	if given != 0 {
		return []rune{given}
	}
	return separators
}

// layout is one way to read the sample.
type layout struct {
	options   *Options
	separator rune
	rows      []row
	// header is the row that names the columns or, if isHeadless, the first of data.
	header     int
	isHeadless bool
	// lacksName is set if the header starts over the second column, as R writes it.
	lacksName bool
	fit       float64 // the share of rows that are as wide as the header; 0 for a guess
}

// evenFit is the least fit of a layout that nothing but the widths of its rows speaks for.
const evenFit = 0.9

func newLayout(s sample, separator rune, options *Options) *layout {
	l := &layout{options: options, separator: separator, rows: splitSample(s, separator, options, mostRows)}
	// Between spaces, the # of a comment is a cell of its own.
	for i, r := range l.rows {
		if separator == ' ' && r.span > 1 && r.cells[0] == "#" {
			l.rows[i] = r.withoutFirstCell()
		}
	}
	return l
}

func (r row) withoutFirstCell() row {
	r.cells, r.plain = r.cells[1:], r.plain[1:]
	r.span, r.filled = r.span-1, r.filled-1
	r.hadHash = true
	return r
}

// chooseLayout finds the separator and the header, where the options do not give them.
func chooseLayout(s sample, options *Options) (*layout, error) {
	if options.HeaderLine != 0 {
		return layoutByWidth(s, options, options.HeaderLine == NoHeader)
	}
	found := findLayout(s, options)
	// Spaces are in most names and titles, so they part cells only where nothing else does.
	if options.Separator == 0 && !found.hasWhatIsWanted() {
		spaced := newLayout(s, ' ', options)
		if spaced.findHeader() && spaced.fit >= evenFit && spaced.hasWhatIsWanted() {
			return spaced, nil
		}
	}
	switch {
	case options.ByPosition && (found == nil || !found.hasWhatIsWanted() || found.isUnderComment()):
		return layoutByWidth(s, options, true)
	case found == nil:
		return nil, remedy.GiveHeaderLine.Mark(ErrNoHeader)
	}
	return found, nil
}

// hasWhatIsWanted reports whether the header stands over numbers, and has any name that is wanted.
func (l *layout) hasWhatIsWanted() bool {
	isNamed := l != nil && (l.options.Column == "" || l.isHeadless || l.rows[l.header].named)
	return isNamed && slices.ContainsFunc(l.profiles(), profile.isNumeric)
}

// isUnderComment reports whether all that could be a header is a comment that suits no columns.
func (l *layout) isUnderComment() bool { return l.fit == 0 && l.rows[l.header].isComment() }

// findLayout prefers the separator that gives a header and the most even rows.
// Failing that, it takes any header of several names, then one of a single name. It may return nil.
func findLayout(s sample, options *Options) (best *layout) {
	var (
		single   *layout
		headless bool // some separator gives rows of numbers, but no names
	)
	for _, separator := range separatorsToTry(options.Separator) {
		l := newLayout(s, separator, options)
		if !l.findHeader() && !l.guessHeader() {
			headless = headless || l.commonest(row.spanned) > 1
			continue
		}
		switch header := l.rows[l.header]; {
		case l.fit == 0 && header.span == 1:
			// In a single column, a comma can only be part of a number.
			if separator == ';' || options.Separator != 0 {
				single = l
			}
		case best == nil || l.fit > best.fit:
			best = l
		}
	}
	// "Sales, net" over one column is one name.
	isGuess := best == nil || best.fit == 0
	if single != nil && (best == nil && !headless || isGuess && single.profiles()[0].isNumeric()) {
		return single
	}
	return best
}

// layoutByWidth takes the separator that gives the most even rows of several cells, for a sample that
// starts with its header or has none.
func layoutByWidth(s sample, options *Options, isHeadless bool) (best *layout, err error) {
	candidates := separatorsToTry(options.Separator)
	if options.Separator == 0 {
		candidates = slices.Concat([]rune{';'}, candidates, []rune{' '}) // the first serves a single column
	}
	for _, separator := range candidates {
		l := newLayout(s, separator, options)
		if len(l.rows) == 0 || !isHeadless && l.rows[0].line != options.HeaderLine {
			return nil, fmt.Errorf("line %d: is empty, or past the end", s.linesBefore+1)
		}
		l.startAtTop(isHeadless)
		hasNumbers := slices.ContainsFunc(l.profiles(), profile.isNumeric)
		isLastResort := separator == ' ' && best != nil && (best.fit > 0 || best.hasWhatIsWanted() || !hasNumbers)
		if best == nil || l.fit > best.fit && !isLastResort {
			best = l
		}
	}
	if isHeadless && options.Separator == 0 && best.mayBeOneColumn() {
		return nil, remedy.GiveSeparator.Mark(errors.New(
			"each row may be two whole numbers, or one with a decimal comma; add a header"))
	}
	return best, nil
}

func (l *layout) startAtTop(isHeadless bool) {
	l.isHeadless = isHeadless
	span := l.commonest(row.spanned)
	if isHeadless {
		isData := func(r row) bool { return r.span >= span && !r.isComment() }
		l.header = max(slices.IndexFunc(l.rows, isData), 0)
	} else {
		l.lacksName = l.lacksFirstName(0, span)
	}
	if l.rows[l.header].span > 1 || l.lacksName {
		l.measureFit()
	}
}

func (l *layout) mayBeOneColumn() bool {
	isOther := func(r row) bool {
		return len(r.cells) > 2 || !allDigits(strings.TrimPrefix(strings.Join(r.cells, ""), "-"))
	}
	return l.separator == ',' && !slices.ContainsFunc(l.body(), isOther)
}

// body returns the rows of data.
func (l *layout) body() []row {
	first := l.header + 1
	if l.isHeadless {
		first = l.header
	}
	return l.rows[first+min(l.options.Skip, len(l.rows)-first):]
}

// names returns one for each column, which may be empty.
func (l *layout) names() (names []string) {
	if l.lacksName {
		names = append(names, "")
	}
	for i, cell := range l.rows[l.header].cells {
		if l.isHeadless {
			cell = positionName(i)
		}
		names = append(names, strings.TrimSpace(cell))
	}
	return names
}

func (l *layout) profiles() []profile { return profiles(l.body(), len(l.names())) }

func (l *layout) measureFit() {
	span, width := l.rows[l.header].span, len(l.names())
	even := 0
	for _, r := range l.body() {
		if len(r.cells) >= span && r.span <= width {
			even++
		}
	}
	l.fit = float64(even) / float64(max(len(l.body()), 1))
}

// commonest returns the commonest measure of the rows that have numbers, and of
// several the greatest. Comments count only if there is nothing else.
func (l *layout) commonest(measure func(row) int) (mode int) {
	hasData := slices.ContainsFunc(l.rows, func(r row) bool { return r.numbers > 0 && !r.isComment() })
	counts := map[int]int{}
	for _, r := range l.rows {
		if r.numbers == 0 || hasData && r.isComment() {
			continue
		}
		m := measure(r)
		counts[m]++
		if counts[m] > counts[mode] || counts[m] == counts[mode] && m > mode {
			mode = m
		}
	}
	return mode
}

func (l *layout) likelihood() Likelihood {
	header, body := l.rows[l.header], l.body()
	// Under "a b", 1 234 is as likely two numbers as one.
	spaced := func(r row) bool { return strings.Contains(strings.TrimSpace(r.cells[0]), " ") }
	grouped := func(r row) bool { return spaced(r) && strings.Trim(r.cells[0], "0123456789 .-") == "" }
	switch {
	case l.fit > 0 && l.separator == ' ' && !header.isComment():
		return Possible
	case l.separator == ' ':
		return Unlikely
	case l.fit > 0 && !header.isComment() && (header.filled > 1 || l.lacksName || l.hasUnnamedIndex()):
		return Evident
	case !slices.ContainsFunc(l.profiles(), profile.isNumeric):
		return Unlikely
	case header.filled == 1 && (header.isComment() || spaced(header) && slices.ContainsFunc(body, grouped)):
		return Unlikely
	case l.fit == 0 && len(header.cells) > 1 && header.filled == 1:
		return Unlikely
	}
	return Possible
}
