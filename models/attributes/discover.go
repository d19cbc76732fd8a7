package attributes

import (
	"slices"
	"strings"
	"unicode"

	"github.com/condense-go/condense/models/internal/hashing"
)

// allPatterns are those in use. Tests leave some out, to show what each adds.
const allPatterns = colonPattern | numberPattern | dashPattern | linePattern | htmlPattern

// discoverer finds names in text. It first counts the sellers of every candidate, and then chooses among them.
type discoverer struct {
	patterns pattern
	// used counts the sellers of each candidate in a category, up to 2.
	used map[uint64]sellerCount
	// stated has the candidates that were certainly a whole name, and heads the last words of those that have several.
	stated, heads map[uint64]bool
}

type sellerCount struct {
	first   uint32
	several bool
}

func newDiscoverer(patterns pattern) *discoverer {
	return &discoverer{patterns, map[uint64]sellerCount{}, map[uint64]bool{}, map[uint64]bool{}}
}

func nameKey(category uint32, name string) uint64 {
	return hashing.Mix(hashing.TextV2(name)) + uint64(category)
}

func (d *discoverer) addSeller(key uint64, seller uint32) {
	count, seen := d.used[key]
	if !seen || !count.several && count.first != seller {
		d.used[key] = sellerCount{first: seller, several: seen}
	}
}

// state records a name that needed no finding.
func (d *discoverer) state(category, seller uint32, name string) {
	key := nameKey(category, name)
	d.addSeller(key, seller)
	if d.stated[key] {
		return
	}
	d.stated[key] = true
	if space := strings.LastIndexByte(name, ' '); space >= 0 {
		d.heads[nameKey(category, name[space+1:])] = true
	}
}

// eachPhrase visits the sites of a text that have words before them.
func (d *discoverer) eachPhrase(text string, visit func(site, phrase)) {
	from := 0
	for _, s := range findSites(text, d.patterns) {
		if s.nameEnd <= from {
			continue
		}
		suffix := ""
		if s.pattern == numberPattern || lastRune(strings.TrimRight(text[from:s.nameEnd], " ")) == '#' {
			suffix = " number"
		}
		visit(s, phraseBefore(text[:s.nameEnd], from, suffix))
		if s.pattern&(colonPattern|numberPattern) != 0 {
			from = s.valueStart
		}
	}
}

// clauseWords is the longest phrase that is taken for a name just because it opens a clause.
const clauseWords = 4

// whole returns the phrase itself if its place shows that it is a name.
func (p phrase) whole() (candidate, bool) {
	if p.boundary != opensClause {
		return candidate{}, false
	}
	c := p.candidates[len(p.candidates)-1]
	first, _, _ := strings.Cut(c.name, " ")
	return c, strings.Count(c.name, " ") < clauseWords && hasWord(c.name) && !functionWords[first]
}

// hasWord reports whether a text has two letters in a row, or a character that is a word by itself.
func hasWord(text string) bool {
	before := ' '
	for _, c := range text {
		if isUnspaced(c) || isLetterOrMark(before) && isLetterOrMark(c) {
			return true
		}
		before = c
	}
	return false
}

func isLetterOrMark(c rune) bool { return unicode.IsLetter(c) || unicode.IsMark(c) }

// isPlausible refuses a candidate that starts or ends as no name does.
func (c candidate) isPlausible() bool {
	first, _, _ := strings.Cut(c.name, " ")
	last := c.name[strings.LastIndexByte(c.name, ' ')+1:]
	return hasWord(first) && !functionWords[first] && !functionWords[last]
}

// isListItem reports whether a dash parts a short phrase from the rest of a line that has no other site.
func isListItem(text string, s site, p phrase) bool {
	c, ok := p.whole()
	if !ok || s.pattern != dashPattern || strings.ContainsFunc(c.name, unicode.IsDigit) {
		return false
	}
	const mostBytes = 80
	rest := text[s.valueStart:min(len(text), s.valueStart+mostBytes)]
	rest = rest[:valueSize(rest)]
	before := strings.TrimRight(text[:c.start], " ")
	isChained := strings.HasSuffix(before, " -") && isWordPart(lastRune(strings.TrimRight(before, " -")))
	return len(rest) < mostBytes && !isChained && !strings.Contains(rest, " - ") && !strings.ContainsFunc(rest, isColon)
}

// count adds the candidates of a text.
func (d *discoverer) count(category, seller uint32, text string, isTitle bool) {
	d.eachPhrase(text, func(s site, p phrase) {
		isSure := s.pattern&(colonPattern|numberPattern) != 0
		if c, ok := p.whole(); ok && (isSure || !isTitle && isListItem(text, s, p)) {
			d.state(category, seller, c.name)
		} else if isSure {
			for _, c := range p.free() {
				d.addSeller(nameKey(category, c.name), seller)
			}
		}
	})
}

// free returns the candidates that leave the last name a value.
func (p phrase) free() []candidate {
	if p.boundary == followsName && len(p.candidates) > 1 {
		return p.candidates[:len(p.candidates)-1]
	}
	return p.candidates
}

// choose returns the name at a site, if it has one.
func (d *discoverer) choose(category uint32, text string, s site, p phrase) (candidate, bool) {
	whole, isWhole := p.whole()
	switch {
	case s.pattern == dashPattern:
		return whole, isListItem(text, s, p) && d.stated[nameKey(category, whole.name)]
	case s.pattern == linePattern:
		return whole, isWhole && d.isKnown(category, whole.name)
	case isWhole:
		return whole, true
	}
	return d.chooseEnding(category, p.free())
}

// isKnown reports whether a name was stated, and two sellers use it.
func (d *discoverer) isKnown(category uint32, name string) bool {
	key := nameKey(category, name)
	return d.stated[key] && d.used[key].several
}

// chooseEnding takes the longest candidate that two sellers use, or else the last word.
func (d *discoverer) chooseEnding(category uint32, candidates []candidate) (candidate, bool) {
	pastGlue := slices.IndexFunc(candidates, func(c candidate) bool { return c.glued })
	for i, c := range slices.Backward(candidates) {
		key := nameKey(category, c.name)
		switch {
		case !c.isPlausible() || pastGlue >= 0 && i > pastGlue && !d.stated[key]:
		case i > 0 && d.used[key].several:
			return c, true
		case i == 0: // "time" alone is likely the end of a rare name, if others are "playback time" and the like
			return c, len(candidates) == 1 || c.glued || d.stated[key] || !d.heads[key]
		}
	}
	return candidate{}, false
}

// extract visits the names of a text with their values.
func (d *discoverer) extract(category uint32, text string, visit func(name, value string)) {
	var open site // whose value has not ended
	var name string
	finish := func(end int) {
		if value := open.value(text[:end]); name != "" && value != "" {
			visit(name, value)
		}
	}
	d.eachPhrase(text, func(s site, p phrase) {
		c, ok := d.choose(category, text, s, p)
		if !ok || c.start < open.valueStart {
			return
		}
		if s.pattern == linePattern && name != "" && strings.TrimSpace(text[open.valueStart:c.start]) == "" {
			return // the line is the open name's value
		}
		finish(c.start)
		open, name = s, c.name
	})
	finish(len(text))
}
