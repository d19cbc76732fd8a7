package parser

import (
	"cmp"
	"unicode/utf8"

	"github.com/condense-go/condense/models/corpus"
	"github.com/condense-go/condense/models/internal/hashing"
)

// A class is a universal part of speech, or one of the numbers that other tags share.
type class uint8

const (
	adj class = iota
	adp
	adv
	aux
	cconj
	det
	intj
	noun
	num
	part
	pron
	propn
	punct
	sconj
	sym
	verb
	other
	// classes leaves eight numbers, from other on, for tags that are not universal.
	classes = 24
)

var universalClasses = map[string]class{
	"ADJ": adj, "ADP": adp, "ADV": adv, "AUX": aux, "CCONJ": cconj, "CONJ": cconj,
	"DET": det, "INTJ": intj, "NOUN": noun, "NUM": num, "PART": part, "PRON": pron,
	"PROPN": propn, "PUNCT": punct, "SCONJ": sconj, "SYM": sym, "VERB": verb, "X": other,
}

// Sets of classes, one bit each.
const (
	// closedClasses have few words, so that each word is worth a tag of its own.
	closedClasses = 1<<adp | 1<<aux | 1<<cconj | 1<<det | 1<<part | 1<<pron | 1<<punct | 1<<sconj | 1<<sym
	// phraseClasses make up a noun phrase.
	phraseClasses = 1<<adj | 1<<adv | 1<<det | 1<<noun | 1<<num | 1<<pron | 1<<propn | 1<<sym
	// clauseBreaks often stand between clauses.
	clauseBreaks = 1<<cconj | 1<<punct | 1<<sconj | 1<<verb
	// markerClasses, as children, tell the relation of their head.
	markerClasses = 1<<adp | 1<<cconj | 1<<part | 1<<sconj
)

func (c class) in(set uint32) bool { return set>>c&1 != 0 }

// token holds the hashes that features are made of.
type token struct {
	word, lemma, morph uint64
	// coarse is the universal tag, and fine adds XPOS, or else FEATS or a
	// suffix. rich is fine, plus the word itself if its class is closed.
	coarse, fine, rich uint64
	// marker and closer are the rich tags that bound the word's noun phrase,
	// such as its preposition. opener is that of the last break between clauses.
	marker, closer, opener uint64
	class                  class
	// seen counts the words of each class up to this one.
	seen [classes]uint16
}

// sentence is a sentence ready for features. Word 0 is the root.
type sentence struct {
	n      int
	padded []token
}

// at returns a token from −1 to n+1.
func (s *sentence) at(i int) *token { return &s.padded[i+1] }

func (s *sentence) set(words []corpus.Word, use columnSet) {
	s.n = len(words)
	s.padded = append(s.padded[:0], boundary("start"), boundary("root"))
	for i, w := range words {
		t := newToken(use.filter(w))
		before := s.at(i)
		t.seen = before.seen
		t.seen[t.class]++
		t.marker = before.rich
		if before.class.in(phraseClasses) {
			t.marker = before.marker
		}
		t.opener = before.opener
		if before.class.in(clauseBreaks) {
			t.opener = before.rich
		}
		s.padded = append(s.padded, t)
	}
	s.padded = append(s.padded, boundary("end"))
	for i := s.n; i > 0; i-- {
		t, after := s.at(i), s.at(i+1)
		t.closer = after.rich
		if after.class.in(phraseClasses) {
			t.closer = after.closer
		}
	}
}

// boundary returns a token that stands for no word. No column can hold its line end.
func boundary(name string) token {
	h := hashing.TextV3("\n" + name)
	return token{
		word: h, lemma: h, morph: h,
		coarse: h, fine: h, rich: h,
		marker: h, closer: h, opener: h,
		class: other,
	}
}

// Where a column is empty, some characters of the word stand in for it: its start
// for the lemma, and its ending, where many languages inflect, for the others.
const (
	lemmaPrefix = 5
	tagSuffix   = 2
	featsSuffix = 3
)

func newToken(w corpus.Word) token {
	tag := cmp.Or(w.UPOS, w.XPOS)
	t := token{
		word:   hashing.TextV3(w.Form),
		lemma:  hashing.TextV3(cmp.Or(w.Lemma, prefix(w.Form, lemmaPrefix))),
		morph:  hashing.TextV3(w.Feats),
		coarse: hashing.TextV3(tag),
	}
	var known bool
	t.class, known = universalClasses[tag]
	if !known {
		t.class = other + class(t.coarse%uint64(classes-other))
	}
	detail := cmp.Or(w.XPOS, w.Feats)
	if detail == "" && (t.class == verb || tag == "") {
		detail = suffix(w.Form, tagSuffix)
	}
	if w.Feats == "" {
		t.morph = hashing.TextV3(suffix(w.Form, featsSuffix))
	}
	t.fine = hashing.Mix(join(t.coarse, hashing.TextV3(detail)))
	t.rich = t.fine
	if t.class.in(closedClasses) {
		t.rich = hashing.Mix(join(t.fine, t.word))
	}
	return t
}

func prefix(text string, runes int) string {
	for at := range text {
		if runes == 0 {
			return text[:at]
		}
		runes--
	}
	return text
}

func suffix(text string, runes int) string {
	at := len(text)
	for range runes {
		_, size := utf8.DecodeLastRuneInString(text[:at])
		at -= size
	}
	return text[at:]
}

// between counts the words of a class between two, up to a limit, in constant time.
func (s *sentence) between(i, j int, c class, limit uint16) uint64 {
	return uint64(min(s.at(max(i, j) - 1).seen[c]-s.at(min(i, j)).seen[c], limit))
}
