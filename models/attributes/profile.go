package attributes

import (
	"cmp"
	"slices"
	"strings"

	"github.com/condense-go/condense/models/internal/hashing"
)

// view is one way to see a name as a sparse vector.
type view int

const (
	nameWords view = iota
	nameTrigrams
	// plainTrigrams are not weighted by their rarity. They are the baseline.
	plainTrigrams
	wholeValues
	valueTokens
	valueWords
	valueShapes
	views
)

const (
	// profileValues is how many of a name's commonest values describe it, and profileBytes how much of each.
	profileValues = 100
	profileBytes  = 300
)

// profile is what comparing needs of a name.
type profile struct {
	*name
	words    []string
	vectors  [views]vector
	listings []uint32
	// trivial is the share of the values that only affirm or deny, or are one character.
	trivial float64
}

var yesOrNo = setOf("yes no y n true false ja nein oui non si sí sì да нет 是 否 有 无")

// valueCount is a value, and the listings that have it.
type valueCount struct {
	text  string
	count int
}

// commonest returns the values of some uses by falling count. A hash breaks ties, for a fair sample.
func (s *stock) commonest(uses []use, most int) []valueCount {
	type counted struct {
		value, count uint32
		hash         uint64
	}
	values := make([]uint32, len(uses))
	for i, u := range uses {
		values[i] = u.value
	}
	slices.Sort(values)
	var all []counted
	for i, value := range values {
		if i == 0 || value != values[i-1] {
			all = append(all, counted{value: value, hash: hashing.Mix(hashing.TextV2(s.texts.text(value)))})
		}
		all[len(all)-1].count++
	}
	slices.SortFunc(all, func(a, b counted) int {
		return cmp.Or(cmp.Compare(b.count, a.count), cmp.Compare(a.hash, b.hash))
	})
	top := make([]valueCount, min(len(all), most))
	for i := range top {
		top[i] = valueCount{s.texts.text(all[i].value), int(all[i].count)}
	}
	return top
}

// stem drops the s of a plural.
func stem(word string) string {
	if len(word) > 3 && !strings.HasSuffix(word, "ss") {
		return strings.TrimSuffix(word, "s")
	}
	return word
}

// bags holds the counts of a name's terms in each view.
type bags [views]map[uint64]float64

func (b *bags) add(v view, text string, count float64) {
	if b[v] == nil {
		b[v] = map[uint64]float64{}
	}
	b[v][hashing.Mix(hashing.TextV2(text))+uint64(v)] += count
}

func (s *stock) newProfile(n *name) *profile {
	p := &profile{name: n, listings: listingsOf(n.uses)}
	var b bags
	text := n.text[:min(len(n.text), maxNameBytes)]
	for word := range tokens(text) {
		p.words = append(p.words, stem(word))
		b.add(nameWords, stem(word), 1)
	}
	letters := []rune(" " + text + " ")
	for i := range len(letters) - 2 {
		b.add(nameTrigrams, string(letters[i:i+3]), 1)
		b.add(plainTrigrams, string(letters[i:i+3]), 1)
	}
	p.addValues(&b, s.commonest(n.uses, profileValues))
	for v, bag := range b {
		p.vectors[v] = heaviestTerms(bag)
	}
	return p
}

func listingsOf(uses []use) (listings []uint32) {
	for i, u := range uses {
		if i == 0 || u.listing != uses[i-1].listing {
			listings = append(listings, u.listing)
		}
	}
	return listings
}

func (p *profile) addValues(b *bags, values []valueCount) {
	total := 0.0
	for _, value := range values {
		count := float64(value.count)
		parts := slices.Collect(tokens(lower(value.text[:min(len(value.text), profileBytes)])))
		whole := strings.Join(parts, " ")
		b.add(wholeValues, whole, count)
		b.add(valueShapes, shapeOf(parts), count)
		for i, part := range parts {
			b.add(valueTokens, stem(part), count)
			if !startsWithDigit(part) {
				b.add(valueWords, asUnit(part), count)
			} else if i+1 < len(parts) {
				b.add(valueTokens, part+asUnit(parts[i+1]), count)
			}
		}
		total += count
		if yesOrNo[whole] || len(whole) <= 1 {
			p.trivial += count
		}
	}
	p.trivial /= total
}

func asUnit(word string) string { return cmp.Or(usualUnit[word], stem(word)) }

// shapeOf writes the first tokens of a value with 0 for a number and a for a run of words.
func shapeOf(parts []string) string {
	const most = 6
	var shape []byte
	for _, part := range parts[:min(len(parts), most)] {
		switch {
		case startsWithDigit(part):
			shape = append(shape, '0')
		case len(shape) == 0 || shape[len(shape)-1] != 'a':
			shape = append(shape, 'a')
		}
	}
	return string(shape)
}
