package crf

import (
	"math/bits"

	"github.com/condense-go/condense/models/corpus"
	"github.com/condense-go/condense/models/internal/hashing"
)

// cacheCells is the most scores that a scratch remembers: 2 MB of them.
const cacheCells = 1 << 19

// scratch is the memory for tagging. It remembers the summed weights of recent
// words, which changes no result.
type scratch struct {
	speller
	context []uint64
	gists   []gist
	scores  []float64
	path    []int

	// recent is a hash table of entries of words and wordScores, where 0 is
	// none. All three are emptied when the scores reach cacheCells.
	recent     []int32
	words      []cachedWord
	wordScores []float32
}

type cachedWord struct {
	hash uint64
	gist
}

func newScratch(labels int) *scratch {
	entries := cacheCells / (slots * labels)
	return &scratch{
		recent:     make([]int32, 2<<bits.Len(uint(entries))),
		words:      make([]cachedWord, 1, entries),
		wordScores: make([]float32, slots*labels, cacheCells),
	}
}

// score returns each token's score for each label, bias included.
func (m *Model) score(s *scratch, sentence *corpus.Tagged) []float64 {
	n, length := len(m.bias), len(sentence.Tokens)
	// The margins take what words give to tokens beyond the ends.
	s.scores = resize(s.scores, (length+2*reach)*n)
	clear(s.scores)
	if m.builtIn {
		s.gists = resize(s.gists, length)
		for t, token := range sentence.Tokens {
			entry := m.lookUp(s, token)
			s.gists[t] = s.words[entry].gist
			given := s.wordScores[entry*slots*n:][:slots*n]
			window := s.scores[t*n:][:len(given)]
			for i, v := range given {
				window[i] += float64(v)
			}
		}
	}
	scores, table := s.scores[reach*n:][:length*n], m.file.Table
	for t := range length {
		if s.context = appendGiven(s.context[:0], sentence, t, m.custom); m.builtIn {
			s.context = appendContext(s.context, s.gists, t)
		}
		row := scores[t*n:][:n]
		addTo(row, m.bias)
		for _, key := range s.context {
			if found := table.Find(key); found >= 0 {
				for _, e := range table.Row(found) {
					row[e.Column] += e.Weight
				}
			}
		}
	}
	return scores
}

// lookUp returns a word's entry in the cache. Its scores are those that it
// gives to the tokens around it, from first to last.
func (m *Model) lookUp(s *scratch, token string) int {
	hash := hashing.TextV2(token)
	place := func() int { return int(hash * hashing.Golden >> (64 - bits.Len(uint(len(s.recent)-1)))) }
	at := place()
	for ; s.recent[at] != 0; at = (at + 1) & (len(s.recent) - 1) {
		if s.words[s.recent[at]].hash == hash {
			return int(s.recent[at])
		}
	}
	n, table := len(m.bias), m.file.Table
	if len(s.wordScores)+slots*n > cacheCells {
		clear(s.recent)
		s.words, s.wordScores, at = s.words[:1], s.wordScores[:slots*n], place()
	}
	entry := len(s.words)
	s.recent[at] = int32(entry)
	s.words = append(s.words, cachedWord{hash, s.spell(token)})
	s.wordScores = append(s.wordScores, make([]float32, slots*n)...)
	for slot, keys := range s.keys {
		row := s.wordScores[(entry*slots+slots-1-slot)*n:][:n]
		for _, key := range keys {
			if found := table.Find(key); found >= 0 {
				for _, e := range table.Row(found) {
					row[e.Column] += float32(e.Weight)
				}
			}
		}
	}
	return entry
}
