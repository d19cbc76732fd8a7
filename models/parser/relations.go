package parser

// appendRelation appends the features that choose a word's relation, once the
// tree is known. Each has a weight for every relation that it was seen with.
func (s *sentence) appendRelation(keys []uint64, heads []int, f *family, word int) []uint64 {
	// relatives is the most children, and siblings, that are looked at. It bounds the features of a long list.
	const relatives = 8
	head := heads[word]
	h, m := s.at(head), s.at(word)
	side, span := bases(head, word)
	pair := join(h.coarse, m.coarse)
	keys = append(keys,
		join(side+500, m.coarse),
		join(span+501, pair),
		key2(side+502, h.fine, m.fine),
		key2(side+503, m.lemma, m.coarse),
		key2(side+504, h.coarse, m.word),
		key2(side+505, h.lemma, m.coarse),
		key2(side+506, h.lemma, m.lemma),
		key2(side+507, pair, m.morph),
		key2(side+508, pair, h.morph),
		key2(side+509, pair, s.at(word-1).rich),
		key2(side+510, pair, s.at(word+1).rich),
		key2(side+511, pair, s.at(max(heads[head], 0)).coarse),
		key2(side+512, pair, s.at(head-1).rich),
		key3(side+513, pair, agreement(h, m), s.between(head, word, punct, 1)),
	)
	var marker uint64 // the first child that is a function word, such as a preposition
	for child, left := f.first[word], relatives; child != 0 && left > 0; child, left = f.next[child], left-1 {
		c, where := s.at(child), uint64(direction(word, child))
		keys = append(keys, key3(side+520, pair, c.rich, where), key3(side+521, m.fine, c.coarse, where))
		if marker == 0 && c.class.in(markerClasses) {
			marker = c.rich
		}
	}
	keys = append(keys,
		key2(side+522, pair, marker),
		key3(side+523, h.lemma, m.coarse, marker),
		key3(side+524, h.coarse, m.lemma, marker),
	)
	for sibling, left := f.first[head], relatives; sibling != 0 && left > 0; sibling, left = f.next[sibling], left-1 {
		if sibling != word {
			where := uint64(2*direction(head, sibling) + direction(word, sibling))
			keys = append(keys, key3(side+530, pair, s.at(sibling).rich, where))
		}
	}
	return keys
}
